"""Greedy search that adds, removes or reverses one arc at a time (Heckerman, Geiger and Chickering 1995).

The gain of every move is kept, and only the families that a move changed are scored again.
"""

from typing import NamedTuple

import numpy as np

from bayesdesk.engine.kernels import kernel, kernel_calling
from bayesdesk.engine.learning import bit_counts, scores
from bayesdesk.engine.learning.bit_counts import BitData, Bits, toggle_gains
from bayesdesk.engine.learning.scores import Score
from bayesdesk.engine.model.arrays import Flags, Floats, Integers
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.engine.wording import counted

_SLICE_WORK = 3e7  # words counted between two looks at Stop
_ONE = np.uint64(1)


class Search(NamedTuple):
    """Square arrays are indexed [child, parent]. `bounds` holds, for each child, no less than its best legal gain.

    `allowed` marks the arcs that may be added or removed.
    `turns` is the order in which equally good moves are preferred, and `stale` marks families still to be scored.
    """

    arcs: Flags
    allowed: Flags
    turns: Integers
    most_parents: int
    gains: Floats
    bounds: Floats
    scores: Floats
    stale: Flags
    ancestors: Bits


def new_search(arcs: Flags, allowed: Flags, most_parents: int, generator: np.random.Generator) -> Search:
    """`arcs` is where the search starts, and it is changed in place."""
    count = len(arcs)
    search = Search(
        arcs, allowed, generator.permutation(count), most_parents, np.empty((count, count)), np.empty(count),
        np.zeros(count), np.ones(count, np.bool_), np.zeros((count, (count + 63) // 64), np.uint64),
    )  # fmt: skip
    _find_ancestors(search.arcs, search.ancestors)
    return search


def climb(search: Search, data: BitData, score: Score, progress: Progress) -> None:
    """Move until no move helps. The arcs form a network whenever `progress` is called."""
    while not _climb(search, data, score, _SLICE_WORK):
        if search.stale.sum() > 2:
            progress(Update("Scoring every pair of columns", 1 - search.stale.mean()))
        else:
            progress(Update(f"{counted(int(search.arcs.sum()), 'arc')}, score {search.scores.sum():,.1f}"))


@kernel
def _is_ancestor(ancestors: Bits, node: int, of: int) -> bool:
    return bool(ancestors[of, node >> 6] >> np.uint64(node & 63) & _ONE)


@kernel
def _inherit(ancestors: Bits, parent: int, child: int) -> None:
    for node in range(len(ancestors)):
        if node == child or _is_ancestor(ancestors, child, node):
            for word in range(ancestors.shape[1]):
                ancestors[node, word] |= ancestors[parent, word]
            ancestors[node, parent >> 6] |= _ONE << np.uint64(parent & 63)


@kernel
def _find_ancestors(arcs: Flags, ancestors: Bits) -> None:
    ancestors[:] = 0
    for child in range(len(arcs)):
        for parent in range(len(arcs)):
            if arcs[child, parent]:
                _inherit(ancestors, parent, child)


@kernel
def _best_move(search: Search, tolerance: float) -> tuple[int, int, bool]:
    """The child and parent of the arc to add or remove, and whether it is reversed instead; -1 if none helps."""
    arcs, gains, ancestors, bounds = search.arcs, search.gains, search.ancestors, search.bounds
    best, move = 0.0, (-1, -1, False)
    for child in search.turns:
        if bounds[child] <= best + tolerance:
            continue
        bounds[child] = -np.inf
        for parent in search.turns:
            gain, reverse = gains[child, parent], False
            if arcs[child, parent]:
                reverse = gains[parent, child] > tolerance
                for other in range(len(arcs) if reverse else 0):
                    reverse &= not (arcs[child, other] and _is_ancestor(ancestors, parent, other))
                gain += gains[parent, child] if reverse else 0.0
            elif gain <= 0 or _is_ancestor(ancestors, child, parent):
                continue
            bounds[child] = max(bounds[child], gain)
            if gain > best + tolerance:
                best, move = gain, (child, parent, reverse)
    return move


@kernel_calling(bit_counts, scores)
def _climb(search: Search, data: BitData, score: Score, work: float) -> bool:
    """Go on for about this much work, and return whether the top is reached."""
    arcs, gains, bounds, stale = search.arcs, search.gains, search.bounds, search.stale
    parents = np.empty(len(arcs), np.int64)
    while True:
        for child in range(len(arcs)):
            if stale[child]:
                if work < 0:
                    return False
                count, cells = 0, data.starts[child + 1] - data.starts[child]
                for parent in range(len(arcs)):
                    if arcs[child, parent]:
                        parents[count] = parent
                        count, cells = count + 1, cells * (data.starts[parent + 1] - data.starts[parent])
                search.scores[child] = toggle_gains(data, score, child, parents[:count], gains[child])
                for other in range(len(arcs)):
                    if not search.allowed[child, other] or (count >= search.most_parents and not arcs[child, other]):
                        gains[child, other] = -np.inf
                    if other == child or arcs[other, child]:
                        bounds[other] = np.inf  # reversing an arc out of this node gains something else now
                stale[child] = False
                work -= cells * data.bits.size + len(arcs) * 100
        # Gains that differ by rounding alone count as equal, so that every machine makes the same moves.
        child, parent, reverse = _best_move(search, 1e-9 + 1e-11 * abs(search.scores.sum()))
        if child < 0:
            return True
        arcs[child, parent], arcs[parent, child] = not arcs[child, parent], reverse
        stale[child], stale[parent] = True, reverse
        if arcs[child, parent]:
            _inherit(search.ancestors, parent, child)
        else:
            _find_ancestors(arcs, search.ancestors)
            bounds[:] = np.inf
