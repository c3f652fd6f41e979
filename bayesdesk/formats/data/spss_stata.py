"""Reads SPSS and Stata files, with their labels and their own missing values."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyreadstat

from bayesdesk.engine.data.cells import CellColumn, Cells, coded
from bayesdesk.engine.data.state_order import sorted_states
from bayesdesk.engine.data.type_detection import MOST_WHOLE_NUMBERS
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.data.delimited.table_layout import MAX_COLUMNS, column_names
from bayesdesk.project.data_source import FileOptions
from bayesdesk.project.separate_process import Crashed, isolated
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.numerals import read_number
from bayesdesk.text.translation import tr

MAX_CELLS = 100_000_000  # the library hands each over as a Python object

_NO_ANSWER = re.compile(r"(?i)refus|n[o'’]t know|no answer|not (appl|ask|stated|reported)|missing|unknown|^(dk|n/?a)$")


def read_spss(content: bytes, options: FileOptions, progress: Progress) -> tuple[Cells, FileOptions]:
    return _read_apart(partial(_read, pyreadstat.read_sav, content, options.encoding), progress), options


def read_stata(content: bytes, options: FileOptions, progress: Progress) -> tuple[Cells, FileOptions]:
    return _read_apart(partial(_read, pyreadstat.read_dta, content, options.encoding), progress), options


def _read_apart(read: Callable[[], Cells], progress: Progress) -> Cells:
    """The library crashes on some damaged files, and would take the window with it."""
    try:
        return isolated(read, tr("Reading the file"), progress)
    except Crashed as error:
        raise BayesDeskError(tr("It is damaged.")) from error


def _read(reader: Callable[..., Any], content: bytes, encoding: str | None) -> Cells:
    try:
        read = partial(reader, output_format="dict", user_missing=True, encoding=encoding)
        about = read(io.BytesIO(content), metadataonly=True)[1]
        most_rows = MAX_CELLS // max(about.number_columns, 1)
        if (about.number_rows or 0) > most_rows or about.number_columns > MAX_COLUMNS:
            raise BayesDeskError(
                tr(
                    "It has more than {cells:,} cells or {columns:,} columns. Save it as CSV.",
                    cells=MAX_CELLS,
                    columns=MAX_COLUMNS,
                )
            )
        values, about = read(io.BytesIO(content))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise BayesDeskError(
            tr("It is damaged, or is not the kind of file that its name says ({error}).", error=error)
        ) from error
    columns = []
    for name, variable in zip(column_names([str(each or "") for each in values]), list(values)):
        column = CellColumn.joined(name, [coded(_texts(values.pop(variable)))])
        labels = {_text(code): label.strip() for code, label in about.variable_value_labels.get(variable, {}).items()}
        unanswered = [
            *about.missing_user_values.get(variable, ()),
            *_within(column, about.missing_ranges.get(variable, ())),
        ]
        title = " ".join((about.column_names_to_labels.get(variable) or "").split())
        columns.append(replace(_labelled(column, labels, unanswered), label=title * (title != name)))
    return Cells(columns)


def _texts(values: Sequence[object]) -> pa.Array:
    """Each different value is written out once."""
    places: dict[object, int] = {}
    codes = [places.setdefault(value, len(places)) for value in values]
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int32()), pa.array(map(_text, places), pa.string()))


def _text(value: object) -> str:
    if value is None or value != value:
        return ""
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _within(column: CellColumn, spans: Sequence[Mapping[str, Any]]) -> list[str]:
    """The spellings that SPSS is told to take as missing."""
    numbers, found = column.numbers(decimal_comma=False), list[str]()
    for span in spans:
        is_text = isinstance(span["lo"], str)
        found += [span["lo"]] if is_text else column.texts((span["lo"] <= numbers) & (numbers <= span["hi"]))
    return found


def _labelled(column: CellColumn, labels: Mapping[str, str], unanswered: Sequence[str]) -> CellColumn:
    """Labels replace the codes of categories. Among measurements only those for no answer do: 90 stays a number."""
    spellings = column.spellings.to_pylist() if labels else []
    unlabelled = set(spellings) - {"", *labels, *unanswered}
    is_measured = len(unlabelled) > MOST_WHOLE_NUMBERS or any(read_number(text) % 1 > 0 for text in unlabelled)
    if is_measured:
        unanswered = [*unanswered, *(code for code, label in labels.items() if _NO_ANSWER.search(label))]
    names = {code: label for code, label in labels.items() if label and (not is_measured or code in unanswered)}
    if names:
        renamed = pa.array([names.get(text, text) for text in spellings], pa.string())
        column = CellColumn.joined(column.name, [(renamed, column.codes)])
    codes = [] if is_measured or not labels else sorted_states(list({*labels, *unlabelled} - {"", *unanswered}), False)
    declared = tuple(dict.fromkeys(names.get(code, code) for code in codes)) if set(codes) & labels.keys() else ()
    missing = tuple(names.get(code, code) for code in unanswered)
    return replace(column, declared=declared, literal=declared, missing=missing)
