"""One HTML file that needs nothing else: the graph, the tables, the notes, the cases and how it was learned."""

import base64
import math
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template

from bayesdesk.engine.errors import BayesDeskError
from bayesdesk.engine.inference.exact.posteriors import ExactInference
from bayesdesk.engine.inference.query import best_beliefs
from bayesdesk.engine.model.network import Node
from bayesdesk.engine.numerals import decimal, from_log, percentages, tally
from bayesdesk.engine.progress import Progress, Update
from bayesdesk.engine.wording import counted
from bayesdesk.formats.file_io import writing
from bayesdesk.project.edits.distribution_kinds import editor_for
from bayesdesk.project.project import Case, Project

MOST_ROWS = 500  # of one table


def write_page(project: Project, title: str, picture: bytes, path: Path, progress: Progress) -> None:
    """`picture` is SVG. It goes in as an image, in which no script can run."""
    network, parts = project.network, []
    for done, node in enumerate(network):
        progress(Update("Writing the tables", done / len(network)))
        parts.append(_node(project, node))
    page = (files("bayesdesk_resources") / "report.html").read_text(encoding="utf-8")
    fields = dict(  # noqa: C408
        title=escape(network.name or title),
        size=f"{counted(len(network), 'node')}, {counted(len(network.arc_ids), 'arc')}",
        note=_paragraph(network.note),
        cases=_cases(project, progress),
        learned=_learned(project),
        nodes="\n".join(parts),
    )
    # The picture may be tens of megabytes, and is not copied into the text.
    before, after = (Template(half).substitute(fields).encode() for half in page.split("$picture"))
    with writing(path) as file:
        file.writelines([before, base64.b64encode(picture), after])


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


def _table(head: Sequence[str], rows: Iterable[Sequence[str]], headings: int) -> str:
    """The first `headings` cells of a row name it."""

    def line(cells: Sequence[str], count: int) -> str:
        tags = ("th" if at < count else "td" for at in range(len(cells)))
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for tag, cell in zip(tags, cells)) + "</tr>"

    return f"<table><thead>{line(head, len(head))}</thead>{''.join(line(row, headings) for row in rows)}</table>"


def _node(project: Project, node: Node) -> str:
    sheet, remarks = editor_for(node)(project.network, node), [f"Name: {node.name}."] * bool(node.label)
    counts = [] if sheet.counts is None else [tally(total) for total in sheet.counts.sum(axis=1)]
    rows = (
        [*sheet.parent_states(row), *(decimal(value, 6) for value in sheet.rows[row]), *counts[row : row + 1]]
        for row in range(min(len(sheet.rows), MOST_ROWS))
    )
    remarks += sheet.remarks()
    remarks += ["It is not measured."] * (node.id in project.unmeasured)
    remarks += [f"The first {MOST_ROWS} of {len(sheet.rows):,} rows are shown."] * (len(sheet.rows) > MOST_ROWS)
    head = [*(parent.title for parent in sheet.parents), *sheet.columns, *["Data rows"] * bool(counts)]
    parts = [f"<h3>{escape(node.title)}</h3>", _paragraph(node.note), _paragraph(" ".join(remarks))]
    parts.append(_table(head, rows, len(sheet.parents)))
    if node.loss is not None:
        losses = ([f"Decide {state}", *(decimal(v, 10) for v in row)] for state, row in zip(node.states, node.loss))
        parts.append(_table(["Loss", *(f"Truth: {state}" for state in node.states)], losses, 1))
    return f"<section>{''.join(parts)}</section>"


def _cases(project: Project, progress: Progress) -> str:
    network, inference = project.network, ExactInference()
    cases = [("No findings", Case()), *[("Present findings", project.case)] * bool(project.evidence)]
    described, columns = [], []
    for name, case in [*cases, *project.cases.items()]:
        progress(Update(f"Inferring {name}"))
        asked = project.with_case(case)
        text = ", ".join(map(asked.describe_finding, case.evidence)) or "none"
        try:
            beliefs = best_beliefs(inference, asked.acting, case.evidence, progress)
        except BayesDeskError as error:
            described.append([name, text, str(error)])
            continue
        chance = "not known" if math.isnan(beliefs.log_evidence) else from_log(beliefs.log_evidence)
        described.append([name, text, chance])
        column = [name + " (approximate)" * (not beliefs.exact)]
        for node, belief in ((node, beliefs.of(node.id)) for node in network):
            column += [decimal(belief.mean)] if node.continuous else percentages(belief.tolist(), not beliefs.exact)
        columns.append(column)
    states = [("Node", "State"), *((node.title, state) for node in network for state in node.states or ["mean"])]
    head, *rows = ([*named, *cells] for named, *cells in zip(states, *columns))
    return _table(["Case", "Findings", "P(findings)"], described, 2) + _table(head, rows, 2)


def _learned(project: Project) -> str:
    """The data is named, but neither its folder nor any of its rows is given."""
    source, data = project.data, project.dataset
    rows = [[part.capitalize(), text] for part, text in project.learned.items()]
    if source:
        size = f": {counted(len(data), 'row')}, {counted(len(data.columns), 'column')} in use" if data else ""
        rows.append(["Data attached now", source.title + size])
        own = {word for steps in source.recipe.columns for word in steps.missing} - set(source.recipe.missing_words)
        rows.append(["Missing values", ", ".join(["empty cells", *source.recipe.missing_words, *sorted(own)])])
        rows += (["Preparation", note] for note in (data.notes if data else ()))
    if not rows:
        return _paragraph("There is no record of learning from data.")
    remark = "Edits by hand since then are not recorded." * bool(project.learned)
    return _table(["Part", "How"], rows, 2) + _paragraph(remark)
