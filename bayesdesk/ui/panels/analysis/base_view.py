"""What the views of the Analysis panel share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QLayout, QWidget

from bayesdesk.engine.analysis.query_context import QueryContext
from bayesdesk.engine.model.network import Node
from bayesdesk.engine.numerals import decimal, percentages
from bayesdesk.engine.progress import Progress
from bayesdesk.ui.canvas.overlay import Mark, Overlay
from bayesdesk.ui.export.csv_tables import Rounded
from bayesdesk.ui.export.pictures import Picture, offer_picture_export, recorded
from bayesdesk.ui.panels.common.panel import PanelHost
from bayesdesk.ui.panels.common.table import Cells, TextTable
from bayesdesk.ui.widgets.controls import column, label, row
from bayesdesk.ui.widgets.theme import theme

Work = Callable[[QueryContext, Progress], Any]


@dataclass(frozen=True)
class Target:
    """What an analysis follows: the probability of one state."""

    node: Node
    state: int

    is_probability: ClassVar[bool] = True

    @staticmethod
    def of(node: Node, state: int) -> "Target":
        return (MeanTarget if node.continuous else Target)(node, state)

    def __str__(self) -> str:
        return f"P({self.named})"

    @property
    def named(self) -> str:
        return f"{self.node.title} = {self.node.states[self.state]}"

    @property
    def mark(self) -> dict[int, Mark]:
        return {self.node.id: Mark("accent", "target")}

    def value(self, belief: Any) -> float:
        return float(belief[self.state])

    def text(self, belief: Any) -> str:
        return "impossible" if belief is None else Rounded(self._digits(belief), self.value(belief))

    def _digits(self, belief: Any) -> str:
        return percentages([self.value(belief), belief[: self.state].sum() + belief[self.state + 1 :].sum()])[0]


class MeanTarget(Target):
    is_probability = False

    def __str__(self) -> str:
        return f"the mean of {self.node.title}"

    @property
    def named(self) -> str:
        return f"Mean of {self.node.title}"

    def value(self, belief: Any) -> float:
        return float(belief.mean)

    def _digits(self, belief: Any) -> str:
        return decimal(round(self.value(belief), 12))


class View(QWidget):
    """The panel works out `request` whenever what it returns, the network or the findings change."""

    changed = Signal()  # a setting of its own
    shows_target, shows_state = True, True

    def __init__(self, host: PanelHost, title: str) -> None:
        super().__init__()
        self.host, self.document = host, host.document
        self.summary, self.grid = label(wrap=True), TextTable(title, rows_are_one=True)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.names: Sequence[Sequence[str]] = ()  # for each row of the grid, the nodes that it is about
        self.grid.clicked.connect(lambda index: self.chosen(index.row()))
        self.grid.activated.connect(lambda index: self.chosen(index.row()))
        offer_picture_export(self.grid, self._picture)

    def _picture(self) -> Picture:
        """The rows that are on show, with their bars."""
        grid = self.grid
        return recorded(grid.accessibleName(), grid.size(), theme.colour("surface"), lambda p: grid.render(p, QPoint()))

    def arrange(self, *controls: QWidget | str) -> None:
        self.setLayout(self.results(*controls))

    def results(self, *controls: QWidget | str) -> QLayout:
        return column(row(self.summary, *controls, grow=self.summary), self.grid, grow=self.grid)

    def request(self, target: Target) -> tuple[object, Work]:
        """What else the answer depends on, and how to get it."""
        raise NotImplementedError

    def present(self, answer: Any, target: Target) -> Overlay:
        raise NotImplementedError

    def wait(self, text: str) -> None:
        self.show_cells(text, Cells())

    def show_cells(self, summary: str, cells: Cells, names: Sequence[Sequence[str]] = ()) -> None:
        self.summary.setText(summary)
        self.grid.show_cells(cells)
        self.names = names

    def chosen(self, at: int) -> None:
        """Point out the row's nodes on the canvas."""
        if at < len(self.names):
            nodes = [self.document.network.ids[name] for name in self.names[at]]
            self.document.select(nodes)
            self.host.canvas.reveal(self.host.canvas.network_scene.bounds(nodes))

    def title(self, name: str) -> str:
        return self.document.network.node(name).title


def listed_cells(columns: Sequence[str], rows: Sequence[Sequence[str]], **more: Any) -> Cells:
    return Cells(
        columns, text=lambda at, field: rows[at][field] if field < len(rows[at]) else "", count=len(rows), **more
    )


def scaled(values: Sequence[float]) -> Callable[[float], float]:
    """Puts the range of these values between 0 and 1."""
    low, high = min(values, default=0), max(values, default=0)
    return lambda value: (value - low) / (high - low) if high > low else 0.0
