"""Follows a recipe: raw cells in, a dataset out, with a note on everything that was decided."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from bayesdesk.engine.data.cells import CellColumn, Cells, looked_up, parse_numbers
from bayesdesk.engine.data.dataset import MISSING, Categories, Column, Dataset, Numbers, code_type, range_names
from bayesdesk.engine.data.recipe import ColumnRecipe, Recipe, Role
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.network import MAX_STATES
from bayesdesk.engine.wording import listed


def prepare(cells: Cells, recipe: Recipe, earlier: tuple[Recipe, Dataset] | None = None) -> Dataset:
    """`earlier` was made from the same cells, and lends the columns whose steps have not changed."""
    columns: list[Column] = []
    weights, notes = None, list(cells.notes)
    reusable = {}
    if earlier and earlier[0].missing_words == recipe.missing_words:
        reusable = {steps.name: steps for steps in earlier[0].columns if steps.name in earlier[1].columns}
    for column, steps in zip(cells.columns, recipe.columns, strict=True):
        notes += (f"{steps.name}: {remark}." for remark in remarks(column, steps))
        if earlier and reusable.get(steps.name) == steps:
            columns.append(earlier[1].columns[steps.name])
        elif steps.role.is_weight:
            weights = _weights(column, steps, recipe.missing_words)
        elif steps.role.is_number:
            values = numbers_of(column, steps, recipe.missing_words)
            columns.append(Numbers(steps.name, values, steps.cuts, steps.role == Role.GAUSSIAN, steps.typed_cuts))
        elif steps.role == Role.CATEGORY:
            columns.append(_categories(column, steps, recipe.missing_words))
    return Dataset(columns, len(cells), weights, notes, any(steps.role == Role.TALLY for steps in recipe.columns))


def remarks(column: CellColumn, steps: ColumnRecipe) -> list[str]:
    """What is done to a column that its user would not see from its name and values."""
    if steps.role == Role.IGNORED:
        return [f"left out, as {steps.reason}" if steps.reason else "left out"]
    found = [f"renamed from “{steps.heading}”"] * bool(steps.heading)
    if steps.role == Role.WEIGHT:
        found.append("the weight of each row")
    if steps.role == Role.TALLY:
        found.append("each row counts as this many cases")
    if steps.role == Role.RANGES:
        found.append(f"numbers, cut into the ranges {listed(range_names(steps.cuts))}")
    if steps.role.is_number and (example := unclear_number(column, steps.decimal_comma)):
        reading = parse_numbers(pa.array([example]), steps.decimal_comma)[0]
        found.append(f"“{example}” is read as {reading:.12g}")
    if steps.role.is_number and (code := _likely_missing_code(column, steps)):
        found.append(f"{code} lies far from the other values; if it stands for no answer, mark it as missing")
    if steps.missing:
        found.append(f"{listed(f'“{word}”' for word in steps.missing)} taken as missing")
    if steps.role == Role.CATEGORY:
        merged = defaultdict(list)
        for spelling, state in steps.renames.items():
            merged[state].append(f"“{spelling}”")
        if merged:
            found.append(listed((f"{', '.join(each)} read as “{state}”" for state, each in merged.items()), most=4))
        if cased := _differing_in_case(column, steps):
            found.append(f"{listed(cased)} differ only in letter case, and are kept apart")
    return found


def numbers_of(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> Floats:
    """Row by row. A word that the recipe does not list as missing is refused."""
    numbers = column.numbers(steps.decimal_comma)
    marked = parse_numbers(pa.array(steps.missing, pa.string()), steps.decimal_comma)
    missing = column.among(["", *missing_words, *steps.missing]) | np.isin(numbers, marked)
    if (words := np.isnan(numbers) & ~missing & (column.counts > 0)).any():
        row = int(words[column.codes].argmax())
        raise BayesDeskError(
            f"{steps.name} should hold numbers, but row {row + 1:,} has “{column.text(row)[:40]}”. "
            "Mark that as a missing value, or treat the column as categories."
        )
    return np.where(missing, np.nan, numbers).take(column.codes)


def _weights(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> Floats:
    weights = numbers_of(column, steps, missing_words)
    if not np.all(weights >= 0):
        row = int(np.argmin(weights >= 0))
        raise BayesDeskError(f"A weight must be zero or more, but row {row + 1:,} of {steps.name} is not.")
    if not weights.any():
        raise BayesDeskError(f"Every weight in {steps.name} is zero.")
    return weights


def _categories(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> Categories:
    present = (column.counts > 0) & ~column.among(["", *missing_words, *steps.missing])
    if present.sum() > MAX_STATES:
        raise BayesDeskError(f"{steps.name} has more than {MAX_STATES:,} different values, which is the limit.")
    found = [steps.state_of(spelling) for spelling in column.texts(present)]
    states = tuple(dict.fromkeys([*steps.order, *sorted_states(list(set(found)), steps.decimal_comma)]))
    if not states:
        raise BayesDeskError(f"{steps.name} has no values left. Leave the column out instead.")
    places = {state: place for place, state in enumerate(states)}
    codes = np.full(len(column.spellings), MISSING, code_type(len(states)))
    codes[present] = [places[state] for state in found]
    counts = np.bincount(codes[present], column.counts[present], len(states)).astype(np.intp)
    return Categories(steps.name, states, looked_up(codes, column.codes)).with_counts(counts)


def sorted_states(states: list[str], decimal_comma: bool) -> list[str]:
    """Numbers by value, then words by alphabet with any digits in them by value."""
    numbers = np.nan_to_num(parse_numbers(pa.array(states, pa.string()), decimal_comma), nan=np.inf)
    padded = (re.sub(r"\d+", lambda digits: digits[0].zfill(20), state.casefold()) for state in states)
    return [state for _, _, state in sorted(zip(numbers.tolist(), padded, states))]


def _differing_in_case(column: CellColumn, steps: ColumnRecipe) -> list[str]:
    groups = defaultdict(set)
    for spelling in column.texts(column.counts > 0):
        if spelling not in steps.missing:
            groups[steps.state_of(spelling).casefold()].add(steps.state_of(spelling))
    return [f"“{state}”" for group in groups.values() if len(group) > 1 for state in sorted(group)]


def unclear_number(column: CellColumn, decimal_comma: bool) -> str:
    """A number such as 1,234, or 1.234 taken for thousands, if nothing in the column shows what its mark means."""
    marks = ",." if decimal_comma else ","
    marked = [text for text in column.spellings[:1000].to_pylist() if any(mark in text for mark in marks)]
    unclear = marked and all(re.fullmatch(r"-?[1-9]\d{0,2}[,.]\d{3}", text) for text in marked)
    return marked[0] if unclear else ""


def _likely_missing_code(column: CellColumn, steps: ColumnRecipe) -> str:
    """Such as -99 or 999, when it is far beyond all other values."""
    numbers = column.numbers(steps.decimal_comma)
    for code in (-99, -999, -9999, 999, 9999):
        if str(code) not in steps.missing and (numbers == code).any():
            others = numbers[(numbers != code) & ~np.isnan(numbers)]
            if len(others) and (others * np.sign(code)).max() < abs(code) / 2:
                return str(code)
    return ""
