"""Short forms, escapes and habits of the tools that write network files."""

import numpy as np
import pytest

import bayesdesk as bd
from tests.formats.samples import DNE, NET, SAMPLES, XDSL, edited, exported, opened


def netica_node(folder, fields):
    text = DNE.removesuffix("};\n") + f"node D {{ {fields} }}; }};"
    return opened(folder, ".dne", text).project.network.node("D")


@pytest.mark.parametrize(
    ("spelled", "text"),
    [
        (r"\FF\FE}Y\DCt", "好瓜"),
        (r"\ff\fe}Y\dct", "好瓜"),
        (r"\FE\FFY}t\DC", "好瓜"),
        ("\\FF\\FE}Y\\\n\t\t\\DCt", "好瓜"),
        (r"\FF\FE\nN\tN\rN", "上三不"),
        (r"\FF\FE\"\\\\N", "尢乜"),
        (r"\FF\FEa\00\r\00\n\00=\D8\00\DE", "a\n😀"),
        (r"caf\E9 \"au\" lait", 'café "au" lait'),
        (r"C:\\FF\\FE", r"C:\FF\FE"),
    ],
)
def test_neticas_escapes_become_text(spelled, text, tmp_path):
    assert netica_node(tmp_path, f'states = (t, f); comment = "{spelled}";').note == text


def test_netica_gets_text_in_its_own_spelling(tmp_path):
    states = ["是", "尢乜上 😀", r"\FF\FE", "é"]
    back = exported(tmp_path, ".dne", bd.build_network({"好瓜": states}, []))[0].network
    written = (tmp_path / "out.dne").read_bytes()
    assert written.isascii() and rb'title = "\FF\FE}Y\DCt";' in written
    assert [(node.title, list(node.states)) for node in back] == [("好瓜", states)]


@pytest.mark.parametrize(
    ("fields", "states"),
    [
        ('statetitles = ("Early", , "Late");', ("Early", "state 1", "Late")),
        ('statetitles = (,"a, , b",);', ("state 0", "a, , b", "state 2")),
        ('statetitles = ("Early"); numstates = 3;', ("Early", "state 1", "state 2")),
        ('states = (a, b, c); statetitles = ( , , "Late");', ("a", "b", "Late")),
        ('states = (a, b, c); statetitles = ("Early");', ("Early", "b", "c")),
    ],
)
def test_a_netica_state_may_lack_a_title(fields, states, tmp_path):
    assert netica_node(tmp_path, fields + "probs = (0.5, 0.3, 0.2);").states == states


@pytest.mark.parametrize(
    ("probs", "rows"),
    [
        ("(#2, #0)", [[0, 0, 1], [1, 0, 0]]),
        ("((#1), (0.5, 3e-1, 0.2))", [[0, 1, 0], [0.5, 0.3, 0.2]]),
        ("((0.5, 0.3), (e))", [[0.5, 0.3, 0.2], [0, 0, 1]]),
        ("((*), (y))", [[1 / 3] * 3, [0, 1, 0]]),
    ],
)
def test_a_netica_row_may_name_its_state(probs, rows, tmp_path):
    node = netica_node(tmp_path, f"states = (x, y, e); parents = (A); probs = {probs};")
    assert node.table.rows == pytest.approx(np.array(rows))


@pytest.mark.parametrize("probs", ["(#3, #0)", "(#1)", "(#1, #1, #1)", "(z, x)"])
def test_a_netica_row_that_names_no_state_is_refused(probs, tmp_path):
    with pytest.raises(bd.BayesDeskError, match="line 11"):
        netica_node(tmp_path, f"states = (x, y, e); parents = (A); probs = {probs};")


@pytest.mark.parametrize(
    ("data", "row"), [("10 990", [0.01, 0.99]), ("1 1", [0.5, 0.5]), ("2.5 7.5", [0.25, 0.75]), ("0 0", [0.5, 0.5])]
)
def test_hugins_counts_are_scaled(data, row, tmp_path):
    project, notes = opened(tmp_path, ".net", edited(NET, "0.7 0.3", data))
    assert project.network.table("C")[0] == pytest.approx(np.array([[0.9, 0.1], row]))
    assert "scaled" in notes[0] and ("zeros" in notes[-1]) == (data == "0 0")


@pytest.mark.parametrize("data", ["0 0", "-10 990", "0.8 0.1", "1e999 1"])
def test_what_is_neither_counts_nor_probabilities_is_refused(data, tmp_path):
    with pytest.raises(bd.BayesDeskError, match="line 5"):
        opened(tmp_path, ".net", edited(NET, "0.8 0.2", data))


@pytest.mark.parametrize("suffix", SAMPLES)
def test_an_entry_just_below_zero_is_zero(suffix, tmp_path):
    text = edited(SAMPLES[suffix], "0.8", "1.0", "0.2", "-1.1920929E-7")
    assert opened(tmp_path, suffix, text).project.network.table("A").tolist() == [1, 0]
    with pytest.raises(bd.BayesDeskError, match="not a probability"):
        opened(tmp_path, suffix, text.replace("E-7", "E-3"))


def test_xdsl_from_pyagrum_means_what_its_author_set(tmp_path):
    gum = pytest.importorskip("pyagrum")
    theirs = gum.fastBN("a[2]->d[3];b[3]->d;c[4]->d")
    gum.saveBN(theirs, str(tmp_path / "a.xdsl"))
    with pytest.warns(bd.BayesDeskWarning, match="pyAgrum.*: d"):
        ours = bd.read_network(tmp_path / "a.xdsl")
    for at in np.ndindex(ours.table("d").shape[:-1]):
        row = theirs.cpt("d")[dict(zip(ours.parents("d"), at))]
        assert ours.table("d")[at] == pytest.approx(row, abs=1e-5)


@pytest.mark.parametrize(
    ("comment", "app", "share", "note"),
    [
        ("", "aGrUM 1.13.2", 0.354, "as pyAgrum means"),
        ("This network was created by pyAgrum 2.3.2 for any purpose you want", "", 0.354, "as pyAgrum means"),
        ("This network was created by pyAgrum 2.3.2 for any purpose you want", "GeNIe 4.1", 0.504, ""),
        ("", "aGrUM 10.0.0", 0.504, "later version"),
    ],
)
def test_the_signature_tells_the_order_of_the_parents(comment, app, share, note, tmp_path):
    drawing = f'<extensions><genie app="{app}"/></extensions>' * bool(app)
    text = edited(XDSL, "<smile", f"<!-- {comment} --><smile", "</smile>", drawing + "</smile>")
    project, notes = opened(tmp_path, ".xdsl", text)
    assert bd.infer(project.network)["C"][1] == pytest.approx(share)
    assert note in notes[0] if note else not notes
