"""The most probable explanation (MPE): the likeliest states of all nodes together, by max-product (Dawid 1992)."""

import math

import numpy as np

from bayesdesk.engine.analysis.query_context import QueryContext
from bayesdesk.engine.inference.factors import Factors, GaussianFactors
from bayesdesk.engine.model.evidence import Likelihood
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.text.translation import tr

_EXPANDED = 2**20  # cells of a noisy node's table. Its chain would also pick which cause was at work.


class Explanation(dict[str, str | float]):
    """A state for each node, and for a continuous one its mean given those states.

    It is not `exact` if a noisy node is too wide for a table: the states are then a likely choice, if not the best.
    """

    log_probability: float  # given the findings
    exact: bool

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)


def _factors(network: Network) -> Factors:
    return Factors(network, _EXPANDED)


def most_probable(context: QueryContext, progress: Progress) -> Explanation:
    network, evidence = context.network, context.evidence
    log_evidence = context.beliefs().log_evidence
    progress(Update(tr("Maximising")))
    factors = network.derived(_factors)
    states = dict(zip(factors.ids, context.inference.likeliest(factors, evidence)))
    continuous = GaussianFactors(factors, evidence)
    places = [tuple(states[factors.ids[variable]] for variable in scope) for scope in continuous.scopes]
    logs, chosen = [continuous.log_scale], []
    for scope, place, values in zip(continuous.scopes, places, continuous.log_factors):
        chosen.append(np.zeros([factors.sizes[variable] for variable in scope]))
        chosen[-1][place] = 1
        logs.append(float(chosen[-1].reshape(-1) @ values))
    mixtures, result = continuous.mixtures(chosen), Explanation()
    for node in network:
        if node.continuous:
            result[node.name] = mixtures[node.id].mean
            continue
        state, found = states[node.id], evidence.get(node.id)
        result[node.name] = node.states[state]
        logs.append(math.log(node.discrete.row([states[parent] for parent in node.parents])[state]))
        logs.append(math.log(found.weights[state]) if isinstance(found, Likelihood) else 0.0)
    result.log_probability, result.exact = min(math.fsum(logs) - log_evidence, 0.0), not factors.auxiliaries
    return result
