"""Starting a project, and opening one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.networks import open_project, with_data
from bayesdesk.formats.registry import (
    DATA_FORMATS,
    NATIVE,
    NETWORK_FORMATS,
    is_data_file,
    network_format,
)
from bayesdesk.project.data_edits import lost_columns
from bayesdesk.project.diagram.layout import placed, spread_out
from bayesdesk.project.project import Project
from bayesdesk.ui.commands import data
from bayesdesk.ui.commands.saving import may_leave
from bayesdesk.ui.document import recent_files
from bayesdesk.ui.help import examples
from bayesdesk.ui.widgets import dialogs

if TYPE_CHECKING:
    from bayesdesk.ui.shell.window import MainWindow


def new(window: MainWindow) -> None:
    if may_leave(window):
        window.document.open(Project(), "Untitled")


def choose_and_open(window: MainWindow) -> None:
    if path := dialogs.file_to_open(window, "Open", "Networks and data", NETWORK_FORMATS + DATA_FORMATS):
        open_file(window, path)


def recover(window: MainWindow) -> None:
    if not window.offer.look():
        window.document.told.emit("There is no unsaved work to recover.")


def open_example(window: MainWindow, example: examples.Example) -> None:
    open_file(window, example.path, example.title)


def open_file(window: MainWindow, path: Path, example: str = "") -> None:
    """Data is imported into the open project. A network takes its place, but only once it has been read whole."""
    if is_data_file(path):
        data.preview(window, path)
        return

    def read(progress: Progress) -> tuple[Project, BayesDeskError | None, tuple[str, ...]]:
        project, notes = open_project(path)
        arrange = placed if network_format(path) is NATIVE else spread_out
        return *with_data(arrange(project, progress), path, progress), notes

    def show(result: tuple[Project, BayesDeskError | None, tuple[str, ...]]) -> None:
        document, (project, problem, notes) = window.document, result
        if not may_leave(window):
            return
        own = network_format(path) is NATIVE and not example
        if own and document.path == path.absolute() and document.stamp != stamp:
            open_file(window, path)  # it was saved after it was read
            return
        document.open(project, example or Path(path.name.removesuffix(".gz")).stem, path.absolute() if own else None)
        if not example:
            recent_files.remember(path)
        if notes:
            document.noted.emit(f"Opened {path.name}", notes)
        if problem:
            document.refused.emit(problem)
        if lost_columns(project):
            window.show_data()

    stamp = window.document.stamp
    window.document.run(f"Opening {path.name}", read, show)
