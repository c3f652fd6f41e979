"""Edits and jobs that involve data, and that more than one part of the window starts."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial

from bayesdesk.engine.data.recipe import Recipe
from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.progress import Progress
from bayesdesk.engine.wording import listed
from bayesdesk.lazy import lazy_imports
from bayesdesk.project import data_edits
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.learned import with_learned
from bayesdesk.project.project import Project
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.jobs.lanes import Job

with lazy_imports():
    from bayesdesk.engine.learning.parameters import Fit, FitOptions, fit_tables


_REFITTING = "Refitting"


def fitted(project: Project, options: FitOptions | None, nodes: Collection[int] | None, progress: Progress) -> Fit:
    """Locked nodes are left alone. Unknown values count as missing, as the matching step says."""
    assert project.data and project.dataset
    only = set(project.network.nodes if nodes is None else nodes) - project.locked
    links = project.data.links
    return fit_tables(
        project.network,
        project.dataset,
        options or FitOptions(),
        links=links,
        only=only,
        strict=False,
        progress=progress,
    )


def revise_recipe(document: Document, text: str, change: Callable[[Recipe], Recipe]) -> bool:
    """Tables that were learned from a changed column, or that it resets, are fitted as part of the same undo step."""
    outdated: set[int] = set()

    def revise(project: Project) -> Project:
        assert project.data
        changed, nodes = data_edits.set_recipe(project, change(project.data.recipe))
        for old, new in ((project.network.nodes.get(node), changed.network.nodes[node]) for node in nodes):
            if old and (
                old.distribution.counts is not None or (new.distribution.is_blank and not old.distribution.is_blank)
            ):
                outdated.add(new.id)
        return placed(changed)

    step = object()
    if not document.edit(text, revise, merge=step):
        return False
    refit(document, outdated, text, step)
    return True


def rename_column(document: Document, old: str, new: str) -> None:
    """A fit that is under way would be dropped as outdated, so it starts again."""
    step, before = object(), document.project
    document.edit("Rename Column", data_edits.rename_column, old, new, merge=step)
    if document.project is not before:
        refit(document, set(), "Rename Column", step)


def refit(document: Document, nodes: set[int], text: str, step: object) -> None:
    job = document.lane.job
    if job and job.title == _REFITTING:
        nodes = nodes | job.subject
    started = document.project
    nodes = (nodes & data_edits.informed_nodes(started)) - started.locked
    if not nodes:
        return
    if job and job.title != _REFITTING:
        document.refused.emit(
            BayesDeskError("The tables no longer fit the data. Press Fit tables once the running job has ended.")
        )
        return

    def apply(fit: Fit) -> None:
        if document.project.dataset is started.dataset:  # or else the step was undone meanwhile
            names = listed(fit.network.names_of(sorted(fit.learned)))
            how = {"refitted": f"{names}, with adaptive smoothing, after the preparation changed."}
            document.edit(text, with_learned, started, fit.network, fit.learned, None, how, merge=step)

    document.lane.start(Job(_REFITTING, partial(fitted, started, None, nodes), apply, document.refused.emit, nodes))
