"""Reads ARFF files as Weka does: values are parted by commas or spaces, and a row may be sparse or have a weight."""

import re
from dataclasses import replace

from bayesdesk.engine.data.cells import Cells
from bayesdesk.engine.data.recipe import WEIGHT_HEADINGS, Role
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.data.delimited.data_lines import DataLines
from bayesdesk.formats.data.delimited.ragged_lines import read_rows
from bayesdesk.formats.data.delimited.reader import as_utf8, encoding_notes
from bayesdesk.formats.data.delimited.table_layout import MAX_COLUMNS, column_names
from bayesdesk.project.data_source import FileOptions
from bayesdesk.text.errors import BayesDeskError, LineError
from bayesdesk.text.translation import tr

MAX_SPARSE_CELLS = 200_000_000

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+""")
_WEIGHT = r"\{[ \t]*([-+.\deE]+)[ \t]*\}[ \t,]*(%.*)?\r?$"
# A value that the CSV reader takes as it stands.
_PLAIN = r"""'[^'\\\n]*+'|[ \t]*+[^\s,'"%{}\\][^\r\n,"%{}\\]*+"""


def read_arff(content: bytes, options: FileOptions, progress: Progress) -> tuple[Cells, FileOptions]:
    content, encoding = as_utf8(content, options.encoding)
    marker = re.search(rb"(?im)^[ \t]*@data\b[^\n]*\n?", content)
    if not marker:
        raise BayesDeskError(tr("It has no @data line."))
    head, rows = content[: marker.end()], content[marker.end() :]
    names, declared = _attributes(head.decode())
    weighted = b"{" in rows and bool(re.search(f"(?m){_WEIGHT}".encode(), rows))
    if rows.count(b"{") * len(names) > MAX_SPARSE_CELLS and re.search(rb"(?m)^[ \t]*\{", rows):
        raise BayesDeskError(
            tr("Its sparse rows make more than {limit:,} cells, which is the limit.", limit=MAX_SPARSE_CELLS)
        )
    declares_unknown = any("?" in states for states in declared)
    plain = rf"(?!(?:(?:{_PLAIN}),){{{len(names) - 1}}}(?:{_PLAIN})\r?$)" * (not weighted and not declares_unknown)
    zeros = [_quoted(states[0] if states else "0") for states in declared]

    def rewritten(line: re.Match[bytes]) -> bytes:
        try:
            return _plain_row(line[0].decode(), zeros, weighted).encode()
        except ValueError:
            number = content.count(b"\n", 0, len(head) + line.start()) + 1
            raise LineError(number, tr("A sparse row needs pairs of an attribute's number and its value.")) from None

    rows = re.sub(rf"(?m)^{plain}[^\r\n]+".encode(), rewritten, rows)
    names += [WEIGHT_HEADINGS[Role.TALLY]] * weighted  # Weka counts a weight as so many instances
    columns, notes = read_rows(
        DataLines(head + rows, len(head), ",", "'", "\\"), column_names(names), options.skip_bad_lines, progress
    )
    columns[: len(declared)] = (
        replace(column, declared=states, literal=states, missing=("?",) * ("?" not in states))
        for column, states in zip(columns, declared)
    )
    return Cells(columns, [*encoding_notes(encoding), *notes]), replace(options, encoding=encoding)


def _attributes(head: str) -> tuple[list[str], list[tuple[str, ...]]]:
    """Their names, and the states that each declares. A list of states may run over several lines."""
    names: list[str] = []
    declared = []
    for found in re.finditer(r"(?im)^[ \t]*@attribute\b(.*(?:\n(?![ \t]*@).*)*)", head):
        name, kind, *rest = [*_tokens(found[1]), "", ""]
        if not kind or kind.lower() == "relational" or (kind == "{" and "}" not in rest) or len(names) == MAX_COLUMNS:
            raise LineError(head.count("\n", 0, found.start()) + 1, tr("This attribute cannot be read as a column."))
        names.append(_unquoted(name))
        declared.append(
            tuple(dict.fromkeys(filter(None, map(_unquoted, _values(rest[: rest.index("}")]))))) if kind == "{" else ()
        )
    if not names:
        raise BayesDeskError(tr("It declares no attributes."))
    return names, declared


def _plain_row(line: str, zeros: list[str], weighted: bool) -> str:
    """The row with commas between its values and one kind of quotation mark, or as it is if it makes no sense."""
    tokens, weight = _tokens(line), "1"
    if not tokens or tokens[0].lower() == "@end":
        return ""
    while tokens[-1] == "," and len(tokens) > 1 and tokens.count(",") >= len(zeros):
        tokens.pop()
    if weighted and tokens[-3::2] == ["{", "}"]:
        tokens, weight = tokens[:-3], tokens[-2]
    values = [token for token in tokens if token != ","]
    if values[:1] == ["{"] and values[-1] == "}":
        pairs, values = dict(zip(values[1:-1:2], values[2:-1:2], strict=True)), zeros.copy()
        for place, value in pairs.items():
            values[range(len(zeros)).index(int(place))] = _quoted(_unquoted(value) * (value != "?"))
    else:
        values = values if len(values) == len(zeros) else _parted_by_commas(tokens)
        if len(values) != len(zeros) or any(
            value[:1] in ("'", '"') and not re.fullmatch(_QUOTED, value) for value in values
        ):
            return line
        values = [_quoted(_unquoted(value) * (value != "?")) for value in values]
    return ",".join([*values, *[weight] * weighted])


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith("%")]


def _values(tokens: list[str]) -> list[str]:
    return _parted_by_commas(tokens) if "," in tokens else tokens


def _parted_by_commas(tokens: list[str]) -> list[str]:
    """Files typed by hand leave values empty, and those of several words unquoted."""
    values = [""]
    for token in tokens:
        if token == ",":
            values.append("")
        else:
            values[-1] = f"{values[-1]} {token}".lstrip()
    return values


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]).strip() if re.fullmatch(_QUOTED, token) else token


def _quoted(value: str) -> str:
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
