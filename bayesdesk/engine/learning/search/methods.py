"""Runs a search method, with blanks drawn for it."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass
from pkgutil import resolve_name

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.search.gaussian_gains import GaussianScores
from bayesdesk.engine.learning.search.hill_climbing import hill_climb
from bayesdesk.engine.learning.search.linear_search import gaussian_orders, straight_start
from bayesdesk.engine.learning.search.measured_scores import MeasuredScores
from bayesdesk.engine.learning.search.method_names import METHODS
from bayesdesk.engine.learning.search.optimum import is_quick, optimum
from bayesdesk.engine.learning.search.orders import search_orders
from bayesdesk.engine.learning.search.problem import Problem
from bayesdesk.engine.learning.search.run import Run
from bayesdesk.engine.learning.search.trail import Trail
from bayesdesk.engine.learning.search.trimming import trimmed
from bayesdesk.engine.model.arrays import Flags
from bayesdesk.engine.model.network import Arc
from bayesdesk.engine.progress import Progress, Stopped, Update
from bayesdesk.engine.seeds import generators
from bayesdesk.engine.wording import listed

_FILLING_ROUNDS = 4
_LEAST_COST = 0.5  # of an arc, below which nearly all are kept, and the search for linear models has no scale
# Columns in ranges: from the first number on, a search starts from straight lines; past the second it then only climbs.
_FEWEST_STARTED, _MOST_REORDERED = 10, 60


@dataclass(frozen=True)
class Found:
    """The result is step `step` of the trail. Its score is on the data as the search saw it, with blanks drawn."""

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
    if method not in METHODS:
        raise BayesDeskError(f"“{method}” is not a search method. Choose {listed(METHODS, 'or')}.")


def search(problem: Problem, method: str, seed: int, progress: Progress, seconds: float | None = None) -> Found:
    """If `progress` stops the work, the best graph so far is returned."""
    check_method(method)
    if seconds is not None and not (0 < seconds < math.inf and method == "auto"):
        raise BayesDeskError("Only the auto search can be given more time, and that must be more than zero seconds.")
    deadline = None if seconds is None else time.monotonic() + seconds
    run = Run(completed(problem, seed, progress), generators(seed, 1)[0], progress, deadline)
    with suppress(Stopped):
        resolve_name(f"{__package__}.{METHODS[method][1]}")(run)
        step, left_out = trimmed(run, len(run.trail.moves) - 1)
        return Found(run.trail, step, False, run.optimal and problem.cases.complete and not left_out, left_out)
    if not run.trail.moves:
        raise Stopped
    step, left_out = trimmed(run, run.trail.best)
    return Found(run.trail, step, True, False, left_out)


def completed(problem: Problem, seed: int, progress: Progress) -> Problem:
    """Structural EM (Friedman 1997), with a draw for its E-step: blanks are drawn, arcs climbed, and so on in turn."""
    if problem.cases.complete:
        return problem
    generator, filled, arcs = generators(seed, 2)[1], problem, problem.start

    def quietly(update: Update) -> None:
        progress(Update("Finding a network to draw the blanks from"))

    blanks = max(problem.cases.is_blank(node).mean() for node in problem.nodes)
    for _ in range(min(1 + int(10 * blanks), _FILLING_ROUNDS) if problem.cases.measured else _FILLING_ROUNDS):
        filled = problem.filled(arcs, filled.cases, generator, quietly)
        arcs = hill_climb(Run(filled, generator, quietly), arcs)
    return problem.filled(arcs, filled.cases, generator, quietly)
