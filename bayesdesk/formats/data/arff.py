"""Reads Weka's ARFF files."""

import csv
import re
from dataclasses import replace

from bayesdesk.engine.data.cells import Cells
from bayesdesk.engine.errors import BayesDeskError, LineError
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.data.body import Body
from bayesdesk.formats.data.delimited import as_utf8
from bayesdesk.formats.data.ragged import read_body
from bayesdesk.formats.data.shape import MAX_COLUMNS, column_names
from bayesdesk.project.data_source import FileOptions

_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+('(?:[^'\\]|\\.)*'|"[^"]*"|[^\s{]+)\s*(\{.*\}|\w+)""")
_VALUE = re.compile(rb"""[ \t]*('(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")|%[^\r\n]*|[^,%\r\n]+""")


def read_arff(content: bytes, options: FileOptions, progress: Progress) -> tuple[Cells, FileOptions]:
    content, encoding = as_utf8(content, options.encoding)
    marker = re.search(rb"(?im)^[ \t]*@data\b[^\n]*\n?", content)
    if not marker:
        raise BayesDeskError("it has no @data line.")
    head, rows = content[: marker.end()], content[marker.end() :]
    names: list[str] = []
    declared = []
    for number, line in enumerate(head.decode().splitlines(), 1):
        if line.strip().lower().startswith("@attribute"):
            attribute = _ATTRIBUTE.match(line.strip())
            if not attribute or attribute[2].lower() == "relational" or len(names) == MAX_COLUMNS:
                raise LineError(number, "this attribute cannot be read as a column.")
            names.append(_values(attribute[1])[0])
            declared.append(_values(attribute[2][1:-1]) if attribute[2].startswith("{") else ())
    if not names:
        raise BayesDeskError("it declares no attributes.")
    if sparse := re.search(rb"(?m)^[ \t]*\{", rows):
        number = content.count(10, 0, len(head) + sparse.start()) + 1
        raise LineError(number, "sparse rows are not supported. Save the file with Weka's SparseToNonSparse filter.")
    body = Body(head + _uniform(rows), len(head), ",", "'", "\\")
    columns, notes = read_body(body, column_names(names), options.skip_bad_lines, progress)
    columns = [replace(column, declared=states) for column, states in zip(columns, declared)]
    return Cells(columns, notes), replace(options, encoding=encoding)


def _uniform(rows: bytes) -> bytes:
    """Without comments, and with one kind of quotation mark that no space comes before."""

    def rewrite(found: re.Match[bytes]) -> bytes:
        if not found[1]:
            return b"" if found[0].startswith(b"%") else found[0]
        return found[1] if found[1][:1] == b"'" else b"'" + found[1][1:-1].replace(b"'", rb"\'") + b"'"

    rows = re.sub(rb"(?m)^%[^\r\n]*", b"", rows)
    return _VALUE.sub(rewrite, rows) if re.search(rb"""["%]|[ \t]'""", rows) else rows


def _values(text: str) -> tuple[str, ...]:
    cells = next(csv.reader([_uniform(text.encode()).decode()], quotechar="'", escapechar="\\"), [])
    return tuple(dict.fromkeys(cell.strip() for cell in cells if cell.strip())) or ("",) * ("," not in text)
