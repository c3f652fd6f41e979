"""The subcommands. Each returns its result as JSON-ready values and as text."""

import math
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bayesdesk as bd
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.evidence import by_id, describe
from bayesdesk.engine.model.network import Network, Node
from bayesdesk.engine.model.state_lookup import state_of
from bayesdesk.engine.numerals import decimal, from_log, parse_number, percentages
from bayesdesk.engine.progress import Progress
from bayesdesk.engine.wording import counted
from bayesdesk.formats.networks import open_network, open_project, write_project
from bayesdesk.formats.registry import NATIVE, network_format
from bayesdesk.project.project import Project

Result = tuple[dict[str, Any], str]


def query(options: Namespace, progress: Progress) -> Result:
    network, notes = open_network(options.network)
    evidence = _evidence(network, options.evidence, options.likelihood)
    do = _evidence(network, options.do, [])
    targets = [network.node(name) for name in options.target] or list(network)
    beliefs: Any
    if options.method == "gibbs":
        limits = {"seconds": options.seconds, "sweeps": options.sweeps, "seed": options.seed}
        beliefs = bd.gibbs(network, evidence, do=do, blocked=not options.one_at_a_time, progress=progress, **limits)
    elif options.seconds or options.sweeps or options.one_at_a_time:
        raise BayesDeskError("--seconds, --sweeps and --one-at-a-time go with --method gibbs.")
    else:
        beliefs = bd.infer(network, evidence, do=do, exact=options.method == "exact", progress=progress)

    known = math.isfinite(beliefs.log_evidence)
    result: dict[str, Any] = {"exact": beliefs.exact, "log_evidence": beliefs.log_evidence if known else None}
    lines = [describe(network.nodes[node], found) for node, found in by_id(network, evidence).items()]
    lines += [f"do({describe(network.nodes[node], found)})" for node, found in by_id(network, do).items()]
    lines = [f"Evidence: {', '.join(lines)}"] * bool(lines)
    if evidence and known:
        density = any(network.node(name).continuous for name in evidence)
        lines.append(f"{'Density of the evidence' if density else 'P(evidence)'} = {from_log(beliefs.log_evidence)}")
    if not beliefs.exact:
        verdict = beliefs.verdict
        result |= {
            "converged": beliefs.converged,
            "sweeps": beliefs.sweeps,
            "verdict": verdict.text,
            "standard_error": verdict.standard_error,
        }
        lines.append(f"Approximate, from {beliefs.sweeps:,} sweeps of Gibbs sampling. {verdict.text}")
    result["beliefs"] = {node.name: _belief_values(node, beliefs[node.name]) for node in targets}
    lines += [f"{node.name}: {_belief_text(node, beliefs[node.name])}" for node in targets]
    return noted(notes, result, "\n".join(lines))


def simulate(options: Namespace, progress: Progress) -> Result:
    network, notes = open_network(options.network)
    data = bd.simulate(network, options.rows, options.seed, progress=progress)
    bd.write_data(data, options.output)
    result = {"output": str(options.output), "rows": len(data), "columns": data.names}
    text = f"Wrote {counted(len(data), 'row')} of {counted(len(data.names), 'column')} to {options.output}."
    return noted(notes, result, text)


def convert(options: Namespace, progress: Progress) -> Result:
    project, notes = open_project(options.input)
    if network_format(options.input) is not NATIVE and project.diagram.positions:
        from bayesdesk.project.diagram.layout import spread_out

        project = spread_out(project, progress)
    return written(project, options.output, notes)


def written(project: Project, path: Path, notes: Sequence[str], summary: str = "") -> Result:
    """`notes` are those from reading. What writing leaves out is added to them."""
    notes = [*notes, *write_project(project, path)]
    network = project.network
    text = f"Wrote {counted(len(network), 'node')} and {counted(len(network.arcs), 'arc')} to {path}."
    result = {"output": str(path), "nodes": network.names, "arcs": network.arcs}
    return noted(notes, result, f"{summary}\n{text}".lstrip())


def noted(notes: Sequence[str], result: dict[str, Any], text: str) -> Result:
    return {**result, "notes": list(notes)}, "\n".join([*notes, text])


def _evidence(network: Network, findings: list[str], likelihoods: list[str]) -> dict[str, object]:
    evidence: dict[str, Any] = {}
    for text in [*findings, *likelihoods]:
        node, rules_out, value = _split(network, text)
        if rules_out and isinstance(evidence.get(node.name, []), list):
            value = node.states[state_of(node, value)]
            evidence[node.name] = [state for state in evidence.get(node.name, node.states) if state != value]
        elif node.name in evidence and evidence[node.name] != value:
            raise BayesDeskError(f"There is more than one finding on {node.name}.")
        else:
            evidence[node.name] = tuple(map(parse_number, value.split(","))) if text in likelihoods else value
    return evidence


def _split(network: Network, text: str) -> tuple[Node, bool, str]:
    """A name or a state may itself hold “=”, so the split is the first that leaves the name of a node."""
    splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, character in enumerate(text) if character == "="]
    if not splits:
        raise BayesDeskError(f"“{text}” should be NODE=STATE.")
    named = (split for split in splits if network.ids.keys() & {split[0], split[0].removesuffix("!").strip()})
    name, value = next(named, splits[0])
    rules_out = name not in network.ids and name.endswith("!")
    return network.node(name[:-1].strip() if rules_out else name), rules_out, value


def _belief_values(node: Node, belief: Any) -> dict[str, float]:
    return (
        {"mean": belief.mean, "variance": belief.variance}
        if node.continuous
        else dict(zip(node.states, belief.tolist()))
    )


def _belief_text(node: Node, belief: Any) -> str:
    if node.continuous:
        return f"mean {decimal(belief.mean, 6)}, variance {decimal(belief.variance, 6)}"
    return ", ".join(f"{state} {share}" for state, share in zip(node.states, percentages(belief)))
