"""The score of a family and the gain of every change to it, computed once and kept in a table of fixed size."""

from typing import NamedTuple

import numpy as np

from bayesdesk.engine.kernels import kernel_calling
from bayesdesk.engine.learning import scores
from bayesdesk.engine.learning.scores import Score
from bayesdesk.engine.learning.search import bit_counts, gaussian_gains
from bayesdesk.engine.learning.search.bit_counts import BitData, Bits
from bayesdesk.engine.learning.search.gaussian_gains import NumberData
from bayesdesk.engine.model.arrays import Flags, Floats, Integers

CALLEES = (bit_counts, gaussian_gains, scores)
_MEMORY = 2**28


class Scorer(NamedTuple):
    """`allowed[child, parent]` marks the arcs that may be added or removed. `work` counts effort, not time.

    A family's key is the XOR of its members' `codes` (Zobrist 1970), and its low bits pick an entry of `slots`. Slots
    are `filled` in turn, so that a short search touches little memory.
    """

    data: BitData
    numbers: NumberData
    score: Score
    allowed: Flags
    most_parents: int
    codes: Bits
    slots: Integers
    filled: Integers
    keys: Bits
    scores: Floats
    gains: Floats
    work: Floats


def new_scorer(data: BitData, numbers: NumberData, score: Score, allowed: Flags, most_parents: int) -> Scorer:
    count = len(allowed)
    slots = 1 << min((_MEMORY // (8 * count)).bit_length() - 1, (64 * count * count).bit_length(), 17)
    codes = np.random.default_rng(0).integers(1, 2**64, (2, count), np.uint64)
    return Scorer(
        data, numbers, score, allowed, most_parents, codes, np.zeros(2 * slots, np.int32), np.zeros(1, np.int64),
        np.zeros(slots, np.uint64), np.empty(slots), np.empty((slots, count)), np.zeros(1),
    )  # fmt: skip


@kernel_calling(*CALLEES)
def family(scorer: Scorer, child: int, parents: Flags) -> int:
    """The slot that holds this family's score and gains, until the next call."""
    key, codes = scorer.codes[0, child], scorer.codes[1]
    for variable in range(len(parents)):
        key ^= codes[variable] * np.uint64(parents[variable])
    entry = key & np.uint64(len(scorer.slots) - 1)
    slot = int(scorer.slots[entry])
    scorer.work[0] += 4 * len(parents) + 300
    if scorer.keys[slot] == key:
        return slot
    slot = scorer.slots[entry] = scorer.filled[0] % len(scorer.keys)
    scorer.filled[0] += 1
    data, gains, members = scorer.data, scorer.gains[slot], np.flatnonzero(parents)
    if scorer.numbers.lines[child] >= 0:
        scorer.scores[slot] = gaussian_gains.gaussian_gains(
            scorer.numbers, data.starts, data.rows, data.weights, scorer.score.penalty, child, parents, gains
        )
        scorer.work[0] += 12 * data.rows.size * (2 + len(members))
    else:
        scorer.scores[slot] = bit_counts.toggle_gains(data, scorer.score, child, members, gains)
        cells = data.starts[child + 1] - data.starts[child]
        for parent in members:
            cells *= data.starts[parent + 1] - data.starts[parent]
        by_bits = cells * data.bits.shape[1] * (len(data.bits) - len(parents)) if not len(data.weights) else np.inf
        scorer.work[0] += min(by_bits, 2.5 * data.rows.size) + 8 * cells * len(data.bits) + 5000
    arc_cost = scorer.score.arc_cost
    scorer.scores[slot] += arc_cost * len(members)
    for variable in range(len(parents)):
        gains[variable] += arc_cost if parents[variable] else -arc_cost
        if not scorer.allowed[child, variable] or (len(members) >= scorer.most_parents and not parents[variable]):
            gains[variable] = -np.inf
    scorer.keys[slot] = key
    return slot


def family_gains(scorer: Scorer, child: int, parents: Flags) -> Floats:
    return scorer.gains[family(scorer, child, parents)].copy()


def total_score(scorer: Scorer, arcs: Flags) -> float:
    return sum(float(scorer.scores[family(scorer, child, parents)]) for child, parents in enumerate(arcs))
