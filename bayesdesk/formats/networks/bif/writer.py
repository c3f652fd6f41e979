"""Writes BIF that other tools open. What its identifiers cannot spell is kept in properties."""

import re
from collections.abc import Iterator, Mapping
from itertools import product

from bayesdesk.formats.networks.common.bif_properties import position_property
from bayesdesk.formats.networks.common.exporting import Dialect, NetworkExport, joined_lines, spelled_rows
from bayesdesk.formats.networks.common.identifiers import IDENTIFIER
from bayesdesk.formats.networks.common.own_properties import BIF_KEYWORDS
from bayesdesk.formats.networks.common.project_parts import Exported
from bayesdesk.project.project import Project

_BIF = Dialect("BIF", {"positions"}, BIF_KEYWORDS, states=re.compile(rf"{IDENTIFIER.pattern}|[0-9]+"))


def write_bif(project: Project) -> Exported:
    export = NetworkExport(project, _BIF)
    return export.finished(joined_lines(_lines(export)))


def _lines(export: NetworkExport) -> Iterator[str]:
    names, states, positions = export.names, export.states, export.project.diagram.positions
    yield f"network {export.name} {{"
    yield from _properties(export.network_extras())
    yield "}"
    for node in export.network:
        yield f"variable {names[node.id]} {{"
        yield f"  type discrete [ {node.size} ] {{ {', '.join(states[node.id])} }};"
        yield from _properties(export.extras(node))
        if node.id in positions:
            yield f"  property {position_property(positions[node.id])};"
        yield "}"
    for node in export.network:
        given = " | " + ", ".join(export.parents(node)) if node.parents else ""
        yield f"probability ( {names[node.id]}{given} ) {{"
        rows = spelled_rows(export.table(node).rows, ", ")
        for row, values in zip(product(*(states[parent] for parent in node.parents)), rows):
            yield f"  {'(' + ', '.join(row) + ')' if row else 'table'} {values};"
        yield "}"


def _properties(values: Mapping[str, str]) -> Iterator[str]:
    return (f'  property {key} = "{value}";' for key, value in values.items())
