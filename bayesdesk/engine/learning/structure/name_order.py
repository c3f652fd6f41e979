"""Puts a problem's variables in the order of their names, so that nothing can depend on the order of the columns."""

from dataclasses import replace

import numpy as np

from bayesdesk.engine.learning.structure.problem import Problem
from bayesdesk.engine.model.network import Network


def in_name_order(problem: Problem) -> tuple[Problem, list[int]]:
    """With the nodes numbered anew from 0; and the former id of each."""
    listed, cases = list(problem.nodes), problem.cases
    places = sorted(range(len(listed)), key=lambda place: listed[place].name)
    nodes, ids = [listed[place] for place in places], [listed[place].id for place in places]
    kinds = [[at for at, node in enumerate(nodes) if node.continuous == kind] for kind in (False, True)]
    codes, numbers = ([cases.lines[ids[at]] for at in kind] for kind in kinds)
    cases = replace(
        cases,
        codes=cases.codes[codes],
        numbers=cases.numbers[numbers],
        lines={at: line for kind in kinds for line, at in enumerate(kind)},
        measured={at: cases.measured[node] for at, node in enumerate(ids) if node in cases.measured},
    )
    square = np.ix_(places, places)
    return replace(
        problem, nodes=Network(replace(node, id=at) for at, node in enumerate(nodes)), cases=cases,
        allowed=problem.allowed[square], required=problem.required[square], start=problem.start[square],
    ), ids  # fmt: skip
