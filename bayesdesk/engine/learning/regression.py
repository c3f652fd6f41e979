"""Maximum-likelihood Gaussian nodes from second moments, which complete data and EM both supply."""

import numpy as np

from bayesdesk.engine.data.matching import Cases
from bayesdesk.engine.kernels import kernel
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.distributions.gaussian import Gaussian
from bayesdesk.engine.model.network import Network, Node

COLLINEAR = 1e-12  # a standardised variable with less variance left than this adds nothing to a regression
LEAST_VARIANCE = 1e-10  # as a part of the column's own, so that a constant group still has a density


class Regression:
    """One Gaussian node's family. Moments are of (1, continuous parents, node), each standardised for accuracy."""

    def __init__(self, network: Network, node: Node, cases: Cases) -> None:
        self.node, self.present = node, Gaussian.of(node.distribution)
        self.lines = [cases.lines[n] for n in network.continuous_among([*node.parents, node.id])]
        self.discrete = [network.nodes[n] for n in network.discrete_among(node.parents)]
        self.centres, self.scales = cases.centres_and_scales.take(self.lines, axis=1)

    def zero_moments(self) -> Floats:
        return np.zeros((len(self.present.rows), len(self.lines) + 1, len(self.lines) + 1))

    def standardised(self, values: Floats) -> Floats:
        """With a 1 before them on the last axis."""
        return np.insert((values - self.centres) / self.scales, 0, 1.0, axis=-1)

    def observed_moments(self, cases: Cases) -> Floats:
        """Of the rows that show the whole family."""
        points = np.empty((len(self.lines) + 1, len(cases)))
        points[0] = 1.0
        for point, line, centre in zip(points[1:], self.lines, self.centres):
            np.subtract(cases.numbers[line], centre, out=point)
        points[1:] *= 1 / self.scales[:, None]
        weights, codes = cases.weights, [cases.codes[cases.lines[parent.id]] for parent in self.discrete]
        if not cases.complete:
            shown = ~np.isnan(points).any(axis=0) & np.all([line >= 0 for line in codes], axis=0)
            points, codes = points[:, shown], [line[shown] for line in codes]
            weights = None if weights is None else weights[shown]
        weighted = points if weights is None else points * weights
        if not codes:
            return (weighted @ points.T)[None]
        rows, moments = np.ravel_multi_index(codes, [parent.size for parent in self.discrete]), self.zero_moments()
        for i, j in zip(*np.triu_indices(len(points))):
            moments[:, i, j] = moments[:, j, i] = np.bincount(rows, weighted[i] * points[j], len(moments))
        return moments

    def estimate(self, moments: Floats, fallback: Gaussian | None = None) -> Gaussian:
        """A configuration with too few rows for a variance keeps the fallback's row, or borrows from the rest."""
        counts = moments[:, 0, 0]
        rows = self._solve(moments)
        sparse = counts < len(self.lines) + 1 - 1e-9
        if fallback:
            rows[sparse] = fallback.rows[sparse]
        elif sparse.any():
            pooled = self._solve(moments.sum(axis=0, keepdims=True))[0] if counts.sum() > 0 else self.present.rows[0]
            rows[sparse, -1] = pooled[-1]
            rows[counts < len(self.lines) - 1e-9] = pooled
        return Gaussian(self.present.parent_sizes, rows, counts)

    def is_collapsed(self, fitted: Gaussian) -> bool:
        """Whether a variance has shrunk to nothing, which makes the likelihood as large as one likes."""
        return bool(fitted.rows[:, -1].min() < 2 * LEAST_VARIANCE * self.scales[-1] ** 2)

    def log_likelihood(self, moments: Floats) -> float:
        """At the best fit to these moments."""
        counts, variances = moments[:, 0, 0], self._solve(moments)[:, -1]
        return float(-0.5 * counts @ (np.log(2 * np.pi * variances) + 1))

    def _solve(self, moments: Floats) -> Floats:
        return _least_squares(np.ascontiguousarray(moments), self.centres, self.scales)


@kernel
def _least_squares(moments: Floats, centres: Floats, scales: Floats) -> Floats:
    """A Gaussian's rows, in the columns' own units. A parent that repeats earlier ones gets no weight."""
    last = moments.shape[1] - 1
    rows, means = np.zeros((len(moments), last + 1)), np.zeros((last + 1, last + 1))
    for at in range(len(moments)):
        for i in range(last + 1):
            for j in range(last + 1):
                means[i, j] = moments[at, i, j] / max(moments[at, 0, 0], 1e-300)
        for pivot in range(last):  # Gauss-Jordan elimination
            square = means[pivot, pivot]
            for j in range(pivot, last + 1):
                means[pivot, j] = means[pivot, j] / square if square > COLLINEAR else 0.0
            for i in range(last + 1):
                factor = means[i, pivot] * (i != pivot)
                for j in range(pivot, last + 1):
                    means[i, j] -= factor * means[pivot, j]
        rows[at, 0] = centres[-1] + means[0, last] * scales[-1]
        for parent in range(1, last):
            rows[at, parent] = means[parent, last] * scales[-1] / scales[parent - 1]
            rows[at, 0] -= rows[at, parent] * centres[parent - 1]
        rows[at, last] = max(means[last, last], LEAST_VARIANCE) * scales[-1] ** 2
    return rows
