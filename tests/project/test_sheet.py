import pytest

import bayesdesk as bd
from bayesdesk.engine.model.edits import set_distribution
from bayesdesk.project.edits import network_edits
from bayesdesk.project.edits.cpt_editor import CptEditor
from bayesdesk.project.edits.distribution_kinds import editor_for
from bayesdesk.project.project import Project


class Typist:
    def __init__(self, states):
        self.network = bd.build_network({"P": ["on", "off"], "C": list(states)}, [("P", "C")])
        self.sheet = CptEditor(self.network, self.network.node("C"))

    def take(self, distribution):
        if distribution:
            self.network = set_distribution(self.network, 1, distribution)
        self.sheet.follow(self.network, self.network.node("C"))
        return self.network.table("C").tolist()

    def type(self, column, value):
        return self.take(self.sheet.enter({(0, column): value}))[0]

    def paste(self, text):
        return self.take(self.sheet.paste(text, range(1), range(1)))


def test_a_two_state_row_completes_itself():
    typist = Typist("ab")
    assert typist.type(0, 0.95) == [0.95, 0.05]
    assert typist.type(1, 1e-20) == [1, 1e-20]
    with pytest.raises(bd.BayesDeskError, match="For a percentage"):
        typist.type(0, 30)


def test_a_longer_row_never_rewrites_what_was_typed():
    typist = Typist("abcd")
    assert typist.type(0, 0.4) == pytest.approx([0.4, 0.2, 0.2, 0.2])
    assert typist.type(2, 0.5) == pytest.approx([0.4, 0.05, 0.5, 0.05])
    assert typist.sheet.remainder(0) == 0.1
    before = typist.network.table("C")[0].tolist()
    assert typist.type(1, 0.3) == before
    assert typist.sheet.values(0)[:3].tolist() == [0.4, 0.3, 0.5] and typist.sheet.remainder(0) < 0
    assert typist.type(0, 0.1) == pytest.approx([0.1, 0.3, 0.5, 0.1]) and not typist.sheet.drafts


def test_counts_can_be_typed_and_normalised():
    typist = Typist("abc")
    for column, count in enumerate([3, 5, 2]):
        typist.type(column, count)
    assert typist.take(typist.sheet.normalise())[0] == [0.3, 0.5, 0.2]
    assert typist.take(typist.sheet.fill_down(0, [1]))[1] == [0.3, 0.5, 0.2]
    assert typist.take(typist.sheet.make_uniform([0]))[0] == [1 / 3] * 3


@pytest.mark.parametrize(
    "text",
    [
        "0.2\t0.8\n0.7\t0.3\n",
        "0,2\r\n70%",
        "a\tb\n.2\t.8\n.7\t.3",
        "P\ta\tb\non\t.2\t.8\noff\t.7\t.3",
        "0.2, 0.8\n0.7, 0.3",
    ],
)
def test_pasting_from_a_spreadsheet(text):
    assert Typist("ab").paste(text) == [[0.2, 0.8], [0.7, 0.3]]


@pytest.mark.parametrize(("text", "message"), [(".1\n.2\n.3", "room for 2 by 2"), (".1\nx", "“x”"), ("", "no numbers")])
def test_a_paste_that_does_not_fit_changes_nothing(text, message):
    typist = Typist("ab")
    with pytest.raises(bd.BayesDeskError, match=message):
        typist.paste(text)
    assert typist.sheet.values(0).tolist() == [0.5, 0.5]


@pytest.mark.parametrize("noisy", [False, True])
def test_an_unfinished_row_follows_changes_of_states_and_parents(noisy):
    network = bd.build_network({"p": ["on", "idle", "off"], "q": ["u", "v"], "n": ["a", "b", "c"]}, [("p", "n")])
    project = network_edits.set_kind(Project(network), 2, "noisy_max" if noisy else "table")
    sheet = editor_for(project.network.nodes[2])(project.network, project.network.nodes[2])

    def edit(function, *arguments):
        nonlocal project
        project = function(project, *arguments)
        sheet.follow(project.network, project.network.nodes[2])
        return {tuple(sheet.parent_states(row))[noisy:]: sheet.values(row).tolist() for row in sheet.drafts}

    assert sheet.enter({(1, 0): 0.2, (1, 1): 0.3, (1, 2): 0.1}) is None
    assert edit(network_edits.set_states, 2, list("cabd"), [2, 0, 1, None]) == {("idle",): [0.1, 0.2, 0.3, 0]}
    assert edit(network_edits.set_states, 0, ["new", "on", "idle", "off"], [None, 0, 1, 2]) == {
        ("idle",): [0.1, 0.2, 0.3, 0]
    }
    assert list(edit(network_edits.add_arcs, [(1, 2)])) == ([("idle",)] if noisy else [("idle", "u"), ("idle", "v")])
    row = min(sheet.drafts)
    edit(network_edits.set_distribution, 2, sheet.enter({(row, 3): 0.4}))
    assert row not in sheet.drafts and sheet.rows[row].tolist() == pytest.approx([0.1, 0.2, 0.3, 0.4])
