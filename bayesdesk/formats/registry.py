"""Every file format, by suffix. A new one is a new module and a line here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.wording import listed
from bayesdesk.formats.file_io import plain_suffix


@dataclass(frozen=True)
class Format:
    """`reader` and `writer` name functions as module:function, so that only the format in use is imported.

    For another tool's network format they return `Opened` and `Exported`, and `opening` is a pattern for the way
    its files begin, after any comments.
    """

    title: str
    suffixes: tuple[str, ...]
    reader: str
    writer: str = ""
    opening: str = ""
    has_layout: bool = False  # a data format in which titles may stand above the table, and the header may be absent


NATIVE = Format(
    "BayesDesk project",
    (".bayesdesk",),
    "networks.native.project_file:read_native",
    "networks.native.project_file:write_native",
)
NETWORK_FORMATS = (
    NATIVE,
    Format("BIF", (".bif",), "networks.bif.reader:read", "networks.bif.writer:write", r"network\s[^{]*\{"),
    Format("XMLBIF", (".xml", ".xmlbif", ".bifxml"), "networks.xmlbif:read", "networks.xmlbif:write", r"(?=<).*?<BIF"),
    Format("Hugin NET", (".net",), "networks.hugin.reader:read", "networks.hugin.writer:write", r"net\s*\{"),
    Format("GeNIe XDSL", (".xdsl",), "networks.genie.reader:read", "networks.genie.writer:write", r"(?=<).*?<smile"),
    Format("Netica DNE", (".dne", ".dnet"), "networks.netica.reader:read", "networks.netica.writer:write", r"bnet\s"),
)

TEXT_TABLE = Format(
    "Text table",
    (".csv", ".tsv", ".txt", ".tab", ".data", ".dat", ".test", ".cas"),
    "data.delimited.reader:read_delimited",
    has_layout=True,
)
DATA_FORMATS = (
    TEXT_TABLE,
    Format("Workbook", (".xlsx", ".xlsm", ".xls", ".ods"), "data.workbook:read_workbook", has_layout=True),
    Format("ARFF", (".arff",), "data.arff:read_arff"),
    Format("Parquet", (".parquet",), "data.parquet:read_parquet"),
    Format("SPSS", (".sav", ".zsav"), "data.spss_stata:read_spss"),
    Format("Stata", (".dta",), "data.spss_stata:read_stata"),
)


def load(function: str) -> Callable[..., Any]:
    return resolve_name(f"bayesdesk.formats.{function}")


def is_network_file(path: Path) -> bool:
    return any(plain_suffix(path) in each.suffixes for each in NETWORK_FORMATS)


def is_data_file(path: Path) -> bool:
    return any(plain_suffix(path) in each.suffixes for each in DATA_FORMATS)


def network_format(path: Path) -> Format:
    for each in NETWORK_FORMATS:
        if plain_suffix(path) in each.suffixes:
            return each
    known = listed((suffix for each in NETWORK_FORMATS for suffix in each.suffixes), "or", most=20)
    raise BayesDeskError(
        f"{path.name} is not a kind of network file that BayesDesk knows. The name must end in {known}."
    )


def recognised_format(content: bytes) -> Format | None:
    """Tools share suffixes: Weka saves XMLBIF as .bif, and .xml may be anything."""
    start = content[: 2**16].replace(b"\0", b"").decode("ascii", "ignore")  # without a byte-order mark or UTF-16
    start = re.sub(r"(?s)\A(?:\s+|(?://|%)[^\r\n]*|/\*.*?\*/)*+", "", start)
    return next((each for each in NETWORK_FORMATS if each.opening and re.match(each.opening, start, re.DOTALL)), None)


def data_format(path: Path) -> Format:
    """A file with an unknown suffix is taken for a text table."""
    return next((each for each in DATA_FORMATS if plain_suffix(path) in each.suffixes), TEXT_TABLE)
