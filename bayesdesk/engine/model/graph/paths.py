"""The paths between two sets of nodes, and why each is open or blocked."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from enum import Enum
from itertools import islice, pairwise

from bayesdesk.engine.model.graph.d_separation import IndependenceQuery
from bayesdesk.engine.model.network import Arc, Network
from bayesdesk.text.translation import tr, trn
from bayesdesk.text.wording import listed

_PATH_SEARCH_STEPS = 4000


class Shape(Enum):
    CHAIN = "chain"
    COMMON_PARENT = "common parent"
    COLLIDER = "collider"


@dataclass(frozen=True)
class Junction:
    """An inner node of a path. `witness` is the observed node, itself or a descendant, that opens a collider."""

    node: int
    shape: Shape
    blocks: bool
    witness: int | None = None


@dataclass(frozen=True)
class Path:
    nodes: tuple[int, ...]
    arcs: tuple[Arc, ...]
    junctions: tuple[Junction, ...]

    @property
    def blocker(self) -> Junction | None:
        return next((junction for junction in self.junctions if junction.blocks), None)


def shortest_paths(question: IndependenceQuery, most: int = 6) -> list[Path]:
    """The shortest open paths, then the shortest blocked ones. If any path is open, at least one is listed."""
    network, opened = question.network, question.opened_colliders()
    open_paths = [_path(question, nodes, opened) for nodes in islice(_open_walks(question, opened), most)]
    neighbours = {node.id: (*node.parents, *network.children[node.id]) for node in network}
    steps = dict.fromkeys(question.y, 0)
    queue = deque(steps)
    while queue:
        node = queue.popleft()
        for other in (other for other in neighbours[node] if other not in steps):
            steps[other] = steps[node] + 1
            queue.append(other)
    walks = _walks(question, lambda path: ((n, steps[n]) for n in neighbours[path[-1]] if n in steps))
    blocked = (path for nodes in walks if (path := _path(question, nodes, opened)).blocker)
    blocked_paths = list(islice(blocked, max(most - len(open_paths), most // 3)))
    return open_paths[: most - len(blocked_paths)] + blocked_paths


def _open_walks(question: IndependenceQuery, opened: Set[int]) -> Iterator[tuple[int, ...]]:
    nodes, children, from_y = question.network.nodes, question.network.children, question.distances(question.y)

    def passes(node: int, entered: bool, leaves_upward: bool) -> bool:
        return node in opened if entered and leaves_upward else node not in question.z

    def onward(path: tuple[int, ...]) -> Iterator[tuple[int, int]]:
        here = path[-1]
        entered = len(path) > 1 and path[-2] in nodes[here].parents
        for upward, others in ((True, nodes[here].parents), (False, children[here])):
            for other in others if passes(here, entered, upward) else ():
                ways = [
                    from_y[other, up] for up in (True, False) if (other, up) in from_y and passes(other, not upward, up)
                ]
                if ways:
                    yield other, min(ways)

    return _walks(question, onward)


def _walks(
    question: IndependenceQuery, onward: Callable[[tuple[int, ...]], Iterable[tuple[int, int]]]
) -> Iterator[tuple[int, ...]]:
    """Paths from X to Y, shortest first, by a search of bounded length. `onward` gives next nodes and steps to go."""
    heap: list[tuple[int, int, tuple[int, ...]]] = [(0, 0, (start,)) for start in sorted(question.x)]
    for _ in range(_PATH_SEARCH_STEPS + len(question.network)):
        if not heap:
            return
        *_, path = heapq.heappop(heap)
        if path[-1] in question.y:
            yield path
            continue
        for node, to_go in onward(path):
            if node not in path and node not in question.x:
                heapq.heappush(heap, (len(path) + to_go, to_go, (*path, node)))


def _path(question: IndependenceQuery, nodes: tuple[int, ...], opened: Set[int]) -> Path:
    network = question.network
    arcs = tuple((a, b) if a in network.nodes[b].parents else (b, a) for a, b in pairwise(nodes))
    junctions = []
    for node, (before, after) in zip(nodes[1:], pairwise(arcs)):
        shape = (Shape.COMMON_PARENT, Shape.CHAIN, Shape.COLLIDER)[(before[1] == node) + (after[1] == node)]
        if shape != Shape.COLLIDER:
            junctions.append(Junction(node, shape, node in question.z))
        else:
            junctions.append(Junction(node, shape, node not in opened, _witness(question, node, opened)))
    return Path(nodes, arcs, tuple(junctions))


def _witness(question: IndependenceQuery, node: int, opened: Set[int]) -> int | None:
    while node in opened and node not in question.z and node not in question.soft:
        below = [child for child in question.network.children[node] if child in opened]
        node = next((child for child in below if child in question.z), below[0])
    return node if node in opened else None


def path_text(network: Network, path: Path) -> str:
    titles = [network.nodes[node].title for node in path.nodes]
    return titles[0] + "".join(
        f" {'→' if arc == step else '←'} {title}"
        for arc, step, title in zip(path.arcs, pairwise(path.nodes), titles[1:])
    )


def explain(network: Network, path: Path) -> str:
    """Why a path is open or blocked, in whole sentences."""
    if blocker := path.blocker:
        node = network.nodes[blocker.node].title
        if blocker.shape == Shape.COLLIDER:
            return tr("Blocked at the collider {node}: neither it nor a descendant of it is observed.", node=node)
        if blocker.shape == Shape.CHAIN:
            return tr("Blocked at {node}: it is the middle of a chain, and it is observed.", node=node)
        return tr("Blocked at {node}: it is a common parent, and it is observed.", node=node)
    if not path.junctions:
        return tr("Open: an arc joins them directly.")
    alike = defaultdict(list)
    for each in path.junctions:
        alike[each.shape, each.witness not in (None, each.node)].append(each)
    return " ".join([tr("Open."), *(_why_open(network, junctions) for junctions in alike.values())])


def _why_open(network: Network, junctions: Sequence[Junction]) -> str:
    """A sentence on junctions that all let the path through for the same reason."""
    first, count = junctions[0], len(junctions)
    nodes = listed((network.nodes[each.node].title for each in junctions), most=4)
    if first.shape == Shape.CHAIN:
        return trn(
            "{nodes}, in a chain, is not observed.", "{nodes}, in a chain, are not observed.", count, nodes=nodes
        )
    if first.shape == Shape.COMMON_PARENT:
        return trn(
            "The common parent {nodes} is not observed.",
            "The common parents {nodes} are not observed.",
            count,
            nodes=nodes,
        )
    if first.witness == first.node:
        return trn("The collider {nodes} is observed.", "The colliders {nodes} are observed.", count, nodes=nodes)
    return trn(
        "The collider {nodes} has the observed descendant {by}.",
        "The colliders {nodes} have, in turn, the observed descendants {by}.",
        count,
        nodes=nodes,
        by=listed((network.nodes[each.witness].title for each in junctions if each.witness is not None), most=4),
    )
