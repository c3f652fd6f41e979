"""The one value that is edited, undone and saved."""

from dataclasses import dataclass, field, replace

from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.model.evidence import Evidence
from bayesdesk.engine.model.knowledge import Knowledge
from bayesdesk.engine.model.network import Network
from bayesdesk.project.data_source import DataSource
from bayesdesk.project.diagram import Diagram


@dataclass(frozen=True, eq=False)
class Project:
    """`locked` holds the nodes whose tables learning leaves alone."""

    network: Network = field(default_factory=Network)
    diagram: Diagram = field(default_factory=Diagram)
    evidence: Evidence = field(default_factory=dict)
    data: DataSource | None = None
    locked: frozenset[int] = frozenset()
    knowledge: Knowledge = field(default_factory=Knowledge)

    @property
    def dataset(self) -> Dataset | None:
        return self.data.dataset if self.data else None

    def with_network(self, network: Network) -> "Project":
        """Whatever belonged to a node or arc that is gone goes too, as do findings on states that changed."""
        if network.order is self.network.order:
            return replace(self, network=network)
        old, new = self.network.nodes, network.nodes
        evidence = {n: found for n, found in self.evidence.items() if n in new and new[n].size == old[n].size}
        data = self.data
        if data and not data.links.keys() <= new.keys():
            data = replace(data, links={node: column for node, column in data.links.items() if node in new})
        knowledge = self.knowledge if old.keys() <= new.keys() else self.knowledge.restricted(network)
        return Project(
            network, self.diagram.restricted(network), evidence, data, self.locked.intersection(new), knowledge
        )


@dataclass(frozen=True)
class Change:
    """What differs between two projects, so that each view updates only that."""

    before: Project
    after: Project
    added: set[int]
    removed: set[int]
    edited: set[int]

    @classmethod
    def between(cls, before: Project, after: Project) -> "Change":
        old, new = before.network.nodes, after.network.nodes
        edited = {node for node in new if node in old and old[node] is not new[node]} if old is not new else set()
        return cls(before, after, new.keys() - old.keys(), old.keys() - new.keys(), edited)

    @property
    def network(self) -> bool:
        return bool(self.added or self.removed or self.edited)

    @property
    def evidence(self) -> bool:
        return self.before.evidence != self.after.evidence

    @property
    def tables(self) -> bool:
        old, new = self.before.network.nodes, self.after.network.nodes
        return bool(self.added or self.removed) or any(
            old[n].distribution is not new[n].distribution for n in self.edited
        )

    @property
    def probabilities(self) -> bool:
        return self.tables or self.evidence

    @property
    def data(self) -> bool:
        return self.before.data is not self.after.data
