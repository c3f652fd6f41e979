"""Keeps a recovery copy of a document for as long as it has unsaved changes."""

import time

from PySide6.QtCore import QObject, QTimer

from bayesdesk.project.project import Project
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.document.recovery import Copy, Origin
from bayesdesk.ui.jobs.lanes import Job, Queue

_SHORTEST_PAUSE, _LONGEST_PAUSE = 2.0, 30.0  # seconds
_PAUSE_PER_WRITE = 10  # so that copying a large project takes a small share of the time


class Autosave(QObject):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._queue = document, Queue(self)
        self._copy: Copy | None = None
        self._kept: tuple[Project, Origin] | None = None
        self._failing = self._ended = False
        self._timer = QTimer(self, singleShot=True, interval=round(1000 * _SHORTEST_PAUSE))
        self._timer.timeout.connect(self.catch_up)
        document.stepped.connect(self._follow)
        document.saved.connect(self._follow)

    def catch_up(self) -> None:
        """Bring the copy up to date without the usual pause."""
        self._timer.stop()
        self._queue.then(self._update)

    def flush(self) -> None:
        """Returns once everything is on the disk, for a program that is about to be ended."""
        self._document.writing.finish()
        self.catch_up()
        self._queue.finish()

    def adopt(self, copy: Copy) -> None:
        """A restored copy stays on the disk as this document's own, so a second crash loses nothing either."""
        self._queue.finish()
        self._remove()
        self._copy = copy

    def end(self) -> None:
        """The user has saved the work, or given it up."""
        self._ended = True
        self.flush()

    def _follow(self) -> None:
        if not self._document.modified:
            self.catch_up()
        elif not self._timer.isActive():  # never restarted, or steady editing would put the copy off for ever
            self._timer.start()

    def _update(self) -> None:
        document = self._document
        if self._ended or not document.modified:
            self._remove()
            return
        state = (document.project, Origin(document.name, str(document.path or ""), document.stamp))
        if state == self._kept:
            return
        copy = self._copy = self._copy or Copy()
        started = time.monotonic()

        def done(_: None) -> None:
            self._kept, self._failing = state, False
            pause = _PAUSE_PER_WRITE * (time.monotonic() - started)
            self._timer.setInterval(round(1000 * min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)))

        self._queue.add(Job(tr("Autosave"), lambda _: copy.write(*state), done, self._failed))

    def _failed(self, error: BayesDeskError) -> None:
        """Said once. Every later edit tries again."""
        if not self._failing:
            self._document.warned.emit(tr("Autosave is not working, so save your work soon. {error}", error=error))
        self._failing = True

    def _remove(self) -> None:
        if self._copy:
            self._copy.remove()
        self._copy = self._kept = None
