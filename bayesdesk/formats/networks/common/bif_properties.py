"""The free-form properties of BIF and XMLBIF, as JavaBayes, AIspace, aGrUM and BayesDesk use them."""

import math
import re
from collections.abc import Iterable

from bayesdesk.formats.networks.common import own_properties
from bayesdesk.formats.networks.common.importing import NetworkImport
from bayesdesk.formats.networks.common.parsed_network import ParsedNode
from bayesdesk.formats.networks.common.source_text import NUMBER
from bayesdesk.project.diagram.diagram import Point

_SIGNED = rf"[-+]?{NUMBER}"
_PROPERTY = re.compile(r"(observed|software)\s+(.*)|([\w.-]+)\s*=(.*)", re.DOTALL | re.IGNORECASE)
_POSITION = re.compile(rf"\(\s*({_SIGNED})\s*,\s*({_SIGNED})\s*\)")
_AGRUM_EDGES = re.compile(rf"\[({_SIGNED}(?:,{_SIGNED}){{2,}}+)\]$")
_WEKA_RANGE = re.compile(rf"'\((?:-inf|{_SIGNED})-({_SIGNED})\]'")
_DESCRIPTIONS = ("short", "detailed", "")
_UNDERSTOOD = {*own_properties.KEYS, *_DESCRIPTIONS, "position", "observed", "description", "fast", "software"}


def position_property(position: Point) -> str:
    return "position = ({:.0f}, {:.0f})".format(*position)


def split_property(text: str) -> tuple[str, str]:
    """Its key and its value. Plain words have no key."""
    text = text.strip().strip('"')
    found = _PROPERTY.fullmatch(text)
    return ((found[1] or found[3]).lower(), (found[2] or found[4] or "").strip().strip('"')) if found else ("", text)


def describe_network(draft: NetworkImport, name: str, properties: Iterable[str]) -> None:
    values, note = _sorted_out(draft, properties)
    draft.describe_network("" if values.get("label") else name, note, values)


def describe_node(draft: NetworkImport, node: ParsedNode, properties: Iterable[str]) -> None:
    values, note = _sorted_out(draft, properties)
    if position := _POSITION.match(values.get("position", "")):
        node.position = (float(position[1]), float(position[2]))
    if "observed" in values:
        draft.findings[node.name] = values["observed"]
    if edges := _AGRUM_EDGES.search(values.get("fast", "")):
        draft.set_ranges(node, [float(edge) for edge in edges[1].split(",")])
    tops = [found[1] for state in node.states[:-1] if (found := _WEKA_RANGE.fullmatch(state))]
    if tops and len(tops) == len(node.states) - 1:
        draft.set_cuts(node, [math.nextafter(float(top), math.inf) for top in tops])  # Weka's ranges include their top
    draft.describe(node, values.get("description", ""), note, values)


def _sorted_out(draft: NetworkImport, properties: Iterable[str]) -> tuple[dict[str, str], str]:
    pairs = [split_property(text) for text in properties]
    draft.passed_over(key for key, value in pairs if value and key not in _UNDERSTOOD)
    return dict(pairs), "\n".join(value for key, value in pairs if value and key in _DESCRIPTIONS)
