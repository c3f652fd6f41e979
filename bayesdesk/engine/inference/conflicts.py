"""Finds impossible evidence, and the findings at fault.

Only tables that hold a zero can make anything impossible. They alone are usually far narrower than the network, so
this also works where the posteriors are out of exact reach.
"""

from collections.abc import Callable, Sequence

import numpy as np

from bayesdesk.engine.errors import ImpossibleEvidence
from bayesdesk.engine.inference.factors import Factors
from bayesdesk.engine.inference.junction_tree import JunctionTree, Workspace
from bayesdesk.engine.model.evidence import Evidence, Likelihood, describe
from bayesdesk.engine.model.graph import ancestral
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.wording import listed


def check_possible(network: Network, evidence: Evidence) -> None:
    """Raise ImpossibleEvidence if the findings have probability zero, or TooWide if that cannot be told."""
    suspects = [node for node, found in evidence.items() if isinstance(found, Likelihood) and 0 in found.weights]
    factors = Factors(ancestral(network, suspects))
    strict = [number for number, table in enumerate(factors.tables) if not table.all()]
    work = Workspace(JunctionTree(factors.sizes, [factors.scopes[number] for number in strict]))
    for place, number in enumerate(strict):
        work.set_factor(place, factors.tables[number])

    def impossible(nodes: Sequence[int]) -> bool:
        factors.write_likelihoods({node: evidence[node] for node in nodes}, work.evidence)
        return work.run() == -np.inf

    if impossible(suspects):
        guilty = _minimal(suspects, impossible)
        findings = listed(describe(network.nodes[node], evidence[node]) for node in guilty)
        problem = "cannot occur together" if len(guilty) > 1 else "has probability zero in this network"
        raise ImpossibleEvidence(f"Impossible evidence: {findings} {problem}.", network.names_of(guilty))


def _minimal(suspects: list[int], impossible: Callable[[Sequence[int]], bool]) -> list[int]:
    """An impossible subset from which nothing can be left out, each member found by bisection."""
    guilty: list[int] = []
    while not impossible(guilty):
        low, high = 0, len(suspects)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if impossible(guilty + suspects[:middle]) else (middle, high)
        guilty.insert(0, suspects[high - 1])
        suspects = suspects[: high - 1]
    return guilty
