"""What the benchmarks share: timing, the peers, and the printing of rows."""

import contextlib
import functools
import os
import platform
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import bayesdesk as bd
from tests import reference

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


def describe_machine():
    return f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"


def bif(name):
    return reference.unpacked(CORPUS / "networks" / f"{name}.bif.gz", SCRATCH)


def network(name):
    return bd.read_network(bif(name))


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def fastest(work, budget=2.0):
    """The best of as many runs as fit the budget, at most five."""
    times = [seconds(work)]
    while sum(times) < budget and len(times) < 5:
        times.append(seconds(work))
    return min(times)


@functools.cache
def agrum():
    with contextlib.suppress(ImportError):
        import pyagrum

        pyagrum.setNumberOfThreads(2)
        return pyagrum
    print("pyAgrum is not installed, and is left out.")


@functools.cache
def has_bnlearn():
    found = (
        shutil.which("Rscript")
        and not subprocess.run(["Rscript", "-e", "library(bnlearn)"], capture_output=True).returncode
    )
    if not found:
        print("bnlearn is not installed, or Rscript is not on the path, and it is left out.")
    return found


def r(program):
    return subprocess.run(["Rscript", "-e", program], capture_output=True, text=True, check=True).stdout.split()


def shown(time):
    return f"{time * 1000:.3g} ms" if time < 1 else f"{time:.3g} s"


def compare(title, ours, peers, target, note=""):
    """Times in seconds; a peer's is None if it was left out. The ratio is to the fastest peer."""
    peers = {name: time for name, time in peers.items() if time}
    line = f"{title:30} {shown(ours):>10}" + "".join(f"   {name} {shown(time):>9}" for name, time in peers.items())
    if peers:
        ratio = min(peers.values()) / ours
        line += f"   {ratio:6.1f}× (target {target}×: {'met' if ratio >= target else 'MISSED'})"
    print(line, note, flush=True)


def bound(title, value, most, unit=""):
    _judge(title, value, f"at most {most}", value <= most, unit)


def at_least(title, value, least, unit=""):
    _judge(title, value, f"at least {least}", value >= least, unit)


def _judge(title, value, target, met, unit):
    print(f"{title:58} {value:9.4g}{unit} (target {target}{unit}: {'met' if met else 'MISSED'})", flush=True)
