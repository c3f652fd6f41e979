"""100 bootstrap runs of hill climbing on 20,000 rows. bnlearn gets two worker processes."""

from functools import partial

import bayesdesk as bd
from tests.benchmarks.harness import compare, fastest, has_bnlearn, r
from tests.benchmarks.search import read_in_r, simulated

RESAMPLE = 'boot.strength(d, R=100, algorithm="hc", cluster=workers)'


def run():
    for name in ("alarm", "child"):
        _, data, path = simulated(name, 20_000)
        bd.arc_confidence(data, 2)
        program = f"{read_in_r(path)}; workers <- parallel::makeForkCluster(2); cat(system.time({RESAMPLE})[3])"
        peer = float(r(program)[0]) if has_bnlearn() else None
        compare(name, fastest(partial(bd.arc_confidence, data, 100)), {"bnlearn": peer}, 25)
