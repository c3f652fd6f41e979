import json
import subprocess
import sys

_PROGRAM = """
import json, os, sys
from PySide6.QtWidgets import QApplication
from bayesdesk.ui.shell import app

def report():
    heavy = ("numpy", "numpy.random", "numba", "pyarrow", "pyqtgraph", "networkx")
    print(json.dumps([name for name in heavy if name in sys.modules]), flush=True)

app.prepare(application := QApplication([]))
window = app.MainWindow(later=True)
report()
window.assemble_soon(lambda: report() or os._exit(0))
application.exec()
"""


def test_the_start_page_waits_for_no_library_and_the_window_for_numpy_alone():
    printed = subprocess.run([sys.executable, "-c", _PROGRAM], capture_output=True, text=True, timeout=120)
    assert [json.loads(line) for line in printed.stdout.splitlines()] == [[], ["numpy"]], printed.stderr
