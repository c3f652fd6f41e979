"""False edges from data with blanks: chains with a blank middle over 10 seeds, and half-blank alarm over 5."""

import numpy as np

import bayesdesk as bd
from tests.benchmarks.harness import at_least, bound, network
from tests.graphs import CHAIN, copying_chain, number_chain
from tests.numeric import edges
from tests.reference import with_blanks

CHAINS = {
    "copies, B 50% blank": lambda seed: copying_chain((0.5, 0.5), seed),
    "copies, B 15% or 45% blank by A": lambda seed: copying_chain((0.15, 0.45), seed),
    **{
        f"{kind} numbers, B 33% blank": lambda seed, kind=kind: number_chain(kind, seed, 1 / 3)
        for kind in ("gaussian", "straight", "skewed", "curved")
    },
}


def run():
    for title, made in CHAINS.items():
        samples = list(enumerate(map(made, range(10))))
        right = sum(edges(bd.learn_structure(data, seed=seed).arcs) == CHAIN for seed, data in samples)
        at_least(f"{title}: chains found", right, 9)
        found = (bd.arc_confidence(data, 10, seed=seed).arcs for seed, data in samples)
        false = [sum(strength for arc, (strength, _) in arcs.items() if "B" not in arc) for arcs in found]
        bound(f"{title}: mean confidence in A–C", np.mean(false), 0.1)
    truth = network("alarm")
    true = edges(truth.arcs)
    for seed in range(5):
        data = with_blanks(bd.simulate(truth, 5000, seed=seed), 0.5, seed)
        learned = edges(bd.learn_structure(data, seed=seed).arcs)
        bound(f"alarm, seed {seed}: false edges", len(learned - true), 5)
        at_least(f"alarm, seed {seed}: true edges of {len(true)}", len(learned & true), 36)
        sure = edges(
            arc for arc, (strength, _) in bd.arc_confidence(data, 30, seed=seed).arcs.items() if strength > 0.9
        )
        bound(f"alarm, seed {seed}: false of {len(sure)} with confidence above 0.9", len(sure - true), 2)
