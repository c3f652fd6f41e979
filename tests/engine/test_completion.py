import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.data.dataset import Categories, Dataset, Numbers
from bayesdesk.engine.inference.batch import posteriors
from tests.reference import BINARY, binary, dataset, joint, noisy_or, random_network, with_blanks

FORCED = {"first": [0.4, 0.3, 0.3], "second": [[1, 0], [0, 1], [0, 1]]}


def assert_most_probable(network, data):
    whole, completed = joint(network), bd.complete(network, data)
    given = [data.columns[n].codes if n in data.columns else np.full(len(data), -1) for n in network.names]
    for before, after in zip(zip(*given), zip(*(completed.columns[name].codes for name in network.names))):
        assert all(now == was or was < 0 <= now for was, now in zip(before, after))
        best = whole[tuple(slice(None) if code < 0 else code for code in before)].max()
        assert whole[after] == pytest.approx(best, rel=1e-10, abs=0)


def test_blanks_are_filled_with_states_that_can_occur_together():
    states = {"first": list("abc"), "second": list("xy")}
    completed = bd.complete(bd.build_network(states, [("first", "second")], FORCED), dataset(states, ["??", "b?"]))
    assert (completed.values("first"), completed.values("second")) == (["a", "b"], ["x", "y"])


@pytest.mark.parametrize("most_listed", [1, 2**22])
@pytest.mark.parametrize("seed", range(8))
def test_each_row_gets_its_most_probable_completion(seed, most_listed, monkeypatch):
    monkeypatch.setattr(posteriors, "_MOST_LISTED", most_listed)  # 1 sends every row through the junction tree
    network = random_network(seed, zeros=0.3)
    assert_most_probable(network, with_blanks(bd.simulate(network, 60), 0.5, without=["n0", "n3"][: seed % 3]))


def test_a_noisy_node_is_maximised_over_its_states_and_not_over_which_cause_was_at_work():
    network = noisy_or(np.linspace(0.1, 0.3, 12), 0.01, 0.55)
    assert_most_probable(network, with_blanks(bd.simulate(network, 100), 0.4))


def test_a_noisy_node_too_wide_for_a_table_is_right_for_one_blank_and_says_so_for_more():
    network = noisy_or([0.1] * 30, 0.0, 0.9)
    causes = [Categories(name, ("yes", "no"), np.zeros(1, np.int8)) for name in network.names[:-1]]
    assert bd.complete(network, Dataset(causes, 1)).values("Effect") == ["yes"]  # 1 − 0.9³⁰
    with pytest.warns(bd.BayesDeskWarning, match="approximate"):
        completed = bd.complete(network, Dataset(causes[3:], 1))
    assert {completed.values(name)[0] for name in network.names} == {"yes"}


def test_numbers_weigh_the_states_and_get_their_mean_given_them():
    states = {"first": list("abc"), "second": list("xy"), "seen": [], "blank": []}
    arcs = [("first", "second"), ("first", "seen"), ("second", "blank"), ("seen", "blank")]
    tables = {**FORCED, "seen": [[0, 1], [3, 1], [6, 1]], "blank": [[10, 1, 1], [20, 1, 1]]}
    data = Dataset([Numbers("seen", np.array([np.nan, 5.0]))], 2)
    completed = bd.complete(bd.build_network(states, arcs, tables), data)
    assert (completed.values("first"), completed.values("second")) == (["a", "c"], ["x", "y"])
    assert completed.values("seen") + completed.values("blank") == pytest.approx([0, 5, 10, 25])


def test_an_impossible_row_keeps_its_values_and_its_blanks():
    network = binary(A=0.5, B=("A", [0, 1]), C=0.9)
    completed = bd.complete(network, dataset(dict.fromkeys("ABC", BINARY), ["01?", "1??"]))
    assert [completed.values(name) for name in "ABC"] == [["0", "1"], ["1", "1"], [None, "1"]]
