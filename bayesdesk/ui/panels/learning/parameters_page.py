"""Fitting tables and finding hidden classes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit

from bayesdesk.engine.learning.priors import FitOptions, Prior, PriorKind
from bayesdesk.engine.numerals import parse_number
from bayesdesk.engine.progress import Update
from bayesdesk.lazy import lazy_imports
from bayesdesk.project.basis import Aspect, outdates
from bayesdesk.project.edits import data_edits, network_edits
from bayesdesk.project.project import Change, Project
from bayesdesk.ui.panels.common.panel import PanelHost
from bayesdesk.ui.panels.learning.base_page import Page
from bayesdesk.ui.panels.learning.fit_results import Results
from bayesdesk.ui.widgets.controls import (
    STRETCH,
    button,
    choice,
    column,
    configured,
    enable,
    label,
    row,
    spinner,
    tip,
)
from bayesdesk.workflows.learn_parameters import LearnedTables, compare_hidden_states, fit_tables, hidden_classes

with lazy_imports():
    from bayesdesk.engine.learning.hidden import ClassCount

_PRIORS = {
    "Adaptive smoothing": (PriorKind.ADAPTIVE, ""),
    "Laplace": (PriorKind.CELL, "1"),
    "Maximum likelihood": (PriorKind.CELL, "0"),
    "BDeu": (PriorKind.BDEU, "1"),
    "Update present tables": (PriorKind.PRESENT, "10"),
}


class TablesPage(Page):
    def __init__(self, host: PanelHost) -> None:
        super().__init__(host)
        self.seed = spinner(0, 999_999, 0, "One seed gives one result")
        self.prior = choice({name: name for name in _PRIORS}, self._show_prior)
        self.prior.setToolTip(
            tip(
                "What fills in where data is thin. Adaptive smoothing pulls a row towards the node's other rows, "
                "as far as the data suggests. Laplace adds one case to every cell."
            )
        )
        self.strength = configured(QLineEdit(), maximumWidth=48, accessibleName="Strength of the prior")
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
        for each in (self.fit_all, self.add_hidden):
            each.setMinimumWidth(134)
        rows = (
            row(self.fit_all, self.fit_selected, STRETCH),
            row("Prior", self.prior, self.strength, STRETCH),
            row("EM starts", self.starts, "Seed", self.seed, STRETCH),
            label("Hidden classes", "heading"),
            row(self.add_hidden, STRETCH),
            row(self.compare, "2 to", self.most_states, "states", STRETCH),
        )
        self.arrange(column(*rows, STRETCH), self.results)
        self._show_prior()
        self.document.changed.connect(self._forget_outdated)

    def refresh(self) -> None:
        super().refresh()
        enable(self.fit_selected, self.document.selection.nodes, "Select nodes first.")
        enable(self.compare, self._hidden_node() is not None, "Add a hidden node first, or select one of several.")
        has_data = self.document.project.dataset is not None
        self.results.hint("Fit tables keeps the arcs that are drawn." if has_data else "Import data to learn from.")

    def fitting(self) -> FitOptions:
        kind = _PRIORS[self.prior.currentData()][0]
        prior = Prior.named(None if kind == PriorKind.ADAPTIVE else parse_number(self.strength.text()), kind)
        return FitOptions(prior, self.seed.value(), restarts=self.starts.value() or None)

    def fit_tables(self, nodes: Collection[int] | None = None) -> None:
        def done(learned: LearnedTables) -> None:
            if self.document.edit("Fit Tables", learned.applied_to):
                self.results.show_fit(learned.summary, learned.fit.curves)

        self.run_fit("Fitting tables", self.fitting, partial(fit_tables, nodes=nodes), done)

    def add_hidden_node(self) -> None:
        document, node_id = self.document, self.document.project.next_id
        selected = document.selection.nodes
        if document.edit(
            "Add Hidden Node",
            network_edits.add_hidden_parent,
            selected if len(selected) > 1 else data_edits.links(document.project),
        ):
            document.select([node_id])
            self.results.show_fit(
                "Press Fit tables to find its classes by EM, or Compare by BIC to choose how many there are.", ()
            )
            self.host.show_network(True)

    def compare_states(self) -> None:
        node_id, counts, started = self._hidden_node(), range(2, self.most_states.value() + 1), self.document.project
        assert node_id is not None

        def use_best(results: Sequence[ClassCount]) -> None:
            self._use_classes(started, results, min(range(len(results)), key=lambda at: results[at].bic))

        self.run_fit("Comparing", self.fitting, partial(compare_hidden_states, node_id, counts), use_best)

    def _use_classes(self, started: Project, compared: Sequence[ClassCount], at: int) -> None:
        if self.document.edit(
            "Use Hidden Classes", hidden_classes(started, compared[at], self.seed.value()).applied_to
        ):
            self.results.show_classes(compared, self.document.project, at)

    def _hidden_node(self) -> int | None:
        """The selected hidden node, or the only one."""
        hidden = set(self.document.network.discrete_among(data_edits.hidden_nodes(self.document.project)))
        chosen = hidden.intersection(self.document.selection.nodes) or hidden
        return chosen.pop() if len(chosen) == 1 else None

    def _forget_outdated(self, change: Change) -> None:
        """A result speaks of the tables as it left them. It is shown after its own edit, and goes with the next."""
        if outdates(change, Aspect.DATA | Aspect.TABLES):
            self.results.clear()
            self.invalidate()

    def job_ended(self) -> None:
        self.results.clear()

    def _show_prior(self) -> None:
        self.strength.setText(strength := _PRIORS[self.prior.currentData()][1])
        self.strength.setVisible(strength not in ("", "0"))

    def show_progress(self, update: Update) -> None:
        if isinstance(update.detail, list):
            self.results.show_fit(f"{update.text}…", update.detail)
