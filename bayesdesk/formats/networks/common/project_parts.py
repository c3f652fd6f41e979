"""What readers and writers hand back, and the parts of a project that another tool's format may have no place for."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from bayesdesk.engine.model.evidence import observed_ids
from bayesdesk.engine.model.knowledge import Knowledge
from bayesdesk.engine.wording import listed
from bayesdesk.project.project import Project


class Opened(NamedTuple):
    """`notes` are sentences that say what was changed or left out."""

    project: Project
    notes: tuple[str, ...] = ()


class Exported(NamedTuple):
    content: bytes
    notes: tuple[str, ...] = ()


# Each part, as a user calls it, and whether a project has it. A format drops every part that it does not name.
PARTS: dict[str, Callable[[Project], object]] = {
    "labels": lambda project: any(node.label for node in project.network),
    "notes": lambda project: project.network.note or any(node.note for node in project.network),
    "cut points": lambda project: any(node.cuts for node in project.network),
    "positions": lambda project: project.diagram.positions,
    "colours": lambda project: project.diagram.colours,
    "bends of arcs": lambda project: project.diagram.routes,
    "compact style of cards": lambda project: project.diagram.compact,
    "findings": lambda project: observed_ids(project.evidence),
    "uncertain findings": lambda project: project.evidence.keys() - observed_ids(project.evidence),
    "link to the data": lambda project: project.data,
    "counts behind the tables": lambda project: any(n.distribution.counts is not None for n in project.network),
    "locks": lambda project: project.locked,
    "knowledge about arcs": lambda project: project.knowledge != Knowledge(),
    "loss matrices": lambda project: any(node.loss is not None for node in project.network),
    "interventions": lambda project: project.intervened,
    "marks of unmeasured nodes": lambda project: project.unmeasured,
    "saved cases": lambda project: project.cases,
    "record of how it was learned": lambda project: project.learned,
    "classifiers and their losses": lambda project: project.bench.saved or project.bench.losses,
}


def losses(project: Project, title: str, held: Collection[str], carried: Collection[str]) -> list[str]:
    """The format has a place for the parts `held`, and takes those `carried` as properties of our own."""
    parts = [part for part, is_in in PARTS.items() if part not in held and is_in(project)]
    notes = []
    if dropped := listed((part for part in parts if part not in carried), most=len(PARTS)):
        notes.append(f"The {title} file leaves out the {dropped}. Save as .bayesdesk to keep everything.")
    if hidden := listed(part for part in parts if part in carried):
        notes.append(f"The {hidden} were written as properties that BayesDesk reads and other tools pass over.")
    return notes
