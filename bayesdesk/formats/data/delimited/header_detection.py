"""Tells titles, a header and data apart at the top of a table."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from bayesdesk.engine.data.missing_values import USUAL_SPELLINGS
from bayesdesk.formats.data.delimited.sample_rows import Row, usual_width
from bayesdesk.text.numerals import read_number

NUMBER = re.compile(r"([<>≤≥]=? ?)?[-+−]?[$€£]?(\d[\d.,' ]*|[.,]\d+)([eE][-+]?\d+)?\s?[%€]?")
# A header that is printed again on each page makes up less of a table than this.
MOST_REPEATED_HEADERS = 0.25

_MOST_TITLES = 30
_TELLING_COLUMNS = 100


def count_titles(rows: list[Row]) -> int:
    """How many of the rows stand above the table."""
    width = usual_width(rows)
    fullest = max((row.filled for row in rows if len(row.cells) == width), default=1)
    start = next((at for at, row in enumerate(rows[:_MOST_TITLES]) if not _is_sparse(row, width, fullest)), 0)
    for at in range(start, min(len(rows) - 2, _MOST_TITLES)):
        if not _may_be_title(rows[at], rows[at + 1], width):
            if at > start and _is_clear_header(rows[at], rows[at + 1 :]):
                return at
            break
    if start and not is_header(rows[start], rows[start + 1 :]):
        below = {cell for row in rows[start:] for cell in row.cells}
        return next((at for at in range(start) if _belongs_to_table(rows[at], width, below)), start)
    return start


def is_header(first: Row, below: list[Row]) -> bool:
    """Whether the first row holds names. It is taken to, where nothing speaks against it."""
    numberings = ([str(at + shift) for at in range(len(first.cells))] for shift in (0, 1))
    return (len(first.cells) > 2 and first.cells in numberings) or sum(_votes(first, below)) >= 0


def is_value(cell: str) -> bool:
    return bool(cell) and cell not in USUAL_SPELLINGS


def column_values(rows: list[Row], most: int | None = _TELLING_COLUMNS) -> list[list[str]]:
    """The first columns' cells, less those that look missing, from the rows of the usual width."""
    width = usual_width(rows)
    columns = zip(*(row.cells[:most] for row in rows if len(row.cells) == width))
    return [[cell for cell in cells if cell and cell not in USUAL_SPELLINGS] for cells in columns]


def are_numbers(values: Sequence[str]) -> bool:
    return sum(bool(NUMBER.fullmatch(value)) for value in values[:50]) > 0.8 * len(values[:50])


def chance_of_new_word(values: Sequence[str]) -> float:
    """That the next cell holds a word that these do not, by Good and Turing's estimate."""
    singles = sum(count == 1 and not NUMBER.fullmatch(value) for value, count in Counter(values).items())
    return (singles + 0.5) / (len(values) + 0.5)


def misfits(cell: str, values: Sequence[str], margin: float = 1) -> bool:
    """Whether a number is unlike those below it, as a year is over measurements. `margin` multiplies their range."""
    if not NUMBER.fullmatch(cell) or not are_numbers(values):
        return False
    numbers = [read_number(value) for value in values[:100] if NUMBER.fullmatch(value)]
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    is_outside = not low - margin * (high - low) <= read_number(cell) <= high + margin * (high - low)
    return len(values) > 4 and (is_outside or (cell.isdecimal() and not any(map(str.isdecimal, values))))


def _is_clear_header(first: Row, below: list[Row]) -> bool:
    votes = _votes(first, below)
    return min(votes, default=0) > 0 and sum(votes) > min(len(first.cells), _TELLING_COLUMNS) / 2


def _votes(first: Row, below: list[Row]) -> list[float]:
    """For each column, how much more its first cell is like a name than like a value."""
    if sum(row.cells == first.cells for row in below) <= MOST_REPEATED_HEADERS * len(below):
        below = [row for row in below if row.cells != first.cells]
    in_series = _is_series([cell for cell in first.cells if NUMBER.fullmatch(cell)])
    return [
        _vote(name, values, in_series) for name, values in zip(first.cells, column_values(below)) if name and values
    ]


def _is_series(cells: list[str]) -> bool:
    """Such as the years, weeks or doses that head the columns of a wide table."""
    numbers = [float(cell) for cell in cells if re.fullmatch(r"\d{1,8}(\.\d+)?", cell)]
    steps = set(np.diff(numbers).tolist())
    if len(numbers) < max(len(cells), 2) or 0 in steps:
        return False
    return all(1800 < number < 2200 for number in numbers) or (len(numbers) > 2 and min(steps) > 0)


def _vote(name: str, values: list[str], in_series: bool) -> float:
    if in_series and misfits(name, values):
        return 0.5
    if in_series and (name.isdecimal() or misfits(name, values, margin=0)):
        return -0.01
    distinct = set(values)
    folded = set(map(str.casefold, distinct))
    # Rain may head a column of rain and dry, unless the column is careless about letter case.
    if name in USUAL_SPELLINGS or name in distinct or (name.casefold() in folded and len(folded) < len(distinct)):
        return -1
    numeric = are_numbers(values)
    if NUMBER.fullmatch(name):
        is_like_values = numeric and len(distinct) > min(10, len(values) / 2)
        return 0.5 if not is_like_values else -0.3 if name.isdecimal() and misfits(name, values) else -1
    if numeric:
        return 2
    return 1 if len(distinct) < len(values) else 0.1


def _is_sparse(row: Row, width: int, fullest: int) -> bool:
    if fullest == 2 == len(row.cells) and not row.cells[0]:
        return False  # the header of one column beside an unnamed index
    is_comment = row.cells[0].startswith(("#", "//", "sep=")) and len(row.cells) != width
    return is_comment or row.filled <= fullest / 2 or len(row.cells) < width - 1


def _may_be_title(row: Row, following: Row, width: int) -> bool:
    """A title that holds separators can be as wide as the table."""
    stands_apart = following.line > row.last_line + 1
    trails_off = len(row.cells) != width or not row.cells[-1]
    return stands_apart or trails_off or (row.cells[0].startswith(("#", "//")) and row.cells[0] != "#")


def _belongs_to_table(row: Row, width: int, below: set[str]) -> bool:
    """Whether a sparse row is data with blanks, or a header with few names."""
    if len(row.cells) != width:
        return False
    return width == 2 or row.filled > 1 or all(cell in below or NUMBER.fullmatch(cell) for cell in row.cells if cell)
