"""Writes BIF that other tools open. What its identifiers cannot spell is kept in properties."""

import re
from collections.abc import Iterator
from itertools import product

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.edits import set_states
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.wording import listed, unused
from bayesdesk.formats.identifiers import identifiers
from bayesdesk.project.project import Project

_KEYWORDS = {"network", "variable", "probability", "property", "type", "discrete", "default", "table"}
# Some readers look for braces, comments and keywords without regard to quotation marks.
_UNSAFE = re.compile(r'[%"\\;{}|/\x00-\x1f\x7f]|(?=' + "|".join(sorted(_KEYWORDS)) + r")\w|^\s|\s$")


def write_bif(project: Project) -> bytes:
    if continuous := [node.name for node in project.network if node.continuous]:
        raise BayesDeskError(
            f"BIF cannot hold continuous nodes ({listed(continuous)}). Cut them into ranges, or save as .bayesdesk."
        )
    return "".join(line + "\n" for line in _lines(project)).encode()


def _lines(project: Project) -> Iterator[str]:
    network, diagram = _with_two_states_each(project.network), project.diagram
    names = dict(zip(network.nodes, identifiers(network.names, "node", _KEYWORDS)))
    states = {node.id: identifiers(node.states, "state", _KEYWORDS, numerals=True) for node in network}
    [name] = identifiers([network.name or "unknown"], "network", _KEYWORDS)
    yield f"network {name} {{"
    yield from _properties(label=_escaped(network.name) if network.name != name else "", note=_escaped(network.note))
    yield "}"
    for node in network:
        yield f"variable {names[node.id]} {{"
        yield f"  type discrete [ {node.size} ] {{ {', '.join(states[node.id])} }};"
        own_states = project.network.nodes[node.id].states
        yield from _properties(
            label=_escaped(node.title) if node.title != names[node.id] else "",
            states="|".join(map(_escaped, own_states)) if list(own_states) != states[node.id] else "",
            cuts=" ".join(map(repr, node.cuts)),
            note=_escaped(node.note),
            colour=diagram.colours.get(node.id, ""),
        )
        if node.id in diagram.positions:
            yield "  property position = ({:.0f}, {:.0f});".format(*diagram.positions[node.id])
        yield "}"
    for node in network:
        given = " | " + ", ".join(names[parent] for parent in node.parents) if node.parents else ""
        yield f"probability ( {names[node.id]}{given} ) {{"
        for row, values in zip(product(*(states[parent] for parent in node.parents)), node.table.rows.tolist()):
            yield f"  {'(' + ', '.join(row) + ')' if row else 'table'} {', '.join(map(repr, values))};"
        yield "}"


def _with_two_states_each(network: Network) -> Network:
    """Other tools refuse a node with one state, so it gets a second that is impossible."""
    for node in [node for node in network if node.size == 1]:
        network = set_states(network, node.id, [*node.states, unused("unused", node.states, "_")], [0, None])
    return network


def _properties(**values: str) -> Iterator[str]:
    return (f'  property {key} = "{value}";' for key, value in values.items() if value)


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)
