"""What a column is taken for, and how a recipe is replayed on new data."""

import random
from dataclasses import replace

import pytest

from bayesdesk.engine.data.recipe import NEW_RECIPE, Role
from bayesdesk.engine.data.recipe_edits import other_readings, with_role
from bayesdesk.formats.data.reading import import_data
from bayesdesk.project.data_source import FileOptions, following
from bayesdesk.text.errors import BayesDeskError

FRACTIONS = [f"{at}.5" for at in range(12)]


def imported(values, name="V", earlier=NEW_RECIPE, separator="\t"):
    lines = [f"{name}{separator}Other", *(f"{value}{separator}x" for value in values)]
    return import_data("\n".join(lines).encode(), FileOptions(separator=separator, header=True), earlier=earlier)


def recipe_with(first, change):
    return first.source.recipe.with_column(change(first.source.recipe.columns[0]))


@pytest.mark.parametrize(
    ("values", "states"),
    [
        (["AA", "Aa", "aa", "Aa"], ["AA", "Aa", "aa"]),
        (["Yes", "yes", "yes", "NO", "no", "no"], ["no", "yes"]),
        (["None", "007", "7", "TRUE"], ["007", "7", "None", "TRUE"]),
        (["10", "9", "-1", "9.0"], ["-1", "9", "10"]),
        (["café", "café", "cafe\u0301"], ["café"]),
        (["x", "NA", "?", " x ", ""], ["x"]),
        (["0.5", "1", "2", "more"] * 5, ["0.5", "1", "2", "more"]),
        (["23", "21", "22", "25", "24"], ["21", "22", "23", "24", "25"]),
    ],
)
def test_states(values, states):
    assert imported(values).dataset.states("V") == states


def test_the_user_is_told_what_became_of_letter_case():
    assert imported(["yes", "yes", "Yes"]).dataset.notes == ("V: “Yes” read as “yes”.",)
    assert "kept apart" in imported(["AA", "Aa", "aa"]).dataset.notes[0]


@pytest.mark.parametrize(("distinct", "role"), [(20, Role.CATEGORY), (21, Role.RANGES)])
def test_whole_numbers_are_categories_up_to_twenty(distinct, role):
    assert imported(list(range(distinct)) * 2).source.recipe.column("V").role == role


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", random.Random(1).sample(range(100, 140), 40)),
        ("n", range(1, 6)),
        ("patient_id", [907, 12, 5531]),
        ("Comment", [f"remark {at}" for at in range(30)]),
    ],
)
def test_ids_and_free_text_are_left_out_visibly(name, values):
    data = imported(values, name).dataset
    assert data.names == ["Other"]
    assert data.notes[0].startswith(f"{name}: Left out")


@pytest.mark.parametrize(
    ("values", "numbers"),
    [
        (["1,234.5", "$2", "−3e-1", "(4.5)", "５"], [1234.5, 2, -0.3, -4.5, 5]),
        (["1.234,5", "0,25", "7"], [1234.5, 0.25, 7]),
    ],
)
def test_ways_to_write_numbers(values, numbers):
    assert imported(values).dataset.values("V") == numbers


def test_a_stray_word_among_measurements_is_missing_with_a_note():
    data = imported([*FRACTIONS, "#DIV/0!"]).dataset
    assert data.values("V") == [*map(float, FRACTIONS), None]
    assert "V: “#DIV/0!” (1 row) taken as missing." in data.notes


@pytest.mark.parametrize(("mark", "separator"), [(",", "\t"), (".", ";")])
def test_an_unclear_number_is_pointed_out_and_the_overruling_lasts(mark, separator):
    values = [f"{at * 3 + 1}{mark}234" for at in range(25)]
    first = imported(values, separator=separator)
    assert f"V: “1{mark}234” is read as 1234." in first.dataset.notes
    recipe = recipe_with(
        first, lambda steps: other_readings(first.cells.columns[0], steps, ())[f"Read 1{mark}234 as 1.234"]
    )
    assert imported(values, earlier=recipe, separator=separator).dataset.values("V")[:2] == [1.234, 4.234]


def test_spellings_kept_apart_stay_apart():
    values = ["yes", "yes", "Yes", "no"]
    first = imported(values)
    recipe = recipe_with(
        first, lambda steps: other_readings(first.cells.columns[0], steps, ())["Keep every spelling apart"]
    )
    assert imported(values, earlier=recipe).dataset.values("V") == values


def test_renames_order_and_missing_words_are_replayed():
    def edit(steps):
        return replace(steps.renamed("lo", "low"), order=("low", "mid", "high"), missing=("refused",))

    recipe = recipe_with(imported(["lo", "high", "mid", "refused"]), edit)
    data = imported(["high", "LO", "LO", "lo", "refused", "Refused", "extreme"], "v", recipe).dataset
    assert data.values("v") == ["high", "low", "low", "low", None, None, "extreme"]
    assert data.states("v") == ["low", "mid", "high", "extreme"]


def test_cuts_are_replayed_and_words_refused():
    recipe = recipe_with(imported(FRACTIONS), lambda steps: replace(steps, cuts=(2.0, 7.0)))
    assert imported([1, 100], earlier=recipe).dataset.states("V") == ["< 2", "2 – 7", "≥ 7"]
    with pytest.raises(BayesDeskError, match="row 2 has “tall”"):
        imported([1, "tall"], earlier=recipe)


def test_a_weight_column():
    first = imported([3, 0, 2.5])
    recipe = with_role(first.cells, first.source.recipe, "V", Role.WEIGHT)
    data = following(first.source, recipe).dataset
    assert (data.names, data.weights.tolist()) == (["Other"], [3, 0, 2.5])
    with pytest.raises(BayesDeskError, match="row 2"):
        imported([1, -1], earlier=recipe)
