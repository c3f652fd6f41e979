"""The Learning panel: arcs, tables and hidden classes from the attached data."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QLineEdit, QWidget

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.priors import Prior, PriorKind
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.engine.wording import parse_number
from bayesdesk.project import data_edits, editing
from bayesdesk.project.learned import arranged_for, with_learned
from bayesdesk.project.project import Change, Project
from bayesdesk.ui.data_flows import fitted
from bayesdesk.ui.jobs import Job
from bayesdesk.ui.panels.learning.results import Results
from bayesdesk.ui.panels.panel import Panel, Workbench
from bayesdesk.ui.widgets import (
    STRETCH,
    button,
    choice,
    column,
    configured,
    holder,
    label,
    row,
    scrolling,
    spinner,
    tip,
)

if TYPE_CHECKING:
    from bayesdesk.engine.learning.hidden import ClassCount
    from bayesdesk.engine.learning.parameters import FitOptions

_PRIORS = {
    "Laplace": (PriorKind.CELL, "1"),
    "Maximum likelihood": (PriorKind.CELL, "0"),
    "BDeu": (PriorKind.BDEU, "1"),
    "Update present tables": (PriorKind.PRESENT, "10"),
}
_SCORES = {"BIC": "bic", "AIC": "aic", "BDeu": "bdeu", "K2": "k2"}


class LearningPanel(Panel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._job: Job | None = None
        self.score = choice(_SCORES)
        self.score.setToolTip(tip("BIC asks more of each arc than AIC does, and so gives simpler networks."))
        self.most_parents = spinner(0, 60, 0, "The most parents that a node may get", "any")
        self.seed = spinner(0, 999_999, 0, "One seed gives one result")
        self.prior = choice({name: name for name in _PRIORS}, self._show_prior)
        self.strength = configured(QLineEdit("1"), maximumWidth=48, accessibleName="Strength of the prior")
        self.strength.setToolTip(
            tip(
                "How many cases the prior is worth: in each cell for Laplace, in each table for BDeu, "
                "and in each row when updating."
            )
        )
        self.starts = spinner(
            0, 1000, 0, "EM, which handles blanks and hidden nodes, keeps the best of this many random starts", "auto"
        )
        self.most_states = spinner(3, 20, 5, "Compare from 2 up to this many states")
        self.search = button(
            "Learn arcs", self.learn, "Search for arcs by hill climbing, and fit the tables", primary=True
        )
        self.fit_all = button("Fit tables", self.fit_tables, "Keep the arcs, and fit every table that is not locked")
        self.fit_selected = button(
            "Selected only",
            lambda: self.fit_tables(self.document.selection.nodes),
            "Fit the tables of the selected nodes",
        )
        self.add_hidden = button(
            "Add hidden node",
            self.add_hidden_node,
            "Add a parent of the selected nodes, or of all nodes that have a column",
        )
        self.compare = button("Compare by BIC", self.compare_states, "Fit the hidden node with each number of states")
        self.results = Results(self._use_classes)
        for each in (self.search, self.fit_all, self.add_hidden):
            each.setMinimumWidth(134)
        rows = (
            row(self.search, "Score", self.score, "Parents", self.most_parents, STRETCH),
            row(self.fit_all, self.fit_selected, STRETCH),
            row(self.add_hidden, self.compare, "2 to", self.most_states, "states", STRETCH),
            label("Options", "heading"),
            row("Tables", self.prior, self.strength, STRETCH),
            row("EM starts", self.starts, "Seed", self.seed, STRETCH),
        )
        self._controls: QWidget = holder(column(*rows, STRETCH, margin=8))
        area = scrolling(self._controls)
        area.setFixedWidth(self._controls.sizeHint().width() + 40)
        self.setLayout(row(area, self.results, grow=self.results))
        self.document.lane.busy_changed.connect(self._job_changed)
        self.document.lane.progressed.connect(self._show_progress)
        self.document.changed.connect(self._forget_outdated)

    def refresh(self) -> None:
        project = self.document.project
        self._controls.setEnabled(project.dataset is not None and not self.document.lane.busy)
        self.fit_selected.setEnabled(bool(self.document.selection.nodes))
        self.compare.setEnabled(self._hidden_node() is not None)
        self.results.hint(
            "Import data to learn from." if project.dataset is None else
            "Learn arcs searches for the network that explains the data best. Fit tables keeps the arcs that are drawn."
        )  # fmt: skip

    def learn(self) -> None:
        score, most = self.score.currentData(), self.most_parents.value() or None

        def work(project: Project, options: FitOptions, progress: Progress) -> Any:
            from bayesdesk.engine.learning.reports import describe_search
            from bayesdesk.engine.learning.structure import find_structure

            assert project.data and project.dataset
            found = find_structure(
                project.network,
                project.dataset,
                score,
                options,
                links=project.data.links,
                max_parents=most,
                kept=project.locked,
                progress=progress,
            )
            return (
                arranged_for(project, found.fit.network, found.fit.learned),
                found.fit,
                describe_search(found, project.network, score, len(project.dataset)),
            )

        def done(started: Project, result: Any) -> None:
            arranged, fit, summary = result
            if self.document.edit("Learn Arcs", with_learned, started, fit.network, fit.learned, arranged):
                self.results.show_fit(summary, fit.curves)
                self.bench.show_network(True)

        self._run("Learning", work, done)

    def fit_tables(self, nodes: Collection[int] | None = None) -> None:
        def work(project: Project, options: FitOptions, progress: Progress) -> Any:
            from bayesdesk.engine.learning.reports import describe_fit

            fit = fitted(project, options, nodes, progress)
            return fit, describe_fit(fit, project.network, len(project.dataset or ()))

        def done(started: Project, result: Any) -> None:
            fit, summary = result
            if self.document.edit("Fit Tables", with_learned, started, fit.network, fit.learned):
                self.results.show_fit(summary, fit.curves)

        self._run("Fitting tables", work, done)

    def add_hidden_node(self) -> None:
        document, node_id = self.document, self.document.network.next_id
        selected = document.selection.nodes
        if document.edit(
            "Add Hidden Node",
            editing.add_hidden_parent,
            selected if len(selected) > 1 else data_edits.links(document.project),
        ):
            document.select([node_id])
            self.results.show_fit(
                "Press Fit tables to find its classes by EM, or Compare by BIC to choose how many there are.", ()
            )
            self.bench.show_network(True)

    def compare_states(self) -> None:
        node_id, counts = self._hidden_node(), range(2, self.most_states.value() + 1)

        def work(project: Project, options: FitOptions, progress: Progress) -> Any:
            from bayesdesk.engine.learning.hidden import compare_class_counts

            assert project.data and project.dataset and node_id is not None
            only = project.network.nodes.keys() - project.locked
            return compare_class_counts(
                project.network,
                project.dataset,
                node_id,
                counts,
                options,
                links=project.data.links,
                only=only,
                progress=progress,
            )

        self._run("Comparing", work, lambda started, results: self.results.show_classes(results, started))

    def _use_classes(self, started: Project, compared: Sequence[ClassCount], at: int) -> None:
        fit = compared[at].fit
        if self.document.edit("Use Hidden Classes", with_learned, started, fit.network, fit.learned):
            self.results.show_classes(compared, self.document.project, at)

    def _hidden_node(self) -> int | None:
        """The selected hidden node, or the only one."""
        hidden = {
            n for n in data_edits.hidden_nodes(self.document.project) if not self.document.network.nodes[n].continuous
        }
        chosen = hidden.intersection(self.document.selection.nodes) or hidden
        return chosen.pop() if len(chosen) == 1 else None

    def _run(self, title: str, work: Any, done: Any) -> None:
        started, kind, strength = self.document.project, _PRIORS[self.prior.currentData()][0], self.strength.text()
        seed, starts = self.seed.value(), self.starts.value() or None

        def run(progress: Progress) -> Any:
            from bayesdesk.engine.learning.parameters import FitOptions

            if started.dataset is None:
                raise BayesDeskError("There is no data to learn from. Import some first.")
            progress(Update(title))
            return work(started, FitOptions(Prior(parse_number(strength), kind), seed, restarts=starts), progress)

        self.document.run(title, run, partial(done, started))
        self._job = self.document.lane.job

    def _forget_outdated(self, change: Change) -> None:
        """A result speaks of the tables as it left them. It is shown after its own edit, and goes with the next."""
        if change.tables or change.data:
            self.results.clear()
            self.invalidate()

    def _job_changed(self) -> None:
        if self._job and self.document.lane.job is not self._job:
            self._job = None
            self.results.clear()  # of its progress; a result follows if there is one
        self.invalidate()

    def _show_prior(self) -> None:
        self.strength.setText(strength := _PRIORS[self.prior.currentData()][1])
        self.strength.setVisible(strength != "0")

    def _show_progress(self, update: Update) -> None:
        if isinstance(update.detail, list) and self.document.lane.job is self._job:
            self.results.show_fit(f"{update.text}…", update.detail)
