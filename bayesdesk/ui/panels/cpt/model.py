"""A sheet as Qt's table model."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QFont

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.distributions.base import Distribution
from bayesdesk.engine.numerals import decimal, parse_number, tally
from bayesdesk.project.edits import network_edits
from bayesdesk.project.edits.cpt_editor import CptEditor
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.widgets.controls import ROOT, Index, tip
from bayesdesk.ui.widgets.theme import theme

Role = Qt.ItemDataRole


class Extra(NamedTuple):
    """A column after the node's own."""

    title: str
    hint: str


REMAINDER = Extra(tr("Remainder"), tr("What the numbers typed in a row leave over. The cells not typed share it."))
DATA = Extra(tr("Data rows"), tr("How many rows of data this row was learned from."))


class CptModel(QAbstractTableModel):
    """After the node's own columns come the row's remainder, if it has more than two states, and its count."""

    complained = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.sheet: CptEditor | None = None
        self._shape: tuple = ()
        self.extras: list[Extra] = []

    def show(self, sheet: CptEditor | None) -> None:
        extras = []
        if sheet:
            extras = [REMAINDER] * (sheet.node.size > 2 or bool(sheet.drafts)) + [DATA] * (sheet.counts is not None)
        shape = (sheet, len(sheet.rows), sheet.columns, extras, sheet.parents) if sheet else ()
        if shape != self._shape:
            self.beginResetModel()
            self.sheet, self._shape, self.extras = sheet, shape, extras
            self.endResetModel()
        elif sheet:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))

    def apply(self, text: str, change: Callable[[CptEditor], Distribution | None]) -> bool:
        sheet = self.sheet
        assert sheet
        try:
            distribution = change(sheet)
        except BayesDeskError as error:
            self.complained.emit(str(error))
            return False
        if distribution:
            self._document.edit(text, network_edits.set_distribution, sheet.node.id, distribution)
        self.show(sheet)
        return True

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.rows) if self.sheet and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.sheet.columns) + len(self.extras) if self.sheet and not parent.isValid() else 0

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = self.sheet and index.column() < len(self.sheet.columns)
        return (
            Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
            if own
            else Qt.ItemFlag.NoItemFlags
        )

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if self.sheet and orientation == Qt.Orientation.Horizontal and role in (Role.DisplayRole, Role.ToolTipRole):
            own = self.sheet.columns
            title, hint = (own[section], own[section]) if section < len(own) else self.extras[section - len(own)]
            return title if role == Role.DisplayRole else tip(hint)
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        sheet, row, column = self.sheet, index.row(), index.column()
        if not sheet or not index.isValid():
            return None
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.BackgroundRole:
            return theme.colour("danger_wash") if row in sheet.drafts else None
        if column >= len(sheet.columns):
            text, is_warning = self._extra(sheet, row, self.extras[column - len(sheet.columns)])
            return {Role.DisplayRole: text, Role.ForegroundRole: theme.colour("danger" if is_warning else "muted")}.get(
                Role(role)
            )
        if role in (Role.DisplayRole, Role.EditRole):
            return decimal(sheet.values(row)[column], 8 if sheet.is_typed(row, column) else 6)
        if role == Role.FontRole and sheet.is_typed(row, column):
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        cell = (index.row(), index.column())
        return bool(str(value).strip()) and self.apply(
            "Edit Table", lambda sheet: sheet.enter({cell: parse_number(str(value))})
        )

    @staticmethod
    def _extra(sheet: CptEditor, row: int, kind: Extra) -> tuple[str, bool]:
        if kind is DATA:
            count = 0.0 if sheet.counts is None else float(sheet.counts[row].sum())
            return (tally(count), False) if count >= 0.05 else ("⚠ no data", True)
        rest = sheet.remainder(row)
        if rest is None or row not in sheet.drafts:
            return "" if rest is None else f"{decimal(rest, 6)} shared", False
        return f"{decimal(abs(rest))} {'short' if rest > 0 else 'over'}", True
