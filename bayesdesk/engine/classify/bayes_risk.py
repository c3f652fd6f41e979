"""What decisions about a node cost on average, when they are made from some other nodes."""

import math
from collections.abc import Mapping, Sequence

from bayesdesk.engine.arguments import public
from bayesdesk.engine.classify.classifier import Loss
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.inference.exact.posteriors import ExactInference
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.distribution import MAX_CELLS
from bayesdesk.engine.model.evidence import Evidence, by_id
from bayesdesk.engine.model.losses import loss_matrix, risks
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.wording import listed


def least_risk(network: Network, target: int, seen: Sequence[int], loss: Floats, evidence: Evidence) -> float:
    """The mean, over all that the `seen` nodes may show, of the smallest conditional risk."""
    if target in seen:
        raise BayesDeskError(f"{network.nodes[target].name} is what is to be decided, so it cannot be seen.")
    nodes = [*dict.fromkeys(seen), target]
    if continuous := [network.nodes[node].name for node in nodes if network.nodes[node].continuous]:
        raise BayesDeskError(f"The Bayes risk is summed over states, and {listed(continuous)} has none.")
    if math.prod(network.sizes_of(nodes)) > MAX_CELLS // 4 or len(nodes) > 60:
        raise BayesDeskError(f"Those nodes have more than {MAX_CELLS // 4:,} combinations of states. Choose fewer.")
    joint = ExactInference().joint(network, nodes, evidence).reshape(-1, len(loss))
    return float(risks(loss, joint).min(axis=1).sum())


@public
def bayes_risk(
    network: Network, target: str, seen: Sequence[str] = (), evidence: Mapping[str, object] | None = None,
    *, loss: Loss = None,
) -> float:  # fmt: skip
    """The loss is the node's own if none is given, and else 0 for a right decision and 1 for a wrong one."""
    node = network.node(target)
    matrix = loss_matrix(node.states, node.loss if loss is None else loss)
    return least_risk(network, node.id, [network.node(name).id for name in seen], matrix, by_id(network, evidence))
