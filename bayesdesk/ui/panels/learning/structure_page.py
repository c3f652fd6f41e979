"""Searching for arcs, watching and replaying the search, and comparing with another network."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.held_arcs import around_held_arcs, held_nodes
from bayesdesk.engine.learning.score_names import SCORES
from bayesdesk.engine.learning.search import method_names
from bayesdesk.engine.learning.search.trail import Trail
from bayesdesk.engine.model.comparing import compare_networks, difference
from bayesdesk.engine.numerals import parse_number
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.engine.wording import listed
from bayesdesk.formats.networks import read_project
from bayesdesk.formats.registry import NETWORK_FORMATS
from bayesdesk.project.project import Change, Project
from bayesdesk.ui.panels.common.panel import LazyPanel, Workbench
from bayesdesk.ui.panels.learning.base_page import Fitting, Page
from bayesdesk.ui.panels.learning.proposed_arcs import Proposal
from bayesdesk.ui.widgets import dialogs
from bayesdesk.ui.widgets.controls import (
    STRETCH,
    OneLine,
    button,
    choice,
    column,
    configured,
    enable,
    form,
    holder,
    row,
    select,
    spinner,
    tip,
)
from bayesdesk.ui.widgets.text_fields import LineField

METHODS = {title: name for name, (title, _) in method_names.METHODS.items()}
_SCORES = {**{title: name for name, (title, _) in SCORES.items()}, "Penalty of": ""}
_SIGNIFICANCE_LEVELS = (0.1, 0.05, 0.01, 0.005, 0.001, 0.0001)


def _score_curve() -> QWidget:
    from bayesdesk.ui.panels.learning.score_curve import ScoreCurve

    return ScoreCurve()


def significance_choice() -> QComboBox:
    levels = {f"α = {level:g}": level for level in _SIGNIFICANCE_LEVELS}
    made = configured(choice(levels), accessibleName="Significance level", visible=False)
    made.setToolTip(tip("Significance level of PC's tests of independence. A lower one keeps fewer arcs."))
    select(made, method_names.DEFAULT_SIGNIFICANCE)
    return made


def chosen_significance(method: QComboBox, levels: QComboBox) -> tuple[float | None, str]:
    """The level if the method has one, and its words for the record."""
    if method.currentData() != "pc":
        return None, ""
    return levels.currentData(), f", at significance level {levels.currentData():g}"


class SearchPage(Page):
    def __init__(self, bench: Workbench, fitting: Fitting) -> None:
        super().__init__(bench)
        self._trail: Trail | None = None
        self._watching = False
        self.search = button("Learn arcs", self.learn, primary=True)
        self.compare = button("Compare with file…", self._compare, "Show how another network's arcs differ")
        self.method, self.score = choice(METHODS, self.refresh), choice(_SCORES, self._set_score)
        self.method.setToolTip(
            tip("Auto finds the optimum where that is quick, and otherwise searches over orders of the nodes.")
        )
        self.significance = significance_choice()
        self.penalty = configured(LineField(lambda _: self._set_score()), text="2", maximumWidth=56, visible=False)
        self.penalty.setAccessibleName("Penalty")
        self.penalty.setToolTip(tip("For each free parameter"))
        self.seconds = spinner(
            0, 36_000, 0, "Search for this many seconds. One seed then no longer gives one result.", "auto"
        )
        self.seed = spinner(0, 999_999, 0, "One seed gives one result")
        self.proposal = Proposal(self, fitting, "Learn arcs searches for the network that explains the data best.")
        self.curve, self.move_text = LazyPanel(_score_curve), OneLine(tone="muted")
        self.slider = configured(
            QSlider(Qt.Orientation.Horizontal), accessibleName="Replay the search", minimumWidth=200
        )
        self.slider.valueChanged.connect(self._replay)
        self._replaying = holder(
            column(self.curve, row("Replay", self.slider, self.move_text, grow=self.move_text), grow=self.curve)
        )
        self._replaying.hide()
        settings = form(
            ("Method", row(self.method, self.significance, grow=self.method)),
            ("Score", row(self.score, self.penalty, grow=self.score)),
            ("Seconds", row(self.seconds, STRETCH, "Seed", self.seed)),
        )
        results = column(self.proposal, self._replaying, STRETCH)
        results.setStretch(1, 1000)
        self.arrange(column(row(self.search, self.compare), settings, STRETCH), results)
        self.document.changed.connect(self._forget)

    def refresh(self) -> None:
        has_data, idle = self.document.project.dataset is not None, not self.document.lane.busy
        self.controls.setEnabled(idle)
        enable(self.search, has_data, "Import data first.")
        enable(self.compare, len(self.document.network), "The network has no nodes yet.")
        enable(self.seconds, self.method.currentData() == "auto", "Only Auto can use more time.")
        self.significance.setVisible(self.method.currentData() == "pc")
        self.slider.setEnabled(idle)

    def learn(self) -> None:
        method, score, seed = self.method.currentData(), self.bench.score.score, self.seed.value()
        seconds = self.seconds.value() if method == "auto" else 0
        level, at_level = chosen_significance(self.method, self.significance)

        def work(project: Project, progress: Progress) -> Any:
            from bayesdesk.engine.learning.reports import describe_search
            from bayesdesk.engine.learning.search.methods import search, with_significance

            problem = with_significance(posed(project, score), method, level)
            found = search(problem, method, seed, progress, seconds or None)
            return found, problem.undecided(found.arcs), describe_search(found, problem, project.network)

        def done(started: Project, result: Any) -> None:
            found, undecided, summary = result
            if (
                self.document.project.dataset is not started.dataset
                or self.document.network.nodes.keys() != started.network.nodes.keys()
            ):
                self.document.refused.emit(
                    BayesDeskError("The data or the nodes changed during the search. Run it again.")
                )
                return
            self._show_trail(found.trail, found.step)
            self.proposal.offer(found.arcs, summary, undecided=undecided)
            if not self.document.network.arc_ids:  # there is nothing to weigh the result against
                self.proposal.take()

        limit, scored = f", for {seconds} s" * bool(seconds), self.score.currentText()
        scored += f" {score}" * (not self.score.currentData())
        self.proposal.method = f"Method: {self.method.currentText()}{limit}{at_level}. Score: {scored}. Seed {seed}."
        self.bench.show_network(False)
        self.run("Searching", work, done)

    def show_progress(self, update: Update) -> None:
        if isinstance(trail := update.detail, Trail) and trail.moves:
            self._watching = True
            self._show_trail(trail, len(trail.moves) - 1)
            self.proposal.offer(trail.arcs_at(self.slider.value()), f"{update.text}…")

    def job_ended(self) -> None:
        if self._watching:
            self._watching = False
            self.proposal.withdraw()

    def _set_score(self) -> None:
        self.penalty.setVisible(not self.score.currentData())
        self.penalty.show_value(self.penalty.text())
        try:
            self.bench.score.choose(self.score.currentData() or parse_number(self.penalty.text()))
        except BayesDeskError as error:
            self.document.refused.emit(error)

    def _show_trail(self, trail: Trail, step: int) -> None:
        self._trail = trail
        self._replaying.show()
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(trail.moves) - 1)
            self.slider.setValue(step)
        self._describe_move(step)

    def _replay(self, step: int) -> None:
        assert self._trail
        self._describe_move(step)
        self.proposal.offer(self._trail.arcs_at(step), f"The graph after move {step:,}.")

    def _describe_move(self, step: int) -> None:
        assert self._trail
        moves, nodes = self._trail.moves[:], self.document.network.nodes
        self.curve.panel.show_scores([move.score for move in moves], step)  # type: ignore[attr-defined]
        text = "The start"
        if step:
            after = self._trail.arcs_at(step)
            changes, gain = difference(after ^ moves[step].toggled, after), moves[step - 1].score - moves[step].score
            kinds = {"add": changes.added, "remove": changes.removed, "reverse to": changes.reversed}
            steps = (
                f"{kind} {nodes[a].title} → {nodes[b].title}"
                for kind, arcs in kinds.items()
                for a, b in arcs
                if {a, b} <= nodes.keys()
            )
            text = f"Move {step:,} {'gains' if gain >= 0 else 'costs'} {abs(gain):,.1f}: {listed(steps, most=3)}"
        self.move_text.setText(text)

    def _forget(self, change: Change) -> None:
        undone = change.before.learned != change.after.learned and "arcs" not in change.after.learned
        if change.data or change.removed or undone:
            self._trail = None
            self._replaying.hide()

    def _compare(self) -> None:
        path = dialogs.file_to_open(self, "Compare with", "Networks", NETWORK_FORMATS)

        def show(other: Any) -> None:
            assert path
            arcs, text = compare_networks(self.document.network, other)
            self._trail = None
            self._replaying.hide()
            self.bench.show_network(False)
            self.proposal.method = ""
            self.proposal.offer(arcs, f"The arcs of {path.name}. {text}", searched=False)

        if path:
            self.document.run("Comparing", lambda _: read_project(path).network, show)


def posed(project: Project, score: str | float) -> Any:
    from bayesdesk.engine.learning.search.problem import pose

    assert project.data and project.dataset
    network, knowledge = project.network, project.knowledge
    locked = project.locked - held_nodes(network, knowledge)
    return pose(network, project.dataset, score, around_held_arcs(network, knowledge), project.data.links, locked)
