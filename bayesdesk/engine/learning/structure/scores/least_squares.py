"""Least squares of a normal score on curves in other columns, by the sweep operator (Goodnight 1979)."""

import math

import numpy as np

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.model.arrays import Floats, Integers

_LEAST_VARIANCE = 1e-5  # about what rounding to levels leaves


@kernel
def _sweep(moments: Floats, pivot: int) -> bool:
    """Regress all the rest on this term too, unless it adds nothing new."""
    square = moments[pivot, pivot]
    if square < 1e-7:
        return False
    for column in range(len(moments)):
        moments[pivot, column] /= square
    for row in range(len(moments)):
        factor = moments[row, pivot]
        for column in range(len(moments) if row != pivot else 0):
            moments[row, column] -= factor * moments[pivot, column]
    return True


@kernel
def group_sums(
    levels: Integers, terms: Floats, shares: Floats, own: int, lines: Integers, groups: Integers, count: int
) -> tuple[Floats, Floats]:
    """Each group's share of the rows, and its sums of every term of these lines and then of line `own`'s score."""
    width = terms.shape[2]
    totals, sums = np.zeros(count), np.zeros((count, len(lines) * width + 1))
    for row in range(len(groups)):
        group, share = groups[row], shares[row]
        totals[group] += share
        sums[group, len(lines) * width] += share * terms[own, levels[own, row], 0]
        for at in range(len(lines)):
            line = lines[at]
            for term in range(width):
                sums[group, np.uint64(at * width + term)] += share * terms[line, levels[line, row], term]
    return totals, sums


@kernel
def fit_curves(
    products: Floats, lengths: Integers, width: int, own: int, lines: Integers, shares: Floats, sums: Floats,
    total: float, penalty: float,
) -> tuple[float, int, float, Floats, Floats]:  # fmt: skip
    """The change in misfit, the number of terms, the variance that is left, the intercepts and the slopes.

    `shares` and `sums` are those of the groups. One group needs no sums, as the terms are centred.
    """
    last = len(lines) * width
    places, moments = np.zeros(last + 1, np.int64), np.zeros((last + 1, last + 1))
    for at in range(last + 1):
        places[at] = lines[at // width] * width + at % width if at < last else own * width
    for i in range(last + 1):
        for j in range(last + 1):
            moments[i, j] = products[places[i], places[j]]
    for group in range(len(shares)):
        for i in range(sums.shape[1]):
            mean = sums[group, i] / (shares[group] + 1e-300)
            for j in range(last + 1):
                moments[i, j] -= mean * sums[group, j]

    # Every parent has its straight line. Each in turn then gets the curves that pay, given all that is in so far.
    used, paid, trial = np.zeros(last), len(lines), np.zeros((width, width))
    for at in range(len(lines)):
        used[at * width] = _sweep(moments, at * width)
    for at in range(len(lines)):
        first, length, least = at * width, 1, np.inf
        for i in range(width):
            for j in range(width):
                trial[i, j] = moments[first + i if i else last, first + j if j else last]
        for term in range(lengths[lines[at]]):
            if term:
                _sweep(trial, term)
            cost = 0.5 * total * math.log(max(trial[0, 0], _LEAST_VARIANCE)) + penalty * term
            if cost < least:
                length, least = term + 1, cost
        for term in range(1, length):
            used[first + term] = _sweep(moments, first + term)
        paid += length - 1

    slopes, intercepts = np.zeros((len(lines), width, 1)), np.zeros((len(shares), 1))
    for at in range(last):
        slopes[at // width, at % width, 0] = moments[at, last] * used[at]
    for group in range(len(shares)):
        for at in range(sums.shape[1]):
            factor = -moments[at, last] * used[at] if at < last else 1.0
            intercepts[group, 0] += factor * sums[group, at] / (shares[group] + 1e-300)
    variance = max(moments[last, last], _LEAST_VARIANCE)
    return 0.5 * total * math.log(variance), paid, variance, intercepts, slopes
