"""The default search on Gaussian columns, against FLOP with no restarts and penalty 2. Ours includes the fitting."""

import importlib.util
from functools import partial

import numpy as np

import bayesdesk as bd
from tests.benchmarks.harness import bound, compare, fastest
from tests.numeric import linear_network, skeleton, table

# Columns, mean number of neighbours, shape and rows. The search was tuned on other seeds.
GRAPHS = (
    (50, 4, "random", 1000), (50, 10, "random", 5000), (50, 6, "hubs", 1000), (100, 2, "random", 1000),
    (100, 6, "random", 1000), (100, 6, "hubs", 5000), (100, 4, "sinks", 1000), (150, 12, "random", 2000),
    (250, 4, "random", 1000), (250, 8, "random", 2000), (250, 4, "hubs", 1000),
)  # fmt: skip
SEEDS = (21, 22)


def flop_edges(columns):
    names, found = (
        list(columns),
        importlib.import_module("flopsearch").flop(np.column_stack([*columns.values()]), 2.0, restarts=0),
    )
    return {frozenset((names[a], names[b])) for a, b in np.argwhere(found)}


def measured(search, truth):
    """The time, and the missing and extra edges."""
    found = []
    return fastest(lambda: found.append(search()), budget=0.3), len(found[0] ^ truth)


def our_edges(data):
    return skeleton(bd.learn_structure(data))


def run():
    if not (has_flop := bool(importlib.util.find_spec("flopsearch"))):
        print("flopsearch is not installed, and is left out.")
    for ranges in (0, 4):
        bd.learn_structure(table(linear_network(30, 4, "random", 200, 0)[0], ranges))
    summed = np.zeros((2, 2))
    for count, degree, shape, rows in GRAPHS:
        results = np.zeros((2, 2))
        for columns, truth in (linear_network(count, degree, shape, rows, seed) for seed in SEEDS):
            results[0] += measured(partial(our_edges, table(columns, 0)), truth)
            results[1] += measured(partial(flop_edges, columns), truth) if has_flop else 0
        (ours, errors), (theirs, their_errors) = results / [len(SEEDS), 1]
        note = f"errors {errors:.0f}" + f", FLOP's {their_errors:.0f}" * has_flop
        compare(f"{count} × {rows:,}, {shape}, degree {degree}", ours, {"FLOP": theirs}, 3, note)
        summed += results
    compare("all of these", summed[0, 0], {"FLOP": summed[1, 0]}, 3)
    if has_flop:
        bound("summed skeleton errors, over FLOP's", summed[0, 1] / summed[1, 1], 1, "×")
    for count, ranges in ((1000, 0), (250, 4), (1000, 4)):
        columns, truth = linear_network(count, 4, "random", 2000, SEEDS[0])
        time, errors = measured(partial(our_edges, table(columns, ranges)), truth)
        title = f"{count:,} × 2,000, {'in ranges' if ranges else 'Gaussian'}"
        compare(title, time, {}, 0, f"errors {errors} in {len(truth):,} edges")
