"""Bootstrap confidence in arcs and their directions, and the averaged network."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from bayesdesk.engine.progress import Progress
from bayesdesk.engine.seeds import thread_pool
from bayesdesk.engine.wording import counted
from bayesdesk.lazy import lazy_imports
from bayesdesk.project.project import Change, Project
from bayesdesk.ui.canvas.overlay import Ghost
from bayesdesk.ui.panels.common.listing import Listing
from bayesdesk.ui.panels.common.panel import Workbench
from bayesdesk.ui.panels.learning.base_page import Fitting, Page
from bayesdesk.ui.panels.learning.proposed_arcs import Proposal
from bayesdesk.ui.panels.learning.structure_page import METHODS, posed
from bayesdesk.ui.widgets.controls import STRETCH, button, choice, column, configured, form, label, row, select, spinner

with lazy_imports():
    from bayesdesk.engine.learning.search.bootstrap import bootstrap


_HINT = "Searching resampled rows many times shows which arcs the data really supports."
_KEY = "Thicker arcs were found more often; dashed ones with two heads have no clear direction."


class ConfidencePage(Page):
    def __init__(self, bench: Workbench, fitting: Fitting) -> None:
        super().__init__(bench)
        self._confidence: Any = None
        self.start = button("Resample", self._resample, primary=True)
        self.resamples, self.seed, self.method = spinner(2, 100_000, 100), spinner(0, 999_999, 0), choice(METHODS)
        select(self.method, "hill-climb")
        self.threshold = configured(
            QSlider(Qt.Orientation.Horizontal), minimum=1, maximum=100, value=50, accessibleName="Threshold"
        )
        self.threshold.valueChanged.connect(self._show_average)
        self._share = label("50%")
        self._share.setMinimumWidth(38)
        self.proposal, self.arcs = Proposal(self, fitting, _HINT), Listing(["Arc", "Found in", "This way"], most_rows=5)
        self.arcs.hide()
        settings = form(
            ("Times", row(self.resamples, STRETCH, "Seed", self.seed)),
            ("Method", self.method),
            ("Threshold", row(self.threshold, self._share)),
        )
        self.arrange(column(self.start, settings, STRETCH), column(self.proposal, self.arcs, STRETCH))
        self.document.changed.connect(self._forget)

    def _resample(self) -> None:
        settings, score = (self.resamples.value(), self.method.currentData(), self.seed.value()), self.bench.score.score

        def work(project: Project, progress: Progress) -> Any:
            with thread_pool() as pool:
                return bootstrap(posed(project, score), *settings, pool, progress)

        def done(started: Project, confidence: Any) -> None:
            if (
                self.document.project.dataset is started.dataset
                and started.network.nodes.keys() <= self.document.network.nodes.keys()
            ):
                self._confidence, nodes = confidence, self.document.network.nodes
                shares = ((arc, confidence.strength(arc), confidence.direction(arc)) for arc in confidence.ranked())
                self.arcs.show_rows(
                    [(f"{nodes[a].title} → {nodes[b].title}", f"{s:.0%}", f"{d:.0%}") for (a, b), s, d in shares]
                )
                self.arcs.show()
                self.proposal.method = "Bootstrap of {} resamples. Method: {}. Seed {}.".format(*settings)
                self.bench.show_network(False)
                self._show_average()

        self.run("Resampling", work, done)

    def _show_average(self, *_: object) -> None:
        confidence = self._confidence
        self._share.setText(f"{self.threshold.value()}%")
        if confidence is not None:
            arcs, ghosts = confidence.averaged(self.threshold.value() / 100), {}
            for arc in arcs:
                decided = confidence.is_decided(arc) or confidence.is_decided(arc[::-1])
                ghosts[arc] = Ghost(
                    "accent" if decided else "other",
                    3 * confidence.strength(arc) - 0.5,
                    not decided,
                    1 if decided else 2,
                )
            share = f"{self._share.text()} of {confidence.resamples:,} resamples"
            found = f"{counted(len(arcs), 'arc')} came up in at least {share}."
            self.proposal.offer(arcs, f"{found} {_KEY}", ghosts)

    def _forget(self, change: Change) -> None:
        if change.data or change.removed:
            self._confidence = None
            self.arcs.hide()
