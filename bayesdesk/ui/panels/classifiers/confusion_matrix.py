"""The confusion matrix, and the rows behind its current cell."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout, QWidget

from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.model.arrays import Integers
from bayesdesk.engine.numerals import decimal, tally
from bayesdesk.engine.wording import counted
from bayesdesk.lazy import lazy_imports
from bayesdesk.ui.panels.common.loss_matrix import decision_cells
from bayesdesk.ui.panels.common.table import Cells, TextTable
from bayesdesk.ui.widgets.controls import OneLine, column, holder, label, row

with lazy_imports():
    from bayesdesk.engine.classify.metrics import Evaluation


class Mistakes(QWidget):
    """`explain` gets the position in the data of a row that is double-clicked."""

    def __init__(self, explain: Callable[[int], object]) -> None:
        super().__init__()
        self._result: Evaluation | None = None
        self._data: Dataset | None = None
        self._listed: Integers | list[int] = []
        self.matrix, self.rows = TextTable("Confusion matrix", widest=150), TextTable("Rows of the cell", widest=160)
        self.caption = OneLine(tone="heading")
        hint = label("After a run, this shows which classes the chosen model confuses, and in which rows.", "muted")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        sides = row(
            column(label("Confusion matrix", "heading"), self.matrix), column(self.caption, self.rows), margin=10
        )
        sides.setSpacing(14)
        sides.setStretch(1, 1)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(hint)
        self._pages.addWidget(holder(sides))
        self.matrix.selectionModel().currentChanged.connect(self._show_rows)
        self.rows.activated.connect(lambda index: explain(int(self._listed[index.row()])))

    def show_result(self, result: Evaluation | None, data: Dataset | None) -> None:
        self._pages.setCurrentIndex(result is not None)
        if result is self._result:
            return
        self._result, self._data = result, data
        if result is None:
            return
        counts = result.confusion
        self.matrix.show_cells(
            decision_cells(
                result.classes,
                lambda decision, truth: tally(counts[decision, truth]),
                tone=lambda decision, truth: (
                    ("good" if decision == truth else "danger") * bool(counts[decision, truth])
                ),
            )
        )
        wanted = self.matrix.horizontalHeader().length() + self.matrix.verticalHeader().sizeHint().width() + 16
        self.matrix.setFixedWidth(min(wanted, 520))
        if self.matrix.currentIndex().isValid():
            self._show_rows()
        else:
            self.matrix.setCurrentIndex(self.matrix.model().index(*result.costliest_cell))

    def _show_rows(self, *_: object) -> None:
        result, data, cell = self._result, self._data, self.matrix.currentIndex()
        if result is None or data is None or not cell.isValid():
            return
        decision, truth = result.classes[cell.row()], result.classes[cell.column()]
        places, columns = result.places_in(cell.row(), cell.column()), list(data.columns.values())
        rows = self._listed = result.tested.rows[places]
        shares = result.probabilities[:, cell.column()]

        def text(at: int, field: int) -> str:
            return (
                columns[field - 2].text(rows[at])
                if field > 1
                else decimal(shares[places[at]])
                if field
                else f"{rows[at] + 1:,}"
            )

        self.rows.show_cells(Cells(["Row", f"P({truth})", *data.names], text=text, count=len(rows)))
        self.caption.setText(
            f"{counted(len(rows), 'row')} of {truth} decided as {decision}. Double-click one to see why."
        )
