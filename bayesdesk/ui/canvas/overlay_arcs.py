"""Arcs that are drawn but are not the network's: proposed, required, forbidden or moral."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsScene, QGraphicsSimpleTextItem

from bayesdesk.engine.model.network import Arc
from bayesdesk.project.diagram.arc_routing import Obstacles
from bayesdesk.project.project import Project
from bayesdesk.ui.canvas.arc_item import ArcItem, ArcLook
from bayesdesk.ui.canvas.node_item import NodeItem, card_font
from bayesdesk.ui.canvas.overlay import Ghost
from bayesdesk.ui.canvas.redraw_queue import RedrawQueue
from bayesdesk.ui.widgets.theme import theme

_MOST_ROUTED = 150


class OverlayArcs:
    def __init__(self, scene: QGraphicsScene, cards: Mapping[int, NodeItem], backlog: RedrawQueue) -> None:
        self._scene, self._cards, self._backlog = scene, cards, backlog
        self.items: dict[Arc, ArcItem] = {}
        self._wanted: Mapping[Arc, Ghost] = {}
        self._drawn_for: tuple = ()
        self._obstacles: Obstacles | None = None
        self._far = False

    def show(self, ghosts: Mapping[Arc, Ghost], project: Project, far: bool) -> None:
        """Only those that differ are made again, unless the cards or the theme have changed."""
        drawn_for = (project.diagram, project.visible, theme.colours, far)
        old, same = self._wanted, drawn_for == self._drawn_for
        changed = [arc for arc in {**old, **ghosts} if not same or old.get(arc) != ghosts.get(arc)]
        self._wanted, self._drawn_for, self._far = ghosts, drawn_for, far
        if changed or not same:
            routed = 0 < len(ghosts) <= _MOST_ROUTED
            self._obstacles = Obstacles(project.visible, project.diagram) if routed else None
            self._backlog.add(self._draw, changed)

    def _draw(self, arc: Arc) -> None:
        if arc in self.items:
            self._scene.removeItem(self.items.pop(arc))
        ghost = self._wanted.get(arc)
        if ghost is None or not all(node in self._cards for node in arc):
            return
        self.items[arc] = item = ArcItem()
        item.show_as(ArcLook(ghost.colour, ghost.weight, ghost.dashed, ghost.heads, ghost.faded, self._far))
        start, end = (self._cards[node].scene_card() for node in arc)
        item.join(start, end, self._obstacles.bends(arc) if self._obstacles else ())
        if ghost.text:
            item.caption = caption = QGraphicsSimpleTextItem(ghost.text, item)
            caption.setFont(card_font(10, True))
            caption.setBrush(theme.colour(ghost.colour))
            straight = len(item.points) == 2
            middle = (item.points[0] + item.points[1]) / 2 if straight else item.path().pointAtPercent(0.5)
            upright = abs(item.path().slopeAtPercent(0.5)) > 1
            offset = QPointF(9, -6) if upright else QPointF(-caption.boundingRect().width() / 2, -22)
            caption.setPos(middle + offset)
        self._scene.addItem(item)
