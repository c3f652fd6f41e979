"""The working area: a centre with its side, and the panels below. It remembers how it was divided."""

from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QTabBar, QTabWidget, QWidget

from bayesdesk.ui.panels.common.panel import LazyPanel, Workbench
from bayesdesk.ui.panels.inspector.panel import Inspector
from bayesdesk.ui.widgets.controls import column, configured, holder, label, tip

# Each is made when it is first shown. A page brings its own `side`.
PAGES = {"Data": "data.page:DataPage", "Classifiers": "classifiers.page:ClassifiersPage"}
PANELS = {
    "Table": "cpt.panel:TablePanel",
    "Independence": "independence.panel:IndependencePanel",
    "Sampling": "sampling.panel:SamplingPanel",
    "Learning": "learning.panel:LearningPanel",
    "Analysis": "analysis.panel:AnalysisPanel",
}
VIEWS = ["Network", *PAGES]
_WITHOUT_PANELS = "Classifiers"
_PANEL_HEIGHT, _SIDE_WIDTH = 272, 296


class Workspace(QSplitter):
    def __init__(self, bench: Workbench, network: QWidget, above: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._bench, self.inspector = bench, Inspector(bench)
        self.views = configured(QTabBar(), expanding=False, usesScrollButtons=False, accessibleName="View")
        self.centre, self._side, self.tabs = QStackedWidget(), QStackedWidget(), QTabWidget()
        self._parts = {name: self._lazy(home) for name, home in (PAGES | PANELS).items()}
        self.centre.addWidget(network)
        self.centre.setMinimumSize(
            480, 140
        )  # or else the tallest page, even hidden, would push the window off the screen
        self._side.addWidget(self.inspector)
        self._side.setMinimumWidth(_SIDE_WIDTH)
        for name in VIEWS:
            self.views.addTab(name)
        for name in PAGES:
            self.centre.addWidget(self._parts[name])
            self._side.addWidget(LazyPanel(lambda name=name: self.part(name).side))  # type: ignore[misc]
        for name in PANELS:
            self.tabs.addTab(self._parts[name], name)
        self.score_label = label(tone="muted")
        self.score_label.setContentsMargins(0, 0, 10, 5)
        self.tabs.setCornerWidget(self.score_label)
        bench.score.changed.connect(self._show_score)
        self._rows = QSplitter(Qt.Orientation.Vertical)
        _divide(self._rows, holder(column(above, self.centre, spacing=0, grow=self.centre)), self.tabs, _PANEL_HEIGHT)
        _divide(self, self._rows, self._side, _SIDE_WIDTH)
        for key, splitter in self._splitters().items():
            splitter.restoreState(QSettings().value(key, splitter.saveState()))  # type: ignore[arg-type]

    @property
    def view(self) -> str:
        return VIEWS[self.views.currentIndex()]

    def part(self, name: str) -> Any:
        """A page or a panel, whether it is on show or not."""
        return self._parts[name].panel

    def show_view(self, name: str) -> None:
        for stack in (self.views, self.centre, self._side):
            stack.setCurrentIndex(VIEWS.index(name))
        self.tabs.setVisible(name != _WITHOUT_PANELS)

    def show_panel(self, name: str) -> Any:
        if self.tabs.isHidden():
            self.show_view("Network")
        self.tabs.setCurrentWidget(self._parts[name])
        if not self._rows.sizes()[1]:
            self.toggle_panels()
        return self.part(name)

    def toggle_panels(self) -> None:
        height = 0 if self._rows.sizes()[1] else _PANEL_HEIGHT
        self._rows.setSizes([self._rows.height() - height, height])

    def remember(self) -> None:
        for key, splitter in self._splitters().items() if self.isVisible() and self.tabs.isVisible() else ():
            QSettings().setValue(key, splitter.saveState())

    def _splitters(self) -> dict[str, QSplitter]:
        return {"layout/rows": self._rows, "layout/columns": self}

    def _lazy(self, home: str) -> LazyPanel:
        return LazyPanel(lambda: resolve_name(f"bayesdesk.ui.panels.{home}")(self._bench))

    def _show_score(self) -> None:
        self.score_label.setText(self._bench.score.text)
        self.score_label.setToolTip(tip(self._bench.score.detail))


def _divide(splitter: QSplitter, main: QWidget, other: QWidget, size: int) -> None:
    splitter.setHandleWidth(1)
    splitter.addWidget(main)
    splitter.addWidget(other)
    splitter.setCollapsible(0, False)
    splitter.setStretchFactor(0, 1)
    splitter.setSizes([size, size])
