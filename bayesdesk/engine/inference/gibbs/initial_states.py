"""Overdispersed starts for Gibbs chains (Gelman and Rubin 1992), in states of non-zero probability.

States that are far apart can still fall into one mode. So many scouts run for a while, every second one from as far as
can be from where the last settled, and those that end furthest apart become the chains.
"""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from bayesdesk.engine.inference.exact.conflicts import AVOIDED, Constraints
from bayesdesk.engine.inference.gibbs.kernels import Chain, sweep
from bayesdesk.engine.inference.gibbs.target_distribution import TargetDistribution
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.graph.traversal import with_ancestors
from bayesdesk.text.errors import BayesDeskError, TooWide
from bayesdesk.text.translation import tr

_SCOUTS = 32
_SETTLING = 8  # sweeps, and as many again to see where a scout has got to
_PENALTIES = np.geomspace(1e-1, 1e-100, 12)
_ROUNDS = (1, 4, 16, 64)


def start_chains(
    target: TargetDistribution, blocked: bool, count: int, burn_in: int, generator: np.random.Generator
) -> list[Chain]:
    """Chains that have settled as far apart as was found. With no burn-in they are not given time to settle."""
    constraints = None
    with suppress(TooWide):
        constraints = Constraints(target.factors.decomposed, target.evidence)
        constraints.check()
    factors, runner = target.factors, target.runner(blocked)
    sweeps = min(burn_in // 2, _SETTLING)
    scouts: list[Chain] = []
    draws_exactly = blocked and len(target.blocks.bounds) <= 2  # one block holds all, so the start is forgotten at once
    places = np.zeros((count if draws_exactly else max(count, _SCOUTS), target.width))  # each scout's last sweeps
    for number, place in enumerate(places):
        avoided = dict(zip(factors.ids, scouts[-1].states.tolist())) if number % 2 else {}
        # The prior leads to modes that are probable, even if few states lead to them.
        scout = _forwards(target, generator) if number % 2 == 0 and number % 8 else None
        if scout is None:
            fitting = constraints.draw(generator, avoided) if constraints else _searched(target, generator, avoided)
            scout = _completed(target, fitting, generator, avoided)
        sweep(0, sweeps, *runner, scout, generator, np.zeros(target.width))
        sweep(sweeps, sweeps, *runner, scout, generator, place)
        scouts.append(scout)
    return [scouts[at] for at in _far_apart(places / max(sweeps, 1), count)]


def _far_apart(places: Floats, count: int) -> list[int]:
    """Each next row is the furthest from those chosen. A high power lets a few wide gaps outweigh much noise."""
    chosen, nearest = [0], np.full(len(places), np.inf)
    while len(chosen) < count:
        nearest = np.minimum(nearest, ((places - places[chosen[-1]]) ** 8).sum(axis=1))
        nearest[chosen] = -1
        chosen.append(int(nearest.argmax()))
    return chosen


def _forwards(target: TargetDistribution, generator: np.random.Generator) -> Chain | None:
    """Drawn from the prior with the findings put in, or None if that is impossible."""
    known = {target.factors.ids[variable]: state for variable, state in target.known.items()}
    chain = _completed(target, known, generator, {})
    return chain if target.is_possible(chain) else None


def _completed(
    target: TargetDistribution, fitting: dict[int, int], generator: np.random.Generator, avoided: Mapping[int, int]
) -> Chain:
    """The other nodes are drawn forwards."""
    states = dict(fitting)
    network = target.factors.decomposed
    for node in map(network.nodes.__getitem__, network.discrete_among(network.order)):
        if node.id not in states:
            weights = node.table.values[tuple(states[parent] for parent in node.parents)]
            if avoided:
                weights = np.sign(weights) * np.where(np.arange(node.size) == avoided[node.id], AVOIDED, 1)
            running = np.cumsum(weights)
            states[node.id] = int(np.searchsorted(running, generator.random() * running[-1], "right"))
    return target.chain_at([states[node] for node in target.factors.ids])


def _searched(target: TargetDistribution, generator: np.random.Generator, avoided: Mapping[int, int]) -> dict[int, int]:
    """For constraints too wide to solve: blocked sweeps in which a zero costs more and more, until none is hit."""
    graph, schedule, blocks, table, _ = target.runner(blocked=True)
    schedule = schedule._replace(needs_logs=np.ones_like(schedule.needs_logs))
    forward = _completed(target, {}, generator, avoided).states.tolist()
    chain = target.chain_at([target.known.get(variable, state) for variable, state in enumerate(forward)])
    informed = with_ancestors(target.factors.decomposed, target.evidence)
    for rounds in _ROUNDS:
        for penalty in _PENALTIES:
            cells = chain.cells[: schedule.first_counted]
            if table[cells].all():
                return {n: state for n, state in zip(target.factors.ids, chain.states.tolist()) if n in informed}
            softened = np.where(table > 0, 1.0, penalty)
            arguments = (graph, schedule, blocks, softened, np.log(softened))
            sweep(0, rounds * len(blocks.bounds), *arguments, chain, generator, np.zeros(target.width))
    raise BayesDeskError(tr("No state that fits all the findings was found. They may be impossible together."))
