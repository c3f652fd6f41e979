"""Value of information (Howard 1966) and arc strength (Nicholson and Jitnah 1998), as mutual information in nats."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from bayesdesk.engine.analysis.query_context import QueryContext
from bayesdesk.engine.data.information import entropy, mutual_information
from bayesdesk.engine.inference.conditional_gaussian import Mixture
from bayesdesk.engine.inference.factors import Factors
from bayesdesk.engine.model.arrays import Floats, normalised
from bayesdesk.engine.model.evidence import observed_ids
from bayesdesk.engine.model.losses import risks
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.text.translation import tr

_NOISE = 1e-13


@dataclass(frozen=True)
class InformationValue:
    """What observing a node would tell about the target. `share` is the part of its entropy that would go.

    `loss_saved` is None if the target has no loss matrix. A continuous node's figures are integrated numerically.
    """

    name: str
    information: float
    share: float
    loss_saved: float | None
    exact: bool


def information_values(
    context: QueryContext, target: int, left_out: Collection[int], progress: Progress
) -> list[InformationValue]:
    """Of each unobserved node, the most useful first. It takes one propagation for each state of the target."""
    node = context.discrete_target(target)
    belief = context.beliefs().of(target)
    possible, supposed = np.flatnonzero(belief).tolist(), []
    for done, state in enumerate(possible):
        progress(Update(tr("Supposing each state of the target"), done / len(possible)))
        supposed.append(context.beliefs(context.with_state(node, state)))
    shares, loss = belief[possible], None if node.loss is None else node.loss[:, possible]
    uncertainty, skipped, found = entropy(shares), {target, *left_out, *observed_ids(context.evidence)}, []
    for other in (other for other in context.network if other.id not in skipped):
        given = [beliefs.of(other.id) for beliefs in supposed]
        exact = not other.continuous
        joint = (np.array(given) if exact else _on_a_grid(given)).T * shares
        information, saved = _information(joint), None
        if loss is not None:
            saved = float(risks(loss, shares).min() - risks(loss, joint).min(axis=1).sum())
            saved *= saved > _NOISE * np.abs(loss).max()
        share = min(information / uncertainty, 1.0) if information else 0.0
        found.append(InformationValue(other.name, information, share, saved, exact))
    return sorted(found, key=lambda worth: (-round(worth.loss_saved or 0, 12), -worth.information))


def _on_a_grid(mixtures: Sequence[Mixture]) -> Floats:
    """Each mixture as the probabilities of the same narrow ranges."""
    points = np.unique(np.concatenate([mixture.curve(400, reach=6)[0] for mixture in mixtures]))
    return normalised(np.array([mixture.density(points) for mixture in mixtures]) * np.gradient(points))


def _information(joint: Floats) -> float:
    information = mutual_information(joint)
    return information if information > _NOISE else 0.0


def arc_strengths(context: QueryContext, progress: Progress) -> dict[tuple[str, str], float]:
    """I(parent; child | the child's other parents), the strongest first. Arcs into continuous nodes are left out.

    The other parents are as the findings have them, while the parent varies as it does without findings. So an arc
    keeps its strength when its ends are observed, and loses it when another parent overrides it. The other causes of
    a wide noisy node are averaged over.
    """
    network, factors = context.network, context.network.derived(Factors)
    before = context.beliefs({node: context.evidence[node] for node in context.intervened})
    now, cells, strengths = context.beliefs(), context.inference.cell_posteriors(factors, context.evidence), {}
    for done, node in enumerate(network.discrete_nodes):
        progress(Update(tr("Weighing the arcs"), done / len(network)))
        marginals = [now.of(parent) for parent in node.parents]
        for axis, parent in enumerate(node.parents):
            if factors.decomposed.nodes[node.id] is not node:
                others = [at for at in range(len(node.parents)) if at != axis]
                alone = node.discrete.without_parents(others, partial(_independent, marginals))
                weighed = alone.as_table(node.name).values
            else:
                family = cells[factors.cells(factors.variables[node.id])].reshape(node.table.sizes)
                weighed = np.moveaxis(family.sum(axis=(axis, -1), keepdims=True) * node.table.values, axis, -2)
            strengths[network.nodes[parent].name, node.name] = _information(weighed * before.of(parent)[:, None])
    return dict(sorted(strengths.items(), key=lambda item: -item[1]))


def _independent(marginals: Sequence[Floats], positions: Sequence[int]) -> Floats:
    return reduce(np.multiply.outer, (marginals[at] for at in positions))
