"""Maximum-likelihood Gaussian nodes from second moments, which complete data and EM both supply."""

import numpy as np

from bayesdesk.engine.data.matching import Cases
from bayesdesk.engine.model.arrays import Floats
from bayesdesk.engine.model.gaussian import Gaussian
from bayesdesk.engine.model.network import Network, Node

LEAST_VARIANCE = 1e-10  # as a part of the column's own, so that a constant group still has a density


class Regression:
    """One Gaussian node's family. Moments are of (1, continuous parents, node), each standardised for accuracy."""

    def __init__(self, network: Network, node: Node, cases: Cases) -> None:
        assert isinstance(node.distribution, Gaussian)
        self.node, self.present = node, node.distribution
        self.lines = [cases.lines[n] for n in (*node.parents, node.id) if network.nodes[n].continuous]
        self.discrete = [network.nodes[n] for n in node.parents if not network.nodes[n].continuous]
        known = [line[~np.isnan(line)] for line in cases.numbers[self.lines]]
        self.centres = np.array([values.mean() if len(values) else 0.0 for values in known])
        self.scales = np.array([(values.std() if len(values) else 0.0) or 1.0 for values in known])

    def zero_moments(self) -> Floats:
        return np.zeros((len(self.present.rows), len(self.lines) + 1, len(self.lines) + 1))

    def standardised(self, values: Floats) -> Floats:
        """With a 1 before them on the last axis."""
        return np.insert((values - self.centres) / self.scales, 0, 1.0, axis=-1)

    def observed_moments(self, cases: Cases) -> Floats:
        """Of the rows that show the whole family."""
        rows = np.zeros(len(cases), np.int64)
        points = self.standardised(cases.numbers[self.lines].T)
        shown = ~np.isnan(points).any(axis=1)
        for parent in self.discrete:
            rows = rows * parent.size + cases.codes[cases.lines[parent.id]]
            shown &= cases.codes[cases.lines[parent.id]] >= 0
        rows, points, weights = rows[shown], points[shown], 1.0 if cases.weights is None else cases.weights[shown]
        moments = self.zero_moments()
        for i, j in zip(*np.triu_indices(points.shape[1])):
            moments[:, i, j] = moments[:, j, i] = np.bincount(rows, weights * points[:, i] * points[:, j], len(moments))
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
        means = moments / np.maximum(moments[:, :1, :1], 1e-300)
        weights = (np.linalg.pinv(means[:, :-1, :-1], 1e-13, hermitian=True) @ means[:, :-1, -1:])[:, :, 0]
        variances = np.maximum(means[:, -1, -1] - (weights * means[:, :-1, -1]).sum(axis=1), LEAST_VARIANCE)
        slopes = weights[:, 1:] * self.scales[-1] / self.scales[:-1]
        intercepts = self.centres[-1] + weights[:, 0] * self.scales[-1] - slopes @ self.centres[:-1]
        return np.column_stack([intercepts, slopes, variances * self.scales[-1] ** 2])
