"""Splits a few lines of a text table into cells, so that its layout can be judged."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from bayesdesk.text.errors import LineError
from bayesdesk.text.translation import tr

SPACES, ALIGNED = " ", "  "  # separators: any run of spaces and tabs, and one that is more than a single space

_CELLS = {SPACES: re.compile(r'"(?:[^"]|"")*+"|\S+'), ALIGNED: re.compile(r'"(?:[^"]|"")*+"|\S+(?: \S+)*')}


@dataclass(frozen=True)
class Row:
    line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def split_rows(text: str, separator: str, first_line: int = 1, most: int | None = None) -> list[Row]:
    """The rows that are not empty."""
    lines = islice(io.StringIO(text, newline=""), first_line - 1, None)
    source = (spaces_as_tabs(line, separator) for line in lines) if separator in _CELLS else lines
    reader = csv.reader(source, delimiter="\t" if separator in _CELLS else separator, skipinitialspace=True)
    rows: list[Row] = []
    line = first_line
    try:
        for cells in reader:
            row = Row(line, first_line - 1 + reader.line_num, list(map(str.strip, cells)))
            if any(row.cells):
                rows.append(row)
            line = row.last_line + 1
            if len(rows) == most:
                break
    except csv.Error:
        raise LineError(line, tr("A cell is too long. Is a closing quotation mark missing?")) from None
    return rows


def spaces_as_tabs(line: str, separator: str) -> str:
    return "\t".join(_CELLS[separator].findall(line) if '"' in line or separator == ALIGNED else line.split())


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells. Lines of one cell count for less, as titles and remarks look like that."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: widths[width] * (1 if width > 1 else 0.3), default=1)
