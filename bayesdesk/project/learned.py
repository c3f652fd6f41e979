"""Brings what was learned into the project as it is now, which may have been edited since the learning began."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.wording import listed
from bayesdesk.project.diagram.diagram import Diagram
from bayesdesk.project.diagram.layout import laid_out
from bayesdesk.project.project import Project
from bayesdesk.text.translation import tr


def with_learned(
    project: Project, started_from: Project, learned: Network, nodes: Collection[int], diagram: Diagram | None = None,
    how: Mapping[str, str] | None = None,
) -> Project:  # fmt: skip
    """These nodes take their learned parents and tables. Names, notes, positions and findings stay as they are now.

    A diagram made for the result is used if the user has not touched the old one meanwhile. `how` goes on record.
    """
    now, then = project.network.nodes, started_from.network.nodes
    involved = {member for node in nodes for member in (node, *learned.nodes[node].parents)}
    edited = [n for n in involved if n not in now or (now[n].states, now[n].cuts) != (then[n].states, then[n].cuts)]
    edited += [n for n in nodes if n in now and now[n].distribution is not then[n].distribution]
    if names := listed(sorted({then[node].name for node in edited})):
        raise BayesDeskError(
            tr("The result was not applied, because {nodes} changed in the meantime. Run it again.", nodes=names)
        )
    if project.dataset is not started_from.dataset:
        raise BayesDeskError(tr("The result was not applied, because the data changed in the meantime. Run it again."))
    changed = (
        replace(
            now[n.id],
            states=n.states,
            parents=n.parents,
            distribution=n.distribution,
            loss=now[n.id].loss if n.size == now[n.id].size else None,
        )
        for n in map(learned.nodes.__getitem__, nodes)
    )
    if diagram and project.diagram is started_from.diagram:
        project = replace(project, diagram=diagram)
    return with_record(project, how or {}).with_network(project.network.with_nodes(*changed))


def with_record(project: Project, how: Mapping[str, str]) -> Project:
    """Put on record how the "arcs" or the "tables" were learned or which were "refitted" since, and from which data."""
    source = " " + tr("Data: {file}.", file=project.data.title) if project.data else ""
    earlier = {part: text for part, text in project.learned.items() if part != "refitted" or "tables" not in how}
    return replace(project, learned={**earlier, **{part: text + source for part, text in how.items()}})


def arranged_for(project: Project, learned: Network, nodes: Collection[int]) -> Diagram | None:
    """A layout for the learned arcs, unless the user has placed any card."""
    if not project.diagram.automatic:
        return None
    return laid_out(with_learned(project, project, learned, nodes)).diagram
