"""The ranges that a column of numbers gets when nobody has chosen them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdesk.engine.data.cells import CellColumn, Cells
from bayesdesk.engine.data.dataset import in_cases
from bayesdesk.engine.data.discretising import quantile_cuts, supported_bins
from bayesdesk.engine.data.missing_values import is_missing
from bayesdesk.engine.data.preparing import weights_of
from bayesdesk.engine.data.recipe import ColumnRecipe, Recipe, Role
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.text.numerals import read_bound


def row_weights(cells: Cells, recipe: Recipe) -> Floats | None:
    """Each row's weight as a number of cases, or None if no column holds weights."""
    for column, steps in zip(cells.columns, recipe.columns):
        if steps.role.is_weight:
            return in_cases(weights_of(column, steps, recipe.missing_words), steps.role == Role.TALLY)
    return None


def with_default_cuts(
    column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str], weights: Floats | None
) -> ColumnRecipe:
    """Ranges with equally many cases, and as many of them as the cases support."""
    values = np.where(is_missing(column, steps, missing_words), np.nan, column.readings(steps.decimal_comma))
    cases = np.where(
        np.isnan(values), 0, column.counts if weights is None else np.bincount(column.codes, weights, len(values))
    )
    cuts = quantile_cuts(values, supported_bins(float(cases.sum())), cases)
    is_bound = np.isnan(column.numbers(steps.decimal_comma))
    for text in column.texts((cases > 0) & is_bound, most=20):
        below, limit = read_bound(text, steps.decimal_comma) or (False, np.nan)
        if below:  # the range below 0.4 would not be said to hold <0.5
            cuts = tuple(sorted({limit if limit / 2 < cut < limit else cut for cut in cuts}))
    plain = values[(cases > 0) & ~is_bound]
    return replace(steps, cuts=cuts, typed_cuts=False, whole_numbers=bool(np.all(plain == np.round(plain))))


def with_cuts_following(cells: Cells, before: Recipe, after: Recipe) -> Recipe:
    """Default cuts are made again where the weights, or the reading of their column, have changed."""

    def reading(steps: ColumnRecipe) -> object:
        return steps.role.is_weight and steps.role, steps.missing, steps.decimal_comma

    pairs = list(zip(before.columns, after.columns))
    reweighted = any(reading(old) != reading(new) for old, new in pairs if old.role.is_weight or new.role.is_weight)
    if all(reading(old) == reading(new) for old, new in pairs):
        return after
    old_weights, new_weights, columns = row_weights(cells, before), row_weights(cells, after), []
    for column, (old, new) in zip(cells.columns, pairs):
        is_affected = new.cuts and new.cuts == old.cuts and not new.typed_cuts
        is_affected = is_affected and (reweighted or reading(old) != reading(new))
        if is_affected and with_default_cuts(column, old, before.missing_words, old_weights).cuts == old.cuts:
            new = with_default_cuts(column, new, after.missing_words, new_weights)
        columns.append(new)
    return replace(after, columns=tuple(columns))
