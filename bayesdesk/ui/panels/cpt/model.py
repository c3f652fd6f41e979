"""A `CptEditor` as Qt's table model."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QFont

from bayesdesk.engine.model.distributions.base import Distribution
from bayesdesk.project.edits import network_edits
from bayesdesk.project.edits.cpt_editor import CptEditor
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.numerals import decimal, parse_number, tally
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.widgets.controls import ROOT, Index, tip
from bayesdesk.ui.widgets.theme import theme

Role = Qt.ItemDataRole


class ExtraColumn(NamedTuple):
    """A column after the node's own."""

    title: str
    hint: str


REMAINDER = ExtraColumn(
    tr("Remainder"), tr("What the numbers typed in a row leave over. The cells not typed share it.")
)
DATA = ExtraColumn(tr("Data rows"), tr("How many rows of data this row was learned from."))


class CptModel(QAbstractTableModel):
    """After the node's own columns come the row's remainder, if it has more than two states, and its count."""

    refused = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.editor: CptEditor | None = None
        self._shape: tuple = ()
        self.extras: list[ExtraColumn] = []

    def show(self, editor: CptEditor | None) -> None:
        extras = []
        if editor:
            extras = [REMAINDER] * (editor.node.size > 2 or bool(editor.drafts)) + [DATA] * (editor.counts is not None)
        shape = (editor, len(editor.rows), editor.columns, extras, editor.parents) if editor else ()
        if shape != self._shape:
            self.beginResetModel()
            self.editor, self._shape, self.extras = editor, shape, extras
            self.endResetModel()
        elif editor:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def apply(self, text: str, change: Callable[[CptEditor], Distribution | None]) -> bool:
        """Make the change as the undo step called `text`. False if it was refused."""
        editor = self.editor
        assert editor
        try:
            distribution = change(editor)
        except BayesDeskError as error:
            self.refused.emit(str(error))
            return False
        if distribution:
            self._document.edit(text, network_edits.set_distribution, editor.node.id, distribution)
        self.show(editor)
        return True

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.editor.rows) if self.editor and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.editor.columns) + len(self.extras) if self.editor and not parent.isValid() else 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = self.editor and index.column() < len(self.editor.columns)
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if own else Qt.ItemFlag.NoItemFlags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if self.editor and orientation == Qt.Orientation.Horizontal and role in (Role.DisplayRole, Role.ToolTipRole):
            own = self.editor.columns
            title, hint = (own[section], own[section]) if section < len(own) else self.extras[section - len(own)]
            return title if role == Role.DisplayRole else tip(hint)
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        editor, row, column = self.editor, index.row(), index.column()
        if not editor or not index.isValid():
            return None
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.BackgroundRole:
            return theme.colour("danger_wash") if row in editor.drafts else None
        if column >= len(editor.columns):
            text, is_warning = self._extra(editor, row, self.extras[column - len(editor.columns)])
            colour = theme.colour("danger" if is_warning else "muted")
            return {Role.DisplayRole: text, Role.ForegroundRole: colour}.get(Role(role))
        if role in (Role.DisplayRole, Role.EditRole):
            return decimal(editor.values(row)[column], 8 if editor.is_typed(row, column) else 6)
        if role == Role.FontRole and editor.is_typed(row, column):
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        return None

    def setData(self, index: Index, value: object, role: int = Role.EditRole) -> bool:
        cell = (index.row(), index.column())
        return bool(str(value).strip()) and self.apply(
            tr("Edit Table"), lambda editor: editor.enter({cell: parse_number(str(value))})
        )

    @staticmethod
    def _extra(editor: CptEditor, row: int, kind: ExtraColumn) -> tuple[str, bool]:
        if kind is DATA:
            count = 0.0 if editor.counts is None else float(editor.counts[row].sum())
            return (tally(count), False) if count >= 0.05 else (tr("⚠ no data"), True)
        rest = editor.remainder(row)
        if rest is None or row not in editor.drafts:
            return "" if rest is None else tr("{share} shared", share=decimal(rest, 6)), False
        gap = decimal(abs(rest))
        return tr("{gap} short", gap=gap) if rest > 0 else tr("{gap} over", gap=gap), True
