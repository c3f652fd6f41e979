"""Reads text tables: comma, semicolon, tab or space separated."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from bayesdesk.engine.data.cells import CellColumn, Cells, coded
from bayesdesk.engine.errors import BayesDeskError, LineError
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.engine.wording import counted, listed
from bayesdesk.formats.data.shape import column_names, find_shape, spaces_as_tabs, split_rows
from bayesdesk.formats.text import decode, guess_encoding
from bayesdesk.project.data_source import FileOptions

MAX_CELLS = 2_000_000_000

_SAMPLE_BYTES = 2**20
_BLOCK_BYTES = 2**23
_MOST_ODD_LINES = 100_000


class BadLines(BayesDeskError):
    """Lines with too few or too many values. They can be left out on request."""


@dataclass(frozen=True)
class Body:
    """The data lines of a file, as UTF-8: they start at byte `start` of `content`."""

    content: bytes
    start: int
    separator: str
    width: int
    quote: str = '"'
    escape: str | bool = False

    def lines_of(self, texts: Sequence[str]) -> str:
        """'lines 4, 9 and 12', for rows given by their text in the order of the file."""
        numbers, position = [], max(self.start - 1, 0)
        for text in texts[:12]:
            found = re.compile(b"(?m)^" + re.escape(text.encode()[:2000]) + b"(?=\r|$)" * (len(text) < 500))
            if at := found.search(self.content, position):
                position = at.end()
                numbers.append(f"{self.content.count(10, 0, at.start()) + 1:,}")
        more = [f"{len(texts) - len(numbers):,} more"] if len(texts) > len(numbers) else []
        return f"line{'s' * (len(texts) > 1)} {listed(numbers + more, most=13)}"


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """With line ends that hold a line feed, and the encoding that the bytes were in."""
    encoding = encoding or guess_encoding(content)
    if not (content.isascii() and encoding in ("ascii", "utf-8")):
        content = decode(content, encoding).encode()
    return content if b"\n" in content else content.replace(b"\r", b"\n"), encoding


def read_delimited(content: bytes, options: FileOptions, progress: Progress) -> tuple[Cells, FileOptions]:
    """The cells, and the options with every open choice filled in."""
    content, encoding = as_utf8(content, options.encoding)
    head = content[:_SAMPLE_BYTES]
    sample = (head[: head.rfind(b"\n") + 1] if len(head) < len(content) else head).decode()
    shape = find_shape(sample, options)
    separator = shape.separator
    if separator == " ":
        content, separator = "\n".join(map(spaces_as_tabs, content.decode().split("\n"))).encode(), "\t"
    elif f'{separator} "' in sample:
        content = re.sub(b'(^|%b) +"' % re.escape(separator.encode()), rb'\1"', content, flags=re.MULTILINE)
    above = re.match(rb"(?:[^\r\n]*+(?:\r\n?|\n|\Z)){%d}" % shape.lines_above, content)
    body = Body(content, above.end() if above else 0, separator, len(shape.names))
    columns, notes = read_body(body, column_names(shape.names), options.skip_bad_lines, progress)
    # A separator at the end of every line makes a column with neither name nor values.
    named = [(c, name) for c, name in zip(columns, shape.names) if name or any(c.spellings[:2].to_pylist())]
    columns = without_filler(
        [column for column, _ in named], [name for _, name in named] if shape.header else [], notes
    )
    if shape.titles:
        notes.insert(0, f"The table starts on line {shape.first_row}; what stands above it was passed over.")
    if not shape.header:
        notes.append("The file has no header, so the columns are numbered.")
    commas, points = (len(re.findall(rf"\d{mark}(?:\d\d?|\d{{4,}})\b|\b0{mark}\d", sample)) for mark in (",", r"\."))
    decimal_comma = shape.separator != "," and (commas > points or (shape.separator == ";" and not points))
    found = replace(
        options, encoding=encoding, separator=shape.separator, first_row=shape.first_row, header=shape.header
    )
    return Cells(columns, notes, decimal_comma), found


def read_body(
    body: Body, names: list[str], skip_bad_lines: bool, progress: Progress
) -> tuple[list[CellColumn], list[str]]:
    columns, odd = _parse(body, names, progress)
    remarks, bad, mended = [], [], {}
    last_line = len(body.content.rstrip()) if odd else 0
    ending = body.content[max(last_line - 4000, body.start) : last_line].decode(errors="ignore")
    for text in odd:
        rows = split_rows(text, body.separator)
        if not rows:
            continue
        cells = rows[0].cells
        if len(rows) == 1 and len(cells) > body.width and not any(cells[body.width :]):
            mended[text.encode()] = _joined(cells[: body.width], body.separator)
        elif text.startswith("#") or (rows[0].filled == 1 and _is_footer(text, ending, body.separator)):
            remarks.append(text)
        else:
            bad.append(text)
    if mended:
        lines = (mended.get(line, line) for line in body.content.splitlines())
        head = body.content[: body.start].splitlines()
        whole = replace(body, content=b"\n".join(lines), start=sum(len(line) + 1 for line in head))
        columns, _ = _parse(whole, names, progress)
    for text in [*bad, *_swallowed_rows(columns, body)]:
        if text.count("\n") > 1:
            where = body.lines_of([next(x for x in body.content.decode().splitlines() if text.splitlines()[0] in x)])
            raise BayesDeskError(f"a quotation mark on {where} is not closed.")
    notes = [f"The remark on {body.lines_of(remarks)} was passed over."] if remarks else []
    if bad and not skip_bad_lines:
        raise BadLines(f"{body.lines_of(bad)} {'does' if len(bad) == 1 else 'do'} not have {body.width} values.")
    if bad:
        notes.append(f"Left out for not having {body.width} values: {body.lines_of(bad)}.")
    return columns, notes


def without_filler(columns: list[CellColumn], header: list[str], notes: list[str]) -> list[CellColumn]:
    """Drop rows that are wholly empty, and repeats of the header."""
    for wanted in ([""] * len(columns), header):
        places = [np.flatnonzero(column.among([text])) for column, text in zip(columns, wanted)]
        if places and all(len(place) for place in places):
            keep = np.zeros(len(columns[0].codes), np.bool_)
            for column, place in zip(columns, places):
                keep |= column.codes != place[0]
            if any(wanted) and any(column.counts[place[0]] != (~keep).sum() for column, place in zip(columns, places)):
                continue  # those words are values as well as names
            if any(wanted):
                notes.append(f"The header is repeated in {counted(int((~keep).sum()), 'row')}, which were passed over.")
            columns = [replace(column, codes=column.codes[keep]) for column in columns]
    if not columns or not len(columns[0].codes):
        raise BayesDeskError("there are no rows of data in it.")
    return columns


def _parse(body: Body, names: list[str], progress: Progress) -> tuple[list[CellColumn], list[str]]:
    """The columns, and the text of each line that has another number of cells."""
    odd: list[str] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd.append(row.text)
        return "skip" if len(odd) < _MOST_ODD_LINES else "error"

    parts: list[list] = [[] for _ in names]
    data = pa.py_buffer(body.content)[body.start :]
    rows = 0
    try:
        reader = arrow_csv.open_csv(
            pa.BufferReader(data if data.size else b"\n"),
            arrow_csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=body.separator,
                quote_char=body.quote,
                escape_char=body.escape,
                newlines_in_values=True,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))),
        )
        for number, batch in enumerate(reader, 1):
            rows += batch.num_rows
            if rows * len(names) > MAX_CELLS:
                raise BayesDeskError(f"it has more than {MAX_CELLS:,} cells, which is the limit.")
            for part, column in zip(parts, batch.columns):
                part.append(coded(column))
            progress(Update(f"Read {rows:,} rows", min(number * _BLOCK_BYTES / max(data.size, 1), 1)))
    except pa.ArrowInvalid as error:
        if len(odd) >= _MOST_ODD_LINES:
            raise BayesDeskError(f"{body.lines_of(odd)} do not have {body.width} values.") from error
        if "Empty CSV" not in str(error):
            unclosed = re.compile(rb'(?m)^[^"\n]*"(?:[^"\n]|"[^"\n]*")*+$').search(body.content, body.start)
            line = body.content.count(10, 0, unclosed.start() if unclosed else body.start) + 1
            raise LineError(line, "a row from here on never ends. Is a closing quotation mark missing?") from error
    return [CellColumn.joined(name, parts.pop(0)) for name in names], odd


def _swallowed_rows(columns: list[CellColumn], body: Body) -> list[str]:
    """Cells that hold whole rows, as happens after a quotation mark that is never closed."""
    row = rf"\n([^\n{re.escape(body.separator)}]*{re.escape(body.separator)}){{{min(body.width - 1, 1000)}}}"
    found = (c.spellings.filter(pa.compute.match_substring_regex(c.spellings, row)).to_pylist() for c in columns)
    cells = [text for texts in found for text in texts] if body.width > 1 else []
    whole_rows = (
        text for text in cells if all(x.count(body.separator) == body.width - 1 for x in text.splitlines()[1:-1])
    )
    return [text + "\n" for text in whole_rows if body.width > 2 or text.count("\n") > 2]


def _is_footer(text: str, ending: str, separator: str) -> bool:
    """Whether no line of the table follows, and the line reads like words rather than a row cut short."""
    _, found, after = ending.rpartition(text.strip())
    return bool(found) and (" " in text.strip() or text == "\x1a") and after.count(separator) < 2


def _joined(cells: list[str], separator: str) -> bytes:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="").writerow(cells)
    return line.getvalue().encode()
