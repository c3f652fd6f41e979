"""The grid, with its frozen parent columns and a spreadsheet's keys."""

from collections.abc import Callable
from copy import copy
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)  # fmt: skip

from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.project.edits.cpt_editor import CptEditor
from bayesdesk.text.translation import tr
from bayesdesk.ui.export.csv_tables import tabulated
from bayesdesk.ui.panels.common.table import TableView
from bayesdesk.ui.panels.cpt.model import DATA, REMAINDER, CptModel
from bayesdesk.ui.widgets.controls import Index
from bayesdesk.ui.widgets.theme import theme

Keys = QKeySequence.StandardKey


class _ParentColumns(QHeaderView):
    """The row header, drawn as a column per parent, so that it stays in place while the numbers scroll."""

    def __init__(self, model: CptModel, view: QTableView) -> None:
        super().__init__(Qt.Orientation.Vertical, view)
        self._model, self._view = model, view
        self.widths: list[int] = []
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(view.fontMetrics().height() + 9)

    def measure(self) -> None:
        parents, width = self._model.sheet.parents if self._model.sheet else [], self.fontMetrics().horizontalAdvance
        widths = [min(max(map(width, (parent.title, *parent.states[:100]))) + 16, 180) for parent in parents]
        squeeze = min(1, 0.6 * self._view.width() / max(sum(widths), 1))
        self.widths = [int(each * squeeze) for each in widths]
        self.setFixedWidth(sum(self.widths))

    def sectionSizeFromContents(self, row: int) -> QSize:
        return QSize(sum(self.widths), self.defaultSectionSize())

    def paintSection(self, painter: QPainter, box: QRect, row: int) -> None:
        if self._model.sheet:
            self.paint_cells(
                painter,
                box,
                self._model.sheet.parent_states(row),
                "wash" if row == self._view.currentIndex().row() else "window",
                "text",
            )

    def paint_cells(self, painter: QPainter, box: QRect, texts: list[str], ground: str, ink: str) -> None:
        painter.fillRect(box, theme.colour(ground))
        x = box.left()
        for text, width in zip(texts, self.widths):
            painter.setPen(theme.colour("border"))
            painter.drawRect(x - 1, box.top() - 1, width, box.height())
            painter.setPen(theme.colour(ink))
            shown = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, width - 10)
            painter.drawText(
                QRect(x + 7, box.top(), width - 8, box.height()),
                Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine,
                shown,
            )
            x += width


class _ParentNames(QWidget):
    def __init__(self, model: CptModel, columns: _ParentColumns, view: QTableView) -> None:
        super().__init__(view)
        self._model, self._columns = model, columns

    def paintEvent(self, event: QPaintEvent) -> None:
        titles = [parent.title for parent in self._model.sheet.parents] if self._model.sheet else []
        with QPainter(self) as painter:
            self._columns.paint_cells(painter, self.rect(), titles, "window", "muted")


class _NumberDelegate(QStyledItemDelegate):
    """Plain text, since Qt's own number field rounds and follows the locale. An untouched cell is left alone."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return QLineEdit(parent, alignment=Qt.AlignmentFlag.AlignRight)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QLineEdit) and not editor.isModified():
            editor.setText(index.data(Qt.ItemDataRole.EditRole))

    def setModelData(self, editor: QWidget, model: object, index: Index) -> None:
        if isinstance(editor, QLineEdit) and isinstance(model, CptModel) and editor.isModified():
            editor.setModified(False)
            editor.setProperty("refused", not model.setData(index, editor.text()))


def _exported(sheet: CptEditor | None) -> Dataset:
    """With the parents' states, which are not the model's, and the numbers unrounded."""
    assert sheet
    headers = [*(parent.title for parent in sheet.parents), *sheet.columns]
    rows = [[*sheet.parent_states(row), *sheet.values(row).tolist()] for row in range(len(sheet.rows))]
    if sheet.counts is None:
        return tabulated(headers, rows)
    return tabulated(
        [*headers, DATA.title], [[*row, count] for row, count in zip(rows, sheet.counts.sum(axis=1).tolist())]
    )


class CptView(TableView):
    def __init__(self, model: CptModel, column_width: int = 96) -> None:
        super().__init__(
            tr("Table of the selected node"),
            lambda: partial(_exported, copy(model.sheet)),
            lambda: model.sheet.node.title if model.sheet else "",
        )
        self.column_width = column_width
        self.sheet_model = model
        self._parents = _ParentColumns(model, self)
        self._names = _ParentNames(model, self._parents, self)
        self.setVerticalHeader(self._parents)
        self.setModel(model)
        self.setItemDelegate(_NumberDelegate(self))
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setTabKeyNavigation(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        model.modelReset.connect(self._start_over)
        theme.changed.connect(self._names.update)

    def selected_block(self) -> tuple[range, range]:
        """Its rows and columns; those of the current cell if nothing is selected."""
        blocks, here = list(self.selectionModel().selection()), self.currentIndex()  # type: ignore[call-overload]
        width = len(self.sheet_model.sheet.columns) if self.sheet_model.sheet else 0
        if not blocks:
            return range(max(here.row(), 0), max(here.row(), 0) + 1), range(
                max(here.column(), 0), max(here.column(), 0) + 1
            )
        rows = range(min(b.top() for b in blocks), max(b.bottom() for b in blocks) + 1)
        return rows, range(min(b.left() for b in blocks), min(max(b.right() for b in blocks) + 1, width))

    def fill_down(self) -> None:
        """The first selected row goes to the others; with one row selected, to all below it."""
        rows = self.selected_block()[0]
        below = rows[1:] or range(rows.stop, self.sheet_model.rowCount())
        self.sheet_model.apply("Fill Down", lambda sheet: sheet.fill_down(rows.start, below))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._command(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if command := self._command(event):
            command()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != QTableView.State.EditingState:
            self._step_down()
        else:
            super().keyPressEvent(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        refused = editor.property("refused")
        super().closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint if refused else hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and not refused:
            self._step_down()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        self._parents.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._parents.measure()
        super().resizeEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        if self.model():  # or else the view is still being made
            frame = self.frameWidth()
            self._names.setGeometry(frame, frame, self._parents.width(), self.horizontalHeader().height())
            self._names.raise_()

    def _command(self, event: QKeyEvent) -> Callable[[], None] | None:
        if event.keyCombination() == QKeySequence("Ctrl+D")[0]:  # type: ignore[index]
            return self.fill_down
        commands = {Keys.Copy: self._copy, Keys.Paste: self._paste, Keys.SelectAll: self.selectAll}
        return next((command for keys, command in commands.items() if event.matches(keys)), None)

    def _copy(self) -> None:
        if self.sheet_model.sheet:
            QApplication.clipboard().setText(self.sheet_model.sheet.copy(*self.selected_block()))

    def _paste(self) -> None:
        text, (rows, columns) = QApplication.clipboard().text(), self.selected_block()
        self.sheet_model.apply("Paste into Table", lambda sheet: sheet.paste(text, rows, columns))

    def _step_down(self) -> None:
        here = self.currentIndex()
        below: QModelIndex = here.siblingAtRow(here.row() + 1)
        across = self.sheet_model.index(0, here.column() + 1)
        if below.isValid():
            self.setCurrentIndex(below)
        elif across.flags() & Qt.ItemFlag.ItemIsEditable:
            self.setCurrentIndex(across)

    def _start_over(self) -> None:
        sheet, width = self.sheet_model.sheet, self.fontMetrics().horizontalAdvance
        self._parents.measure()
        least = [(title, self.column_width) for title in sheet.columns[:200]] if sheet else []
        least += ((extra.title, self.column_width + 20 * (extra is REMAINDER)) for extra in self.sheet_model.extras)
        for at, (title, room) in enumerate(least):
            self.setColumnWidth(at, min(max(width(title) + 16, room), 200))
        self.updateGeometries()
        self._names.update()
        self.setCurrentIndex(self.sheet_model.index(0, 0))
