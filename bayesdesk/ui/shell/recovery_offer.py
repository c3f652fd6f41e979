"""Offers back the work of windows that were never closed."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame, QWidget

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.networks import with_data
from bayesdesk.project.project import Project
from bayesdesk.text.translation import tr
from bayesdesk.ui.document import recovery
from bayesdesk.ui.document.autosave import Autosave
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.document.recovery import Copy
from bayesdesk.ui.widgets import dialogs
from bayesdesk.ui.widgets.controls import OneLine, button, column, empty, holder, label, restyle, row

_MOST_LISTED = 4


class RecoveryOffer(QFrame):
    """A copy is locked only when the user acts on it, so that every running program can offer it."""

    def __init__(self, document: Document, blank_document: Callable[[], tuple[Document, Autosave]]) -> None:
        """`blank_document` gives a place for restored work: this document if it is blank, or else a new window's."""
        super().__init__()
        self.setObjectName("notice")
        restyle(self, "problem", True)
        self._document, self._blank_document, self._rows = document, blank_document, column(spacing=4)
        heading = label("BayesDesk ended before this work was saved.", "title")
        later = button("Later", self.hide, "It is kept, and offered again at the next start and in the File menu")
        self.setLayout(column(row(heading, later, grow=heading), self._rows, margin=9, spacing=4))
        self.hide()

    def look(self) -> bool:
        """Show what there is to recover, and say whether there is anything."""
        found = recovery.abandoned()
        empty(self._rows)
        for copy, time in found[:_MOST_LISTED]:
            self._rows.addWidget(self._row(copy, time))
        if more := found[_MOST_LISTED:]:
            self._rows.addWidget(label(f"And {len(more)} older, which will follow these.", "muted"))
        self.setVisible(bool(found))
        return bool(found)

    def recover(self) -> None:
        if not self.look():
            self._document.told.emit("There is no unsaved work to recover.")

    def _row(self, copy: Copy, time: datetime) -> QWidget:
        origin = copy.origin
        text = OneLine(f"{_title(copy)}, as it was on {time.day} {time:%B %Y at %H:%M}. {origin.path}")
        restore = button("Restore", partial(self._restore, copy), primary=True)
        return holder(row(text, restore, button("Discard…", partial(self._discard, copy)), grow=text))

    def _claimed(self, copy: Copy) -> bool:
        if copy.claim() and copy.file.exists():
            return True
        copy.release()
        self._document.told.emit("Another window has restored or discarded that work.")
        return False

    def _discard(self, copy: Copy) -> None:
        question = f"Discard the unsaved work on {_title(copy)}? This cannot be undone."
        if dialogs.confirm(self, question) and self._claimed(copy):
            copy.remove()
        self.look()

    def _restore(self, copy: Copy) -> None:
        origin = copy.origin
        path = Path(origin.path) if origin.path else None

        def read(progress: Progress) -> tuple[Project, BayesDeskError | None]:
            return with_data(copy.read(progress), path or copy.file, progress)

        def show(result: tuple[Project, BayesDeskError | None]) -> None:
            if self._claimed(copy):
                document, autosave = self._blank_document()
                autosave.adopt(copy)
                document.restore(result[0], origin.title, path, origin.stamp)
                document.told.emit(f"{document.title} is restored, and not saved yet.")
                if result[1]:
                    document.refused.emit(result[1])
            self.look()

        self._document.run(f"Restoring {_title(copy)}", read, show)


def _title(copy: Copy) -> str:
    return copy.origin.title or tr("Untitled")
