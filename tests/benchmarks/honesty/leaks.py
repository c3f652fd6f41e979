"""Ten-fold accuracy on 500 rows of noise with whole weights from 50 to 500, over 20 seeds. A coin gets 0.5."""

import numpy as np

import bayesdesk as bd
from tests.benchmarks.harness import bound
from tests.reference import coins, weighted


def run():
    samples = [
        weighted(coins(30, 500, seed), np.random.default_rng([seed, 1]).integers(50, 501, 500)) for seed in range(20)
    ]
    for kind in ("naive", "tan", "spode", "aode", "kdb"):
        accuracies = [bd.cross_validate(data, "c0", kind, seed=seed).accuracy for seed, data in enumerate(samples)]
        bound(f"{kind}: mean accuracy", np.mean(accuracies), 0.52)
        bound(f"{kind}: highest accuracy", max(accuracies), 0.6)
