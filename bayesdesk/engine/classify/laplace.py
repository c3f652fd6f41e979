"""The Laplace correction: a pseudo-count for every state, so that none is estimated as impossible."""

import numpy as np

from bayesdesk.engine.kernels import inlined
from bayesdesk.engine.model.arrays import Floats


@inlined
def smooth(cells: Floats, start: int, states: int, pseudo: float, totals: Floats) -> None:
    """Turn the states × classes counts from `start` on into P(state | class). With nothing to go by, it is uniform.

    `totals` is room for a number for each class.
    """
    classes = np.uint64(len(totals))
    for label in range(classes):
        total = pseudo * states
        for state in range(states):
            total += cells[np.uint64(start + state * len(totals)) + label]
        totals[label] = total
    for first in range(start, start + states * len(totals), len(totals)):
        for label in range(classes):
            at = np.uint64(first) + label
            cells[at] = (cells[at] + pseudo) / totals[label] if totals[label] > 0 else 1 / states
