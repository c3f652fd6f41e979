"""One iteration of EM on 5,000 rows with a fifth of the cells blank. Ours includes matching the data and planning."""

from functools import partial

import bayesdesk as bd
from tests.benchmarks.harness import SCRATCH, agrum, bif, compare, fastest, network, seconds
from tests.reference import with_blanks


def agrum_time(name, data):
    rows = zip(*map(data.values, data.names))
    lines = [",".join(data.names), *(",".join(value or "?" for value in row) for row in rows)]
    (path := SCRATCH / "blanks.csv").write_text("\n".join(lines) + "\n")
    model = agrum().loadBN(str(bif(name)))
    learner = agrum().BNLearner(str(path), model, ["?"])
    learner.useSmoothingPrior(1)
    learner.useEM(1e-9)
    learner.EMsetMaxIter(2)
    return seconds(partial(learner.learnParameters, model.dag())) / learner.EMnbrIterations()


def run():
    for name in ("alarm", "insurance"):
        net = network(name)
        data = with_blanks(bd.simulate(net, 5000, seed=31), 0.2, seed=31)
        iterate = partial(bd.learn_parameters, net, data, iterations=1, restarts=1)
        iterate()
        compare(name, fastest(iterate), {"pyAgrum": agrum() and agrum_time(name, data)}, 200)
