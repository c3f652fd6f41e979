"""The inspector's page for one node."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from bayesdesk.engine.model.network import Node
from bayesdesk.engine.numerals import decimal
from bayesdesk.project import data_edits
from bayesdesk.project.edits import network_edits
from bayesdesk.project.edits.distribution_kinds import editor_for
from bayesdesk.project.project import Project
from bayesdesk.ui.document.live_beliefs import belief_in
from bayesdesk.ui.panels.common.panel import Workbench
from bayesdesk.ui.panels.cpt.model import CptModel
from bayesdesk.ui.panels.cpt.view import CptView
from bayesdesk.ui.panels.inspector.bayes_risk import DecisionSection
from bayesdesk.ui.panels.inspector.colour_swatches import Swatches
from bayesdesk.ui.panels.inspector.parents import ParentList
from bayesdesk.ui.panels.inspector.states import StateList
from bayesdesk.ui.widgets.controls import choice, column, form, holder, label, select
from bayesdesk.ui.widgets.text_fields import LineField, NoteField


class NodePage(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._document, self._live = bench.document, bench.live
        self._node_id = -1
        self.name = LineField(partial(self._describe, "Rename", "name"))
        self.label = LineField(partial(self._describe, "Set Label", "label"), "Shown instead of the name")
        self.note = NoteField(
            partial(self._describe, "Edit Note", "note"), "What it means, and where its numbers come from"
        )
        self.kind = choice({"States": False, "Continuous (Gaussian)": True}, self._set_kind, width=10)
        self.swatches, self.states, self.parents = (
            Swatches(self._document),
            StateList(bench),
            ParentList(self._document),
        )
        self.value = LineField(lambda text: self._edit("Observe", network_edits.type_value, text), "Not observed")
        self._posterior, self._column = label(wrap=True), label(tone="muted", wrap=True)
        self.parameters = CptView(CptModel(self._document, self), column_width=50)
        self.parameters.setFixedHeight(112)
        self.parameters.sheet_model.complained.connect(self._document.told)
        self._gaussian = holder(
            column(
                form(("Value", self.value), ("Belief", self._posterior)),
                label("Parameters", "heading"),
                self.parameters,
            )
        )
        self.decision = DecisionSection(self._document)
        self.locked = QCheckBox("Lock: learning leaves this table alone")
        self.locked.clicked.connect(
            lambda on: self._document.edit("Lock" if on else "Unlock", network_edits.set_locked, [self._node_id], on)
        )
        about = form(("Name", self.name), ("Label", self.label), ("Kind", self.kind), ("Colour", self.swatches))
        parts = (
            about,
            self.states,
            self._gaussian,
            self.parents,
            self.decision,
            label("Note", "heading"),
            self.note,
            self._column,
            self.locked,
        )
        self.setLayout(column(*parts, margin=12, spacing=8, grow=self.note))

    def show_node(self, node: Node) -> None:
        project = self._document.project
        self._node_id = node.id
        self.name.show_value(node.name)
        self.label.show_value(node.label)
        self.note.show_value(node.note)
        select(self.kind, continuous := node.continuous)
        self.swatches.refresh()
        self.parents.refresh()
        self.decision.show_node(node)
        self.states.setVisible(not continuous)
        self._gaussian.setVisible(continuous)
        self._show_gaussian(node) if continuous else self.states.show_node(node)
        linked = data_edits.links(project).get(node.id)
        self._column.setText(f"Data column: {linked}" if linked else "Hidden: the data has no column for it.")
        self._column.setVisible(project.dataset is not None)
        self.locked.setChecked(node.id in project.locked)
        self.locked.setVisible(project.data is not None or node.id in project.locked)

    def _show_gaussian(self, node: Node) -> None:
        found, model = self._document.project.evidence.get(node.id), self.parameters.sheet_model
        self.value.show_value(decimal(found, 15) if isinstance(found, float) else "")
        belief = belief_in(None if self._live.pending else self._live.shown, node)
        self._posterior.setText(
            f"mean {decimal(belief.mean, 6)}, variance {decimal(belief.variance, 6)}" if belief else ""
        )
        sheet = (
            model.sheet
            if model.sheet and model.sheet.node.id == node.id
            else editor_for(node)(self._document.network, node)
        )
        sheet.follow(self._document.network, node)
        model.show(sheet)

    def _edit(self, text: str, function: Callable[..., Project], *arguments: object, merge: object = None) -> None:
        if self._node_id in self._document.network.nodes:
            self._document.edit(text, function, self._node_id, *arguments, merge=merge)

    def _describe(self, step: str, field: str, text: str) -> None:
        self._edit(
            step,
            network_edits.describe_node,
            field,
            text,
            merge=("note", self._node_id) if field == "note" else None,
        )

    def _set_kind(self) -> None:
        self._edit("Change Kind", network_edits.set_continuous, self.kind.currentData())
        select(self.kind, self._document.network.nodes[self._node_id].continuous)
