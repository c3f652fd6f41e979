"""Small networks, and answers about them by brute force. Nothing here uses the engine's inference."""

import gzip
import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np

import bayesdesk as bd
from bayesdesk.engine.data.dataset import Categories, Dataset
from bayesdesk.engine.model.distributions.noisy_max import NoisyMax

BINARY = ["0", "1"]
EXAMPLES = Path(__file__).parents[1] / "resources" / "bayesdesk_resources" / "examples"


def binary(**nodes):
    """Each node is P(1), or a pair of its parents' names and P(1) for each of their configurations."""
    specs = {name: spec if isinstance(spec, tuple) else ("", [spec]) for name, spec in nodes.items()}
    arcs = [(parent, name) for name, (parents, _) in specs.items() for parent in parents.split()]
    tables = {name: [[1 - chance, chance] for chance in chances] for name, (_, chances) in specs.items()}
    return bd.build_network(dict.fromkeys(nodes, BINARY), arcs, tables)


def random_network(seed, nodes=7, most_states=4, density=0.4, zeros=0.0, fewest_states=1):
    """Neither the nodes nor anyone's parents are in topological order."""
    rng = np.random.default_rng(seed)
    names = [f"n{number}" for number in range(nodes)]
    states = {name: [f"s{i}" for i in range(rng.integers(fewest_states, most_states + 1))] for name in names}
    pairs = [pair for pair in itertools.combinations(rng.permutation(names).tolist(), 2) if rng.random() < density]
    arcs = [pairs[at] for at in rng.permutation(len(pairs))]
    tables = {}
    for name in names:
        shape = [len(states[parent]) for parent, child in arcs if child == name] + [len(states[name])]
        weights = rng.random(shape) + 0.02
        weights[(rng.random(shape) < zeros) & (weights < weights.max(axis=-1, keepdims=True))] = 0
        tables[name] = weights / weights.sum(axis=-1, keepdims=True)
    return bd.build_network(states, arcs, tables)


def grid(side, seed=0):
    rng = np.random.default_rng(seed)
    nodes = {}
    for i, j in itertools.product(range(side), repeat=2):
        parents = [f"g{i - 1}_{j}"] * (i > 0) + [f"g{i}_{j - 1}"] * (j > 0)
        nodes[f"g{i}_{j}"] = (" ".join(parents), rng.uniform(0.1, 0.9, 2 ** len(parents)))
    return binary(**nodes)


def joint(network, weights=None):
    """The whole joint table times the evidence's weights, with an axis per node in the order of the names."""
    axis = {name: at for at, name in enumerate(network.names)}
    operands = []
    for name in network.names:
        operands += [network.table(name), [axis[each] for each in [*network.parents(name), name]]]
    for name, each in (weights or {}).items():
        operands += [np.array(each, float), [axis[name]]]
    return np.einsum(*operands, list(axis.values()))


def marginal(network, table, *names):
    kept = np.einsum(table, range(table.ndim), [network.names.index(name) for name in names])
    return kept / kept.sum()


def random_weights(network, seed):
    """A mix of observed, ruled-out and likelihood findings."""
    rng, weights = np.random.default_rng(seed), {}
    for name in network.names:
        size, kind = len(network.states(name)), rng.integers(6)
        one = np.eye(size)[rng.integers(size)]
        if kind < 3 and size > 1:
            weights[name] = (one, 1 - one, 3 * rng.random(size))[kind].tolist()
    return weights


def simulated_evidence(network, seed):
    """Findings on leaves, a tenth as many as there are nodes, taken from one simulated case."""
    leaves = sorted(set(network.names) - {parent for parent, _ in network.arcs})
    case = bd.simulate(network, 1, seed=seed)
    chosen = np.random.default_rng(seed).permutation(leaves)[: max(1, len(network) // 10)]
    return {name: case.values(name)[0] for name in chosen.tolist()}


def dataset(states, rows, tallies=None):
    """Each row is a string with a character per column; ? is a blank."""
    columns = [
        Categories(name, tuple(each), np.array(["".join(each).find(row[at]) for row in rows], np.int8))
        for at, (name, each) in enumerate(states.items())
    ]
    data = Dataset(columns, len(rows))
    return data if tallies is None else weighted(data, tallies, tallies=True)


def weighted(data, weights, tallies=False):
    return Dataset(list(data.columns.values()), len(data), np.array(weights, float), tallies=tallies)


def coins(columns, rows, seed):
    """Independent and fair, in columns c0, c1 and so on."""
    codes = np.random.default_rng(seed).integers(2, size=(columns, rows), dtype=np.int8)
    return Dataset([Categories(f"c{at}", tuple(BINARY), line) for at, line in enumerate(codes)], rows)


def with_blanks(data, share, seed=0, without=()):
    rng, columns = np.random.default_rng(seed), []
    for column in (each for each in data.columns.values() if each.name not in without):
        blank = rng.random(len(data)) < share
        if isinstance(column, Categories):
            columns.append(Categories(column.name, column.states, np.where(blank, np.int8(-1), column.codes)))
        else:
            columns.append(type(column)(column.name, np.where(blank, np.nan, column.values), column.cuts))
    return Dataset(columns, len(data))


def unpacked(path, folder):
    target = folder / path.stem
    target.write_bytes(gzip.decompress(path.read_bytes()))
    return target


def agrum_posteriors(path, evidence=None):
    """By pyAgrum, from a BIF file. Evidence gives each state by its position."""
    import pyagrum

    network = pyagrum.loadBN(str(path))
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence(evidence or {})
    engine.makeInference()
    return {name: engine.posterior(name).toarray() for name in network.names()}


def noisy_or(strengths, leak, prior):
    """Independent causes of one effect."""
    names = [f"Cause {number}" for number in range(1, len(strengths) + 1)]
    network = bd.build_network(
        {name: ["yes", "no"] for name in [*names, "Effect"]}, tables=dict.fromkeys(names, (prior, 1 - prior))
    )
    noisy = NoisyMax([[[p, 1 - p], [0, 1]] for p in strengths], [leak, 1 - leak])
    return network.with_nodes(replace(network.node("Effect"), parents=tuple(range(len(names))), distribution=noisy))
