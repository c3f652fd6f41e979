"""Parameter sensitivity analysis (Kjærulff and van der Gaag 2000), from two propagations.

When an entry changes, the rest of its row keeps its proportions. P(findings) is then linear in the entry, with a slope
that the posterior of its cell gives away. So is P(state, findings), and the posterior is their ratio.
"""

from dataclasses import dataclass

import numpy as np

from bayesdesk.engine.analysis.query_context import QueryContext
from bayesdesk.engine.inference.factors import Factors, decomposed_factors
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

DEFAULT_ODDS = 2.0


@dataclass(frozen=True)
class ParameterSensitivity:
    """The target's probability is `low` when this entry's odds are divided, and `high` when they are multiplied.

    `row` and `column` are its place in the CPT editor. `derivative` is that of the probability by the entry.
    """

    name: str
    row: int
    column: int
    text: str
    value: float
    derivative: float
    low: float
    high: float


@dataclass(frozen=True)
class Tornado:
    probability: float
    entries: list[ParameterSensitivity]


def tornado(context: QueryContext, target: int, state: int, odds: float, most: int, progress: Progress) -> Tornado:
    """The `most` entries that move P(target = state) furthest. Those of 0 and 1 are definitions, and stay."""
    if not 1 < odds < 1e12:
        raise BayesDeskError(tr("The factor on the odds must be above 1."))
    node, factors = context.discrete_target(target), context.network.derived(decomposed_factors)
    probability = float(context.beliefs().of(target)[state])
    if probability == 0:
        return Tornado(0.0, [])
    values, rows = factors.flat_tables, factors.row_of_cells
    rest, entries = np.bincount(rows, values)[rows] - values, np.bincount(rows, values > 0)[rows]
    # A row of two entries has one number to it: the smaller, which has more digits, or of two halves the first.
    cells = np.flatnonzero((values > 0) & (rest > 0) & ((entries > 2) | (values <= 0.5)))
    cells = cells[(entries[cells] > 2) | (np.diff(rows[cells], prepend=-1) > 0)]
    masses = []
    for done, evidence in enumerate((context.evidence, context.with_state(node, state))):
        progress(Update(tr("Differentiating"), done / 2))
        own = context.inference.cell_posteriors(factors, evidence)
        masses.append((own[cells], (np.bincount(rows, own)[rows] - own)[cells]))
    value, other = values[cells], rest[cells]

    def moved(factor: float) -> Floats:
        scale = 1 / (value * factor + other)
        below, above = (1 + own * (factor * scale - 1) + others * (scale - 1) for own, others in masses)
        return np.minimum(probability * above / below, 1.0)

    low, high = moved(1 / odds), moved(odds)
    below, above = (own / value - others / other for own, others in masses)
    swings, found = np.abs(high - low), []
    for at in np.argsort(-swings, kind="stable")[:most].tolist():
        if swings[at] > 1e-12 * probability:
            figures = (value[at], probability * (above[at] - below[at]), low[at], high[at])
            found.append(ParameterSensitivity(*_named(factors, int(cells[at])), *map(float, figures)))
    return Tornado(probability, found)


def _named(factors: Factors, cell: int) -> tuple[str, int, int, str]:
    variable = int(np.searchsorted(factors.table_starts, cell, "right")) - 1
    table_node = factors.decomposed.nodes[factors.ids[variable]]
    row, column = divmod(cell - int(factors.table_starts[variable]), table_node.size)
    owner, first_row = factors.auxiliaries.get(table_node.id, (table_node.id, 0))
    node, parents = factors.network.nodes[owner], [factors.network.nodes[parent] for parent in table_node.parents]
    states = np.unravel_index(row, [parent.size for parent in parents]) if parents else ()
    findings = ", ".join(f"{parent.title} = {parent.states[at]}" for parent, at in zip(parents, states))
    given = node.discrete.describe_condition(findings)
    text = f"P({node.title} = {node.states[column]}{' | ' * bool(given)}{given})"
    return node.name, (first_row or 0) + row, column, text
