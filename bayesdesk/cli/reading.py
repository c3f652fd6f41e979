"""The data file of a command, read as its options say."""

from argparse import Namespace

from bayesdesk.engine.data.recipe import Recipe
from bayesdesk.engine.numerals import parse_values
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.data.delimited.sample_rows import ALIGNED, SPACES
from bayesdesk.formats.data.reading import import_with_choices
from bayesdesk.project.data_source import DataSource, FileOptions

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": SPACES, "aligned": ALIGNED}


def data_source(options: Namespace, progress: Progress) -> DataSource:
    separator = _SEPARATORS.get(options.separator, options.separator)
    layout = FileOptions(
        options.encoding, separator, options.first_row, options.header, options.sheet, options.skip_bad_lines,
        options.header_rows, options.one_table,
    )  # fmt: skip
    start = Recipe(missing_words=tuple(options.missing), guesses_missing=options.guess_missing)
    roles = dict(text.rpartition("=")[::2] for text in options.role)
    cuts = {name: parse_values(points) for name, _, points in (text.rpartition("=") for text in options.cuts)}
    return import_with_choices(options.data, layout, start, roles, cuts, progress)
