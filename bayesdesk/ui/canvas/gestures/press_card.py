"""A press on a card: a click observes a state or selects the node, and a drag moves it with the selection."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGraphicsView

from bayesdesk.project.diagram.diagram import Point
from bayesdesk.project.edits import card_edits, network_edits
from bayesdesk.text.translation import tr
from bayesdesk.ui.canvas.gestures.box_select import ADDING
from bayesdesk.ui.canvas.gestures.gesture import Gesture
from bayesdesk.ui.canvas.scene import NetworkScene

_SNAP = 5  # pixels within which a card lines up with a neighbour


class PressCard(Gesture):
    def __init__(
        self, view: QGraphicsView, scene: NetworkScene, press: QMouseEvent, node: int, state: int | None
    ) -> None:
        super().__init__(view, scene, press)
        self._node, self._state = node, state

    def click(self) -> None:
        document, selected = self.document, self.document.selection.nodes
        if self._state is None:
            if not self.modifiers & ADDING:
                document.select([self._node])
            else:
                document.select(
                    [n for n in selected if n != self._node] if self._node in selected else [*selected, self._node]
                )
        elif self.modifiers & Qt.KeyboardModifier.ControlModifier:
            document.edit(tr("Intervene"), network_edits.toggle_intervention, self._node, self._state)
        elif self.modifiers & Qt.KeyboardModifier.ShiftModifier:
            document.edit(tr("Rule Out"), network_edits.toggle_ruled_out, self._node, self._state)
        else:
            document.edit(tr("Observe"), network_edits.toggle_observed, self._node, self._state)

    def drag(self, point: QPointF) -> None:
        if self._node not in self.document.selection.nodes:
            self.document.select([*(self.document.selection.nodes if self.modifiers & ADDING else ()), self._node])
        if not self.scene.gathered:
            self.scene.preview_positions(self._positions(point))

    def drop(self, point: QPointF) -> None:
        if self.scene.gathered:
            self.document.told.emit(tr("These cards are drawn together only for now. Show all nodes to move one."))
            return
        before = self.document.project
        self.document.edit(tr("Move"), card_edits.move, self._positions(point))
        if self.document.project is before:
            self.cancel()

    def cancel(self) -> None:
        if self.dragging:
            self.scene.preview_positions({})

    def _positions(self, point: QPointF) -> dict[int, Point]:
        network, positions, moving = (
            self.document.network,
            self.document.project.diagram.positions,
            self.document.selection.nodes,
        )
        shift, reach = [point.x() - self.start.x(), point.y() - self.start.y()], _SNAP / self.view.transform().m11()
        others = set(network.nodes if len(network) < 60 else network.nodes[self._node].parents).difference(moving)
        for axis in (0, 1):
            gaps = (positions[other][axis] - positions[self._node][axis] for other in others)
            shift[axis] = next((gap for gap in gaps if abs(gap - shift[axis]) < reach), shift[axis])
        return {node: (positions[node][0] + shift[0], positions[node][1] + shift[1]) for node in moving}
