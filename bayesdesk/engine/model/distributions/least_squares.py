"""Linear regression from second moments, by Gauss-Jordan elimination."""

import numpy as np

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.model.arrays import Floats

COLLINEAR = 1e-12  # a standardised variable with less variance left than this adds nothing to a regression
LEAST_VARIANCE = 1e-10  # as a part of the column's own, so that a constant group still has a density


@kernel
def least_squares(moments: Floats, centres: Floats, scales: Floats) -> Floats:
    """A Gaussian's rows, in the columns' own units. A parent that repeats earlier ones gets no weight."""
    last = moments.shape[1] - 1
    rows, means = np.zeros((len(moments), last + 1)), np.zeros((last + 1, last + 1))
    for at in range(len(moments)):
        for i in range(last + 1):
            for j in range(last + 1):
                means[i, j] = moments[at, i, j] / max(moments[at, 0, 0], 1e-300)
        for pivot in range(last):
            square = means[pivot, pivot]
            for j in range(pivot, last + 1):
                means[pivot, j] = means[pivot, j] / square if square > COLLINEAR else 0.0
            for i in range(last + 1):
                factor = means[i, pivot] * (i != pivot)
                for j in range(pivot, last + 1):
                    means[i, j] -= factor * means[pivot, j]
        rows[at, 0] = centres[-1] + means[0, last] * scales[-1]
        for parent in range(1, last):
            rows[at, parent] = means[parent, last] * scales[-1] / scales[parent - 1]
            rows[at, 0] -= rows[at, parent] * centres[parent - 1]
        rows[at, last] = max(means[last, last], LEAST_VARIANCE) * scales[-1] ** 2
    return rows
