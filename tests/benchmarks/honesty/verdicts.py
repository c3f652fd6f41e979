"""The convergence verdict over 20 seeds, each with its own evidence, on runs of every length with both samplers."""

import bayesdesk as bd
from tests.benchmarks.gibbs import NETWORKS, largest_error
from tests.benchmarks.harness import bound, network
from tests.reference import binary, simulated_evidence


def run():
    for name in (*NETWORKS, "copy"):
        net = binary(A=0.3, B=("A", [0, 1])) if name == "copy" else network(name)
        converged, close = [], []
        for seed in range(100, 120):
            evidence = {} if name == "copy" else simulated_evidence(net, seed)
            exact = bd.infer(net, evidence)
            defaults = [{}, {"seconds": 2}]
            others = [{"sweeps": n, "blocked": blocked} for n in (2000, 10_000, 40_000) for blocked in (True, False)]
            for options in defaults + others:
                beliefs = bd.gibbs(net, evidence, seed=seed, **options)
                error = largest_error(beliefs, exact)
                converged += [error] * beliefs.converged
                close += [beliefs.converged] * bool(options in defaults and error <= 0.01)
        bound(f"{name}: worst error of {len(converged)} called converged", max(converged), 0.02)
        bound(
            f"{name}: not called so, of {len(close)} close default runs", 100 - 100 * sum(close) / len(close), 10, "%"
        )
