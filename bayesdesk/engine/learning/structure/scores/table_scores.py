"""Structure scores. Lower is better, and a network's score is the sum of its families'."""

import math

import numpy as np

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.learning.structure.scores.registry import Score
from bayesdesk.engine.model.arrays import Floats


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
