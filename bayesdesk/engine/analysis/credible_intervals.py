"""Credible intervals of posteriors, by Monte Carlo over the Dirichlet posteriors of the learned tables."""

import numpy as np

from bayesdesk.engine.analysis.query_context import QueryContext
from bayesdesk.engine.inference.factors import decomposed_factors
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.distributions.table import Table
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.engine.seeds import generators
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

DEFAULT_LEVEL = 0.95
DEFAULT_DRAWS = 400
MAX_DRAWS = 100_000
_LEAST_COUNT = 0.5  # Jeffreys' prior, so that what was never seen does not count as known to be impossible


def posterior_intervals(
    context: QueryContext, level: float, draws: int, seed: int, progress: Progress
) -> dict[str, Floats]:
    """For each node with states, a lower and an upper row. They are estimated from random draws of the tables.

    Each learned row is drawn from a Dirichlet distribution. Other tables and Gaussians are taken as certain.
    """
    if not (0 < level < 1 and 10 <= draws <= MAX_DRAWS):
        raise BayesDeskError(
            tr("The level must lie between 0 and 1, and the draws be from 10 to {limit:,}.", limit=MAX_DRAWS)
        )
    factors = context.network.derived(decomposed_factors)
    tables, shapes = factors.flat_tables.copy(), np.zeros(len(factors.flat_tables))
    for variable, node in enumerate(map(factors.decomposed.nodes.__getitem__, factors.ids)):
        shapes[factors.cells(variable)] = _dirichlet(node.table).reshape(-1)
    learned = np.flatnonzero(shapes)
    if not len(learned):
        raise BayesDeskError(tr("No table here was learned from data, so nothing says how sure its numbers are."))
    [generator], rows, shapes = generators(seed, 1), factors.row_of_cells[learned], shapes[learned]
    answers = np.empty((draws, factors.state_starts[-1]))
    for draw in range(draws):
        progress(Update(tr("Drawing tables"), draw / draws))
        weights = generator.standard_gamma(shapes) + 1e-100
        tables[learned] = weights / np.bincount(rows, weights)[rows]
        answers[draw] = context.inference.under_tables(factors, context.evidence, tables)
    bounds = np.quantile(answers, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return {node.name: bounds[:, factors.slices[node.id]] for node in context.network.discrete_nodes}


def _dirichlet(table: Table) -> Floats:
    """Parameters around each row's numbers, as firm as its data and its prior. Zeros if it was never learned."""
    if table.counts is None:
        return np.zeros(table.sizes)
    cases = (table.counts if table.effective is None else table.effective).sum(axis=-1, keepdims=True)
    if table.smoothing is None:  # one case for each state, which under the Laplace correction gives the posterior
        return np.maximum(table.values * (cases + table.sizes[-1]), _LEAST_COUNT)
    return table.values * (cases + table.smoothing)
