"""What the pages of the Learning panel share."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLayout, QWidget

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.project.project import Project
from bayesdesk.ui.jobs.lanes import Job
from bayesdesk.ui.panels.common.panel import Panel, Workbench
from bayesdesk.ui.widgets.controls import holder, row

# Reads the Tables page's settings now, and returns a function that makes them into options on a job's thread.
Fitting = Callable[[], Callable[[], Any]]


class Page(Panel):
    """Controls on the left, which need data and no running job, and results on the right."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._job: Job | None = None
        self.controls = QWidget()
        self.document.lane.busy_changed.connect(self._job_changed)
        self.document.lane.progressed.connect(self._progressed)

    def arrange(self, controls: QLayout, results: QWidget | QLayout) -> None:
        self.controls = holder(controls)
        self.setLayout(row(self.controls, results, margin=8, spacing=16, grow=results))

    def refresh(self) -> None:
        self.controls.setEnabled(self.document.project.dataset is not None and not self.document.lane.busy)

    def run(self, title: str, work: Callable[[Project, Progress], Any], done: Callable[[Project, Any], object]) -> None:
        """Both functions get the project as it was at the start."""
        started, busy = self.document.project, self.document.lane.busy
        if started.dataset is None:
            self.document.refused.emit(BayesDeskError("There is no data to learn from. Import some first."))
            return
        self.document.run(title, partial(work, started), partial(done, started))
        self._job = self._job if busy else self.document.lane.job

    def show_progress(self, update: Update) -> None:
        """Of this page's own job."""

    def job_ended(self) -> None:
        """Take its progress away. A result follows if there is one."""

    def _progressed(self, update: Update) -> None:
        if self._job and self.document.lane.job is self._job:
            self.show_progress(update)

    def _job_changed(self) -> None:
        if self._job and self.document.lane.job is not self._job:
            self._job = None
            self.job_ended()
        self.invalidate()
