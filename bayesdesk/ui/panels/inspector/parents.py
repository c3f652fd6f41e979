"""A node's parents, in the order of its table's columns."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from bayesdesk.engine.model.graph.traversal import reachable
from bayesdesk.project.edits import network_edits
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.panels.common.listing import Listing
from bayesdesk.ui.widgets.controls import STRETCH, column, icon_button, label, literal, row


class ParentList(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.listing = Listing([tr("Parents")], most_rows=5)
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._offer)
        self.add = icon_button(
            "plus", tr("Add a parent"), lambda: self.menu.popup(self.add.mapToGlobal(self.add.rect().bottomLeft()))
        )
        self.remove = icon_button("minus", tr("Remove the arc from this parent"), self._remove)
        self.up, self.down = self.listing.movers(tr("Move the parent up"), tr("Move the parent down"), self._reorder)
        tools = row(label(tr("Parents"), "heading"), STRETCH, self.add, self.remove, self.up, self.down, spacing=0)
        self.setLayout(column(tools, self.listing, spacing=2))
        self.listing.selectionModel().currentChanged.connect(self._enable)

    def refresh(self) -> None:
        node = self._document.node
        parents = node.parents if node else ()
        self.listing.show_rows([[self._document.network.nodes[parent].title] for parent in parents])
        self.listing.setVisible(bool(self.listing.rows))
        self._enable()

    def _enable(self, *_: object) -> None:
        self.remove.setEnabled(self.listing.current_row >= 0)

    def _offer(self) -> None:
        document, node = self._document, self._document.node
        assert node
        self.menu.clear()
        barred = reachable([node.id], document.network.children.__getitem__).union(node.parents)
        for other in sorted((n for n in document.network if n.id not in barred), key=lambda n: n.title.casefold()):
            add = partial(document.edit, tr("Add Arc"), network_edits.add_arcs, [(other.id, node.id)])
            self.menu.addAction(literal(other.title), add)
        if self.menu.isEmpty():
            self.menu.addAction(tr("No other node can be a parent")).setEnabled(False)

    def _remove(self) -> None:
        if node := self._document.node:
            arc = (node.parents[self.listing.current_row], node.id)
            self._document.edit_beside(tr("Delete Arc"), network_edits.remove, (), [arc])

    def _reorder(self, order: list[int]) -> bool:
        node = self._document.node
        return node is not None and self._document.edit(
            tr("Reorder Parents"), network_edits.reorder_parents, node.id, order
        )
