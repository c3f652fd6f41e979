"""What quotation marks mean in a text table, beyond holding a cell together."""

import re
from dataclasses import replace

from bayesdesk.engine.data.cells import CellColumn
from bayesdesk.engine.data.missing_values import USUAL_SPELLINGS, missing_lookalikes
from bayesdesk.formats.data.delimited.sample_rows import split_rows


def uses_single_quotes(sample: str, separator: str) -> bool:
    """Whether single quotes enclose cells. Not if rows would lose their common width, as '80s,James' would."""
    if separator == "'" or (requoted := as_double_quoted(sample, separator)) == sample:
        return False
    before, after = ({len(row.cells) for row in split_rows(text, separator, most=300)} for text in (sample, requoted))
    return len(after) <= len(before)


def as_double_quoted(text: str, separator: str) -> str:
    """Cells in single quotes are put in double ones. An apostrophe inside a cell stays."""
    edge = r" \t" if separator.startswith(" ") else re.escape(separator)
    ends = rf" *(?:[{edge}\r\n]|\Z)"
    cell = rf"""(?<![^{edge}\n]) *+(?:"(?:[^"]++|"")*+"|'((?:[^'\\\n]++|\\.|''(?!')|'(?!{ends}))*+)'(?={ends}))"""

    def rewritten(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        inner = re.sub(r"\\(['\\])|'(')", lambda pair: pair[1] or pair[2], found[1])
        return '"' + inner.replace('"', '""') + '"'

    return re.sub(cell, rewritten, text) if "'" in text and re.search(rf"(?<![^{edge}\n]) *+'", text) else text


def with_literals(columns: list[CellColumn], content: bytes, sample: str, separator: str) -> list[CellColumn]:
    """In a file that quotes nothing without need, "NA" in quotes is a value. Our own exports are written so."""
    lookalikes = [missing_lookalikes(column) for column in columns] if b'"' in content else []
    quoted = {word for word in set().union(*lookalikes) if f'"{word}"'.encode() in content}
    edge = re.escape(separator.strip(" ") or " ")
    needless = re.findall(rf"""(?<![^{edge}\n])"([^,;|\s"']*)"(?![^{edge}\r\n])""", sample) if quoted else []
    if not quoted or not set(needless) <= quoted | USUAL_SPELLINGS:
        return columns
    return [replace(c, literal=tuple(w for w in words if w in quoted)) for c, words in zip(columns, lookalikes)]
