"""Of the edges with a bootstrap confidence above 0.9, the share that are true: 2,000 rows, 30 resamples, 5 seeds."""

import bayesdesk as bd
from tests.benchmarks.harness import at_least, network
from tests.numeric import edges
from tests.reference import with_blanks


def run():
    for name in ("child", "insurance", "alarm"):
        truth = network(name)
        for share in (0, 0.05, 0.3):
            sure = []
            for seed in range(5):
                data = with_blanks(bd.simulate(truth, 2000, seed=seed), share, seed)
                arcs = bd.arc_confidence(data, 30, seed=seed).arcs
                sure += [edges([arc]) <= edges(truth.arcs) for arc, (strength, _) in arcs.items() if strength > 0.9]
            at_least(f"{name}, {share:.0%} blank: true of {len(sure)} edges", sum(sure) / len(sure), 0.9)
