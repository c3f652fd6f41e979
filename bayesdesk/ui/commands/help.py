"""The Help menu."""

from PySide6.QtWidgets import QMessageBox

from bayesdesk.ui.commands.context import Context
from bayesdesk.ui.help.manual import Manual


def manual(context: Context) -> None:
    shown = context.parent.findChild(Manual) or Manual(context.parent)
    shown.show()
    shown.activateWindow()


def about(context: Context) -> None:
    from importlib.metadata import version

    text = f"BayesDesk {version('bayesdesk')}\n\nA desktop editor for Bayesian networks. It uses Qt, under the LGPL."
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About BayesDesk", text, parent=context.parent)
    box.setIconPixmap(context.parent.windowIcon().pixmap(56, 56))
    box.finished.connect(box.deleteLater)
    box.open()
