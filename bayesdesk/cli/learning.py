"""The `learn` command."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from bayesdesk.cli.cluster import executor
from bayesdesk.cli.commands import Result, written
from bayesdesk.cli.reading import data_source
from bayesdesk.engine.data.dataset import Dataset
from bayesdesk.engine.data.placeholders import describe_replaced
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.learning.network_scores import score_parts
from bayesdesk.engine.learning.parameters import FitOptions, fit_tables
from bayesdesk.engine.learning.priors import Prior
from bayesdesk.engine.learning.reports import describe_fit, describe_search
from bayesdesk.engine.learning.score_names import score_title
from bayesdesk.engine.learning.search.bootstrap import bootstrap
from bayesdesk.engine.learning.search.methods import search, with_significance
from bayesdesk.engine.learning.search.problem import pose
from bayesdesk.engine.learning.structure import fit_arcs, for_new_arcs, named_confidence, named_knowledge
from bayesdesk.engine.model.network import Network
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.networks import Opened, open_project
from bayesdesk.formats.registry import network_format
from bayesdesk.project.data_edits import links, with_source, without_placeholders
from bayesdesk.project.learned import with_record
from bayesdesk.project.project import Project


def learn(options: Namespace, progress: Progress) -> Result:
    network_format(options.output)
    if options.cluster and not options.bootstrap:
        raise BayesDeskError("--cluster goes with --bootstrap.")
    fitting = FitOptions(Prior.named(options.prior, options.prior_kind), options.seed, restarts=options.restarts)
    source = data_source(options, progress)
    data = source.dataset
    assert data is not None
    given = options.network or options.start
    project, notes = open_project(given) if given else Opened(Project())
    if options.network:
        drawn = project.network
        project = without_placeholders(with_source(project, source), drawn.nodes)
        notes = (*notes, *describe_replaced(drawn, project.network))
        unlocked = project.network.nodes.keys() - project.locked
        fit = fit_tables(project.network, data, fitting, links=links(project), only=unlocked, progress=progress)
        project, result = (
            replace(project, network=fit.network),
            {"summary": describe_fit(fit, project.network, len(data))},
        )
    else:
        project, result = _searched(data, project.network if options.start else None, options, fitting, progress)
    if options.network:
        record = {"tables": f"{result['summary']} {fitting}"}
    else:
        method = f"Method: {options.method or 'the default'}. Score: {options.penalty or options.score}."
        if options.significance is not None:
            method += f" Significance level {options.significance:g}."
        record = {"arcs": f"{method} Seed {options.seed}. {result['summary']}", "tables": str(for_new_arcs(fitting))}
    project = with_record(with_source(project, source), record)
    files, text = written(project, options.output, [*data.notes, *notes], result["summary"])
    return {"rows": len(data), **result, **files}, text


def _searched(
    data: Dataset, start: Network | None, options: Namespace, fitting: FitOptions, progress: Progress
) -> tuple[Project, dict[str, Any]]:
    network, knowledge = named_knowledge(
        data, options.require, options.forbid, options.tier, options.max_parents, start
    )
    score = options.score if options.penalty is None else options.penalty
    method = options.method or ("auto" if options.bootstrap is None else "hill-climb")
    problem = with_significance(pose(network, data, score, knowledge), method, options.significance)
    result: dict[str, Any] = {}
    if options.bootstrap is not None:
        with executor(options.cluster) as pool:
            confidence = bootstrap(problem, options.bootstrap, method, options.seed, pool, progress)
        arcs, shares = confidence.averaged(options.threshold), named_confidence(confidence)
        result["confidence"] = [
            {"from": a, "to": b, "strength": s, "direction": d} for (a, b), (s, d) in shares.items()
        ]
        lines = [
            f"{a} → {b}: in {s:.0%} of resamples, {d:.0%} this way"
            for (a, b), (s, d) in shares.items()
            if s >= options.threshold
        ]
    else:
        found = search(problem, method, options.seed, progress, options.seconds)
        arcs, lines = found.arcs, [describe_search(found, problem, network)]
    network = fit_arcs(network, data, arcs, fitting, progress=progress).network
    if (used := for_new_arcs(fitting)) != fitting:
        lines.append(f"New arcs have no present tables to update, so the prior was {used.prior}.")
    result["score"] = score_parts(network, data, score, FitOptions(Prior(0.0)), progress).total
    lines.append(f"{score_title(score)} {result['score']:,.1f} (lower is better).")
    return Project(network, knowledge=knowledge), {**result, "summary": "\n".join(lines)}
