"""What a command is handed."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from bayesdesk.ui.canvas.blanket_strip import BlanketStrip
from bayesdesk.ui.canvas.node_finder import NodeFinder
from bayesdesk.ui.canvas.view import Canvas
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.panels.workspace import Workspace


@dataclass(frozen=True)
class Context:
    parent: QWidget  # of dialogs
    document: Document
    canvas: Canvas
    finder: NodeFinder
    blanket: BlanketStrip
    workspace: Workspace
