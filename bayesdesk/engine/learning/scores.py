"""Structure scores. Lower is better, and a network's score is the sum of its families'."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.wording import listed


class Score(NamedTuple):
    """penalty × free parameters − log-likelihood or, with a Dirichlet prior, minus the log marginal likelihood.

    The prior puts `cell_prior` in each cell of a table, and spreads `table_prior` over all of them.
    """

    penalty: float = 0.0
    cell_prior: float = 0.0
    table_prior: float = 0.0

    @property
    def is_bayesian(self) -> bool:
        return self.cell_prior + self.table_prior > 0


SCORES = {
    "bic": lambda rows: Score(penalty=0.5 * math.log(max(rows, 1))),
    "aic": lambda rows: Score(penalty=1.0),
    "none": lambda rows: Score(),
    "bdeu": lambda rows: Score(table_prior=1.0),
    "k2": lambda rows: Score(cell_prior=1.0),
}


def named_score(name: str | float, rows: float) -> Score:
    """A number stands for that penalty per free parameter."""
    if isinstance(name, Real) and 0 <= float(name) < math.inf:
        return Score(penalty=float(name))
    if str(name).lower() not in SCORES:
        raise BayesDeskError(f"“{name}” is not a score. Choose {listed(SCORES, 'or')}, or give a penalty of 0 or more.")
    return SCORES[str(name).lower()](rows)


@kernel
def cell_prior(score: Score, cells: float) -> float:
    return score.cell_prior + score.table_prior / cells


@kernel
def count_term(count: float, prior: float) -> float:
    """What a count adds to a score: once for each row's total, and negated for each cell."""
    if count <= 0:
        return 0.0
    return math.lgamma(count + prior) - math.lgamma(prior) if prior > 0 else count * math.log(count)


@kernel
def family_score(score: Score, counts: Floats) -> float:
    """`counts` has a row per configuration of the parents."""
    rows, size = counts.shape
    prior, total = cell_prior(score, float(rows * size)), score.penalty * rows * (size - 1)
    for row in range(rows):
        seen = 0.0
        for state in range(size):
            seen += counts[row, state]
            total -= count_term(counts[row, state], prior)
        total += count_term(seen, prior * size)
    return total


def table_score(score: Score, counts: Floats) -> float:
    return family_score(score, np.array(counts).reshape(-1, counts.shape[-1]))
