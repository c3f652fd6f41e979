"""Scores a continuous node's family with each other variable added to it or taken from it."""

import math
from typing import NamedTuple

import numpy as np

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.learning.regression import LEAST_VARIANCE
from bayesdesk.engine.model.arrays import Flags, Floats, Integers

_MOST_CONFIGURATIONS = 4096


class NumberData(NamedTuple):
    """Variable v is line `lines[v]` of `values`, standardised from a deviation of `scales`; -1 if it is discrete."""

    lines: Integers
    values: Floats
    scales: Floats


def number_data(lines: list[int], numbers: Floats) -> NumberData:
    scales = np.where((deviations := numbers.std(axis=1)) > 0, deviations, 1.0)
    values = np.ascontiguousarray((numbers - numbers.mean(axis=1, keepdims=True)) / scales[:, None])
    return NumberData(np.array(lines, np.int64), values, scales)


@kernel
def _score(
    numbers: NumberData, starts: Integers, rows: Integers, weights: Floats, penalty: float, child: int, parents: Flags
) -> tuple[float, bool]:
    """The score, and whether each combination of the discrete parents has no rows or enough for a variance."""
    lines, discrete = np.empty(len(parents) + 1, np.int64), np.empty(len(parents), np.int64)
    width, depth, configurations = 1, 0, 1
    for variable in range(len(parents)):
        if parents[variable] and numbers.lines[variable] >= 0:
            lines[width - 1], width = numbers.lines[variable], width + 1
        elif parents[variable]:
            discrete[depth], depth = variable, depth + 1
            configurations *= starts[variable + 1] - starts[variable]
            if configurations > _MOST_CONFIGURATIONS:
                return 1e30, False
    lines[width - 1], width = numbers.lines[child], width + 1
    moments, point, values = np.zeros((configurations, width, width)), np.ones(width), numbers.values
    for row in range(len(rows)):
        at, weight = 0, weights[row] if len(weights) else 1.0
        for axis in range(depth):
            at = at * (starts[discrete[axis] + 1] - starts[discrete[axis]]) + rows[row, discrete[axis]]
        for i in range(1, width):
            point[i] = values[lines[i - 1], row]
        for i in range(width):
            for j in range(i + 1):
                moments[at, i, j] += weight * point[i] * point[j]
    total, enough = penalty * configurations * width, True
    for sums in moments:
        count = sums[0, 0]
        for pivot in range(width - 1):  # elimination leaves the residual sum of squares in the last corner
            for i in range(pivot + 1, width if sums[pivot, pivot] > 1e-13 * count else 0):
                for j in range(pivot + 1, i + 1):
                    sums[i, j] -= sums[i, pivot] * sums[j, pivot] / sums[pivot, pivot]
        if count > 0:
            variance = max(sums[-1, -1] / count, LEAST_VARIANCE) * numbers.scales[numbers.lines[child]] ** 2
            total += 0.5 * count * (math.log(2 * math.pi * variance) + 1)
            enough &= count > width + 1
    return total, enough


@kernel
def gaussian_gains(
    numbers: NumberData, starts: Integers, rows: Integers, weights: Floats, penalty: float, child: int, parents: Flags,
    gains: Floats,
) -> float:  # fmt: skip
    """Return the family's score, and fill in how much it falls if each variable is added to or taken from it."""
    present = _score(numbers, starts, rows, weights, penalty, child, parents)[0]
    for variable in range(len(gains)):
        parents[variable] = not parents[variable]
        changed, enough = _score(numbers, starts, rows, weights, penalty, child, parents)
        parents[variable] = not parents[variable]
        gains[variable] = present - changed if variable != child and (enough or parents[variable]) else -np.inf
    return present
