"""Bringing data in, and writing it out."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bayesdesk.engine.progress import Progress
from bayesdesk.formats.registry import DATA_FORMATS, TEXT_TABLE
from bayesdesk.project import data_edits
from bayesdesk.project.data_source import DataSource
from bayesdesk.project.diagram.layout import placed
from bayesdesk.ui.export.export_job import spare_own_data
from bayesdesk.ui.widgets import dialogs

if TYPE_CHECKING:
    from bayesdesk.ui.shell.window import MainWindow


def choose_and_import(window: MainWindow) -> None:
    if path := dialogs.file_to_open(window, "Import data", "Data", DATA_FORMATS):
        preview(window, path)


def preview(window: MainWindow, origin: Path | bytes) -> None:
    from bayesdesk.ui.panels.data.import_dialog import ImportDialog

    origin = origin.absolute() if isinstance(origin, Path) else origin
    ImportDialog(window, origin, window.document.project.data, lambda source: attach(window, source)).open()


def reread(window: MainWindow) -> None:
    source = window.document.project.data
    if source and source.path:
        preview(window, source.path)


def attach(window: MainWindow, source: DataSource, confirm: bool = True) -> None:
    document = window.document
    had_nodes = len(document.network) > 0
    if document.edit("Import Data", lambda project: placed(data_edits.attach(project, source))):
        if not had_nodes:
            window.canvas.present()
        window.show_data()
        if had_nodes and confirm:
            match(window)


def match(window: MainWindow) -> None:
    from bayesdesk.ui.panels.data.match_dialog import MatchDialog

    MatchDialog(window, window.document).open()


def detach(window: MainWindow) -> None:
    window.document.edit("Detach Data", lambda project: replace(project, data=None))


def simulate(window: MainWindow) -> None:
    network, asked = window.document.network, dialogs.simulation(window)

    def work(progress: Progress) -> DataSource:
        from bayesdesk.engine.inference.forward_sampling import simulate
        from bayesdesk.formats.data.reading import as_source

        assert asked
        return as_source(simulate(network, *asked, progress=progress))

    def done(source: DataSource) -> None:
        attach(window, replace(source, links={node.id: node.name for node in network}), confirm=False)

    if asked:
        window.document.run("Simulating", work, done)


def export(window: MainWindow, completed: bool = False) -> None:
    """The data as prepared or, if `completed`, the file's own columns with what the network infers for each row."""
    document, project = window.document, window.document.project
    source = project.data
    assert source
    stem = f"{source.path.stem if source.path else document.title} {'completed' if completed else 'prepared'}"
    path = dialogs.file_to_write(window, "Export data", Path(stem), TEXT_TABLE) if document.is_free() else None

    def work(progress: Progress) -> list[str]:
        from bayesdesk.formats.data.writing import write_cells, write_data

        assert path and source and source.cells and source.dataset
        spare_own_data(source.path, path)
        if not completed:
            write_data(source.dataset, path)
            return []
        from bayesdesk.engine.learning.hidden import completed_columns

        columns, notes = completed_columns(project.network, source.dataset, links=source.links, progress=progress)
        write_cells(source.cells, path, columns)
        return notes

    if path:
        document.run(
            "Exporting", work, lambda notes: document.told.emit(" ".join([f"Exported to {path.name}.", *notes]))
        )
