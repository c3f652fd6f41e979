from dataclasses import replace

import numpy as np
import pytest

import bayesdesk as bd
from bayesdesk.engine.model.graph.knowledge import Knowledge
from bayesdesk.project.edits.arc_reversal import describe_reversal, flip_arcs, reverse_arcs
from bayesdesk.project.project import Project
from bayesdesk.text.errors import CycleError
from tests.reference import binary, joint, noisy_or, random_network

COLLIDER = Project(binary(A=0.1, B=0.3, C=("A B", [0.1, 0.2, 0.5, 0.9])))


@pytest.mark.parametrize("seed", range(20))
def test_reversing_keeps_the_joint(seed):
    network = random_network(seed, zeros=0.3 * (seed % 2))
    for arc in network.arc_ids:
        try:
            after = reverse_arcs(Project(network), [arc]).network
        except CycleError as refusal:
            assert set(arc) < set(refusal.cycle)
            continue
        assert set(after.arc_ids) >= set(network.arc_ids) - {arc} | {arc[::-1]}
        np.testing.assert_allclose(joint(after), joint(network), rtol=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_all_arcs_of_a_graph_can_be_reversed_at_once(seed):
    network = random_network(seed, nodes=5, density=1)
    after = reverse_arcs(Project(network), network.arc_ids).network
    assert set(after.arc_ids) == {arc[::-1] for arc in network.arc_ids}
    np.testing.assert_allclose(joint(after), joint(network), rtol=1e-12)


def test_a_sketch_without_numbers_gets_no_more_arcs():
    sketch = bd.build_network(dict.fromkeys("abcd", ("yes", "no")), [("a", "b"), ("b", "c"), ("d", "c")])
    assert set(reverse_arcs(Project(sketch), [(1, 2)]).network.arcs) == {("a", "b"), ("c", "b"), ("d", "c")}


def test_a_noisy_node_is_spelled_out_and_an_idle_cause_is_not_handed_on():
    before = Project(noisy_or([0.8, 0.3, 0.0], 0.05, 0.2))
    after = reverse_arcs(before, [(0, 3)])
    np.testing.assert_allclose(joint(after.network), joint(before.network), rtol=1e-12)
    assert after.network.parents("Cause 1") == ["Cause 2", "Effect"]
    text = describe_reversal(before, after, [(0, 3)])
    assert "Added Cause 2 → Cause 1," in text and "noisy table of Effect" in text


def test_gaussian_nodes_keep_their_joint_density():
    rng = np.random.default_rng(0)
    network = bd.build_network(
        {"c": ["a", "b"], "d": ["a", "b", "c"], "u": [], "v": [], "x": [], "y": []},
        [("u", "x"), ("c", "x"), ("x", "y"), ("d", "y"), ("v", "y")],
        {"x": rng.uniform(0.5, 2, (2, 3)), "y": rng.uniform(0.5, 2, (3, 4))},
    )
    after = reverse_arcs(Project(network), [(4, 5)]).network
    assert set(after.parents("x")) == set("cduvy") and set(after.parents("y")) == set("cduv")
    for c, d in ("aa", "ab", "bc", "ba"):
        case = {"c": c, "d": d, **dict(zip("uvxy", rng.normal(size=4)))}
        assert bd.infer(after, case).log_evidence == pytest.approx(bd.infer(network, case).log_evidence, abs=1e-9)
    with pytest.raises(bd.BayesDeskError, match="x is continuous"):
        reverse_arcs(Project(network), [(0, 4)])


def test_the_counts_of_a_learned_family_are_turned_with_it():
    network = binary(A=0.3, B=("A", [0.2, 0.8]))
    data = bd.simulate(network, 200)
    after = reverse_arcs(Project(bd.learn_parameters(network, data)), [(0, 1)]).network
    for node in bd.learn_parameters(after, data):
        np.testing.assert_array_equal(after.nodes[node.id].table.counts, node.table.counts)


@pytest.mark.parametrize(
    ("changes", "words", "flips"),
    [
        ({"locked": frozenset([0])}, "A, which is locked", False),
        ({"knowledge": Knowledge(required=frozenset([(0, 2)]))}, "A → C is required", False),
        ({"knowledge": Knowledge(forbidden=frozenset([(2, 0)]))}, "C → A is forbidden", False),
        ({"knowledge": Knowledge(forbidden=frozenset([(1, 0)]))}, "B → A is forbidden", True),
        ({"knowledge": Knowledge(tiers={0: 1, 1: 2, 2: 1})}, "B → A would point from a later tier", True),
    ],
)
def test_locks_and_rules_hold(changes, words, flips):
    project = replace(COLLIDER, **changes)
    for turn in [reverse_arcs] + [flip_arcs] * (not flips):
        with pytest.raises(bd.BayesDeskError, match=words):
            turn(project, [(0, 2)])
    assert not flips or set(flip_arcs(project, [(0, 2)]).network.arc_ids) == {(2, 0), (1, 2)}


def test_too_large_a_table_is_refused_and_the_arc_can_still_be_flipped():
    project = Project(noisy_or([0.5] * 40, 0.01, 0.1))
    with pytest.raises(bd.BayesDeskError, match=r"Cause 1 → Effect cannot be reversed.*16,777,216"):
        reverse_arcs(project, [(0, 40)])
    assert flip_arcs(project, [(0, 40)]).network.parents("Cause 1") == ["Effect"]
