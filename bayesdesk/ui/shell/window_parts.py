"""Puts the parts of a window together. This imports the engine, and so comes after the window is on the screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bayesdesk.ui.canvas.blanket_strip import BlanketStrip
from bayesdesk.ui.canvas.evidence_strip import EvidenceStrip
from bayesdesk.ui.canvas.minimap import Overview
from bayesdesk.ui.canvas.node_finder import Finder
from bayesdesk.ui.canvas.scene import NetworkScene
from bayesdesk.ui.canvas.view import Canvas
from bayesdesk.ui.commands import saving
from bayesdesk.ui.document.autosave import Autosave
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.document.live_beliefs import LiveBeliefs
from bayesdesk.ui.document.live_score import LiveScore
from bayesdesk.ui.jobs.lanes import Lane
from bayesdesk.ui.jobs.status_bar import JobStatus
from bayesdesk.ui.panels.common.panel import Workbench
from bayesdesk.ui.panels.workspace import VIEWS, Workspace
from bayesdesk.ui.shell.file_notes import Notes
from bayesdesk.ui.shell.menus import Menus
from bayesdesk.ui.shell.notice import Notice
from bayesdesk.ui.shell.recovery_offer import RecoveryOffer
from bayesdesk.ui.widgets.controls import column, holder

if TYPE_CHECKING:
    from bayesdesk.ui.shell.window import MainWindow


def assemble(window: MainWindow) -> None:
    document = window.document = Document(window)
    live = window.live = LiveBeliefs(document)
    score = window.score = LiveScore(document, live)
    canvas = window.canvas = Canvas(NetworkScene(document, live, score))
    window.finder, window.overview, window.blanket = Finder(canvas), Overview(canvas), BlanketStrip(canvas)
    window.autosave, window.offer, window.notes = Autosave(document), RecoveryOffer(window), Notes()
    window.menuBar().clear()
    window.menus = Menus(window)
    window.commands, window.strip = window.menus.actions, EvidenceStrip(document, live, canvas)
    bench = Workbench(document, live, score, canvas, window.commands, window.show_network, window.panel)
    network = holder(column(window.strip, window.blanket, canvas, spacing=0, grow=canvas))
    workspace = window.workspace = Workspace(bench, network, window.notes)
    window.pages.addWidget(workspace)
    window.body.insertWidget(0, window.offer)
    window.notices = (Notice(window.start_page), Notice(workspace.centre))
    for signal in (workspace.views.tabBarClicked, workspace.views.currentChanged):
        signal.connect(lambda at: window.show_view(VIEWS[max(at, 0)]))
    window.job_status = JobStatus(document.lane, document.writing)
    window.toolbar.addWidget(workspace.views)
    window.menus.fill_toolbar(window.toolbar)
    window.toolbar.addWidget(window.job_status)
    _connect(window, document)


def _connect(window: MainWindow, document: Document) -> None:
    def show_title() -> None:
        window.setWindowTitle(f"{document.title.replace('[*]', '[*][*]')}[*] – BayesDesk")
        window.setWindowModified(document.modified)

    def opened() -> None:
        for part in (window.notes, window.notices[1]):
            part.hide()
        window.show_network(fit=True)

    document.refused.connect(lambda error: window.notice.complain(error))
    document.told.connect(lambda text: window.notice.tell(text))
    document.warned.connect(lambda text: window.notice.warn(text))
    document.noted.connect(window.notes.show_notes)
    for signal in (document.changed, document.started):
        signal.connect(lambda *_: window.notice.expire())
    document.opened.connect(opened)
    document.saved.connect(lambda: window.notice.hide())  # it may tell of a save that failed
    for signal in (document.changed, document.opened, document.saved):
        signal.connect(lambda *_: show_title())
    show_title()


def take_apart(window: MainWindow) -> bool:
    """Unless the user wants to stay."""
    window.canvas.editor.finish()
    if not saving.may_leave(window):
        return False
    window.autosave.end()
    window.workspace.remember()
    for lane in window.findChildren(Lane):
        lane.discard()
    return True
