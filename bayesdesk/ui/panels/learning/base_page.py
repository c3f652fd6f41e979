"""The base class of the Learning panel's pages, which runs their jobs and follows their progress."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QLayout, QWidget

from bayesdesk.engine.learning.parameters.priors import FitOptions
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.project.basis import Basis
from bayesdesk.project.project import Project
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr
from bayesdesk.ui.jobs.lanes import Job
from bayesdesk.ui.panels.common.panel import Panel, PanelHost
from bayesdesk.ui.widgets.controls import holder, row

GetFitOptions = Callable[[], FitOptions]  # reads the settings of the Tables page
NO_DATA = tr("Import data to learn from.")
Result = TypeVar("Result")


class LearningPage(Panel):
    """Controls on the left, which need data and no running job, and results on the right."""

    def __init__(self, host: PanelHost) -> None:
        super().__init__(host)
        self._job: Job | None = None
        self.controls = QWidget()
        self.document.lane.busy_changed.connect(self._job_changed)
        self.document.lane.progressed.connect(self._progressed)

    def arrange(self, controls: QLayout, results: QWidget | QLayout) -> None:
        self.controls = holder(controls)
        self.setLayout(row(self.controls, results, margin=8, spacing=16, grow=results))

    def refresh(self) -> None:
        self.controls.setEnabled(self.document.project.dataset is not None and not self.document.lane.busy)

    def run(self, title: str, work: Callable[[Project, Progress], Result], done: Callable[[Result], object]) -> None:
        busy = self.document.lane.busy
        self.document.run(title, partial(work, self.document.project), done)
        self._job = self._job if busy else self.document.lane.job

    def run_fit(
        self,
        title: str,
        fit_options: GetFitOptions,
        work: Callable[[Project, FitOptions, Progress], Result],
        done: Callable[[Result], object],
    ) -> None:
        try:
            options = fit_options()
        except BayesDeskError as error:
            self.document.refused.emit(error)
        else:
            self.run(title, lambda project, progress: work(project, options, progress), done)

    def is_current(self, basis: Basis) -> bool:
        """Whether a result computed from `basis` still fits the project. If not, the user is told."""
        try:
            basis.check(self.document.project)
        except BayesDeskError as error:
            self.document.refused.emit(error)
            return False
        return True

    def show_progress(self, update: Update) -> None:
        """Called at each update from this page's own job."""

    def job_ended(self) -> None:
        """Called when this page's job ends, before any result is delivered."""

    def _progressed(self, update: Update) -> None:
        if self._job and self.document.lane.job is self._job:
            self.show_progress(update)

    def _job_changed(self) -> None:
        if self._job and self.document.lane.job is not self._job:
            self._job = None
            self.job_ended()
        self.invalidate()
