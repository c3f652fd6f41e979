"""The interface of a distribution that is a product of small tables over auxiliary variables, summed out."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

from bayesdesk.engine.model.arrays import Floats, Integers
from bayesdesk.engine.model.distributions.base import Statistics
from bayesdesk.engine.model.distributions.table import Discrete, Table

SMALL_TABLE = 1024  # cells: up to here a full table is quicker than its factors, and easier to sample


class Factor(NamedTuple):
    """The table of an auxiliary variable, which has the node's states.

    `parents` count the node's parents first and then the factors before this one. If the table is part of the
    distribution's `rows`, `first_row` says where it starts.
    """

    label: str
    parents: tuple[int, ...]
    table: Table
    first_row: int | None = None


class Factored(Discrete):
    """Inference and EM work on its factors, so its full table may be far too large to build."""

    def fitted(self, statistics: Statistics) -> Self:
        return statistics.by_em()

    @abstractmethod
    def probabilities(self, parents: Sequence[Integers], states: Integers) -> Floats:
        """For each case, that of the node's state given those of its parents."""

    @abstractmethod
    def factors(self, parents: Sequence[str], compact: bool = False) -> list[Factor]:
        """The last is that of the node itself. `parents` are names for the labels.

        `compact` asks for fewer cells, even if the `rows` are then no tables of their own.
        """

    @abstractmethod
    def factor_cells(self, compact: bool = False) -> int:
        """Roughly how many cells `factors` would have, without building them."""

    @abstractmethod
    def with_tables(self, tables: Sequence[Table]) -> Self:
        """With these tables in place of the factors that hold its `rows`, in the order of the rows."""

    @abstractmethod
    def anchor_rows(self, table: Table) -> list[int]:
        """Rows of one of those factors, of which EM must leave one as it is for the numbers to be identifiable."""

    @abstractmethod
    def initial_values(self, table: Table) -> Floats:
        """Where EM starts one of those factors."""
