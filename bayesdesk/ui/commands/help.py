"""The Help menu. Each dialog is imported when it is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

if TYPE_CHECKING:
    from bayesdesk.ui.shell.window import MainWindow


def manual(window: MainWindow) -> None:
    from bayesdesk.ui.help.manual import Manual

    shown = window.findChild(Manual) or Manual(window)
    shown.show()
    shown.activateWindow()


def palette(window: MainWindow, only_shortcuts: bool = False) -> None:
    from bayesdesk.ui.shell.command_palette import Palette

    Palette(window, only_shortcuts).open()


def about(window: MainWindow) -> None:
    from importlib.metadata import version

    text = f"BayesDesk {version('bayesdesk')}\n\nA desktop editor for Bayesian networks. It uses Qt, under the LGPL."
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About BayesDesk", text, parent=window)
    box.setIconPixmap(window.windowIcon().pixmap(56, 56))
    box.finished.connect(box.deleteLater)
    box.open()
