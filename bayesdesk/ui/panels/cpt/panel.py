"""The Table panel: the selected node's sheet, its current row in words, and the tools that fill it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QStackedLayout

from bayesdesk.engine.model.elicitation import largest_change
from bayesdesk.engine.model.network import Node
from bayesdesk.engine.wording import counted, listed
from bayesdesk.project.edits import network_edits
from bayesdesk.project.edits.cpt_editor import CptEditor
from bayesdesk.project.edits.distribution_kinds import editor_for, kinds_for
from bayesdesk.project.project import Change
from bayesdesk.ui.panels.common.panel import Panel, Workbench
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
    refill,
    row,
    select,
    tip,
)


class CptPanel(Panel):
    def __init__(self, bench: Workbench) -> None:
        self._sheets: dict[int, CptEditor] = {}
        bench.document.changed.connect(self._follow)  # before the panel is refreshed
        super().__init__(bench)
        self.model = CptModel(self.document, self)
        self.view = CptView(self.model)
        self.sentence, self.problem = OneLine(), label(tone="danger", wrap=True)
        self.normalise = button("Normalise", self._normalise, "Scale the rows that do not sum to 1")
        self.uniform = button("Uniform", self._uniform, "Make the states equally likely in the selected rows")
        self.fill = button("Fill down", self.view.fill_down, "Copy the first selected row to those below it (Ctrl+D)")
        self.kind, self.absent = choice({}, self._set_kind, width=9), choice({}, self._set_absent, width=5)
        self.kind.setToolTip(tip("A noisy node needs only a row for each cause, which acts apart from the others."))
        self.kind.setAccessibleName("Kind of table")
        self.absent.setAccessibleName("Absent state")
        self.every_state = QCheckBox("Rows for absent causes")
        self.every_state.clicked.connect(self.refresh)
        self._noisy = holder(row("With no cause at work it is", self.absent, self.every_state, STRETCH, spacing=10))
        self.rule = button("Rule…", self._ask_rule, "Fill the table from an AND, OR or k-of-n rule")
        tools = (self.kind, self.rule, self.normalise, self.uniform, self.fill)
        top = row(self.sentence, *tools, grow=self.sentence)
        self._hint = label("Select a node by its name to see and type its table.", "muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._hint)
        self._pages.addWidget(holder(column(top, self.view, self._noisy, self.problem, margin=8, grow=self.view)))
        for signal in (self.view.selectionModel().currentChanged, self.model.dataChanged, self.model.modelReset):
            signal.connect(self._describe)
        self.model.complained.connect(self._complain)

    def unfinished(self) -> list[str]:
        """The nodes with rows that were typed but do not sum to 1 yet."""
        return [sheet.node.title for sheet in self._sheets.values() if sheet.drafts]

    def refresh(self) -> None:
        node = self.document.node
        self._sheets = {n: sheet for n, sheet in self._sheets.items() if sheet.drafts or (node and n == node.id)}
        if node and node.id not in self._sheets:
            self._sheets[node.id] = editor_for(node)(self.document.network, node)
        if node:
            self._show_kind(node, self._sheets[node.id])
        self.model.show(self._sheets[node.id] if node else None)
        self._pages.setCurrentIndex(bool(node))

    def show_cell(self, row: int, column: int) -> None:
        """Of the selected node's distribution."""
        if self.model.sheet:
            self.view.setCurrentIndex(self.model.index(self.model.sheet.row_of(row), column))
            self.view.setFocus()

    def _show_kind(self, node: Node, sheet: CptEditor) -> None:
        ranking = node.distribution.ranking
        refill(self.kind, ((title, key) for key, title in kinds_for(node).items()))
        select(self.kind, node.distribution.key)
        self._noisy.setVisible(bool(ranking))
        enable(self.rule, node.parents, "A rule needs parents. Draw arcs to this node first.")
        if ranking:
            refill(self.absent, ((state, at) for at, state in enumerate(node.states)))
            select(self.absent, ranking[0])
            self.absent.setToolTip(tip(f"From absent to strongest: {', '.join(node.states[at] for at in ranking)}"))
            if sheet.every_state != self.every_state.isChecked():
                sheet.every_state = self.every_state.isChecked()
                sheet.forget_typing()
                sheet.lay_out(self.document.network, node)

    def _set_kind(self) -> None:
        before = self.document.node
        self.document.edit(
            "Change Kind of Table", network_edits.set_kind, *self.document.selection.nodes, self.kind.currentData()
        )
        self.refresh()
        if before and (after := self.document.node) and (change := largest_change(before, after)):
            self.document.told.emit(f"The table was not quite noisy: an entry moved by {change:.2g}. Undo restores it.")

    def _set_absent(self) -> None:
        self.document.edit(
            "Set Absent State",
            network_edits.set_absent_state,
            *self.document.selection.nodes,
            self.absent.currentData(),
        )

    def _ask_rule(self) -> None:
        if node := self.document.node:
            RuleDialog(self, self.document, node).open()

    def _follow(self, change: Change) -> None:
        network = change.after.network
        self._sheets = {
            n: sheet
            for n, sheet in self._sheets.items()
            if n in network.nodes and type(sheet) is editor_for(network.nodes[n])
        }
        for node, sheet in self._sheets.items():
            sheet.follow(network, network.nodes[node])
        if self.model.sheet:
            self.model.show(self._sheets.get(self.model.sheet.node.id))

    def _describe(self, *_: object) -> None:
        sheet = self.model.sheet
        if not sheet:
            return
        self.sentence.setText(sheet.sentence(min(max(self.view.currentIndex().row(), 0), len(sheet.rows) - 1)))
        enable(self.normalise, sheet.drafts, "Every row sums to 1 already.")
        enable(self.fill, len(sheet.rows) > 1, "This table has only one row.")
        for tool in (self.kind, self.rule, self.normalise, self.uniform):
            tool.setVisible(sheet.holds_probabilities)
        if sheet.drafts:
            self._complain(
                f"Not summing to 1: {counted(len(sheet.drafts), 'row')}. The bars use the last numbers that did. "
                "Go on typing, or press Normalise."
            )
        else:
            others = self.unfinished()
            self._complain(
                f"Rows typed for {listed(others)} do not sum to 1, and are not in use yet." if others else ""
            )

    def _complain(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))

    def _normalise(self) -> None:
        self.model.apply("Normalise", lambda sheet: sheet.normalise())

    def _uniform(self) -> None:
        self.model.apply("Make Uniform", lambda sheet: sheet.make_uniform(self.view.selected_block()[0]))
