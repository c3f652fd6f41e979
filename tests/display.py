"""An application for driving the window, which leaves the user's own settings alone."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from bayesdesk.ui.shell import app


def application_in(folder):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    application = QApplication.instance() or QApplication([])
    if application.applicationName() != "BayesDesk":
        app.prepare(application)
    return application
