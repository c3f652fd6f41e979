"""Reading and writing networks, data and reports."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from bayesdesk.engine.arguments import public
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.data.recipe import NEW_RECIPE, Recipe
from bayesdesk.engine.errors import BayesDeskWarning
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, silent
from bayesdesk.formats.data.reading import import_with_choices
from bayesdesk.formats.graphs.dot import write_dot
from bayesdesk.formats.networks import open_network, read_project, with_data, write_project
from bayesdesk.formats.report import write_page
from bayesdesk.project.data_source import FileOptions
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.project import Project


@public
def read_network(path: str | Path) -> Network:
    """Read a network, packed as .gz or not. What was changed or left out is told as a BayesDeskWarning."""
    network, notes = open_network(Path(path))
    _warn(notes)
    return network


@public
def write_network(network: Network, path: str | Path) -> None:
    """Write a network in the format that the suffix names. An existing file is replaced only by a whole one.

    What the format could not hold is told as a BayesDeskWarning.
    """
    _warn(write_project(Project(network), Path(path)))


def _warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, BayesDeskWarning, stacklevel=4)


@public
def write_report(source: Network | str | Path, path: str | Path, *, progress: Progress = silent) -> None:
    """Of a network, or of a project's file with its cases and its record of learning. Graphviz draws the graph."""
    import pygraphviz

    project = (
        Project(source)
        if isinstance(source, Network)
        else with_data(read_project(Path(source)), Path(source), progress)[0]
    )
    project = placed(project, progress)
    graph = pygraphviz.AGraph(string=write_dot(project)[0])
    graph.has_layout = True  # so the positions are kept
    write_page(project, Path(path).stem, graph.draw(format="svg"), Path(path), progress)


@public
def read_data(
    path: str | Path,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    first_row: int | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    skip_bad_lines: bool = False,
    header_rows: int | None = None,
    one_table: bool = False,
    missing: Sequence[str | float] | str | float | None = None,
    roles: Mapping[str, str] | None = None,
    cuts: Mapping[str, Sequence[float]] | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Read a table with the import dialog's defaults. `notes` on the result says what was decided."""
    options = FileOptions(encoding, separator, first_row, header, sheet, skip_bad_lines, header_rows, one_table)
    words = [missing] if isinstance(missing, str | int | float) else missing
    start = NEW_RECIPE if words is None else Recipe(missing_words=tuple(str(word).strip() for word in words))
    dataset = import_with_choices(Path(path), options, start, roles or {}, cuts or {}, progress).dataset
    assert dataset is not None
    return dataset
