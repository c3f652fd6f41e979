"""Bringing data in, and writing it out."""

from dataclasses import replace
from pathlib import Path

from bayesdesk.engine.progress import Progress
from bayesdesk.formats.registry import DATA_FORMATS, TEXT_TABLE
from bayesdesk.lazy import lazy_imports
from bayesdesk.project import data_edits
from bayesdesk.project.data_source import DataSource
from bayesdesk.project.diagram.layout import placed
from bayesdesk.ui.commands.context import Context
from bayesdesk.ui.export.export_job import spare_own_data
from bayesdesk.ui.widgets import dialogs

with lazy_imports():
    from bayesdesk.engine.inference.forward_sampling import simulate as forward_sample
    from bayesdesk.engine.learning.hidden import completed_columns
    from bayesdesk.formats.data.reading import as_source
    from bayesdesk.formats.data.writing import write_cells, write_data
    from bayesdesk.ui.panels.data.import_dialog import ImportDialog
    from bayesdesk.ui.panels.data.match_dialog import MatchDialog


def choose_and_import(context: Context) -> None:
    if path := dialogs.file_to_open(context.parent, "Import data", "Data", DATA_FORMATS):
        preview(context, path)


def preview(context: Context, origin: Path | bytes) -> None:
    origin = origin.absolute() if isinstance(origin, Path) else origin
    ImportDialog(context.parent, origin, context.document.project.data, lambda source: attach(context, source)).open()


def reread(context: Context) -> None:
    source = context.document.project.data
    if source and source.path:
        preview(context, source.path)


def attach(context: Context, source: DataSource, confirm: bool = True) -> None:
    document = context.document
    had_nodes = len(document.network) > 0
    if document.edit("Import Data", lambda project: placed(data_edits.attach(project, source))):
        if not had_nodes:
            context.canvas.present()
        context.workspace.show_data()
        if had_nodes and confirm:
            match(context)


def match(context: Context) -> None:
    MatchDialog(context.parent, context.document).open()


def detach(context: Context) -> None:
    context.document.edit("Detach Data", lambda project: replace(project, data=None))


def simulate(context: Context) -> None:
    network, asked = context.document.network, dialogs.simulation(context.parent)

    def work(progress: Progress) -> DataSource:
        assert asked
        return as_source(forward_sample(network, *asked, progress=progress))

    def done(source: DataSource) -> None:
        attach(context, replace(source, links={node.id: node.name for node in network}), confirm=False)

    if asked:
        context.document.run("Simulating", work, done)


def export(context: Context, completed: bool = False) -> None:
    """The data as prepared or, if `completed`, the file's own columns with what the network infers for each row."""
    document, project = context.document, context.document.project
    source = project.data
    assert source
    stem = f"{source.path.stem if source.path else document.title} {'completed' if completed else 'prepared'}"
    path = dialogs.file_to_write(context.parent, "Export data", Path(stem), TEXT_TABLE) if document.is_free() else None

    def work(progress: Progress) -> list[str]:
        assert path and source and source.cells and source.dataset
        spare_own_data(source.path, path)
        if not completed:
            write_data(source.dataset, path)
            return []
        columns, notes = completed_columns(project.network, source.dataset, links=source.links, progress=progress)
        write_cells(source.cells, path, columns)
        return notes

    if path:
        document.run(
            "Exporting", work, lambda notes: document.told.emit(" ".join([f"Exported to {path.name}.", *notes]))
        )
