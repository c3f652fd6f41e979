"""Cut points for a column of numbers. A cut falls between two different values, on as round a number as fits."""

import math

import numpy as np

from bayesdesk.engine.model.arrays import Floats, Integers
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

DEFAULT_BINS = 3
MAX_BINS = 100


def check_bins(bins: int) -> None:
    if not 2 <= bins <= MAX_BINS:
        raise BayesDeskError(tr("The number of ranges must be from 2 to {limit}.", limit=MAX_BINS))


def supported_bins(cases: float) -> int:
    """As many ranges as leave a few cases in each cell of a table over four such columns, and as fit on a card."""
    return 2 if cases < 12 else min(max(round((cases / 5) ** 0.25), DEFAULT_BINS), 8)


def round_between(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and not above `high`, near their middle."""
    for digits in range(-math.ceil(math.log10(max(abs(low), abs(high)))), 330):
        for candidate in (round((low + high) / 2, digits), round(high, digits)):
            if low < candidate <= high:
                return float(candidate) + 0.0
    return high


def quantile_cuts(values: Floats, bins: int = DEFAULT_BINS, weights: Floats | None = None) -> tuple[float, ...]:
    """Equal-frequency cuts. Equal values stay together, and no range is empty."""
    check_bins(bins)
    known = ~np.isnan(values) & (True if weights is None else weights > 0)
    distinct, counts = np.unique(values[known], return_counts=True)
    below = np.cumsum(counts if weights is None else np.bincount(distinct.searchsorted(values[known]), weights[known]))
    cuts, start = [], 0
    for left in range(bins, 1, -1):
        if start >= len(distinct) - 1:
            break
        # What a crowded value leaves over is shared among the ranges still to come.
        used = below[start - 1] if start else 0
        gap = start + int(np.abs(below[start:-1] - used - (below[-1] - used) / left).argmin())
        cuts.append(round_between(float(distinct[gap]), float(distinct[gap + 1])))
        start = gap + 1
    if len(cuts) < min(bins, len(distinct)) - 1 and cuts:
        rest, weights = values[values < cuts[0]], None if weights is None else weights[values < cuts[0]]
        return (*quantile_cuts(rest, bins - len(cuts), weights), *cuts) if len(np.unique(rest)) > 1 else tuple(cuts)
    return tuple(cuts)


def width_cuts(values: Floats, bins: int = DEFAULT_BINS, weights: Floats | None = None) -> tuple[float, ...]:
    """Ranges of equal width, to within a hundredth of that width."""
    check_bins(bins)
    known = values[~np.isnan(values) & (True if weights is None else weights > 0)]
    if not len(known) or known.min() == known.max():
        return ()
    edges, width = np.linspace(known.min(), known.max(), bins + 1, retstep=True)
    return tuple(sorted({round(float(edge), 2 - math.floor(math.log10(width))) for edge in edges[1:-1]}))


def mdl_cuts(values: Floats, classes: Integers, weights: Floats | None = None) -> tuple[float, ...]:
    """Supervised cuts by the minimum description length rule (Fayyad and Irani 1993)."""
    known = ~np.isnan(values) & (classes >= 0) & (True if weights is None else weights > 0)
    distinct, places = np.unique(values[known], return_inverse=True)
    labels, members = np.unique(classes[known], return_inverse=True)
    if len(distinct) * len(labels) > 2**26:
        raise BayesDeskError(tr("That class has too many states to cut this many different numbers by."))
    weights = None if weights is None else weights[known]
    counts = np.bincount(places * len(labels) + members, weights, len(distinct) * len(labels))
    counts = counts.reshape(len(distinct), len(labels))
    cuts: list[float] = []
    spans = [(0, len(distinct))]
    while spans and len(cuts) < MAX_BINS - 1:
        start, end = spans.pop(0)
        if end - start > 1 and (split := _worthwhile_split(counts[start:end])):
            cuts.append(round_between(float(distinct[start + split - 1]), float(distinct[start + split])))
            spans += [(start, start + split), (start + split, end)]
    return tuple(sorted(cuts))


def _worthwhile_split(counts: Integers) -> int:
    whole = counts.sum(axis=0)
    left = np.cumsum(counts, axis=0)[:-1]
    best = int((_bits(left) + _bits(whole - left)).argmin())
    parts = np.array([whole, left[best], whole - left[best]])
    bits, rows, kinds = _bits(parts), parts.sum(axis=1), np.count_nonzero(parts, axis=1)
    spread = kinds * bits / rows
    cost = math.log2(max(rows[0] - 1, 1)) + math.log2(3 ** int(kinds[0]) - 2) - (spread[0] - spread[1] - spread[2])
    return best + 1 if bits[0] - bits[1] - bits[2] > cost else 0


def _bits(counts: Integers) -> Floats:
    """For each row of class counts, the bits needed to write down the classes."""
    shares = np.where(counts > 0, counts, 1) / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)
    return -(counts * np.log2(shares)).sum(axis=1)
