"""Counts of the joint states of a few columns."""

import math
from collections.abc import Sequence

import numpy as np

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.model.arrays import Floats, Integers

BLOCK = 4096
_LANES = 4  # copies of a small table, so that rows of one cell do not wait for each other's additions


def count(codes: Integers, lines: Sequence[int], sizes: Sequence[int], weights: Floats | None = None) -> Floats:
    """The contingency table of these lines of `codes`, an axis for each. Rows missing in any are not counted."""
    counts = np.zeros(math.prod(sizes))
    weighed = np.empty(0) if weights is None else weights
    add_counts(codes, np.array(lines, np.int64), np.array(sizes, np.int64), weighed, np.empty(BLOCK, np.int32), counts)
    return counts.reshape(sizes)


@kernel
def fill_cells(codes: Integers, lines: Integers, sizes: Integers, start: int, length: int, cells: Integers) -> None:
    """The cell of each row from `start` on, or -1 if any of these lines is missing in it."""
    for row in range(length):
        cells[row] = 0
    for axis in range(len(lines)):
        column, size = codes[lines[axis], start : start + length], np.int32(sizes[axis])
        for row in range(length):
            cells[row] = -1 if (cells[row] < 0) | (column[row] < 0) else cells[row] * size + column[row]


@kernel
def add_counts(
    codes: Integers, lines: Integers, sizes: Integers, weights: Floats, cells: Integers, counts: Floats
) -> None:
    lanes = _LANES if 8 * _LANES * len(counts) < codes.shape[1] else 1
    sums = np.zeros(lanes * len(counts)) if lanes > 1 else counts
    for start in range(0, codes.shape[1], BLOCK):
        length = min(BLOCK, codes.shape[1] - start)
        fill_cells(codes, lines, sizes, start, length, cells)
        for row in range(length):
            if cells[row] >= 0:
                at = np.uint32(cells[row] * lanes + (row & (lanes - 1)))
                sums[at] += weights[start + row] if len(weights) else 1.0
    for place in range(len(sums) if lanes > 1 else 0):
        counts[place // _LANES] += sums[place]
