"""Workbooks, ARFF and Parquet, damaged files of each kind, and tables that are written and read again."""

import contextlib
import csv
import io
import random
import zipfile
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from bayesdesk import read_data
from bayesdesk.engine.data.dataset import MISSING, Categories, Dataset, Numbers
from bayesdesk.formats.data.reading import as_source, import_data
from bayesdesk.formats.data.writing import write_cells, write_data
from bayesdesk.text.errors import BayesDeskError

ARFF = """% A comment, with 'quotes'
@RELATION weather
@attribute 'the sky' {sun, 'light, rain', "it's 5%", snow} % in this order
@attribute heat numeric

@data
% the first day
'light, rain',1.5 % measured twice
"it's 5%", 2.5
?,?
sun,-3
"""
SURVEY = [["Survey"], [], ["Sky", "Heat", "Play"], ["sun", 0.1 + 0.2, 1], ["a, b", None, 0], ["sun", -2.5, 1]]
AWKWARD = ("=1+1", "-", "<5", "a,b", "@home", "-1+1", "-2", 'say "hi"', "two\nlines", "Köln", "+ve")


def workbook(merged="", **sheets):
    def cell(place, value):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'
        return "" if value is None else f'<c r="{place}"><v>{value}</v></c>'

    schemas = "http://schemas.openxmlformats.org"
    kinds = f"{schemas}/officeDocument/2006/relationships"

    def links(kind, targets):
        each = (f'<Relationship Id="r{at}" Type="{kinds}/{kind}" Target="{to}"/>' for at, to in enumerate(targets))
        return f'<Relationships xmlns="{schemas}/package/2006/relationships">{"".join(each)}</Relationships>'

    tabs = "".join(f'<sheet name="{name}" sheetId="{at + 1}" r:id="r{at}"/>' for at, name in enumerate(sheets))
    files = {
        "_rels/.rels": links("officeDocument", ["xl/workbook.xml"]),
        "xl/workbook.xml": f'<workbook xmlns:r="{kinds}"><sheets>{tabs}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": links("worksheet", [f"worksheets/{name}.xml" for name in sheets]),
    }
    for name, rows in sheets.items():
        lines = (
            f'<row r="{line}">{"".join(cell(f"{letter}{line}", value) for letter, value in zip("ABC", row))}</row>'
            for line, row in enumerate(rows, 1)
        )
        merges = merged and f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
        files[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{''.join(lines)}</sheetData>{merges}</worksheet>"
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def parquet_file():
    content = io.BytesIO()
    columns = {"Sky": ["sun", None, "rain"], "Heat": [1.5, None, float("nan")], "Kids": [2, None, 10]}
    parquet.write_table(pa.table({**columns, "Tags": [[1], [], None]}), content)
    return content.getvalue()


def saved(path, content):
    path.write_bytes(content)
    return path


def table(data):
    return {name: data.values(name) for name in data.names}


def test_arff_keeps_declared_states_and_rows_of_unknowns(tmp_path):
    data = read_data(saved(tmp_path / "a.arff", ARFF.encode()))
    assert table(data) == {"the sky": ["light, rain", "it's 5%", None, "sun"], "heat": [1.5, 2.5, None, -3]}
    assert data.states("the sky") == ["sun", "light, rain", "it's 5%", "snow"]


@pytest.mark.parametrize("fault", ["sun\n", "{2 sun}\n", "'sun,1\nsun,2\n"])
def test_arff_faults_name_their_line(tmp_path, fault):
    with pytest.raises(BayesDeskError, match=r"[Ll]ine 12"):
        read_data(saved(tmp_path / "a.arff", (ARFF + fault).encode()))


@pytest.mark.parametrize(
    ("rows", "weights"),
    [
        ("NA,1.5,\nEU,0,\n?,2.5,\n", None),
        ("NA 1.5\nEU\t0\n? , 2.5\n", None),
        ("{0 NA, 1 1.5}\n{}\n{0 ?,1 2.5}\n", None),
        ("NA,1.5,{6} % heavy\n'EU',0\n{0 ?, 1 2.5}, {0.5}\n", [6, 1, 0.5]),
    ],
    ids=["comma ends rows", "spaces", "sparse", "weights"],
)
def test_arff_rows_as_weka_reads_them(tmp_path, rows, weights):
    head = "@relation r\n@attribute region {EU NA} % two {kinds}\n@attribute size real\n@data\n"
    data = read_data(saved(tmp_path / "a.arff", (head + rows).encode()))
    assert (table(data), data.states("region")) == ({"region": ["NA", "EU", None], "size": [1.5, 0, 2.5]}, ["EU", "NA"])
    assert (data.weights if weights is None else data.weights.tolist()) == weights


def test_a_declared_state_can_be_named_as_missing(tmp_path):
    data = read_data(saved(tmp_path / "a.arff", ARFF.encode()), missing="Sun")
    assert data.states("the sky") == ["light, rain", "it's 5%", "snow"] and data.values("the sky")[2:] == [None, None]


def labelled_file(path):
    frame = pd.DataFrame({"roast": [3.0, 1, 9, 2, None] * 6, "age": [*range(60, 116, 2), 90.0, 998]})
    labels = {"roast": {1: "light", 2: "city", 3: "dark", 9: "NA"}, "age": {90: "90 or more", 998: "Refused"}}
    write = (
        pyreadstat.write_dta if path.suffix == ".dta" else partial(pyreadstat.write_sav, missing_ranges={"roast": [2]})
    )
    write(frame, str(path), column_labels=["How dark?", None], variable_value_labels=labels)
    return path


@pytest.mark.parametrize(("suffix", "city"), [(".sav", None), (".dta", "city")])
def test_spss_and_stata_files_keep_their_labels(tmp_path, suffix, city):
    data = read_data(labelled_file(tmp_path / f"a{suffix}"))
    assert data.values("roast")[:5] == ["dark", "light", "NA", city, None]
    assert data.states("roast") == [state for state in ("light", city, "dark", "NA") if state]
    assert data.values("age")[-3:] == [114, 90, None] and data.column("roast").new_node(0).title == "How dark?"


def test_parquet_from_pandas_keeps_its_order_and_loses_its_row_labels(tmp_path):
    roasts = pd.Categorical(["dark", "light", None, "dark"], ["light", "city", "dark"], ordered=True)
    pd.DataFrame({"roast": roasts}, index=[7, 3, 9, 50]).to_parquet(tmp_path / "a.parquet")
    data = read_data(tmp_path / "a.parquet")
    assert (table(data), data.states("roast")) == (
        {"roast": ["dark", "light", None, "dark"]},
        ["light", "city", "dark"],
    )
    assert not data.notes


def test_a_hidden_sheet_is_read_only_when_named(tmp_path):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, [["a"], ["x"], ["y"]]), (book.create_sheet("Lists"), [["b"], *[["p"]] * 9])):
        for row in rows:
            sheet.append(row)
    book["Lists"].sheet_state = "hidden"
    book.save(tmp_path / "a.xlsx")
    assert [read_data(tmp_path / "a.xlsx", sheet=sheet).names for sheet in (None, "Lists")] == [["a"], ["b"]]


@pytest.mark.parametrize("form", ["[h]:mm:ss", "yyyy-mm-dd", "h:mm"])
@pytest.mark.parametrize("value", [1e9, 1e12, -1e15, 1e300])
def test_a_cell_too_large_for_its_time_format_is_no_crash(tmp_path, form, value):
    book = openpyxl.Workbook()
    for row in (["took", "ok"], [value, "yes"], [0.5, "no"]):
        book.active.append(row)
    book.active["A2"].number_format = form
    book.save(tmp_path / "a.xlsx")
    try:
        assert read_data(tmp_path / "a.xlsx").values("ok") == ["yes", "no"]
    except BayesDeskError as error:
        assert "too large for its date or time format" in str(error)


def test_parquet_nulls_are_missing(tmp_path):
    data = read_data(saved(tmp_path / "a.parquet", parquet_file()))
    assert table(data) == {"Sky": ["sun", None, "rain"], "Heat": [1.5, None, None], "Kids": ["2", None, "10"]}
    assert "Tags: Left out" in data.notes[0]


def test_the_largest_sheet_is_read_unless_another_is_named(tmp_path):
    path = saved(tmp_path / "a.xlsx", workbook(About=[["Author"], ["me"]], Survey=SURVEY, Empty=[]))
    data = read_data(path)
    assert table(data) == {"Sky": ["sun", "a, b", "sun"], "Heat": [0.3, None, -2.5], "Play": ["1", "0", "1"]}
    assert "Survey" in data.notes[0]
    assert table(read_data(path, sheet="About")) == {"Author": ["me"]}
    with pytest.raises(BayesDeskError, match="About, Survey and Empty"):
        read_data(path, sheet="Other")


def test_a_cell_merged_over_rows_holds_for_each(tmp_path):
    rows = [["Group", "Play"], ["a", "yes"], [None, "no"], [None, "yes"], ["b", "no"]]
    data = read_data(saved(tmp_path / "a.xlsx", workbook("A2:A3", Survey=rows)))
    assert data.values("Group") == ["a", "a", None, "b"]


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".arff", ".parquet", ".xlsx", ".xls", ".ods", ".sav", ".dta"])
def test_damaged_files_raise_nothing_but_refusals(tmp_path, suffix):
    chance = random.Random(suffix)
    path = tmp_path / f"a{suffix}"
    for content in (b"", chance.randbytes(5000)):
        with pytest.raises(BayesDeskError, match=path.name):
            read_data(saved(path, content))
    whole = {".csv": b'A,B\n"x, y",1.5\nz,2\n' * 3, ".arff": ARFF.encode(), ".parquet": parquet_file()}.get(suffix)
    whole = whole or (labelled_file(path).read_bytes() if suffix in (".sav", ".dta") else workbook(Survey=SURVEY))
    for _ in range(3 if suffix in (".sav", ".dta") else 25):  # each of those starts a process
        at = chance.randrange(len(whole))
        for content in (whole[:at], whole[:at] + chance.randbytes(2) + whole[at + 2 :]):
            with contextlib.suppress(BayesDeskError):
                assert len(read_data(saved(path, content))) > 0


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_written_data_reads_back_and_runs_no_formula(tmp_path, name, separator):
    heats = np.arange(23) / 7
    states = Categories("=Name", AWKWARD, np.array([*range(11), MISSING, *range(11)], np.int8))
    write_data(Dataset([states, Numbers("Heat", heats)], 23), tmp_path / name)
    assert table(read_data(tmp_path / name)) == {"=Name": [*AWKWARD, None, *AWKWARD], "Heat": heats.tolist()}
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        cells = {row[0] for row in csv.reader(file, delimiter=separator)}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-", "-2"}


@pytest.mark.parametrize("states", [("NA", "yes"), ("?", "-", "n/a", "a, b"), ("1", "2", "3", "-99"), ("'a'", "..")])
def test_states_that_look_missing_come_back(tmp_path, states):
    codes = np.array([*range(len(states)), MISSING] * 3, np.int8)
    data = Dataset([Categories("A", states, codes), Categories("B", ("x", "y"), codes % 2)], len(codes))
    write_data(data, tmp_path / "a.csv")
    assert table(read_data(tmp_path / "a.csv")) == table(data)


def test_na_in_quotes_is_missing_where_all_text_is_quoted(tmp_path):
    assert read_data(saved(tmp_path / "a.csv", b'A,B\n"NA",1\n"x",2\n"y",1\n')).values("A") == [None, "x", "y"]


def test_one_written_column_of_phrases_stays_one(tmp_path):
    column = Categories("Wind speed", ("very low", "very high"), np.array([0, 1, 0], np.int8))
    write_data(Dataset([column], 3), tmp_path / "a.csv")
    assert table(read_data(tmp_path / "a.csv")) == {"Wind speed": ["very low", "very high", "very low"]}


def test_simulated_data_comes_back_whole_with_its_recipe(tmp_path):
    states = ("NA", "yes", "Yes", "1.0", *AWKWARD)
    source = as_source(Dataset([Categories(name, states, np.arange(15, dtype=np.int8)) for name in "AB"], 15))
    options = write_cells(source.cells, tmp_path / "a.csv")
    data = import_data(tmp_path / "a.csv", options, source.recipe).dataset
    assert table(data) == {"A": list(states), "B": list(states)}
