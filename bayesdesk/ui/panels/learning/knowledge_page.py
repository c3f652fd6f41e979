"""What every search must obey."""

from collections import defaultdict
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from bayesdesk.engine.wording import listed
from bayesdesk.project.edits import knowledge_edits
from bayesdesk.ui.panels.common.listing import Listing
from bayesdesk.ui.panels.common.panel import PanelHost
from bayesdesk.ui.panels.learning.base_page import Page
from bayesdesk.ui.widgets.controls import STRETCH, button, column, enable, form, label, row, spinner

_HINT = (
    "Hold Shift while you draw an arc to require it, or Ctrl to forbid it. "
    "No arc will point from a later tier to an earlier one."
)


class KnowledgePage(Page):
    def __init__(self, host: PanelHost) -> None:
        super().__init__(host)
        edit, hint = self.document.edit, "The selected arcs, or those from the first selected node to the others"
        self.require = button("Require", host.actions["require"].trigger, hint)
        self.forbid = button("Forbid", host.actions["forbid"].trigger, hint)
        self.tier = spinner(0, 99, 0, "The tier of the selected nodes", "none")
        self.tier.valueChanged.connect(
            lambda tier: self._edited(edit("Set Tier", knowledge_edits.set_tier, self.document.selection.nodes, tier))
        )
        self.most_parents = spinner(0, 60, 0, "The most parents that a node may get", "any")
        self.most_parents.valueChanged.connect(
            lambda most: self._edited(edit("Limit Parents", knowledge_edits.revise, {"max_parents": most or None}))
        )
        self.from_present = QCheckBox("Start from the present graph")
        self.from_present.clicked.connect(lambda on: edit("Set Start", knowledge_edits.revise, {"from_present": on}))
        self.rules = Listing(["Rules"], most_rows=6)
        self.remove = button("Remove", lambda: self._removals[self.rules.current_row](), "Remove the selected rule")
        self._removals: list[partial[bool]] = []
        self.rules.selectionModel().currentChanged.connect(lambda: self.remove.setEnabled(self.rules.current_row >= 0))
        settings = form(
            ("Selected arcs", row(self.require, self.forbid)),
            ("Tier of selection", self.tier),
            ("Most parents", self.most_parents),
        )
        text = self._hint = label(_HINT, "muted", wrap=True)
        self.arrange(
            column(settings, self.from_present, STRETCH), column(row(text, self.remove, grow=text), self.rules, STRETCH)
        )

    def refresh(self) -> None:
        knowledge, nodes, selected = (
            self.document.project.knowledge,
            self.document.network.nodes,
            self.document.selection,
        )
        for tool in (self.require, self.forbid):
            enable(tool, selected.arcs or len(selected.nodes) > 1, "Select arcs, or two or more nodes.")
        enable(self.tier, selected.nodes, "Select nodes first.")
        tiers = {knowledge.tiers.get(node, 0) for node in selected.nodes}
        for field, value in (
            (self.tier, tiers.pop() if len(tiers) == 1 else 0),
            (self.most_parents, knowledge.max_parents or 0),
        ):
            with QSignalBlocker(field):
                field.setValue(value)
        self.from_present.setChecked(knowledge.from_present)
        members, rules, remove = defaultdict(list), {}, partial(self.document.edit, "Remove Rule")
        for node, tier in knowledge.tiers.items():
            members[tier].append(node)
        for tier, each in sorted(members.items()):
            rules[f"Tier {tier}: {listed(nodes[n].title for n in each)}"] = partial(
                remove, knowledge_edits.set_tier, each, 0
            )
        for kind in ("required", "forbidden"):
            for a, b in sorted(getattr(knowledge, kind)):
                rules[f"{kind.title()}: {nodes[a].title} → {nodes[b].title}"] = partial(
                    remove, knowledge_edits.toggle, kind, [(a, b)]
                )
        others = f" Nodes without a tier count as tier {knowledge.other_tier}."
        self._hint.setText(_HINT + others * (0 < len(knowledge.tiers) < len(nodes)))
        self._removals = list(rules.values())
        self.rules.show_rows([[text] for text in rules])
        self.rules.setVisible(bool(rules))
        self.remove.setEnabled(self.rules.current_row >= 0)

    def _edited(self, accepted: bool) -> None:
        if not accepted:
            self.refresh()
