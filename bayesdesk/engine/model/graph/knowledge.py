"""Background knowledge for structure learning: required and forbidden arcs, tiers, and a limit on parents."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bayesdesk.engine.model.edits import check_parents
from bayesdesk.engine.model.network import Arc, Network
from bayesdesk.text.errors import BayesDeskError, CycleError
from bayesdesk.text.translation import tr


@dataclass(frozen=True)
class Knowledge:
    """No arc may point from a later tier to an earlier one."""

    required: frozenset[Arc] = frozenset()
    forbidden: frozenset[Arc] = frozenset()
    tiers: Mapping[int, int] = field(default_factory=dict)
    max_parents: int | None = None
    from_present: bool = False  # whether a search starts from the arcs there are

    @property
    def other_tier(self) -> int:
        """That of the nodes without one: the first that is not in use, so that one tier alone means something."""
        return min(set(range(1, len(self.tiers) + 2)) - set(self.tiers.values()))

    def restricted(self, network: Network) -> "Knowledge":
        nodes = network.nodes
        required, forbidden = (
            frozenset(a for a in arcs if a[0] in nodes and a[1] in nodes) for arcs in (self.required, self.forbidden)
        )
        return replace(
            self, required=required, forbidden=forbidden, tiers={n: t for n, t in self.tiers.items() if n in nodes}
        )

    def breach(self, before: Network, after: Network) -> str:
        """A sentence on a rule that this change of arcs breaks, or "". What was against the rules before is let be."""
        old, new, other = set(before.arc_ids), set(after.arc_ids), self.other_tier
        for arc in sorted(self.required & (old - new)):
            return tr("The arc {arc} is required.", arc=" → ".join(before.names_of(arc)))
        for arc in sorted(new - old - self.required):
            text, child = " → ".join(after.names_of(arc)), after.nodes[arc[1]]
            if arc in self.forbidden:
                return tr("The arc {arc} is forbidden.", arc=text)
            if self.tiers.get(arc[0], other) > self.tiers.get(child.id, other):
                return tr("The arc {arc} would point from a later tier to an earlier one.", arc=text)
            if self.max_parents is not None and len(child.parents) > self.max_parents:
                return tr(
                    "{child} would have more parents than the limit of {limit}.",
                    child=child.name,
                    limit=self.max_parents,
                )
        return ""

    def check(self, network: Network) -> None:
        """Refuse knowledge that no network could obey."""
        if self.max_parents is not None and self.max_parents < 0:
            raise BayesDeskError(tr("The limit on parents cannot be negative."))
        parents: dict[int, list[int]] = {node: [] for node in network.nodes}
        for parent, child in sorted(self.required):
            arc = " → ".join(network.names_of([parent, child]))
            parents[child].append(parent)
            if (parent, child) in self.forbidden:
                raise BayesDeskError(tr("The arc {arc} cannot be both required and forbidden.", arc=arc))
            if {parent, child} <= self.tiers.keys() and self.tiers[parent] > self.tiers[child]:
                raise BayesDeskError(
                    tr("The required arc {arc} would point from a later tier to an earlier one.", arc=arc)
                )
            if self.max_parents is not None and len(parents[child]) > self.max_parents:
                raise BayesDeskError(
                    tr(
                        "{name} has more required parents than the limit of {limit}.",
                        name=network.nodes[child].name,
                        limit=self.max_parents,
                    )
                )
        try:
            check_parents(network, parents)
        except CycleError as error:
            raise CycleError(tr("The required arcs contradict each other. {error}", error=error), error.cycle) from None
