"""A short table of text in which some cells can be typed over."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHeaderView, QTableView, QToolButton, QWidget

from bayesdesk.ui.export.csv_tables import EXACT, Rounded, offer_csv_export
from bayesdesk.ui.widgets.controls import ROOT, Index, icon_button, tip

Edited = Callable[[int, int, str], object]  # False says that the text was refused


class _Model(QAbstractTableModel):
    def __init__(
        self, view: QTableView, headers: Sequence[str], editable: Collection[int], edited: Edited | None
    ) -> None:
        super().__init__(view)
        self.rows: Sequence[Sequence[str]] = []
        self.typed: tuple[int, int] | None = None  # the cell last typed in, unless that was refused or moved the rows
        self._headers, self._editable, self._edited = headers, editable, edited

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(section)
        return (
            self._headers[section]
            if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
            else None
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text = self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(text + "\nDouble-click to change it." * (index.column() in self._editable))
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _alignment(index.column())
        if role == EXACT:
            return text.exact if isinstance(text, Rounded) else None
        return str(text) if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole) else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() in self._editable else flags

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        edited = self._edited if value != self.data(index) else None
        rows, place = len(self.rows), (index.row(), index.column())
        accepted = not edited or edited(*place, value) is not False
        self.typed = place if accepted and rows == len(self.rows) else None
        return True


def _alignment(column: int) -> Qt.AlignmentFlag:
    return (Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft) | Qt.AlignmentFlag.AlignVCenter


class Listing(QTableView):
    """The first column takes the room that the others leave. It is as tall as its rows, up to `most_rows`.

    Enter moves down. Typing on after the last name calls `extend`, which adds a row and starts editing it.
    """

    def __init__(
        self, headers: Sequence[str], editable: Collection[int] = (), edited: Edited | None = None, most_rows: int = 8,
        extend: Callable[[], object] | None = None,
    ) -> None:  # fmt: skip
        super().__init__()
        self._editable, self._extend, self._past_end = editable, extend, False
        self.setAccessibleName(headers[0])
        self._model, self._most_rows = _Model(self, headers, editable, edited), most_rows
        self.setModel(self._model)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setShowGrid(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setVisible(len(headers) > 1)
        header.setHighlightSections(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for at, title in enumerate(headers[1:], 1):
            header.resizeSection(at, max(self.fontMetrics().horizontalAdvance(title) + 18, 76))
        offer_csv_export(self)

    @property
    def rows(self) -> Sequence[Sequence[str]]:
        return self._model.rows

    @property
    def current_row(self) -> int:
        return self.currentIndex().row()

    def show_rows(self, rows: Sequence[Sequence[str]], afresh: bool = False) -> None:
        model = self._model
        if afresh or len(rows) != len(model.rows):
            model.beginResetModel()
            model.rows = rows
            model.endResetModel()
            self._fit_height()
            return
        if rows != model.rows:
            self.viewport().update()  # not dataChanged, which would overwrite a cell that is being typed in
        model.rows = rows  # the same texts may stand for other numbers

    def pick(self, row: int, edit: bool = False) -> None:
        self.setCurrentIndex(index := self._model.index(row, 0))
        if edit:
            self.setFocus()
            self.edit(index)

    def movers(self, noun: str, reorder: Callable[[list[int]], bool]) -> tuple[QToolButton, QToolButton]:
        """Up and Down buttons. `reorder` gets the present rows in their new order, and says whether it took them."""

        def move(step: int) -> None:
            at, order = self.current_row, list(range(len(self.rows)))
            order[at], order[at + step] = order[at + step], order[at]
            if reorder(order):
                self.pick(at + step)

        def enable() -> None:
            up.setEnabled(self.current_row > 0)
            down.setEnabled(0 <= self.current_row < len(self.rows) - 1)

        up = icon_button("up", f"Move the {noun} up", lambda: move(-1))
        down = icon_button("down", f"Move the {noun} down", lambda: move(1))
        self.selectionModel().currentChanged.connect(enable)
        self._model.modelReset.connect(enable)
        enable()
        return up, down

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and self._model.typed:
            self._step_down(*self._model.typed)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here, is_text = self.currentIndex(), bool(event.text().strip()) and event.text().isprintable()
        if self.state() == QTableView.State.EditingState or not self._editable:
            super().keyPressEvent(event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and here.isValid():
            self._step_down(here.row(), here.column())
        elif self._past_end and is_text:
            self._type_on(event)
        else:
            self._past_end &= event.key() not in (Qt.Key.Key_Up, Qt.Key.Key_Down)
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if self._past_end and (event.commitString() or event.preeditString()):
            self._type_on(event)
        else:
            super().inputMethodEvent(event)

    def currentChanged(self, current: Index, previous: Index) -> None:
        self._past_end = False
        super().currentChanged(current, previous)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._past_end = False
        super().mousePressEvent(event)

    def _type_on(self, event: QEvent) -> None:
        if self._extend and self.currentIndex().column() == 0:
            self._extend()
            if editor := self.indexWidget(self.currentIndex()):
                QApplication.sendEvent(editor, event)

    def _step_down(self, row: int, column: int) -> None:
        self.setCurrentIndex(self._model.index(min(row + 1, len(self.rows) - 1), column))
        self._past_end = row == len(self.rows) - 1

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._fit_height()

    def _fit_height(self) -> None:
        header = self.horizontalHeader()
        rows = min(max(len(self.rows), 1), self._most_rows) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(rows + 2 + (0 if header.isHidden() else header.sizeHint().height()))
