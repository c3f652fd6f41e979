"""Runs Graphviz's dot. It holds Python's lock and cannot be stopped, so a large graph gets a process of its own."""

import threading
from collections.abc import Sequence
from functools import partial

from bayesdesk.engine.progress import Progress
from bayesdesk.lazy import lazy_imports
from bayesdesk.project.separate_process import Crashed, isolated
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

with lazy_imports():
    from pygraphviz import AGraph


Point = tuple[float, float]
Box = tuple[int, float, float]  # a node, its width and its height
Link = tuple[int, int, int]  # parent, child, and the fewest layers between them
Arrangement = tuple[list[Point], list[list[Point]], float, float]  # centres, bends, width, height

_SMALL = 250  # layers crossed by all arcs together
_POINTS_PER_INCH = 72
_graphviz = threading.Lock()  # it keeps global state


def arrange(
    boxes: Sequence[Box], links: Sequence[Link], side_gap: float, layer_gap: float, progress: Progress
) -> Arrangement:
    if sum(length for _, _, length in links) <= _SMALL:
        with _graphviz:
            return _arrange(boxes, links, side_gap, layer_gap)
    try:
        return isolated(partial(_arrange, boxes, links, side_gap, layer_gap), tr("Laying out"), progress)
    except Crashed as error:
        raise BayesDeskError(tr("Graphviz could not lay this network out. {error}", error=error)) from error


def _arrange(boxes: Sequence[Box], links: Sequence[Link], side_gap: float, layer_gap: float) -> Arrangement:
    # Placing takes `nslimit` passes for each node, and a pass costs more the larger the graph is.
    effort = {} if len(links) < 200 else {"nslimit": min(2, (2000 / len(links)) ** 2), "mclimit": 0.4}
    gaps = {"nodesep": side_gap / _POINTS_PER_INCH, "ranksep": layer_gap / _POINTS_PER_INCH}
    graph = AGraph(directed=True, splines="polyline", **gaps, **effort)
    graph.node_attr.update(shape="box", fixedsize="true", label="")
    graph.edge_attr.update(arrowhead="none")
    for node, width, height in boxes:
        graph.add_node(node, width=width / _POINTS_PER_INCH, height=height / _POINTS_PER_INCH)
    for parent, child, length in links:
        graph.add_edge(parent, child, minlen=length)
    graph.layout("dot")
    _, _, width, height = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(",")[-2:])
        return x, height - y

    centres = [point(graph.get_node(node).attr["pos"]) for node, _, _ in boxes]
    splines = ((graph.get_edge(parent, child).attr["pos"] or "").split() for parent, child, _ in links)
    bends = [[point(text) for text in spline[::3]] for spline in splines]
    graph.close()
    return centres, bends, width, height
