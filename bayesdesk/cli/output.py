"""What a command prints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesdesk.lazy import lazy_imports
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import counted

with lazy_imports():
    from bayesdesk.formats.networks import write_project
    from bayesdesk.project.project import Project


@dataclass(frozen=True)
class Output:
    """`values` are printed with --json, and `lines` without. The notes go with both."""

    values: dict[str, Any]
    lines: Sequence[str]
    notes: Sequence[str] = ()


def written(project: Project, path: Path, so_far: Output) -> Output:
    """Writes the network file, and adds that to the output."""
    notes, network = write_project(project, path), project.network
    nodes, arcs = counted(len(network), "node"), counted(len(network.arcs), "arc")
    line = tr("Wrote {nodes} and {arcs} to {file}.", nodes=nodes, arcs=arcs, file=path)
    values = {**so_far.values, "output": str(path), "nodes": network.names, "arcs": network.arcs}
    return Output(values, [*so_far.lines, line], [*so_far.notes, *notes])
