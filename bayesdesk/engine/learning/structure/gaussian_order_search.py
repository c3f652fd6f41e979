"""Runs the search over orders of `gaussian_order_kernels.py` on a problem's columns of numbers."""

import math
import time
from collections.abc import Callable

import numpy as np

from bayesdesk.engine.learning.structure.gaussian_order_kernels import (
    Graph,
    Linear,
    first_order,
    mend_all,
    perturb,
    settle,
)
from bayesdesk.engine.learning.structure.problem import with_legal_arcs
from bayesdesk.engine.learning.structure.run import SLICE_WORK, Run
from bayesdesk.engine.learning.structure.scores.discretised_numbers import MeasuredScores
from bayesdesk.engine.learning.structure.scores.gaussian import NumberData
from bayesdesk.engine.learning.structure.scores.partial_covariances import FACTORS
from bayesdesk.engine.model.arrays import Flags, Floats, Integers
from bayesdesk.engine.model.distributions.base import MAX_PARENTS
from bayesdesk.text.translation import tr

_REACH = 15.0  # with less, the first descent on a dense graph often ends far from the optimum
_PATIENCE = 0.15  # shuffling ends after this share of the first descent's work has brought nothing
_MOST_WORK = 1e11
_SLICE_WORK = 4 * SLICE_WORK  # a unit of this work is quicker


def gaussian_orders(run: Run, numbers: NumberData) -> Flags:
    """For a problem whose columns are all Gaussian."""
    problem, count = run.problem, len(numbers.scales)
    fixed = numbers.total * (np.log(numbers.scales).sum() + count * (1 + math.log(2 * math.pi)) / 2)
    fixed += 2 * problem.score.penalty * count

    def show(arcs: Flags, score: float) -> None:
        run.trail.reach(problem.arcs_of(arcs), float(fixed + score))

    most = min(problem.most_parents, max(math.ceil(numbers.total) - 4, 0))
    return _search(run, numbers.covariance, np.arange(count), most, run.deadline, show)


def straight_start(run: Run, measured: MeasuredScores) -> Flags:
    """The best arcs among the numbers if their normal scores were jointly normal: a start for the full score."""
    problem, scores = run.problem, measured.model.scores
    places = np.flatnonzero(scores.lines >= 0)
    run.reach(problem.start)
    most = min(problem.most_parents, int(math.log2(max(scores.total, 2))))
    found = np.argwhere(_search(run, scores.correlations, places, most, None, lambda *_: None))
    wishes = (*np.argwhere(problem.start).tolist(), *places[found].tolist())
    return with_legal_arcs(problem, ([(child, parent)] for child, parent in wishes), measured.may_try)


def _search(
    run: Run, covariance: Floats, places: Integers, most: int, deadline: float | None,
    show: Callable[[Flags, float], None],
) -> Flags:  # fmt: skip
    """Among the variables at these places. `show` is given each better graph and its score, less a constant."""
    problem, count = run.problem, len(places)
    rules = (problem.allowed, problem.required, problem.start)
    allowed, required, start = (each if count == len(each) else each[np.ix_(places, places)] for each in rules)
    cost = problem.score.penalty + problem.score.arc_cost
    linear = Linear(
        covariance, covariance.diagonal().copy(), allowed, required, problem.cases.total / 2 / cost, _REACH,
        np.zeros(1), run.generator.integers(1, 2**62, 1), np.full((2, MAX_PARENTS + 1), -1),
    )  # fmt: skip
    order, most = first_order(linear, start, allowed.sum(axis=1)), max(most, int(start.sum(axis=1).max()))
    parents, regressions = np.zeros((count + 2, most + 1), np.int64), np.empty((2, FACTORS + most + 1, count))
    for child in np.flatnonzero(start.any(axis=1)):
        own = np.flatnonzero(start[child])
        parents[child, : len(own) + 1] = len(own), *own
    graph = Graph(order, np.argsort(order), parents, np.zeros((count + 2, count), np.bool_), np.zeros(count + 2))
    everyone, best = np.ones(count, np.bool_), np.inf
    arcs = start

    def show_best() -> None:
        nonlocal arcs, best
        score = float(graph.scores[:count].sum())
        if score < best - 1e-3:
            children, at = np.nonzero(np.arange(most) < parents[:count, :1])
            arcs, best = np.zeros((count, count), np.bool_), score
            arcs[children, parents[children, at + 1]] = True
            show(arcs, cost * score)
        run.report(tr("Trying other orders"))

    def has_time() -> bool:
        return linear.work[0] < _MOST_WORK if deadline is None else time.monotonic() < deadline

    mend_all(linear, graph, everyone, regressions)
    show_best()
    while has_time():
        queued, before = everyone.copy(), best
        while not settle(linear, graph, queued, everyone, regressions, linear.work[0] + _SLICE_WORK) and has_time():
            show_best()
        show_best()
        if best > before - 0.5:
            break
    kept = Graph._make(array.copy() for array in graph)
    patience = _PATIENCE * linear.work[0] if deadline is None else np.inf
    end = linear.work[0] + patience
    while linear.work[0] < end and has_time():
        before = best
        perturb(linear, graph, kept, regressions, linear.work[0] + min(patience / 2, _SLICE_WORK))
        show_best()
        end = linear.work[0] + patience if best < before - 0.5 else end
    return arcs
