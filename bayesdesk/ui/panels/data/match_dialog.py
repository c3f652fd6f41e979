"""Shows which column each node learns from, and lets the user correct it."""

from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from bayesdesk.engine.data.matching import translate
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.edits import data_edits
from bayesdesk.text.translation import tr, trn
from bayesdesk.text.wording import counted, listed
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.panels.common.listing import Listing
from bayesdesk.ui.widgets.controls import STRETCH, button, choice, column, label, refill, row, select


class MatchDialog(QDialog):
    """Each correction is an edit of its own, so it can be undone."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Match columns to nodes"))
        self._document = document
        self.summary, self.detail = label(tone="title", wrap=True), label(wrap=True)
        self.spare = label(tone="muted", wrap=True)
        self.listing = Listing([tr("Node"), tr("Column"), tr("Values")], most_rows=11)
        self.listing.setColumnWidth(1, 220)
        self.listing.setColumnWidth(2, 200)
        self.column = choice({}, self._link, width=18)
        self.add_states = button(tr("Add them as states"), self._add_states)
        self.add_nodes = button(tr("Add nodes for them"), self._add_nodes)
        self.done_button = button(tr("Done"), self.accept, primary=True)
        self.done_button.setDefault(True)
        choosing = row(tr("Column of the selected node"), self.column, STRETCH)
        offers = (row(self.detail, self.add_states, grow=self.detail), row(self.spare, self.add_nodes, grow=self.spare))
        parts = (self.summary, self.listing, choosing, *offers, STRETCH, row(STRETCH, self.done_button))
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
        self._links = links = project.node_columns
        self._unknown = {n: translate(project.network.nodes[n], data.columns[name])[1] for n, name in links.items()}
        if not self.listing.rows:  # what needs attention comes first, and then stays where it is
            self._order = sorted(project.network.nodes, key=lambda n: (not self._unknown.get(n), n in links))
        self._order = [n for n in dict.fromkeys([*self._order, *project.network.nodes]) if n in project.network.nodes]

        def values(node: int) -> str:
            if count := len(self._unknown.get(node, ())):
                return trn("⚠ {count:,} unknown value", "⚠ {count:,} unknown values", count)
            return tr("all known") if node in links else ""

        self.listing.show_rows(
            [(project.network.nodes[n].title, links.get(n, tr("none: hidden")), values(n)) for n in self._order]
        )
        self.summary.setText(
            tr(
                "{count} of {nodes} matched to a column by name.",
                count=len(links),
                nodes=counted(len(project.network), "node"),
            )
        )
        spare = data_edits.unlinked_columns(project)
        self.spare.setText(tr("Columns without a node: {spare}.", spare=listed(spare, most=6)))
        for part in (self.spare, self.add_nodes):
            part.setVisible(bool(spare))
        refill(self.column, [(tr("None: the node is hidden"), None), *((name, name) for name in data.names)])
        self._show_node()

    @property
    def _node(self) -> int:
        return self._order[max(self.listing.current_row, 0)]

    def _show_node(self, *_: object) -> None:
        node, unknown = self._document.network.nodes[self._node], self._unknown.get(self._node)
        select(self.column, self._links.get(node.id))
        values = listed((f"“{value}” ({counted(rows, 'row')})" for value, rows in (unknown or {}).items()), most=5)
        self.detail.setText(
            tr(
                "{node} has no state for {values}. They count as missing unless they are added or renamed.",
                node=node.title,
                values=values,
            )
            if unknown
            else ""
        )
        self.add_states.setVisible(bool(unknown) and not node.continuous)

    def _link(self) -> None:
        self._document.edit(tr("Match Column"), data_edits.match_column, self._node, self.column.currentData())

    def _add_states(self) -> None:
        self._document.edit(tr("Add States"), data_edits.add_unknown_states, self._node)

    def _add_nodes(self) -> None:
        add = partial(data_edits.add_column_nodes, names=data_edits.unlinked_columns(self._document.project))
        self._document.edit(tr("Add Nodes"), lambda project: placed(add(project)))
