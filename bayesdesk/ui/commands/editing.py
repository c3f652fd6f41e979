"""Commands on the selection and the drawing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.edits import new_node
from bayesdesk.project.diagram.diagram import TITLE_HEIGHT
from bayesdesk.project.diagram.layout import laid_out
from bayesdesk.project.edits import arc_reversal, card_edits, knowledge_edits, network_edits
from bayesdesk.project.project import Project

if TYPE_CHECKING:
    from bayesdesk.ui.shell.window import MainWindow


def add_node(window: MainWindow) -> None:
    window.show_network()
    middle = window.canvas.visible_area().center()
    x, y = card_edits.free_spot(window.document.project, new_node(-1, "Node"), (middle.x(), middle.y() - 40))
    window.canvas.add_node(QPointF(x, y + TITLE_HEIGHT / 2))


def select_all(window: MainWindow) -> None:
    window.document.select(filter(window.canvas.network_scene.shows, window.document.network.nodes))


def show_blanket(window: MainWindow) -> None:
    window.show_network()
    window.blanket.show_blanket()


def link(window: MainWindow) -> None:
    first, *others = window.document.selection.nodes
    window.document.edit("Add Arcs", network_edits.add_arcs, [(first, other) for other in others])


def delete(window: MainWindow) -> None:
    selection = window.document.selection
    window.document.edit_beside("Delete", network_edits.remove, set(selection.nodes), selection.arcs)


def reverse(window: MainWindow) -> None:
    _turn_arcs(window, "Reverse Arc", arc_reversal.reverse_arcs, arc_reversal.describe_reversal)


def flip(window: MainWindow) -> None:
    _turn_arcs(window, "Flip Arc", arc_reversal.flip_arcs, arc_reversal.describe_flip)


def _turn_arcs(window: MainWindow, text: str, turn: Callable[..., Project], describe: Callable[..., str]) -> None:
    document, before, arcs = window.document, window.document.project, window.document.selection.arcs

    def done() -> None:
        document.select(arcs=[(child, parent) for parent, child in arcs])
        document.told.emit(describe(before, document.project, arcs))

    document.edit_beside(text, turn, arcs, then=done)


def lay_out(window: MainWindow) -> None:
    document, started = window.document, window.document.project

    def apply(project: Project, arranged: Project) -> Project:
        if project.network.nodes.keys() != arranged.network.nodes.keys():
            raise BayesDeskError("Nodes were added or removed during the layout. Run it again.")
        diagram = replace(arranged.diagram, colours=project.diagram.colours, compact=project.diagram.compact)
        return replace(project, diagram=diagram.restricted(project.network))

    def done(arranged: Project) -> None:
        if document.edit("Lay Out", apply, arranged):
            window.show_network(fit=True)

    document.run("Laying out", lambda progress: laid_out(started, progress), done)


def fit(window: MainWindow) -> None:
    window.show_network()
    window.canvas.fit_all()


def mark_arcs(window: MainWindow, kind: str) -> None:
    """The selected arcs, or else those from the first selected node to the others."""
    nodes, arcs = window.document.selection.nodes, window.document.selection.arcs
    window.document.edit(
        "Set Knowledge", knowledge_edits.toggle, kind, arcs or [(nodes[0], other) for other in nodes[1:]]
    )
