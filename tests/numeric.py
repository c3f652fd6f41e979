"""Simulated columns of numbers, alone or among categories, whose true arcs are known."""

import numpy as np

from bayesdesk.engine.data.dataset import Categories, Dataset, Numbers
from bayesdesk.engine.data.discretising import quantile_cuts

CHAIN, FORK, COLLIDER = {"XY", "YZ"}, {"XY", "XZ"}, {"XZ", "YZ"}


def table(columns, ranges=4, weights=None):
    """Whole numbers become categories. Other numbers get so many ranges, or with none are Gaussian."""
    made = [
        Numbers(name, values, quantile_cuts(values, ranges) if ranges else (), gaussian=not ranges)
        if values.dtype.kind == "f"
        else Categories(name, tuple(map(str, range(int(values.max()) + 1))), values.astype(np.int8))
        for name, values in columns.items()
    ]
    return Dataset(made, len(next(iter(columns.values()))), weights)


def edges(arcs):
    return {"".join(sorted(arc)) for arc in arcs}


def triples(rows, seed):
    """By name, the columns X, Y and Z, and their true edges."""
    rng = np.random.default_rng(seed)

    def noisy(values, spread=0.5):
        return values + spread * rng.normal(size=rows)

    def coin(logits):
        return logits + rng.logistic(size=rows) > 0

    x, other, group = rng.normal(size=rows), rng.normal(size=rows), rng.integers(3, size=rows)
    y, square, switch, shifted = noisy(0.9 * x, 0.436), noisy(x**2), coin(2 * x), noisy(1.5 * group, 1)
    z, gain, tail = noisy(0.9 * y, 0.436), np.maximum(y - 1, 0), np.exp(x) + rng.exponential(size=rows)
    wild = np.where(rng.random(rows) < 0.002, 1e9, y)
    found = {
        "straight chain": (x, y, z, CHAIN),
        "straight fork": (x, y, noisy(x), FORK),
        "straight collider": (x, other, noisy(x + other), COLLIDER),
        "skewed collider": (np.exp(x), other, noisy(np.exp(x) + other), COLLIDER),
        "U-shaped collider": (x, other, noisy(x**2 + other), COLLIDER),
        "exponentials of a chain": (np.exp(x), np.exp(y), np.exp(z), CHAIN),
        "chain with skewed noise": (np.exp(x), tail, tail + rng.exponential(size=rows), CHAIN),
        "U-shaped chain": (x, square, noisy(square), CHAIN),
        "U-shaped fork": (x, square, noisy(x**2), FORK),
        "wavy chain": (x, y, noisy(np.sin(2 * y), 0.3), CHAIN),
        "rounded chain": (x.round(1), y.round(1), noisy(y.round(1)).round(1), CHAIN),
        "chain through a point mass": (x, gain, noisy(2 * gain), CHAIN),
        "chain to a point mass": (x, y, np.maximum(z - 1, 0), CHAIN),
        "chain with outliers": (np.where(rng.random(rows) < 0.002, -1e9, x), wild, z, CHAIN),
        "number, number, category": (x, y, coin(2 * y), CHAIN),
        "number, category, number": (x, switch, noisy(2.0 * switch, 1), CHAIN),
        "category, number, number": (group, shifted, noisy(shifted), CHAIN),
        "category, number, category": (group, shifted, coin(2 * shifted - 3), CHAIN),
        "number, category, category": (x, switch, coin(3.0 * switch - 1), CHAIN),
        "fork from a category": (group, shifted, noisy(2.0 * group, 1), FORK),
        "fork to categories": (x, switch, np.digitize(noisy(x), [-0.5, 0.5]), FORK),
        "collider at a category": (x, other, coin(2 * x + 2 * other), COLLIDER),
    }
    return {name: (dict(zip("XYZ", each)), each[3]) for name, each in found.items()}


def linear_network(count, degree, shape, rows, seed):
    """Columns in a shuffled order, and the edges as sets of two names. `degree` is the mean number of neighbours.

    The shape is "random" (Erdős and Rényi), or scale-free with "hubs" that are parents or "sinks" that are children.
    """
    rng = np.random.default_rng([seed, count, degree])
    arcs, ties = np.tril(rng.random((count, count)) < degree / (count - 1), -1) & (shape == "random"), np.ones(count)
    for child in range(1, count * (shape != "random")):
        parents = rng.choice(child, min(child, degree // 2), replace=False, p=ties[:child] / ties[:child].sum())
        arcs[child, parents] = True
        ties[parents] += 1
        ties[child] += len(parents)
    arcs = arcs.T[::-1, ::-1] if shape == "sinks" else arcs
    slopes = arcs * rng.uniform(0.25, 1, arcs.shape) * rng.choice([-1, 1], arcs.shape)
    values = np.zeros((count, rows))
    for child in range(count):
        values[child] = slopes[child] @ values + rng.normal(0, np.sqrt(rng.uniform(0.5, 2)), rows)
    columns = {f"x{at}": values[at] / values[at].std() for at in rng.permutation(count)}
    return columns, {frozenset((f"x{a}", f"x{b}")) for a, b in np.argwhere(arcs)}


def skeleton(network):
    return set(map(frozenset, network.arcs))
