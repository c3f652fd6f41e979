import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.learning import hill_climbing
from bayesdesk.engine.learning.parameters import FitOptions
from bayesdesk.engine.learning.structure import column_nodes, find_structure
from bayesdesk.engine.progress import Stopped
from tests.reference import binary, random_network, with_blanks


def plain_score(data, arcs, name):
    """From the definitions, row by row."""
    total, weights = 0.0, np.ones(len(data)) if data.weights is None else data.weights
    for child in data.names:
        family = [parent for parent, each in arcs if each == child] + [child]
        size, configurations = len(data.states(child)), math.prod(len(data.states(each)) for each in family[:-1])
        cells, rows = Counter(), Counter()
        for values, weight in zip(zip(*map(data.values, family)), weights):
            cells[values] += weight
            rows[values[:-1]] += weight
        if name in ("k2", "bdeu"):
            prior = 1 if name == "k2" else 1 / (size * configurations)
            total += sum(math.lgamma(n + size * prior) - math.lgamma(size * prior) for n in rows.values())
            total -= sum(math.lgamma(n + prior) - math.lgamma(prior) for n in cells.values())
        else:
            total += {"bic": math.log(weights.sum()) / 2, "aic": 1, "none": 0}[name] * configurations * (size - 1)
            total -= sum(n * math.log(n / rows[values[:-1]]) for values, n in cells.items())
    return total


def neighbours(names, arcs):
    for a, b in itertools.permutations(names, 2):
        for changed in [arcs - {(a, b)}, arcs - {(a, b)} | {(b, a)}] if (a, b) in arcs else [arcs | {(a, b)}]:
            if nx.is_directed_acyclic_graph(nx.DiGraph(list(changed))):
                yield changed


@pytest.mark.parametrize("name", ["bic", "aic", "none", "k2", "bdeu"])
@pytest.mark.parametrize("seed", range(4))
def test_the_search_ends_where_no_single_move_helps(seed, name):
    data = bd.simulate(random_network(seed, nodes=5, density=0.6, zeros=0.4), 333, seed=seed)
    if seed % 2:
        data = Dataset(list(data.columns.values()), len(data), np.random.default_rng(seed).uniform(0.1, 3, len(data)))
    found = find_structure(column_nodes(data), data, name, FitOptions(seed=seed))
    arcs = set(found.fit.network.arcs)
    reached = plain_score(data, arcs, name)
    assert found.score == pytest.approx(reached) == bd.score(found.fit.network, data, name)
    assert min(plain_score(data, other, name) for other in neighbours(data.names, arcs)) > reached - 1e-6


@pytest.mark.parametrize("seed", range(6))
def test_a_longer_search_ends_where_no_single_move_helps(seed):
    truth = random_network(seed, nodes=10, most_states=3, density=0.35, zeros=0.4, fewest_states=2)
    data = bd.simulate(truth, 20_000, seed=seed)
    learned, states = (
        bd.learn_structure(data, "hill-climb", seed=seed),
        {name: data.states(name) for name in data.names},
    )
    others = (
        bd.score(bd.build_network(states, list(arcs)), data) for arcs in neighbours(data.names, set(learned.arcs))
    )
    assert min(others) > bd.score(learned, data) - 1e-5


def test_published_scores_of_the_coronary_data(corpus):
    data = bd.read_data(corpus / "tables" / "coronary.csv")
    scores = [bd.score(column_nodes(data), data, name) for name in ("none", "aic", "bic", "k2", "bdeu")]
    assert scores == pytest.approx([7039.1598, 7045.1598, 7061.7140, 7060.7732, 7063.0697], abs=1e-4)
    assert 6717.265 <= bd.score(bd.learn_structure(data), data) <= 6721.012


def test_the_skeleton_is_found_through_blanks_and_no_row_is_dropped():
    truth = binary(A=0.4, B=("A", [0.1, 0.8]), C=("B", [0.2, 0.9]), D=("C", [0.7, 0.1]), E=0.5)
    learned = bd.learn_structure(with_blanks(bd.simulate(truth, 5000, seed=1), 0.25))
    assert set(map(frozenset, learned.arcs)) == set(map(frozenset, truth.arcs))
    assert learned.node("B").table.counts.sum() == pytest.approx(5000)


def test_limits_on_parents_are_kept():
    truth = binary(A=0.5, B=0.5, C=0.5, D=("A B C", [0.02, 0.3, 0.3, 0.7, 0.3, 0.7, 0.7, 0.98]))
    data = bd.simulate(truth, 5000, seed=1)
    assert max(len(node.parents) for node in bd.learn_structure(data, max_parents=1)) == 1
    start = binary(A=("B", [0.5, 0.5]), B=0.5, C=0.5, D=0.5)
    fit = find_structure(start, data, "bic", FitOptions(), kept={0}).fit
    assert fit.network.parents("A") == ["B"] and set(fit.learned) == {1, 2, 3}


def test_stop_keeps_the_arcs_found_so_far(monkeypatch):
    monkeypatch.setattr(hill_climbing, "_SLICE_WORK", 1.0)
    data = bd.simulate(random_network(1, nodes=9, zeros=0.4, fewest_states=2), 3000, seed=1)

    def stop_at_two(update):
        if update.text.startswith("2 arcs"):
            raise Stopped

    found = find_structure(column_nodes(data), data, "bic", FitOptions(), progress=stop_at_two)
    assert found.stopped and len(found.fit.network.arcs) == 2
    assert all(node.table.counts.sum() == 3000 for node in found.fit.network)


@pytest.mark.parametrize("wrong", [{"method": "magic"}, {"score": "best"}, {"prior": -1}, {"max_parents": -1}])
def test_unknown_options_are_refused(wrong):
    with pytest.raises(bd.BayesDeskError):
        bd.learn_structure(bd.simulate(binary(A=0.5), 10), **wrong)
