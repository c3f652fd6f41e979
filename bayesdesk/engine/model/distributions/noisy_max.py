"""Noisy-MAX (Díez 1993), of which noisy-OR is the two-state case: causes that act apart, and the strongest wins."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise, starmap
from operator import itemgetter
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.arrays import Floats, frozen
from bayesdesk.engine.model.distribution import Distribution
from bayesdesk.engine.model.table import Discrete, Table

MAX_CAUSES = 1000
MAX_LEVELS = 100


class NoisyMax(Discrete):
    """Row x of `links[i]` is the state that parent i, in state x, would bring about alone, without the leak.

    `leak` is what all other causes bring about. `ranking` lists the node's states from absent to strongest; by
    default the last state is absent, as in (yes, no). Parts that are learned tables bring their `counts`.
    """

    def __init__(
        self, links: Sequence[ArrayLike | Table], leak: ArrayLike | Table, ranking: Sequence[int] | None = None
    ) -> None:
        parts = [part if isinstance(part, Table) else Table(part) for part in (*links, leak)]
        if any(part.counts is None for part in parts):
            parts = [part if part.counts is None else Table(part.values) for part in parts]
        self.links, self.leak = tuple(parts[:-1]), parts[-1]
        size = self.leak.sizes[-1]
        self.ranking = tuple(reversed(range(size)) if ranking is None else ranking)
        if len(self.leak.sizes) != 1 or any(link.sizes[1:] != (size,) for link in self.links):
            raise BayesDeskError("The leak, and each state of each cause, need a probability for every state.")
        if sorted(self.ranking) != list(range(size)):
            raise BayesDeskError("The order of strength must name every state once.")
        self.check_size("A noisy node", self.sizes)
        self.counts = _stacked([part.counts for part in parts])
        self.effective, self.smoothing = _stacked([part.effective for part in parts]), self.leak.smoothing

    @classmethod
    def from_stacked(cls, stacked: Table, sizes: Sequence[int], ranking: Sequence[int] | None = None) -> Self:
        """From one table of its `rows`. Sizes: the parents, then the node."""
        places: list[slice | int] = [*starmap(slice, pairwise([0, *accumulate(sizes[:-1])])), -1]
        *links, leak = (stacked.with_values(stacked.values[at], itemgetter(at)) for at in places)
        return cls(links, leak, ranking)

    @classmethod
    def idle(cls, sizes: Sequence[int], ranking: Sequence[int] | None = None) -> Self:
        """No cause has any effect yet. Sizes: the parents, then the node."""
        absent = np.eye(sizes[-1])[ranking[0] if ranking else -1]
        return cls([np.tile(absent, (size, 1)) for size in sizes[:-1]], absent, ranking)

    @classmethod
    def check_size(cls, name: str, sizes: Sequence[int]) -> None:
        if len(sizes) - 1 > MAX_CAUSES or sizes[-1] > MAX_LEVELS:
            raise BayesDeskError(f"{name} can have at most {MAX_CAUSES:,} parents and {MAX_LEVELS} states.")

    @property
    def sizes(self) -> tuple[int, ...]:
        return (*(link.sizes[0] for link in self.links), *self.leak.sizes)

    @property
    def rows(self) -> Floats:
        """Every state of every parent in turn, and last the leak."""
        return np.vstack([*(link.values for link in self.links), self.leak.values])

    @property
    def stacked(self) -> Table:
        """Its `rows`, with the data behind them."""
        return Table(self.rows, self.counts, self.effective, self.smoothing)

    @property
    def stronger(self) -> Table:
        """The table of the stronger of two states."""
        return _stronger(self.ranking)

    @cached_property
    def table(self) -> Table:
        """Built from sums and products alone, so that a tiny probability keeps its digits."""
        values = self.leak.values
        for link in self.links:
            values = np.tensordot(values, np.tensordot(self.stronger.values, link.values, (1, 1)).swapaxes(1, 2), 1)
        return Table(values)

    def defer_to(self, newer: Distribution) -> None:
        for cached in ("stronger", "table"):
            vars(self).pop(cached, None)

    def row(self, states: Sequence[int]) -> Floats:
        return self._with_leaks([link.values[state] for link, state in zip(self.links, states)])

    def with_parent(self, size: int) -> Self:
        return self._with_links([*self.links, *self.idle([size, self.sizes[-1]], self.ranking).links])

    def with_parent_order(self, order: Sequence[int]) -> Self:
        return self._with_links([self.links[position] for position in order])

    def with_parent_states(self, position: int, sources: Sequence[int | None]) -> Self:
        links = list(self.links)
        links[position] = links[position].with_parent_states(0, sources)
        return self._with_links(links)

    def with_states(self, sources: Sequence[int | None]) -> Self:
        """Each state keeps its rank, and a new one is the strongest."""
        ranks = [len(self.ranking) if source is None else self.ranking.index(source) for source in sources]
        links = [link.with_states(sources) for link in self.links]
        return type(self)(links, self.leak.with_states(sources), np.argsort(ranks, kind="stable").tolist())

    def depends_on(self, position: int) -> bool:
        return self.links[position].depends_on(0)

    def without_idle_parents(self, positions: Sequence[int]) -> Self:
        return self.without_causes({at: np.eye(1, self.sizes[at])[0] for at in positions})

    def without_causes(self, priors: Mapping[int, Floats]) -> Self:
        """The parents at these positions, with these distributions, become part of the leak."""
        leak = self._with_leaks([prior @ self.links[position].values for position, prior in priors.items()])
        return type(self)([link.values for at, link in enumerate(self.links) if at not in priors], leak, self.ranking)

    def _with_leaks(self, effects: Sequence[Floats]) -> Floats:
        total = self.leak.values
        for effect in effects:
            total = effect @ np.tensordot(total, self.stronger.values, 1)
        return total

    def _with_links(self, links: Sequence[Table]) -> Self:
        return type(self)(links, self.leak, self.ranking)


def _stacked(parts: Sequence[Floats | None]) -> Floats | None:
    given = [part for part in parts if part is not None]
    return frozen(np.vstack(given)) if len(given) == len(parts) else None


@lru_cache(maxsize=16)
def _stronger(ranking: tuple[int, ...]) -> Table:
    """Nodes share it, since for 100 states it takes 8 MB."""
    ranks = np.argsort(ranking)
    return Table(np.eye(len(ranks))[np.array(ranking)[np.maximum.outer(ranks, ranks)]])
