"""The inspector: one node, several things, or with nothing selected the network itself."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from bayesdesk.engine.wording import counted
from bayesdesk.project.edits import network_edits
from bayesdesk.ui.help.gesture_list import BASIC, GESTURES
from bayesdesk.ui.panels.common.panel import Panel, Workbench
from bayesdesk.ui.panels.inspector.colour_swatches import Swatches
from bayesdesk.ui.panels.inspector.node_page import NodePage
from bayesdesk.ui.widgets.controls import STRETCH, button, column, form, holder, label, row, scrolling
from bayesdesk.ui.widgets.text_fields import LineField, NoteField


class Inspector(Panel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.node_page = NodePage(bench)
        self._pages, self.guide = QStackedWidget(), label(wrap=True)
        self._guiding = scrolling(holder(column(self.guide, STRETCH, margin=12)))
        self._guiding.setObjectName("guide")
        self._guiding.setFixedHeight(150)
        self.setLayout(column(self._pages, self._guiding, spacing=0, grow=self._pages))
        for page in (self._network_page(), self.node_page, self._group_page()):
            self._pages.addWidget(scrolling(page))
        bench.live.changed.connect(self.invalidate)

    def refresh(self) -> None:
        network, selection, node = self.document.network, self.document.selection, self.document.node
        # An example's note says what to try, so it stays in view while a node is selected.
        is_example = self.document.path is None and self.document.is_example
        self.guide.setText(network.note.partition("\n\n")[2].replace("\n\n", " ") if is_example else "")
        self._guiding.setVisible(bool(self.guide.text() and (selection.nodes or selection.arcs)))
        if node and not selection.arcs:
            self.node_page.show_node(node)
            self._pages.setCurrentIndex(1)
        elif selection.nodes or selection.arcs:
            parts = [
                counted(len(things), name)
                for things, name in ((selection.nodes, "node"), (selection.arcs, "arc"))
                if things
            ]
            one_arc = not selection.nodes and len(selection.arcs) == 1
            self._group.setText(
                " → ".join(network.nodes[end].title for end in selection.arcs[0]) if one_arc else " and ".join(parts)
            )
            self._for_nodes.setVisible(bool(selection.nodes))
            for turning in (self.reverse, self.flip):
                turning.setVisible(bool(selection.arcs))
            self.swatches.refresh()
            self._pages.setCurrentIndex(2)
        else:
            self.name.show_value(network.name)
            self.note.show_value(network.note)
            self._size.setText(f"{counted(len(network), 'node')}, {counted(len(network.arc_ids), 'arc')}")
            self._pages.setCurrentIndex(0)

    def _network_page(self) -> QWidget:
        document = self.document
        self.name = LineField(
            lambda text: document.edit(
                "Rename Network", network_edits.describe_network, text.strip(), document.network.note
            ),
            "Untitled",
        )
        self.note = NoteField(
            lambda text: document.edit(
                "Edit Note", network_edits.describe_network, document.network.name, text, merge="network note"
            ),
            "What this network is for",
        )
        self._size = label(tone="muted")
        hints = form(*((what, label(how)) for _, what, how in GESTURES[:BASIC]))
        top = row(label("Network", "heading"), STRETCH, self._size)
        return holder(
            column(
                top,
                form(("Name", self.name)),
                self.note,
                label("On the canvas", "heading"),
                hints,
                margin=12,
                spacing=8,
                grow=self.note,
            )
        )

    def _group_page(self) -> QWidget:
        def tool(name: str, text: str, hint: str = "") -> QWidget:
            return button(text, self.bench.actions[name].trigger, hint)

        self._group, self.swatches = label(tone="title", wrap=True), Swatches(self.document)
        self.reverse = tool("reverse", "Reverse", "Keep every probability, by adding the arcs that this needs")
        self.flip = tool("flip", "Flip only", "Add no arcs. Beliefs may change")
        self.delete = tool("delete", "Delete")
        aligning = row(tool("align_row", "Row"), tool("align_column", "Column"), tool("distribute", "Even gaps"))
        self._for_nodes = holder(
            column(label("Colour", "heading"), self.swatches, label("Line up", "heading"), aligning, spacing=8)
        )
        return holder(
            column(
                self._group, self._for_nodes, row(self.reverse, self.flip, self.delete), STRETCH, margin=12, spacing=14
            )
        )
