"""Arcs that the default search invents: among coins, and among numbers in ranges, alone or with categories."""

from collections import Counter

import numpy as np

import bayesdesk as bd
from tests.benchmarks.harness import at_least, bound
from tests.numeric import edges, linear_network, skeleton, table, triples
from tests.reference import coins

SEEDS = range(100, 120)


def run():
    arcs = [len(bd.learn_structure(coins(200, 300, seed)).arcs) for seed in SEEDS[:10]]
    bound("200 coins, 300 rows: most arcs in 10 seeds", max(arcs), 5)
    for rows in (500, 5000):
        right = Counter()
        for seed in SEEDS:
            for name, (columns, truth) in triples(rows, seed).items():
                right[name] += edges(bd.learn_structure(table(columns)).arcs) == truth
        for name, count in right.items():
            at_least(f"{name}, {rows:,} rows: right in", 100 * count / len(SEEDS), 90, "%")
    shares = []
    for seed in SEEDS[:5]:
        columns, truth = linear_network(30, 3, "random", 2000, seed)
        found = skeleton(bd.learn_structure(table(columns)))
        shares.append(100 * len(found - truth) / len(found))
    bound("30 numbers in ranges, 2,000 rows: false arcs", np.mean(shares), 5, "%")
