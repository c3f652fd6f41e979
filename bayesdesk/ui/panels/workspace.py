"""The working area: a centre with its side, and the panels below. A new panel is a `Tab`, and a place in a list."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QTabWidget, QWidget

from bayesdesk.lazy import lazy_imports
from bayesdesk.text.translation import tr
from bayesdesk.ui.canvas.view import Canvas
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.document.live_beliefs import LiveBeliefs
from bayesdesk.ui.document.live_score import LiveScore
from bayesdesk.ui.panels.common.panel import Content, LazyPanel, PanelHost
from bayesdesk.ui.panels.inspector.panel import Inspector
from bayesdesk.ui.widgets.controls import column, configured, holder, label, tip

with lazy_imports():
    from bayesdesk.ui.panels.analysis.panel import AnalysisPanel
    from bayesdesk.ui.panels.classifiers.page import ClassifiersPage
    from bayesdesk.ui.panels.cpt.panel import CptPanel
    from bayesdesk.ui.panels.data.page import DataPage
    from bayesdesk.ui.panels.independence.panel import IndependencePanel
    from bayesdesk.ui.panels.learning.panel import LearningPanel
    from bayesdesk.ui.panels.sampling.panel import SamplingPanel


@dataclass(frozen=True, eq=False)
class Tab(Generic[Content]):
    """A page of the centre, which brings its own `side`, or a panel below. It is made when it is first needed."""

    key: str
    title: str
    make: Callable[[PanelHost], Content]


NETWORK = Tab("network", tr("Network"), lambda host: host.canvas)
DATA = Tab("data", tr("Data"), DataPage)
CLASSIFIERS = Tab("classifiers", tr("Classifiers"), ClassifiersPage)
TABLE = Tab("table", tr("Table"), CptPanel)
INDEPENDENCE = Tab("independence", tr("Independence"), IndependencePanel)
SAMPLING = Tab("sampling", tr("Sampling"), SamplingPanel)
LEARNING = Tab("learning", tr("Learning"), LearningPanel)
ANALYSIS = Tab("analysis", tr("Analysis"), AnalysisPanel)

PAGES: list[Tab] = [DATA, CLASSIFIERS]
VIEWS: list[Tab] = [NETWORK, *PAGES]
PANELS: list[Tab] = [TABLE, INDEPENDENCE, SAMPLING, LEARNING, ANALYSIS]
_PANEL_HEIGHT, _SIDE_WIDTH = 272, 296


class Workspace(QSplitter):
    requested = Signal()  # a view or a panel was asked for, so the start page has to give way

    def __init__(
        self,
        document: Document,
        live: LiveBeliefs,
        score: LiveScore,
        canvas: Canvas,
        actions: Mapping[str, QAction],
        network: QWidget,
        above: QWidget,
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._host = PanelHost(document, live, score, canvas, actions, self.show_network, self._show_cpt_cell)
        self.inspector = Inspector(self._host)
        self.views = configured(QTabBar(), expanding=False, usesScrollButtons=False, accessibleName=tr("View"))
        self.centre, self._side, self.tabs = QStackedWidget(), QStackedWidget(), QTabWidget()
        self._parts = {tab: LazyPanel(partial(tab.make, self._host)) for tab in PAGES + PANELS}
        self.centre.addWidget(network)
        self.centre.setMinimumSize(480, 140)  # or the tallest page, even hidden, would push the window off the screen
        self._side.addWidget(self.inspector)
        self._side.setMinimumWidth(_SIDE_WIDTH)
        for tab in VIEWS:
            self.views.addTab(tab.title)
        for tab in PAGES:
            self.centre.addWidget(self._parts[tab])
            self._side.addWidget(LazyPanel(lambda tab=tab: self.part(tab).side))  # type: ignore[misc]
        for tab in PANELS:
            self.tabs.addTab(self._parts[tab], tab.title)
        self.score_label = label(tone="muted")
        self.score_label.setContentsMargins(0, 0, 10, 5)
        self.tabs.setCornerWidget(self.score_label)
        score.changed.connect(self._show_score)
        for signal in (self.views.tabBarClicked, self.views.currentChanged):
            signal.connect(lambda at: self.show_view(VIEWS[max(at, 0)]))
        self._rows = QSplitter(Qt.Orientation.Vertical)
        _divide(self._rows, holder(column(above, self.centre, spacing=0, grow=self.centre)), self.tabs, _PANEL_HEIGHT)
        _divide(self, self._rows, self._side, _SIDE_WIDTH)
        for key, splitter in self._splitters().items():
            splitter.restoreState(QSettings().value(key, splitter.saveState()))  # type: ignore[arg-type]

    @property
    def view(self) -> Tab:
        return VIEWS[self.views.currentIndex()]

    def part(self, tab: Tab[Content]) -> Content:
        """A page or a panel, whether it is on show or not."""
        return self._parts[tab].panel

    def show_view(self, tab: Tab) -> None:
        self.requested.emit()
        for stack in (self.views, self.centre, self._side):
            stack.setCurrentIndex(VIEWS.index(tab))
        self.tabs.setVisible(tab is not CLASSIFIERS)

    def show_panel(self, tab: Tab[Content]) -> Content:
        self.requested.emit()
        if self.tabs.isHidden():
            self.show_view(NETWORK)
        self.tabs.setCurrentWidget(self._parts[tab])
        if not self._rows.sizes()[1]:
            self.toggle_panels()
        return self.part(tab)

    def show_network(self, fit: bool = False) -> None:
        self.show_view(NETWORK)
        self._host.canvas.setFocus()
        if fit:
            self._host.canvas.present()

    def show_data(self) -> None:
        """Show the data with the Learning panel, unless it was brought in for the classifiers."""
        if self.view is not CLASSIFIERS:
            self.show_view(DATA)
            self.show_panel(LEARNING)

    def toggle_panels(self) -> None:
        height = 0 if self._rows.sizes()[1] else _PANEL_HEIGHT
        self._rows.setSizes([self._rows.height() - height, height])

    def save_layout(self) -> None:
        for key, splitter in self._splitters().items() if self.isVisible() and self.tabs.isVisible() else ():
            QSettings().setValue(key, splitter.saveState())

    def _splitters(self) -> dict[str, QSplitter]:
        return {"layout/rows": self._rows, "layout/columns": self}

    def _show_cpt_cell(self, row: int, column: int) -> None:
        self.show_panel(TABLE).show_cell(row, column)

    def _show_score(self) -> None:
        self.score_label.setText(self._host.score.text)
        self.score_label.setToolTip(tip(self._host.score.detail))


def _divide(splitter: QSplitter, main: QWidget, other: QWidget, size: int) -> None:
    splitter.setHandleWidth(1)
    splitter.addWidget(main)
    splitter.addWidget(other)
    splitter.setCollapsible(0, False)
    splitter.setStretchFactor(0, 1)
    splitter.setSizes([size, size])
