"""Runs a search method, with blanks drawn for it."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bayesdesk.engine.learning.structure.chow_liu import chow_liu
from bayesdesk.engine.learning.structure.exact_search import check_size, is_quick, optimum
from bayesdesk.engine.learning.structure.gaussian_order_search import gaussian_orders, straight_start
from bayesdesk.engine.learning.structure.hill_climbing import hill_climb, tabu
from bayesdesk.engine.learning.structure.method_names import METHOD_TITLES
from bayesdesk.engine.learning.structure.name_order import in_name_order
from bayesdesk.engine.learning.structure.order_search import search_orders
from bayesdesk.engine.learning.structure.pc import pc_stable
from bayesdesk.engine.learning.structure.problem import Problem, matrix_of
from bayesdesk.engine.learning.structure.run import Run
from bayesdesk.engine.learning.structure.scores.discretised_numbers import MeasuredScores
from bayesdesk.engine.learning.structure.scores.family_cache import total_score
from bayesdesk.engine.learning.structure.scores.gaussian import GaussianScores
from bayesdesk.engine.learning.structure.structural_em import Method, StructuralEm
from bayesdesk.engine.learning.structure.table_size_limit import trimmed
from bayesdesk.engine.learning.structure.trail import Trail, renumbered
from bayesdesk.engine.model.arrays import Flags
from bayesdesk.engine.model.network import Arc
from bayesdesk.engine.progress import Progress, Stopped, Update
from bayesdesk.engine.seeds import generators
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import listed

BY_OWN_RULE = ("chow-liu", "pc")  # they do not seek the best score, so a better one does not overrule them
_LEAST_COST = 0.5  # of an arc, below which nearly all are kept, and the search for linear models has no scale
# Columns in ranges: from the first number on, a search starts from straight lines; past the second it then only climbs.
_FEWEST_STARTED, _MOST_REORDERED = 10, 60


@dataclass(frozen=True)
class Found:
    """The result is step `step` of the trail. With blanks, its score is of the observed data or of a draw."""

    trail: Trail
    step: int
    stopped: bool
    optimal: bool
    left_out: frozenset[Arc] = frozenset()  # arcs that the numbers support, but that their tables have no room for

    @property
    def arcs(self) -> frozenset[Arc]:
        return self.trail.arcs_at(self.step)

    @property
    def score(self) -> float:
        return self.trail.moves[self.step].score


def auto(run: Run) -> Flags:
    problem, numbers = run.problem, run.scorer.numbers
    if is_quick(run):
        return optimum(run)
    if problem.score.penalty + problem.score.arc_cost < _LEAST_COST:
        return search_orders(run)
    if isinstance(numbers, GaussianScores) and not len(problem.cases.codes):
        return gaussian_orders(run, numbers.numbers)
    if not isinstance(numbers, MeasuredScores) or len(problem.cases.measured) < _FEWEST_STARTED:
        return search_orders(run)
    start = straight_start(run, numbers)
    is_wide = len(problem.cases.measured) > _MOST_REORDERED and run.deadline is None
    return hill_climb(run, start) if is_wide else search_orders(run, start)


def check_method(method: str) -> None:
    if method not in METHOD_TITLES:
        raise BayesDeskError(
            tr(
                "“{method}” is not a search method. Choose {methods}.",
                method=method,
                methods=listed(METHOD_TITLES, "or"),
            )
        )


def with_significance(problem: Problem, method: str, level: float | None) -> Problem:
    """None keeps the default."""
    if level is None:
        return problem
    if method != "pc":
        raise BayesDeskError(tr("Only the pc search has a significance level."))
    if not 0 < level < 1:
        raise BayesDeskError(
            tr("The significance level must be above 0 and below 1, such as 0.05, and not {level:g}.", level=level)
        )
    return replace(problem, significance=level)


def explorer(method: str) -> Method:
    """What structural EM searches each cycle's draw with, on the way to this method's result."""
    return _named(method) if method in ("hill-climb", "tabu") else auto


def _named(method: str) -> Method:
    return {
        "auto": auto,
        "hill-climb": hill_climb,
        "tabu": tabu,
        "chow-liu": chow_liu,
        "pc": pc_stable,
        "exact": optimum,
    }[method]


def search(problem: Problem, method: str, seed: int, progress: Progress, seconds: float | None = None) -> Found:
    """If `progress` stops the work, the best graph so far is returned."""
    check_method(method)
    if seconds is not None and not (0 < seconds < math.inf and method == "auto"):
        raise BayesDeskError(
            tr("Only the auto search can be given more time, and that must be more than zero seconds.")
        )
    if method == "exact":
        check_size(problem)
    if method != "pc":
        return _search(problem, method, seed, progress, None if seconds is None else time.monotonic() + seconds)
    ordered, ids = in_name_order(problem)
    found = _search(ordered, method, seed, lambda update: progress(Update(update.text, update.fraction)), None)
    return replace(found, trail=found.trail.changed(ids=ids), left_out=renumbered(found.left_out, ids))


def _search(problem: Problem, method: str, seed: int, progress: Progress, deadline: float | None) -> Found:
    searching, drawing = generators(seed, 2)
    if problem.cases.complete:
        run = Run(problem, searching, progress, deadline)
        with suppress(Stopped):
            _named(method)(run)
            return _result(run, stopped=False)
        return _result(run, stopped=True)
    em, settled = StructuralEm(problem, drawing, progress), False
    with suppress(Stopped):
        em.converge(explorer(method), deadline)
        settled = True
    keep_own = method in BY_OWN_RULE
    if not settled and (keep_own or not em.drawn.cases.complete):
        raise Stopped
    run = Run(em.drawn, searching, progress, deadline)
    with suppress(Stopped):
        if settled:
            _named(method)(run)
            return _judged(run, em, keep_own)
    if not keep_own:
        run.reach(em.arcs)
    return _result(run, stopped=True)


def _judged(run: Run, em: StructuralEm, keep_own: bool) -> Found:
    """The better of the method's graph and EM's, with the trail shifted to end at the observed-data score."""
    arcs = matrix_of(run.problem.nodes, run.trail.arcs_at(len(run.trail.moves) - 1))
    score = em.score if em.is_judged else partial(total_score, run.scorer)
    if not keep_own:
        run.reach(arcs := em.confirmed(min(arcs, em.arcs, key=score)))
    shift = score(arcs) - run.trail.moves[-1].score
    found = replace(_result(run, stopped=False), optimal=False)
    return replace(found, trail=found.trail.changed(shift)) if math.isfinite(shift) else found


def _result(run: Run, stopped: bool) -> Found:
    if not run.trail.moves:
        raise Stopped
    step, left_out = trimmed(run, run.trail.best if stopped else len(run.trail.moves) - 1)
    return Found(run.trail, step, stopped, run.optimal and not stopped and not left_out, left_out)
