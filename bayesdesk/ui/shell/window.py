"""A window. It imports next to nothing, so that the first one is on the screen before the engine is loaded."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QStackedWidget, QToolBar

from bayesdesk.ui.help.examples import Example
from bayesdesk.ui.shell.start_page import StartPage
from bayesdesk.ui.widgets.controls import column, holder

if TYPE_CHECKING:
    from bayesdesk.ui.canvas.blanket_strip import BlanketStrip
    from bayesdesk.ui.canvas.evidence_strip import EvidenceStrip
    from bayesdesk.ui.canvas.minimap import Overview
    from bayesdesk.ui.canvas.node_finder import Finder
    from bayesdesk.ui.canvas.view import Canvas
    from bayesdesk.ui.document.autosave import Autosave
    from bayesdesk.ui.document.document import Document
    from bayesdesk.ui.document.live_beliefs import LiveBeliefs
    from bayesdesk.ui.document.live_score import LiveScore
    from bayesdesk.ui.jobs.status_bar import JobStatus
    from bayesdesk.ui.panels.workspace import Workspace
    from bayesdesk.ui.shell.file_notes import Notes
    from bayesdesk.ui.shell.menus import Menus
    from bayesdesk.ui.shell.notice import Notice
    from bayesdesk.ui.shell.recovery_offer import RecoveryOffer

_ASSEMBLY = "bayesdesk.ui.shell.window_parts"
_TOOLBAR_HEIGHT = 42


class MainWindow(QMainWindow):
    opened_windows: ClassVar[list[MainWindow]] = []

    # What `assemble` adds.
    document: Document
    live: LiveBeliefs
    score: LiveScore
    canvas: Canvas
    finder: Finder
    overview: Overview
    blanket: BlanketStrip
    strip: EvidenceStrip
    workspace: Workspace
    autosave: Autosave
    offer: RecoveryOffer
    notes: Notes
    notices: tuple[Notice, Notice]
    menus: Menus
    commands: Mapping[str, QAction]
    job_status: JobStatus

    def __init__(self, later: bool = False) -> None:
        """With `later` it has only its start page, until `assemble_soon` is done or the user does anything."""
        super().__init__()
        self.setWindowTitle("BayesDesk")
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._loader: threading.Thread | None = None
        self.start_page, self.pages = StartPage(self._start, self._open_example, self.open_file), QStackedWidget()
        self.pages.addWidget(self.start_page)
        self.body = column(self.pages, spacing=0, grow=self.pages)
        self.setCentralWidget(holder(self.body))
        self.menuBar().addMenu("&File")  # this and the empty toolbar keep the page from jumping later
        self.toolbar = QToolBar("Tools", movable=False, iconSize=QSize(18, 18))
        self.toolbar.setMinimumHeight(_TOOLBAR_HEIGHT)
        self.toolbar.toggleViewAction().setVisible(False)
        self.addToolBar(self.toolbar)
        self.resize(QSize(1366, 820).boundedTo(self.screen().availableSize()))
        if self.height() == self.screen().availableSize().height():  # no room is left for the frame
            self.setWindowState(Qt.WindowState.WindowMaximized)
        if not self.opened_windows:  # a second window must not cover the first exactly
            self.restoreGeometry(QSettings().value("layout/window", QByteArray()))  # type: ignore[arg-type]
        if not later:
            self.assemble()

    def assemble(self) -> ModuleType:
        if self._loader:
            self._loader.join()
        assembly = import_module(_ASSEMBLY)
        if not hasattr(self, "document"):
            self.opened_windows.append(self)
            assembly.assemble(self)
        return assembly

    def assemble_soon(self, then: Callable[[], object]) -> None:
        """The imports run on a thread, so that the window goes on answering."""
        if self._loader is None:
            self._loader = threading.Thread(target=import_module, args=[_ASSEMBLY], daemon=True)
            self._loader.start()
        if self._loader.is_alive():
            QTimer.singleShot(10, self, lambda: self.assemble_soon(then))
        else:
            self.assemble()
            then()

    @property
    def notice(self) -> Notice:
        return self.notices[self.pages.currentIndex()]

    @property
    def table(self) -> Any:
        return self.workspace.part("Table")

    def panel(self, name: str) -> Any:
        """Bring a bottom panel to the front."""
        self.pages.setCurrentWidget(self.workspace)
        return self.workspace.show_panel(name)

    def show_view(self, name: str) -> None:
        self.pages.setCurrentWidget(self.workspace)
        self.workspace.show_view(name)

    def show_network(self, fit: bool = False) -> None:
        self.show_view("Network")
        self.canvas.setFocus()
        if fit:
            self.canvas.present()

    def show_data(self) -> None:
        """Unless it was brought in for the classifiers."""
        if self.workspace.view != "Classifiers":
            self.show_view("Data")
            self.panel("Learning")

    def find_node(self) -> None:
        self.show_network()
        self.finder.begin()

    def open_file(self, path: Path, example: str = "") -> None:
        self.assemble()
        from bayesdesk.ui.commands import opening

        opening.open_file(self, path, example)

    def commit_typing(self) -> None:
        """Text that is still being typed counts before a command acts."""
        if isinstance(field := self.focusWidget(), QLineEdit) and field.isModified():
            field.clearFocus()

    def another(self) -> MainWindow:
        return type(self)()

    def close_all(self) -> None:
        QApplication.closeAllWindows()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.acceptProposedAction()
        for at, path in enumerate(paths[:8]):
            window = self.another() if at else self
            window.show()
            window.open_file(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        assembly = self.assemble()
        if self in self.opened_windows and not assembly.take_apart(self):
            event.ignore()
        elif self in self.opened_windows:
            QSettings().setValue("layout/window", self.saveGeometry())
            self.opened_windows.remove(self)

    def _start(self, command: str) -> None:
        self.assemble()
        self.commands[command].trigger()

    def _open_example(self, example: Example) -> None:
        self.open_file(example.path, example.title)
