"""How far learned networks are from the one that made their data, and whether their intervals hold it."""

import numpy as np

import bayesdesk as bd
from bayesdesk.engine.inference.exact.posteriors import ExactInference
from bayesdesk.engine.inference.factors import Factors


def divergences(truth, fits):
    """The Kullback-Leibler divergence of each network's joint distribution from the true one. The arcs are the same."""
    factors = Factors(truth)
    masses = ExactInference().cell_posteriors(factors, {})
    seen = masses > 0
    return np.array([masses[seen] @ np.log(factors.flat_tables[seen] / Factors(fit).flat_tables[seen]) for fit in fits])


def covered(truth, fits, questions=2, draws=200):
    """Whether the true belief is in its 95% interval, for every state under two findings from a simulated case.

    Beliefs within 0.001 of certainty are left out, since no draw is ever exactly certain.
    """
    hits = []
    for number, fit in enumerate(fits):
        cases, generator = bd.simulate(truth, questions, seed=7000 + number), np.random.default_rng(number)
        for row in range(questions):
            evidence = {name: cases.values(name)[row] for name in generator.permutation(truth.names)[:2].tolist()}
            beliefs, intervals = bd.infer(truth, evidence), bd.credible_intervals(fit, evidence, draws=draws)
            for name in truth.names:
                belief, (low, high) = beliefs[name], intervals[name]
                hits += ((low <= belief) & (belief <= high))[np.abs(belief - 0.5) < 0.499].tolist()
    return hits
