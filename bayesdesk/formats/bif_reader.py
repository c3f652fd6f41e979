"""Reads the Bayesian Interchange Format, in the dialects of bnlearn, aGrUM and JavaBayes."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from urllib.parse import unquote

import numpy as np

from bayesdesk.engine.errors import LineError
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.edits import set_states
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.model.table import BadRow, Table
from bayesdesk.formats.drafts import Draft, DraftNode
from bayesdesk.formats.text import decode
from bayesdesk.project.diagram import COLOUR
from bayesdesk.project.project import Project

_QUOTED = r'"[^"\n]*+"'
_COMMENT = re.compile(rf"{_QUOTED}|//[^\n]*+|/\*.*?(?:\*/|\Z)", re.DOTALL)
_PLAIN = rf'(?:[^{{}}"]++|{_QUOTED})'
_BLOCK = re.compile(
    rf"(network|variable|probability)(?!\w)({_PLAIN}*+)\{{((?:{_PLAIN}|\{{{_PLAIN}*+\}})*+)\}}", re.IGNORECASE
)
_GAP = re.compile(r"[\s;\x1a]*+")
_WORD = re.compile(r'"([^"\n]*)"|([^\s,|"]+)')
_PROPERTY = re.compile(rf'(?<![^\s;}}])property\s((?:[^;"]++|{_QUOTED})*+);', re.IGNORECASE)
_TYPE = re.compile(rf"\s*+type\s++discrete\s*+\[\s*+(\d{{1,9}})\s*+\]\s*+\{{({_PLAIN}*+)\}}[\s;]*+", re.IGNORECASE)
_NUMBER = r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_POSITION = re.compile(rf"\(\s*({_NUMBER})\s*,\s*({_NUMBER})\s*\)")


def read_bif(content: bytes) -> Project:
    draft = Draft()
    tables = []
    shown_states = {}
    for line, keyword, head, body in _blocks(decode(content)):
        properties, body = _take_properties(body)
        if keyword == "network":
            name = properties.get("label") or head.strip().strip('"')
            draft.name, draft.note = unquote(name) if name != "unknown" else "", unquote(properties.get("note", ""))
        elif keyword == "variable":
            draft.add(node := _variable(line, head, body, properties))
            if "states" in properties:
                shown_states[node.name] = [unquote(state) for state in properties["states"].split("|")]
        else:
            tables.append((line, head, body))
    if not draft.nodes and not re.search(rb"(?i)network", content):
        raise LineError(1, "there is no network in this file.")
    for table in tables:
        _read_table(draft, *table)
    project = draft.project()
    return replace(project, network=_with_own_states(project.network, shown_states))


def _with_own_states(network: Network, shown: dict[str, list[str]]) -> Network:
    """Undo what export did to the states: their safe spelling, and the impossible second state of a constant."""
    for name, states in shown.items():
        node = network.node(name)
        padded = len(states) == 1 and node.size == 2 and not node.table.rows[:, 1].any()
        if padded or len(set(states)) == len(states) == node.size:
            network = set_states(network, node.id, states, range(len(states)))
    return network


def _blocks(text: str) -> Iterator[tuple[int, str, str, str]]:
    """Each block's line, keyword, head and body. A body's first line is that of its block."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "/" in text:
        text = _COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else _blanked(found[0]), text)
    line, counted_to, position = 1, 0, 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted_to, gap.end())
        counted_to = gap.end()
        block = _BLOCK.match(text, counted_to)
        if not block:
            start = text[counted_to : counted_to + 60].splitlines()[0].strip()
            if start.lower().startswith(("network", "variable", "probability")):
                raise LineError(line, f"the block “{start}” lacks a brace or a closing quotation mark.")
            raise LineError(line, f"expected “variable” or “probability”, but found “{start}”.")
        yield line, block[1].lower(), block[2], "\n" * block[2].count("\n") + block[3]
        position = block.end()


def _blanked(text: str) -> str:
    return "\n" * text.count("\n") or " "


def _words(text: str) -> list[str]:
    return [quoted or plain for quoted, plain in _WORD.findall(text)]


def _take_properties(body: str) -> tuple[dict[str, str], str]:
    properties = {}

    def take(found: re.Match[str]) -> str:
        key, _, value = found[1].strip().removeprefix('"').partition("=")
        properties[key.strip().lower()] = value.strip().strip('"')
        return _blanked(found[0])

    return properties, _PROPERTY.sub(take, body) if "property" in body.lower() else body


def _variable(line: int, head: str, body: str, properties: dict[str, str]) -> DraftNode:
    name, declared = head.strip().strip('"'), _TYPE.fullmatch(body)
    if not declared:
        raise LineError(line, f"{name[:80]} needs a type such as “type discrete [2] {{ yes, no }};”.")
    states = _words(declared[2])
    if len(states) != int(declared[1]):
        states = [state.strip() for state in declared[2].split(",")]  # unquoted names with spaces in them
    if len(states) != int(declared[1]) or not states:
        raise LineError(line, f"{name} should have {declared[1]} states, but lists {len(_words(declared[2]))}.")
    node = DraftNode(line, name, states, unquote(properties.get("label", "")), unquote(properties.get("note", "")))
    if position := _POSITION.match(properties.get("position", "")):
        node.position = (float(position[1]), float(position[2]))
    if COLOUR.fullmatch(properties.get("colour", "")):
        node.colour = properties["colour"]
    with suppress(ValueError):  # another tool may mean something else by this property
        node.cuts = tuple(map(float, properties.get("cuts", "").split()))
    return node


def _read_table(draft: Draft, line: int, head: str, body: str) -> None:
    inside = head.strip().removeprefix("(").removesuffix(")")
    family = _words(inside)
    if not all(name in draft.nodes for name in family) and all(name in draft.nodes for name in _listed(inside)):
        family = _listed(inside)
    if not family:
        raise LineError(line, "this block does not say which variable it is for.")
    sizes = draft.family_sizes(line, family[1:], family[0])
    node = draft.nodes[family[0]]
    if node.distribution is not None:
        raise LineError(line, f"this is a second table for {node.name}.")
    node.parents = family[1:]
    _TableBody(draft, node, sizes, line, body).read()


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.replace("|", ",").split(",")]


class _TableBody:
    """The entries of a probability block: rows named by their parents' states, a `default` row, or a whole `table`."""

    def __init__(self, draft: Draft, node: DraftNode, sizes: list[int], line: int, body: str) -> None:
        self._draft, self._node, self._sizes, self._line = draft, node, sizes, line
        self._entries = body.split(";")
        self._row_count = math.prod(sizes[:-1])
        self._states = [draft.nodes[parent].states for parent in node.parents]

    def read(self) -> None:
        values = np.zeros((self._row_count, self._sizes[-1]))
        sources = np.full(self._row_count, -1)
        # The usual spelling of each row's name, where the file is long enough to list them all.
        many = self._row_count <= len(self._entries)
        spelled = {"(" + ", ".join(row): at for at, row in enumerate(product(*self._states))} if many else {}
        rows: dict[int, int] = {}
        texts = []
        for entry, text in enumerate(self._entries):
            text = text.strip()
            if text.startswith("("):
                name, _, numbers = text.rpartition(")")
                row = spelled.get(name)
                row = self._row(entry, name[1:]) if row is None else row
                if rows.setdefault(row, entry) != entry:
                    raise self._fault(entry, f"{self._describe(row)} is given twice.")
                texts.append(numbers)
            elif text[:5].lower() == "table":
                # In a whole table the node's own state changes slowest.
                values[:] = self._numbers([entry], [text[5:]], values.size).reshape(self._sizes[-1], -1).T
                sources[:] = entry
            elif text[:7].lower() == "default":
                values[sources < 0] = self._numbers([entry], [text[7:]], self._sizes[-1])
                sources[sources < 0] = entry
            elif text:
                raise self._fault(entry, f"expected a row of {self._node.name}, but found “{text[:40]}”.")
        values[list(rows)] = self._numbers(list(rows.values()), texts, self._sizes[-1])
        sources[list(rows)] = list(rows.values())
        if sources.min() < 0:
            raise LineError(self._line, f"{self._describe(int(sources.argmin()))} is missing.")
        try:
            self._node.distribution = Table(values.reshape(self._sizes))
        except BadRow as error:
            raise self._draft.bad_row(self._line_of(sources[error.row]), self._node, error) from None

    def _row(self, entry: int, name: str) -> int:
        words = _words(name) if len(_words(name)) == len(self._states) else _listed(name)
        if len(words) != len(self._states):
            raise self._fault(entry, f"a row of {self._node.name} must name a state of each parent, and end in “;”.")
        row = 0
        for word, states, parent in zip(words, self._states, self._node.parents):
            if word not in states:
                raise self._fault(entry, f"in the table of {self._node.name}, {parent} has no state “{word[:40]}”.")
            row = row * len(states) + states.index(word)
        return row

    def _numbers(self, entries: list[int], texts: list[str], width: int) -> Floats:
        rows = [text.replace(",", " ").split() for text in texts]
        with suppress(ValueError):
            return np.array(rows, dtype=np.float64).reshape(len(rows), width)
        for entry, words in zip(entries, rows):
            for word in words:
                if not re.fullmatch(rf"{_NUMBER}|\.\d+", word):
                    raise self._fault(entry, f"“{word[:40]}” in the table of {self._node.name} is not a number.")
            if len(words) != width:
                raise self._fault(entry, f"{self._node.name} needs {width:,} numbers here, but has {len(words):,}.")
        raise AssertionError("numbers that could not be read have a fault")

    def _describe(self, row: int) -> str:
        return f"{self._draft.row_name(self._node.parents, row)} of {self._node.name}"

    def _line_of(self, entry: int) -> int:
        text = self._entries[entry]
        before = [*self._entries[:entry], text[: len(text) - len(text.lstrip())]]
        return self._line + sum(part.count("\n") for part in before)

    def _fault(self, entry: int, problem: str) -> LineError:
        return LineError(self._line_of(entry), problem)
