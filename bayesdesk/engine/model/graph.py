"""Walks over a network's arcs."""

from collections.abc import Callable, Iterable

from bayesdesk.engine.model.network import Network


def reachable(starts: Iterable[int], neighbours: Callable[[int], Iterable[int]]) -> set[int]:
    found = set(starts)
    frontier = list(found)
    while frontier:
        for node in neighbours(frontier.pop()):
            if node not in found:
                found.add(node)
                frontier.append(node)
    return found


def with_ancestors(network: Network, nodes: Iterable[int]) -> set[int]:
    return reachable(nodes, lambda node: network.nodes[node].parents)


def ancestral(network: Network, nodes: Iterable[int]) -> Network:
    """The part of the network that the distribution of these nodes depends on."""
    kept = with_ancestors(network, nodes)
    return Network(node for node in network if node.id in kept)
