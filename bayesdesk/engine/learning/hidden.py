"""Questions about what the data does not show: how many hidden classes there are, and what each row's blanks hold."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesdesk.engine.arguments import public
from bayesdesk.engine.data.dataset import MISSING, Categories, Column, Dataset, Numbers
from bayesdesk.engine.data.matching import Links, link_columns, match
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.inference.rows import RowInference, all_tables
from bayesdesk.engine.learning.network_scores import free_parameters
from bayesdesk.engine.learning.parameters import Fit, FitOptions, fit, informed_part
from bayesdesk.engine.learning.priors import Prior
from bayesdesk.engine.learning.score_names import named_score
from bayesdesk.engine.model.edits import class_names, restate
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, Update, silent


@dataclass(frozen=True)
class ClassCount:
    """The maximum-likelihood fit with one number of hidden states."""

    states: int
    log_likelihood: float
    parameters: int
    bic: float
    fit: Fit


def compare_class_counts(
    network: Network, data: Dataset, node_id: int, counts: Sequence[int], options: FitOptions, *,
    links: Links | None = None, only: Collection[int] | None = None, progress: Progress = silent,
) -> list[ClassCount]:  # fmt: skip
    """BIC is taken without a prior, which would count the penalty for more states twice."""
    node = network.nodes[node_id]
    results: list[ClassCount] = []
    if node.continuous or node_id in link_columns(network, data, links):
        raise BayesDeskError(f"{node.name} is not a hidden node with states.")
    family = [node_id, *network.children[node_id]]
    for states in counts:
        resized = restate(network, node_id, class_names(states))
        part, cases = informed_part(resized, data, links, strict=False)
        if node_id not in part.nodes:
            raise BayesDeskError(f"The data says nothing about {node.name}. Draw arcs from it to nodes with columns.")

        def labelled(update: Update, states: int = states) -> None:
            progress(Update(f"{states} states: {update.text}", len(results) / len(counts), update.detail))

        best = fit(
            part, cases, replace(options, prior=Prior(0.0)), None if only is None else {*only, *family}, labelled
        )
        progress(Update(f"{states} states done"))  # a fit that Stop cut short must not be compared
        parameters, log_likelihood = free_parameters(part), best.log_likelihood or 0.0
        bic = named_score("bic", cases.total).penalty * parameters - log_likelihood
        fitted = resized.with_nodes(*best.network)
        results.append(
            ClassCount(
                states, log_likelihood, parameters, bic, replace(best, network=fitted, learned={*best.learned, *family})
            )
        )
    return results


def completed_columns(
    network: Network,
    data: Dataset,
    *,
    links: Links | None = None,
    fill_blanks: bool = True,
    progress: Progress = silent,
) -> list[Column]:
    """For each node with blanks, its likeliest state or its mean in every row; for a hidden one, probabilities too.

    A column is named as in the data. Rows that the network holds impossible stay blank.
    """
    linked = link_columns(network, data, links)
    cases = match(network, data, links, strict=False)
    lines = {n.id: (cases.numbers if n.continuous else cases.codes)[cases.lines[n.id]] for n in network}
    wanted = [n for n in network if n.id not in linked or (fill_blanks and data.columns[linked[n.id]].blanks)]
    asked = [node for node in wanted if not node.continuous]
    probabilities = {node.id: np.empty((len(data), node.size)) for node in asked if node.id not in linked}
    inference = RowInference(network, cases.codes, cases.numbers, None, [node.id for node in asked])
    for part in inference.run(all_tables(network), network):
        progress(Update("Inferring each row", part.rows.stop / len(data)))
        possible = part.log_likelihoods > -np.inf
        for node, posterior in zip(asked, part.asked):
            lines[node.id][part.rows] = np.where(possible, posterior.argmax(axis=1), MISSING)
            if node.id in probabilities:
                probabilities[node.id][part.rows] = np.where(possible[:, None], posterior, np.nan)
        for each in part.continuous:
            means = np.einsum("rc,rcm->mr", each.weights, each.means)
            for member, mean in zip(each.cluster.members, means):
                fillable = np.isnan(lines[member][each.rows]) & possible[each.rows - part.rows.start]
                lines[member][each.rows[fillable]] = mean[fillable]
    columns: list[Column] = []
    for node in wanted:
        name = linked.get(node.id, node.name)
        columns.append(
            Numbers(name, lines[node.id]) if node.continuous else Categories(name, node.states, lines[node.id])
        )
        if node.id in probabilities:
            columns += (Numbers(f"P({name} = {s})", p) for s, p in zip(node.states, probabilities[node.id].T.copy()))
    return columns


@public
def complete(network: Network, data: Dataset, *, progress: Progress = silent) -> Dataset:
    """The data with blanks filled in, and with columns added for the nodes that it lacks."""
    columns = {
        **data.columns,
        **{column.name: column for column in completed_columns(network, data, progress=progress)},
    }
    return Dataset(list(columns.values()), len(data), data.weights, tallies=data.tallies)
