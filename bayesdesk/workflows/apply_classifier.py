"""Applies a saved classifier to a new file, which is read as its training data was, or adds that file to its counts."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bayesdesk.engine.classify.predictions import scored_columns
from bayesdesk.engine.data.cells import Cells
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.data.missing_values import is_present
from bayesdesk.engine.data.preparing import prepare
from bayesdesk.engine.data.recipe import Recipe, Role
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.data.reading import import_data
from bayesdesk.formats.data.writing import write_cells
from bayesdesk.project.data_source import EveryRow, FileOptions
from bayesdesk.project.project import Project
from bayesdesk.project.saved_classifiers import SavedClassifier, matrix_for
from bayesdesk.text.naming import unused
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import counted, listed
from bayesdesk.workflows.classify import Candidate
from bayesdesk.workflows.export import check_destination


def with_rows_added(saved: SavedClassifier, path: Path, progress: Progress) -> tuple[SavedClassifier, list[str]]:
    """Also returns notes on the columns and values that could not be used."""
    assert saved.model
    data = import_data(path, FileOptions(), saved.reading_recipe, progress).dataset
    model = saved.model.updated(data, progress=progress)
    return replace(saved, model=model), model.task.notes(data, model.task.read(data))


def apply_classifier(
    project: Project, saved: SavedClassifier, source: Path, output: Path, progress: Progress
) -> list[str]:
    """Every row of `source` goes to `output` with its answers after it. Returns what there is to say of that."""
    check_destination(project, output, source)
    model = saved.model or Candidate.of(project, saved.spec, saved.target, saved.attributes).fit(progress)
    recipe = saved.reading_recipe if saved.model or not project.data else project.data.pinned_recipe
    cells, data, remarks = _read_leniently(source, recipe, progress)
    columns, notes = scored_columns(model, data, matrix_for(model.classes, saved.loss), progress)
    taken = {column.name for column in cells.columns}
    write_cells(cells, output, [replace(column, name=unused(column.name, taken)) for column in columns])
    return [
        tr(
            "Wrote {rows} with probabilities and decisions to {output}.",
            rows=counted(len(data), "row"),
            output=output.name,
        ),
        *cells.notes,
        *remarks,
        *notes,
    ]


def _read_leniently(path: Path, recipe: Recipe, progress: Progress) -> tuple[Cells, Dataset, list[str]]:
    """Weights are passed over, and a word among numbers is missing, so that no row holds up the others."""
    numeric = {steps.name.casefold(): steps for steps in recipe.columns if steps.role.is_number}
    unread = tuple(replace(each, role=Role.IGNORED) if each.role.is_number else each for each in recipe.columns)
    imported, remarks = import_data(path, EveryRow(), replace(recipe, columns=unread), progress), []
    final = imported.source.recipe
    for column, steps in zip(imported.cells.columns, final.columns):
        if (known := numeric.get(steps.name.casefold())) and not known.role.is_weight:
            strange = np.isnan(column.readings(steps.decimal_comma))
            words = column.texts(strange & is_present(column, steps, final.missing_words))
            remarks += [
                tr(
                    "{column} holds the words {words}; taken as missing.",
                    column=column.name,
                    words=listed(words, most=4),
                )
            ] * bool(words)
            final = final.with_column(replace(steps, role=known.role, missing=(*steps.missing, *words)))
    return imported.cells, prepare(imported.cells, final), remarks
