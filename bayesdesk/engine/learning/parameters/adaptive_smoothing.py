"""Adaptive smoothing: an empirical-Bayes Dirichlet prior for one table (after MacKay and Peto 1995).

Each row is pulled towards the node's mean row, as strongly as the Dirichlet-multinomial marginal
likelihood suggests. It also borrows a few cases from neighbouring rows that look the same, since a parent often
matters in some contexts only (Boutilier, Friedman, Goldszmidt and Koller 1996). Neighbours differ in one parent.
"""

import math

import numpy as np

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.model.arrays import Floats, Integers

_STRENGTHS = 2.0 ** np.arange(-7.0, 8.0)  # in cases for each state, so 1 is as strong as Laplace
_NEGLIGIBLE = 7.0  # nats below the best strength
_TIE_ODDS = 3.0 ** np.arange(-4.0, 3.0)  # that a row is the same as one of its neighbours
_MOST_BORROWED = 20.0  # cases from one neighbour, so that a row with much data keeps its frequencies
_SMALL_TABLE = 32  # rows, which are then all neighbours
_MOST_JUDGED = 2000  # rows that choose the strength
_MOST_COMPARED = 2**20  # cells of neighbours: past this, rows borrow nothing


def adaptive_prior(counts: Floats) -> tuple[Floats, float]:
    """Pseudo-counts in the shape of `counts`, and how many cases the pull towards the mean row is worth."""
    rows = np.array(counts, np.float64, order="C").reshape(-1, counts.shape[-1])
    pseudo = np.empty_like(rows)
    parent_sizes = (len(rows),) if len(rows) <= _SMALL_TABLE else counts.shape[:-1]
    strength = _fill_prior(rows, np.array(parent_sizes, np.int64), pseudo)
    return pseudo.reshape(counts.shape), strength


@kernel
def _fill_prior(counts: Floats, parent_sizes: Integers, pseudo: Floats) -> float:
    size, filled, found = counts.shape[1], np.empty(len(counts), np.int64), 0
    for row in range(len(counts)):
        if counts[row].sum() > 1e-6:
            filled[found] = row
            found += 1
    filled, strength, mean = filled[:found], float(size), np.ones(size)
    for _ in range(2):
        _fill_means(counts, filled, strength, mean, pseudo)
        strength = _strength(counts, filled, pseudo)
    for state in range(size):
        pseudo[:, state] = strength * mean[state] / mean.sum()
    each = parent_sizes.sum() - len(parent_sizes)
    if 0 < found * each * size <= _MOST_COMPARED:
        _borrow(counts, _neighbours(filled, parent_sizes, each), filled, pseudo)
    return strength


@kernel
def _votes(count: float, pseudo: float) -> float:
    """What a cell says about the mean row. It grows as the count's logarithm, so that no full row outvotes the rest."""
    return count if count <= 1 else 1 + pseudo * math.log((pseudo + count - 0.5) / (pseudo + 0.5))


@kernel
def _fill_means(counts: Floats, filled: Integers, strength: float, mean: Floats, means: Floats) -> None:
    """Update the unscaled `mean` row, and give each filled row the mean of the others, by which to judge it."""
    size, scale = len(mean), strength / mean.sum()
    pseudo = np.empty(size)
    for state in range(size):
        pseudo[state], mean[state] = scale * mean[state], 1.0
        for row in filled:
            mean[state] += _votes(counts[row, state], pseudo[state])
    for row in filled:
        total = 0.0
        for state in range(size):
            means[row, state] = mean[state] - _votes(counts[row, state], pseudo[state])
            total += means[row, state]
        for state in range(size):
            means[row, state] /= total


@kernel
def _strength(counts: Floats, filled: Integers, means: Floats) -> float:
    """Its prior is lognormal around Laplace's, which decides where there are few rows."""
    logs, middle = np.full(len(_STRENGTHS), -np.inf), len(_STRENGTHS) // 2
    for step in range(-1, 2, 2):  # outwards, until the weights no longer count
        at = middle - (step < 0)
        while 0 <= at < len(logs):
            strength, logs[at] = _STRENGTHS[at] * counts.shape[1], -0.5 * math.log(_STRENGTHS[at]) ** 2
            for place in range(0, len(filled), 1 + len(filled) // _MOST_JUDGED):
                logs[at] += _log_marginal(counts, filled[place], means, strength, filled[place], 0.0)
            at = -1 if logs[at] < logs.max() - _NEGLIGIBLE and logs[at] < logs[at - step] else at + step
    return _posterior_mean(_STRENGTHS, logs) * counts.shape[1]


@kernel
def _log_marginal(counts: Floats, row: int, pseudo: Floats, scale: float, other: int, share: float) -> float:
    """ln P(a row's cases), under a Dirichlet of its scaled pseudo-counts plus a share of another row's counts."""
    found = firmness = cases = 0.0
    for state in range(counts.shape[1]):
        before, count = scale * pseudo[row, state] + share * counts[other, state], counts[row, state]
        firmness, cases = firmness + before, cases + count
        if count > 0:
            found += math.log(before) if count == 1 else math.lgamma(before + count) - math.lgamma(before)
    return found + math.lgamma(firmness) - math.lgamma(firmness + cases)


@kernel
def _posterior_mean(values: Floats, logs: Floats) -> float:
    """The geometric mean of the values, weighted by the exponentials of `logs`."""
    peak, total, moment = logs.max(), 0.0, 0.0
    for at in range(len(values)):
        weight = math.exp(logs[at] - peak)
        total, moment = total + weight, moment + weight * math.log(values[at])
    return math.exp(moment / total)


@kernel
def _neighbours(rows: Integers, parent_sizes: Integers, each: int) -> Integers:
    """For each of these rows, those that differ from it in one parent."""
    found = np.empty((len(rows), each), np.int64)
    for at in range(len(rows)):
        stride, place = 1, 0
        for size in parent_sizes[::-1]:
            state = rows[at] // stride % size
            for step in range(1, size):
                found[at, place] = rows[at] + ((state + step) % size - state) * stride
                place += 1
            stride *= size
    return found


@kernel
def _borrow(counts: Floats, neighbours: Integers, filled: Integers, pseudo: Floats) -> None:
    """Each filled row lends cases to its neighbours, by the probability that they have its distribution."""
    each = neighbours.shape[1]
    totals, alone, ratios = np.zeros(len(counts)), np.zeros(len(counts)), np.ones(neighbours.shape)
    support, firmness = np.zeros(len(counts)), pseudo[0].sum()
    for row in filled:
        totals[row], alone[row], support[row] = counts[row].sum(), _log_marginal(counts, row, pseudo, 1.0, row, 0.0), 1
    for at in range(len(filled)):
        for place in range(each):
            row = neighbours[at, place]
            if totals[row] > 0:
                tied = _log_marginal(counts, row, pseudo, 1.0, filled[at], 1.0)
                ratios[at, place] = math.exp(min(tied - alone[row], 50.0))
                support[row] += (ratios[at, place] - 1) / each
    logs = np.zeros(len(_TIE_ODDS))
    for at in range(len(logs)):
        for row in filled:  # halved, since each pair is seen from both ends
            logs[at] += 0.5 * math.log((1 + _TIE_ODDS[at] * support[row]) / (1 + _TIE_ODDS[at]))
    prior_odds = _posterior_mean(_TIE_ODDS, logs) / each
    for at in range(len(filled)):
        for place in range(each):
            lender, row, odds = filled[at], neighbours[at, place], prior_odds * ratios[at, place]
            # The share that moves the row as far as averaging over "the same" and "different" would.
            own = totals[row] + firmness
            share = min(odds * own / (own * (1 + odds) + totals[lender]), _MOST_BORROWED / totals[lender])
            for state in range(counts.shape[1]):
                pseudo[row, state] += share * counts[lender, state]
