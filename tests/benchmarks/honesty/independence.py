"""How often PC's tests reject X ⊥ Y | the rest when it is true, over 1,000 seeds."""

import numpy as np

from bayesdesk.engine.data.matching import column_network
from bayesdesk.engine.learning.structure.independence_tests import IndependenceTests
from bayesdesk.engine.learning.structure.problem import pose
from bayesdesk.engine.model.graph.knowledge import Knowledge
from tests.benchmarks.harness import bound
from tests.graphs import table


def _states(values, *cuts):
    return np.searchsorted(cuts, values)


# From four lines of standard normal noise.
NULLS = {
    "categories": lambda x, y, z, w: table(
        X=_states(x + z.round(), -1, 1), Y=_states(y + z.round(), -1, 0, 1), Z=(z.round() - z.round().min()).astype(int)
    ),
    "rare categories": lambda x, y, z, w: table(X=_states(x, 1, 2), Y=_states(y, 1, 1.5), Z=_states(z, 0, 1)),
    "Gaussian": lambda x, y, z, w: table(True, X=x + 2 * z + w, Y=y + 2 * z - w, Z=z, W=w),
    "straight numbers": lambda x, y, z, w: table(X=x + 2 * z + w, Y=y + 2 * z + w, Z=z, W=w),
    "skewed numbers": lambda x, y, z, w: table(X=np.exp(x + 2 * z), Y=np.exp(y + 2 * z), Z=np.exp(z)),
    "curved numbers": lambda x, y, z, w: table(X=x + z**2, Y=y + z**2, Z=z),
    "uneven variances": lambda x, y, z, w: table(X=x * np.exp(z / 2), Y=y * np.exp(z / 2), Z=z),
    "categories given a number": lambda x, y, z, w: table(X=_states(x + 2 * z, -1, 1), Y=_states(y + 2 * z, 0), Z=z),
    "categories given a Gaussian": lambda x, y, z, w: table(
        True, X=_states(x + 2 * z, 1), Y=_states(y + 2 * z, 0), Z=z
    ),
    "rare categories given a number": lambda x, y, z, w: table(X=_states(x, 1.5), Y=_states(y, 1.5), Z=z),
    "numbers given a category": lambda x, y, z, w: table(X=x + 2 * (z > 0), Y=y + 2 * (z > 0), Z=_states(z, 0, 1)),
    "mixed": lambda x, y, z, w: table(X=_states(x + z + (w > 0), 0, 1), Y=y + z + (w > 0), Z=z, W=_states(w, 0)),
}


def p_values(name, rows, seeds):
    found = []
    for seed in range(seeds):
        data = NULLS[name](*np.random.default_rng(seed).normal(size=(4, rows)))
        tests = IndependenceTests(pose(column_network(data), data, "ebic", Knowledge()))
        found.append(tests.test(0, 1, tuple(range(2, len(data.names)))).p_value)
    return np.array(found)


def false_positive_rate(name, rows, level, seeds):
    return np.mean(p_values(name, rows, seeds) <= level)


def run():
    for name in NULLS:
        for rows in (300, 5000):
            found = p_values(name, rows, 1000)
            bound(f"{name}, {rows:,} rows, level 0.01", np.mean(found <= 0.01), 0.02)
            bound(f"{name}, {rows:,} rows, level 0.05", np.mean(found <= 0.05), 0.07)
