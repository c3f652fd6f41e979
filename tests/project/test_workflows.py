"""The rule for results that are out of date, and what learning leaves alone."""

from dataclasses import replace

import pytest

import bayesdesk as bd
from bayesdesk.engine.learning.parameters.priors import FitOptions
from bayesdesk.engine.model.distributions.table import Table
from bayesdesk.engine.progress import silent
from bayesdesk.formats.data.reading import import_data
from bayesdesk.project.basis import Aspect, Basis
from bayesdesk.project.data_source import FileOptions
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.edits import data_edits, knowledge_edits, network_edits
from bayesdesk.project.project import Project
from bayesdesk.workflows.learn_parameters import compare_hidden_states, fit_tables
from bayesdesk.workflows.learn_structure import SearchOptions, search_arcs, with_rules
from tests.reference import binary, noisy_or

TYPED = Table([0.9, 0.1])


def with_data(network, truth, folder):
    bd.write_data(bd.simulate(truth, 500, seed=1), folder / "rows.csv")
    return data_edits.attach(placed(Project(network)), import_data(folder / "rows.csv", FileOptions()).source)


@pytest.fixture
def project(tmp_path):
    network = binary(A=0.5, B=("A", [0.1, 0.9]), C=0.5)
    return with_data(network, network, tmp_path)


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (lambda p: network_edits.set_distribution(p, 0, TYPED), Aspect.TABLES),
        (lambda p: network_edits.add_arcs(p, [(1, 2)]), Aspect.ARCS | Aspect.TABLES),
        (lambda p: network_edits.set_states(p, 2, ["0", "1", "2"], [0, 1, None]), Aspect.STATES | Aspect.TABLES),
        (lambda p: network_edits.toggle_observed(p, 0, 1), Aspect.FINDINGS),
        (lambda p: network_edits.set_locked(p, [0], True), Aspect.KNOWLEDGE),
        (lambda p: replace(p, data=None), Aspect.DATA),
        (lambda p: network_edits.describe_node(p, 0, "note", "Asked at the door"), Aspect(0)),
    ],
)
def test_an_edit_outdates_only_what_depends_on_it(project, edit, changed):
    edited = edit(project)
    assert {aspect for aspect in Aspect if Basis(project, aspect).is_outdated(edited)} == set(changed)


def test_a_fit_keeps_a_loss_matrix_and_does_not_overwrite_a_table_typed_meanwhile(project):
    learned = fit_tables(project, FitOptions(), silent)
    assert learned.applied_to(network_edits.set_deciding(project, 0, True)).network.nodes[0].loss is not None
    with pytest.raises(bd.BayesDeskError, match="A changed in the meantime"):
        learned.applied_to(network_edits.set_distribution(project, 0, TYPED))


def test_hidden_classes_leave_a_locked_table_alone(project):
    hidden = project.next_id
    project = network_edits.set_distribution(network_edits.add_hidden_parent(project, [1, 2]), 0, TYPED)
    locked = network_edits.set_locked(project, [0], True)
    [compared] = compare_hidden_states(hidden, [2], locked, FitOptions(restarts=1), silent)
    assert compared.fit.network.table("A").tolist() == [0.9, 0.1]


def test_further_rules_keep_the_projects_tiers_unless_they_bring_their_own(project):
    tiered = knowledge_edits.set_tier(project, [0], 2)
    assert with_rules(tiered, max_parents=1).knowledge.tiers == {0: 2}
    assert with_rules(tiered, tiers=[["B"], ["C"]]).knowledge.tiers == {1: 1, 2: 2}


def test_locking_a_noisy_node_does_not_change_the_search(tmp_path):
    network = noisy_or([0.9] * 3, 0.05, 0.3)
    project = with_data(network, network, tmp_path)
    locked = network_edits.set_locked(project, [network.ids["Effect"]], True)
    free, held = (search_arcs(each, SearchOptions("hill-climb"), silent) for each in (project, locked))
    assert held.arcs == free.arcs == set(network.arc_ids) and held.found.score == pytest.approx(free.found.score)
