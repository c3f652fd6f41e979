"""Columns of numbers as normal scores (van der Waerden 1952), each with a series of curves to regress on.

Normal scores follow from ranks, so a column's scale, skew and outliers do not sway them.
"""

import math
from dataclasses import dataclass

import numpy as np

from bayesdesk.engine.data.matching import Cases
from bayesdesk.engine.model.arrays import Flags, Floats, Integers
from bayesdesk.engine.model.network import Network

LEVELS = 1024
MOST_TERMS = 8
_ALL_TERMS = 4096  # of all columns together, whose products are kept
_ROWS_PER_TERM = 15
_POINT_MASS = 0.2  # a column with this share of its rows at one value is nothing like normal
_NORMAL_ENOUGH = 8.0  # rows × squared distance from the normal scores, as in Shapiro and Francia's test; 3 is usual
_CELLS_AT_ONCE = 2**22

_SCORES = np.linspace(-4.0, 4.0, LEVELS)
_SHARES = np.array([(1 + math.erf(score / math.sqrt(2))) / 2 for score in _SCORES])
_WIDE_SHARES = np.interp(_SCORES / 1.5, _SCORES, _SHARES)  # so that curves can bend in the tails too
_EDGES = (_SHARES[1:] + _SHARES[:-1]) / 2
_SERIES = np.column_stack(
    [
        np.ones(LEVELS),
        _SCORES,
        _SCORES,
        _SCORES**2,
        *(np.cos(k * np.pi * _WIDE_SHARES) for k in range(1, MOST_TERMS - 2)),
    ]
)
FINER_CURVES = np.cos(np.arange(MOST_TERMS - 2, 2 * MOST_TERMS - 2)[:, None] * np.pi * _WIDE_SHARES)  # by level
_VALUE = 2  # the place in the series of a column's own values


@dataclass(frozen=True)
class NormalScores:
    """Variable v is line `lines[v]` of `levels`, `terms` and `lengths`; -1 if it holds no numbers.

    `levels` has each row's score, rounded. `terms[line, level]` holds the series there, orthonormal over the rows: the
    score, the value, then ever finer curves, of which `lengths` are in use. `products` has the mean product of any two
    terms, and `correlations` that of two scores. `measured` variables were cut into ranges. `normal` ones have no point
    mass, and can be fitted by least squares. The rows weigh `total`, in these `shares`, and the levels hold
    these `masses` of it.
    """

    lines: Integers
    measured: Flags
    normal: Flags
    levels: Integers
    terms: Floats
    masses: Floats
    lengths: Integers
    products: Floats
    correlations: Floats
    shares: Floats
    total: float

    def coarse_terms(self, lines: Integers, levels: int) -> Floats:
        """Their means over the rows, with runs of levels merged into this many."""
        if levels == LEVELS:
            return self.terms[lines]
        masses = self.masses[lines].reshape(len(lines), levels, 1, LEVELS // levels) + 1e-300
        terms = self.terms[lines].reshape(len(lines), levels, LEVELS // levels, self.terms.shape[2])
        return (masses @ terms)[:, :, 0] / masses.sum(axis=3)


def normal_scores(nodes: Network, cases: Cases) -> NormalScores:
    """Of complete cases. A Gaussian node is linear in its values, so it keeps them and gets no curves."""
    shares = (np.ones(len(cases)) if cases.weights is None else cases.weights) / cases.total
    measured = np.array([node.id in cases.measured for node in nodes])
    normal = nodes.continuous_mask
    places, ids = np.flatnonzero(measured | normal), list(nodes.nodes)
    width = max(min(MOST_TERMS, _ALL_TERMS // len(places), int(cases.total) // _ROWS_PER_TERM), 1)
    levels, series = (
        np.empty((len(places), len(cases)), np.int16),
        np.tile(_SERIES[:, : width + 1], (len(places), 1, 1)),
    )
    masses = np.empty((len(places), LEVELS))
    for line, place in enumerate(places):
        values = cases.measured[ids[place]] if measured[place] else cases.numbers[cases.lines[ids[place]]]
        scaled = (values / 2 - values.min() / 2) / (values.max() / 2 - values.min() / 2 or 1.0)
        levels[line], normal[place] = (
            _ranked(values, shares) if measured[place] else (scaled * (LEVELS - 1) + 0.5, True)
        )
        masses[line] = np.bincount(levels[line], shares, LEVELS)
        if not measured[place]:
            series[line, :, _VALUE:] = 0.0
        elif width >= _VALUE:
            series[line, :, _VALUE] = 10 * np.bincount(levels[line], shares * scaled, LEVELS) / (masses[line] + 1e-300)
    terms, lengths = _orthonormal(series, masses)
    lines = np.full(len(nodes), -1)
    lines[places] = np.arange(len(places))
    products = _products(levels, terms, shares)
    correlations, normal[places] = products[::width, ::width].copy(), normal[places] & (lengths > 0)
    return NormalScores(
        lines, measured, normal, levels, terms, masses, lengths, products, correlations, shares, cases.total
    )


def _ranked(values: Floats, shares: Floats) -> tuple[Integers, bool]:
    """Each row's level, with ties at their middle rank, and whether the column is free of point masses.

    Ranks add noise of their own, so values that are normal as they stand, or as logarithms, are used themselves.
    """
    distinct, kinds = np.unique(values, return_inverse=True)
    masses = np.bincount(kinds, shares).astype(np.float64)
    levels = _EDGES.searchsorted(np.cumsum(masses) - masses / 2)
    if masses.max() > _POINT_MASS:
        return levels[kinds], False
    scores, rows = _standard(_SCORES[levels], masses), 1 / (masses @ masses)
    for smooth in [distinct / np.abs(distinct).max(), *([np.log(distinct)] if distinct[0] > 0 else [])]:
        if rows * masses @ ((smooth := _standard(smooth, masses)) - scores) ** 2 < _NORMAL_ENOUGH:
            return ((_SCORES[1:] + _SCORES[:-1]) / 2).searchsorted(smooth)[kinds], True
    return levels[kinds], True


def _standard(values: Floats, masses: Floats) -> Floats:
    centred = values - masses @ values
    return centred / (math.sqrt(masses @ centred**2) or 1.0)


def _orthonormal(series: Floats, masses: Floats) -> tuple[Floats, Integers]:
    """Gram-Schmidt, for all lines at once. A term that adds nothing to those before it becomes zero."""
    inner, size = (series * masses[:, :, None]).transpose(0, 2, 1) @ series, series.shape[2]
    mixes = np.zeros((len(series), size, size))
    for term in range(size):
        mix = np.eye(size)[term] - np.einsum("lij,lkj,lk->li", mixes, mixes, inner[:, term])
        square = np.einsum("li,lij,lj->l", mix, inner, mix)
        new = square > 1e-6
        mixes[new, :, term] = mix[new] / np.sqrt(square[new, None])
    return series @ mixes[:, :, 1:], (mixes.any(axis=1) * np.arange(size)).max(axis=1)


def _products(levels: Integers, terms: Floats, shares: Floats) -> Floats:
    count, width = len(terms), terms.shape[2]
    products, step = np.zeros((count * width, count * width)), max(_CELLS_AT_ONCE // (count * width), 1)
    for start in range(0, len(shares), step):
        places = levels[:, start : start + step].T + LEVELS * np.arange(count)
        block = terms.reshape(-1, width).take(places, axis=0).reshape(len(places), -1)
        block *= np.sqrt(shares[start : start + step, None])
        products += block.T @ block
    return products
