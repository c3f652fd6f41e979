import itertools

import networkx as nx
import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.model.graph import d_separation as graph
from bayesdesk.engine.model.graph.comparison import reversible_arcs
from bayesdesk.engine.model.graph.d_separation import IndependenceQuery
from bayesdesk.engine.model.graph.paths import explain, shortest_paths
from tests import reference
from tests.reference import binary, joint, marginal, random_network


def numerically_independent(network, x, y, z, weights=None):
    table = marginal(network, joint(network, weights), *network.names_of([*x, *y, *z]))
    table = table.reshape(np.prod(table.shape[: len(x)]), np.prod(table.shape[len(x) : len(x) + len(y)]), -1)
    return np.abs(table * table.sum(axis=(0, 1)) - table.sum(axis=0) * table.sum(axis=1)[:, None]).max() < 1e-14


def test_a_collider_is_opened_by_itself_or_a_descendant():
    network = binary(P=0.5, Q=0.5, R=("P Q", [0.1] * 4), S=("R", [0.1] * 2), T=("S", [0.1] * 2))
    assert [bd.d_separated(network, ["P"], ["Q"], given) for given in ([], ["R"], ["T"])] == [True, False, False]
    sentences = [explain(network, shortest_paths(IndependenceQuery(network, {0}, {1}, z))[0]) for z in (set(), {4})]
    assert sentences == [
        "Blocked at the collider R: neither it nor a descendant of it is observed.",
        "Open. The collider R has the observed descendant T.",
    ]
    with pytest.raises(bd.BayesDeskError, match="P cannot be in two"):
        bd.d_separated(network, ["P"], ["Q"], ["P"])


@pytest.mark.parametrize("seed", range(120))
def test_verdict_paths_and_proof_agree_with_the_numbers(seed):
    network, rng = (
        random_network(seed, nodes=8, most_states=3, density=0.28, fewest_states=2),
        np.random.default_rng(seed),
    )
    nodes = rng.permutation(8).tolist()
    x, y, z, soft = nodes[: 1 + seed % 2], nodes[2:3], nodes[3 : 3 + seed % 4], nodes[7 : 7 + (seed % 3 == 0)]
    weights = {name: rng.random(len(network.states(name))) for name in network.names_of(soft)}
    question = IndependenceQuery(network, set(x), set(y), set(z), set(soft))
    independent = numerically_independent(network, x, y, z, weights)
    paths = shortest_paths(question)
    assert question.separated == graph.moral_proof(question).separated == independent
    assert all(path.blocker for path in paths) == independent
    assert all(set(path.arcs) <= set(network.arc_ids) and len(set(path.nodes)) == len(path.nodes) for path in paths)
    for other in set(nodes) - {*x, *z}:
        assert (other in question.influenced()) != numerically_independent(network, x, [other], z, weights)

    separator = graph.minimal_separator(question)
    if separator is None:
        rest = set(nodes) - {*x, *y}
        subsets = (subset for size in range(len(rest) + 1) for subset in itertools.combinations(rest, size))
        assert not any(numerically_independent(network, x, y, subset) for subset in subsets)
    else:
        assert numerically_independent(network, x, y, separator)
        assert not any(numerically_independent(network, x, y, separator - {spared}) for spared in separator)
    blanket = graph.markov_blanket(network, y)
    if rest := set(nodes) - blanket - set(y):
        assert numerically_independent(network, y, rest, blanket)


@pytest.mark.parametrize("seed", range(40))
def test_reversible_arcs_agree_with_trying_every_direction(seed):
    network = random_network(seed, nodes=5, most_states=1, density=0.6)
    arcs = network.arc_ids

    def colliders(directed):
        pairs = itertools.permutations(directed, 2)
        return {(a, c, b) for (a, c), (b, d) in pairs if c == d and a < b and (a, b) not in arcs and (b, a) not in arcs}

    turned = set()
    for flips in itertools.product([1, -1], repeat=len(arcs)):
        directed = [arc[::flip] for arc, flip in zip(arcs, flips)]
        if colliders(directed) == colliders(arcs) and nx.is_directed_acyclic_graph(nx.DiGraph(directed)):
            turned |= set(arcs) - set(directed)
    assert reversible_arcs(arcs) == turned
    assert set(graph.v_structures(network)) == colliders(arcs)


def test_a_big_graph_lists_only_its_shortest_few_paths():
    network = reference.grid(30)
    paths = shortest_paths(IndependenceQuery(network, {0}, {899}, {31}))
    assert 0 < len(paths) <= 6
    assert paths[0].blocker is None and len(paths[0].nodes) == 59
