"""The `classify` command."""

import math
from argparse import Namespace
from dataclasses import fields

from bayesdesk.cli.commands import Result, noted
from bayesdesk.cli.reading import data_source
from bayesdesk.engine.classify.design import Design
from bayesdesk.engine.classify.evaluation import FIGURES, Evaluation
from bayesdesk.engine.classify.validation import Trial
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.model.losses import loss_matrix
from bayesdesk.engine.numerals import parse_number
from bayesdesk.engine.progress import Progress
from bayesdesk.engine.wording import listed
from bayesdesk.formats.data.scoring import read_like, score_with
from bayesdesk.formats.networks import Opened, open_project, read_project, with_data
from bayesdesk.formats.registry import is_network_file
from bayesdesk.project.candidate import Candidate
from bayesdesk.project.data_edits import with_source
from bayesdesk.project.project import Project
from bayesdesk.project.saved_classifiers import Saved


def classify(options: Namespace, progress: Progress) -> Result:
    if bool(options.apply) != bool(options.output):
        raise BayesDeskError("--apply and --output go together.")
    if is_network_file(options.data):
        return _apply_saved(options, progress)
    source = data_source(options, progress)
    project, notes = open_project(options.network) if options.network else Opened(Project())
    project, data = with_source(project, source), source.dataset
    assert data is not None
    if not options.target:
        raise BayesDeskError(f"Name the class with --class. The columns are {listed(data.names, most=20)}.")
    kinds = options.kind or (
        ["network"] if options.network else ["naive"] if options.apply else ["naive", "tan", "aode"]
    )
    if "network" in kinds and not options.network:
        raise BayesDeskError("The kind “network” needs --network.")
    settings = {each.name: getattr(options, each.name) for each in fields(Design) if each.name != "kind"}
    attributes = options.attribute or data.names
    candidates = [
        Candidate.of(project, Design(kind, **settings), options.target, attributes) for kind in dict.fromkeys(kinds)
    ]
    named = {(decision, truth): parse_number(value) for decision, truth, value in options.loss}
    loss = loss_matrix(data.states(options.target), named)
    if options.apply:
        if len(candidates) > 1:
            raise BayesDeskError("--apply takes one --kind.")
        saved = Saved(options.target, candidates[0].design, tuple(attributes), source.pinned_recipe, named, None)
        return _applied(project, saved, options, [*data.notes, *notes], progress)
    test = read_like(options.test, source.pinned_recipe, progress).dataset if options.test else None
    trial = Trial(data, options.target, options.folds, options.seed, test)
    found = {c.design.kind: trial.evaluate(c.design, c.frame(), progress).with_loss(loss) for c in candidates}
    found["baseline"] = trial.baseline().with_loss(loss)
    titles = [*(candidate.design.title for candidate in candidates), "Best constant decision"]
    table = [["Model", *FIGURES.values()], *([title, *each.texts()] for title, each in zip(titles, found.values()))]
    widths = [max(map(len, cells)) for cells in zip(*table)]
    text = "\n".join("   ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in table)
    result = {"classes": list(trial.tested.classes), "models": {kind: _figures(each) for kind, each in found.items()}}
    remarks = dict.fromkeys([*data.notes, *notes, *(note for each in found.values() for note in each.notes)])
    return noted(list(remarks), result, text)


def _figures(found: Evaluation) -> dict[str, object]:
    pairs = ((f"{name}{end}", value) for name in FIGURES for end, value in zip(("", "_spread"), found.figure(name)))
    return {name: None if math.isnan(value) else value for name, value in pairs} | {
        "confusion": found.confusion.tolist()
    }


def _apply_saved(options: Namespace, progress: Progress) -> Result:
    project = read_project(options.data)
    names = list(project.bench.saved)
    name = options.saved or (names[0] if len(names) == 1 else None)
    if not names:
        raise BayesDeskError(f"{options.data.name} holds no saved classifier. To train one, give a data file.")
    if name not in names or not options.apply:
        raise BayesDeskError(f"Give --apply, --output, and with --saved one of {listed(names, 'or')}.")
    saved = project.bench.saved[name]
    project, problem = with_data(project, options.data, progress) if saved.model is None else (project, None)
    if problem:
        raise problem
    return _applied(project, saved, options, [], progress)


def _applied(project: Project, saved: Saved, options: Namespace, notes: list[str], progress: Progress) -> Result:
    summary, *more = score_with(project, saved, options.apply, options.output, progress)
    return noted([*notes, *more], {"output": str(options.output)}, summary)
