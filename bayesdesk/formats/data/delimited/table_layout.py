"""Works out from the first lines of a text table its separator, where it starts, and its columns."""

import re
from dataclasses import dataclass, replace

from bayesdesk.engine.data.recipe import Role
from bayesdesk.formats.data.delimited.header_detection import NUMBER, count_titles, is_header
from bayesdesk.formats.data.delimited.multiline_headers import declared_roles, joined_names, lines_below, stands_over
from bayesdesk.formats.data.delimited.quoting import as_double_quoted, uses_single_quotes
from bayesdesk.formats.data.delimited.sample_rows import ALIGNED, SPACES, Row, split_rows, usual_width
from bayesdesk.formats.data.delimited.second_table import second_table
from bayesdesk.project.data_source import FileOptions
from bayesdesk.text.errors import BayesDeskError, LineError
from bayesdesk.text.naming import distinct
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import counted

SEPARATORS = ("\t", ";", ",", "|", SPACES, ALIGNED)
MAX_COLUMNS = 20_000
MOST_HEADER_ROWS = 20

_SAMPLE_ROWS = 300
_SPACE_DISCOUNT = 0.55  # spaces also stand inside cells
_ONE_COLUMN_OF_DECIMAL_COMMAS = re.compile(r"[^\W\d][^,;\t\n]*\n(?=[^,]*,)(?:\s*+-?\d++(?:,\d++)?\r?(?:\n|\Z))++\s*")


@dataclass(frozen=True)
class TableLayout:
    """`names` has an entry per cell of a row, empty where the header gives none. `header` holds its rows, if any.

    The data starts after `lines_above`, and ends before the line `next_table`.
    """

    first_row: int
    header: list[Row]
    names: list[str]
    lines_above: int
    has_titles: bool
    next_table: int | None

    @property
    def roles(self) -> list[Role | None]:
        return [*declared_roles(self.header), *[None] * len(self.names)]


def find_separator(sample: str, first_row: int) -> str:
    """The one that splits most rows alike. Of equals, the one less likely to stand inside a cell."""
    if declared := re.match(r'"?sep=(.)"?\s', sample):
        return declared[1]
    if _ONE_COLUMN_OF_DECIMAL_COMMAS.fullmatch(sample):
        return ";"
    shares = {separator: _agreement(sample, separator, first_row) for separator in SEPARATORS if separator in sample}
    enough = max(0.7 * max(shares.values(), default=0), 0.34)
    # Aligned columns with blanks in them are ragged, and better refused as that than read as one column.
    fallback = ALIGNED if shares.get(ALIGNED) and _has_wide_gaps(sample) else ","
    found = next((separator for separator, share in shares.items() if share >= enough), fallback)
    if shares.get(",") == 1 and found not in sample.partition("\n")[0]:
        return ","  # the other stands inside cells, and would make a title of the header
    if found == "\t" and _has_wide_gaps(sample):
        as_regular = max(shares[found], 0.9) * _SPACE_DISCOUNT
        return next((each for each in (SPACES, ALIGNED) if shares.get(each, 0) >= as_regular), found)
    return ALIGNED if found == SPACES and shares.get(ALIGNED, 0) > shares[SPACES] else found


def _has_wide_gaps(sample: str) -> bool:
    """Whether most lines have a wide gap, or three numbers with spaces that cannot be those of 1 000 000."""
    lines = sample.split("\n", 60)[:60]
    parted = re.compile(r"\S  +\S|(^|\s)-?[\d.]+ -?(?!\d{3}\b)[\d.]+ -?[\d.]+(\s|$)")
    return sum(bool(parted.search(line[:1000])) for line in lines) > 0.7 * len(lines)


def find_layout(sample: str, separator: str, options: FileOptions) -> TableLayout:
    has_gap = re.search(rf"\n[{re.escape(separator)} \r]*+\n\s*\S", sample)
    rows = split_rows(sample, separator, options.first_row or 1, None if has_gap else _SAMPLE_ROWS)
    if not rows:
        raise BayesDeskError(tr("There is no table in it."))
    end = None if options.one_table else second_table(rows)
    next_table, rows = rows[end].line if end else None, rows[:end][:_SAMPLE_ROWS]
    titles = 0 if options.first_row else count_titles(rows)
    if titles and options.header is not False and stands_over(rows[titles - 1], rows[titles]):
        titles, options = titles - 1, replace(options, header=True, header_rows=options.header_rows or 2)
    first, *below = rows[titles:]
    width = usual_width(below or [first])
    if first.filled > width and any(len(row.cells) == len(first.cells) for row in below):
        width = len(first.cells)  # most rows are short, and it is they that are at fault
    if width > MAX_COLUMNS:
        raise BayesDeskError(
            tr("It has {count:,} columns, and the limit is {limit:,}.", count=width, limit=MAX_COLUMNS)
        )
    if header := _header(first, below, options):
        names = _names(replace(first, cells=joined_names(header)), below[len(header) - 1 :], width)
        return TableLayout(first.line, header, names, header[-1].last_line, titles > 0, next_table)
    return TableLayout(first.line, [], [""] * width, first.line - 1, titles > 0, next_table)


def _header(first: Row, below: list[Row], options: FileOptions) -> list[Row]:
    if options.header is False or options.header_rows == 0:
        return []
    if options.header_rows is None:
        more = lines_below(first, below)
        return [first, *more] if options.header or is_header(first, below[len(more) :]) else []
    if not 0 < options.header_rows <= MOST_HEADER_ROWS:
        raise BayesDeskError(tr("A header can have up to {limit} rows.", limit=MOST_HEADER_ROWS))
    return [first, *below[: options.header_rows - 1]]


def column_names(names: list[str]) -> list[str]:
    """Distinct names. Recipes know columns by name, so those that are made up are the same in every language."""
    return distinct(name or f"Column {number}" for number, name in enumerate(names, 1))


def _agreement(sample: str, separator: str, first_row: int) -> float:
    """The share of rows that this separator splits into the usual number of cells."""
    try:
        top = "\n".join(sample.split("\n", first_row + 200)[: first_row + 200])
        top = as_double_quoted(top, separator) if uses_single_quotes(top, separator) else top
        rows = split_rows(top, separator, first_row, 60)
    except LineError:
        return 0.5 if separator in sample.partition("\n")[0] else 0
    rows = [row for row in rows if not row.cells[0].startswith(("#", "//"))] or rows
    width = usual_width(rows)
    if width == 1:
        return 0
    share = sum(len(row.cells) == width for row in rows) / len(rows)
    if separator not in (SPACES, ALIGNED):
        return share
    return 0 if _is_one_column_of_phrases(rows, width) else _SPACE_DISCOUNT * share


def _is_one_column_of_phrases(rows: list[Row], width: int) -> bool:
    """Under a heading of another length: a few words, or words and numbers that recur as the names of states do."""
    if len(rows[0].cells) == width or width > 3:
        return False
    lines = [tuple(row.cells) for row in rows[1:]]
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in rows[-1].cells)
    recur = len(set(lines)) < len(lines) / 3 and lines.count(lines[0]) > 1
    return not numbers or (recur and numbers < len(rows[-1].cells))


def _names(header: Row, below: list[Row], width: int) -> list[str]:
    names = header.cells
    table = [row.cells for row in below if len(row.cells) == width]
    used = next((at + 1 for at in reversed(range(width)) if any(cells[at] for cells in table)), 0)
    if len(names) == used - 1 and len({row.cells[0] for row in below}) == len(below) > 2:
        names = ["", *names]  # R's write.table gives the column of row labels no name
    if len(names) < used or any(names[width:]):
        raise LineError(
            header.line,
            tr(
                "The header has {names}, but the rows have {values}. Mend the header, or start from line "
                "{line} with no header.",
                names=counted(len(names), "name"),
                values=counted(width, "value"),
                line=header.last_line + 1,
            ),
        )
    return [" ".join(name.split()) for name in [*names, *[""] * width][:width]]
