"""Copy, cut and paste. Long tables are written and read beside the window, in the order of the commands."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.inference import parent_removal
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.registry import NATIVE, load
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.edits import card_edits, clipboard
from bayesdesk.project.project import Project
from bayesdesk.ui.commands import data, opening
from bayesdesk.ui.jobs.lanes import PATIENCE, Job

if TYPE_CHECKING:
    from bayesdesk.ui.shell.window import MainWindow

_NODES, _COLUMNS = "application/x-bayesdesk", "application/x-bayesdesk-columns"


def copy(window: MainWindow, then: Callable[[], object] = lambda: None) -> None:
    document = window.document
    project, nodes = document.project, set(document.selection.nodes)

    def work(_: Progress) -> dict[str, bytes]:
        part = clipboard.extract(project, nodes)
        return {
            _NODES: load(NATIVE.writer)(part),
            _COLUMNS: json.dumps(clipboard.chosen_columns(project, nodes)).encode(),
            "text/plain": "\n".join(part.network.names).encode(),
        }

    def done(forms: dict[str, bytes]) -> None:
        content = QMimeData()
        for kind, form in forms.items():
            content.setData(kind, form)
        QApplication.clipboard().setMimeData(content)
        then()

    document.writing.add(Job("Copying", work, done, document.refused.emit), PATIENCE)


def cut(window: MainWindow) -> None:
    document = window.document
    started, nodes, arcs = document.network, set(document.selection.nodes), document.selection.arcs

    def apply(project: Project, rest: Network) -> Project:
        if project.network is not started:
            raise BayesDeskError("The nodes were copied, but not removed, because of a change in the meantime.")
        return project.with_network(rest)

    remove = Job(
        "Cutting", lambda _: parent_removal.remove(started, nodes, arcs), partial(document.edit, "Cut", apply),
        document.refused.emit,
    )  # fmt: skip
    copy(window, partial(document.writing.start, remove, PATIENCE))  # ahead of any paste that is waiting


def paste(window: MainWindow) -> None:
    """Nodes land under the pointer or in the middle. Cells from a spreadsheet are imported as data."""
    window.document.writing.then(partial(_paste, window))


def _paste(window: MainWindow) -> None:
    document, content = window.document, QApplication.clipboard().mimeData()
    if content and content.hasFormat(_NODES):
        nodes, columns = (bytes(content.data(kind).data()) for kind in (_NODES, _COLUMNS))
        land = partial(_land, window, json.loads(columns or "{}"))
        job = Job("Pasting", lambda _: placed(load(NATIVE.reader)(nodes)), land, document.refused.emit)
        document.writing.add(job, PATIENCE)
    elif content and content.hasUrls() and content.urls()[0].isLocalFile():
        opening.open_file(window, Path(content.urls()[0].toLocalFile()))
    elif content and "\n" in content.text().strip():
        data.preview(window, content.text().encode())
    else:
        document.refused.emit(BayesDeskError("The clipboard holds neither nodes nor a table of data."))


def _land(window: MainWindow, columns: dict[str, str], part: Project) -> None:
    document, canvas, first = window.document, window.canvas, window.document.project.next_id
    window.show_network()
    pointer, area = canvas.mapToScene(canvas.mapFromGlobal(QCursor.pos())), canvas.visible_area()
    at = pointer if area.contains(pointer) else area.center()
    corner = card_edits.free_spot(document.project, next(iter(part.network)), (round(at.x()), round(at.y())), (30, 30))
    if document.edit("Paste", clipboard.paste, part, corner, columns):
        document.select(range(first, document.project.next_id))
