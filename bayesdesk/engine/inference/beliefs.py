"""Posterior marginals: the answer to a query."""

from collections.abc import Iterator, Mapping
from typing import Any

from bayesdesk.engine.inference.conditional_gaussian import Mixture
from bayesdesk.engine.inference.factors import Factors
from bayesdesk.engine.model.arrays import Floats


class Beliefs(Mapping[str, Any]):
    """Every node's posterior by name: an array in state order, or a Mixture for a continuous node.

    `log_evidence` is the logarithm of P(evidence), a density where a continuous node is observed.
    """

    exact = True

    def __init__(
        self, factors: Factors, probabilities: Floats, mixtures: Mapping[int, Mixture], log_evidence: float
    ) -> None:
        probabilities.flags.writeable = False
        self.network, self.probabilities, self.mixtures = factors.network, probabilities, mixtures
        self.log_evidence = log_evidence
        self._slices = factors.slices

    def of(self, node_id: int) -> Any:
        place = self._slices.get(node_id)
        return self.mixtures[node_id] if place is None else self.probabilities[place]

    def __getitem__(self, name: str) -> Any:
        return self.of(self.network.node(name).id)

    def __contains__(self, name: object) -> bool:
        return name in self.network.ids

    def __iter__(self) -> Iterator[str]:
        return iter(self.network.ids)

    def __len__(self) -> int:
        return len(self.network)

    def __repr__(self) -> str:
        return f"<{'Exact' if self.exact else 'Approximate'} beliefs in {len(self)} nodes>"
