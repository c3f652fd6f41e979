"""Opening, saving and exporting."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.progress import Progress, Stopped, Update
from bayesdesk.engine.wording import listed
from bayesdesk.formats.data_paths import is_local
from bayesdesk.formats.networks import read_project, write_project
from bayesdesk.formats.registry import (
    DATA_FORMATS,
    NATIVE,
    NETWORK_FORMATS,
    TEXT_TABLE,
    Format,
    is_data_file,
    network_format,
)
from bayesdesk.project.layout import placed, spread_out
from bayesdesk.project.project import Project
from bayesdesk.ui import dialogs, examples
from bayesdesk.ui.commands import data
from bayesdesk.ui.dialogs import Button

if TYPE_CHECKING:
    from bayesdesk.ui.window import MainWindow


def new(window: MainWindow) -> None:
    if may_leave(window):
        window.document.open(Project(), "Untitled")


def choose_and_open(window: MainWindow) -> None:
    if path := dialogs.file_to_open(window, "Open", "Networks and data", NETWORK_FORMATS + DATA_FORMATS):
        open_file(window, path)


def open_example(window: MainWindow, example: examples.Example) -> None:
    if not is_data_file(example.path):
        open_file(window, example.path, example.title)
    elif may_leave(window):
        window.document.open(Project(), "Untitled")
        data.preview(window, example.path)


def open_file(window: MainWindow, path: Path, example: str = "") -> None:
    """Data is imported into the open project. A network takes its place, but only once it has been read whole."""
    if is_data_file(path):
        data.preview(window, path)
        return

    def read(progress: Progress) -> tuple[Project, BayesDeskError | None]:
        project = read_project(path)
        return _with_data((placed if network_format(path) is NATIVE else spread_out)(project, progress), path, progress)

    def show(result: tuple[Project, BayesDeskError | None]) -> None:
        if may_leave(window):
            own = network_format(path) is NATIVE and not example
            window.document.open(
                result[0], example or Path(path.name.removesuffix(".gz")).stem, path.absolute() if own else None
            )
            if not example:
                examples.remember(path)
            if result[1]:
                window.document.refused.emit(BayesDeskError(f"The project opened without its data. {result[1]}"))

    window.document.run(f"Opening {path.name}", read, show)


def _with_data(project: Project, path: Path, progress: Progress) -> tuple[Project, BayesDeskError | None]:
    if not project.data or not project.data.path:
        return project, None
    if not is_local(project.data.path, path):
        return project, BayesDeskError("It lies on a network share, which is read only when you import it.")
    from bayesdesk.formats.data.reading import reload

    try:
        with suppress(Stopped):
            progress(Update("Reading the data"))
            return replace(project, data=reload(project.data, progress)), None
        return project, BayesDeskError("Reading it was stopped.")
    except BayesDeskError as error:
        return project, error


def may_leave(window: MainWindow) -> bool:
    window.commit_typing()
    if not window.document.modified and not window.table.unfinished():
        return True
    answer = dialogs.ask(
        window, f"Save the changes to {window.document.title}?", Button.Save | Button.Discard | Button.Cancel
    )
    return save(window) if answer == Button.Save else answer == Button.Discard


def save(window: MainWindow) -> bool:
    return _save_to(window, window.document.path) if window.document.path else save_as(window)


def save_as(window: MainWindow) -> bool:
    document = window.document
    path = dialogs.file_to_write(
        window, "Save", document.path.with_suffix("") if document.path else Path(_stem(window)), NATIVE
    )
    return path is not None and _save_to(window, path.absolute())


def _save_to(window: MainWindow, path: Path) -> bool:
    document = window.document
    if not _tables_are_finished(window):
        return False
    try:
        if not _data_has_a_file(window, path):
            return False
        write_project(document.project, path)
    except BayesDeskError as error:
        document.refused.emit(error)
        return False
    document.mark_saved(path)
    examples.remember(path)
    return True


def _data_has_a_file(window: MainWindow, project_path: Path) -> bool:
    """A project holds no rows, so pasted or simulated data is written to a file that the user confirms."""
    source = window.document.project.data
    if not source or source.path or not source.cells:
        return True
    from bayesdesk.formats.data.writing import write_cells

    path = dialogs.file_to_write(
        window, "The data has no file yet. Save it as", project_path.with_name(f"{project_path.stem} data"), TEXT_TABLE
    )
    if path is None:
        window.document.told.emit(
            "Nothing was saved. The data needs a file of its own, or can be detached in the Data menu."
        )
        return False
    options = write_cells(source.cells, path)
    return window.document.edit(
        "Save Data", lambda project: replace(project, data=replace(source, path=path.absolute(), options=options))
    )


def _tables_are_finished(window: MainWindow) -> bool:
    window.commit_typing()
    names = window.table.unfinished()
    question = f"Rows typed for {listed(names)} do not sum to 1. Go on, with the numbers that they had before?"
    return not names or dialogs.ask(window, question, Button.Yes | Button.Cancel) == Button.Yes


def export(window: MainWindow, kind: Format) -> None:
    document = window.document
    if _tables_are_finished(window) and (path := dialogs.file_to_write(window, "Export", Path(_stem(window)), kind)):
        project = document.project
        document.run(
            "Exporting",
            lambda _: write_project(project, path),
            lambda _: document.told.emit(f"Exported to {path.name}."),
        )


def _stem(window: MainWindow) -> str:
    source = window.document.project.data
    return source.path.stem if source and source.path and window.document.title == "Untitled" else window.document.title
