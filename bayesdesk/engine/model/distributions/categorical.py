"""Kernels that draw from categorical distributions, by inverting the cumulative sum."""

import numpy as np

from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.model.arrays import Floats, Integers


@kernel
def pick(weights: Floats, start: np.uint64, count: np.uint64, uniform: float) -> np.uint64:
    """A place among `count` weights, each with the chance of its share. One of weight zero is never picked."""
    total = 0.0
    for at in range(count):
        total += weights[start + at]
    target, running, place = uniform * total, 0.0, np.uint64(0)
    for at in range(count):
        running += weights[start + at]
        place += np.uint64(running <= target)
    return place


@kernel
def draw_states(table: Floats, size: int, rows: Integers, uniforms: Floats) -> Integers:
    """A state for each case, from its row of a flat table with `size` columns."""
    states = np.empty(len(rows), np.int32)
    for case in range(len(rows)):
        states[case] = pick(table, np.uint64(rows[case] * size), np.uint64(size), uniforms[case])
    return states
