"""Forward sampling: each node is drawn given its parents, which were drawn before it."""

import numpy as np

from bayesdesk.engine.arguments import public
from bayesdesk.engine.data.dataset import Categories, Column, Dataset, Numbers, code_type
from bayesdesk.engine.data.discretising import quantile_cuts
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.inference.exact import propagation
from bayesdesk.engine.kernels import kernel_calling
from bayesdesk.engine.model.arrays import Floats, Integers
from bayesdesk.engine.model.decomposition import unrolled
from bayesdesk.engine.model.gaussian import Gaussian
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress, Update, silent
from bayesdesk.engine.seeds import generators

MAX_CELLS = 2_000_000_000
MAX_ROWS = 50_000_000


@public
def simulate(network: Network, rows: int, seed: int = 0, *, progress: Progress = silent) -> Dataset:
    """Independent cases from the network's joint distribution."""
    most = min(MAX_ROWS, MAX_CELLS // max(sum(8 if node.continuous else 1 for node in network), 1))
    if not len(network):
        raise BayesDeskError("The network has no nodes to simulate.")
    if not 1 <= rows <= most:
        raise BayesDeskError(f"The number of rows must be from 1 to {most:,} for this network.")
    [generator] = generators(seed, 1)
    drawn: dict[int, Column] = {}
    plain = unrolled(network).network
    for done, node_id in enumerate(plain.order):
        progress(Update("Simulating", done / len(plain)))
        node = plain.nodes[node_id]
        row, regressors = np.zeros(rows, np.int32), []
        for parent in map(drawn.__getitem__, node.parents):
            if isinstance(parent, Categories):
                row = row * np.int32(len(parent.states)) + parent.codes
            else:
                regressors.append(parent.values)
        if isinstance(node.distribution, Gaussian):
            intercepts, *weights, variances = node.distribution.rows.T
            values = generator.normal(intercepts[row], np.sqrt(variances)[row])
            values += sum(weight[row] * regressor for weight, regressor in zip(weights, regressors))
            drawn[node_id] = Numbers(node.name, values, quantile_cuts(values))
        else:
            states = np.empty(rows, np.int32)
            _draw_states(node.table.values.reshape(-1), node.size, row, generator.random(rows), states)
            drawn[node_id] = Categories(node.name, node.states, states.astype(code_type(node.size)))
    return Dataset([drawn[node_id] for node_id in network.nodes], rows)


@kernel_calling(propagation)
def _draw_states(table: Floats, size: int, rows: Integers, uniforms: Floats, states: Integers) -> None:
    for case in range(len(rows)):
        states[case] = propagation.pick(table, np.uint64(rows[case] * size), np.uint64(size), uniforms[case])
