"""Follows a recipe: raw cells in, a dataset out, with a note on everything that was decided."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdesk.engine.data.cells import CellColumn, Cells, looked_up
from bayesdesk.engine.data.column_notes import remarks
from bayesdesk.engine.data.dataset import MISSING, Categories, Column, Dataset, Numbers, code_type
from bayesdesk.engine.data.missing_values import is_missing, is_present
from bayesdesk.engine.data.recipe import ColumnRecipe, Recipe, Role
from bayesdesk.engine.data.state_order import sorted_states
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.network import MAX_STATES
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr


def prepare(cells: Cells, recipe: Recipe, earlier: tuple[Recipe, Dataset] | None = None) -> Dataset:
    """The dataset that the recipe makes of the cells. Unchanged columns are shared with an `earlier` result."""
    columns: list[Column] = []
    weights, notes, words = None, list(cells.notes), recipe.missing_words
    lender, lent = earlier if earlier and earlier[0].missing_words == words else (recipe, Dataset([], 0))
    for column, steps, before in zip(cells.columns, recipe.columns, lender.columns, strict=True):
        notes += (f"{steps.name}: {remark}" for remark in remarks(column, steps, words))
        old = lent.columns.get(before.name)
        if old and before == steps:
            columns.append(old)
        elif steps.role.is_weight:
            weights = lent.weights if before == steps and lent.weights is not None else weights_of(column, steps, words)
        elif steps.role.is_number:
            is_read_alike = (before.missing, before.decimal_comma) == (steps.missing, steps.decimal_comma)
            values = old.values if isinstance(old, Numbers) and is_read_alike else numbers_of(column, steps, words)
            gaussian, whole = steps.role == Role.GAUSSIAN, steps.whole_numbers
            columns.append(Numbers(steps.name, values, steps.cuts, gaussian, steps.typed_cuts, whole, column.label))
        elif steps.role == Role.CATEGORY:
            columns.append(_categories(column, steps, words, old))
    return Dataset(columns, len(cells), weights, notes, any(steps.role == Role.TALLY for steps in recipe.columns))


def numbers_of(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> Floats:
    """Each row's number, or NaN. A word that the recipe does not list as missing is refused."""
    numbers, missing = column.readings(steps.decimal_comma), is_missing(column, steps, missing_words)
    if (words := np.isnan(numbers) & ~missing & (column.counts > 0)).any():
        row = int(words[column.codes].argmax())
        raise BayesDeskError(
            tr(
                "{column} should hold numbers, but row {row:,} has “{text}”. Mark that as a missing "
                "value, or treat the column as categories.",
                column=steps.name,
                row=row + 1,
                text=column.text(row)[:40],
            )
        )
    return np.where(missing, np.nan, numbers).take(column.codes)


def weights_of(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> Floats:
    weights = numbers_of(column, steps, missing_words)
    if not np.all(weights >= 0):
        row = int(np.argmin(weights >= 0))
        raise BayesDeskError(
            tr("A weight must be zero or more, but row {row:,} of {column} is not.", row=row + 1, column=steps.name)
        )
    if not weights.any():
        raise BayesDeskError(tr("Every weight in {column} is zero.", column=steps.name))
    return weights


def _categories(
    column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str], old: Column | None
) -> Categories:
    present = is_present(column, steps, missing_words)
    if present.sum() > MAX_STATES:
        raise BayesDeskError(
            tr(
                "{column} has more than {limit:,} different values, which is the limit.",
                column=steps.name,
                limit=MAX_STATES,
            )
        )
    found = [steps.state_of(spelling) for spelling in column.texts(present)]
    listed = (state for state in steps.order if state not in missing_words or state in found)
    states = tuple(dict.fromkeys([*listed, *sorted_states(list(set(found)), steps.decimal_comma)]))
    if not states:
        raise BayesDeskError(tr("{column} has no values left. Leave the column out instead.", column=steps.name))
    places = {state: place for place, state in enumerate(states)}
    table = np.full(len(column.spellings), MISSING, code_type(len(states)))
    table[present] = [places[state] for state in found]
    counts = np.bincount(table[present], column.counts[present], len(states)).astype(np.intp)
    made = Categories(steps.name, states, looked_up(table, column.codes), steps.decimal_comma, column.label)
    if isinstance(old, Categories) and np.array_equal(old.codes, made.codes):
        made = replace(made, codes=old.codes)
    return made.with_counts(counts)
