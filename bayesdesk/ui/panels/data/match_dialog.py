"""Shows which column each node learns from, and lets the user correct it."""

from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from bayesdesk.engine.data.matching import translate
from bayesdesk.engine.wording import counted, listed
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.edits import data_edits
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.panels.common.listing import Listing
from bayesdesk.ui.widgets.controls import STRETCH, button, choice, column, label, refill, row, select


class MatchDialog(QDialog):
    """Each correction is an edit of its own, so it can be undone."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Match columns to nodes")
        self._document = document
        self.summary, self.detail, self.spare = (
            label(tone="title", wrap=True),
            label(wrap=True),
            label(tone="muted", wrap=True),
        )
        self.listing = Listing(["Node", "Column", "Values"], most_rows=11)
        self.listing.setColumnWidth(1, 220)
        self.listing.setColumnWidth(2, 200)
        self.column = choice({}, self._link, width=18)
        self.add_states = button("Add them as states", self._add_states)
        self.add_nodes = button("Add nodes for them", self._add_nodes)
        self.done_button = button("Done", self.accept, primary=True)
        self.done_button.setDefault(True)
        parts = (
            self.summary, self.listing, row("Column of the selected node", self.column, STRETCH),
            row(self.detail, self.add_states, grow=self.detail), row(self.spare, self.add_nodes, grow=self.spare),
            STRETCH, row(STRETCH, self.done_button),
        )  # fmt: skip
        self.setLayout(column(*parts, margin=14, spacing=8))
        self.setMinimumWidth(700)
        self.listing.selectionModel().currentChanged.connect(self._show_node)
        document.changed.connect(self._refresh)
        self.finished.connect(self.deleteLater)
        self._refresh()
        self.listing.pick(0)

    def _refresh(self, *_: object) -> None:
        project = self._document.project
        data = project.dataset
        if data is None or not len(project.network):
            self.reject()
            return
        self._links = links = data_edits.links(project)
        self._unknown = {n: translate(project.network.nodes[n], data.columns[name])[1] for n, name in links.items()}
        if not self.listing.rows:  # what needs attention comes first, and then stays where it is
            self._order = sorted(project.network.nodes, key=lambda n: (not self._unknown.get(n), n in links))
        self._order = [n for n in dict.fromkeys([*self._order, *project.network.nodes]) if n in project.network.nodes]

        def values(node: int) -> str:
            unknown = self._unknown.get(node)
            return "" if unknown is None else f"⚠ {counted(len(unknown), 'unknown value')}" if unknown else "all known"

        self.listing.show_rows(
            [(project.network.nodes[n].title, links.get(n, "none: hidden"), values(n)) for n in self._order]
        )
        self.summary.setText(f"{len(links)} of {counted(len(project.network), 'node')} matched to a column by name.")
        spare = data_edits.unlinked_columns(project)
        self.spare.setText(f"Columns without a node: {listed(spare, most=6)}.")
        for part in (self.spare, self.add_nodes):
            part.setVisible(bool(spare))
        refill(self.column, [("None: the node is hidden", None), *((name, name) for name in data.names)])
        self._show_node()

    @property
    def _node(self) -> int:
        return self._order[max(self.listing.current_row, 0)]

    def _show_node(self, *_: object) -> None:
        node, unknown = self._document.network.nodes[self._node], self._unknown.get(self._node)
        select(self.column, self._links.get(node.id))
        values = listed((f"“{value}” ({counted(rows, 'row')})" for value, rows in (unknown or {}).items()), most=5)
        self.detail.setText(
            f"{node.title} has no state for {values}. They count as missing unless they are added or renamed."
            if unknown
            else ""
        )
        self.add_states.setVisible(bool(unknown) and not node.continuous)

    def _link(self) -> None:
        self._document.edit("Match Column", data_edits.match_column, self._node, self.column.currentData())

    def _add_states(self) -> None:
        self._document.edit("Add States", data_edits.add_unknown_states, self._node)

    def _add_nodes(self) -> None:
        add = partial(data_edits.add_column_nodes, names=data_edits.unlinked_columns(self._document.project))
        self._document.edit("Add Nodes", lambda project: placed(add(project)))
