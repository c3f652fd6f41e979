"""The Sampling panel: run Gibbs sampling, step through it, and see how far it can be trusted."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.inference.gibbs.diagnostics import DEFAULT_BURN_IN, DEFAULT_CHAINS, MAX_CHAINS, Status, Verdict
from bayesdesk.engine.model.evidence import observed_ids
from bayesdesk.engine.model.graph.d_separation import markov_blanket
from bayesdesk.engine.numerals import percentages
from bayesdesk.engine.wording import listed
from bayesdesk.lazy import lazy_imports
from bayesdesk.project.basis import Aspect, outdates
from bayesdesk.project.project import Change, Project
from bayesdesk.ui.canvas.overlay import Mark, Overlay
from bayesdesk.ui.jobs.lanes import Job, Lane
from bayesdesk.ui.panels.common.panel import Panel, PanelHost
from bayesdesk.ui.panels.sampling.charts import ErrorChart, Series, TraceChart
from bayesdesk.ui.panels.sampling.gibbs_run import Session
from bayesdesk.ui.panels.sampling.watched_states import Watch
from bayesdesk.ui.widgets.controls import (
    STRETCH,
    button,
    choice,
    column,
    form,
    holder,
    label,
    restyle,
    row,
    spinner,
    tip,
)
from bayesdesk.ui.widgets.theme import icon, theme

with lazy_imports():
    from bayesdesk.engine.inference.exact.posteriors import ExactInference


_INTRODUCTION = "Run estimates the beliefs by Gibbs sampling. Step shows one update on the canvas."
_FIGURES = (
    "The worst figures over all states. R-hat compares the halves of all chains, and should be near 1. The effective "
    "size is how many independent draws would be as precise."
)


class SamplingPanel(Panel):
    def __init__(self, host: PanelHost) -> None:
        host.document.changed.connect(lambda change: self._follow_edit(change))  # before the panel is refreshed
        super().__init__(host)
        self.session = session = Session(self, self._question)
        self.joint_lane = Lane(self)
        self._conjunction: dict[int, int] = {}
        self._exact_joint: float | None = None
        self._exact_shown: object = None
        self.run = button("Run", lambda: session.pause() if session.running else session.run(), glyph="run")
        self.step = button("Step", session.step, "Redraw one node from its Markov blanket", "step")
        self.reset = button("Reset", session.reset, "Start again from the seed", "reset")
        self.run.setMinimumWidth(84)
        self.sampler = choice({"Blocked": True, "One at a time": False}, session.reset)
        self.sampler.setToolTip(
            tip("The blocked sampler redraws many nodes together, and stays right when tables hold zeros.")
        )
        self.chains, self.seed = (
            spinner(2, MAX_CHAINS, DEFAULT_CHAINS),
            spinner(0, 999_999, 0, "One seed gives one trace"),
        )
        self.burn_in = spinner(0, 10**6, DEFAULT_BURN_IN, "Sweeps of each chain that are thrown away at the start")
        self.follow = QCheckBox("Bars follow the sampler")
        self.watch, self.traces, self.errors = Watch(), TraceChart(), ErrorChart()
        self.verdict, self.figures = label(wrap=True), label(tone="muted")
        self.verdict.setToolTip(tip("A ± here is three standard errors of the least certain state."))
        self.figures.setToolTip(tip(_FIGURES))
        settings = form(
            ("Sampler", self.sampler),
            ("Chains", row(self.chains, STRETCH, "Seed", self.seed)),
            ("Burn-in", self.burn_in),
        )
        controls = holder(column(row(self.run, self.step, self.reset), settings, self.follow, STRETCH, self.figures))
        controls.setFixedWidth(max(controls.sizeHint().width(), 262))
        charts = row(self.traces, self.errors)
        charts.setStretch(0, 2)
        charts.setStretch(1, 1)
        results = column(self.watch, charts, self.verdict, spacing=4, grow=charts)
        self.setLayout(row(controls, results, margin=8, spacing=14, grow=results))
        for field in (self.chains, self.seed, self.burn_in):
            field.valueChanged.connect(session.reset)
        for signal in (session.changed, self.follow.toggled, theme.changed):
            signal.connect(self._show)
        # Queued, so that an edit has ended the old run before its answer is compared.
        host.live.changed.connect(self._follow_exact, Qt.ConnectionType.QueuedConnection)
        self.watch.changed.connect(self._watch_changed)
        self.document.selection_changed.connect(lambda: self.watch.choose(self.document.selection.nodes))

    def refresh(self) -> None:
        self.watch.follow(self.document.network, observed_ids(self.document.project.evidence))

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.session.redraw = None
            self.session.pause()

    def _question(self) -> tuple[Project, dict[str, Any]]:
        settings = {"seed": self.seed.value(), "blocked": self.sampler.currentData(), "chains": self.chains.value()}
        return self.document.project, settings | {"burn_in": self.burn_in.value(), "joint": list(self._conjunction)}

    def _follow_edit(self, change: Change) -> None:
        if outdates(change, Aspect.BELIEFS):
            self._restart(len(change.after.network) > 0)

    def _follow_exact(self) -> None:
        """The exact answer can arrive after the sampler was paused."""
        if self.session.snapshot and self.host.live.exact is not self._exact_shown:
            self._show()

    def _watch_changed(self) -> None:
        before, self._conjunction = self._conjunction, self.watch.conjunction
        if list(before) != list(self._conjunction):
            self._restart(True)  # a joint is counted from the first sweep
        elif before != self._conjunction:
            self._ask_exact_joint()
        self._show()

    def _restart(self, may_run: bool) -> None:
        was_running, nodes = self.session.running, self.document.network.nodes
        if not all(node in nodes and state < nodes[node].size for node, state in self._conjunction.items()):
            self._conjunction = {}
        self.session.reset()
        self._ask_exact_joint()
        if was_running and may_run:
            self.session.run()

    def _ask_exact_joint(self) -> None:
        project, asked, self._exact_joint = self.document.project, self._conjunction, None

        def work(_: object) -> float:
            return float(ExactInference().joint(project.compiled, list(asked), project.evidence)[tuple(asked.values())])

        def done(probability: float | BayesDeskError) -> None:
            self._exact_joint = probability if isinstance(probability, float) else None
            self._show()

        self.joint_lane.start(Job("The joint query", work, done, done)) if asked else self.joint_lane.discard()

    def _show(self, *_: object) -> None:
        session, snapshot, visible = self.session, self.session.snapshot, self.isVisible()
        joint = None if self._exact_joint is None else (list(self._conjunction.values()), self._exact_joint)
        beliefs = snapshot.beliefs.checked(self.host.live.exact, joint) if snapshot and visible else None
        self._exact_shown = self.host.live.exact
        self.host.live.show_sampled(beliefs if self.follow.isChecked() else None)
        self.host.canvas.network_scene.set_overlay(self, self._step_overlay() if visible else None)
        if not visible:
            return
        self.run.setText("Pause" if session.running else "Resume" if snapshot else "Run")
        self.run.setIcon(icon("pause" if session.running else "run"))
        for each in (self.run, self.step):
            each.setEnabled(len(self.document.network) > 0)
        self.reset.setEnabled(session.begun)
        self.traces.show_series(self._series())
        self.errors.show_errors(snapshot.worst_errors(self.host.live.exact) if snapshot else None)
        verdict = None if beliefs is None else beliefs.verdict
        tone, text = "muted", f"{session.stage}…" if session.stage else _INTRODUCTION
        if session.problem:
            tone, text = "danger", str(session.problem)
        elif session.redraw:
            tone, text = "", self._step_text()
        elif verdict:
            tone, text = {Status.CONVERGED: "good", Status.RUNNING: ""}.get(verdict.status, "danger"), verdict.text
        self.verdict.setText(text)
        restyle(self.verdict, "tone", tone)
        self.figures.setText(_figures(snapshot.beliefs.sweeps, verdict) if snapshot and verdict else "")

    def _series(self) -> list[Series]:
        snapshot, exact, watch = self.session.snapshot, self.host.live.exact, self.watch
        if snapshot is None:
            return []
        if asked := self._conjunction:
            title = f"P({', '.join(watch.describe(*each) for each in asked.items())})"
            return [
                Series(title, *snapshot.trace(snapshot.beliefs.joint_cell(list(asked.values()))), self._exact_joint)
            ]
        return [
            Series(
                f"P({watch.describe(n, state)})",
                *snapshot.trace(snapshot.beliefs.cell(n, state)),
                float(exact.of(n)[state]) if exact else None,
            )
            for n, state in watch.states
        ]

    def _step_overlay(self) -> Overlay | None:
        redraw, network = self.session.redraw, self.document.project.compiled
        if redraw is None:
            return None
        blanket, node = markov_blanket(network, [redraw.node]), network.nodes[redraw.node]
        marks = {
            n: Mark("other", f"now {network.nodes[n].states[redraw.states[n]]}" if n in redraw.states else "")
            for n in blanket
        }
        marks[node.id] = Mark("good", f"drew {node.states[redraw.drawn]}")
        return Overlay(
            marks, faded=network.nodes.keys() - marks.keys(), bars={node.id: tuple(redraw.distribution.tolist())}
        )

    def _step_text(self) -> str:
        redraw, network = self.session.redraw, self.document.project.compiled
        assert redraw
        node = network.nodes[redraw.node]
        given = [
            self.watch.describe(n, redraw.states[n])
            for n in sorted(markov_blanket(network, [node.id]))
            if n in redraw.states
        ]
        shares = listed(
            (f"{state} {share}" for state, share in zip(node.states, percentages(redraw.distribution.tolist()))),
            "or",
            5,
        )
        start = f"Given its blanket ({listed(given, most=5)}), " if given else ""
        return f"{start}{node.title} is {shares}. The draw was {node.states[redraw.drawn]}."


def _figures(sweeps: int, verdict: Verdict) -> str:
    text = f"{sweeps:,} sweeps, R-hat {verdict.r_hat:.3f}\nEffective size {verdict.effective_size:,.0f}"
    return text.replace("inf", "∞")
