"""Which spellings in a column stand for a missing value: words, marks, and codes such as -99."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from bayesdesk.engine.data.cells import CellColumn, Cells
from bayesdesk.engine.data.recipe import MISSING_WORDS, ColumnRecipe
from bayesdesk.engine.model.arrays import Flags, Floats
from bayesdesk.text.numerals import read_number

_WORDS = (
    *MISSING_WORDS, "na", "N/a", "N.A.", "n.a.", "N.A", "n.a", "<NA>", "#NA", "NAN", "-nan", "NaT", "Null", "(null)",
    "(blank)", "\\N", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!",
)  # fmt: skip
# These can be values as well, as - is beside +.
_MARKS = (".", "..", "...", "…", "*", "-", "--", "---", "–", "—", "——", "－", "?", "??", "？", "/", ":")
USUAL_SPELLINGS = frozenset((*_WORDS, *_MARKS))
_USUAL = tuple(USUAL_SPELLINGS)

_REGIONS = {"AF", "AN", "AS", "EU", "OC", "SA", "ME", "LA", "AP", "EMEA", "APAC", "APJ", "LATAM", "EUW", "EUNE", "ROW"}
_PLACE_NAME = re.compile(r"(?i)countr|region|continent|(^|[\W_])iso|国家")
_SIGNED_NAME = re.compile(r"(?i)temp|°|change|diff|delta|growth|profit|return|balance|payoff|margin|delay|温")
_NINES = re.compile(r"9*[789](\.9+)?|8{2,}|7{2,}|999\.25")


def is_missing(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> Flags:
    """Whether each spelling is a missing value. Among numbers, -99 also stands for -99.0."""
    missing = column.among([*[""] * ("" not in steps.renames), *missing_words, *steps.missing])
    if steps.role.is_number and steps.missing:
        codes = [read_number(word, steps.decimal_comma) for word in steps.missing]
        return missing | np.isin(column.numbers(steps.decimal_comma), codes)
    return missing


def is_present(column: CellColumn, steps: ColumnRecipe, missing_words: Sequence[str]) -> Flags:
    """Whether each spelling is a value that some row holds."""
    return (column.counts > 0) & ~is_missing(column, steps, missing_words)


def spellings_like(column: CellColumn, words: Sequence[str], decimal_comma: bool) -> list[str]:
    """Other spellings of words that the user named: another letter case, or the same number."""
    named = [word for word in words if word not in MISSING_WORDS]  # Na is sodium
    if not named:
        return []
    alike = column.among_any_case(named) | np.isin(column.numbers(decimal_comma), [read_number(w) for w in named])
    return [text for text in column.texts(alike & (column.counts > 0)) if text not in words]


def guess_missing(cells: Cells, decimal_commas: Sequence[bool]) -> list[list[str]]:
    """For each column, the spellings that most likely stand for no value. What one column shows holds for the rest."""
    found = [_usual_spellings(column) for column in cells.columns]
    using_na = {at: _other_values(cells.columns[at]) for at, words in enumerate(found) if "NA" in words}
    if all(2 * sum(map(str.isupper, others)) > len(others) for others in using_na.values()):
        for at in (at for at, others in using_na.items() if _are_places(cells.columns[at].name, others)):
            found[at].remove("NA")
    codes = [outlying_codes(column, comma) for column, comma in zip(cells.columns, decimal_commas)]
    certain = {read_number(text) for each in codes for text, is_certain in each.items() if is_certain}
    return [[*words, *(text for text in each if read_number(text) in certain)] for words, each in zip(found, codes)]


def missing_lookalikes(column: CellColumn) -> list[str]:
    """The spellings that could be taken for missing values."""
    usual = column.texts(column.among(_USUAL))
    return [*usual, *outlying_codes(replace(column, declared=(), literal=()), decimal_comma=False)]


def _usual_spellings(column: CellColumn) -> list[str]:
    present = column.counts > 0
    usual = present & column.among(_USUAL)
    if not usual.any():
        return []
    found = [text for text in column.texts(usual) if text not in column.literal]
    others = [text for text in column.texts(present & ~usual, most=1000) if text]
    marks = [text for text in found if text not in _WORDS]
    return [text for text in found if text in _WORDS or not _is_a_sign(text, marks, others)]


def _is_a_sign(mark: str, marks: Collection[str], others: Collection[str]) -> bool:
    """Whether a mark is one value of a scale of signs: - and +, * to ***, or - beside a lone x."""
    if any(not any(map(str.isalnum, text)) for text in others) or (not others and len(marks) > 1):
        return True
    is_dash = mark in ("-", "–", "－")
    return is_dash and (len(others) == 1 or any(re.fullmatch(r"[1-4]\+|\+[1-4]?", text) for text in others))


def _other_values(column: CellColumn) -> list[str]:
    return [text for text in column.texts(column.counts > 0, most=1000) if text not in ("", "NA")]


def _are_places(name: str, others: list[str]) -> bool:
    """Whether NA would be North America or Namibia among these codes."""
    if len(others) < 2 or not all(re.fullmatch("[A-Z]{2,5}", text) for text in others):
        return False
    are_countries = all(len(text) == 2 for text in others) and (len(others) > 60 or _PLACE_NAME.search(name))
    return bool(are_countries) or 2 * len(_REGIONS.intersection(others)) >= len(others)


def outlying_codes(column: CellColumn, decimal_comma: bool) -> dict[str, bool]:
    """Numbers such as -99 or 999 that lie apart from the rest, each with whether it is surely a code for no answer.

    One that fills most rows, or could be a top code or a true -1, is only pointed out.
    """
    if column.declared or np.isnan(column.numbers(decimal_comma)).all():
        return {}
    numbers = np.where(column.counts > 0, column.numbers(decimal_comma), np.nan)
    lowest, highest = np.fmin.reduce(numbers, initial=0), np.fmax.reduce(numbers, initial=0)
    if not (_looks_like_a_code(-lowest, -1) or _looks_like_a_code(highest, 1)):
        return {}
    values = np.unique(numbers[~np.isnan(numbers)])
    if all(value < 0 and _NINES.fullmatch(f"{-value:.12g}") for value in values[-3:]):  # -99 among words
        words = set(column.texts(np.isnan(numbers) & (column.counts > 0), most=50)) - {"", *_USUAL}
        coded = column.texts(~np.isnan(numbers)) if len(words) > 1 else []
        return {text: True for text in coded if text not in column.literal}
    found: dict[str, bool] = {}
    for sign in (-1, 1):
        ordered = np.sort(sign * values)[::-1]
        for size in range(min(3, len(values) - 2), 0, -1):  # 97, 98 and 99 come together
            codes, rest = ordered[:size], ordered[size:]
            if not all(code > 0 and _looks_like_a_code(code, sign) for code in codes.tolist()):
                continue
            chosen = np.isin(numbers, sign * codes)
            if (is_sure := _is_code(column, sign, codes[-1], rest, column.counts[chosen].sum())) is not None:
                found |= {text: is_sure for text in column.texts(chosen) if text not in column.literal}
                break
    return found


def _is_code(column: CellColumn, sign: int, size: float, rest: Floats, rows: int) -> bool | None:
    """Whether `sign * size`, held by `rows` rows, is surely a code. None if it is not even in doubt.

    `rest` holds the other values times the sign, in falling order.
    """
    gap, spread, digits = size - rest[0], rest[0] - rest[-1], f"{size:.12g}"
    is_only_negative = sign < 0 and rest[0] <= 0 and rows > 1 and len(rest) > 3
    is_far = gap > max(3 * spread, size / 2) and (rows > 1 or digits.startswith("99")) and (sign < 0 or size > 50)
    if not (is_far or is_only_negative or gap > max(spread, size / 2)):
        return None
    are_prices = sign > 0 and len(rest) > 2 and 2 * sum(f"{v:.12g}".endswith("9") for v in rest[:50]) > len(rest[:50])
    is_apart = gap > 2 * (rest[0] - np.median(rest))  # the median, since readings have long tails
    is_unlike_a_value = is_apart or (_NINES.fullmatch(digits) and not _SIGNED_NAME.search(column.name))
    is_clear = (is_far and not are_prices) or (is_only_negative and size >= 7 and is_unlike_a_value)
    return bool(is_clear and 2 * rows < len(column.codes))


def _looks_like_a_code(size: float, sign: int) -> bool:
    digits = f"{size:.12g}"
    is_round = sign < 0 and re.fullmatch(r"[1-9]\d?0{2,}|[1-9]50|([1-9])\1{2,}|1|3276[78]", digits)
    return bool(_NINES.fullmatch(digits) or is_round or re.fullmatch(r"(1|9\.9+)e\+[2-9]\d", digits))
