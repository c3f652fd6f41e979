"""A user's edits of cases: saving the findings under a name, and taking them from a row of the data."""

from dataclasses import replace

from bayesdesk.engine.data.dataset import Categories, Dataset
from bayesdesk.engine.data.matching import match
from bayesdesk.engine.model.evidence import observation
from bayesdesk.engine.naming import renamed, unused
from bayesdesk.project.project import Case, Project
from bayesdesk.text.translation import tr


def save_case(project: Project) -> Project:
    name = unused(tr("Case {number}", number=len(project.cases) + 1), project.cases)
    return replace(project, cases={**project.cases, name: project.case})


def rename_case(project: Project, name: str, text: str) -> Project:
    return replace(project, cases=renamed(project.cases, name, text))


def remove_case(project: Project, name: str) -> Project:
    return replace(project, cases={each: case for each, case in project.cases.items() if each != name})


def load_case(project: Project, name: str) -> Project:
    return project.with_case(project.cases[name])


def take_row(project: Project, row: int, left_out: int) -> Project:
    """The row's values become the findings, but for one node that is to be predicted."""
    assert project.data and project.dataset
    columns = [
        replace(each, codes=each.codes[row : row + 1])
        if isinstance(each, Categories)
        else replace(each, values=each.values[row : row + 1])
        for each in project.dataset.columns.values()
    ]
    case = match(project.network, Dataset(columns, 1), project.data.links, strict=False)
    shown = case.first_row(node for node in project.network if node.id != left_out)
    return project.with_case(Case({n: observation(project.network.nodes[n], value) for n, value in shown.items()}))
