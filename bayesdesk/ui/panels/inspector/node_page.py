"""The inspector's page for one node."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from bayesdesk.engine.model.network import Node
from bayesdesk.project.edits import network_edits
from bayesdesk.project.edits.distribution_kinds import editor_for
from bayesdesk.project.project import Project
from bayesdesk.text.numerals import decimal
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.live_beliefs import belief_in
from bayesdesk.ui.panels.common.panel import PanelHost
from bayesdesk.ui.panels.cpt.model import CptModel
from bayesdesk.ui.panels.cpt.view import CptView
from bayesdesk.ui.panels.inspector.bayes_risk import BayesRiskSection
from bayesdesk.ui.panels.inspector.colour_swatches import ColourSwatches
from bayesdesk.ui.panels.inspector.parents import ParentList
from bayesdesk.ui.panels.inspector.states import StateList
from bayesdesk.ui.widgets.controls import choice, column, form, holder, label, select
from bayesdesk.ui.widgets.text_fields import LineField, NoteField


class NodePage(QWidget):
    def __init__(self, host: PanelHost) -> None:
        super().__init__()
        self._document, self._live = host.document, host.live
        self._node_id = -1
        self.name = LineField(partial(self._describe, tr("Rename"), "name"))
        self.label = LineField(partial(self._describe, tr("Set Label"), "label"), tr("Shown instead of the name"))
        self.note = NoteField(
            partial(self._describe, tr("Edit Note"), "note"), tr("What it means, and where its numbers come from")
        )
        self.kind = choice({tr("States"): False, tr("Continuous (Gaussian)"): True}, self._set_kind, width=10)
        self.swatches, self.states = ColourSwatches(self._document), StateList(host)
        self.parents = ParentList(self._document)
        self.value = LineField(
            lambda text: self._edit(tr("Observe"), network_edits.type_value, text), tr("Not observed")
        )
        self._posterior, self._column = label(wrap=True), label(tone="muted", wrap=True)
        self.parameters = CptView(CptModel(self._document, self), column_width=50)
        self.parameters.setFixedHeight(112)
        self.parameters.cpt_model.refused.connect(self._document.told)
        values = form((tr("Value"), self.value), (tr("Belief"), self._posterior))
        self._gaussian = holder(column(values, label(tr("Parameters"), "heading"), self.parameters))
        self.bayes_risk = BayesRiskSection(self._document)
        self.locked = QCheckBox(tr("Lock: learning leaves this table alone"))
        self.locked.clicked.connect(
            lambda on: self._document.edit(
                tr("Lock") if on else tr("Unlock"), network_edits.set_locked, [self._node_id], on
            )
        )
        about = form(
            (tr("Name"), self.name), (tr("Label"), self.label), (tr("Kind"), self.kind), (tr("Colour"), self.swatches)
        )
        sections = (about, self.states, self._gaussian, self.parents, self.bayes_risk)
        notes = (label(tr("Note"), "heading"), self.note, self._column, self.locked)
        self.setLayout(column(*sections, *notes, margin=12, spacing=8, grow=self.note))

    def show_node(self, node: Node) -> None:
        project = self._document.project
        self._node_id = node.id
        self.name.show_value(node.name)
        self.label.show_value(node.label)
        self.note.show_value(node.note)
        select(self.kind, continuous := node.continuous)
        self.swatches.refresh()
        self.parents.refresh()
        self.bayes_risk.show_node(node)
        self.states.setVisible(not continuous)
        self._gaussian.setVisible(continuous)
        self._show_gaussian(node) if continuous else self.states.show_node(node)
        column_name = project.node_columns.get(node.id)
        self._column.setText(
            tr("Data column: {column_name}", column_name=column_name)
            if column_name
            else tr("Hidden: the data has no column for it.")
        )
        self._column.setVisible(project.dataset is not None)
        self.locked.setChecked(node.id in project.locked)
        self.locked.setVisible(project.data is not None or node.id in project.locked)

    def _show_gaussian(self, node: Node) -> None:
        found, model = self._document.project.evidence.get(node.id), self.parameters.cpt_model
        self.value.show_value(decimal(found, 15) if isinstance(found, float) else "")
        belief = belief_in(None if self._live.pending else self._live.shown, node)
        mean, variance = (decimal(belief.mean, 6), decimal(belief.variance, 6)) if belief else ("", "")
        self._posterior.setText(tr("mean {mean}, variance {variance}", mean=mean, variance=variance) if belief else "")
        editor = model.editor
        if not editor or editor.node.id != node.id:
            editor = editor_for(node)(self._document.network, node)
        editor.follow(self._document.network, node)
        model.show(editor)

    def _edit(self, text: str, function: Callable[..., Project], *arguments: object, merge: object = None) -> None:
        if self._node_id in self._document.network.nodes:
            self._document.edit(text, function, self._node_id, *arguments, merge=merge)

    def _describe(self, step: str, field: str, text: str) -> None:
        merge = ("note", self._node_id) if field == "note" else None
        self._edit(step, network_edits.describe_node, field, text, merge=merge)

    def _set_kind(self) -> None:
        self._edit(tr("Change Kind"), network_edits.set_continuous, self.kind.currentData())
        select(self.kind, self._document.network.nodes[self._node_id].continuous)
