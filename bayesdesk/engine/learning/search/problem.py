"""A search in arrays: the data, the score, and which arcs are allowed. Square arrays are indexed [child, parent]."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.data.matching import Cases, Links, link_columns, match
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.parameters import FitOptions, fit
from bayesdesk.engine.learning.score_names import Score, named_score
from bayesdesk.engine.learning.search.bit_counts import MAX_FAMILY_CELLS, bit_data
from bayesdesk.engine.learning.search.families import Scorer, new_scorer
from bayesdesk.engine.learning.search.gaussian_gains import number_data
from bayesdesk.engine.model.arrays import Flags
from bayesdesk.engine.model.comparing import reversible_arcs
from bayesdesk.engine.model.distribution import MAX_PARENTS
from bayesdesk.engine.model.edits import new_node, with_only_arcs
from bayesdesk.engine.model.knowledge import Knowledge
from bayesdesk.engine.model.network import Arc, Network
from bayesdesk.engine.progress import Progress

MAX_VARIABLES = 10_000


@dataclass(frozen=True)
class Problem:
    """`nodes` holds those with a column, and no arcs. A required arc is in `start`, and is not `allowed` to change."""

    nodes: Network
    cases: Cases
    score: Score
    allowed: Flags
    required: Flags
    start: Flags
    most_parents: int

    @cached_property
    def sizes(self) -> list[int]:
        return [node.size or 1 for node in self.nodes]

    def scorer(self) -> Scorer:
        """The cases must be complete. A continuous variable stands among the codes as one with a single state."""
        cases, codes = self.cases, self.cases.codes
        if len(cases.numbers):
            codes = np.zeros((len(self.nodes), len(cases)), codes.dtype)
            codes[[not node.continuous for node in self.nodes]] = cases.codes
        numbers = number_data([cases.lines[n.id] if n.continuous else -1 for n in self.nodes], cases.numbers)
        return new_scorer(
            bit_data(codes, self.sizes, cases.weights), numbers, self.score, self.allowed, self.most_parents
        )

    def arcs_of(self, matrix: Flags) -> frozenset[Arc]:
        ids = list(self.nodes.nodes)
        return frozenset((ids[parent], ids[child]) for child, parent in np.argwhere(matrix).tolist())

    def undecided(self, arcs: Collection[Arc]) -> set[Arc]:
        """Those that point the other way in an equally good graph, and that no knowledge holds in place."""
        places = {node: at for at, node in enumerate(self.nodes.nodes)}
        return {
            (a, b)
            for a, b in reversible_arcs(arcs)
            if self.allowed[places[a], places[b]] and self.allowed[places[b], places[a]]
        }

    def fits(self, parents: Flags, child: int) -> bool:
        sizes = [self.sizes[parent] for parent in np.flatnonzero(parents)]
        return len(sizes) <= self.most_parents and math.prod(sizes) * self.sizes[child] <= MAX_FAMILY_CELLS

    def need_states(self, method: str) -> None:
        if len(self.cases.numbers):
            raise BayesDeskError(f"{method} needs every column to have states. Cut the continuous ones into ranges.")

    def filled(self, matrix: Flags, latest: Cases, generator: np.random.Generator, progress: Progress) -> "Problem":
        """With the blanks drawn from the network with these arcs, fitted to the latest filling."""
        from bayesdesk.engine.inference.rows import with_blanks_drawn  # complete data needs no inference

        network = with_only_arcs(self.nodes, self.arcs_of(matrix))
        network = fit(network, latest, FitOptions(iterations=1, restarts=1), None, progress).network
        return replace(self, cases=with_blanks_drawn(network, self.cases, generator, progress))


def matrix_of(nodes: Network, arcs: Iterable[Arc]) -> Flags:
    """Arcs with an end outside these nodes are left out."""
    places, matrix = {node: at for at, node in enumerate(nodes.nodes)}, np.zeros((len(nodes), len(nodes)), np.bool_)
    for parent, child in arcs:
        if parent in places and child in places:
            matrix[places[child], places[parent]] = True
    return matrix


def allowed_arcs(nodes: Network, knowledge: Knowledge, locked: Collection[int]) -> Flags:
    continuous = np.array([node.continuous for node in nodes])
    other = knowledge.other_tier
    tiers = np.array([knowledge.tiers.get(node.id, other) for node in nodes])
    allowed = (continuous[:, None] | ~continuous) & ~(tiers[:, None] < tiers) & ~matrix_of(nodes, knowledge.forbidden)
    allowed[[node.id in locked for node in nodes]] = False
    varies = np.array([node.size != 1 for node in nodes])  # an arc to a constant costs nothing, and says nothing
    return allowed & varies & varies[:, None] & ~np.eye(len(nodes), dtype=np.bool_)


def pose(
    network: Network, data: Dataset, score: str | float, knowledge: Knowledge, links: Links | None = None,
    locked: Collection[int] = (),
) -> Problem:  # fmt: skip
    """A locked node keeps exactly the parents that it has."""
    linked = link_columns(network, data, links)
    if not 0 < len(linked) <= MAX_VARIABLES:
        raise BayesDeskError(f"A search needs from 1 to {MAX_VARIABLES:,} columns that are in use and have a node.")
    kept = {arc for arc in network.arc_ids if arc[1] in locked}
    for parent, child in knowledge.required - kept:
        if child in locked or parent not in linked or child not in linked:
            arc = " → ".join(network.names_of([parent, child]))
            raise BayesDeskError(f"The required arc {arc} leads to a locked node, or has an end without a column.")
    replace(knowledge, required=knowledge.required | kept).check(network)
    nodes = Network(new_node(n.id, n.name, n.states, n.cuts) for n in network if n.id in linked)
    cases = match(nodes, data, linked, strict=False)
    rule = named_score(score, cases.total, len(nodes))
    if rule.is_bayesian and len(cases.numbers):
        raise BayesDeskError("BDeu and K2 need every column to have states. Use BIC or AIC.")

    required = matrix_of(nodes, knowledge.required | kept)
    allowed = allowed_arcs(nodes, knowledge, locked) & ~(required | required.T)
    most = MAX_PARENTS if knowledge.max_parents is None else min(knowledge.max_parents, MAX_PARENTS)
    problem = Problem(nodes, cases, rule, allowed, required, required, most)
    for child in np.flatnonzero(required.any(axis=1)).tolist():
        if not problem.fits(required[child], child):
            raise BayesDeskError(
                f"The parents that {nodes.names[child]} must keep make a table too large to search with."
            )
    if not knowledge.from_present:
        return problem
    present = np.argwhere(matrix_of(nodes, network.arc_ids) & allowed).tolist()
    return replace(problem, start=with_legal_arcs(problem, ([(child, parent)] for child, parent in present)))


def with_legal_arcs(problem: Problem, wishes: Iterable[Iterable[tuple[int, int]]]) -> Flags:
    """The required arcs and then, of each wish in turn, the first (child, parent) that breaks no rule."""
    arcs, above = problem.required.copy(), np.eye(len(problem.required), dtype=np.bool_)
    for child, parent in np.argwhere(arcs):
        above[above[:, child]] |= above[parent]
    for wish in wishes:
        for child, parent in wish:
            parents = arcs[child].copy()
            parents[parent] = True
            if arcs[child, parent]:
                break
            if problem.allowed[child, parent] and not above[parent, child] and problem.fits(parents, child):
                arcs[child] = parents
                above[above[:, child]] |= above[parent]
                break
    return arcs
