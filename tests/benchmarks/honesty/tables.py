"""Tables fitted on the true arcs: divergence from the truth as a share of Laplace's, and coverage of 95% intervals."""

import numpy as np

import bayesdesk as bd
from tests.benchmarks.harness import at_least, bound, network
from tests.calibration import covered, divergences
from tests.reference import with_blanks

NETWORKS = ("asia", "sachs", "child", "insurance", "alarm", "hepar2", "win95pts", "water", "andes")
SEEDS = range(100, 120)


def run():
    for name in NETWORKS:
        truth = network(name)
        for rows, blanks in ((500, 0), (1500, 0), (5000, 0), (500, 0.3), (5000, 0.3)):
            if blanks and name in ("water", "andes"):  # EM takes minutes there
                continue
            seeds = SEEDS[:10] if blanks else SEEDS
            samples = [with_blanks(bd.simulate(truth, rows, seed=seed), blanks, seed + 1000) for seed in seeds]
            fits, laplace = ([bd.learn_parameters(truth, data, prior) for data in samples] for prior in (None, 1.0))
            title = f"{name}, {rows:,} rows" + f", {blanks:.0%} blank" * bool(blanks)
            bound(f"{title}: divergence", divergences(truth, fits).sum() / divergences(truth, laplace).sum(), 0.8)
            ours, theirs = (100 * np.mean(covered(truth, each)) for each in (fits, laplace))
            at_least(f"{title}: covered (Laplace {theirs:.0f}%)", ours, 90, "%")
