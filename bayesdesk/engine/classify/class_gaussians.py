"""A Gaussian for each class over the continuous attributes: one for each attribute, or one for all together."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bayesdesk.engine.inference.batch.posteriors import by_blanks
from bayesdesk.engine.model.arrays import Flags, Floats, Integers, normal_log_density
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr

MAX_CELLS = 2**25
_NO_SPREAD = 1e-9  # a variance below this part of the column's own counts as none


@dataclass(frozen=True, eq=False)
class ClassGaussians:
    """`sums` holds, for each class, the weight, the sum and the sum of products of the values less their `origins`.

    Each has one axis for the attributes or, if they are taken together, two: over the rows that show both.
    """

    origins: Floats
    sums: Floats
    unbiased: bool

    @classmethod
    def of(
        cls, numbers: Floats, labels: Integers, weights: Floats | None, classes: int, together: bool, unbiased: bool,
        origins: Floats | None = None,
    ) -> "ClassGaussians":  # fmt: skip
        count = len(numbers)
        if together and classes * count**2 > MAX_CELLS:
            raise BayesDeskError(
                tr("{count:,} columns of numbers are too many for a full covariance. Use naive Bayes.", count=count)
            )
        shown = ~np.isnan(numbers)
        if origins is None:  # a value of each column, so that a constant one sums to exactly nothing
            origins = np.nan_to_num(numbers[np.arange(count), shown.argmax(axis=1)])
        sums = np.zeros((3, classes, *[count] * (1 + together)))
        for label in range(classes if count else 0):
            rows = np.flatnonzero(labels == label)
            seen = shown[:, rows].astype(np.float64)
            values = np.nan_to_num(numbers[:, rows] - origins[:, None])
            weighed = seen if weights is None else seen * weights[rows]
            for moment, (a, b) in enumerate(((weighed, seen), (weighed * values, seen), (weighed * values, values))):
                sums[moment, label] = a @ b.T if together else (a * b).sum(axis=1)
        return cls(origins, sums, unbiased)

    @property
    def together(self) -> bool:
        return self.sums.ndim == 4

    def plus(self, other: "ClassGaussians") -> "ClassGaussians":
        """The other has the same origins, and may have further classes."""
        sums = other.sums.copy()
        sums[:, : self.sums.shape[1]] += self.sums
        return ClassGaussians(self.origins, sums, self.unbiased)

    @cached_property
    def _own(self) -> Floats:
        return np.diagonal(self.sums, axis1=2, axis2=3) if self.together else self.sums

    @cached_property
    def _overall(self) -> tuple[Floats, Floats]:
        """Each attribute's mean, less its origin, and its variance."""
        rows, first, second = self._own.sum(axis=1)
        mean = first / np.maximum(rows, 1e-300)
        return mean, np.maximum(second / np.maximum(rows, 1e-300) - mean**2, 0)

    @property
    def varies(self) -> Flags:
        """A constant attribute says nothing about the class, and is left out."""
        return self._overall[1] > 1e-140

    @property
    def rows(self) -> Floats:
        return self._own[0]

    @cached_property
    def means(self) -> Floats:
        rows, first, _ = self._own
        return self.origins + np.where(rows > 0, first / np.maximum(rows, 1e-300), self._overall[0])

    @cached_property
    def spreads(self) -> Floats:
        """Variances, or covariance matrices.

        A class with no spread in some direction gets what one more row, at a typical distance, would give it.
        """
        rows, first, second = self.sums
        means, typical = self.means - self.origins, np.where(self.varies, self._overall[1], 1.0)
        divisors = np.where(self.rows > self.unbiased, self.rows - self.unbiased, np.inf)
        widening = typical / (self.rows + 1)
        if not self.together:
            variances = np.where(rows > 0, second - first * means, 0) / divisors
            return np.where(variances > _NO_SPREAD * typical, variances, widening)
        crossed = first * means[:, None, :]
        scatter = second - crossed - crossed.transpose(0, 2, 1) + rows * means[:, :, None] * means[:, None, :]
        covariances = scatter / np.sqrt(divisors[:, :, None] * divisors[:, None, :])
        for covariance, extra in zip(covariances, widening):
            covariance += np.diag(np.where(self.varies, 0.0, 1.0))
            try:
                np.linalg.cholesky(covariance - np.diag(_NO_SPREAD * typical))
            except np.linalg.LinAlgError:
                covariance += np.diag(np.where(self.varies, extra, 0.0))
        return covariances

    def log_each(self, attribute: int, values: Floats) -> Floats:
        """Rows × classes for an attribute that is taken alone; 0 where it is blank."""
        variances = self.spreads[:, attribute]
        gaps = np.clip(values[:, None] - self.means[:, attribute], -1e70, 1e70)
        logs = normal_log_density(gaps, variances)
        return np.where(np.isnan(logs) | ~self.varies[attribute], 0.0, logs)

    def log_all(self, numbers: Floats) -> Floats:
        """Rows × classes. Blanks are integrated out."""
        logs = np.zeros((numbers.shape[1], self.sums.shape[1]))
        if not self.together:
            return sum((self.log_each(attribute, values) for attribute, values in enumerate(numbers)), logs)
        for blank, rows in by_blanks(numbers.T) if numbers.size else ():
            used = np.flatnonzero(~blank & self.varies)
            roots = np.linalg.cholesky(self.spreads[:, used][:, :, used])
            for label, root in enumerate(roots):
                gaps = np.clip(numbers[np.ix_(used, rows)] - self.means[label, used, None], -1e70, 1e70)
                squares = (np.linalg.solve(root, gaps) ** 2).sum(axis=0)
                logs[rows, label] = -0.5 * (squares + len(used) * math.log(2 * math.pi)) - np.log(root.diagonal()).sum()
        return logs

    def regression(self, attribute: int) -> Floats:
        """For each class the rows of a Gaussian node: on the earlier attributes if all are taken together."""
        if not self.together:
            return np.column_stack([self.means[:, attribute], self.spreads[:, attribute]])
        shared = self.spreads[:, :attribute, attribute]
        slopes = np.linalg.solve(self.spreads[:, :attribute, :attribute], shared[:, :, None])[:, :, 0]
        intercepts = self.means[:, attribute] - (slopes * self.means[:, :attribute]).sum(axis=1)
        variances = self.spreads[:, attribute, attribute] - (slopes * shared).sum(axis=1)
        return np.column_stack([intercepts, slopes, variances])
