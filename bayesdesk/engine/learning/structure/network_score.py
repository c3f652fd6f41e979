"""How well a whole network's graph explains some data."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.data.matching import Cases, Links, link_columns
from bayesdesk.engine.learning.parameters.factored_em import factored_log_likelihood
from bayesdesk.engine.learning.parameters.family_counts import family_counts
from bayesdesk.engine.learning.parameters.fitting import FitOptions, fit, informed_part
from bayesdesk.engine.learning.parameters.regression import Regression
from bayesdesk.engine.learning.structure.move_gains import Adviser
from bayesdesk.engine.learning.structure.problem import with_measured
from bayesdesk.engine.learning.structure.scores.registry import Score, named_score
from bayesdesk.engine.learning.structure.scores.table_scores import table_score
from bayesdesk.engine.model.decomposition import factored_nodes
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr


@dataclass(frozen=True)
class ScoreParts:
    """`misfit` is minus the log-likelihood. They are `exact` if no value is blank or hidden."""

    misfit: float
    penalty: float
    exact: bool

    @property
    def total(self) -> float:
        return self.misfit + self.penalty


def free_parameters(network: Network) -> int:
    return sum(node.distribution.free_parameters for node in network)


def score_parts(
    network: Network, data: Dataset, score: str | float, em: FitOptions, progress: Progress, *,
    links: Links | None = None, strict: bool = False, adviser: Callable[[], Adviser] | None = None,
) -> ScoreParts:  # fmt: skip
    """As a search has it. `adviser` gives one for the same data and score, whose work is then not done again."""
    part, cases = informed_part(network, data, links, strict)
    linked = link_columns(network, data, links)
    on_numbers = named_score(score, cases.total).on_numbers and with_measured(cases, part, data, linked).measured
    if on_numbers and len(linked) == len(part):  # a hidden node has no numbers, and EM knows only the ranges
        judge = adviser() if adviser else Adviser(network, data, score, links, progress, em.seed)
        return ScoreParts(*judge.score_parts(part, progress), cases.complete)
    return ScoreParts(
        *fitted_parts(part, cases, named_score(score, cases.total, len(part)), em, progress), cases.complete
    )


def fitted_parts(
    network: Network, cases: Cases, rule: Score, em: FitOptions, progress: Progress
) -> tuple[float, float]:
    """Minus the log-likelihood, and what the score adds to it. Data that is not complete is fitted as `em` says.

    A noisy node is judged by its own parameters, except under BDeu and K2, which are defined on full tables.
    With blanks, those two add what they would to the expected counts (Cheeseman and Stutz 1996).
    """
    if rule.is_bayesian and (len(cases.numbers) or any(cases.is_blank(node).all() for node in network)):
        raise BayesDeskError(tr("BDeu and K2 need discrete data without hidden nodes. Use BIC or AIC."))
    penalty = rule.penalty * free_parameters(network) + rule.arc_cost * len(network.arc_ids)
    if rule.is_bayesian and not cases.complete:
        tabled = network.with_nodes(*(replace(node, distribution=node.table) for node in network))
        result = fit(tabled, cases, em, None, progress)
        expected = [node.table.counts for node in result.network if node.table.counts is not None]
        added = sum(table_score(rule, each) - table_score(Score(), each) for each in expected)
        return -(result.log_likelihood or 0.0), added
    if not cases.complete:
        return -(fit(network, cases, em, None, progress).log_likelihood or 0.0), penalty
    noisy = {} if rule.is_bayesian else factored_nodes(network)
    counts = [family_counts(node, cases) for node in network.discrete_nodes if node.id not in noisy]
    misfit = sum(table_score(Score(), each) for each in counts)
    if noisy:
        fitted = fit(network, cases, em, noisy, progress).network
        misfit -= sum(
            factored_log_likelihood(fitted.nodes[n], each, cases) for n, each in factored_nodes(fitted).items()
        )
    for regression in (Regression(network, node, cases) for node in network.continuous_nodes):
        misfit -= regression.log_likelihood(regression.observed_moments(cases))
    return misfit, sum(table_score(rule, each) for each in counts) - misfit if rule.is_bayesian else penalty
