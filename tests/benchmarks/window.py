"""The window: start-up, a click's time to new bars, and frames while panning. It needs a display."""

import os
import subprocess
import sys
import time
from functools import partial
from statistics import median

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from bayesdesk.ui.shell.system_libraries import obstacle
from tests.benchmarks.harness import SCRATCH, bif, bound, seconds
from tests.display import application_in
from tests.user import User

# Each prints the time at which its window is first painted and, for ours, at which all of it is there.
WATCH = """
import os, time
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
class Watch(QObject):
    def eventFilter(self, part, event):
        if event.type() == QEvent.Type.Paint:
            part.removeEventFilter(self)
            QTimer.singleShot(0, lambda: print(time.time(), flush=True) or painted(part))
        return False
watch, show = Watch(), QMainWindow.show
QMainWindow.show = lambda window: window.installEventFilter(watch) or show(window)
"""
BARE = "import numpy; painted = lambda _: os._exit(0); a = QApplication([]); w = QMainWindow(); w.show(); a.exec()"
OURS = """
painted = lambda window: window.assemble_soon(lambda: print(time.time(), flush=True) or os._exit(0))
from bayesdesk.cli.main import main; main([])
"""


def start_up(program):
    started, homes = time.time(), dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(SCRATCH))
    printed = subprocess.run([sys.executable, "-c", WATCH + program], env=os.environ | homes, capture_output=True)
    return [float(each) - started for each in printed.stdout.split()]


def frame(user):
    user.canvas.viewport().repaint()


def click(user, name):
    user.observe(name, user.network.states(name)[0], wait=False)
    while user.window.live.pending:
        QApplication.processEvents()
    frame(user)


def pan(user):
    bar = user.canvas.horizontalScrollBar()
    bar.setValue(bar.value() + 1)
    frame(user)


def zoom_a_little(user):
    user.canvas.set_zoom(user.canvas.zoom * 1.001)
    frame(user)


def drag(user, card):
    user.scene.preview_positions({card.node.id: (card.x() + 1, card.y())})
    frame(user)


def milliseconds(work):
    return 1000 * median(seconds(work) for _ in range(30))


def run():
    if problem := obstacle():
        print(f"Left out. {problem}")
        return
    [bare], (painted, whole) = (np.median([start_up(each) for _ in range(9)], axis=0) for each in (BARE, OURS))
    bound(f"start-up, {painted:.2f} s (all of it {whole:.2f} s), over {bare:.2f} s", painted / bare, 1.5, "×")
    application_in(SCRATCH)
    user = User(pytest.MonkeyPatch())
    frames = {}
    for name in ("alarm", "hepar2", "munin"):
        user.drop(bif(name))
        card = user.card(node := user.network.names[5])
        for view, zoom in (("whole", None), ("close", 0.7)):
            user.canvas.fit_all()
            user.canvas.set_zoom(zoom or user.canvas.zoom)
            if zoom:
                user.canvas.centerOn(card)
            user.wait()
            for move in (pan, zoom_a_little, *[partial(drag, card=card)] * bool(zoom)):
                title = f"a frame of {getattr(move, '__name__', 'drag').split('_')[0]}, {view}"
                frames[name, title] = milliseconds(partial(move, user))
                if name == "munin":
                    bound(f"munin, {title}", frames[name, title], 33, " ms")
                    bound("  over alarm's", frames[name, title] / frames["alarm", title], 2, "×")
        if name != "munin":
            user.scene.preview_positions({})
            user.canvas.centerOn(card)
            bound(f"{name}, click to new bars", clicked := milliseconds(partial(click, user, node)), 33, " ms")
            bound("  over a plain repaint", clicked / milliseconds(partial(frame, user)), 2, "×")
    user.window.close()
