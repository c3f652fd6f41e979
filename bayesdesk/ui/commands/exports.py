"""Handing the network on: as another tool's file, as a picture, or as the text of a graph."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bayesdesk.formats.graphs.registry import write_graph
from bayesdesk.formats.networks import write_project
from bayesdesk.formats.registry import Format
from bayesdesk.ui.canvas.picture import canvas_picture
from bayesdesk.ui.commands.saving import tables_are_finished
from bayesdesk.ui.export import pictures
from bayesdesk.ui.export.export_job import export_to
from bayesdesk.ui.widgets import dialogs

if TYPE_CHECKING:
    from bayesdesk.ui.shell.window import MainWindow


def network(window: MainWindow, kind: Format) -> None:
    if tables_are_finished(window) and (path := _destination(window, kind)):
        export_to(window.document, path, partial(write_project, window.document.project))


def graph(window: MainWindow, kind: Format) -> None:
    if path := _destination(window, kind):
        export_to(window.document, path, partial(write_graph, window.document.project, kind))


def picture(window: MainWindow, kind: Format) -> None:
    if path := _destination(window, kind):
        pictures.export_picture(window.document, canvas_picture(window.canvas.network_scene), path)


def copy_picture(window: MainWindow) -> None:
    pictures.copy_picture(window.document, canvas_picture(window.canvas.network_scene))


def _destination(window: MainWindow, kind: Format) -> Path | None:
    return dialogs.file_to_write(window, f"Export as {kind.title}", window.document.stem(), kind)
