"""The graphs that a search went through, for watching and replaying it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bayesdesk.engine.model.network import Arc


@dataclass(frozen=True)
class Move:
    """Arcs that came or went together, and the score after that."""

    toggled: frozenset[Arc]
    score: float


class Trail:
    """The first move makes the starting graph. It only grows, so another thread may read it meanwhile."""

    def __init__(self) -> None:
        self.moves: list[Move] = []
        self._arcs: set[Arc] = set()

    def toggle(self, arcs: frozenset[Arc], score: float) -> None:
        self._arcs ^= arcs
        self.moves.append(Move(arcs, score))

    def reach(self, arcs: frozenset[Arc], score: float) -> None:
        if not self.moves or arcs != self._arcs:
            self.toggle(arcs ^ self._arcs, score)

    def arcs_at(self, step: int) -> frozenset[Arc]:
        arcs: set[Arc] = set()
        for move in self.moves[: step + 1]:
            arcs ^= move.toggled
        return frozenset(arcs)

    def changed(self, shift: float = 0.0, ids: Sequence[int] | None = None) -> "Trail":
        """A copy with `shift` added to each score and, if given, `ids[n]` for each node n."""
        trail = Trail()
        for move in self.moves:
            trail.toggle(move.toggled if ids is None else renumbered(move.toggled, ids), move.score + shift)
        return trail

    @property
    def best(self) -> int:
        """The step with the lowest score; of equals, the last."""
        lowest = min(move.score for move in self.moves[:])
        return max(at for at, move in enumerate(self.moves[:]) if move.score <= lowest + tolerance(lowest))


def renumbered(arcs: frozenset[Arc], ids: Sequence[int]) -> frozenset[Arc]:
    return frozenset((ids[parent], ids[child]) for parent, child in arcs)


def tolerance(score: float) -> float:
    """Gains that differ by rounding alone count as equal, so that every machine makes the same moves."""
    return 1e-9 + 1e-11 * abs(score)
