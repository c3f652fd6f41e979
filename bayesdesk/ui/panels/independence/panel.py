"""The Independence panel: sets X, Y and Z, and what the graph says about them."""

from collections.abc import Collection, Set
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QListWidget, QMenu, QPushButton, QSizePolicy

from bayesdesk.engine.model.evidence import observed_ids
from bayesdesk.engine.model.graph.d_separation import IndependenceQuery
from bayesdesk.engine.wording import listed
from bayesdesk.project.project import Change
from bayesdesk.ui.canvas.overlay import Overlay
from bayesdesk.ui.panels.common.panel import Panel, PanelHost
from bayesdesk.ui.panels.independence.graph_queries import VIEWS, View
from bayesdesk.ui.widgets.controls import (
    STRETCH,
    button,
    choice,
    column,
    configured,
    form,
    holder,
    icon_button,
    label,
    literal,
    row,
)


class IndependencePanel(Panel):
    def __init__(self, host: PanelHost) -> None:
        self.sets: dict[str, set[int]] = {"X": set(), "Y": set(), "Z": set()}
        super().__init__(host)
        self._view = View("", Overlay())
        self._asked: tuple = ()
        self.boxes = {name: self._box(name) for name in self.sets}
        self.takers = {
            name: button(
                "Selection",
                partial(self.take_selection, name),
                f"Put the selected nodes in {name}, or take them out (key {name})",
            )
            for name in self.sets
        }
        self.use_evidence = configured(QCheckBox("Z is the evidence"), checked=True)
        self.use_evidence.clicked.connect(self.refresh)
        self.shown = choice(VIEWS, self.refresh)
        self.headline, self.items = label(tone="title", wrap=True), configured(QListWidget(), accessibleName="Details")
        self.items.setWordWrap(True)
        self.items.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.items.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items.currentRowChanged.connect(self._show_overlay)
        self.back, self.next = (
            button("Back", partial(self._step, -1)),
            button("Next step", partial(self._step, 1), primary=True),
        )
        self.adopt = button("Use as Z", lambda: self._assign("Z", self._view.separator or set(), replacing=True))
        self.show_all = button("Show all", lambda: self.items.setCurrentRow(-1))
        rows = [(name, row(self.boxes[name], self.takers[name], grow=self.boxes[name])) for name in self.sets]
        clear = icon_button("reset", "Empty X, Y and Z", self.clear)
        controls = holder(
            column(form(("Show", self.shown), *rows, ("", row(self.use_evidence, STRETCH, clear))), STRETCH)
        )
        controls.setFixedWidth(320)
        results = column(
            row(self.headline, self.adopt, self.show_all, self.back, self.next, grow=self.headline),
            self.items,
            grow=self.items,
        )
        self.setLayout(row(controls, results, margin=8, spacing=14, grow=results))
        self.document.changed.connect(self._forget)

    @property
    def question(self) -> IndependenceQuery:
        """A node of X or Y that is observed stays in its set, and its finding is set aside."""
        nodes, evidence = self.document.network.nodes.keys(), self.document.project.evidence
        x, y, z = (frozenset(members & nodes) for members in self.sets.values())
        if not self.use_evidence.isChecked():
            return IndependenceQuery(self.document.network, x, y, z)
        observed = observed_ids(evidence)
        return IndependenceQuery(
            self.document.project.compiled,
            x,
            y,
            frozenset(observed - x - y),
            frozenset(evidence.keys() - observed - x - y),
        )

    def take_selection(self, name: str) -> None:
        self._assign(name, set(self.document.selection.nodes))

    def clear(self) -> None:
        self.sets = {name: set() for name in self.sets}
        self.use_evidence.setChecked(True)
        self.refresh()

    def refresh(self, *_: object) -> None:
        question = self.question
        for name, members in zip(self.sets, (question.x, question.y, question.z)):
            titles = listed((node.title for node in question.network if node.id in members), most=4)
            self.boxes[name].setText(literal(titles, 24) or ("Nothing" if name == "Z" else "Choose…"))
            self.takers[name].setEnabled(bool(self.document.selection.nodes))
        asked = (question, self.shown.currentData())
        if asked != self._asked:
            same_view = self._asked[1:] == asked[1:]
            self._asked, self._view = asked, self.shown.currentData()(question)
            self._list(max(self.items.currentRow(), 0) * same_view if self._view.stepwise else -1)
            aside = (
                (question.x | question.y) & self.document.project.evidence.keys()
                if self.use_evidence.isChecked()
                else ()
            )
            note = (
                f" The finding on {listed(question.network.nodes[n].title for n in aside)} is set aside."
                if aside
                else ""
            )
            self.headline.setText(self._view.headline + note * self._view.uses_z)
        self._show_overlay()

    def hideEvent(self, event: QHideEvent) -> None:
        self.host.canvas.network_scene.set_overlay(self, None)

    def _box(self, name: str) -> QPushButton:
        box = button("", lambda: None, f"Tick the nodes of {name}")
        box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        box.setStyleSheet("text-align: left")
        box.setAccessibleName(f"Set {name}")
        box.setMenu(menu := QMenu(box))
        menu.aboutToShow.connect(partial(self._offer, name, menu))
        return box

    def _offer(self, name: str, menu: QMenu) -> None:
        menu.clear()
        members = self._members(name)
        for node in sorted(self.document.network, key=lambda node: node.title.casefold()):
            action = menu.addAction(literal(node.title), partial(self._assign, name, {node.id}))
            action.setCheckable(True)
            action.setChecked(node.id in members)

    def _members(self, name: str) -> Set[int]:
        return self.question.z if name == "Z" else self.sets[name]

    def _assign(self, name: str, nodes: Collection[int], replacing: bool = False) -> None:
        """Nodes join a set and leave the others. If all are in it already, they leave it."""
        members = set(() if replacing else self._members(name))
        self.sets = {other: each.difference(nodes) for other, each in self.sets.items()}
        self.sets[name] = members.difference(nodes) if members.issuperset(nodes) else members.union(nodes)
        if name == "Z":
            self.use_evidence.setChecked(False)
        self.refresh()

    def _forget(self, change: Change) -> None:
        self.sets = {name: members - change.removed for name, members in self.sets.items()}

    def _list(self, current: int) -> None:
        with QSignalBlocker(self.items):
            self.items.clear()
            self.items.addItems([item.text for item in self._view.items])
            self.items.setCurrentRow(current)

    def _step(self, by: int) -> None:
        self.items.setCurrentRow(self.items.currentRow() + by)

    def _show_overlay(self, *_: object) -> None:
        view, at = self._view, self.items.currentRow()
        self.adopt.setVisible(view.separator is not None)
        self.show_all.setVisible(at >= 0 and not view.stepwise)
        for each, usable in ((self.back, at > 0), (self.next, at < len(view.items) - 1)):
            each.setVisible(view.stepwise)
            each.setEnabled(usable)
        overlay = view.items[at].overlay if at >= 0 else view.overlay
        self.host.canvas.network_scene.set_overlay(self, overlay if self.isVisible() else None)
