"""Adaptive smoothing, and the intervals around what is learned."""

from itertools import pairwise

import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.learning.parameters.adaptive_smoothing import adaptive_prior
from bayesdesk.engine.learning.parameters.fitting import FitOptions, fit_tables
from bayesdesk.engine.model.arrays import normalised
from tests.calibration import covered, divergences
from tests.reference import BINARY, binary, dataset, random_network, weighted, with_blanks

CHAIN = binary(A=0.4, B=("A", [0.1, 0.9]), C=("B", [0.1, 0.9]))


def smoothed(counts):
    return normalised(counts + adaptive_prior(counts)[0])


def width(network, name, evidence=None):
    low, high = bd.credible_intervals(network, evidence, draws=3000)[name][:, 1]
    return high - low


@pytest.mark.parametrize("blanks", [0, 0.2])
def test_thin_tables_come_closer_than_laplace_and_their_intervals_cover(blanks):
    truth = random_network(3, nodes=9, density=0.5, zeros=0.6, fewest_states=3)
    samples = [with_blanks(bd.simulate(truth, 500, seed=seed), blanks, seed + 50) for seed in range(6)]
    fits, laplace = ([bd.learn_parameters(truth, data, prior) for data in samples] for prior in (None, 1.0))
    assert divergences(truth, fits).sum() < 0.8 * divergences(truth, laplace).sum()
    assert np.mean(covered(truth, fits)) > 0.88


def test_insurance_from_500_rows(corpus):
    truth = bd.read_network(corpus / "networks" / "insurance.bif.gz")
    fits = [bd.learn_parameters(truth, bd.simulate(truth, 500, seed=seed)) for seed in range(5)]
    assert np.mean(covered(truth, fits)) > 0.9
    assert np.mean([bd.infer(fit)["MedCost"][0] for fit in fits]) == pytest.approx(0.928, abs=0.015)


def test_full_rows_keep_their_frequencies_and_an_empty_one_follows_them():
    rows = smoothed(np.array([[300.0, 700], [360, 640], [0, 0]]))
    assert rows[:2, 0] == pytest.approx([0.3, 0.36], abs=0.003) and 0.3 < rows[2, 0] < 0.45


def test_the_order_of_parents_and_states_does_not_matter():
    counts = np.random.default_rng(0).poisson(1.0, (3, 4, 3)).astype(float)
    turned = smoothed(counts.transpose(1, 0, 2)[[2, 0, 3, 1], :, ::-1])
    np.testing.assert_allclose(turned, smoothed(counts).transpose(1, 0, 2)[[2, 0, 3, 1], :, ::-1])


@pytest.mark.parametrize("counts", [[0, 0], [[5], [0]], [[1e-300, 0], [0, 1e-5]], [[1e90, 0], [3e89, 1e90]]])
def test_extreme_counts_give_a_proper_prior(counts):
    pseudo, strength = adaptive_prior(np.array(counts, float))
    assert np.all((pseudo > 0) & (pseudo < 1000)) and 0 < strength < 1000


@pytest.mark.parametrize("seed", range(4))
def test_the_objective_of_em_never_falls(seed):
    truth = random_network(seed, zeros=0.3, fewest_states=2)
    data = with_blanks(bd.simulate(truth, 200, seed=seed), 0.4, without=["n0"] * (seed % 2))
    curves = fit_tables(truth, data, FitOptions(restarts=2)).curves
    assert curves
    for curve in curves:
        assert len(curve) > 2 and all(later >= earlier - 1e-9 for earlier, later in pairwise(curve))


def test_rows_that_say_nothing_do_not_narrow_an_interval():
    network, rows = binary(A=0.5, B=("A", [0.5, 0.5])), ["11"] * 20 + ["10"] * 30 + ["00"] * 40 + ["01"] * 10
    few, padded = (
        bd.learn_parameters(network, dataset({"A": BINARY, "B": BINARY}, each))
        for each in (rows, rows + ["1?"] * 50 + ["??"] * 100)
    )
    assert 0.95 < width(padded, "B", {"A": "1"}) / width(few, "B", {"A": "1"}) < 1.25


def test_intervals_cover_with_half_the_cells_blank():
    samples = (with_blanks(bd.simulate(CHAIN, 1000, seed=seed), 0.5, seed + 99) for seed in range(100))
    assert np.mean(covered(CHAIN, [bd.learn_parameters(CHAIN, data) for data in samples], draws=100)) > 0.89


def test_a_group_with_large_weights_is_no_better_known():
    network, rows = binary(A=0.5, B=("A", [0.5, 0.5])), ["11", "10"] * 25 + ["00", "01"] * 225
    plain = dataset({"A": BINARY, "B": BINARY}, rows)
    fits = (bd.learn_parameters(network, data) for data in (plain, weighted(plain, [9] * 50 + [1] * 450)))
    unweighted, survey = (width(fit, "B", {"A": "1"}) for fit in fits)
    assert survey == pytest.approx(unweighted, rel=0.07)


@pytest.mark.parametrize("prior", [None, 1.0])
def test_intervals_are_the_same_after_saving(tmp_path, prior):
    fitted = bd.learn_parameters(CHAIN, with_blanks(bd.simulate(CHAIN, 200), 0.3, 1), prior)
    bd.write_network(fitted, tmp_path / "chain.bayesdesk")
    assert width(bd.read_network(tmp_path / "chain.bayesdesk"), "C") == width(fitted, "C")


def test_a_kind_of_prior_alone_has_a_strength_of_one():
    data = bd.simulate(CHAIN, 20)
    assert (
        bd.learn_parameters(CHAIN, data, prior_kind="cell").table("B") == bd.learn_parameters(CHAIN, data, 1).table("B")
    ).all()
    with pytest.raises(bd.BayesDeskError, match="own strength"):
        bd.learn_parameters(CHAIN, data, 2, prior_kind="adaptive")
