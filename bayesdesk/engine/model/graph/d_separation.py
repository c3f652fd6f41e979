"""d-separation (Pearl 1988), by following paths and by cutting the moral graph (Lauritzen and others 1990)."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import combinations

from bayesdesk.engine.model.graph.traversal import reachable, with_ancestors
from bayesdesk.engine.model.network import Arc, Network
from bayesdesk.lazy import lazy_imports
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import listed

with lazy_imports():
    from networkx import DiGraph, find_minimal_d_separator


@dataclass(frozen=True)
class IndependenceQuery:
    """Is X independent of Y given Z? `soft` nodes have partial evidence, which acts like an observed child."""

    network: Network
    x: Set[int]
    y: Set[int]
    z: Set[int]
    soft: Set[int] = frozenset()

    def __post_init__(self) -> None:
        if shared := (self.x & self.y) | (self.z & (self.x | self.y)):
            raise BayesDeskError(
                tr(
                    "{names} cannot be in two of X, Y and Z at once.",
                    names=listed(self.network.names_of(sorted(shared))),
                )
            )

    @property
    def separated(self) -> bool:
        return self.y.isdisjoint(self.influenced())

    def influenced(self) -> set[int]:
        """The nodes that an open path from X reaches."""
        return {node for node, _ in self.distances(self.x)} - self.z - self.x

    def distances(self, starts: Iterable[int]) -> dict[tuple[int, bool], int]:
        """Steps along open paths to each (node, whether the last arc points into it)."""
        nodes, children, opened = self.network.nodes, self.network.children, self.opened_colliders()
        steps = {(start, False): 0 for start in starts}
        queue = deque(steps)
        while queue:
            node, entered = here = queue.popleft()
            downward = [] if node in self.z else [(child, True) for child in children[node]]
            goes_up = node in opened if entered else node not in self.z
            for there in downward + [(parent, False) for parent in nodes[node].parents if goes_up]:
                if there not in steps:
                    steps[there] = steps[here] + 1
                    queue.append(there)
        return steps

    def opened_colliders(self) -> set[int]:
        return with_ancestors(self.network, self.z | self.soft)


def markov_blanket(network: Network, nodes: Collection[int]) -> set[int]:
    """Parents, children, and the children's other parents."""
    children = {child for node in nodes for child in network.children[node]}
    return children.union(*(network.nodes[member].parents for member in (*nodes, *children))) - set(nodes)


def minimal_separator(question: IndependenceQuery) -> set[int] | None:
    """A set that separates X from Y and from which no node can be spared, whatever Z is. None if there is none."""
    graph = DiGraph(question.network.arc_ids)
    graph.add_nodes_from(question.network.nodes)
    return find_minimal_d_separator(graph, set(question.x), set(question.y))


def moral_edges(network: Network, among: Iterable[int]) -> list[Arc]:
    """The edges that moralising adds: between parents of one of these nodes that no arc joins."""
    nodes = network.nodes
    pairs = {pair for child in among for pair in combinations(sorted(nodes[child].parents), 2)}
    return sorted((a, b) for a, b in pairs if a not in nodes[b].parents and b not in nodes[a].parents)


def v_structures(network: Network) -> list[tuple[int, int, int]]:
    """Each (parent, collider, parent) whose parents no arc joins."""
    return [(a, node, b) for node in network.nodes for a, b in moral_edges(network, [node])]


@dataclass(frozen=True)
class MoralProof:
    """The ancestors that are kept, the edges added between parents, and the pieces that removing Z leaves."""

    kept: set[int]
    added: Sequence[Arc]
    with_x: set[int]
    with_y: set[int]

    @property
    def separated(self) -> bool:
        return self.with_x.isdisjoint(self.with_y)


def moral_proof(question: IndependenceQuery) -> MoralProof:
    network = question.network
    kept = with_ancestors(network, {*question.x, *question.y, *question.z, *question.soft})
    added = moral_edges(network, kept)
    neighbours: dict[int, list[int]] = {node: [] for node in kept}
    for a, b in [*added, *(arc for arc in network.arc_ids if arc[1] in kept)]:
        if a not in question.z and b not in question.z:
            neighbours[a].append(b)
            neighbours[b].append(a)
    return MoralProof(kept, added, *(reachable(ends, neighbours.__getitem__) for ends in (question.x, question.y)))
