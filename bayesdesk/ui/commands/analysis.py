"""Commands that question the model."""

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.registry import Format
from bayesdesk.project.edits import network_edits
from bayesdesk.ui.canvas.picture import canvas_picture
from bayesdesk.ui.commands.context import Context
from bayesdesk.ui.commands.saving import tables_are_finished
from bayesdesk.ui.export.pictures import svg
from bayesdesk.ui.panels.workspace import ANALYSIS
from bayesdesk.ui.widgets import dialogs

_REPORT = Format("HTML report", (".html", ".htm"))


def aim(context: Context) -> None:
    context.workspace.show_panel(ANALYSIS).aim_at(*context.document.selection.nodes)


def toggle_intervention(context: Context) -> None:
    document, project = context.document, context.document.project
    [node] = document.selection.nodes
    if node not in project.observed:
        raise BayesDeskError("Choose the node's state first, or Ctrl-click the state that it is to be set to.")
    document.edit(
        "Intervene", network_edits.intervene, node, None if node in project.intervened else project.evidence[node]
    )


def toggle_unmeasured(context: Context) -> None:
    document, nodes = context.document, context.document.selection.nodes
    document.edit(
        "Mark Unmeasured", network_edits.set_unmeasured, nodes, not document.project.unmeasured.issuperset(nodes)
    )


def report(context: Context) -> None:
    document, scene = context.document, context.canvas.network_scene
    if not (
        tables_are_finished(context)
        and (path := dialogs.file_to_write(context.parent, "Report", document.stem(), _REPORT))
    ):
        return
    with scene.without_overlay():
        project, title, picture = document.project, document.title, canvas_picture(scene, whole=True)

    def work(progress: Progress) -> None:
        from bayesdesk.formats.report import write_page

        write_page(project, title, svg(picture).encode(), path, progress)

    document.run("Writing the report", work, lambda _: document.told.emit(f"The report is in {path.name}."))
