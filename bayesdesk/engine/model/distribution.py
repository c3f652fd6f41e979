"""What every kind of conditional distribution can do. Files and editors also know each kind by name."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.arrays import Floats

MAX_CELLS = 2**24
MAX_PARENTS = 60  # numpy arrays have at most 64 axes

# A variable's size is its number of states; a continuous one has none.
CONTINUOUS = 0


def check_size(name: str, sizes: Sequence[int]) -> None:
    """Refuse a family too large for a table, before anything is allocated. Sizes: the parents, then the node."""
    cells = math.prod(size for size in sizes if size != CONTINUOUS)
    if cells > MAX_CELLS:
        count = f"{cells:,}" if cells < 10**15 else f"about 10^{math.log10(cells):.0f}"
        raise BayesDeskError(
            f"The table of {name} would have {count} cells, and the limit is {MAX_CELLS:,}. "
            "Give it fewer parents or fewer states. A noisy node needs no table."
        )
    if len(sizes) - 1 > MAX_PARENTS:
        raise BayesDeskError(f"{name} would have {len(sizes) - 1} parents, and the limit is {MAX_PARENTS}.")


def regrouped(values: Floats, axis: int, sources: Sequence[int | None]) -> Floats:
    """Rearrange an axis to the given old positions. A new position (None) takes the mean of the old ones."""
    extended = np.concatenate([values, values.mean(axis=axis, keepdims=True)], axis=axis)
    return extended.take([-1 if source is None else source for source in sources], axis=axis)


class Distribution(ABC):
    """P(node | parents), immutable. Parents are addressed by their position in the node's parent list."""

    counts: Floats | None = None  # the data that it was learned from
    effective: Floats | None = None  # what those counts are worth in complete cases, if blanks or weights change that
    smoothing: float | None = None  # what its prior is worth in each row, unless that is taken to be Laplace's

    @classmethod
    def check_size(cls, name: str, sizes: Sequence[int]) -> None:
        """Refuse a family that is too large for this kind."""
        check_size(name, sizes)

    def defer_to(self, newer: "Distribution") -> None:  # noqa: B027
        """To save memory, share what is equal with the distribution that has replaced this one. No number changes."""

    @property
    @abstractmethod
    def sizes(self) -> tuple[int, ...]:
        """The sizes of the parents, in order, then of the node."""

    @property
    @abstractmethod
    def rows(self) -> Floats:
        """The numbers as a user types them and a file holds them."""

    @abstractmethod
    def with_parent(self, size: int) -> Self:
        """The same distribution under a new last parent that has no effect yet."""

    @abstractmethod
    def without_idle_parents(self, positions: Sequence[int]) -> Self:
        """Drop parents that have no effect."""

    @abstractmethod
    def with_parent_order(self, order: Sequence[int]) -> Self: ...

    @abstractmethod
    def with_parent_states(self, position: int, sources: Sequence[int | None]) -> Self:
        """Follow a change of a parent's states: each new state names the old one it was, or None."""

    @abstractmethod
    def depends_on(self, position: int) -> bool: ...
