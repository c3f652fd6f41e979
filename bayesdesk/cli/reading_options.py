"""The options that say how a data file is read."""

from __future__ import annotations

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from bayesdesk.cli.arguments import MANY
from bayesdesk.lazy import lazy_imports
from bayesdesk.text.translation import tr

with lazy_imports():
    from bayesdesk.engine.data.placeholders import describe_replaced
    from bayesdesk.engine.progress import Progress
    from bayesdesk.project.data_source import FileOptions
    from bayesdesk.project.edits.data_edits import attach, with_numeric_nodes_following
    from bayesdesk.project.project import Project
    from bayesdesk.text.numerals import parse_values
    from bayesdesk.text.wording import listed
    from bayesdesk.workflows.import_data import ImportChoices, read_for
    from bayesdesk.workflows.open_project import describe_lost_columns

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "aligned": "  "}


def add_reading_options(command: ArgumentParser) -> None:
    add = command.add_argument_group(tr("reading the data (worked out from the file unless given)")).add_argument
    add("--encoding")
    add("--separator", help=tr("a character, tab, space, or aligned for two or more spaces"))
    add("--first-row", type=int, metavar="LINE", help=tr("the line on which the table starts"))
    add("--header", action=BooleanOptionalAction, help=tr("whether that line holds names"))
    add("--header-rows", type=int, metavar="N", help=tr("how many rows the header has"))
    add("--one-table", action="store_true", help=tr("take no line for the start of a second table"))
    add("--sheet")
    add("--skip-bad-lines", action="store_true", help=tr("leave out lines with too few or many values"))
    add("--missing", metavar="WORD", help=tr("a further word for a missing value"), **MANY)
    add("--no-guess-missing", dest="guess_missing", action="store_false", help=tr("NA, ?, -99 and the like are values"))
    add("--cuts", metavar="COLUMN=POINTS", help=tr("cut a column of numbers, as in 'age=30 45'"), **MANY)
    add("--role", metavar="COLUMN=ROLE", help=tr("category, ranges, gaussian, weight, tally or ignored"), **MANY)


def with_data_imported(project: Project, options: Namespace, progress: Progress) -> tuple[Project, list[str]]:
    """As when the file is imported in the window, and the notes on how it was read."""
    layout = FileOptions(
        options.encoding,
        _SEPARATORS.get(options.separator, options.separator),
        options.first_row,
        options.header,
        options.sheet,
        options.skip_bad_lines,
        options.header_rows,
        options.one_table,
    )
    roles = dict(text.rpartition("=")[::2] for text in options.role)
    cuts = {name: parse_values(points) for name, _, points in (text.rpartition("=") for text in options.cuts)}
    choices = ImportChoices(layout, options.missing, options.guess_missing, roles, cuts)
    attached = attach(project, read_for(project, options.data, choices, progress))
    replaced = describe_replaced(project.network, attached.network) if len(project.network) else []
    notes = [*attached.loaded_data().notes, *filter(None, [describe_lost_columns(attached)]), *replaced]
    if project.data:  # as on the Data tab, where a node follows its column
        attached = with_numeric_nodes_following(attached, {*roles, *cuts})
        if lost := [" → ".join(arc) for arc in project.network.arcs if arc not in attached.network.arcs]:
            text = tr("A continuous node cannot be the parent of one with states. Removed: {arcs}.", arcs=listed(lost))
            notes.append(text)
    return attached, notes
