"""Answers a query exactly where that can be done, and by sampling where it cannot."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from bayesdesk.engine.arguments import public
from bayesdesk.engine.errors import TooWide
from bayesdesk.engine.inference.beliefs import Beliefs
from bayesdesk.engine.inference.exact.posteriors import ExactInference
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.evidence import Evidence
from bayesdesk.engine.model.graph import ancestral
from bayesdesk.engine.model.interventions import named_question
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, silent


@public
def infer(
    network: Network, evidence: Mapping[str, object] | None = None, *, do: Mapping[str, object] | None = None,
    exact: bool = False, progress: Progress = silent,
) -> Beliefs:  # fmt: skip
    """Every node's posterior, with the nodes in `do` set from outside.

    A network too wide for an exact answer is sampled, or with `exact` refused.
    """
    acting, findings, _ = named_question(network, evidence, do)
    inference = network.derived(_intervening if do else ExactInference.for_network)
    return inference.beliefs(acting, findings) if exact else best_beliefs(inference, acting, findings, progress)


def _intervening(network: Network) -> ExactInference:
    """One of its own, so that the tree of the whole network is kept meanwhile."""
    return ExactInference()


def best_beliefs(
    inference: ExactInference, network: Network, evidence: Evidence, progress: Progress = silent
) -> Beliefs:
    with suppress(TooWide):
        return inference.beliefs(network, evidence)
    from bayesdesk.engine.inference.gibbs.sampler import Sampler, run_sampler  # most runs never need the sampler

    beliefs = run_sampler(Sampler(network, evidence), None, None, progress)
    with suppress(TooWide):  # P(evidence) depends on the findings' ancestors alone, which may be narrow enough
        beliefs.log_evidence = ExactInference().beliefs(ancestral(network, evidence), evidence).log_evidence
    return beliefs


def prior_joint(network: Network, node_ids: Sequence[int]) -> Floats:
    """The distribution of some discrete nodes together, without evidence. Simulated if it cannot be had exactly."""
    with suppress(TooWide):
        return ExactInference().joint(network, node_ids, {})
    from bayesdesk.engine.data.counting import count
    from bayesdesk.engine.data.matching import match
    from bayesdesk.engine.inference.forward_sampling import simulate

    part = ancestral(network, node_ids)
    cases = match(part, simulate(part, 20_000))
    return count(cases.codes, [cases.lines[node] for node in node_ids], part.sizes_of(node_ids)) / len(cases)
