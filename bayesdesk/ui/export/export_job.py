"""What all exports share: they are written beside the window, in turn, and say how they went."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from bayesdesk.engine.progress import Progress
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.jobs.lanes import Job
from bayesdesk.workflows.export import check_destination

EXPORT_KEYS = "Ctrl+E"
Notes = Sequence[str] | None


def document_of(widget: QWidget) -> Document:
    """That of the window which the widget, or its dialog, belongs to."""
    while parent := widget.parentWidget():
        widget = parent
    document = widget.findChild(Document)
    assert document
    return document


def add_to_menu(widget: QWidget, text: str, run: Callable[[], object], keys: str = "") -> None:
    """An entry in the widget's context menu. Its keys work while the widget has the focus."""
    action = widget.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    action.setShortcutVisibleInContextMenu(True)
    action.triggered.connect(lambda: run())
    widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)


def export_to(document: Document, path: Path, write: Callable[[Path], Notes]) -> None:
    """`write` runs on another thread, and may return notes on what the format could not hold."""
    project = document.project

    def work(_: Progress) -> Notes:
        check_destination(project, path)
        return write(path)

    def done(notes: Notes) -> None:
        document.noted.emit(tr("Exported to {file}", file=path.name), notes or ())
        if not notes:
            document.told.emit(tr("Exported to {file}.", file=path.name))

    document.writing.add(Job(tr("Exporting"), work, done, lambda error: document.warned.emit(str(error))))
