"""Writes tables as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from bayesdesk.engine.arguments import public
from bayesdesk.engine.data.cells import Cells
from bayesdesk.engine.data.dataset import MISSING, Categories, Column, Dataset
from bayesdesk.engine.data.recipe import WEIGHT_HEADINGS, Role
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.naming import distinct
from bayesdesk.formats.text import plain_suffix, writing
from bayesdesk.project.data_source import FileOptions

# A spreadsheet runs a cell that starts like this, unless it is a plain number or nothing but signs.
_FORMULA = r"^[-+=@\t\r]"
_HARMLESS = r"^([-+]+|[-+][0-9.,]+([eE][-+]?[0-9]+)?)$"


@public
def write_data(data: Dataset, path: str | Path) -> None:
    """Write CSV, or TSV if the name says so. A missing value is an empty cell. Weights come last."""
    columns = [_array(column) for column in data.columns.values()]
    weights = [] if data.weights is None else [pa.array(data.weights)]
    heading = WEIGHT_HEADINGS[Role.TALLY if data.tallies else Role.WEIGHT]
    _write(Path(path), distinct([*data.names, *[heading] * len(weights)]), columns + weights)


def write_cells(cells: Cells, path: Path, extra: Sequence[Column] = ()) -> FileOptions:
    """Write the cells as they were read, and return how to read them back.

    An extra column takes the place of the one of its name, or follows them.
    """
    columns = {c.name: pa.DictionaryArray.from_arrays(c.codes, defused(c.spellings)) for c in cells.columns}
    columns |= {column.name: _array(column) for column in extra}
    _write(path, list(columns), list(columns.values()))
    return FileOptions("utf-8", _separator(path), first_row=1, header=True)


def _separator(path: Path) -> str:
    return "\t" if plain_suffix(path) == ".tsv" else ","


def defused(texts: pa.StringArray) -> pa.StringArray:
    """A space goes before text that a spreadsheet would run. Reading the file here takes it off again."""
    runs = pc.and_not(pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(runs, pc.utf8_replace_slice(texts, 0, 0, " "), texts)


def _array(column: Column) -> pa.Array:
    if isinstance(column, Categories):
        codes = pa.array(column.codes, mask=column.codes == MISSING)
        return pa.DictionaryArray.from_arrays(codes, defused(pa.array(column.states, pa.string())))
    return pa.array(column.values, from_pandas=True)


def _write(path: Path, names: list[str], columns: list[pa.Array]) -> None:
    if plain_suffix(path) not in (".csv", ".tsv", ".txt", ""):
        raise BayesDeskError(f"Cannot write {path.name}: data is written as .csv or .tsv.")
    separator = _separator(path)
    texts = [pa.array(names, pa.string()), *(c.dictionary for c in columns if pa.types.is_dictionary(c.type))]
    # In a lone column, a space would pass for the separator.
    special = r'[,;|\t"\r\n]' if len(names) > 1 else r'[,;|\s"]'
    needs_quotes = any(pc.any(pc.match_substring_regex(each, special)).as_py() for each in texts)
    # Excel takes a file for UTF-8 only if it is marked so.
    head = io.StringIO()
    head.write("" if all(pc.all(pc.string_is_ascii(each)).as_py() for each in texts) else "\ufeff")
    header = csv.writer(
        head, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL if needs_quotes else csv.QUOTE_MINIMAL
    )
    header.writerow(defused(texts[0]).to_pylist())
    options = arrow_csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="needed" if needs_quotes else "none"
    )
    with writing(path) as file:
        file.write(head.getvalue().encode())
        arrow_csv.write_csv(pa.table(columns, names), file, options)
