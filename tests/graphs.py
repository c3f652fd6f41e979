"""Data from small known graphs, with blanks."""

import numpy as np

from bayesdesk.engine.model.graph.comparison import reversible_arcs
from tests import numeric

CHAIN = {"AB", "BC"}


def pattern(network):
    """The CPDAG by name, with an undirected edge as both its arcs."""
    arcs = {*network.arc_ids, *(arc[::-1] for arc in reversible_arcs(network.arc_ids))}
    return {tuple(network.names_of(arc)) for arc in arcs}


def table(continuous=False, **columns):
    """A category of -1 is a blank."""
    return numeric.table(columns, 0 if continuous else 4)


def copying_chain(shares, seed, rows=10_000):
    """A → B → C, each copying its parent 90% of the time. B is blank in these shares of the rows, by the state of A."""
    rng = np.random.default_rng(seed)
    a = rng.integers(2, size=rows)
    b = a ^ (rng.random(rows) < 0.1)
    c = b ^ (rng.random(rows) < 0.1)
    return table(A=a, B=np.where(rng.random(rows) < np.array(shares)[a], -1, b), C=c)


def number_chain(kind, seed, blanks=0.0, rows=5000):
    """A → B → C with correlations of 0.9: `gaussian` nodes, or ranges of `straight`, `skewed` or `curved` numbers."""
    rng = np.random.default_rng(seed)
    a, first, second = rng.normal(size=(3, rows))
    b = 0.9 * ((a**2 - 1) / 2**0.5 if kind == "curved" else a) + 0.19**0.5 * first
    c = 0.9 * b + 0.19**0.5 * second
    b[rng.random(rows) < blanks] = np.nan
    shape = np.exp if kind == "skewed" else np.asarray
    return table(kind == "gaussian", A=shape(a), B=shape(b), C=shape(c))
