"""Every graph format. A writer takes a project and returns text and notes."""

from pathlib import Path

from bayesdesk.formats.file_io import writing
from bayesdesk.formats.registry import Format, load
from bayesdesk.project.diagram.layout import placed
from bayesdesk.project.project import Project

GRAPH_FORMATS = (
    Format("Graphviz graph", (".dot", ".gv"), reader="", writer="graphs.dot:write_dot"),
    Format("TikZ drawing", (".tex", ".tikz"), reader="", writer="graphs.tikz:write_tikz"),
    Format("DAGitty model", (".dagitty", ".txt"), reader="", writer="graphs.dagitty:write_dagitty"),
)


def write_graph(project: Project, kind: Format, path: Path) -> tuple[str, ...]:
    text, notes = load(kind.writer)(placed(project))
    with writing(path) as file:
        file.write(text.encode())
    return notes
