"""Fitting noisy-MAX nodes by EM (Dempster, Laird and Rubin 1977), without their full tables.

What each cause brings about alone is a hidden variable. In the chain that inference makes of a noisy node, its links
and its leak are the ordinary tables of those variables.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from bayesdesk.engine.data.matching import Cases
from bayesdesk.engine.inference.factors import Factors
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.distributions.noisy_max import NoisyMax
from bayesdesk.engine.model.distributions.table import Table
from bayesdesk.engine.model.edits import new_node
from bayesdesk.engine.model.elicitation import absent_state
from bayesdesk.engine.model.network import Arc, Network, Node


def noisy_nodes(network: Network) -> dict[int, NoisyMax]:
    return {node.id: node.distribution for node in network if isinstance(node.distribution, NoisyMax)}


def staying_noisy(network: Network, arcs: Collection[Arc]) -> set[int]:
    """The noisy nodes whose parents under these arcs are those that they have."""
    return {
        node
        for node in noisy_nodes(network)
        if {parent for parent, child in arcs if child == node} == set(network.nodes[node].parents)
    }


def family_alone(network: Network, node: Node, cases: Cases) -> tuple[Network, Cases]:
    """The node under blank parents without arcs. With complete data the rest has no say in it."""
    parents = (new_node(each.id, each.name, each.states) for each in map(network.nodes.__getitem__, node.parents))
    family = Network([*parents, node])
    codes, lines = cases.codes[[cases.lines[n] for n in family.nodes]], {n: at for at, n in enumerate(family.nodes)}
    return family, replace(cases, codes=codes, numbers=cases.numbers[:0], lines=lines)


def noisy_log_likelihood(node: Node, noisy: NoisyMax, cases: Cases) -> float:
    """Of the node's values given its parents', in complete cases. It is at most a level if every effect is."""
    weights = np.ones(len(cases)) if cases.weights is None else cases.weights
    ranks = np.argsort(noisy.ranking)[cases.codes[cases.lines[node.id]]]

    def at_most(part: Table) -> Floats:
        return np.insert(np.cumsum(part.values[..., noisy.ranking], axis=-1), 0, 0, axis=-1)

    bounds = np.array([ranks, ranks + 1])
    chances = at_most(noisy.leak)[bounds]
    for parent, link in zip(node.parents, noisy.links):
        chances *= at_most(link)[cases.codes[cases.lines[parent]], bounds]
    return float(weights[weights > 0] @ np.log((chances[1] - chances[0])[weights > 0]))


class NoisyParts:
    """The learned noisy nodes among `factors`, which must hold them as chains.

    `parts` gives each one's links and then its leak, as the ids of the nodes whose tables they are.
    """

    def __init__(self, factors: Factors, learned: Collection[int]) -> None:
        self._factors = factors
        self._noisy = {node: noisy for node, noisy in noisy_nodes(factors.network).items() if node in learned}
        held = sorted((row, helper, node) for helper, (node, row) in factors.auxiliaries.items() if row is not None)
        self.parts = {node: [helper for _, helper, owner in held if owner == node] or [node] for node in self._noisy}
        self.owners = {part: node for node, parts in self.parts.items() for part in parts}

    def fixed_row(self, part: Node) -> int | None:
        """The state in which a cause has no effect. It stays so, or the cause could not be told from the leak."""
        if part.id not in self.owners or not part.parents:
            return None
        idle = np.flatnonzero(part.table.values[:, self._noisy[self.owners[part.id]].ranking[0]] == 1).tolist()
        absent = absent_state(self._factors.network.nodes[part.parents[0]])
        return absent if absent in idle else next(iter(idle), None)

    def start(self, part: Node) -> Floats:
        """Weak effects, the weaker the more causes there are."""
        noisy = self._noisy[self.owners[part.id]]
        effect = 1 / (2 + len(noisy.links) / 4)
        values = np.full(part.table.sizes, effect / part.size)
        values[..., noisy.ranking[0]] += 1 - effect
        return values

    def assembled(self, tables: Mapping[int, Table]) -> dict[int, NoisyMax]:
        """The noisy nodes that these tables of their parts make."""
        return {
            node: NoisyMax([tables[link] for link in links], tables[leak], self._noisy[node].ranking)
            for node, (*links, leak) in self.parts.items()
        }
