"""All posteriors: the median over fresh evidence on a tenth of the nodes, with every marginal read."""

from functools import partial
from statistics import median

import bayesdesk as bd
from tests.benchmarks.harness import agrum, bif, compare, network, seconds
from tests.reference import simulated_evidence

SMALL = ("alarm", "hepar2", "win95pts")
LARGE = ("andes", "pigs", "pathfinder", "water", "mildew", "barley", "diabetes", "munin")
BEYOND_AGRUM = ("munin1", "link")


def ours(net, evidence):
    beliefs = bd.infer(net, evidence, exact=True)
    return [beliefs[name] for name in net.names]


def theirs(engine, names, evidence):
    engine.setEvidence(evidence)
    engine.makeInference()
    return [engine.posterior(name) for name in names]


def agrum_times(name, engine_name, net, findings):
    model = agrum().loadBN(str(bif(name)))
    engines = []

    def first():
        engines.append(getattr(agrum(), engine_name)(model))
        theirs(engines[0], net.names, findings[0])

    return seconds(first), median(seconds(partial(theirs, engines[0], net.names, each)) for each in findings[1:])


def run():
    ours(network("asia"), {})
    for name in SMALL + LARGE + BEYOND_AGRUM:
        net = network(name)
        findings = [simulated_evidence(net, seed) for seed in range(101 if name in SMALL else 6)]
        first, *later = [seconds(partial(ours, net, evidence)) for evidence in findings]
        peers = []
        if agrum() and name not in BEYOND_AGRUM:
            peers = [agrum_times(name, each, net, findings) for each in ("LazyPropagation", "ShaferShenoyInference")]
        peer_first, peer_later = (min((each[at] for each in peers), default=None) for at in (0, 1))
        compare(name, median(later), {"pyAgrum": peer_later}, 20 if name in SMALL else 4)
        compare(f"{name}, first query", first, {"pyAgrum": peer_first}, 1)
