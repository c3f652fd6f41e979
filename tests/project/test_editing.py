from dataclasses import replace

import pytest

import bayesdesk as bd
from bayesdesk.engine.data.recipe import Role
from bayesdesk.engine.learning.parameters.fitting import Fit
from bayesdesk.engine.model.evidence import Likelihood
from bayesdesk.formats.data.reading import import_data
from bayesdesk.project.data_source import FileOptions
from bayesdesk.project.diagram.layout import laid_out, placed
from bayesdesk.project.edits import clipboard, data_edits, network_edits
from bayesdesk.project.project import Project
from bayesdesk.workflows.learn_parameters import LearnedTables
from tests.reference import binary


@pytest.fixture
def pair():
    return laid_out(Project(binary(A=0.1, B=("A", [0.2, 0.8]))))


@pytest.fixture
def surveyed():
    text = "vote,age\n" + "".join(f"{['Y', 'Yes', 'No'][i % 3]},{20.5 + i}\n" for i in range(30))
    project = placed(data_edits.attach(Project(), import_data(text.encode(), FileOptions()).source))
    return network_edits.add_arcs(project, [(1, 0)])


def test_a_finding_follows_its_state_and_goes_with_it(pair):
    observed = network_edits.toggle_observed(pair, 0, 1)
    assert network_edits.set_states(observed, 0, ["1", "new", "0"], [1, None, 0]).evidence == {0: Likelihood((1, 0, 0))}
    assert network_edits.set_states(observed, 0, ["0"], [0]).evidence == {}
    assert network_edits.remove(observed, {0}).evidence == {}


def test_the_last_possible_state_cannot_be_ruled_out(pair):
    three = network_edits.set_states(pair, 0, ["0", "1", "2"], [0, 1, None])
    once = network_edits.toggle_ruled_out(three, 0, 0)
    assert once.evidence == {0: Likelihood((0, 1, 1))} and network_edits.toggle_ruled_out(once, 0, 0).evidence == {}
    with pytest.raises(bd.BayesDeskError, match="every state"):
        network_edits.type_likelihood(network_edits.toggle_ruled_out(once, 0, 1), 0, 2, "0")


def test_a_state_added_to_an_untouched_node_gets_its_share():
    project = network_edits.set_states(network_edits.add_node(Project(), (0, 0)), 0, list("abcd"), [0, 1, None, None])
    assert project.network.table("Node").tolist() == [0.25] * 4


def test_a_copy_keeps_its_beliefs_and_gets_free_names(pair):
    pasted = clipboard.paste(pair, clipboard.extract(pair, [1]), (500, 500))
    assert pasted.network.names == ["A", "B", "B 2"] and pasted.network.table("B 2")[1] == pytest.approx(0.26)
    assert clipboard.paste(pair, clipboard.extract(pair, [0, 1]), (0, 0)).network.arcs == [("A", "B"), ("A 2", "B 2")]


def test_a_renamed_node_keeps_its_column(surveyed):
    assert network_edits.describe_node(surveyed, 0, "name", "Ballot").node_columns == {0: "vote", 1: "age"}


def test_a_renamed_or_moved_state_keeps_its_rows(surveyed):
    renamed = network_edits.set_states(surveyed, 0, ["Nay", "Y", "Yes"], [0, 1, 2])
    moved = network_edits.set_states(renamed, 1, surveyed.network.states("age")[::-1], [2, 1, 0])
    counts = bd.learn_parameters(moved.network, moved.dataset).node("vote").table.counts
    assert counts.tolist() == [[4, 3, 3], [3, 3, 4], [3, 4, 3]]


def test_nodes_follow_their_columns(surveyed):
    recipe = surveyed.data.recipe
    merged, outdated = data_edits.set_recipe(surveyed, recipe.with_column(recipe.column("vote").renamed("Y", "Yes")))
    assert merged.network.states("vote") == ["No", "Yes"] and outdated == {0}
    cut, outdated = data_edits.set_recipe(surveyed, recipe.with_column(replace(recipe.column("age"), cuts=(30.0,))))
    assert (cut.network.states("age"), cut.network.node("age").cuts, outdated) == (["< 30", "≥ 30"], (30,), {0, 1})
    assert bd.infer(cut.network, {"age": 100})["age"].tolist() == [0, 1]
    without, _ = data_edits.set_recipe(surveyed, recipe.with_column(replace(recipe.column("age"), role=Role.IGNORED)))
    assert without.network.names == ["vote"]
    assert data_edits.set_recipe(without, recipe)[0].network.names == ["vote", "age"]


def test_a_result_joins_edits_made_meanwhile_but_never_overwrites_a_typed_table(surveyed):
    learned = bd.learn_parameters(surveyed.network, surveyed.dataset)
    result = LearnedTables(surveyed, Fit(learned, [0, 1]), "")
    applied = result.applied_to(network_edits.describe_node(surveyed, 0, "note", "typed meanwhile"))
    assert (
        applied.network.nodes[0].note == "typed meanwhile" and applied.network.nodes[0].table is learned.nodes[0].table
    )
    with pytest.raises(bd.BayesDeskError, match="vote changed in the meantime"):
        result.applied_to(network_edits.set_distribution(surveyed, 0, learned.nodes[0].table))
    with pytest.raises(bd.BayesDeskError, match="locked vote in the meantime"):
        result.applied_to(replace(surveyed, locked=frozenset([0])))
