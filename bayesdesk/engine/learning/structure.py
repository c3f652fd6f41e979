"""Learns arcs from data."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from bayesdesk.engine.data.dataset import Dataset, Numbers
from bayesdesk.engine.data.matching import Cases, Links, link_columns, match
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.bit_counts import bit_data
from bayesdesk.engine.learning.hill_climbing import climb, new_search
from bayesdesk.engine.learning.parameters import Fit, FitOptions, fit
from bayesdesk.engine.learning.priors import Prior, PriorKind
from bayesdesk.engine.learning.scores import named_score
from bayesdesk.engine.model.arrays import Flags
from bayesdesk.engine.model.distribution import MAX_PARENTS
from bayesdesk.engine.model.edits import new_node, with_blank_families
from bayesdesk.engine.model.network import Network, Node
from bayesdesk.engine.progress import Progress, Stopped, Update, silent
from bayesdesk.engine.seeds import generators
from bayesdesk.engine.wording import listed

METHODS = ("auto", "hill-climb")
MAX_VARIABLES = 10_000
_FILLING_ROUNDS = 5


@dataclass(frozen=True)
class Found:
    """`score` is that of the arcs on the data as the search saw it, with any blanks filled."""

    fit: Fit
    score: float
    stopped: bool
    had_blanks: bool


def column_nodes(data: Dataset) -> Network:
    """A node for each column, and no arcs."""
    return Network(column.new_node(number) for number, column in enumerate(data.columns.values()))


def check_method(method: str) -> None:
    if method not in METHODS:
        raise BayesDeskError(f"“{method}” is not a search method. Choose {listed(METHODS, 'or')}.")


def learn_structure(
    data: Dataset, method: str = "auto", score: str | float = "bic", seed: int = 0, *, prior: float = 1.0,
    max_parents: int | None = None, progress: Progress = silent,
) -> Network:  # fmt: skip
    """A network with a node per column, the arcs that a search finds, and fitted tables."""
    check_method(method)
    options = FitOptions(Prior(prior), seed)
    return find_structure(
        column_nodes(data), data, score, options, max_parents=max_parents, progress=progress
    ).fit.network


def find_structure(
    network: Network, data: Dataset, score: str | float, options: FitOptions, *, links: Links | None = None,
    max_parents: int | None = None, kept: Collection[int] = (), progress: Progress = silent,
) -> Found:  # fmt: skip
    """Search for arcs among the nodes that have a column, starting from none. The result has those nodes alone.

    The nodes in `kept` keep their parents, and are not among those learned.

    Blanks are drawn from the network found so far, and the search goes on from there (stochastic structural EM).
    If `progress` stops the work, the arcs found so far are kept.
    """
    linked = link_columns(network, data, links)
    if not linked:
        raise BayesDeskError("There is no column to learn from: none is in use and has a node.")
    if len(linked) > MAX_VARIABLES or (max_parents is not None and max_parents < 0):
        raise BayesDeskError(f"A search takes at most {MAX_VARIABLES:,} columns, and a parent limit of 0 or more.")
    nodes = [node for node in network if node.id in linked]
    ids, continuous = [node.id for node in nodes], np.array([node.continuous for node in nodes])
    discrete = Network(_discrete(node, data, linked[node.id]) for node in nodes)
    cases = match(discrete, data, linked, strict=False)
    rule, [generator] = named_score(score, cases.total), generators(options.seed, 1)
    arcs, allowed = np.zeros((len(ids), len(ids)), np.bool_), continuous[:, None] | ~continuous[None, :]
    for at, node in enumerate(nodes):
        if node.id in kept:
            arcs[at], allowed[at] = np.isin(ids, node.parents), False
    most = MAX_PARENTS if max_parents is None else min(max_parents, MAX_PARENTS)

    stopped, filled, total = True, cases, float("nan")
    with suppress(Stopped):
        for _ in range(1 if cases.complete else _FILLING_ROUNDS):
            if not cases.complete:
                filled = _filled(with_blank_families(discrete, _parents(ids, arcs)), cases, filled, generator, progress)
            search = new_search(arcs, allowed, most, generator)
            climb(search, bit_data(filled.codes, [node.size for node in discrete], cases.weights), rule, progress)
            total = float(search.scores.sum())
        stopped = False

    found = discrete.with_nodes(*(new_node(node.id, node.name, ()) for node in nodes if node.continuous))
    found = with_blank_families(found, _parents(ids, arcs))
    if options.prior.kind == PriorKind.PRESENT:  # new arcs have no present tables
        options = replace(options, prior=Prior())
    final = match(found, data, linked, strict=False) if continuous.any() else cases
    fitted = None
    with suppress(Stopped):
        fitted = None if stopped else fit(found, final, options, None, progress)
    fitted = fitted or fit(found, final, replace(options, iterations=1, restarts=1), None, silent)
    return Found(replace(fitted, learned=set(ids).difference(kept)), total, stopped, not cases.complete)


def _discrete(node: Node, data: Dataset, name: str) -> Node:
    """A continuous node takes part in the search by its column's ranges."""
    column = data.columns[name]
    if node.continuous:
        stand_in = (replace(column, gaussian=False) if isinstance(column, Numbers) else column).new_node(node.id)
        return replace(stand_in, name=node.name)
    return new_node(node.id, node.name, node.states, node.cuts)


def _parents(ids: list[int], arcs: Flags) -> dict[int, list[int]]:
    return {child: [ids[parent] for parent in np.flatnonzero(row)] for child, row in zip(ids, arcs)}


def _filled(network: Network, cases: Cases, latest: Cases, generator: np.random.Generator, progress: Progress) -> Cases:
    """The cases with each row's blanks drawn given the rest of it, under tables fitted to the latest filling."""
    from bayesdesk.engine.inference.rows import RowInference, all_tables  # complete data needs no inference

    network = fit(network, latest, FitOptions(iterations=1, restarts=1), None, progress).network
    inference = RowInference(network, cases.codes, cases.numbers, None)
    for part in inference.run(all_tables(network), network, fill=generator):
        progress(Update("Filling blanks for the search", part.rows.stop / len(cases)))
    return replace(cases, codes=np.array(inference.rows.T, cases.codes.dtype, order="C"))
