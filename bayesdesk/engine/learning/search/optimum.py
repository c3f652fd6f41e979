"""The best network there is, by dynamic programming over sets of nodes (Silander and Myllymäki 2006).

A family's score is a term of its parents' counts less a term of all its members', so each set is counted once.
"""

import numpy as np

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.kernels import kernel, kernel_calling
from bayesdesk.engine.learning import scores
from bayesdesk.engine.learning.scores import count_term
from bayesdesk.engine.learning.search.bit_counts import MAX_FAMILY_CELLS
from bayesdesk.engine.learning.search.hill_climbing import hill_climb
from bayesdesk.engine.learning.search.run import Run
from bayesdesk.engine.model.arrays import Flags, Floats, Integers
from bayesdesk.engine.seeds import thread_pool

MAX_EXACT = 21
_QUICK_WORK = 6e7
_SLICE_WORK = 1e7


def is_quick(run: Run) -> bool:
    cases, count = run.problem.cases, len(run.problem.nodes)
    rows = min(len(cases), np.prod(run.problem.sizes, dtype=np.float64))
    return not len(cases.numbers) and count <= 16 and len(cases) <= 200_000 and 2**count * rows <= _QUICK_WORK


def optimum(run: Run) -> Flags:
    problem, count = run.problem, len(run.problem.nodes)
    problem.need_states("The exact search")
    if count > MAX_EXACT:
        raise BayesDeskError(f"The exact search takes at most {MAX_EXACT} columns, and there are {count}. Use auto.")
    hill_climb(run)  # so that Stop has something to keep
    sets, bits = np.arange(2**count), 1 << np.arange(count)
    cells, members = np.ones(1), np.bitwise_count(sets).astype(np.float64)
    for size in problem.sizes:
        cells = np.concatenate([cells, cells * size])
    # Under K2 a row's prior is the child's number of states, so the parents' term is needed for each such number.
    factors = sorted({1, *problem.sizes}) if problem.score.cell_prior else [1]
    terms = _terms(run, cells, factors)

    def family_scores(child: int) -> Floats:
        size, needed = problem.sizes[child], bits[problem.required[child]].sum()
        local = terms[factors.index(size) if len(factors) > 1 else 0] - terms[0, sets | bits[child]]
        legal = (sets & needed == needed) & (sets & ~(bits[problem.allowed[child]].sum() | needed) == 0)
        legal &= (members <= problem.most_parents) & ~np.isnan(local)
        local += problem.score.penalty * cells * (size - 1) + problem.score.arc_cost * members
        return np.where(legal, local, np.inf)

    within = np.empty((count, 2**count))  # each child's best score with parents from within each set
    for child, best in enumerate(within):
        run.report("Choosing each node's best parents", child / count)
        best[:] = family_scores(child)
        for bit in bits:
            halves = best.reshape(-1, 2, bit)
            np.minimum(halves[:, 1], halves[:, 0], out=halves[:, 1])
    sinks, arcs, left = _best_sinks(within), np.zeros((count, count), np.bool_), 2**count - 1
    while left:
        child = sinks[left]
        parents = left = left ^ bits[child]
        for bit in bits:
            parents &= ~bit if within[child, parents & ~bit] <= within[child, left] else -1
        arcs[child] = parents & bits > 0
    run.reach(arcs)
    run.optimal = True
    return arcs


def _terms(run: Run, cells: Floats, factors: list[int]) -> Floats:
    """For each prior factor and each set, the sum of its counts' terms; NaN where no good family holds the set."""
    problem, score = run.problem, run.problem.score
    rows, kinds = np.unique(problem.cases.codes.T, axis=0, return_inverse=True)
    codes, weights = np.array(rows.T, np.int32, order="C"), np.bincount(kinds, problem.cases.weights).astype(np.float64)
    # A family whose penalty alone passes the worst misfit cannot beat its required parents alone.
    smallest = max(cells[(1 << np.flatnonzero(row)).sum()] * size for row, size in zip(problem.required, problem.sizes))
    worst = weights.sum() * np.log(max(problem.sizes)) + score.penalty * smallest
    most_cells = max(min(MAX_FAMILY_CELLS, 2 * worst / score.penalty if score.penalty else np.inf), smallest)
    wanted = (cells <= most_cells) & (np.bitwise_count(np.arange(len(cells))) <= problem.most_parents + 1)
    priors = np.outer(factors, np.full(len(cells), score.cell_prior)) + score.table_prior / cells
    terms, sizes = np.full(priors.shape, np.nan), np.array(problem.sizes)
    length = min(2 ** max(int(np.log2(_SLICE_WORK / len(weights))), 2), len(cells))

    def count_from(first: int) -> None:
        run.report("Counting every set of columns", first / len(cells))
        _count_sets(codes, sizes, weights, first, length, wanted, priors, terms)

    with thread_pool() as pool:
        list(pool.map(count_from, range(0, len(cells), length)))
    return terms


@kernel_calling(scores)
def _count_sets(
    codes: Integers, sizes: Integers, weights: Floats, first: int, length: int, wanted: Flags, priors: Floats,
    terms: Floats,
) -> None:  # fmt: skip
    """A set's groups of rows refine those of the set without its lowest member, which are kept level by level."""
    count, rows = codes.shape
    groups, group_counts = np.zeros((count + 1, rows), np.uint32), np.ones(count + 1, np.int64)
    held, totals = np.zeros(count + 1, np.int64), np.empty(rows)
    numbers = np.empty(min(rows * sizes.max(), 2**26), np.int32)
    for members in range(first, first + length):
        if not wanted[members]:
            continue
        level, part = 0, 0
        for variable in range(count - 1, -1, -1):
            if members >> variable & 1:
                level, part = level + 1, part | 1 << variable
                if held[level] != part:
                    size, found, coarse, fine, column = (
                        np.uint32(sizes[variable]),
                        0,
                        groups[level - 1],
                        groups[level],
                        codes[variable],
                    )
                    numbers[: group_counts[level - 1] * size] = -1
                    for row in range(rows):
                        cell = coarse[row] * size + np.uint32(column[row])
                        if numbers[cell] < 0:
                            numbers[cell], found = found, found + 1
                        fine[row] = numbers[cell]
                    held[level], group_counts[level] = part, found
        totals[: group_counts[level]] = 0
        for row in range(rows):
            totals[groups[level, row]] += weights[row]
        for kind in range(len(terms)):
            term, single = 0.0, count_term(1.0, priors[kind, members])
            for total in totals[: group_counts[level]]:
                term += single if total == 1 else count_term(total, priors[kind, members])
            terms[kind, members] = term


@kernel
def _best_sinks(within: Floats) -> Integers:
    """For each set, the node that comes last in its best network."""
    best, sinks = np.zeros(within.shape[1]), np.zeros(within.shape[1], np.int64)
    for members in range(1, len(best)):
        best[members] = np.inf
        for node in range(len(within)):
            rest = members ^ 1 << node
            if members >> node & 1 and best[rest] + within[node, rest] < best[members]:
                best[members], sinks[members] = best[rest] + within[node, rest], node
    return sinks
