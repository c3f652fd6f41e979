"""A user's changes to a recipe: another role, other cuts, or another reading of a spelling."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesdesk.engine.data.cells import CellColumn, Cells
from bayesdesk.engine.data.column_notes import doubtful_values, unclear_number
from bayesdesk.engine.data.default_cuts import row_weights, with_default_cuts
from bayesdesk.engine.data.discretising import check_bins
from bayesdesk.engine.data.missing_values import is_missing, is_present
from bayesdesk.engine.data.recipe import ColumnRecipe, Recipe, Role
from bayesdesk.engine.data.state_order import sorted_states
from bayesdesk.engine.data.type_detection import MOST_STRAY_WORDS
from bayesdesk.engine.model.network import MAX_STATES
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.numerals import read_number
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import suggestion

_MOST_OFFERS = 3


def with_role(cells: Cells, recipe: Recipe, name: str, role: Role) -> Recipe:
    """The recipe with another role for a column. Words in one that is to be numbers are listed as missing."""
    names = [steps.name for steps in recipe.columns]
    if name not in names:
        raise BayesDeskError(
            tr("There is no column called “{column}”.{suggestion}", column=name, suggestion=suggestion(name, names))
        )
    column, steps = cells.columns[names.index(name)], replace(recipe.column(name), role=role, reason=None)
    present = is_present(column, steps, recipe.missing_words)
    if role == Role.CATEGORY and present.sum() > MAX_STATES:
        raise BayesDeskError(
            tr(
                "{column} has {count:,} different values, and the limit is {limit:,} states.",
                column=name,
                count=present.sum(),
                limit=MAX_STATES,
            )
        )
    if role.is_weight:  # a weight of 999 is no code
        steps = steps.with_missing([word for word in steps.missing if not read_number(word) >= 0])
    if role.is_number:
        words = present & np.isnan(column.readings(steps.decimal_comma))
        if words.sum() > MOST_STRAY_WORDS or words.sum() == present.sum():
            example = [tr("It holds “{text}”, for one.", text=text[:40]) for text in column.texts(words, most=1)]
            raise BayesDeskError(" ".join([tr("{column} is not a column of numbers.", column=name), *example]))
        renames = {old: new for old, new in steps.renames.items() if old}
        steps = replace(steps, missing=(*steps.missing, *filter(None, column.texts(words))), renames=renames)
        if not steps.cuts and not role.is_weight:
            weights = row_weights(cells, recipe.with_column(steps))
            steps = with_default_cuts(column, steps, recipe.missing_words, weights)
    return recipe.with_column(steps)


def with_typed_cuts(steps: ColumnRecipe, cuts: Sequence[float]) -> ColumnRecipe:
    if not all(abs(cut) < 1e100 for cut in cuts):
        raise BayesDeskError(tr("The cuts of {column} must be numbers between -1e100 and 1e100.", column=steps.name))
    check_bins(max(len(set(cuts)) + 1, 2))
    return replace(steps, cuts=tuple(sorted(set(map(float, cuts)))), typed_cuts=True)


def other_readings(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> dict[str, ColumnRecipe]:
    """The other ways to read a column's spellings, each under the words that offer it."""
    offers: dict[str, ColumnRecipe] = {}
    if steps.role == Role.IGNORED:
        return offers
    missing = is_missing(column, steps, missing_words) & (column.counts > 0)
    present = (column.counts > 0) & ~missing
    taken = [word for word in column.texts(missing) if word in steps.missing and word not in missing_words]
    if steps.role.is_number:
        taken = [word for word in taken if not math.isnan(read_number(word, steps.decimal_comma))]
    for word in taken[:_MOST_OFFERS]:
        others = [each for each in steps.missing if each != word]
        offers[tr("Keep “{word}” as a value", word=word[:20])] = steps.with_missing(others)
    for word in doubtful_values(column, steps, present)[:_MOST_OFFERS]:
        offers[tr("Take “{word}” as missing", word=word)] = steps.with_missing([*steps.missing, word])
    if steps.role == Role.CATEGORY:
        offers |= _other_spellings(column, steps, column.texts(present))
    if steps.role.is_number and (example := unclear_number(column, steps.decimal_comma)):
        other = replace(steps, decimal_comma=not steps.decimal_comma)
        offers[tr("Read {text} as {number:.12g}", text=example, number=read_number(example, other.decimal_comma))] = (
            other
        )
    return offers


def _other_spellings(column: CellColumn, steps: ColumnRecipe, present: list[str]) -> dict[str, ColumnRecipe]:
    offers = {}
    if steps.renames:
        # Listing them as states is what keeps them apart when the recipe is replayed.
        order = column.declared or tuple(sorted_states(list(filter(None, present)), steps.decimal_comma))
        offers[tr("Keep every spelling apart")] = replace(steps, renames={}, order=order)
    merged, commonest = steps, dict[str, str]()
    for at in np.argsort(-column.counts, kind="stable"):
        state = steps.state_of(column.spellings[at].as_py())
        if commonest.setdefault(state.casefold(), state) != state:
            merged = merged.renamed(state, commonest[state.casefold()])
    if merged != steps:
        offers[tr("Merge letter cases")] = merged
    if len(present) == 1 and present != ["no"] and column.counts[column.among([""])].any():  # a box to tick
        offers[tr("Read blanks as “no”")] = replace(steps, renames={**steps.renames, "": "no"})
    return offers
