"""Reading data and BIF files, and the memory that ten million rows take to load and learn from."""

import subprocess
import sys
from functools import partial

import bayesdesk as bd
from tests.benchmarks.harness import SCRATCH, agrum, bif, bound, compare, fastest, network

PEAK = """
import resource, sys, bayesdesk as bd
bd.learn_structure(bd.read_data(sys.argv[1]))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20))
"""


def run():
    path = SCRATCH / "rows.csv"
    for name, rows in (("alarm", 1_000_000), ("hepar2", 300_000)):
        bd.write_data(bd.simulate(network(name), rows, seed=41), path)
        peer = agrum() and fastest(partial(agrum().BNLearner, str(path)), budget=6)
        compare(f"{rows:,} rows of {name}", fastest(partial(bd.read_data, path), budget=6), {"pyAgrum": peer}, 2)
    for name in ("munin", "diabetes", "mildew", "link"):
        file = str(bif(name))
        peer = agrum() and fastest(partial(agrum().loadBN, file))
        compare(f"{name}.bif", fastest(partial(bd.read_network, file)), {"pyAgrum": peer}, 1)
    if sys.platform != "win32":
        bd.write_data(bd.simulate(network("alarm"), 10_000_000, seed=42), path)
        peak = subprocess.run([sys.executable, "-c", PEAK, path], capture_output=True, text=True, check=True).stdout
        bound("ten million rows of alarm, peak memory", float(peak), 4, " GB")
