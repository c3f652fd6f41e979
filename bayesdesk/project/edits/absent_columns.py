"""Columns that a project has steps for, but that its data file has lost or renamed."""

import difflib
from dataclasses import replace

from bayesdesk.engine.data.preparing import prepare
from bayesdesk.engine.data.recipe import ColumnRecipe
from bayesdesk.engine.data.recipe_detection import propose
from bayesdesk.project.project import Project


def candidates(project: Project, absent: ColumnRecipe) -> list[str]:
    """The columns without a node, first those that are most like the absent one in kind, values and name."""
    source = project.data
    assert source and source.cells
    node = project.network.nodes.get(project.network.ids.get(absent.name, -1))
    known = [*absent.order, *absent.renames, *absent.missing, *(node.states if node else ())]
    used, likeness = set(project.node_columns.values()), {}
    for cells, steps in zip(source.cells.columns, source.recipe.columns):
        if steps.name not in used:
            spelled = difflib.SequenceMatcher(None, steps.name.casefold(), (absent.heading or absent.name).casefold())
            is_alike = steps.role.is_number == absent.role.is_number
            likeness[steps.name] = (is_alike, cells.among(known).mean(), spelled.ratio())
    return sorted(likeness, key=likeness.__getitem__, reverse=True)


def match(project: Project, absent: str, column: str) -> Project:
    """The column takes the name and the steps of the absent one, and so its node."""
    source = project.data
    assert source and source.cells and source.dataset
    old, new = next(steps for steps in source.recipe.absent if steps.name == absent), source.recipe.column(column)
    columns = (
        replace(old, heading=new.heading or new.name) if steps is new else steps for steps in source.recipe.columns
    )
    recipe = propose(source.cells, replace(source.recipe, columns=tuple(columns), absent=_without(project, absent)))
    dataset = prepare(source.cells, recipe, (source.recipe, source.dataset))
    return replace(project, data=replace(source, recipe=recipe, dataset=dataset))


def forget(project: Project, absent: str) -> Project:
    assert project.data
    recipe = replace(project.data.recipe, absent=_without(project, absent))
    return replace(project, data=replace(project.data, recipe=recipe))


def _without(project: Project, name: str) -> tuple[ColumnRecipe, ...]:
    assert project.data
    return tuple(steps for steps in project.data.recipe.absent if steps.name != name)
