"""Automatic layout in layers, by Graphviz's dot.

Layers too wide to read are folded, a tall graph runs from left to right, and separate parts are packed.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesdesk.engine.model.graph.traversal import reachable
from bayesdesk.engine.model.network import Arc, Network
from bayesdesk.engine.progress import Progress, Update, silent
from bayesdesk.project.diagram import graphviz
from bayesdesk.project.diagram.arc_routing import Obstacles
from bayesdesk.project.diagram.diagram import Diagram, Point, card_size
from bayesdesk.project.edits.card_edits import free_spot
from bayesdesk.project.project import Project
from bayesdesk.text.translation import tr

_SIDE_GAP, _LAYER_GAP = 32, 56
_PADDING = 11  # dot sees cards this much larger, so that arcs keep their distance
_NARROWEST = 1500
_MOST_CROSSED = 6000  # layers that arcs pass through, summed: dot's time grows with it


@dataclass
class _Part:
    """Card centres and bends, from (0, 0) down and to the right."""

    centres: dict[int, Point]
    routes: dict[Arc, list[Point]]
    width: float
    height: float

    @property
    def span(self) -> float:
        """The width of a canvas that shows it all. Under ordinary panels, a canvas is far wider than tall."""
        return max(self.width, 2.6 * self.height, 950)

    def turned(self) -> "_Part":
        routes = {arc: [(y, x) for x, y in bends] for arc, bends in self.routes.items()}
        return _Part({node: (y, x) for node, (x, y) in self.centres.items()}, routes, self.height, self.width)


def laid_out(project: Project, progress: Progress = silent) -> Project:
    network, compact = project.network, project.diagram.compact
    sizes = {node.id: card_size(node, compact) for node in network}
    area = sum((width + _SIDE_GAP) * (height + _LAYER_GAP) for width, height in sizes.values())
    widest = max(_NARROWEST, math.sqrt(2.4 * area))
    parts = []
    for nodes in _connected(network):
        progress(Update(tr("Laying out")))
        part = _part(network, {node: sizes[node] for node in nodes}, widest, progress)
        if len(nodes) > 1 and part.width < part.height * 1.3:
            across = _part(network, {node: sizes[node][::-1] for node in nodes}, widest / 2, progress).turned()
            part = across if across.span < 0.85 * part.span else part
        parts.append(part)
    positions: dict[int, Point] = {}
    routes: dict[Arc, list[Point]] = {}
    widest = max([math.sqrt(2.2 * area), *(part.width for part in parts)])
    x = y = shelf = 0.0
    for part in sorted(parts, key=lambda part: -len(part.centres)):
        if x and x + part.width > widest:
            x, y, shelf = 0, y + shelf + _SIDE_GAP, 0
        positions |= {n: (round(x + cx), round(y + cy - sizes[n][1] / 2)) for n, (cx, cy) in part.centres.items()}
        routes |= {arc: [(round(x + bx), round(y + by)) for bx, by in bends] for arc, bends in part.routes.items()}
        x, shelf = x + part.width + _SIDE_GAP, max(shelf, part.height)
    diagram = Diagram(positions, project.diagram.colours, {}, compact, automatic=True)
    obstacles = Obstacles(network, diagram, margin=_PADDING - 1)
    straightened = {arc: obstacles.straightened(arc, bends) for arc, bends in routes.items()}
    return replace(
        project, diagram=replace(diagram, routes={arc: bends for arc, bends in straightened.items() if bends})
    )


def placed(project: Project, progress: Progress = silent) -> Project:
    """Every node gets a position. Those that have one keep their arrangement, spread out if their cards overlap."""
    missing = [node for node in project.network if node.id not in project.diagram.positions]
    if len(missing) > len(project.network) / 2:
        return laid_out(project, progress)
    for node in missing:
        left = min(x for x, _ in project.diagram.positions.values())
        top = max(
            project.diagram.box(n)[3] for n in project.network if n.id in project.diagram.positions and n not in missing
        )
        spot = free_spot(project, node, (left, top + _LAYER_GAP))
        project = replace(
            project, diagram=replace(project.diagram, positions={**project.diagram.positions, node.id: spot})
        )
    return project


def spread_out(project: Project, progress: Progress = silent) -> Project:
    """For positions from a tool with smaller nodes: the same arrangement, stretched until no cards overlap."""
    project = placed(project, progress)
    boxes = np.array([project.diagram.box(node) for node in project.network]).reshape(-1, 4)
    points = np.array([project.diagram.positions[node.id] for node in project.network]).reshape(-1, 2)
    sizes, stretch = boxes[:, 2:] - boxes[:, :2], 1.0
    for at in range(1, len(points)):
        gaps = np.maximum(np.abs(points[:at] - points[at]), 1e-9)
        upper = np.where(points[:at, 1] < points[at, 1], sizes[:at, 1], sizes[at, 1])
        needed = np.minimum((sizes[:at, 0] + sizes[at, 0]) / 2 / gaps[:, 0], upper / gaps[:, 1]).max()
        stretch = max(stretch, float(needed))
    if stretch > 6:
        return laid_out(project, progress)
    stretch *= 1.2 if stretch > 1 else 1
    positions = {node: (round(x * stretch), round(y * stretch)) for node, (x, y) in project.diagram.positions.items()}
    return replace(project, diagram=project.diagram.moved(positions))


def _connected(network: Network) -> list[list[int]]:
    parts: list[list[int]] = []
    seen: set[int] = set()
    for node in network.nodes:
        if node not in seen:
            part = reachable([node], lambda n: (*network.nodes[n].parents, *network.children[n]))
            seen |= part
            parts.append(sorted(part))
    return parts


def _part(network: Network, sizes: Mapping[int, Point], widest: float, progress: Progress) -> _Part:
    arcs = [(parent, child) for child in sizes for parent in network.nodes[child].parents]
    if not arcs:
        [(node, (width, height))] = sizes.items()
        return _Part({node: (width / 2, height / 2)}, {}, width, height)
    depths: dict[int, int] = {}
    for node in (node for node in network.order if node in sizes):
        depths[node] = max((depths[parent] + 1 for parent in network.nodes[node].parents), default=0)
    if _crossed(arcs, depths) > 8 * _MOST_CROSSED:
        return _plain_rows(sorted(sizes, key=depths.__getitem__), sizes, widest)
    part = _dot(sizes, dict.fromkeys(arcs, 1), progress)
    while part.width > 1.25 * widest:
        layers = _folded(part, sizes, widest)
        if _crossed(arcs, layers) <= _MOST_CROSSED:
            folded = _dot(sizes, {(parent, child): layers[child] - layers[parent] for parent, child in arcs}, progress)
            return folded if folded.width < part.width else part
        widest *= 1.3
    return part


def _crossed(arcs: Sequence[Arc], layers: Mapping[int, int]) -> int:
    return sum(layers[child] - layers[parent] for parent, child in arcs)


def _folded(part: _Part, sizes: Mapping[int, Point], widest: float) -> dict[int, int]:
    """Deal each wide layer's cards round several layers, so that neighbours stay near each other."""
    rows = defaultdict(list)
    for node in sorted(part.centres, key=part.centres.__getitem__):
        rows[round(part.centres[node][1])].append(node)
    layers: dict[int, int] = {}
    first = 0
    for _, row in sorted(rows.items()):
        count = math.ceil(sum(sizes[node][0] + _SIDE_GAP for node in row) / widest)
        layers |= {node: first + at % count for at, node in enumerate(row)}
        first += count
    return layers


def _plain_rows(nodes: Sequence[int], sizes: Mapping[int, Point], widest: float) -> _Part:
    """For a graph so dense that no drawing of it is clear, and dot would take minutes."""
    width, height = (
        max(size[axis] for size in sizes.values()) + gap for axis, gap in enumerate((_SIDE_GAP, _LAYER_GAP))
    )
    across = int(widest / width)
    centres = {node: ((at % across + 0.5) * width, (at // across + 0.5) * height) for at, node in enumerate(nodes)}
    return _Part(centres, {}, across * width, math.ceil(len(nodes) / across) * height)


def _dot(sizes: Mapping[int, Point], lengths: Mapping[Arc, int], progress: Progress) -> _Part:
    boxes = [(node, width + 2 * _PADDING, height + 2 * _PADDING) for node, (width, height) in sizes.items()]
    arcs = [(*arc, length) for arc, length in lengths.items()]
    centres, bends, width, height = graphviz.arrange(
        boxes, arcs, _SIDE_GAP - 2 * _PADDING, _LAYER_GAP - 2 * _PADDING, progress
    )
    return _Part(dict(zip(sizes, centres)), dict(zip(lengths, bends)), width, height)
