"""Mangled, truncated, nested and oversized files of other tools."""

import contextlib
import re
import tracemalloc

import numpy as np
import pytest

import bayesdesk as bd
from tests.formats.samples import SAMPLES, dressed, edited, exported, opened

JUNK = [
    b"",
    b"{",
    b"}",
    b'"',
    b";",
    b"(",
    b")",
    b"/*",
    b"%",
    b"<",
    b"&",
    b"=",
    b"\\",
    b"\xff\x00",
    b"nan",
    b"1e999",
    b"-",
]
JUNK += [b"{" * 5000, b"(" * 5000, b"<a>" * 5000, b"9" * 5000, b" 0" * 5000, b"A", b"C ", b"*", b"#7"]


@pytest.fixture(params=SAMPLES)
def suffix(request):
    return request.param


def mutated(good, rng):
    """A piece is replaced by junk, by another piece, or by nothing. Half the time the piece is a whole word."""
    words = [word.span() for word in re.finditer(rb"[\w.]+", good)]
    at = rng.integers(len(good))
    start, end = words[rng.integers(len(words))] if rng.random() < 0.5 else (at, at + rng.integers(12))
    other = good[slice(*words[rng.integers(len(words))])]
    return good[:start] + (JUNK[rng.integers(len(JUNK))] if rng.random() < 0.6 else other) + good[end:]


def test_mangled_files_are_read_or_refused_with_a_line(tmp_path, suffix):
    exported(tmp_path, suffix, dressed())
    goods, rng, refused = (
        [SAMPLES[suffix].encode(), (tmp_path / f"out{suffix}").read_bytes()],
        np.random.default_rng(0),
        0,
    )
    for round_ in range(400):
        try:
            network = opened(tmp_path, suffix, mutated(goods[round_ % 2], rng)).project.network
            assert all(np.allclose(node.table.rows.sum(axis=1), 1) for node in network)
        except bd.BayesDeskError as error:
            assert re.search(r", line \d+: ", str(error)) and len(str(error)) < 400
            refused += 1
    assert refused > 150


def test_a_truncated_file_never_opens_with_other_numbers(tmp_path, suffix):
    text, sizes = SAMPLES[suffix].rstrip("\n;"), set()
    for length in range(0, len(text), 3):
        with contextlib.suppress(bd.BayesDeskError):
            sizes.add(len(opened(tmp_path, suffix, text[:length]).project.network))
    assert sizes <= {0}


def many_parents(suffix, parents, children):
    """Children whose tables are not spelled out."""
    causes, effects = [f"p{at}" for at in range(parents)], [f"c{at}" for at in range(children)]
    forms = {
        ".bif": ("{}", "variable @ {type discrete [2] {a, b};}", "probability (@ | #) {default .5 .5;}", ","),
        ".net": ("{}", 'node @ {states = ("a" "b");}', "potential (@ | #) {}", " "),
        ".dne": ("bnet n {{{}}};", "", "node @ {states = (a, b); parents = (#);};", ","),
        ".xml": (
            "<BIF><NETWORK>{}</NETWORK></BIF>",
            "<VARIABLE><NAME>@</NAME><VALUE>a</VALUE><VALUE>b</VALUE></VARIABLE>",
            "<PROBABILITY><FOR>@</FOR><GIVEN>#</GIVEN><DEFAULT><TABLE>.5 .5</TABLE></DEFAULT></PROBABILITY>",
            "</GIVEN><GIVEN>",
        ),
        ".xdsl": (
            "<smile><nodes>{}</nodes></smile>",
            "",
            '<cpt id="@"><state id="a"/><state id="b"/><parents>#</parents><probabilities>1 0</probabilities></cpt>',
            " ",
        ),
    }
    whole, declaration, family, gap = forms[suffix]
    families = [(name, "") for name in causes] + [(name, gap.join(causes)) for name in effects]
    lines = [(declaration + family).replace("@", name).replace("#", given) for name, given in families]
    return whole.format("\n".join(lines).replace("<GIVEN></GIVEN>", ""))


def peak_while_refused(tmp_path, suffix, text, message):
    opened(tmp_path, suffix, SAMPLES[suffix])  # so that imports are not counted
    tracemalloc.start()
    try:
        with pytest.raises(bd.BayesDeskError, match=message):
            opened(tmp_path, suffix, text)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_table_past_the_limit_is_refused_before_memory_is_taken(tmp_path, suffix):
    assert peak_while_refused(tmp_path, suffix, many_parents(suffix, 26, 1), "line 27: .* c0 .* the limit is") < 2**22


@pytest.mark.parametrize("suffix", [".bif", ".xml", ".net", ".dne"])
def test_a_small_file_cannot_ask_for_many_large_tables(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr("bayesdesk.formats.networks.common.importing.MAX_CELLS", 2**16)
    assert peak_while_refused(tmp_path, suffix, many_parents(suffix, 14, 200), r"line \d+: With c\d, the file") < 2**23


@pytest.mark.timeout(20)
@pytest.mark.parametrize("piece", ["a {", "(", "<a>", '\\"', "/*", "property ", "<!-", "x = "])
def test_endless_repetition_is_refused_at_once(tmp_path, suffix, piece):
    head, _, tail = SAMPLES[suffix].partition("0.8")
    with pytest.raises(bd.BayesDeskError, match=r"line \d+: "):
        opened(tmp_path, suffix, head + piece * 30_000 + tail)


@pytest.mark.parametrize(("suffix", "root", "text"), [(".xml", "BIF", ">a0<"), (".xdsl", "smile", '"a0"')])
def test_entities_are_not_expanded(tmp_path, suffix, root, text):
    (tmp_path / "other.txt").write_text("a0")
    for value in ('"a0"', f'SYSTEM "{(tmp_path / "other.txt").as_uri()}"'):
        declared = f"<!DOCTYPE {root} [<!ENTITY e {value}>]>\n<{root} "
        with pytest.raises(bd.BayesDeskError, match=r"line \d: .*entit"):
            opened(tmp_path, suffix, edited(SAMPLES[suffix], f"<{root} ", declared, text, text.replace("a0", "&e;")))
