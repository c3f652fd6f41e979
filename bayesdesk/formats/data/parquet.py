"""Reads Parquet files."""

import re
from dataclasses import replace

import pyarrow as pa
from pyarrow import parquet

from bayesdesk.engine.data.cells import CellColumn, Cells, Run, coded
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.formats.data.delimited.block_parser import MAX_CELLS
from bayesdesk.formats.data.delimited.table_layout import MAX_COLUMNS, column_names
from bayesdesk.project.data_source import FileOptions
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

_INDEX = re.compile(r"__index_level_\d+__$")  # the row labels of a pandas frame


def read_parquet(content: bytes, options: FileOptions, progress: Progress) -> tuple[Cells, FileOptions]:
    try:
        file = parquet.ParquetFile(pa.BufferReader(content))
        fields, rows = list(file.schema_arrow), file.metadata.num_rows
        if rows * len(fields) > MAX_CELLS or len(fields) > MAX_COLUMNS:
            raise BayesDeskError(
                tr(
                    "It has more than {cells:,} cells or {columns:,} columns, which is the limit.",
                    cells=MAX_CELLS,
                    columns=MAX_COLUMNS,
                )
            )
        notes = [
            tr("{column}: Left out, as it holds lists.", column=field.name)
            for field in fields
            if pa.types.is_nested(field.type)
        ]
        flat = [
            at for at, each in enumerate(fields) if not pa.types.is_nested(each.type) and not _INDEX.match(each.name)
        ]
        parts: dict[int, list[Run]] = {at: [] for at in flat}
        orders: dict[int, dict[str, None]] = {at: {} for at in flat}
        done = 0
        for batch in file.iter_batches(2**18):
            for at in flat:
                values = batch.column(at)
                texts = values.cast(pa.string())
                texts.validate(full=True)  # a damaged file can hold bytes that are no text
                parts[at].append(coded(texts))
                if pa.types.is_dictionary(values.type) and values.type.ordered:
                    orders[at] |= dict.fromkeys(map(str.strip, values.dictionary.cast(pa.string()).to_pylist()))
            done += batch.num_rows
            progress(Update(tr("Read {rows:,} rows", rows=done), done / max(rows, 1)))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise BayesDeskError(tr("It is not a Parquet file that can be opened ({error}).", error=error)) from error
    names = column_names([fields[at].name.strip() for at in flat])
    declared = {at: tuple(filter(None, order)) for at, order in orders.items()}
    columns = [
        replace(CellColumn.joined(name, parts[at]), declared=declared[at], literal=declared[at])
        for name, at in zip(names, flat)
    ]
    return Cells(columns, notes), options
