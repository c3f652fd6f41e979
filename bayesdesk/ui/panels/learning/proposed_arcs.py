"""Arcs on offer: drawn as a difference from the present graph, to accept in one undo step or to discard."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.held_arcs import held_arcs
from bayesdesk.engine.model.comparing import difference
from bayesdesk.engine.model.network import Arc
from bayesdesk.engine.progress import Progress
from bayesdesk.engine.wording import listed
from bayesdesk.project import data_edits
from bayesdesk.project.learned import arranged_for, with_learned
from bayesdesk.project.project import Change, Project
from bayesdesk.ui.canvas.overlay import Ghost, Overlay
from bayesdesk.ui.panels.learning.base_page import Fitting, Page
from bayesdesk.ui.widgets.controls import button, label, restyle, row

_MOST_CAPTIONS = 30


def adopt(
    page: Page,
    arcs: Collection[Arc],
    fitting: Fitting,
    text: str,
    then: Callable[[], object] = lambda: None,
    only: Collection[int] | None = None,
    origin: str = "",
) -> None:
    """Give the network these arcs and fit the tables, in the background and as one undo step.

    `origin` says how the arcs were found, for the record.
    """
    options = fitting()

    def work(project: Project, progress: Progress) -> Any:
        from bayesdesk.engine.learning.reports import describe_fit
        from bayesdesk.engine.learning.structure import fit_arcs, for_new_arcs

        assert project.data and project.dataset
        used = for_new_arcs(options())
        fit = fit_arcs(
            project.network,
            project.dataset,
            arcs,
            used,
            links=project.data.links,
            locked=project.locked if only is None else project.network.nodes.keys() - set(only),
            progress=progress,
        )
        how = {"arcs": origin, "tables": f"{describe_fit(fit, project.network, len(project.dataset))} {used}"}
        note = "" if used == options() else f"New arcs have no present tables to update, so the prior was {used.prior}."
        if only is None:
            return fit, arranged_for(project, fit.network, fit.learned), how, note
        return fit, None, {"refitted": f"{listed(fit.network.names_of(sorted(fit.learned)))}. {used}"}, note

    def apply(project: Project, *learned: Any) -> Project:
        """The rules are those of this moment, which may be newer than the arcs on offer."""
        after = with_learned(project, *learned)
        if breach := project.knowledge.breach(project.network, after.network):
            raise BayesDeskError(f"These arcs were not accepted. {breach} Search again, or change that rule.")
        return after

    def done(started: Project, result: Any) -> None:
        fit, diagram, how, note = result
        if page.document.edit(text, apply, started, fit.network, fit.learned, diagram, how):
            page.bench.show_network(diagram is not None)
            then()
            if note:
                page.document.told.emit(note)

    page.run("Fitting tables", work, done)


class Proposal(QWidget):
    def __init__(self, page: Page, fitting: Fitting, hint: str) -> None:
        super().__init__()
        self._page, self._document, self._fitting, self._hint = page, page.document, fitting, hint
        self.arcs: frozenset[Arc] | None = None
        self._text = self.method = ""  # the page says how it searched
        self._undecided: Collection[Arc] = ()
        self._held: set[Arc] = set()
        self._ghosts: Mapping[Arc, Ghost] | None = None
        self.summary = label(wrap=True)
        self.summary.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.accept = button("Accept", self.take, "Give the network these arcs, and fit its tables", primary=True)
        self.discard = button("Discard", self.withdraw)
        self.setLayout(row(self.summary, self.accept, self.discard, grow=self.summary))
        self._document.changed.connect(self._follow)
        self._document.lane.busy_changed.connect(self._show)
        self._show()

    def offer(
        self,
        arcs: frozenset[Arc],
        text: str,
        ghosts: Mapping[Arc, Ghost] | None = None,
        undecided: Collection[Arc] = (),
        searched: bool = True,
    ) -> None:
        """`ghosts` are drawn in place of the difference. Arcs whose direction is `undecided` get two heads.

        Arcs that were `searched` for are joined by those that a search leaves alone.
        """
        network = self._document.network
        self._held = held_arcs(network, self._document.project.knowledge) if searched else set()
        if self._held:
            names = listed((network.nodes[node].title for node in sorted({child for _, child in self._held})), most=4)
            text += f" Noisy nodes keep their parents: {names}."
        self.arcs, self._text, self._ghosts, self._undecided = arcs | self._held, text, ghosts, undecided
        self._show()

    def withdraw(self, text: str = "") -> None:
        self.arcs, self._text, self._ghosts = None, text, None
        self._show()

    def take(self) -> None:
        assert self.arcs is not None
        text, origin = self._text, f"{self.method} {self._text}".strip()
        adopt(self._page, self.arcs, self._fitting, "Learn Arcs", lambda: self.withdraw(text), origin=origin)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self._page.bench.canvas.network_scene.set_overlay(self, None)

    def _follow(self, change: Change) -> None:
        if change.removed or change.data or (self.arcs is None and change.tables):
            self.withdraw()
        elif change.network:
            self._show()

    def _show(self) -> None:
        project, overlay, text = self._document.project, None, self._text
        if self.arcs is not None:
            open_to_change = (data_edits.links(project) or project.network.nodes).keys() - project.locked
            present = [arc for arc in project.network.arc_ids if arc[1] in open_to_change]
            changes = difference(present, [arc for arc in self.arcs if arc[1] in open_to_change])
            captions = len(changes.added) + len(changes.removed) + len(changes.reversed) <= _MOST_CAPTIONS and bool(
                present
            )
            ghosts = {
                arc: Ghost("good", heads=1 + (arc in self._undecided), text="added" * captions) for arc in changes.added
            }
            ghosts |= {arc: Ghost("danger", dashed=True, text="removed" * captions) for arc in changes.removed}
            ghosts |= {
                arc: Ghost("other", heads=1 + (arc in self._undecided), text="reversed" * captions)
                for arc in changes.reversed
            }
            hidden = {*changes.removed, *(arc[::-1] for arc in changes.reversed)}
            overlay = (
                Overlay(ghosts=ghosts, hidden=hidden, two_way=self._undecided)
                if self._ghosts is None
                else Overlay(ghosts=self._ghosts, hidden=set(present) - self._held)
            )
            text += f" Against the present graph: {changes}." * bool(present)
        self.summary.setText(text or (self._hint if project.dataset is not None else "Import data to learn from."))
        restyle(self.summary, "tone", "" if text else "muted")
        for each in (self.accept, self.discard):
            each.setVisible(self.arcs is not None and not self._document.lane.busy)
        self.accept.setEnabled(project.dataset is not None)
        self._page.bench.canvas.network_scene.set_overlay(self, overlay if self.isVisible() else None)
