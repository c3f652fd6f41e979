"""The Table panel: the selected node's CPT, its current row in words, and the tools that fill it."""

from PySide6.QtWidgets import QCheckBox, QStackedLayout

from bayesdesk.engine.model.elicitation import largest_change
from bayesdesk.engine.model.network import Node
from bayesdesk.project.edits import network_edits
from bayesdesk.project.edits.cpt_editor import CptEditor
from bayesdesk.project.edits.distribution_kinds import editor_for, kinds_for
from bayesdesk.project.project import Change
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import counted, listed
from bayesdesk.ui.panels.common.panel import Panel, PanelHost
from bayesdesk.ui.panels.cpt.model import CptModel
from bayesdesk.ui.panels.cpt.rule_dialog import RuleDialog
from bayesdesk.ui.panels.cpt.view import CptView
from bayesdesk.ui.widgets.controls import (
    STRETCH,
    OneLine,
    button,
    choice,
    column,
    enable,
    holder,
    label,
    placeholder,
    refill,
    row,
    select,
    tip,
)


class CptPanel(Panel):
    def __init__(self, host: PanelHost) -> None:
        self._editors: dict[int, CptEditor] = {}
        host.document.changed.connect(self._follow)  # before the panel is refreshed
        super().__init__(host)
        self.model = CptModel(self.document, self)
        self.view = CptView(self.model)
        self.sentence, self.problem = OneLine(), label(tone="danger", wrap=True)
        self.normalise = button(tr("Normalise"), self._normalise, tr("Scale the rows that do not sum to 1"))
        self.uniform = button(tr("Uniform"), self._uniform, tr("Make the states equally likely in the selected rows"))
        self.fill = button(
            tr("Fill down"), self.view.fill_down, tr("Copy the first selected row to those below it (Ctrl+D)")
        )
        noisy = tr("A noisy node needs only a row for each cause, which acts apart from the others.")
        self.kind = choice({}, self._set_kind, width=9, name=tr("Kind of table"), hint=noisy)
        self.absent = choice({}, self._set_absent, width=5, name=tr("Absent state"))
        self.every_state = QCheckBox(tr("Rows for absent causes"))
        self.every_state.clicked.connect(self.refresh)
        self._noisy = holder(row(tr("With no cause at work it is"), self.absent, self.every_state, STRETCH, spacing=10))
        self.rule = button(tr("Rule…"), self._ask_rule, tr("Fill the table from an AND, OR or k-of-n rule"))
        tools = (self.kind, self.rule, self.normalise, self.uniform, self.fill)
        top = row(self.sentence, *tools, grow=self.sentence)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(placeholder(tr("Select a node by its name to see and type its table.")))
        self._pages.addWidget(holder(column(top, self.view, self._noisy, self.problem, margin=8, grow=self.view)))
        for signal in (self.view.selectionModel().currentChanged, self.model.dataChanged, self.model.modelReset):
            signal.connect(self._describe)
        self.model.refused.connect(self._complain)

    def unfinished(self) -> list[str]:
        """The nodes with rows that were typed but do not sum to 1 yet."""
        return [editor.node.title for editor in self._editors.values() if editor.drafts]

    def refresh(self) -> None:
        node = self.document.node
        self._editors = {n: editor for n, editor in self._editors.items() if editor.drafts or (node and n == node.id)}
        if node and node.id not in self._editors:
            self._editors[node.id] = editor_for(node)(self.document.network, node)
        if node:
            self._show_kind(node, self._editors[node.id])
        self.model.show(self._editors[node.id] if node else None)
        self._pages.setCurrentIndex(bool(node))

    def show_cell(self, row: int, column: int) -> None:
        """Move the cursor to this cell of the selected node's distribution."""
        if self.model.editor:
            self.view.setCurrentIndex(self.model.index(self.model.editor.row_of(row), column))
            self.view.setFocus()

    def _show_kind(self, node: Node, editor: CptEditor) -> None:
        ranking = node.distribution.ranking
        refill(self.kind, ((title, key) for key, title in kinds_for(node).items()))
        select(self.kind, node.distribution.key)
        self._noisy.setVisible(bool(ranking))
        enable(self.rule, node.parents, tr("A rule needs parents. Draw arcs to this node first."))
        if ranking:
            refill(self.absent, ((state, at) for at, state in enumerate(node.states)))
            select(self.absent, ranking[0])
            states = ", ".join(node.states[at] for at in ranking)
            self.absent.setToolTip(tip(tr("From absent to strongest: {states}", states=states)))
            if editor.every_state != self.every_state.isChecked():
                editor.every_state = self.every_state.isChecked()
                editor.forget_typing()
                editor.lay_out(self.document.network, node)

    def _set_kind(self) -> None:
        before, selected = self.document.node, self.document.selection.nodes
        self.document.edit(tr("Change Kind of Table"), network_edits.set_kind, *selected, self.kind.currentData())
        self.refresh()
        if before and (after := self.document.node) and (change := largest_change(before, after)):
            self.document.told.emit(
                tr("The table was not quite noisy: an entry moved by {change:.2g}. Undo restores it.", change=change)
            )

    def _set_absent(self) -> None:
        selected = self.document.selection.nodes
        self.document.edit(tr("Set Absent State"), network_edits.set_absent_state, *selected, self.absent.currentData())

    def _ask_rule(self) -> None:
        if node := self.document.node:
            RuleDialog(self, self.document, node).open()

    def _follow(self, change: Change) -> None:
        network = change.after.network
        self._editors = {
            n: editor
            for n, editor in self._editors.items()
            if n in network.nodes and type(editor) is editor_for(network.nodes[n])
        }
        for node, editor in self._editors.items():
            editor.follow(network, network.nodes[node])
        if self.model.editor:
            self.model.show(self._editors.get(self.model.editor.node.id))

    def _describe(self, *_: object) -> None:
        editor = self.model.editor
        if not editor:
            return
        self.sentence.setText(editor.sentence(min(max(self.view.currentIndex().row(), 0), len(editor.rows) - 1)))
        enable(self.normalise, editor.drafts, tr("Every row sums to 1 already."))
        enable(self.fill, len(editor.rows) > 1, tr("This table has only one row."))
        for tool in (self.kind, self.rule, self.normalise, self.uniform):
            tool.setVisible(editor.holds_probabilities)
        problem = ""
        if editor.drafts:
            problem = tr(
                "Not summing to 1: {rows}. The bars use the last numbers that did. Go on typing, or press Normalise.",
                rows=counted(len(editor.drafts), "row"),
            )
        elif nodes := self.unfinished():
            problem = tr("Rows typed for {nodes} do not sum to 1, and are not in use yet.", nodes=listed(nodes))
        self._complain(problem)

    def _complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _normalise(self) -> None:
        self.model.apply(tr("Normalise"), lambda editor: editor.normalise())

    def _uniform(self) -> None:
        self.model.apply(tr("Make Uniform"), lambda editor: editor.make_uniform(self.view.selected_block()[0]))
