"""Keeps arcs out from under the cards that they do not belong to."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bayesdesk.engine.model.network import Arc, Network
from bayesdesk.project.diagram.diagram import Diagram, Point

_DETOURS = (65, -65, 100, -100, 140, -140, 200, -200)


class Obstacles:
    """The cards of a diagram, each with a margin."""

    def __init__(self, network: Network, diagram: Diagram, margin: float = 7) -> None:
        self._diagram = diagram
        self._rows = {node: row for row, node in enumerate(network.nodes)}
        boxes = np.array([diagram.box(node) for node in network]).reshape(-1, 4).T
        self._centres, self._halves = (boxes[:2] + boxes[2:]) / 2, (boxes[2:] - boxes[:2]) / 2 + margin

    def centre(self, node: int) -> Point:
        x, y = self._centres[:, self._rows[node]].tolist()
        return x, y

    def is_clear(self, arc: Arc, points: Sequence[Point]) -> bool:
        """Whether the line through these points touches no card but the arc's own two."""
        (xs, ys), (widths, heights) = self._centres, self._halves
        for (x0, y0), (x1, y1) in pairwise(points):
            dx, dy, gap_x, gap_y = (x1 - x0) / 2, (y1 - y0) / 2, xs - (x0 + x1) / 2, ys - (y0 + y1) / 2
            hit = (abs(gap_x) < widths + abs(dx)) & (abs(gap_y) < heights + abs(dy))
            hit &= abs(dx * gap_y - dy * gap_x) <= widths * abs(dy) + heights * abs(dx)
            hit[self._rows[arc[0]]] = hit[self._rows[arc[1]]] = False
            if hit.any():
                return False
        return True

    def straightened(self, arc: Arc, bends: Sequence[Point]) -> tuple[Point, ...]:
        """As few of the bends as keep the arc clear."""
        points = [self.centre(arc[0]), *bends, self.centre(arc[1])]
        kept, at = [], 0
        while at < len(points) - 1:
            ahead = range(len(points) - 1, at + 1, -1)
            at = next((to for to in ahead if self.is_clear(arc, [points[at], points[to]])), at + 1)
            kept.append(points[at])
        return tuple(kept[:-1])

    def bends(self, arc: Arc) -> Sequence[Point]:
        """Those that layout gave the arc; else none if it is clear; else a detour to one side, if that helps."""
        if arc in self._diagram.routes:
            return self._diagram.routes[arc]
        if arc[::-1] in self._diagram.routes:
            return self._diagram.routes[arc[1], arc[0]][::-1]
        (x0, y0), (x1, y1) = start, end = self.centre(arc[0]), self.centre(arc[1])
        length = math.hypot(x1 - x0, y1 - y0)
        if length < 1 or self.is_clear(arc, [start, end]):
            return ()

        def aside(along: float, side: float) -> Point:
            return x0 + along * (x1 - x0) + side * (y1 - y0) / length, y0 + along * (y1 - y0) - side * (
                x1 - x0
            ) / length

        detours = ([aside(along, side) for along in places] for side in _DETOURS for places in ((0.5,), (0.2, 0.8)))
        return next((bends for bends in detours if self.is_clear(arc, [start, *bends, end])), ())
