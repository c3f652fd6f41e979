"""Draws blanks where numbers are judged, by importance resampling within Gibbs sampling.

A number drawn given only its neighbours' ranges would weaken its ties to them, and arcs would be learned round it. So
a blank is offered the values of other rows, and takes them as the families that are fitted to the numbers allow.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from bayesdesk.engine.data.matching import Cases
from bayesdesk.engine.learning.structure.scores.additive_model import AdditiveModel
from bayesdesk.engine.learning.structure.scores.discretised_numbers import MeasuredScores
from bayesdesk.engine.learning.structure.scores.family_cache import Parents
from bayesdesk.engine.model.arrays import Flags, Floats, Integers, normalised
from bayesdesk.engine.model.network import Network

_OFFERS = 12
_ANYTHING = 1e-3  # the share of a table's row that is spread as the column is, so that no state is ruled out

# Given each member's rows, the log of how much likelier the child's value is with these parents than in general.
Lift = Callable[[Callable[[int], Integers]], Floats]


def with_donated(nodes: Network, cases: Cases, donors: Mapping[int, Integers]) -> Cases:
    """`donors` gives, for the variables at some places, the row whose value each row takes."""
    measured, listed = dict(cases.measured), list(nodes)
    filled = replace(cases, codes=cases.codes.copy(), numbers=cases.numbers.copy(), measured=measured)
    for place, rows in donors.items():
        node = listed[place]
        line = filled.values(node)
        line[:] = 0 if cases.is_blank(node).all() else line[rows]
        if node.id in measured:
            measured[node.id] = np.nan_to_num(measured[node.id][rows])
    return filled


def any_donors(count: int, blanks: Mapping[int, Integers], generator: np.random.Generator) -> dict[int, Integers]:
    """For each variable with blank rows, donors drawn from the rows that show it."""
    donors = {variable: np.arange(count) for variable in blanks}
    for variable, rows in blanks.items():
        if len(rows) < count:
            donors[variable][rows] = generator.choice(np.delete(donors[variable], rows), len(rows))
    return donors


def likely_donors(
    scores: MeasuredScores, arcs: Flags, blanks: Mapping[int, Integers], generator: np.random.Generator
) -> dict[int, Integers]:
    """The same under these arcs, for blanks that hold an earlier draw."""
    shares = scores.model.scores.shares
    has_blanks = np.isin(np.arange(len(arcs)), list(blanks))
    touched = np.flatnonzero((arcs & (has_blanks | has_blanks[:, None])).any(axis=1))
    lifts = {child: _lift(scores, child, tuple(np.flatnonzero(arcs[child]).tolist())) for child in touched.tolist()}
    donors = {variable: np.arange(len(shares)) for variable in blanks}

    def rows_of(variable: int, offers: Integers, member: int) -> Integers:
        if member == variable:
            return offers
        return donors[member][offers[0]] if member in donors else offers[0]  # one line stands for every offer

    for variable, rows in blanks.items():
        # Choosing among the present value and the offers in proportion to their lifts leaves the posterior as it is.
        offers = np.vstack([rows, generator.choice(len(shares), (_OFFERS, len(rows)), p=shares)])
        logs = generator.gumbel(size=offers.size).reshape(offers.shape)
        for child in sorted(lifts.keys() & {variable, *np.flatnonzero(arcs[:, variable]).tolist()}):
            logs += lifts[child](partial(rows_of, variable, offers))
        donors[variable][rows] = offers[logs.argmax(axis=0), np.arange(len(rows))]
    return donors


def _lift(scores: MeasuredScores, child: int, parents: Parents) -> Lift:
    model, normal = scores.model, scores.model.scores
    size, own, weights = model.sizes[child], model.codes[child], normal.shares * normal.total
    general = np.bincount(own, normal.shares, size) + 1e-300
    if not (scores.is_regressed(child, parents) if size > 1 else normal.normal[child]):
        cells = _combinations(model, (*parents, child), lambda _: np.arange(len(own)))
        counts = np.bincount(cells, weights, int(np.prod([model.sizes[each] for each in (*parents, child)])))
        table = np.log(normalised(counts.reshape(-1, size) + general) / general).ravel()
        return lambda rows_of: table[_combinations(model, (*parents, child), rows_of)]

    fit = model.fit(child, parents)
    categories = tuple(parent for parent in parents if normal.lines[parent] < 0)
    # A combination of categories that no row has borrows the commonest one's intercepts.
    groups = np.zeros(len(own), np.int64) if fit.groups is None else fit.groups
    group_of = np.full(int(np.prod([model.sizes[each] for each in categories])), np.bincount(groups).argmax())
    if categories:
        group_of[_combinations(model, categories, lambda _: np.arange(len(own)))] = groups

    def lift(rows_of: Callable[[int], Integers]) -> Floats:
        rows = rows_of(child)
        levels = [
            normal.levels[normal.lines[parent], rows_of(parent)] for parent in parents if parent not in categories
        ]
        predicted = model.predictions(fit, levels, group_of[_combinations(model, categories, rows_of)])
        if normal.normal[child]:
            score = normal.terms[normal.lines[child], normal.levels[normal.lines[child], rows], 0]
            return 0.5 * (score**2 - (score - predicted[..., 0]) ** 2 / fit.variance)
        chances = normalised(np.exp(predicted - predicted.max(axis=-1, keepdims=True)))
        starts = np.arange(0, chances.size, size).reshape(chances.shape[:-1])
        return np.log(chances.take(starts + own[rows]) / general[own[rows]] + _ANYTHING)

    return lift


def _combinations(model: AdditiveModel, members: Parents, rows_of: Callable[[int], Integers]) -> Integers:
    cells = np.zeros(1, np.int64)
    for member in members:
        cells = cells * model.sizes[member] + model.codes[member, rows_of(member)]
    return cells
