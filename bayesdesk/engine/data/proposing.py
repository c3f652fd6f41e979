"""The default recipe: what each column of a file most likely is."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from bayesdesk.engine.data.cells import CellColumn, Cells, parse_numbers
from bayesdesk.engine.data.discretising import quantile_cuts
from bayesdesk.engine.data.preparing import numbers_of, sorted_states, unclear_number
from bayesdesk.engine.data.recipe import MISSING_WORDS, WEIGHT_HEADINGS, ColumnRecipe, Recipe, Role
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.arrays import Flags, Floats
from bayesdesk.engine.model.network import MAX_STATES
from bayesdesk.engine.naming import unused
from bayesdesk.engine.wording import suggestion

MOST_WHOLE_NUMBERS = 20
MOST_CATEGORIES = 1000

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|index|idx|no|nr|row|respondent)\W*$|^#$|^unnamed|编号|序号)|[a-z](Id|ID)$"
)
_GENOTYPE = re.compile(r"(?:([a-z])\W?\1\W?)+")
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})


def propose(cells: Cells, missing_words: Sequence[str] = MISSING_WORDS, earlier: Recipe | None = None) -> Recipe:
    """A recipe for these cells. Columns that an earlier recipe knows by name keep their steps."""
    columns, before = [], earlier.columns if earlier else ()
    known = {key(steps.heading or steps.name): steps for key in (str.casefold, str) for steps in before}
    found = [known.get(column.name) or known.get(column.name.casefold()) for column in cells.columns]
    # A file that was exported since has the new names.
    renamed = {steps.name: steps for steps in before if steps.heading and steps not in found}
    for column, steps in zip(cells.columns, found):
        if steps := steps or renamed.get(column.name):
            columns.append(_replayed(steps, _propose(column, missing_words, steps.decimal_comma)))
        else:
            columns.append(_propose(column, missing_words, cells.decimal_comma))
    taken: set[str] = set()
    for at in sorted(range(len(columns)), key=lambda at: not columns[at].heading):
        columns[at] = columns[at].called(unused(columns[at].name, taken))
        taken.add(columns[at].name)
    return Recipe(tuple(columns), tuple(missing_words))


def _replayed(steps: ColumnRecipe, proposal: ColumnRecipe) -> ColumnRecipe:
    """The earlier steps, extended to spellings that they have not met."""
    settled = {*steps.order, *steps.renames, *steps.renames.values(), *steps.missing}
    renames, missing = dict(steps.renames), list(steps.missing)
    for state in dict.fromkeys(proposal.renames.values()):
        spellings = proposal.spellings_of(state)
        model = next((spelling for spelling in spellings if spelling in settled), state)
        new = [spelling for spelling in spellings if spelling not in settled and spelling != model]
        if model in steps.missing:
            missing += new
        else:
            renames |= dict.fromkeys(new, steps.state_of(model))
    if steps.role.is_number:
        missing += proposal.missing
    named = proposal.called(steps.name) if steps.heading else proposal
    return replace(
        steps,
        name=named.name,
        heading=named.heading,
        renames=renames,
        missing=tuple(dict.fromkeys(missing)),
        decimal_comma=proposal.decimal_comma,
    )


def with_role(cells: Cells, recipe: Recipe, name: str, role: Role) -> Recipe:
    """Overrule a column's role. Words in a column that is to be numbers count as missing, and are listed as such."""
    names = [steps.name for steps in recipe.columns]
    if name not in names:
        raise BayesDeskError(f"There is no column called “{name}”.{suggestion(name, names)}")
    column, steps = cells.columns[names.index(name)], replace(recipe.column(name), role=role, reason="")
    present = (column.counts > 0) & ~column.among(["", *recipe.missing_words, *steps.missing])
    if role == Role.CATEGORY and present.sum() > MAX_STATES:
        raise BayesDeskError(f"{name} has {present.sum():,} different values, and the limit is {MAX_STATES:,} states.")
    if role.is_number:
        words = present & np.isnan(column.numbers(steps.decimal_comma))
        if words.sum() > 50 or words.sum() == present.sum():
            example = f" It holds “{column.texts(words)[0][:40]}”, for one." if words.any() else ""
            raise BayesDeskError(f"{name} is not a column of numbers.{example}")
        steps = replace(steps, missing=(*steps.missing, *column.texts(words)))
        steps = replace(steps, cuts=steps.cuts or quantile_cuts(numbers_of(column, steps, recipe.missing_words)))
    return recipe.with_column(steps)


def overrulings(
    column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str] = MISSING_WORDS
) -> dict[str, ColumnRecipe]:
    """The other ways to read a column's spellings, each under the words that offer it."""
    offers = {}
    if steps.role == Role.CATEGORY:
        if steps.renames:
            # Listing them as states is what keeps them apart when the recipe is replayed.
            states = column.texts((column.counts > 0) & ~column.among(["", *missing_words, *steps.missing]))
            order = column.declared or tuple(sorted_states(states, steps.decimal_comma))
            offers["Keep every spelling apart"] = replace(steps, renames={}, order=order)
        merged = steps
        commonest: dict[str, str] = {}
        for at in np.argsort(-column.counts, kind="stable"):
            state = steps.state_of(column.spellings[at].as_py())
            if commonest.setdefault(state.casefold(), state) != state:
                merged = merged.renamed(state, commonest[state.casefold()])
        if merged != steps:
            offers["Merge letter cases"] = merged
    if steps.role.is_number and (example := unclear_number(column, steps.decimal_comma)):
        other = replace(steps, decimal_comma=not steps.decimal_comma)
        cuts = quantile_cuts(column.numbers(other.decimal_comma).take(column.codes))
        reading = parse_numbers(pa.array([example]), other.decimal_comma)[0]
        offers[f"Read {example} as {reading:.12g}"] = replace(other, cuts=cuts)
    return offers


def _propose(column: CellColumn, missing_words: Sequence[str], likely_comma: bool) -> ColumnRecipe:
    present = (column.counts > 0) & ~column.among(["", *missing_words])
    distinct, rows = int(present.sum()), int(column.counts[present].sum())
    comma = _uses_decimal_comma(column, present, likely_comma)
    steps = ColumnRecipe(column.name, decimal_comma=comma, order=column.declared)
    numbers = column.numbers(comma)
    numeric = present & ~np.isnan(numbers)
    values = np.unique(numbers[numeric])
    whole = bool(np.all(values == np.round(values)))
    words = present & ~numeric
    # A few numbers that keep recurring beside words are labels, as in 0.5, 1, 2, more.
    measured = len(values) > MOST_WHOLE_NUMBERS or (not whole and len(values) > max(rows / 2, 4))
    few_words = measured and words.sum() <= 5 and column.counts[words].sum() <= 0.3 * rows

    if not distinct:
        return replace(steps, role=Role.IGNORED, reason="it is empty")
    for role, heading in WEIGHT_HEADINGS.items():
        if column.name == heading and not words.any() and rows == len(column.codes) and values[0] >= 0 and values[-1]:
            return replace(steps, role=role)
    if _is_id(column.name, distinct, rows, numbers[numeric] if whole and not words.any() else None, whole):
        return replace(steps, role=Role.IGNORED, reason="it looks like an id")
    if not column.declared and (few_words or not words.any()) and (len(values) > MOST_WHOLE_NUMBERS or not whole):
        steps = replace(steps, role=Role.RANGES, missing=tuple(column.texts(words)))
        return replace(steps, cuts=quantile_cuts(numbers_of(column, steps, missing_words)))
    if words.any() and (
        distinct > MOST_CATEGORIES or (distinct > 20 and distinct > rows / 2) or distinct == rows >= 10
    ):
        return replace(steps, role=Role.IGNORED, reason="it looks like free text or an id", order=())
    return steps if column.declared else replace(steps, renames=_same_spellings(column, present, comma))


def _uses_decimal_comma(column: CellColumn, present: Flags, likely: bool) -> bool:
    """Whichever way reads more of the column. 1,234 reads both ways, and then the rest of the file decides."""
    with_point = np.count_nonzero(present & ~np.isnan(column.numbers(False)))
    if with_point == present.sum() and not likely:
        return False
    with_comma = np.count_nonzero(present & ~np.isnan(column.numbers(True)))
    return bool(with_comma > with_point or (with_comma == with_point and likely))


def _is_id(name: str, distinct: int, rows: int, integers: Floats | None, whole: bool) -> bool:
    """`integers` are the column's values in the order of the file, if it holds nothing else."""
    if whole and _ID_NAME.search(name) and (distinct == rows >= 3 or distinct > max(MOST_WHOLE_NUMBERS, rows / 20)):
        return True
    if integers is None or distinct != rows or rows < 5:
        return False
    # A few ages or scores can be consecutive by chance, so a short column must count the rows.
    counts_rows = integers[0] in (0, 1) and np.all(np.diff(integers) == 1)
    return bool(counts_rows or (rows >= 10 and np.ptp(integers) < 1.1 * rows))


def _same_spellings(column: CellColumn, present: Flags, decimal_comma: bool) -> dict[str, str]:
    """Merge 1.0 into 1, and each word's spellings into the commonest, unless letter case seems to carry meaning."""
    renames = {}
    groups = defaultdict(list)
    for spelling, count in zip(column.texts(present), column.counts[present]):
        if integer := re.fullmatch(r"(-?\d+),0+" if decimal_comma else r"(-?\d+)\.0+", spelling):
            renames[spelling] = integer[1]
        groups[" ".join(unicodedata.normalize("NFKC", spelling).casefold().split())].append((-count, spelling))
    varied = {key: [spelling for _, spelling in sorted(group)] for key, group in groups.items() if len(group) > 1}
    letters = {key for key in groups if len(key) == 1}

    def is_code(key: str, spellings: list[str]) -> bool:
        if len(key) == 1:
            return len(groups) == 1 or not any(letters <= initials for initials in _INITIALS)
        odd = any(spelling not in (spelling.lower(), spelling.upper(), spelling.title()) for spelling in spellings)
        return bool(_GENOTYPE.fullmatch(key)) or (odd and len(key) == 2 and key != "no")

    has_codes = any(is_code(key, spellings) for key, spellings in varied.items())
    for key, spellings in varied.items():
        if not has_codes or (len(key) > 3 and not is_code(key, spellings)):
            renames |= dict.fromkeys(spellings[1:], spellings[0])
    return renames
