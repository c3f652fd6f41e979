"""A conditional probability table."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.arrays import Floats, frozen, normalised
from bayesdesk.engine.model.distribution import Distribution, regrouped
from bayesdesk.engine.model.distributions.array_deltas import Patchable

# Published tables are rounded: .333 .333 .333 means thirds, but .5 .3 .1 is a mistake.
ROW_SUM_TOLERANCE = 0.0201
_ROUNDING_ERROR = 1e-13


class BadRow(BayesDeskError):
    """A row that is no distribution. `row` counts from 0, with the last parent changing fastest."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(f"Row {row + 1} {problem}.")
        self.row, self.problem = row, problem


class Discrete(Distribution):
    """The distribution of a node with states."""

    @property
    @abstractmethod
    def table(self) -> "Table":
        """Every row spelled out. The caller sees to it that the family is small enough."""

    @abstractmethod
    def row(self, states: Sequence[int]) -> Floats:
        """The distribution under one configuration of the parents."""

    @abstractmethod
    def with_states(self, sources: Sequence[int | None]) -> Self:
        """Follow a change of the node's own states: each new state names the old one it was, or None."""


class Table(Discrete):
    """`values` has an axis per parent and the node's last. `counts`, of the same shape, is the data behind it."""

    def __init__(
        self, values: ArrayLike, counts: ArrayLike | None = None, effective: ArrayLike | None = None,
        smoothing: float | None = None,
    ) -> None:  # fmt: skip
        self._values = Patchable(frozen(_checked_rows(np.asarray(values, dtype=np.float64))))
        self.counts = None if counts is None else frozen(counts).reshape(self.values.shape)
        if counts is not None:
            self.effective = None if effective is None else frozen(effective).reshape(self.values.shape)
            self.smoothing = smoothing

    def with_values(self, values: ArrayLike, rearrange: Callable[[Floats], Floats] = np.asarray) -> Self:
        """Other numbers, with the same data behind them. `rearrange` brings counts into their shape."""
        counts, effective = (None if each is None else rearrange(each) for each in (self.counts, self.effective))
        return type(self)(values, counts, effective, self.smoothing)

    @classmethod
    def uniform(cls, sizes: Sequence[int]) -> Self:
        return cls(np.full(sizes, 1 / sizes[-1]))

    @property
    def values(self) -> Floats:
        return self._values.array

    @property
    def sizes(self) -> tuple[int, ...]:
        return self._values.shape

    def defer_to(self, newer: Distribution) -> None:
        if not isinstance(newer, Table):
            return
        self._values.defer_to(newer._values)
        for name in ("counts", "effective"):
            own, theirs = getattr(self, name), getattr(newer, name)
            if own is not None and own is not theirs and np.array_equal(own, theirs):
                setattr(newer, name, own)

    @property
    def rows(self) -> Floats:
        return self.values.reshape(-1, self.sizes[-1])

    @property
    def table(self) -> "Table":
        return self

    @property
    def is_uniform(self) -> bool:
        return bool(np.all(self.values == self.values.flat[0]))

    def row(self, states: Sequence[int]) -> Floats:
        return self.values[tuple(states)]

    def with_parent(self, size: int) -> Self:
        return type(self)(np.repeat(self.values[..., None, :], size, axis=-2))

    def with_parent_order(self, order: Sequence[int]) -> Self:
        axes = [*order, len(order)]
        return self.with_values(self.values.transpose(axes), lambda counts: counts.transpose(axes))

    def with_parent_states(self, position: int, sources: Sequence[int | None]) -> Self:
        values = regrouped(self.values, position, sources)
        return self.with_values(values, lambda counts: _picked(counts, position, sources))

    def with_states(self, sources: Sequence[int | None]) -> Self:
        """A new state starts impossible, so that no belief moves; a removed one's share goes to the rest."""
        values = _picked(self.values, -1, sources)
        if len(set(sources) - {None}) < self.sizes[-1]:
            values = normalised(values)
        return self.with_values(values, lambda counts: _picked(counts, -1, sources))

    def depends_on(self, position: int) -> bool:
        return bool(np.any(self.values != self.values.take([0], axis=position)))

    def without_idle_parents(self, positions: Sequence[int]) -> Self:
        return self.without_parents(positions, None)

    def without_parents(self, positions: Sequence[int], joint: Floats | None) -> Self:
        """Average over some parents, weighted by the joint distribution of all the parents.

        The joint is None where the table depends on none of those that go.
        """
        axes = tuple(positions)
        if joint is None:
            values = self.values[tuple(0 if a in axes else slice(None) for a in range(self.values.ndim))]
        else:
            values = normalised((self.values * joint[..., None]).sum(axis=axes), fallback=self.values.mean(axis=axes))
        return self.with_values(values, lambda counts: counts.sum(axis=axes))


def _picked(values: Floats, axis: int, sources: Sequence[int | None]) -> Floats:
    extended = np.concatenate([values, np.zeros_like(values.take([0], axis=axis))], axis=axis)
    return extended.take([-1 if source is None else source for source in sources], axis=axis)


def _checked_rows(values: Floats) -> Floats:
    """Rows that sum to 1 come back bit for bit; rounded ones are scaled; others are refused."""
    if not values.size:
        raise BayesDeskError("A table needs at least one probability.")
    totals = values.sum(axis=-1, keepdims=True)
    errors = np.abs(totals - 1)
    worst = errors.max()
    if not values.min() >= 0:
        cell = int(np.argmin(values >= 0))
        raise BadRow(cell // values.shape[-1], f"has {values.flat[cell]:g}, which is not a probability")
    if worst > ROW_SUM_TOLERANCE:
        row = int(np.argmax(errors > ROW_SUM_TOLERANCE))
        raise BadRow(row, f"sums to {totals.flat[row]:.6g}, not 1")
    return values if worst <= _ROUNDING_ERROR else np.where(errors <= _ROUNDING_ERROR, values, values / totals)
