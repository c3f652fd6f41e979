"""What the evidence leaves possible: the findings at fault if nothing is, and else a state that fits them.

Only tables that hold a zero can make anything impossible. They alone are usually far narrower than the network, so
this also works where the posteriors are out of exact reach.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from bayesdesk.engine.inference.exact.junction_tree import JunctionTree, Workspace
from bayesdesk.engine.inference.factors import Factors
from bayesdesk.engine.model.evidence import Evidence, Likelihood, describe
from bayesdesk.engine.model.graph.traversal import ancestral
from bayesdesk.engine.model.network import Network
from bayesdesk.text.errors import ImpossibleEvidence
from bayesdesk.text.translation import trn
from bayesdesk.text.wording import listed

AVOIDED = 1e-3  # the weight of a state that a draw is to keep away from


class Constraints:
    """The zeros of the findings, and of the tables above them. Raises TooWide if even these are too much."""

    def __init__(self, network: Network, evidence: Evidence) -> None:
        self._network, self._evidence = network, evidence
        self._suspects = [n for n, found in evidence.items() if isinstance(found, Likelihood) and 0 in found.weights]
        self._factors = factors = Factors(ancestral(network, self._suspects))
        strict = [number for number, table in enumerate(factors.tables) if not table.all()]
        self._work = Workspace(JunctionTree(factors.sizes, [factors.scopes[number] for number in strict]))
        for place, number in enumerate(strict):
            self._work.set_factor(place, np.sign(factors.tables[number]))

    def check(self) -> None:
        if self._impossible(self._suspects):
            guilty = self._minimal()
            findings = listed(describe(self._network.nodes[node], self._evidence[node]) for node in guilty)
            text = trn(
                "Impossible evidence: {findings} has probability zero in this network.",
                "Impossible evidence: {findings} cannot occur together.",
                len(guilty),
                findings=findings,
            )
            raise ImpossibleEvidence(text, self._network.names_of(guilty))

    def draw(self, generator: np.random.Generator, avoided: Mapping[int, int]) -> dict[int, int]:
        """Any possible state of the findings and their ancestors, likely or not, and far from `avoided`."""
        factors = self._factors
        self._allow(self._suspects)
        for node in avoided.keys() & factors.slices.keys():
            self._work.evidence[factors.slices[node].start + avoided[node]] *= AVOIDED
        return dict(zip(factors.ids, self._work.draw(generator)))

    def _allow(self, nodes: Sequence[int]) -> None:
        self._factors.write_likelihoods({node: self._evidence[node] for node in nodes}, self._work.evidence)

    def _impossible(self, nodes: Sequence[int]) -> bool:
        self._allow(nodes)
        return self._work.run() == -np.inf

    def _minimal(self) -> list[int]:
        """An impossible subset from which nothing can be left out, each member found by bisection."""
        guilty: list[int] = []
        suspects = self._suspects
        while not self._impossible(guilty):
            low, high = 0, len(suspects)
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if self._impossible(guilty + suspects[:middle]) else (middle, high)
            guilty.insert(0, suspects[high - 1])
            suspects = suspects[: high - 1]
        return guilty
