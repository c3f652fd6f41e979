"""Hill climbing under BIC from the empty graph, on simulated rows with shuffled columns. Reading is not timed."""

from functools import partial

import numpy as np

import bayesdesk as bd
from tests.benchmarks.harness import SCRATCH, agrum, compare, fastest, has_bnlearn, network, r, seconds

DATA = (
    ("alarm", 20_000), ("insurance", 20_000), ("hepar2", 20_000), ("win95pts", 20_000), ("andes", 20_000),
    ("pigs", 5000), ("alarm", 1_000_000), ("water", 20_000), ("barley", 20_000),
)  # fmt: skip


def agrum_time(path):
    learner = agrum().BNLearner(str(path))
    learner.useGreedyHillClimbing()
    learner.useScoreBIC()
    learner.useNoPrior()
    return seconds(learner.learnDAG)


def bnlearn_time(path):
    read = f'library(bnlearn); d <- read.csv("{path.as_posix()}", colClasses="factor")'
    time, score = r(f'{read}; t <- system.time(g <- hc(d, score="bic"))[3]; cat(t, sprintf("%f", -score(g, d)))')
    return float(time), float(score)


def run():
    for name, rows in DATA:
        columns = [
            each for each in bd.simulate(network(name), rows, seed=11).columns.values() if (each.counts > 0).sum() > 1
        ]
        order = np.random.default_rng(11).permutation(len(columns))
        bd.write_data(bd.Dataset([columns[at] for at in order], rows), path := SCRATCH / "rows.csv")
        data = bd.read_data(path)
        learn = partial(bd.learn_structure, data, method="hill-climb")
        note = f"BIC {bd.score(learn(), data):,.0f}"
        ours, peers = fastest(learn), {"pyAgrum": agrum() and agrum_time(path)}
        if has_bnlearn():
            peers["bnlearn"], score = bnlearn_time(path)
            note += f", bnlearn's {score:,.0f}"
        compare(f"{name}, {rows:,} rows", ours, peers, 25, note)
