"""Turns the data lines of a text table into coded columns, a block at a time so that memory stays small."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from bayesdesk.engine.data.cells import CellColumn, Run, coded
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.formats.data.delimited.data_lines import DataLines
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

MAX_CELLS = 2_000_000_000
BLOCK_BYTES = 2**22

_MOST_ODD_LINES = 100_000


@dataclass(frozen=True)
class _Block:
    runs: list[Run]
    odd_lines: list[str]


def parse(body: DataLines, names: list[str], progress: Progress) -> tuple[list[CellColumn], list[str]]:
    """The columns, and the text of each line that has another number of cells."""
    runs: list[list[Run]] = [[] for _ in names]
    odd_lines: list[str] = []
    rows = 0
    try:
        with closing(_blocks(body, names)) as blocks:
            for number, block in enumerate(blocks, 1):
                odd_lines += block.odd_lines
                for column, run in zip(runs, block.runs):
                    column.append(run)
                rows += len(block.runs[0][1]) if block.runs else 0
                if rows * len(names) > MAX_CELLS:
                    raise BayesDeskError(tr("It has more than {limit:,} cells, which is the limit.", limit=MAX_CELLS))
                if len(odd_lines) > _MOST_ODD_LINES:
                    raise BayesDeskError(
                        tr(
                            "Lines {lines} do not have {count} values.",
                            lines=body.line_numbers(odd_lines),
                            count=len(names),
                        )
                    )
                progress(Update(tr("Read {rows:,} rows", rows=rows), min(number * BLOCK_BYTES / len(body.content), 1)))
    except pa.ArrowInvalid as error:
        body.check_quotes()
        raise BayesDeskError(
            tr("A row is longer than {limit} MB, which is the limit.", limit=BLOCK_BYTES // 2**20)
        ) from error
    if any("\n" in text for text in odd_lines) or any(_has_line_breaks(column) for column in runs):
        body.check_quotes()
    return [CellColumn.joined(name, runs.pop(0)) for name in names], odd_lines


def _has_line_breaks(runs: list[Run]) -> bool:
    spellings = pa.chunked_array([run[0] for run in runs], pa.string())
    return bool(pc.any(pc.match_substring(spellings, "\n")).as_py())


def _blocks(body: DataLines, names: list[str]) -> Generator[_Block, None, None]:
    """Without quotation marks every line end is the end of a row, so the blocks can be read side by side."""
    content = pa.py_buffer(body.content)
    if body.escape or body.content.find(body.quote.encode(), body.start) >= 0:
        yield from _read(content[body.start :], body, names, whole_lines=False)
        return
    pool = ThreadPoolExecutor(pa.cpu_count())
    try:
        for blocks in pool.map(lambda span: list(_read(content[span], body, names, whole_lines=True)), _spans(body)):
            yield from blocks
    finally:
        pool.shutdown(cancel_futures=True)


def _spans(body: DataLines) -> Iterator[slice]:
    start = body.start
    while start < len(body.content):
        end = body.content.find(b"\n", start + BLOCK_BYTES) + 1 or len(body.content)
        yield slice(start, end)
        start = end


def _read(data: pa.Buffer, body: DataLines, names: list[str], whole_lines: bool) -> Iterator[_Block]:
    odd_lines: list[str] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd_lines.append(row.text)
        return "skip"

    options = (
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES * (1 + whole_lines)),
        arrow_csv.ParseOptions(
            delimiter=body.separator,
            quote_char=False if whole_lines else body.quote,
            escape_char=body.escape,
            newlines_in_values=not whole_lines,
            ignore_empty_lines=len(names) > 1 or bool(body.escape),
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            check_utf8=False, column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
        ),
    )
    source = pa.BufferReader(data if data.size else b"\n")
    batches = arrow_csv.read_csv(source, *options).to_batches() if whole_lines else arrow_csv.open_csv(source, *options)
    for batch in batches:
        found, odd_lines = odd_lines, []
        yield _Block([coded(column) for column in batch.columns], found)
    if odd_lines:
        yield _Block([], odd_lines)
