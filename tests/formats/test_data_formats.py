"""Workbooks, ARFF and Parquet, damaged files of each kind, and tables that are written and read again."""

import contextlib
import csv
import io
import random
import zipfile

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from bayesdesk import read_data
from bayesdesk.engine.data.dataset import MISSING, Categories, Dataset, Numbers
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.formats.data.reading import as_source, import_data
from bayesdesk.formats.data.writing import write_cells, write_data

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


@pytest.mark.parametrize("fault", ["sun\n", "{0 sun}\n", "'sun,1\nsun,2\n"])
def test_arff_faults_name_their_line(tmp_path, fault):
    with pytest.raises(BayesDeskError, match="line 12"):
        read_data(saved(tmp_path / "a.arff", (ARFF + fault).encode()))


def test_parquet_nulls_are_missing(tmp_path):
    data = read_data(saved(tmp_path / "a.parquet", parquet_file()))
    assert table(data) == {"Sky": ["sun", None, "rain"], "Heat": [1.5, None, None], "Kids": ["2", None, "10"]}
    assert "Tags: left out" in data.notes[0]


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


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".arff", ".parquet", ".xlsx", ".xls", ".ods"])
def test_damaged_files_raise_nothing_but_refusals(tmp_path, suffix):
    chance = random.Random(suffix)
    path = tmp_path / f"a{suffix}"
    for content in (b"", chance.randbytes(5000)):
        with pytest.raises(BayesDeskError, match=path.name):
            read_data(saved(path, content))
    whole = {".csv": b'A,B\n"x, y",1.5\nz,2\n' * 3, ".arff": ARFF.encode(), ".parquet": parquet_file()}.get(suffix)
    whole = whole or workbook(Survey=SURVEY)
    for _ in range(25):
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


def test_one_written_column_of_phrases_stays_one(tmp_path):
    column = Categories("Wind speed", ("very low", "very high"), np.array([0, 1, 0], np.int8))
    write_data(Dataset([column], 3), tmp_path / "a.csv")
    assert table(read_data(tmp_path / "a.csv")) == {"Wind speed": ["very low", "very high", "very low"]}


def test_simulated_data_comes_back_whole_with_its_recipe(tmp_path):
    states = ("NA", "yes", "Yes", "1.0", *AWKWARD)
    source = as_source(Dataset([Categories(name, states, np.arange(15, dtype=np.int8)) for name in "AB"], 15))
    options = write_cells(source.cells, tmp_path / "a.csv")
    data = import_data(tmp_path / "a.csv", options, source.recipe.missing_words, source.recipe).dataset
    assert table(data) == {"A": list(states), "B": list(states)}
