import math

import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.inference.batch import posteriors
from bayesdesk.engine.learning.parameters.fitting import FitOptions, fit_tables
from bayesdesk.engine.learning.parameters.latent_variables import compare_class_counts
from bayesdesk.engine.learning.parameters.priors import Prior
from bayesdesk.engine.progress import Stopped
from tests.reference import BINARY, binary, dataset, joint, marginal, random_network, with_blanks

SPARSE = {"A": "abc", "B": "xyz"}


def latent_classes(data, states):
    nodes = {"H": [str(state) for state in range(states)], **{name: data.states(name) for name in data.names}}
    return bd.build_network(nodes, [("H", name) for name in data.names])


def row_weights(network, data, row):
    shown = {name: column.codes[row] for name, column in data.columns.items() if column.codes[row] >= 0}
    return {name: np.eye(len(network.states(name)))[code] for name, code in shown.items()}


def test_priors_and_a_row_without_data():
    network, data = (
        bd.build_network(SPARSE, [("A", "B")], {"B": [[0.2, 0.2, 0.6]] * 3}),
        dataset(SPARSE, ["ax", "ay", "bz"]),
    )
    laplace = bd.learn_parameters(network, data, 1.0)
    np.testing.assert_allclose(laplace.table("B")[[0, 2]], [[0.4, 0.4, 0.2], [1 / 3] * 3])
    assert laplace.node("B").table.counts.sum(axis=1).tolist() == [2, 1, 0]
    np.testing.assert_allclose(
        bd.learn_parameters(network, data, 0).table("B"), [[0.5, 0.5, 0], [0, 0, 1], [1 / 3] * 3]
    )
    np.testing.assert_allclose(
        bd.learn_parameters(network, data, 4.5, prior_kind="bdeu").table("B")[1], [0.2, 0.2, 0.6]
    )
    updated = bd.learn_parameters(network, data, 10, prior_kind="present")
    np.testing.assert_allclose(updated.table("B")[[0, 2]], [[0.25, 0.25, 0.5], [0.2, 0.2, 0.6]])
    alone = bd.score(bd.build_network({"A": "abc"}), data, "k2")
    assert bd.score(network, data, "k2") - alone == pytest.approx(3.583519, abs=1e-6)


def test_only_the_chosen_nodes_are_fitted_and_an_unseen_leaf_is_left_alone():
    network, data = (
        binary(A=0.5, B=("A", [0.1, 0.2]), C=("B", [0.3, 0.4])),
        dataset({"A": BINARY, "B": BINARY}, ["11", "1?"]),
    )
    fitted = bd.learn_parameters(network, data, 1.0, nodes=["A"])
    assert fitted.table("A")[1] == pytest.approx(0.75)
    assert fitted.node("B") is network.node("B")
    assert bd.learn_parameters(network, data).node("C") is network.node("C")


def test_columns_and_states_are_matched_by_name_never_by_position():
    network = bd.build_network({"M_Work": ["Y", "N"], "B": ["x", "y"]})
    data = dataset({"B": "yx", "m. work": "ny"}, ["yy", "yy", "xy", "yn"])
    fitted = bd.learn_parameters(network, data, 0)
    assert (fitted.table("M_Work")[0], fitted.table("B")[0]) == (0.75, 0.25)
    strange = dataset({"B": "xz"}, ["x", "z", "z"])
    with pytest.raises(bd.BayesDeskError, match=r"B has no state “z” \(2 rows\)"):
        bd.learn_parameters(network, strange)
    assert bd.learn_parameters(network, strange, 0, unknown_as_missing=True).table("B")[0] == pytest.approx(1, abs=1e-6)
    with pytest.raises(bd.BayesDeskError, match="No column"):
        bd.learn_parameters(network, dataset({"Other": "x"}, ["x"]))


@pytest.mark.parametrize("blank", ["0", "?"])
def test_a_tally_counts_as_repeated_rows(blank):
    network, states = binary(A=0.5, B=("A", [0.5, 0.5])), {"A": BINARY, "B": BINARY}
    weighted = dataset(states, ["11", f"{blank}1", "00", "10"], [3, 2, 1, 0])
    repeated = dataset(states, ["11"] * 3 + [f"{blank}1"] * 2 + ["00"])
    np.testing.assert_allclose(
        bd.learn_parameters(network, weighted).table("B"), bd.learn_parameters(network, repeated).table("B")
    )
    assert bd.score(network, weighted) == pytest.approx(bd.score(network, repeated))


def test_rows_with_blanks_are_not_dropped():
    data = dataset({"A": BINARY, "B": BINARY}, ["11", "10", "00", "00", "1?", "1?"])
    fitted = bd.learn_parameters(binary(A=0.5, B=("A", [0.5, 0.5])), data, prior=0)
    assert (fitted.table("A")[1], fitted.table("B")[1, 1]) == pytest.approx((2 / 3, 0.5))


@pytest.mark.parametrize("most_listed", [1, 2**22])
@pytest.mark.parametrize("seed", range(8))
def test_expected_counts_agree_with_enumeration(seed, most_listed, monkeypatch):
    monkeypatch.setattr(posteriors, "_MOST_LISTED", most_listed)  # 1 sends every row through the junction tree
    network = random_network(seed, zeros=0.2)
    data = with_blanks(bd.simulate(network, 30, seed=seed), 0.4, seed)
    codes = np.array([column.codes for column in data.columns.values()])
    [part] = posteriors.BatchInference(network, codes, np.empty((0, 30)), None, asked=[2]).run(
        posteriors.all_tables(network), network
    )
    tables = [joint(network, row_weights(network, data, row)) for row in range(30)]
    counts = [
        sum(marginal(network, t, *network.parents(name), name) for t in tables).reshape(-1) for name in network.names
    ]
    np.testing.assert_allclose(part.counts, np.concatenate(counts), atol=1e-10)
    np.testing.assert_allclose(part.log_likelihoods, [math.log(table.sum()) for table in tables], atol=1e-10)
    np.testing.assert_allclose(part.asked[0], [marginal(network, table, "n2") for table in tables], atol=1e-10)


@pytest.mark.parametrize("most_listed", [1, 2**22])
def test_blanks_are_drawn_from_their_joint_posterior(most_listed, monkeypatch):
    monkeypatch.setattr(posteriors, "_MOST_LISTED", most_listed)
    network = binary(A=0.3, B=0.6, C=("A B", [0.1, 0.9, 0.8, 0.2]))
    inference = posteriors.BatchInference(
        network, np.repeat([[-1], [-1], [1]], 20_000, axis=1), np.empty((0, 20_000)), None
    )
    list(inference.run(posteriors.all_tables(network), network, fill=np.random.default_rng(0)))
    drawn = np.bincount(2 * inference.rows[:, 0] + inference.rows[:, 1]) / 20_000
    np.testing.assert_allclose(
        drawn, marginal(network, joint(network, {"C": [0, 1]}), "A", "B").reshape(-1), atol=0.012
    )


def test_em_recovers_a_network_from_a_fifth_blanks_and_its_objective_never_falls():
    truth = random_network(4, most_states=3, density=0.35, fewest_states=2)
    blank = bd.build_network({name: truth.states(name) for name in truth.names}, truth.arcs)
    data = with_blanks(bd.simulate(truth, 60_000, seed=1), 0.2)
    for prior in (Prior(0), Prior(1), Prior(5, "bdeu")):
        fit = fit_tables(blank, data, FitOptions(prior, restarts=3))
        assert fit.curves and all(len(curve) > 3 and np.diff(curve).min() > -1e-7 for curve in fit.curves)
        for name in truth.names:
            family = [*truth.parents(name), name]
            np.testing.assert_allclose(
                marginal(truth, joint(fit.network), *family), marginal(truth, joint(truth), *family), atol=0.008
            )


def test_stop_keeps_the_best_so_far():
    truth = binary(H=0.4, **dict.fromkeys("ABCD", ("H", [0.2, 0.8])))
    data = with_blanks(bd.simulate(truth, 500, seed=1), 0, without=["H"])

    def stop_soon(update):
        if len(update.detail[0]) >= 3:
            raise Stopped

    fit = fit_tables(latent_classes(data, 2), data, FitOptions(restarts=1), progress=stop_soon)
    assert [len(curve) for curve in fit.curves] == [3] and not fit.converged
    assert not fit.network.node("A").table.is_uniform


def test_a_row_that_locked_tables_forbid_is_named():
    data = dataset({"A": BINARY, "B": BINARY}, ["?0", "11", "10"])
    with pytest.raises(bd.BayesDeskError, match="Row 3 of the data is impossible"):
        bd.learn_parameters(binary(A=0.5, B=("A", [0, 1])), data, nodes=["A"])


def test_completing_fills_blanks_and_adds_hidden_probabilities():
    network = binary(H=0.5, A=("H", [0.1, 0.8]), B=("H", [0.3, 0.9]))
    completed = bd.complete(network, dataset({"A": BINARY, "B": BINARY}, ["1?", "00"]))
    assert (completed.values("B"), completed.values("H")) == (["1", "0"], ["1", "0"])
    assert completed.values("P(H = 1)") == pytest.approx([0.8 / 0.9, 0.02 / 0.65])


def test_latent_classes_reach_the_published_likelihoods(corpus):
    """Agresti's figures for the carcinoma ratings, as the poLCA package reproduces them."""
    data = bd.read_data(corpus / "tables" / "carcinoma.csv")
    compared = compare_class_counts(latent_classes(data, 2), data, 0, [2, 3, 4], FitOptions())
    assert [each.log_likelihood for each in compared] == pytest.approx([-317.2568, -293.705, -289.2858], abs=2e-4)
    assert [each.parameters for each in compared] == [15, 23, 31]
    assert bd.score(latent_classes(data, 3), data, "bic") == pytest.approx(293.705 + 11.5 * math.log(118), abs=1e-3)
