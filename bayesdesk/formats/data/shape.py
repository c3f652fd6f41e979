"""Works out from the first lines of a text table its separator, where it starts, and whether it has a header."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass

from bayesdesk.engine.data.recipe import MISSING_WORDS
from bayesdesk.engine.errors import BayesDeskError, LineError
from bayesdesk.engine.wording import distinct
from bayesdesk.project.data_source import FileOptions

SEPARATORS = ("\t", ";", ",", "|", " ")
MAX_COLUMNS = 20_000

_SAMPLE_ROWS = 300
_NUMBER = re.compile(r"[-+−]?[$€£]?(\d[\d.,' ]*|[.,]\d+)([eE][-+]?\d+)?\s?[%€]?")
_SPACED_CELL = re.compile(r'"(?:[^"]|"")*"|\S+')


@dataclass(frozen=True)
class Row:
    line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Shape:
    """`names` has an entry per cell of a row, empty where the header gives none. Data starts after `lines_above`."""

    separator: str
    first_row: int
    header: bool
    names: list[str]
    lines_above: int
    titles: list[int]


def split_rows(text: str, separator: str, most: int | None = None) -> list[Row]:
    """The rows that are not empty. The separator “ ” stands for any run of spaces and tabs."""
    lines = io.StringIO(text, newline="")
    source = (spaces_as_tabs(line) for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter="\t" if separator == " " else separator, skipinitialspace=True)
    rows: list[Row] = []
    line = 1
    try:
        for cells in reader:
            if (row := Row(line, reader.line_num, [cell.strip() for cell in cells])).filled:
                rows.append(row)
            line = reader.line_num + 1
            if len(rows) == most:
                break
    except csv.Error:
        raise LineError(line, "a cell is too long. Is a closing quotation mark missing?") from None
    return rows


def spaces_as_tabs(line: str) -> str:
    return "\t".join(_SPACED_CELL.findall(line) if '"' in line else line.split())


def find_shape(sample: str, options: FileOptions) -> Shape:
    if "\0" in sample:
        raise BayesDeskError("it is not a text file.")
    separator = options.separator or _separator(sample, options.first_row or 1)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise BayesDeskError("the separator must be a single plain character, such as a comma.")
    rows = split_rows(sample, separator, _SAMPLE_ROWS + (options.first_row or 0))
    start = sum(row.line < options.first_row for row in rows) if options.first_row else _start(rows)
    if start >= len(rows):
        raise BayesDeskError("there is no table in it.")
    first, body = rows[start], rows[start + 1 :]
    width = _usual_width(body or [first])
    if width > MAX_COLUMNS:
        raise BayesDeskError(f"it has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")
    header = (
        _is_header(first, [row for row in body if len(row.cells) == width])
        if options.header is None
        else options.header
    )
    names = first.cells if header else []
    used = max((at + 1 for row in body if len(row.cells) == width for at, c in enumerate(row.cells) if c), default=0)
    if header and len(names) == used - 1 and _first_column_labels_rows(body):
        names = ["", *names]  # as R's write.table does
    if header and (len(names) < used or any(names[width:])):
        raise LineError(
            first.line,
            f"the header has {len(names)} names, but the rows have {width} values. Mend the header, or "
            f"start from line {first.last_line + 1} with no header.",
        )
    names = [" ".join(name.split()) for name in [*names, *[""] * width][:width]]
    lines_above = first.last_line if header else first.line - 1
    return Shape(separator, first.line, header, names, lines_above, [row.line for row in rows[:start]])


def column_names(names: list[str]) -> list[str]:
    return distinct(name or f"Column {number}" for number, name in enumerate(names, 1))


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: widths[width] * (1 if width > 1 else 0.3), default=1)


def _separator(sample: str, first_row: int) -> str:
    """The one that splits most rows alike. Of equals, the one less likely to stand inside a cell."""
    if declared := re.match(r'"?sep=(.)"?\s', sample):
        return declared[1]
    agreement = {}
    for separator in SEPARATORS:
        try:
            rows = split_rows(sample, separator, 60 + first_row) if separator in sample else []
        except LineError:
            continue
        rows = [row for row in rows if row.line >= first_row and not row.cells[0].startswith("#")] or rows
        if (width := _usual_width(rows)) > 1:
            share = sum(len(row.cells) == width for row in rows) / len(rows)
            agreement[separator] = share * (1 if separator != " " else 0.55)
    best = max(agreement.values(), default=0)
    return next((separator for separator, share in agreement.items() if share >= max(0.7 * best, 0.34)), ",")


def _start(rows: list[Row]) -> int:
    """Skip titles: leading lines that fill far fewer cells than the table's."""
    width = _usual_width(rows)
    fullest = max((row.filled for row in rows if len(row.cells) == width), default=1)
    for at, row in enumerate(rows[:30]):
        is_comment = row.cells[0].startswith(("#", "sep=")) and len(row.cells) != width
        is_title = row.filled <= fullest / 2 or len(row.cells) < width - 1
        names_an_index = fullest == 2 and len(row.cells) == 2 and not row.cells[0]
        if names_an_index or not (is_comment or is_title):
            earlier_is_data = at and len(rows[0].cells) == width and not _is_header(row, rows[at + 1 :])
            return _first_data_row(rows, at) if earlier_is_data else at
    return 0


def _first_data_row(rows: list[Row], full: int) -> int:
    """Without a header, a sparse first row is data if its values occur further down."""
    below = {cell for row in rows[full:] for cell in row.cells}
    return next(
        (at for at in range(full) if all(c in below or _NUMBER.fullmatch(c) for c in rows[at].cells if c)), full
    )


def _is_header(first: Row, body: list[Row]) -> bool:
    """Names differ from the values under them: they are words over numbers, or occur nowhere else."""
    if (
        first.cells in ([str(at + shift) for at in range(len(first.cells))] for shift in (0, 1))
        and len(first.cells) > 2
    ):
        return True
    votes = 0.0
    body = [row for row in body if row.cells != first.cells] or body
    for name, values in zip(first.cells, zip(*(row.cells for row in body))):
        known = [value for value in values if value and value not in MISSING_WORDS]
        numeric = sum(bool(_NUMBER.fullmatch(value)) for value in known) > 0.8 * len(known)
        if not name or not known:
            continue
        if name in MISSING_WORDS or name.casefold() in {value.casefold() for value in known}:
            votes -= 1
        elif _NUMBER.fullmatch(name):
            votes -= 1 if numeric and len(set(known)) > min(10, len(known) / 2) else -0.5
        else:
            votes += 2 if numeric else 1 if len(set(known)) < len(known) else 0.1
    return votes >= 0


def _first_column_labels_rows(body: list[Row]) -> bool:
    return len({row.cells[0] for row in body}) == len(body) > 2
