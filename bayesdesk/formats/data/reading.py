"""From a data file, or pasted text, to a project's data source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from bayesdesk.engine.data.cells import CellColumn, Cells, coded
from bayesdesk.engine.data.dataset import Categories, Dataset
from bayesdesk.engine.data.preparing import prepare
from bayesdesk.engine.data.proposing import propose, with_role
from bayesdesk.engine.data.recipe import MISSING_WORDS, ColumnRecipe, Recipe, Role
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.progress import Progress, silent
from bayesdesk.engine.wording import listed
from bayesdesk.formats.registry import data_format, is_network_file, load
from bayesdesk.formats.text import read_bytes, reading
from bayesdesk.project.data_source import DataSource, FileOptions, following

MAX_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Imported:
    """A source that was read, and what the reader made of the options that were left open."""

    source: DataSource
    cells: Cells
    dataset: Dataset
    understood: FileOptions


def import_data(
    origin: Path | bytes,
    options: FileOptions,
    missing_words: Sequence[str] = MISSING_WORDS,
    earlier: Recipe | None = None,
    progress: Progress = silent,
) -> Imported:
    """Read a file, or pasted UTF-8 text. The steps of an earlier recipe are replayed on columns of the same name."""
    path = origin.absolute() if isinstance(origin, Path) else None
    with reading(path or Path("the pasted text")):
        if path and is_network_file(path):
            raise BayesDeskError("it is a network, not a table of data.")
        content = read_bytes(origin, MAX_BYTES) if isinstance(origin, Path) else origin
        cells, understood = load(data_format(path or Path()).reader)(content, options, progress)
        del content
        if not cells.columns or not len(cells):
            raise BayesDeskError("there are no rows of data in it.")
        recipe = propose(cells, missing_words, earlier)
        dataset = prepare(cells, recipe)
    return Imported(DataSource(path, options, recipe, {}, cells, dataset), cells, dataset, understood)


def as_source(data: Dataset) -> DataSource:
    """Simulated data, as if it had been read from a file with a recipe that gives exactly these columns."""
    columns, steps = [], []
    for name, column in data.columns.items():
        if isinstance(column, Categories):
            columns.append(CellColumn(name, pa.array(column.states, pa.string()), column.codes))
            steps.append(ColumnRecipe(name, order=column.states))
        else:
            columns.append(CellColumn.joined(name, [coded(pa.array(column.values).cast(pa.string()))]))
            steps.append(ColumnRecipe(name, Role.GAUSSIAN, cuts=column.cuts))
    return DataSource(None, FileOptions(), Recipe(tuple(steps), missing_words=()), {}, Cells(columns), data)


def reload(source: DataSource, progress: Progress = silent) -> DataSource:
    """Read the file that a saved project refers to, and follow its recipe."""
    assert source.path
    imported = import_data(source.path, source.options, source.recipe.missing_words, source.recipe, progress)
    return replace(imported.source, links=source.links)


def read_data(
    path: str | Path,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    first_row: int | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    skip_bad_lines: bool = False,
    missing: Sequence[str] = MISSING_WORDS,
    roles: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Read a table with the import dialog's defaults. `notes` on the result says what was decided."""
    options = FileOptions(encoding, separator, first_row, header, sheet, skip_bad_lines)
    words = [missing] if isinstance(missing, str) else missing
    dataset = import_with_roles(Path(path), options, words, roles or {}, progress).dataset
    assert dataset is not None
    return dataset


def import_with_roles(
    path: Path, options: FileOptions, missing_words: Sequence[str], roles: Mapping[str, str], progress: Progress
) -> DataSource:
    imported = import_data(path, options, missing_words, progress=progress)
    recipe = imported.source.recipe
    for name, role in roles.items():
        if role not in list(Role):
            raise BayesDeskError(f"“{role}” is not a role for a column. Choose {listed(Role, 'or')}.")
        recipe = with_role(imported.cells, recipe, name, Role(role))
    return following(imported.source, recipe) if roles else imported.source
