"""Factors laid end to end, with the index by which a kernel follows one assignment through them."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayesdesk.engine.inference.exact.elimination_order import Scope

Indices = NDArray[np.uint64]


class FactorIndex(NamedTuple):
    """Variable v lies in the factors `factors[link_starts[v]:link_starts[v + 1]]`, with those `strides`.

    Factor f starts at cell `factor_starts[f]`, and has the variables `members[member_starts[f]:member_starts[f + 1]]`.
    """

    sizes: Indices
    link_starts: Indices
    factors: Indices
    strides: Indices
    factor_starts: Indices
    member_starts: Indices
    members: Indices


def indices(values: Sequence[int] | Sequence[Sequence[int]]) -> Indices:
    return np.array(values, np.uint64)


def strides_of(scope: Scope, sizes: Sequence[int]) -> dict[int, int]:
    return {variable: math.prod(sizes[v] for v in scope[at + 1 :]) for at, variable in enumerate(scope)}


def index_factors(sizes: Sequence[int], scopes: Sequence[Scope]) -> FactorIndex:
    """Each variable's factors are listed in the order of `scopes`."""
    links: list[list[tuple[int, int]]] = [[] for _ in sizes]
    for factor, scope in enumerate(scopes):
        for variable, stride in strides_of(scope, sizes).items():
            links[variable].append((factor, stride))
    return FactorIndex(
        indices(sizes),
        indices([0, *accumulate(map(len, links))]),
        indices([factor for each in links for factor, _ in each]),
        indices([stride for each in links for _, stride in each]),
        indices([0, *accumulate(math.prod(sizes[v] for v in scope) for scope in scopes)]),
        indices([0, *accumulate(map(len, scopes))]),
        indices([variable for scope in scopes for variable in scope]),
    )
