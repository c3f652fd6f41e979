"""Brings what was learned into the project as it is now, which may have been edited since the learning began."""

from collections.abc import Collection
from dataclasses import replace

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.wording import listed
from bayesdesk.project.project import Project


def with_learned(project: Project, started_from: Project, learned: Network, nodes: Collection[int]) -> Project:
    """These nodes take their learned parents and tables. Names, notes, positions and findings stay as they are now."""
    now, then = project.network.nodes, started_from.network.nodes
    involved = {member for node in nodes for member in (node, *learned.nodes[node].parents)}
    edited = [n for n in involved if n not in now or (now[n].states, now[n].cuts) != (then[n].states, then[n].cuts)]
    edited += [n for n in nodes if n in now and now[n].distribution is not then[n].distribution]
    if edited or project.dataset is not started_from.dataset:
        what = listed(sorted({then[node].name for node in edited})) or "the data"
        raise BayesDeskError(f"The result was not applied, because {what} changed in the meantime. Run it again.")
    changed = (
        replace(now[n.id], states=n.states, parents=n.parents, distribution=n.distribution)
        for n in map(learned.nodes.__getitem__, nodes)
    )
    return project.with_network(project.network.with_nodes(*changed))
