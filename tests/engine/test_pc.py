import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.data.dataset import Categories, Dataset
from bayesdesk.engine.learning.structure.independence_tests import chi_square_tail, g_test
from bayesdesk.engine.model.graph.comparison import equivalence_distance
from tests.benchmarks.honesty.independence import NULLS, false_positive_rate
from tests.graphs import CHAIN, number_chain, pattern, table
from tests.numeric import edges
from tests.reference import binary, coins, random_network, with_blanks


def shuffled(data, seed):
    columns = list(data.columns.values())
    return Dataset([columns[at] for at in np.random.default_rng(seed).permutation(len(columns))], len(data))


@pytest.mark.parametrize("blanks", [0, 0.1])
@pytest.mark.parametrize("seed", range(6))
def test_the_order_of_the_columns_is_no_matter(seed, blanks):
    """So few rows that the tests contradict each other."""
    truth = random_network(seed, nodes=9, most_states=3, zeros=0.3, fewest_states=2)
    data = with_blanks(bd.simulate(truth, 400, seed=seed), blanks)
    first, *others = (bd.learn_structure(shuffled(data, order), "pc", significance=0.1) for order in range(3))
    assert first.arcs and all(set(other.arcs) == set(first.arcs) for other in others)


def test_the_bootstrap_of_pc_ignores_the_order_too():
    data = with_blanks(bd.simulate(random_network(0, nodes=6, zeros=0.3, fewest_states=2), 300), 0.05)
    one, other = (bd.arc_confidence(shuffled(data, order), 4, "pc").arcs for order in range(2))
    assert {frozenset(arc): shares for arc, shares in one.items()} == {frozenset(a): s for a, s in other.items()}


def test_of_two_colliders_in_conflict_the_names_do_not_choose():
    """A hidden cause of B and C makes both A → B ← C and B → C ← D."""
    truth = binary(A=0.5, H=0.5, D=0.5, B=("A H", [0.05, 0.5, 0.5, 0.95]), C=("H D", [0.05, 0.5, 0.5, 0.95]))
    data, found = bd.simulate(truth, 3000, seed=1), []
    for names in ("ABCD", "DCBA", "CADB"):
        old = dict(zip(names, "ABCD"))
        columns = [Categories(new, data.states(old[new]), data.columns[old[new]].codes) for new in names]
        found.append({(old[a], old[b]) for a, b in pattern(bd.learn_structure(Dataset(columns, len(data)), "pc"))})
    assert found[0] == found[1] == found[2] and edges(found[0]) == edges(["AB", "BC", "CD"])


def test_a_weak_chain_is_seldom_taken_for_a_collider():
    """Its ends pass for independent with or without the middle. The first separating set would always say collider."""
    truth = binary(A=0.5, B=("A", [0.4, 0.6]), C=("B", [0.4, 0.6]))
    learned = (bd.learn_structure(bd.simulate(truth, 2000, seed=seed), "pc") for seed in range(20))
    assert sum(len(network.parents("B")) == 2 for network in learned) <= 6


@pytest.mark.parametrize("kind", ["gaussian", "straight", "skewed", "curved"])
def test_a_chain_of_numbers_is_a_chain(kind):
    learned = bd.learn_structure(number_chain(kind, 0), "pc")
    assert edges(learned.arcs) == CHAIN and len(learned.parents("B")) < 2


@pytest.mark.parametrize("continuous", [False, True])
def test_a_collider_is_found_in_mixed_data(continuous):
    rng = np.random.default_rng(0)
    kind, (x, first, second) = rng.integers(3, size=2000), rng.normal(size=(3, 2000))
    y = x + kind + first
    learned = bd.learn_structure(table(continuous, K=kind, X=x, Y=y, Z=y + second), "pc")
    assert equivalence_distance(learned.arc_ids, [(0, 2), (1, 2), (2, 3)]) == 0


@pytest.mark.parametrize("name", NULLS)
def test_a_true_independence_is_rejected_no_more_often_than_the_level_says(name):
    assert 0.01 <= false_positive_rate(name, rows=500, level=0.1, seeds=150) <= 0.17


def test_many_rows_do_not_show_the_misfit_of_a_curve_as_a_dependence():
    assert false_positive_rate("curved numbers", rows=5000, level=0.05, seeds=300) <= 0.08


def test_the_g_test_of_a_table_worked_by_hand():
    """G = 2 Σ O ln(O / E) = 20.930, and Williams's q = 1 + 3 × 3 / (6 × 80). An empty state changes nothing."""
    for counts in ([[30, 10], [10, 30]], [[30, 10, 0], [10, 30, 0]]):
        outcome = g_test(np.array([counts], float))
        assert outcome == pytest.approx((chi_square_tail(20.930 / 1.01875, 1), 20.930 / 1.01875), rel=1e-3)


def test_chi_square_tails_agree_with_printed_tables():
    tails = [chi_square_tail(*each) for each in ((3.841, 1), (9.210, 2), (11.070, 5), (135.807, 100))]
    assert tails == pytest.approx([0.05, 0.01, 0.05, 0.01], abs=2e-5)


def test_a_higher_level_keeps_more_edges():
    data = coins(20, 500, seed=0)
    strict, loose = (len(bd.learn_structure(data, "pc", significance=level).arcs) for level in (1e-4, 0.2))
    assert strict == 0 and loose > 5


@pytest.mark.parametrize(("method", "level"), [("pc", 0), ("pc", 1), ("pc", float("nan")), ("auto", 0.05)])
def test_a_level_that_cannot_apply_is_refused(method, level):
    with pytest.raises(bd.BayesDeskError, match="ignificance"):
        bd.learn_structure(coins(2, 10, seed=0), method, significance=level)
