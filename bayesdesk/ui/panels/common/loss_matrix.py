"""Grids of decisions against truths, and the editor of a loss matrix."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.losses import threshold
from bayesdesk.text.numerals import decimal
from bayesdesk.text.translation import tr
from bayesdesk.ui.panels.common.table import Cells, CellText, TextTable, blank
from bayesdesk.ui.widgets.controls import column, label


def decision_cells(states: Sequence[str], text: CellText, tone: CellText = blank) -> Cells:
    """A row for each decision and a column for each truth."""
    truths = [tr("Truth:\n{state}", state=state) for state in states]
    return Cells(truths, [tr("Decide {state}", state=state) for state in states], text, tone)


class LossMatrixEditor(QWidget):
    """`edited` gets the decision, the truth and what was typed."""

    def __init__(self, edited: Callable[[int, int, str], object]) -> None:
        super().__init__()
        self.grid, self.rule = TextTable(tr("Losses"), edited, most_rows=5, widest=80), label(tone="muted", wrap=True)
        self.grid.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.setLayout(column(self.grid, self.rule))

    def show_loss(self, states: Sequence[str], loss: Floats) -> None:
        self.grid.show_cells(decision_cells(states, lambda row, column: decimal(loss[row, column], 10)))
        limits = [(limit, state) for at, state in enumerate(states) if (limit := threshold(loss, at)) is not None]
        limit, state = min(limits, key=lambda pair: pair[0], default=(0, ""))
        self.rule.setText(
            tr("Decide {state} when its probability is above {limit}.", state=state, limit=decimal(limit, 3))
            if limits
            else tr("The decision with the least risk, or expected loss, is taken.")
        )
