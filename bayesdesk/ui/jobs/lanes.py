"""Work that runs beside the window."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QTimer, Signal

from bayesdesk.engine.progress import Progress, Stopped, Update
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

THREAD_NAME = "bayesdesk job"
PATIENCE = 0.03  # seconds that the window waits for a job that is quick as a rule
BLINK = 0.012  # seconds: an answer this quick is drawn together with the click that asked for it


@dataclass(eq=False)
class Job:
    """`work` gets immutable inputs and runs on another thread. `done` and `failed` are called on the window's."""

    title: str
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[BayesDeskError], object]
    subject: Any = None  # what the job is about, for whoever replaces it
    stopping: bool = False
    discarded: bool = False
    update: Update | None = None
    next_pause: float = 0.0
    result: Any = None
    error: BaseException | None = None

    def report(self, update: Update) -> None:
        if self.stopping:
            raise Stopped
        self.update = update
        # Python lets the window starve beside a thread that keeps dropping the interpreter and taking it back at once.
        if time.monotonic() > self.next_pause:
            time.sleep(1e-4)
            self.next_pause = time.monotonic() + 0.005

    def run(self) -> None:
        try:
            self.result = self.work(self.report)
        except MemoryError:
            self.error = BayesDeskError(tr("{job} needs more memory than this computer has free.", job=self.title))
        except BaseException as error:  # raised again on the window's thread
            self.error = error


class Lane(QObject):
    """Runs one job at a time. A new job takes the place of the one before, whose result is never delivered."""

    progressed = Signal(object)
    busy_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job | None = None
        self._thread: threading.Thread | None = None
        self._shown: Update | None = None
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._drain)

    @property
    def busy(self) -> bool:
        return self.job is not None

    def start(self, job: Job, wait: float = 0.0) -> None:
        """With `wait`, a job that ends within that many seconds is delivered before this returns."""
        self._drop()
        before = self._thread

        def run() -> None:
            if before:
                before.join()
            if not job.discarded:
                job.run()

        thread = threading.Thread(target=run, name=THREAD_NAME, daemon=True)
        thread.start()
        self.job, self._thread = job, thread
        thread.join(wait)
        self._timer.start()
        self.busy_changed.emit()
        self._drain()

    def join(self) -> None:
        """For another job's thread: wait until this lane's has ended."""
        while (thread := self._thread) and thread.is_alive():
            thread.join()

    def stop(self) -> None:
        """Ask the job to end. If it returns its best so far, that is delivered."""
        if self.job:
            self.job.stopping = True

    def discard(self) -> None:
        if self._drop():
            self.busy_changed.emit()

    def _drop(self) -> Job | None:
        job, self.job = self.job, None
        self._timer.stop()
        if job:
            job.stopping = job.discarded = True
        return job

    def _drain(self) -> None:
        job = self.job
        if job is None or self._thread is None:
            return
        ended = not self._thread.is_alive()
        if job.update is not None and job.update is not self._shown:
            self._shown = job.update
            self.progressed.emit(job.update)
        if not ended or self.job is not job:
            return
        self.job = self._thread = self._shown = None
        self._timer.stop()
        self.busy_changed.emit()
        if job.error is None:
            job.done(job.result)
        elif isinstance(job.error, BayesDeskError):
            logging.getLogger(__name__).info("%s failed: %s", job.title, job.error)
            job.failed(job.error)
        elif not isinstance(job.error, Stopped):
            raise job.error


class Queue(Lane):
    """A lane for files and the clipboard, on which jobs take turns and none is dropped."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Callable[[], object]] = deque()

    @property
    def busy(self) -> bool:
        return super().busy or bool(self._waiting)

    def add(self, job: Job, wait: float = 0.0) -> None:
        self.then(lambda: self.start(job, wait))

    def then(self, step: Callable[[], object]) -> None:
        """Call `step` once the jobs before it have been delivered, which may be at once."""
        self._waiting.append(step)
        self._advance()

    def finish(self) -> None:
        """Wait for all of it. The window goes on painting, and takes input again afterwards."""
        while self.busy:
            if self._thread:
                self._thread.join(0.01)
            self._drain()
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def _drain(self) -> None:
        try:
            super()._drain()
        finally:
            self._advance()

    def _advance(self) -> None:
        while self._waiting and not self.job:
            self._waiting.popleft()()
