"""Entropy and conditional mutual information (Cover and Thomas 2006), in nats, of probabilities or of counts."""

import math

import numpy as np

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.model.arrays import Floats


def entropy(probabilities: Floats) -> float:
    """Of any array that sums to 1."""
    return float(-(positive := probabilities[probabilities > 0]) @ np.log(positive))


def mutual_information(joint: Floats) -> float:
    """Between the last two axes, given any before them. Of counts it is that times their sum: half of G²."""
    *_, rows, columns = joint.shape
    cells = np.array(np.moveaxis(joint.reshape(-1, rows, columns), 0, -1), np.float64, order="C")
    return information_sum(cells.reshape(-1), rows, columns, cells.shape[-1], np.empty(rows + columns))


@kernel
def information_sum(joint: Floats, rows: int, columns: int, strata: int, margins: Floats) -> float:
    """The same for a flat array of rows × columns × strata. `margins` is room for rows + columns numbers."""
    information = 0.0
    for stratum in range(strata):
        total = 0.0
        for row in range(rows):
            across = 0.0
            for column in range(columns):
                cell, down = joint[np.uint64((row * columns + column) * strata + stratum)], np.uint64(rows + column)
                across, margins[down] = across + cell, cell + (margins[down] if row else 0.0)
            margins[np.uint64(row)], total = across, total + across
        for row in range(rows):
            for column in range(columns):
                cell = joint[np.uint64((row * columns + column) * strata + stratum)]
                if cell > 0:  # two ratios, since a product of tiny probabilities would underflow
                    ratio = cell / margins[np.uint64(row)] * (total / margins[np.uint64(rows + column)])
                    information += cell * math.log(ratio)
    return information
