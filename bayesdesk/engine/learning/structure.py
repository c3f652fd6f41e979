"""Learning a whole network from data, by name: the public face of the searches."""

from collections.abc import Collection, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace

from bayesdesk.engine.arguments import public
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.data.matching import Links, link_columns
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.noisy_max import staying_noisy
from bayesdesk.engine.learning.parameters import Fit, FitOptions, fit_tables
from bayesdesk.engine.learning.priors import Prior, PriorKind
from bayesdesk.engine.learning.score_names import DEFAULT_SCORE
from bayesdesk.engine.learning.search.bootstrap import Confidence, bootstrap
from bayesdesk.engine.learning.search.methods import search, with_significance
from bayesdesk.engine.learning.search.problem import pose
from bayesdesk.engine.model.edits import with_only_arcs
from bayesdesk.engine.model.knowledge import Knowledge
from bayesdesk.engine.model.network import Arc, Network
from bayesdesk.engine.progress import Progress, Stopped, silent
from bayesdesk.engine.seeds import thread_pool

NamedArcs = Sequence[tuple[str, str]]


def column_nodes(data: Dataset) -> Network:
    """A node for each column, and no arcs."""
    return Network(column.new_node(number) for number, column in enumerate(data.columns.values()))


def named_knowledge(
    data: Dataset, required: NamedArcs = (), forbidden: NamedArcs = (), tiers: Sequence[Sequence[str]] = (),
    max_parents: int | None = None, start: Network | None = None,
) -> tuple[Network, Knowledge]:  # fmt: skip
    """The columns' nodes, with the arcs of `start`, and the knowledge in their terms."""
    network = column_nodes(data)

    def by_id(arcs: NamedArcs) -> frozenset[Arc]:
        return frozenset((network.node(parent).id, network.node(child).id) for parent, child in arcs)

    levels = {network.node(name).id: level for level, names in enumerate(tiers, 1) for name in names}
    if len(levels) < sum(map(len, tiers)):
        raise BayesDeskError("A node can be in one tier only.")
    knowledge = Knowledge(by_id(required), by_id(forbidden), levels, max_parents, start is not None)
    if start is None:
        return network, knowledge
    columns = link_columns(start, data)
    return with_only_arcs(
        network, by_id([(columns[a], columns[b]) for a, b in start.arc_ids if a in columns and b in columns])
    ), knowledge


def for_new_arcs(options: FitOptions) -> FitOptions:
    """The options that `fit_arcs` really uses. New arcs have no present tables to update, so they get the default."""
    return replace(options, prior=FitOptions().prior) if options.prior.kind == PriorKind.PRESENT else options


def fit_arcs(
    network: Network, data: Dataset, arcs: Collection[Arc], options: FitOptions, *, links: Links | None = None,
    locked: Collection[int] = (), progress: Progress = silent,
) -> Fit:  # fmt: skip
    """The nodes that have a column and no lock get these parents and fitted tables. Stop cuts only EM short.

    A noisy node stays noisy if it keeps its parents.
    """
    learned = link_columns(network, data, links).keys() - set(locked)
    options = for_new_arcs(options)
    rewired = with_only_arcs(network, arcs, learned - staying_noisy(network, arcs))
    with suppress(Stopped):
        return fit_tables(rewired, data, options, links=links, only=learned, strict=False, progress=progress)
    return fit_tables(
        rewired, data, replace(options, iterations=1, restarts=1), links=links, only=learned, strict=False
    )


@public
def learn_structure(
    data: Dataset, method: str = "auto", score: str | float = DEFAULT_SCORE, seed: int = 0, *,
    prior: float | None = None, required: NamedArcs = (), forbidden: NamedArcs = (),
    tiers: Sequence[Sequence[str]] = (), max_parents: int | None = None, start: Network | None = None,
    seconds: float | None = None, significance: float | None = None, progress: Progress = silent,
) -> Network:  # fmt: skip
    """A network with a node per column, the arcs that a search finds, and fitted tables. `significance` is PC's."""
    options = FitOptions(Prior.named(prior), seed)
    network, knowledge = named_knowledge(data, required, forbidden, tiers, max_parents, start)
    problem = with_significance(pose(network, data, score, knowledge), method, significance)
    found = search(problem, method, seed, progress, seconds)
    return fit_arcs(network, data, found.arcs, options, progress=progress).network


@dataclass(frozen=True)
class ArcConfidence:
    """`arcs` maps each (parent, child) found to the share of resamples that link the two, and of those, this way."""

    arcs: dict[tuple[str, str], tuple[float, float]]
    _confidence: Confidence
    _data: Dataset

    @public
    def network(self, threshold: float = 0.5, prior: float | None = None) -> Network:
        """The averaged network, with fitted tables."""
        arcs = self._confidence.averaged(threshold)
        return fit_arcs(self._confidence.problem.nodes, self._data, arcs, FitOptions(Prior.named(prior))).network


def named_confidence(confidence: Confidence) -> dict[tuple[str, str], tuple[float, float]]:
    nodes = confidence.problem.nodes.nodes
    return {
        (nodes[a].name, nodes[b].name): (confidence.strength((a, b)), confidence.direction((a, b)))
        for a, b in confidence.ranked()
    }


@public
def arc_confidence(
    data: Dataset, resamples: int = 100, method: str = "hill-climb", score: str | float = DEFAULT_SCORE,
    seed: int = 0, *, required: NamedArcs = (), forbidden: NamedArcs = (), tiers: Sequence[Sequence[str]] = (),
    max_parents: int | None = None, significance: float | None = None, executor: Executor | None = None,
    progress: Progress = silent,
) -> ArcConfidence:  # fmt: skip
    """Search resampled rows many times, on threads or on the given executor."""
    network, knowledge = named_knowledge(data, required, forbidden, tiers, max_parents)
    problem = with_significance(pose(network, data, score, knowledge), method, significance)
    with nullcontext(executor) if executor else thread_pool() as pool:
        confidence = bootstrap(problem, resamples, method, seed, pool, progress)
    return ArcConfidence(named_confidence(confidence), confidence, data)
