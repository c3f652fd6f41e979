import itertools
import tracemalloc

import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.inference import parent_removal
from bayesdesk.engine.model import edits
from bayesdesk.engine.model.decomposition import decompose
from bayesdesk.engine.model.distributions.noisy_max import NoisyMax
from tests.reference import noisy_or


def random_noisy(generator, sizes):
    *parents, size = sizes
    links = [generator.dirichlet(np.ones(size), parent) for parent in parents]
    return NoisyMax(links, generator.dirichlet(np.ones(size)), generator.permutation(size).tolist())


def by_enumeration(noisy):
    *parents, size = noisy.sizes
    table = np.zeros(noisy.sizes)
    for states in itertools.product(*map(range, parents)):
        rows = [noisy.leak.values, *(link.values[state] for link, state in zip(noisy.links, states))]
        for effects in itertools.product(range(size), repeat=len(rows)):
            table[states][max(effects, key=noisy.ranking.index)] += np.prod([r[e] for r, e in zip(rows, effects)])
    return table


def around(noisy, generator):
    *parents, size = noisy.sizes
    states = {f"C{at}": list("abcd"[:count]) for at, count in enumerate(parents)}
    priors = {name: generator.dirichlet(np.ones(len(each))) for name, each in states.items()}
    network = bd.build_network({**states, "Y": list("abcd"[:size])}, [(name, "Y") for name in states], priors)
    return edits.set_distribution(network, network.ids["Y"], noisy)


@pytest.mark.parametrize("seed", range(5))
def test_the_table_and_the_chain_equal_the_strongest_of_independent_effects(seed):
    generator = np.random.default_rng(seed)
    noisy = random_noisy(generator, [2, 3, 4, 3])
    assert noisy.as_table("Y").values == pytest.approx(by_enumeration(noisy))
    assert noisy.row([1, 2, 0]) == pytest.approx(by_enumeration(noisy)[1, 2, 0])
    network = around(noisy, generator)
    chained, plain = (bd.infer(each, {"Y": "b"}) for each in (decompose(network, 0).network, network))
    assert all(chained[name] == pytest.approx(plain[name]) for name in network.names)


def test_edits_keep_the_meaning_and_the_kind():
    generator = np.random.default_rng(1)
    network = around(random_noisy(generator, [2, 3, 3]), generator)
    before, effect = bd.infer(network)["Y"], network.ids["Y"]
    changed = edits.set_states(network, effect, "cab", [2, 0, 1])
    changed = edits.reorder_parents(edits.set_states(changed, 1, "bca", [1, 2, 0]), effect, [1, 0])
    changed = parent_removal.remove(changed, nodes=[0])
    assert isinstance(changed.nodes[effect].distribution, NoisyMax)
    assert bd.infer(changed)["Y"] == pytest.approx(before[[2, 0, 1]])


def test_thirty_parents_are_inferred_sampled_and_simulated_without_a_table(tmp_path):
    strengths = np.linspace(0.05, 0.6, 30)
    bd.write_network(noisy_or(strengths, leak=0.01, prior=0.1), tmp_path / "wide.bayesdesk")
    network = bd.read_network(tmp_path / "wide.bayesdesk")
    absent = 0.99 * np.prod(1 - 0.1 * strengths)
    last = 0.1 * (1 - absent * 0.4 / 0.94) / (1 - absent)
    assert bd.infer(network)["Effect"][1] == pytest.approx(absent)
    assert bd.infer(network, {"Effect": "yes"})["Cause 30"][0] == pytest.approx(last)
    assert bd.gibbs(network, {"Effect": "yes"}, sweeps=20_000)["Cause 30"][0] == pytest.approx(last, abs=0.01)
    assert bd.simulate(network, 20_000).values("Effect").count("no") / 20_000 == pytest.approx(absent, abs=0.015)
    with pytest.raises(bd.BayesDeskError, match="table of Effect would have"):
        network.table("Effect")


def many_levels(causes, cause_states):
    rng, names = np.random.default_rng(0), [f"c{at}" for at in range(causes)]
    network = bd.build_network({**dict.fromkeys(names, range(cause_states)), "effect": range(100)})
    links = 1e-2 * rng.dirichlet(np.ones(100), (causes, cause_states)) + 0.99 * np.eye(100)[0]
    return bd.with_noisy_max(network, "effect", dict(zip(names, links))), links


def test_a_hundred_states_and_three_hundred_causes_are_exact_in_little_memory():
    network, links = many_levels(300, 2)
    tracemalloc.start()
    beliefs, peak = bd.infer(network, {"c0": "1"}, exact=True), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    effects = np.vstack([links[0, 1], links[1:].mean(axis=1)])  # from absent to strongest
    at_most = effects.cumsum(axis=1).prod(axis=0)
    np.testing.assert_allclose(beliefs["effect"], np.diff(at_most, prepend=0), rtol=1e-9)
    assert peak < 400e6


@pytest.mark.parametrize("ask", [bd.infer, bd.gibbs, bd.most_probable])
def test_chains_past_the_limit_are_refused_and_can_still_be_simulated(ask):
    network, _ = many_levels(80, 100)
    with pytest.raises(bd.BayesDeskError, match=r"noisy tables of effect.*67,108,864"):
        ask(network)
    assert len(bd.simulate(network, 3)) == 3
