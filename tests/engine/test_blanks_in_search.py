from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.data.matching import column_network
from bayesdesk.engine.learning.structure.method_names import METHOD_TITLES
from bayesdesk.engine.learning.structure.methods import search
from bayesdesk.engine.learning.structure.problem import pose
from bayesdesk.engine.model.edits import with_only_arcs
from bayesdesk.engine.model.graph.knowledge import Knowledge
from bayesdesk.engine.progress import Stopped, silent
from tests.graphs import CHAIN, copying_chain, number_chain
from tests.numeric import edges
from tests.reference import random_network, with_blanks


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.15, 0.45), (0.9, 0.9)])
@pytest.mark.parametrize("method", METHOD_TITLES)
def test_a_blank_middle_does_not_join_the_ends_of_a_chain(method, shares):
    found = [edges(bd.learn_structure(copying_chain(shares, seed), method, seed=seed).arcs) for seed in range(3)]
    assert found == [CHAIN] * 3


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.15, 0.45)])
def test_the_bootstrap_has_no_confidence_in_such_an_arc(shares):
    arcs = bd.arc_confidence(copying_chain(shares, 0), 10).arcs
    assert edges(arc for arc, (strength, _) in arcs.items() if strength > 0.2) == CHAIN


@pytest.mark.parametrize("kind", ["gaussian", "straight", "skewed"])
@pytest.mark.parametrize("method", ["auto", "pc"])
def test_a_chain_of_numbers_with_a_blank_middle_is_a_chain(method, kind):
    assert edges(bd.learn_structure(number_chain(kind, 0, blanks=1 / 3), method).arcs) == CHAIN


@pytest.mark.parametrize("kind", ["gaussian", "straight"])
def test_the_bootstrap_agrees_on_numbers(kind):
    arcs = bd.arc_confidence(number_chain(kind, 1, blanks=1 / 3, rows=2000), 10).arcs
    assert edges(arc for arc, (strength, _) in arcs.items() if strength > 0.3) == CHAIN


@pytest.mark.parametrize("score", ["ebic", "bic", "bdeu"])
@pytest.mark.parametrize("method", ["auto", "hill-climb", "pc"])
def test_the_score_of_the_result_is_that_of_the_observed_data(method, score):
    data = with_blanks(bd.simulate(random_network(2, nodes=5, zeros=0.3, fewest_states=2), 2000, seed=2), 0.2)
    found = search(pose(column_network(data), data, score, Knowledge()), method, 0, silent)
    assert found.score == pytest.approx(bd.score(with_only_arcs(column_network(data), found.arcs), data, score), abs=2)


def test_half_blank_alarm_gets_few_false_edges(corpus):
    truth = bd.read_network(corpus / "networks" / "alarm.bif.gz")
    data = with_blanks(bd.simulate(truth, 5000, seed=0), 0.5)
    problem = pose(column_network(data), data, "ebic", Knowledge())
    found = edges(problem.nodes.names_of(arc) for arc in search(problem, "auto", 0, silent).arcs)
    assert len(found - edges(truth.arcs)) <= 5 and len(found & edges(truth.arcs)) >= 36


def test_one_seed_gives_one_result_on_any_number_of_threads():
    data = with_blanks(bd.simulate(random_network(1, nodes=6, zeros=0.3, fewest_states=2), 300, seed=1), 0.3)
    with ThreadPoolExecutor(1) as pool:
        assert bd.arc_confidence(data, 4, seed=3).arcs == bd.arc_confidence(data, 4, seed=3, executor=pool).arcs


def test_stop_at_any_moment_keeps_a_graph_once_there_is_one():
    data = with_blanks(bd.simulate(random_network(1, nodes=6, zeros=0.3, fewest_states=2), 500, seed=1), 0.3)
    problem, updates = pose(column_network(data), data, "ebic", Knowledge()), []
    search(problem, "hill-climb", 0, updates.append)
    for allowed in np.linspace(len(updates) // 5, len(updates) - 1, 8).astype(int):
        left = iter(range(allowed))

        def stop(update, left=left):
            if next(left, None) is None:
                raise Stopped

        found = search(problem, "hill-climb", 0, stop)
        assert found.stopped and found.arcs and not found.optimal
