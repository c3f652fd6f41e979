"""Cuts a search's result down to tables that the data can fill."""

import numpy as np

from bayesdesk.engine.learning.structure.problem import matrix_of
from bayesdesk.engine.learning.structure.run import Run
from bayesdesk.engine.learning.structure.scores.family_cache import family_gains
from bayesdesk.engine.model.network import Arc


def trimmed(run: Run, step: int) -> tuple[int, frozenset[Arc]]:
    """The trail's step with the result, and the arcs dropped for it: of each table too large, the weakest parents."""
    problem = run.problem
    if not problem.cases.measured:
        return step, frozenset()
    found = matrix_of(problem.nodes, run.trail.arcs_at(step))
    arcs = found.copy()
    for child, parents in enumerate(arcs):
        while not problem.has_room(parents, child) and (optional := parents & problem.allowed[child]).any():
            parents[np.where(optional, family_gains(run.scorer, child, parents), -np.inf).argmax()] = False
    if np.array_equal(arcs, found):
        return step, frozenset()
    run.reach(arcs)
    return len(run.trail.moves) - 1, problem.arcs_of(found & ~arcs)
