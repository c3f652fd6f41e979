"""Times work in the window, with the longest pause of its event loop meanwhile."""

import threading
import time
from contextlib import contextmanager
from itertools import pairwise

import pytest
from PySide6.QtCore import Qt, QTimer

from bayesdesk.ui.shell.warm_up import warm_up
from bayesdesk.ui.widgets import dialogs
from tests.benchmarks.harness import SCRATCH, bound, shown
from tests.display import application_in
from tests.user import User

MOST_STALL = 100  # ms


@contextmanager
def window_user(warm=True):
    application_in(SCRATCH)
    with pytest.MonkeyPatch.context() as patch:
        user = User(patch)
        patch.setattr(dialogs, "ask", lambda _, __, buttons: buttons & (dialogs.Button.Discard | dialogs.Button.Yes))
        if warm:
            warm_up(user.window.live)
            user.until(lambda: threading.active_count() == 1)
        yield user
        user.window.close()


@contextmanager
def watched(user, title):
    """The block, and all the work that it starts. A refusal is printed too."""
    beats = [time.perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=lambda: beats.append(time.perf_counter()))
    timer.start()
    yield
    user.wait()
    timer.stop()
    beats.append(time.perf_counter())
    stall = max(later - earlier for earlier, later in pairwise(beats))
    bound(f"{title} ({shown(beats[-1] - beats[0])}), stall", round(1000 * stall), MOST_STALL, " ms")
    if user.window.notice.property("problem") and user.message:
        print("   ", user.message[:150])
