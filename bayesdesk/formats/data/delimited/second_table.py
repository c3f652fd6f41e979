"""Finds where a second table starts below the first."""

import math
from collections import Counter
from functools import cache

from bayesdesk.formats.data.delimited.header_detection import (
    NUMBER,
    are_numbers,
    chance_of_new_word,
    column_values,
    is_header,
    is_value,
)
from bayesdesk.formats.data.delimited.sample_rows import Row, usual_width

_MOST_TRIED = 20
_NEARBY_ROWS = 300


def second_table(rows: list[Row]) -> int | None:
    """The index of the row on which a second table's title or header stands, if any."""

    @cache
    def counts(column: int) -> Counter[str]:
        return Counter(row.cells[column] for row in rows if column < len(row.cells))

    def is_new(row: Row) -> bool:
        return all(cell and counts(at)[cell] == 1 and not NUMBER.fullmatch(cell) for at, cell in enumerate(row.cells))

    gaps = {at for at in range(3, len(rows) - 1) if rows[at].line > rows[at - 1].last_line + 1}
    if len(gaps) > len(rows) / 3:  # the file is double spaced
        gaps = set()
    starts = [at for at in range(3, len(rows) - 1) if at in gaps or (rows[at].filled > 1 and is_new(rows[at]))]
    for start in sorted(sorted(starts, key=lambda at: at not in gaps)[:_MOST_TRIED]):
        top = next((at for at in range(start, min(start + 4, len(rows) - 1)) if rows[at].filled > 1), start)
        end = min((at for at in gaps if at > top + 1), default=len(rows))
        above, below = rows[max(start - _NEARBY_ROWS, 0) : start], rows[top + 1 : min(end, top + _NEARBY_ROWS)]
        if rows[top].filled > 1 and _heads_a_table(rows[top], above, below, start in gaps, has_title=top > start):
            return start
    return None


def _heads_a_table(row: Row, above: list[Row], below: list[Row], after_gap: bool, has_title: bool) -> bool:
    first = next((at for at, each in enumerate(above) if each.filled > 1), len(above))
    upper, lower = column_values(above[first + 1 :], None), column_values(below, None)
    is_table = len(above) - first > 2 and any(
        len(v) > 2 and (are_numbers(v) or chance_of_new_word(v) < 0.5) for v in upper
    )
    if not is_table or len(row.cells) != usual_width(below):
        return False
    if row.cells == above[first].cells:  # without a title, the header is only printed again
        return has_title and is_header(row, below)
    names = [(at, cell) for at, cell in enumerate(row.cells) if is_value(cell)]
    if (
        len({cell for _, cell in names}) < 2
        or any(cell in lower[at] for at, cell in names)
        or not is_header(row, below)
    ):
        return False
    if after_gap and len(below) > 1 and _used(upper) != _used(lower) == max(names)[0] + 1:
        return not all(NUMBER.fullmatch(cell) for _, cell in names) and (
            len(row.cells) != len(upper) or not any(cell in upper[at] or NUMBER.fullmatch(cell) for at, cell in names)
        )
    if len(lower) != len(upper) or any(cell in upper[at] or NUMBER.fullmatch(cell) for at, cell in names):
        return False
    # A name that both tables have says as much as a new one.
    chance = math.prod(chance_of_new_word(upper[at]) for at, _ in names)
    if after_gap:
        return chance < 0.05
    differ = sum(set(a).isdisjoint(b) and not (are_numbers(a) and are_numbers(b)) for a, b in zip(upper, lower))
    return chance < 0.002 and len(below) > 1 and (differ > 0 or all(map(are_numbers, [*upper, *lower])))


def _used(columns: list[list[str]]) -> int:
    return max((at + 1 for at, values in enumerate(columns) if values), default=0)
