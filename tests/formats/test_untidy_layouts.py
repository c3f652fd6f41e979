"""Headers of several rows, stacked tables, other quotes, spaces and encodings, each beside its false friend."""

import random

import pytest

from bayesdesk import read_data
from bayesdesk.text.errors import BayesDeskError

CHANCE = random.Random(4)
ROWS = [
    [CHANCE.choice(["oak", "red elm"]), f"{CHANCE.uniform(1, 40):.1f}", CHANCE.choice(["y", "n"])] for _ in range(24)
]
COLUMNS = [[row[0] for row in ROWS], [float(row[1]) for row in ROWS], [row[2] for row in ROWS]]
BODY = "".join(",".join(row) + "\n" for row in ROWS)
NAMES = ["tree", "girth", "ill"]
CLEAN = "tree,girth,ill\n" + BODY


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_data(tmp_path / "a.csv", **options)

    return read


def columns(data):
    return [data.values(name) for name in data.names]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("tree,girth,ill\nResponse,Open-Ended Response,Response\n", NAMES),
        ("Q1,Q2,Q3\nWhich tree?,How thick is it?,Is it ill?\n", ["Q1", "Q2", "Q3"]),
        ('tree,girth,ill\ntree,How thick?,Ill?\n"{""ImportId"":""a""}","{""ImportId"":""b""}",\n', NAMES),
        ("tree,girth,ill\nd,c,d\n,,class\n", NAMES),
        ("tree,girth,ill\ndiscrete,continuous,y n\n,,\n", NAMES),
        ("tree,girth,ill\n-,cm,-\n", NAMES),
        ("tree,girth,ill\n,-,-\n", NAMES),
        ("tree,girth,ill\n---,---,---\n", NAMES),
        ("Tree,,Health\nkind,girth,ill\n", ["Tree: kind", "Tree: girth", "Health"]),
        ("Tree,Tree,Health\nkind,girth,ill\n", ["Tree: kind", "Tree: girth", "Health"]),
        ("tree,2019,ill\n", ["tree", "2019", "ill"]),
    ],
)
def test_headers(read, header, names):
    data = read(header + BODY)
    assert (data.names, columns(data)) == (names, COLUMNS)
    assert header.count("\n") == 1 or "Line 2, with" in data.notes[0]


def test_a_sparse_upper_row_names_the_groups(read):
    rows = "".join(f"s{at % 3},{at % 2},{at % 5},{at % 3},{at % 4}\n" for at in range(20))
    data = read(",2019,,2020,\nsite,men,women,men,women\n" + rows)
    assert (len(data), data.names) == (20, ["site", "2019: men", "2019: women", "2020: men", "2020: women"])


@pytest.mark.parametrize("names", ["site,1,2,3", "site,2018,2019,2020", "site,5,10,20"])
def test_numbers_as_headings(read, names):
    rows = "".join(f"s{at % 3},{at * 1.1:.1f},{at * 0.7:.1f},{30.5 - at}\n" for at in range(30))
    assert read(f"{names}\n{rows}").names == names.split(",")


@pytest.mark.parametrize("first", ["ash,3.5,y", "ash,unknown,y", "ash,<0.5,maybe", "ash,2.5,maybe"])
def test_an_unusual_first_case_is_no_header(read, first):
    assert len(read(f"tree,girth,ill\n{first}\n{BODY}")) == 25


def test_the_number_of_header_rows_can_be_stated(read):
    content = "Q1,Q2,Q3\nWhich tree?,How thick?,Ill?\n" + BODY
    assert [len(read(content, header_rows=rows)) for rows in (0, 1, 2, 3)] == [26, 25, 24, 23]


def test_orange_says_what_each_column_is(read):
    rows = "".join(f"t{at % 2}\t{at * 3 % 50}\t{1 + at % 3}\n" for at in range(60))
    data = read("name\tplot\tw\nstring\tdiscrete\tcontinuous\nmeta\t\tweight\n" + rows)
    assert (data.names, len(data.states("plot")), data.weights.sum()) == (["plot"], 50, 120)


@pytest.mark.parametrize(
    "second",
    [
        "\nbird,wing,seen\n" + "tit,1.5,twice\nowl,7.5,once\n" * 3,
        ",,\nBirds,,\nbird,wing,seen\n" + "tit,1.5,twice\nowl,7.5,once\n" * 3,
        "bird,wing,seen\n" + "tit,1.5,twice\nowl,7.5,once\n" * 3,
        "\nbird,wing\n" + "tit,1.5\nowl,7.5\n" * 40,
        ",,\nbird,wing,\n" + "tit,1.5,\nowl,7.5,\n" * 3,
        "\nbird,wing,seen,by\n" + "tit,1.5,twice,me\nowl,7.5,once,you\n" * 40,
        "\ntree,height,felled\n" + BODY,
        "\nThe year after\n" + CLEAN,
    ],
    ids=["gap", "title", "no gap", "narrower", "padded", "wider", "shared name", "same header"],
)
def test_only_the_first_of_two_tables_is_read(read, second):
    data = read(CLEAN + second)
    assert (data.names, columns(data)) == (NAMES, COLUMNS)
    assert "A second table starts on line 2" in " ".join(data.notes)


def test_the_second_table_can_be_asked_for_and_so_can_both(read):
    content = CLEAN + "\nbird,wing,seen\n" + "tit,1.5,twice\nowl,7.5,once\n" * 3
    assert read(content, first_row=27).states("bird") == ["owl", "tit"]
    assert len(read(content, one_table=True)) == 31


def test_a_header_far_down_is_pointed_out(read):
    data = read("tree,girth,ill\n" + BODY * 20 + "bird,wing,seen\n" + "tit,1.5,twice\nowl,7.5,once\n" * 3)
    assert "Row 481, with “bird”" in " ".join(data.notes)


@pytest.mark.parametrize(
    "more", ["\nash,2.5,maybe\n" + BODY, "\n" + "ash,2.5,maybe\n" * 25, "\n" + CLEAN + "oak,1,y\n"]
)
def test_a_blank_line_alone_ends_no_table(read, more):
    assert len(read(CLEAN + more)) == 49


@pytest.mark.parametrize(
    "line",
    ["'{}','{}','{}'", "'{}', {}, {}", "'{}'\t{}\t{}", "'{}' {} {}", '"{}"   {}\t{}', "{:<12}{:>6}   {}"],
)
def test_quotes_and_spaces(read, line):
    data = read("".join(line.format(*row) + "\n" for row in [NAMES, *ROWS]))
    assert (data.names, columns(data)) == (NAMES, COLUMNS)


def test_one_column_shows_the_decimal_mark_of_another(read):
    assert read("a,b\n" + "".join(f'"1,{at + 10}",{at + 1}.500\n' for at in range(30))).values("b")[0] == 1500


def test_apostrophes_stay(read):
    data = read("who,height\n" + "'O'Hara, Pat',5'\n'it''s',6'\n't Hooft,5\nd'Arcy,6\n" * 2)
    assert data.values("who")[:2] + data.values("who")[3:4] == ["O'Hara, Pat", "it's", "d'Arcy"]


def test_numbers_parted_by_spaces_before_one_tab(read):
    data = read("".join(f'{at}.5   {at % 3}   {at % 2}\t"the {row[0]}"\n' for at, row in enumerate(ROWS)))
    assert (len(data), len(data.names), data.states("Column 4")) == (24, 4, ["the oak", "the red elm"])


@pytest.mark.parametrize(
    ("encoding", "title", "text"),
    [
        ("big5", "Big5", "顏色,聲音\n綠色,響亮\n黑色,沉悶\n"),
        ("cp932", "Shift-JIS", "性別,職業\n男性,会社員\n女性,学生\n"),
        ("euc_jp", "EUC-JP", "色,味\nみどり,あまい\n赤,すっぱい\n"),
        ("cp949", "Korean", "색깔,소리\n초록,맑음\n검정,탁함\n"),
        ("cp1251", "Cyrillic", "цвет,звук\nзелёный,звонкий\nчёрный,глухой\n"),
        ("koi8_r", "KOI8-R", "цвет,звук\nзеленый,звонкий\nчерный,глухой\n"),
        ("cp1252", "Western", "région,été\nÎle,où\nCôte,ça\n"),
        ("cp1252", "Western", "20°C,m²\n±,caffè\nm²,€10\n"),
        ("cp1251", "Cyrillic", "sex,town\nм,Москва\nж,Тверь\n"),
        ("cp1252", "Western", "Größe,Stadt\ngroß,Köln\nklein,Zürich\n"),
    ],
)
def test_encodings_are_recognised_and_named(read, encoding, title, text):
    header, *rows = (line.split(",") for line in text.split())
    data = read((text + text.partition("\n")[2] * 4).encode(encoding))
    assert (data.names, data.values(header[0])[:2]) == (header, [row[0] for row in rows])
    assert title in data.notes[0]


def test_netica_cases_have_counts(read):
    data = read("// ~->[CASE-1]->~\n\nIDnum\tNumCases\tA\n7\t3\ta1\n// a remark\n8\t1\t*\n9\t2.5\ta2\n")
    assert (data.names, data.values("A")) == (["A"], ["a1", None, "a2"])
    assert (data.weights.tolist(), data.tallies) == ([3, 1, 2.5], True)


@pytest.mark.parametrize(
    ("name", "rows", "in_use"),
    [
        ("auto-mpg.data", 398, 8),
        ("orange_zoo.tab", 101, 17),
        ("netica_abc.cas", 3, 3),
        ("iris.sav", 150, 5),
        ("japan_holidays_shift_jis.csv", 992, 1),
        ("world_bank_indicators.xlsx", 792, 22),
    ],
)
def test_public_untidy_files_have_their_size(corpus, name, rows, in_use):
    data = read_data(corpus / "untidy" / name)
    assert (len(data), len(data.names)) == (rows, in_use)


def test_public_untidy_files_have_their_values(corpus):
    def of(name):
        return read_data(corpus / "untidy" / name)

    assert of("auto-mpg.data").values("horsepower").count(None) == 6
    assert len(of("orange_zoo.tab").states("type")) == 7
    assert of("netica_abc.cas").weights.sum() == 4
    assert of("iris.sav").states("Species") == ["setosa", "versicolor", "virginica"]
    assert len(of("japan_holidays_shift_jis.csv").states("国民の祝日・休日名称")) == 23
    countries = of("country_codes.csv")
    assert (len(countries), countries.values("Continent").count("NA")) == (249, 41)
    assert not any(column.new_node(0).cuts for name, column in countries.columns.items() if "unit" not in name)
    assert sum(bool(column.new_node(0).cuts) for column in of("world_bank_indicators.xlsx").columns.values()) == 18


def test_too_many_header_rows_are_refused(read):
    with pytest.raises(BayesDeskError, match="up to 20 rows"):
        read(CLEAN, header_rows=21)


NUMBERS = [[str(20 + at), str(900 - 7 * at)] for at in range(0, 60, 2)]


@pytest.mark.parametrize(
    ("names", "rows", "separator"),
    [
        (["age", "income"], [["refused", "refused"], *NUMBERS], ","),
        (["age", "income"], [["<LOD", "<LOD"], *NUMBERS], ","),
        (["age", "income"], [*NUMBERS, ["ERR", "ERR"], *NUMBERS], ","),
        (["a", "b"], [["-", "-"], ["+", "-"], ["-", "+"]] * 5, ","),
        (["Rain", "Wet"], [["rain", "wet"], ["dry", "dry"]] * 5, ","),
        (["decade", "owner"], [["'80s", "James'"], ["'90s", "Ann"]] * 5, ","),
        (["tools", "paid"], [["R;SQL", "y"], ["C;Go", "n"]] * 5, ","),
        (["name", "paid"], [["a  b", "y"], ["c  d", "n"]] * 5, "\t"),
        (["Stage"], [["stage 1"], ["stage 2"]] * 5, ","),
        (["Minutes"], [["< 22"], ["≥ 30"], ["< 22"], ["22 – 30"], ["≥ 30"]] * 4, ","),
        (["site", "0.5", "1.0", "2.0"], [["xy"[at % 2], *row, row[0]] for at, row in enumerate(NUMBERS)], ","),
    ],
)
def test_a_plain_table_keeps_its_header_and_every_row(read, names, rows, separator):
    data = read("".join(separator.join(row) + "\n" for row in [names, *rows]))
    assert (data.names, len(data)) == (names, len(rows))


def test_questions_head_even_a_short_survey(read):
    data = read("Q1,Q2\nDo you drink tea?,Do you smoke?\n" + "yes,no\nno,yes\n" * 4)
    assert (len(data), data.states("Q1")) == (8, ["no", "yes"])


def test_aligned_columns_with_blanks_are_not_read_as_one(read):
    with pytest.raises(BayesDeskError, match="do not have 3 values"):
        read("name   age  town\n" + "Ann    21   Oslo\nBob         Rome\n" * 8)
