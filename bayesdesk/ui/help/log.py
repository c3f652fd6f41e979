"""The log: unexpected exceptions, failed jobs and Qt's warnings. It holds messages and tracebacks, never variables."""

import atexit
import logging
import platform
import threading
from functools import cache
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QtMsgType, qInstallMessageHandler, qVersion

from bayesdesk.lazy import lazy_imports

with lazy_imports():
    from importlib.metadata import version

logger = logging.getLogger("bayesdesk")
_MOST_BYTES = 2**20


def log_file() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(folder) / "log" / "bayesdesk.log"


@cache
def start_log() -> None:
    """Warnings and faults go to the terminal too. A log that cannot be written does not stop the program."""
    logger.setLevel(logging.INFO)
    logger.addHandler(terminal := logging.StreamHandler())
    terminal.setLevel(logging.WARNING)
    try:
        log_file().parent.mkdir(0o700, parents=True, exist_ok=True)
        file = RotatingFileHandler(log_file(), "a", _MOST_BYTES, 2, "utf-8", errors="backslashreplace")
        file.setFormatter(logging.Formatter("{asctime} {levelname} {message}", style="{"))
        logger.addHandler(file)
    except OSError as error:
        logger.warning("The log cannot be written: %s", error)
    threading.excepthook = lambda fault: logger.error("Unexpected exception in a thread", exc_info=fault.exc_value)
    qInstallMessageHandler(_log_qt_message)
    atexit.register(qInstallMessageHandler, None)  # Qt outlives the interpreter
    threading.Thread(target=_log_versions, daemon=True).start()  # finding ours takes a while


def _log_versions() -> None:
    logger.info("BayesDesk %s, Qt %s, %s %s", version("bayesdesk"), qVersion(), platform.system(), platform.release())


def _log_qt_message(kind: QtMsgType, _: object, text: str) -> None:
    is_warning = kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg)
    logger.log(logging.WARNING if is_warning else logging.DEBUG, "Qt: %s", text)
