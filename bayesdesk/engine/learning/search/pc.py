"""PC-stable (Colombo and Maathuis 2014): edges go by tests of independence, and what is left gets directions."""

import math
from itertools import combinations

import numpy as np

from bayesdesk.engine.data.counting import count
from bayesdesk.engine.learning.search.orienting import oriented
from bayesdesk.engine.learning.search.problem import Problem
from bayesdesk.engine.learning.search.run import Run
from bayesdesk.engine.model.arrays import Flags, Floats

SIGNIFICANCE = 0.01
_MOST_GIVEN = 4
_ROWS_PER_CELL = 2  # with fewer, a test could not find a dependence, so it is not made

Separators = dict[frozenset[int], tuple[int, ...]]


def pc_stable(run: Run) -> Flags:
    problem = run.problem
    problem.need_states("PC")
    run.reach(problem.required)
    joined, separators = _skeleton(run)
    edges = [(a, b) for a, b in np.argwhere(np.tril(joined)).tolist()]
    edges.sort(key=lambda edge: -g_test(_counts(problem, edge[0], edge[1], ()))[0])
    arcs = oriented(problem, joined, _directions(problem, joined, separators), edges)
    run.reach(arcs)
    return arcs


def g_test(counts: Floats) -> tuple[float, float]:
    """The statistic and p-value for independence of the last two axes, in each layer of the first."""
    rows, columns = counts.sum(axis=2, keepdims=True), counts.sum(axis=1, keepdims=True)
    seen, totals = counts > 0, np.maximum(rows.sum(axis=1, keepdims=True), 1e-300)
    statistic = max(2 * float(counts[seen] @ np.log(counts[seen] / (rows * columns / totals)[seen])), 0.0)
    freedom = len(counts) * (counts.shape[1] - 1) * (counts.shape[2] - 1)
    return statistic, chi_square_tail(statistic, freedom)


def chi_square_tail(statistic: float, freedom: int) -> float:
    if not statistic or not freedom:
        return 1.0
    half = statistic / 2
    steps = (math.exp(a * math.log(half) - half - math.lgamma(a + 1)) for a in np.arange(freedom % 2 / 2, freedom / 2))
    return math.erfc(math.sqrt(half)) * (freedom % 2) + sum(steps)


def _counts(problem: Problem, a: int, b: int, given: tuple[int, ...]) -> Floats:
    sizes = [problem.sizes[variable] for variable in (*given, a, b)]
    return count(problem.cases.codes, [*given, a, b], sizes, problem.cases.weights).reshape(-1, *sizes[-2:])


def _skeleton(run: Run) -> tuple[Flags, Separators]:
    problem = run.problem
    joined, separators = problem.allowed | problem.allowed.T | problem.required | problem.required.T, {}
    for depth in range(_MOST_GIVEN + 1):
        neighbours = [np.flatnonzero(row).tolist() for row in joined]  # fixed for the round, so the order is no matter
        edges = np.argwhere(np.tril(joined) & ~problem.required & ~problem.required.T).tolist()
        for done, (a, b) in enumerate(edges):
            sets = (
                each
                for one, other in ((a, b), (b, a))
                for each in combinations([n for n in neighbours[one] if n != other], depth)
            )
            for given in dict.fromkeys(sets) if depth < 2 else sets:
                run.report(f"Testing pairs, given {depth}", done / len(edges))
                cells = math.prod(problem.sizes[variable] for variable in (*given, a, b))
                testable = not depth or cells * _ROWS_PER_CELL <= min(problem.cases.total, 2**22)
                if testable and g_test(_counts(problem, a, b, given))[1] > SIGNIFICANCE:
                    joined[a, b] = joined[b, a] = False
                    separators[frozenset((a, b))] = given
                    break
    return joined, separators


def _directions(problem: Problem, joined: Flags, separators: Separators) -> Flags:
    """Those that knowledge gives, and then those of V-structures that contradict none before them."""
    directed = joined & (problem.required | (problem.allowed & ~problem.allowed.T))
    for middle, row in enumerate(joined):
        for ends in combinations(np.flatnonzero(row).tolist(), 2):
            if middle not in separators.get(frozenset(ends), (middle,)) and not directed[ends, middle].any():
                directed[middle, ends] = True
    return directed
