"""A network of tables alone, in which each wide noisy node has become a chain of small helper nodes."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.distributions.noisy_max import NoisyMax
from bayesdesk.engine.model.network import Network, Node
from bayesdesk.engine.model.table import Table
from bayesdesk.engine.naming import unused
from bayesdesk.engine.wording import listed

SMALL_TABLE = 1024  # cells: up to here a full table is quicker than a chain, and easier to sample
MAX_CHAIN_CELLS = 2**26  # of all chains together. Inference holds several copies.
_LONG_CHAINS = 2**22


class Unrolled(NamedTuple):
    """Helper nodes have negative ids, and come after the others.

    `helpers` gives, for each, the noisy node that it serves and the first of that node's rows that its table holds,
    or None if it picks the stronger of two effects.
    """

    network: Network
    helpers: Mapping[int, tuple[int, int | None]]


def unrolled(network: Network, most_cells: int = SMALL_TABLE, compact: bool = False, bounded: bool = False) -> Unrolled:
    """Noisy nodes whose table has at most `most_cells` are left as they are, to be expanded.

    Picking the stronger of two effects takes states³ cells. Where that comes to much, `compact` joins each link to
    that step, which takes states² for each state of the cause. The links are then no tables of their own.
    The steps share their table; `bounded` refuses chains that would be too large with a copy for each.
    """
    changed: list[Node] = []
    helpers: dict[int, tuple[int, int | None]] = {}

    def helper(node: Node, role: str, parents: tuple[int, ...], table: Table, first_row: int | None) -> int:
        helpers[number := -1 - len(helpers)] = (node.id, first_row)
        changed.append(Node(number, unused(f"{node.name} ({role})", network.ids), node.states, parents, table))
        return number

    wide = [
        (node, noisy)
        for node in network
        if isinstance(noisy := node.distribution, NoisyMax) and node.parents and math.prod(noisy.sizes) > most_cells
    ]
    apart = sum(len(node.parents) * node.size**3 for node, _ in wide)
    joined = sum(min(size, node.size) * node.size**2 for node, noisy in wide for size in noisy.sizes[:-1])
    joins = compact and apart > _LONG_CHAINS
    if bounded and (cells := joined if joins else apart) > MAX_CHAIN_CELLS:
        raise BayesDeskError(
            f"For this, the noisy tables of {listed(node.name for node, _ in wide)} would take {cells:,} cells, and "
            f"the limit is {MAX_CHAIN_CELLS:,}. Use fewer states or fewer causes."
        )
    for node, noisy in wide:
        stronger, row = noisy.stronger, 0
        so_far = helper(node, "leak", (), noisy.leak, sum(noisy.sizes[:-1]))
        for parent, link in zip(node.parents, noisy.links):
            cause = network.nodes[parent].name
            if joins and link.sizes[0] < node.size:
                pair, step = (so_far, parent), Table(link.values @ stronger.values)
            else:
                pair, step = (so_far, helper(node, f"from {cause}", (parent,), link, row)), stronger
            row += link.sizes[0]
            if parent == node.parents[-1]:
                changed.append(replace(node, parents=pair, distribution=step))
            else:
                so_far = helper(node, f"up to {cause}", pair, step, None)
    return Unrolled(network.with_nodes(*changed) if changed else network, helpers)
