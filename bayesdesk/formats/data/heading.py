"""Tells titles, a header and data apart at the top of a table."""

import re

from bayesdesk.engine.data.recipe import MISSING_WORDS
from bayesdesk.formats.data.rows import Row, usual_width

NUMBER = re.compile(r"[-+−]?[$€£]?(\d[\d.,' ]*|[.,]\d+)([eE][-+]?\d+)?\s?[%€]?")
# A header that is printed again on each page makes up less of a table than this.
MOST_REPEATED_HEADERS = 0.25

_MOST_TITLES = 30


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
    """Where nothing speaks against it, a table is taken to have one."""
    numberings = ([str(at + shift) for at in range(len(first.cells))] for shift in (0, 1))
    return (len(first.cells) > 2 and first.cells in numberings) or sum(_votes(first, below)) >= 0


def _is_clear_header(first: Row, below: list[Row]) -> bool:
    votes = _votes(first, below)
    return min(votes, default=0) > 0 and sum(votes) > len(first.cells) / 2


def _votes(first: Row, below: list[Row]) -> list[float]:
    """For each column, how much more its first cell is like a name than like a value."""
    width = usual_width(below)
    table = [row.cells for row in below if len(row.cells) == width]
    if table.count(first.cells) <= MOST_REPEATED_HEADERS * len(table):
        table = [cells for cells in table if cells != first.cells]
    columns = ([value for value in values if value and value not in MISSING_WORDS] for values in zip(*table))
    return [_vote(name, values) for name, values in zip(first.cells, columns) if name and values]


def _vote(name: str, values: list[str]) -> float:
    if name in MISSING_WORDS or name.casefold() in {value.casefold() for value in values}:
        return -1
    numeric = sum(bool(NUMBER.fullmatch(value)) for value in values) > 0.8 * len(values)
    if NUMBER.fullmatch(name):
        return -1 if numeric and len(set(values)) > min(10, len(values) / 2) else 0.5
    if numeric:
        return 2
    return 1 if len(set(values)) < len(values) else 0.1


def _is_sparse(row: Row, width: int, fullest: int) -> bool:
    if fullest == 2 == len(row.cells) and not row.cells[0]:
        return False  # the header of one column beside an unnamed index
    is_comment = row.cells[0].startswith(("#", "sep=")) and len(row.cells) != width
    return is_comment or row.filled <= fullest / 2 or len(row.cells) < width - 1


def _may_be_title(row: Row, following: Row, width: int) -> bool:
    """A title that holds separators can be as wide as the table."""
    stands_apart = following.line > row.last_line + 1
    trails_off = len(row.cells) != width or not row.cells[-1]
    return stands_apart or trails_off or (row.cells[0].startswith("#") and row.cells[0] != "#")


def _belongs_to_table(row: Row, width: int, below: set[str]) -> bool:
    """Whether a sparse row is data with blanks, or a header with few names."""
    if len(row.cells) != width:
        return False
    return width == 2 or row.filled > 1 or all(cell in below or NUMBER.fullmatch(cell) for cell in row.cells if cell)
