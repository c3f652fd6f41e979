"""A step of the history costs what it changed, and no id comes back for another node."""

import gc
import pickle
import tracemalloc

import numpy as np
import pytest
from PySide6.QtCore import QObject

import bayesdesk as bd
from bayesdesk.engine.learning.parameters.fitting import Fit
from bayesdesk.engine.model.distributions.noisy_max import NoisyMax
from bayesdesk.engine.model.distributions.table import Table
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.edits import classifier_edits, clipboard, network_edits
from bayesdesk.project.project import Project
from bayesdesk.ui.document.document import Document
from bayesdesk.workflows.learn_parameters import LearnedTables
from tests.reference import binary


@pytest.fixture
def document(qapp):
    owner = QObject()
    yield Document(owner)


@pytest.mark.parametrize("intervening", [False, True])
def test_editing_a_small_table_keeps_no_copy_of_a_large_one(user, intervening):
    states = {**dict.fromkeys("abc", tuple(f"s{at}" for at in range(50))), "small": "yn", "set": "yn"}
    user.document.open(placed(Project(bd.build_network(states, [("a", "c"), ("b", "c")]))), "Wide")
    if intervening:
        user.document.edit("Set", network_edits.toggle_intervention, 4, 0)

    def edit(shares):
        for share in shares:
            user.document.edit("Edit", network_edits.set_distribution, 3, Table([share, 1 - share]))
            user.wait()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = edit([0.1, 0.2]), edit(np.linspace(0.3, 0.9, 10))
    finally:
        tracemalloc.stop()
    assert after - before < user.network.table("c").nbytes
    user.document.undo()
    user.wait()
    assert user.scene.cards[3].belief[0] == pytest.approx(0.9 - 0.6 / 9)


def test_editing_rows_of_a_large_table_keeps_those_rows_and_undoes_exactly(document):
    states = dict.fromkeys("abc", tuple(f"s{at}" for at in range(50)))
    document.open(Project(bd.build_network(states, [("a", "c"), ("b", "c")])), "")
    generator, counts, digests = np.random.default_rng(0), np.ones((50, 50, 50)), []

    def edit():
        values = document.network.table("c").copy()
        digests.append(hash(values.tobytes()))
        values[0, generator.integers(4)] = generator.dirichlet(np.ones(50))
        document.edit("Edit", network_edits.set_distribution, 2, Table(values, counts))

    tracemalloc.start()
    try:
        for _ in range(20):
            edit()
        middle = document.network
        for move in [edit] * 10 + [document.undo] * 5 + [document.redo] * 5:
            move()
        assert tracemalloc.get_traced_memory()[0] < 4 * counts.nbytes
    finally:
        tracemalloc.stop()
    assert hash(pickle.loads(pickle.dumps(middle)).table("c").tobytes()) == digests[20]
    for digest in reversed(digests):
        document.undo()
        assert hash(document.network.table("c").tobytes()) == digest and not document.network.table("c").flags.writeable


def test_editing_a_noisy_node_keeps_nothing_that_was_worked_out_from_it(document):
    states = {"cause": ["y", "n"], "level": [f"s{at}" for at in range(60)]}
    document.open(Project(bd.build_network(states, [("cause", "level")])), "")
    tracemalloc.start()
    try:
        for _ in range(10):
            document.edit("Edit", network_edits.set_distribution, 1, noisy := NoisyMax.blank([2, 60]))
            size = noisy.factors(["cause"])[-1].table.values.nbytes
        assert tracemalloc.get_traced_memory()[0] < 2 * size
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("undone", [False, True])
def test_a_result_for_a_node_that_is_gone_does_not_land_on_a_new_one(document, undone):
    document.open(placed(Project(binary(A=0.3))), "")
    document.edit("Add", network_edits.add_node, (0, 200))
    started = document.project
    learned = network_edits.set_distribution(started, 1, Table([0.9, 0.1])).network
    document.undo() if undone else document.edit("Delete", network_edits.remove, [1])
    assert document.modified != undone
    document.edit("Add", network_edits.add_node, (0, 200))
    with pytest.raises(bd.BayesDeskError, match="in the meantime"):
        LearnedTables(started, Fit(learned, [1]), "").applied_to(document.project)


def test_pasted_nodes_and_a_drawn_classifier_get_new_ids():
    project = placed(Project(bd.build_network(dict.fromkeys("AB", "yn"), [("A", "B")])))
    pasted = clipboard.paste(network_edits.remove(project, [0, 1]), project, (0, 0))
    drawn = classifier_edits.open_on_canvas(pasted, classifier_edits.drawn_classifier(project, project.network, "A"))
    assert pasted.network.arc_ids == [(2, 3)] and drawn.network.arc_ids == [(4, 5)]
    assert drawn.diagram.positions.keys() == {4, 5}
