"""Uses an installed BayesDesk as a new user would: the command, and then an example in a real window."""

import subprocess
import sys
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

import bayesdesk
from bayesdesk.ui import app
from bayesdesk.ui.examples import EXAMPLES
from bayesdesk.ui.window import MainWindow

assert Path(bayesdesk.__file__).is_relative_to(sys.prefix), "this is the checkout, not the wheel"
command = Path(sys.executable).with_name("bayesdesk")
subprocess.run([command, "learn", EXAMPLES[-1].path, "-o", "learned.bif"], check=True)
subprocess.run([command, "query", "learned.bif", "-e", "Late=yes", "-t", "Mood"], check=True)

application = QApplication([])
assert application.platformName() == "xcb"
app.prepare(application)
window = MainWindow()
window.show()
window.start_page.tiles["Sprinkler"].click()
while window.document.lane.busy or window.live.pending:
    application.processEvents()
    time.sleep(0.01)
assert abs(window.live.computed["Wet"][0] - 0.6471) < 1e-9
window.close()
print("The installed wheel works.")
