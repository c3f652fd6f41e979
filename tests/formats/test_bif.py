import contextlib

import numpy as np
import pytest

import bayesdesk as bd
from tests import reference

HEAD = """network test {
}
variable A { type discrete [ 2 ] { a0, a1 }; }
variable B { type discrete [ 2 ] { b0, b1 }; }
variable C { type discrete [ 2 ] { c0, c1 }; }
probability ( A ) { table 0.8, 0.2; }
probability ( B ) { table 0.3, 0.7; }
"""
ROWS = """probability ( C | B, A ) {
  (b1, a1) 0.1, 0.9;
  (b0, a1) 0.7, 0.3;
  (b1, a0) 0.4, 0.6;
  (b0, a0) 0.9, 0.1;
}
"""
AWKWARD = ["<5", ">5", "=5", "very low", "(1, 2]", "晴", "é", "e", "table", "-1", "1", "a|b", '"q";}', "// 50%"]


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "net.bif").write_bytes(text if isinstance(text, bytes) else text.encode())
        return bd.read_network(tmp_path / "net.bif")

    return read


@pytest.mark.parametrize(
    "text",
    [
        HEAD + ROWS,
        (HEAD + ROWS).replace("\n", "\r\n"),
        (HEAD + ROWS).encode("utf-16"),
        "\ufeff// a comment\n" + ROWS + "/* more\n } */" + HEAD,
        HEAD + 'probability ("C" "B" "A") { table .9 .7 .4 .1 .1 .3 .6 .9; }',
        HEAD + ROWS.replace("(b0, a0)", "default").replace("probability", "PROBABILITY"),
    ],
)
def test_every_dialect_gives_the_same_table(read, text):
    assert bd.infer(read(text))["C"][1] == pytest.approx(0.504)


def test_rounded_thirds_are_thirds(read):
    network = read("variable A { type discrete [3] {x, y, z}; } probability (A) { table .333 .333 .333; }")
    np.testing.assert_allclose(network.table("A"), [1 / 3] * 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.4, 0.6", "0.5, 0.4", r"line 11: the row \(b1, a0\) of C sums to 0.9"),
        ("0.7, 0.3;\n  (b1", "1.3, -0.3;\n  (b1", "line 10: .* of C has -0.3"),
        ("  (b1, a0) 0.4, 0.6;\n", "", r"line 8: the row \(b1, a0\) of C is missing"),
        ("(b1, a0)", "(b1, a1)", "line 11: .* given twice"),
        ("(b1, a0)", "(b1, a7)", "line 11: .* A has no state “a7”"),
        ("0.4, 0.6", "0.4, six", "line 11: “six”"),
        ("0.4, 0.6", "0.4, 0.3, 0.3", "line 11: C needs 2 numbers"),
        ("C | B, A", "C | B, Z", "line 8: Z is not one of the variables"),
        ("[ 2 ] { b0", "[ 3 ] { b0", "line 4: B should have 3 states"),
        ("{ b0, b1 }; }", "{ b0, b1 }; ", "line 4: .* lacks a brace"),
        ("variable B", "variable A", "line 4: A was already declared on line 3"),
        ("probability ( B ) { table 0.3, 0.7; }", "", "line 4: B .* has no probabilities"),
        ("( A ) { table 0.8, 0.2;", "( A | C ) { default 0.8, 0.2;", "line 3: .*cycle"),
    ],
)
def test_a_fault_is_reported_with_its_line(read, old, new, message):
    with pytest.raises(bd.BayesDeskError, match=f"net.bif, {message}"):
        read((HEAD + ROWS).replace(old, new))


def test_a_table_past_the_limit_is_refused(read):
    variables = "".join(f"variable v{i} {{ type discrete [2] {{ a, b }}; }}\n" for i in range(40))
    with pytest.raises(bd.BayesDeskError, match=r"line 41: .* the limit is"):
        read(variables + f"probability (v0 | {', '.join(f'v{i}' for i in range(1, 40))}) {{ default .5 .5; }}")


def test_mangled_files_are_read_or_refused_and_never_crash(read):
    rng, good, refused = np.random.default_rng(0), (HEAD + ROWS).encode(), 0
    for _ in range(300):
        at, length = rng.integers(len(good)), rng.integers(8)
        junk = rng.choice([b"", b"{", b"}", b'"', b";", b"(", b"/*", b"\xff\x00", b"nan", b"1e999", b"{" * 5000])
        refused += 1
        with contextlib.suppress(bd.BayesDeskError):
            assert sum(bd.infer(read(good[:at] + bytes(junk) + good[at + length :]))["C"]) == pytest.approx(1)
            refused -= 1
    assert refused > 200


def test_awkward_names_are_safe_for_pyagrum_and_come_back(tmp_path):
    pytest.importorskip("pyagrum")
    rng = np.random.default_rng(0)
    states = {"M. Work": ["<140", ">140"], "M_Work": list("abc"), "好瓜": list("wxyz"), "type": AWKWARD, "1": ["only"]}
    arcs = [("好瓜", "type"), ("M. Work", "type"), ("1", "type"), ("M_Work", "type")]
    tables = {"type": rng.dirichlet(np.ones(len(AWKWARD)), 24), "好瓜": [0.1, 0.2, 0.3, 0.4], "M_Work": [0.6, 0.3, 0.1]}
    network = bd.build_network(states, arcs, tables)
    bd.write_network(network, tmp_path / "out.bif")
    back = bd.read_network(tmp_path / "out.bif")
    assert back.names == ["M_Work_2", "M_Work", "node_3", "node_type", "node_1"]
    assert [(node.title, list(node.states)) for node in back] == list(states.items())
    np.testing.assert_array_equal(back.table("node_type"), network.table("type"))
    theirs, ours = (
        reference.agrum_posteriors(tmp_path / "out.bif", {"node_type": 4}),
        bd.infer(network, {"type": "(1, 2]"}),
    )
    for name, identifier in zip(network.names[:4], back.names):
        np.testing.assert_allclose(theirs[identifier], ours[name], atol=1e-6)


def test_a_continuous_node_is_refused_by_name_and_nothing_is_written(tmp_path):
    with pytest.raises(bd.BayesDeskError, match=r"continuous nodes \(X\)"):
        bd.write_network(bd.build_network({"X": []}), tmp_path / "out.bif")
    assert not list(tmp_path.iterdir())


def test_files_from_other_tools(corpus):
    networks = {path.stem: bd.read_network(path) for path in (corpus / "formats" / "bif").iterdir()}
    assert bd.infer(networks["javabayes_asia"])["Dyspnea"][0] == pytest.approx(0.4359706)
    assert bd.infer(networks["agrum_asia_table"])["dyspnoea"][0] == pytest.approx(0.4359706)
    assert bd.infer(networks["agrum_sprinkler_default"])["w"][1] == pytest.approx(0.6471)
    np.testing.assert_array_equal(
        networks["javabayes_dog"].table("dog_out"), networks["dog_unquoted_table"].table("dog-out")
    )
    assert len(networks["huji_pigs"]) == 441
