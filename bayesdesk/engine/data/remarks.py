"""Says what a recipe does to a column that its user would not see from its name and values."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bayesdesk.engine.data.cells import CellColumn
from bayesdesk.engine.data.dataset import range_names
from bayesdesk.engine.data.missing_values import is_missing, outlying_codes
from bayesdesk.engine.data.recipe import MISSING_WORDS, ColumnRecipe, Reason, Role
from bayesdesk.engine.model.arrays import Flags
from bayesdesk.engine.numerals import read_number
from bayesdesk.engine.wording import counted, listed
from bayesdesk.text.translation import tr

_EITHER_WAY = re.compile(r"[-+]?\W?[1-9]\d{0,2}[,.]\d{3} ?\W?")
_LEFT_OUT = {
    None: tr("left out"),
    Reason.EMPTY: tr("left out, as it is empty"),
    Reason.MARKED: tr("left out, as the file marks it as no variable"),
    Reason.ID: tr("left out, as it looks like an id"),
    Reason.DATES: tr("left out, as it holds dates or times"),
    Reason.CODE: tr("left out, as it looks like a code or an id"),
    Reason.FREE_TEXT: tr("left out, as it looks like free text or an id"),
}


def remarks(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> list[str]:
    if steps.role == Role.IGNORED:
        return [_LEFT_OUT[steps.reason]]
    found = [f"renamed from “{steps.heading}”"] * bool(steps.heading)
    missing = is_missing(column, steps, missing_words) & (column.counts > 0)
    present = (column.counts > 0) & ~missing
    if steps.role == Role.WEIGHT:
        found.append("the weight of each row")
    if steps.role == Role.TALLY:
        found.append("each row counts as this many cases")
    if steps.role == Role.RANGES:
        found.append(f"numbers, cut into the ranges {listed(range_names(steps.cuts, steps.whole_numbers))}")
    if steps.role.is_number and (example := unclear_number(column, steps.decimal_comma)):
        found.append(f"“{example}” is read as {read_number(example, steps.decimal_comma):.12g}")
    if steps.role.is_number and (bounds := present & np.isnan(column.numbers(steps.decimal_comma))).any():
        first = column.readings(steps.decimal_comma)[bounds][0]
        found.append(f"{_with_rows(column, bounds)} taken as past a limit: “{column.texts(bounds)[0]}” is {first:.6g}")
    if words := _with_rows(column, missing):
        found.append(f"{words} taken as missing")
    if doubtful := doubtful_values(column, steps, present):
        kept = _with_rows(column, column.among(doubtful))
        found.append(f"{kept} taken as a value; mark it as missing if it stands for no answer")
    if steps.role == Role.CATEGORY:
        merged = defaultdict(list)
        for spelling, state in steps.renames.items():
            merged[state].append(f"“{spelling}”" if spelling else "blanks")
        if merged:
            found.append(listed((f"{', '.join(each)} read as “{state}”" for state, each in merged.items()), most=4))
        if cased := _differing_in_case(column.texts(present), steps):
            found.append(f"{listed(cased)} differ only in letter case, and are kept apart")
    return found


def _with_rows(column: CellColumn, chosen: Flags) -> str:
    if not chosen.any():
        return ""
    pairs = zip(column.texts(chosen), column.counts[chosen].tolist())
    return listed(f"“{text[:40]}” ({counted(rows, 'row')})" for text, rows in pairs if text)


def doubtful_values(column: CellColumn, steps: ColumnRecipe, present: Flags) -> list[str]:
    """Values that could also stand for no answer, and on which neither the file nor the user has spoken."""
    doubtful = column.among([*MISSING_WORDS, *outlying_codes(column, steps.decimal_comma)]) & present
    return [text for text in column.texts(doubtful) if text not in (*steps.kept, *column.literal)]


def _differing_in_case(spellings: list[str], steps: ColumnRecipe) -> list[str]:
    groups = defaultdict(set)
    for state in map(steps.state_of, spellings):
        groups[state.casefold()].add(state)
    return [f"“{state}”" for group in groups.values() if len(group) > 1 for state in sorted(group)]


def unclear_number(column: CellColumn, decimal_comma: bool) -> str:
    """A number such as 1,234, or 1.234 taken for thousands, if nothing in the column shows what its mark means."""
    marks = ",." if decimal_comma else ","
    if not any(map(column.holds, marks)):
        return ""
    marked = [text for text in column.spellings[:1000].to_pylist() if any(map(text.__contains__, marks))]
    marked = [text for text in marked if text.strip(marks)]
    return marked[0] if marked and all(map(_EITHER_WAY.fullmatch, marked)) else ""
