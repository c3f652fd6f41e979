"""A binary junction tree (Shenoy 1997), laid out as a list of steps for the propagation kernels.

Each step multiplies two arrays and sums out the variables that no other array has. Only these messages are stored,
never whole cliques. A step is a batch of small matrix products,

    out[outer, row, lane] = Σ over summed of  small[outer, row, summed] · large[outer, summed, lane],

whose operands are reached through tables of offsets, so that neither has to be in any particular axis order.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdesk.engine.inference.exact import propagation
from bayesdesk.engine.inference.exact.elimination_order import Scope

_LANES = 256  # enough for vector loops, few enough for a tile to stay in the cache
_FEW_LANES = 8
_PARTNERS = 6


class _Array(NamedTuple):
    number: int
    axes: Scope
    cells: int
    start: int


@dataclass(frozen=True)
class Plan:
    """The factors lie end to end at the start of one buffer, from `starts[i]` to `starts[i + 1]`; messages follow."""

    steps: NDArray[np.uint64]
    spans: NDArray[np.int64]
    starts: list[int]
    stored_cells: int
    offset_count: int

    @property
    def memory(self) -> int:
        """Bytes that a propagation takes: the values, their derivatives and the offset tables."""
        return 16 * self.stored_cells + 4 * self.offset_count

    def offsets(self) -> NDArray[np.uint32]:
        offsets = np.zeros(self.offset_count, np.uint32)
        propagation.fill_offsets(self.spans, offsets)
        return offsets


def make_plan(sizes: Sequence[int], scopes: Sequence[Scope], order: Sequence[int], marginals: int = 0) -> Plan:
    """Plan the sum over all variables of the product of the factors, of which there are at least two.

    Every variable is in at least two factors. The first `marginals` factors have one variable each, and join the
    smallest other factor that has it, so that reading its posterior is cheap.
    """
    builder = _Builder(sizes, scopes)
    arrays = builder.factors[marginals:]
    smallest = {v: at for at in sorted(range(len(arrays)), key=lambda at: -arrays[at].cells) for v in arrays[at].axes}
    for single in builder.factors[:marginals]:
        at = smallest[single.axes[0]]
        arrays[at] = builder.join(single, arrays[at])

    rank = {variable: place for place, variable in enumerate(order)}
    buckets: list[list[_Array]] = [[] for _ in range(len(order) + 1)]

    def file(array: _Array) -> None:
        buckets[min(map(rank.__getitem__, array.axes), default=len(order))].append(array)

    for array in arrays:
        file(array)
    for bucket in buckets:
        bucket.sort(key=lambda array: -array.cells)
        while len(bucket) > 1:
            first = bucket.pop()
            file(builder.join(first, bucket.pop(builder.partner(first, bucket))))
            bucket[-_PARTNERS:] = sorted(bucket[-_PARTNERS:], key=lambda array: -array.cells)
    return builder.finish()


class _Builder:
    def __init__(self, sizes: Sequence[int], scopes: Sequence[Scope]) -> None:
        self._sizes = sizes
        self._holders = Counter(variable for scope in scopes for variable in scope)
        self._steps: list[tuple[int, ...]] = []
        self._spans: list[int] = []
        self._arrays = self._stored = self._offsets = self._tile = 0
        self.factors = [self._allocate(scope) for scope in scopes]
        self._starts = [*(factor.start for factor in self.factors), self._stored]

    def partner(self, array: _Array, bucket: list[_Array]) -> int:
        """Of the smallest few in the bucket, the one whose product with this array is smallest."""
        if len(bucket) == 1:
            return 0
        candidates = range(len(bucket) - 1, max(len(bucket) - _PARTNERS, 0) - 1, -1)
        return min(candidates, key=lambda at: self._cells({*array.axes, *bucket[at].axes}))

    def join(self, one: _Array, other: _Array) -> _Array:
        small, large = (one, other) if one.cells <= other.cells else (other, one)
        in_small, in_large = self._strides(small), self._strides(large)
        holders = self._holders
        for variable in small.axes:
            holders[variable] -= variable in in_large
        summed = [v for v in large.axes if holders[v] == 1]
        rows = [v for v in small.axes if v not in in_large and holders[v] > 1]
        kept = [v for v in large.axes if holders[v] > 1]

        # Lanes along which `small` is constant allow plain vector loops that skip its zeros.
        choices = [v for v in kept if v not in in_small]
        if self._cells(choices) < _FEW_LANES:
            choices = [v for v in kept if v in in_small] + choices
        lanes: list[int] = []
        while choices and (self._cells(lanes) < 2 * _FEW_LANES or self._cells([*lanes, choices[-1]]) <= _LANES):
            lanes.insert(0, choices.pop())
        outer = [v for v in kept if v not in lanes]

        result = self._allocate((*outer, *rows, *lanes))
        counts = [self._cells(group) for group in (outer, rows, summed, lanes)]
        self._tile = max(self._tile, counts[2] * counts[3])
        table = self._offset_table
        self._steps.append((
            small.start, small.cells, large.start, large.cells, result.start, *counts,
            table(outer, in_small), table(rows, in_small), table(summed, in_small), table(lanes, in_small),
            table(outer, in_large), table(summed, in_large), table(lanes, in_large),
            any(v in in_small for v in lanes), small.number, large.number, result.number,
        ))  # fmt: skip
        return result

    def finish(self) -> Plan:
        """The tile, where a step gathers its large operand, follows the last message, which is the total."""
        steps, spans = np.array(self._steps, np.uint64), np.array(self._spans, np.int64).reshape(-1, 4)
        return Plan(steps, spans, self._starts, self._stored + self._tile, self._offsets + 1)

    def _cells(self, variables: Sequence[int] | set[int]) -> int:
        return math.prod(map(self._sizes.__getitem__, variables))

    def _allocate(self, axes: Scope) -> _Array:
        array = _Array(self._arrays, axes, self._cells(axes), self._stored)
        self._arrays += 1
        self._stored += array.cells
        return array

    def _strides(self, array: _Array) -> dict[int, int]:
        strides, stride = {}, array.cells
        for variable in array.axes:
            strides[variable] = stride = stride // self._sizes[variable]
        return strides

    def _offset_table(self, variables: Sequence[int], strides: dict[int, int]) -> int:
        """Reserve the offsets of every configuration of these variables. Entry 0 serves all empty lists."""
        if not variables:
            return 0
        start, filled = self._offsets + 1, 1
        for variable in reversed(variables):
            self._spans += (start, filled, self._sizes[variable], strides.get(variable, 0))
            filled *= self._sizes[variable]
        self._offsets += filled
        return start
