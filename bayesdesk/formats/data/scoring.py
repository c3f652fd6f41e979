"""New files for a classifier: read as its training data was, and written back with its answers."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from bayesdesk.engine.classify.scoring import scored_columns
from bayesdesk.engine.data.cells import Cells
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.data.missing_values import is_missing
from bayesdesk.engine.data.preparing import prepare
from bayesdesk.engine.data.recipe import Recipe, Role
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.naming import unused
from bayesdesk.engine.progress import Progress
from bayesdesk.engine.wording import counted, listed
from bayesdesk.formats.data.reading import Imported, import_data
from bayesdesk.formats.data.writing import write_cells
from bayesdesk.project.candidate import Candidate
from bayesdesk.project.data_source import EveryRow, FileOptions
from bayesdesk.project.project import Project
from bayesdesk.project.saved_classifiers import Saved, matrix_for


def read_like(path: Path, recipe: Recipe, progress: Progress) -> Imported:
    return import_data(path, FileOptions(), recipe, progress)


def score_with(project: Project, saved: Saved, source: Path, output: Path, progress: Progress) -> list[str]:
    """Every row of `source` goes to `output` with its answers after it. Returns what there is to say of that."""
    if output.resolve() in (source.resolve(), project.data and project.data.path and project.data.path.resolve()):
        raise BayesDeskError(f"{output.name} holds data that is in use. Write the answers under another name.")
    model = saved.model or Candidate.of(project, saved.design, saved.target, saved.attributes).fit(progress)
    recipe = saved.reading_recipe if saved.model or not project.data else project.data.pinned_recipe
    cells, data, remarks = _read_leniently(source, recipe, progress)
    columns, notes = scored_columns(model, data, matrix_for(model.classes, saved.loss), progress)
    taken = {column.name for column in cells.columns}
    write_cells(cells, output, [replace(column, name=unused(column.name, taken)) for column in columns])
    return [
        f"Wrote {counted(len(data), 'row')} with probabilities and decisions to {output.name}.",
        *cells.notes,
        *remarks,
        *notes,
    ]


def _read_leniently(path: Path, recipe: Recipe, progress: Progress) -> tuple[Cells, Dataset, list[str]]:
    """Weights are passed over, and a word among numbers is missing, so that no row holds up the others."""
    numeric = {steps.name.casefold(): steps for steps in recipe.columns if steps.role.is_number}
    unread = tuple(replace(each, role=Role.IGNORED) if each.role.is_number else each for each in recipe.columns)
    imported, remarks = (
        import_data(path, EveryRow(), replace(recipe, columns=unread), progress),
        [],
    )
    final = imported.source.recipe
    for column, steps in zip(imported.cells.columns, final.columns):
        if (known := numeric.get(steps.name.casefold())) and not known.role.is_weight:
            strange = np.isnan(column.readings(steps.decimal_comma)) & (column.counts > 0)
            words = column.texts(strange & ~is_missing(column, steps, final.missing_words))
            remarks += [f"{column.name} holds the words {listed(words, most=4)}; taken as missing."] * bool(words)
            final = final.with_column(replace(steps, role=known.role, missing=(*steps.missing, *words)))
    return imported.cells, prepare(imported.cells, final), remarks
