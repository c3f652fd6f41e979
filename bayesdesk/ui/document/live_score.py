"""Keeps the graph's score, and the gain of each change to it, up with every edit while data is attached."""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.score_names import DEFAULT_SCORE, score_title
from bayesdesk.engine.model.network import Arc, Node
from bayesdesk.engine.progress import Progress
from bayesdesk.lazy import lazy_imports
from bayesdesk.project.project import Change, Project
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.document.live_beliefs import LiveBeliefs
from bayesdesk.ui.jobs.lanes import Job, Lane

with lazy_imports():
    from bayesdesk.engine.learning.network_scores import score_parts
    from bayesdesk.engine.learning.parameters import FitOptions
    from bayesdesk.engine.learning.priors import Prior
    from bayesdesk.engine.learning.search.advice import Advice, Adviser


_EM_ITERATIONS = 30


def _scored_by(node: Node) -> tuple[object, ...]:
    return node.name, node.label, node.states, node.cuts, type(node.distribution)


class LiveScore(QObject):
    changed = Signal()

    def __init__(self, document: Document, live: LiveBeliefs) -> None:
        super().__init__(document)
        self._document, self._beliefs_first = document, live.lane.join
        self._adviser: tuple[object, Adviser] | None = None
        self.lane = Lane(self)
        self.score: str | float = DEFAULT_SCORE
        self.text, self.detail = "", ""
        self.advice: Advice | None = None
        document.changed.connect(self._follow)

    def choose(self, score: str | float) -> None:
        if score != self.score:
            self.score = score
            self._request()

    def about(self, arc: Arc) -> str:
        """What drawing this arc would do to the score or, if it is there, what it is worth."""
        gain = self.advice.gain(arc) if self.advice else None
        if gain is None or self.advice is None:
            return ""
        present = arc[0] in self._document.network.nodes[arc[1]].parents
        worth, roughly = -gain if present else gain, "" if self.advice.exact else "about "
        verb = ("gains" if worth > 0 else "costs") if present else ("would gain" if worth > 0 else "would cost")
        return f"This arc {verb} {roughly}{abs(worth):,.1f} in {score_title(self.score)}."

    def _follow(self, change: Change) -> None:
        before, after = change.before, change.after
        shape = before.network.order is not after.network.order or before.locked != after.locked
        pairs = ((before.network.nodes[node], after.network.nodes[node]) for node in change.edited)
        shape = shape or any(_scored_by(a) != _scored_by(b) for a, b in pairs)
        if shape or change.data or before.knowledge is not after.knowledge:
            self._request()

    def _request(self) -> None:
        project, score = self._document.project, self.score
        self.advice, self.detail = None, ""
        if project.dataset is None or not len(project.network):
            self.lane.discard()
            self.text, self._adviser = "", None
        else:
            self.text = f"{score_title(score)} …"
            self.lane.start(
                Job("Scoring", lambda progress: self._work(project, score, progress), self._done, self._failed)
            )
        self.changed.emit()

    def _work(self, project: Project, score: str | float, progress: Progress) -> tuple[str, Advice]:
        self._beliefs_first()  # above all on a first launch, when both would be waiting for the compiler
        network, source, data = project.network, project.data, project.dataset
        assert source and data
        subject = (source, score, [(node.id, node.name, node.states, node.cuts) for node in network])
        if self._adviser and (self._adviser[0] != subject or not self._adviser[1].is_reusable):
            self._adviser = None

        def adviser() -> Adviser:
            self._adviser = self._adviser or (subject, Adviser(network, data, score, source.links, progress))
            return self._adviser[1]

        em = FitOptions(Prior(0.0), iterations=_EM_ITERATIONS, restarts=1)
        parts = score_parts(network, data, score, em, progress, links=source.links, adviser=adviser)
        total = f"{'' if parts.exact else '≈ '}{parts.total:,.1f}"
        text = f"{score_title(score)} {total} = fit {parts.misfit:,.1f} + penalty {parts.penalty:,.1f}"
        return text, adviser().advise(network, project.knowledge, project.locked, progress)

    def _done(self, result: tuple[str, Advice]) -> None:
        self.text, self.advice = result
        self.detail = "The score of the arcs on the data; lower is better. Fit is minus the log-likelihood."
        self.changed.emit()

    def _failed(self, error: BayesDeskError) -> None:
        self.text, self.detail = f"No {score_title(self.score)}", str(error)
        self.changed.emit()
