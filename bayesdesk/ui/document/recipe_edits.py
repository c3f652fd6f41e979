"""Changes to the recipe, each with the refit of the tables that it outdates as one undo step."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from bayesdesk.engine.data.recipe import Recipe
from bayesdesk.project.basis import Aspect, Basis
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.edits import data_edits
from bayesdesk.project.project import Project
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr
from bayesdesk.ui.document.document import Document
from bayesdesk.ui.jobs.lanes import Job
from bayesdesk.workflows.learn_parameters import LearnedTables, refit_tables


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
    document.edit(tr("Rename Column"), data_edits.rename_column, old, new, merge=step)
    if document.project is not before:
        refit(document, set(), tr("Rename Column"), step)


def refit(document: Document, nodes: set[int], text: str, step: object) -> None:
    job, started = document.lane.job, document.project
    nodes = ((nodes | ((job and job.subject) or set())) & data_edits.informed_nodes(started)) - started.locked
    if not nodes:
        return
    if job and not job.subject:
        document.refused.emit(
            BayesDeskError(tr("The tables no longer fit the data. Press Fit tables once the running job has ended."))
        )
        return

    def apply(learned: LearnedTables) -> None:
        if not Basis(started, Aspect.DATA, ()).is_outdated(document.project):  # or else the step was undone meanwhile
            document.edit(text, learned.applied_to, merge=step)

    work = partial(refit_tables, started, nodes)
    document.lane.start(Job(tr("Refitting"), work, apply, document.refused.emit, frozenset(nodes)))
