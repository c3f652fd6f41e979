"""Exact posteriors of a network."""

import threading
from collections.abc import Sequence

import numpy as np

from bayesdesk.engine.inference.beliefs import Beliefs
from bayesdesk.engine.inference.conflicts import Constraints
from bayesdesk.engine.inference.elimination import Scope
from bayesdesk.engine.inference.factors import ContinuousPart, Factors
from bayesdesk.engine.inference.junction_tree import JunctionTree, Workspace
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.evidence import Evidence
from bayesdesk.engine.model.graph import ancestral
from bayesdesk.engine.model.network import Network


class ExactInference:
    """Answers queries one after another, keeping its junction tree for as long as the graph stays the same."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workspace: Workspace | None = None
        self._loaded: tuple[Factors, list[Scope]] | None = None

    def beliefs(self, network: Network, evidence: Evidence) -> Beliefs:
        factors = network.derived(Factors)
        continuous = ContinuousPart(factors, evidence)
        with self._lock:
            work, log_evidence = self._run(factors, continuous, evidence, [])
            probabilities = factors.normalised(work.slopes[: len(work.evidence)])
            mixtures = continuous.mixtures([work.posterior(number) for number in range(len(continuous.scopes))])
        return Beliefs(factors, probabilities, mixtures, log_evidence if evidence else 0.0)

    def joint(self, network: Network, node_ids: Sequence[int], evidence: Evidence) -> Floats:
        """The posterior of several discrete nodes together, with an axis for each."""
        factors = Factors(ancestral(network, [*node_ids, *evidence]))
        continuous = ContinuousPart(factors, evidence)
        with self._lock:
            work, _ = self._run(factors, continuous, evidence, [factors.scope(node_ids)])
            return work.posterior(len(continuous.scopes))

    def _run(
        self, factors: Factors, continuous: ContinuousPart, evidence: Evidence, asked: list[Scope]
    ) -> tuple[Workspace, float]:
        extra = continuous.scopes + asked
        work = self._load(factors, extra)
        for number, logs in enumerate(continuous.log_factors):
            work.set_log_factor(number, logs)
        log_scale = factors.write_likelihoods(evidence, work.evidence) + continuous.log_scale
        log_total = work.run(wanted=work.tree.factor_starts[len(extra)])
        if log_total == -np.inf:
            Constraints(factors.network, evidence).check()
        return work, log_total + log_scale

    def _load(self, factors: Factors, extra: list[Scope]) -> Workspace:
        work = self._workspace
        if work is None or self._loaded != (factors, extra):
            scopes = extra + factors.scopes
            if work is None or (work.tree.sizes, work.tree.scopes) != (factors.sizes, scopes):
                work = self._workspace = None  # the old buffers go before the new ones come
                work = self._workspace = Workspace(JunctionTree(factors.sizes, scopes))
            for number, values in enumerate([np.ones(1)] * len(extra) + factors.tables):
                work.set_factor(number, values)
            self._loaded = (factors, extra)
        return work
