"""Reads Excel and OpenDocument workbooks. A sheet becomes a text table, so both are understood alike."""

import csv
import io
import re
import zipfile
from dataclasses import replace

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

from bayesdesk.engine.data.cells import Cells
from bayesdesk.engine.progress import Progress
from bayesdesk.formats.data.delimited.reader import read_delimited
from bayesdesk.project.data_source import FileOptions
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import listed

MAX_UNPACKED = 2**31
MAX_SHEET_CELLS = 60_000_000


def read_workbook(content: bytes, options: FileOptions, progress: Progress) -> tuple[Cells, FileOptions]:
    try:
        _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise BayesDeskError(
                tr(
                    "It has no sheet “{sheet}”. Its sheets are {sheets}.",
                    sheet=options.sheet,
                    sheets=listed(book.sheet_names),
                )
            )
        shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        name = options.sheet or _largest_sheet(book, shown or book.sheet_names)
        text = io.StringIO()
        csv.writer(text, delimiter="\t").writerows(_rows(book, name))
    except (CalamineError, zipfile.BadZipFile, ValueError, RuntimeError) as error:
        raise BayesDeskError(tr("It is not a workbook that can be opened ({error}).", error=error)) from error
    cells, found = read_delimited(
        text.getvalue().encode(), replace(options, encoding="utf-8", separator="\t"), progress, single_quotes=False
    )
    if len(book.sheet_names) > 1 and options.sheet is None:
        note = tr("Of its sheets, the largest was read: {sheet}.", sheet=name)
        if len(shown) < len(book.sheet_names):
            note = tr("Of its sheets that are not hidden, the largest was read: {sheet}.", sheet=name)
        cells = replace(cells, notes=[note, *cells.notes])
    return replace(cells, sheets=book.sheet_names), replace(found, encoding=None, separator=None, sheet=name)


def _largest_sheet(book: CalamineWorkbook, names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    return max(sheets, key=lambda sheet: sheet.height * sheet.width).name


def _rows(book: CalamineWorkbook, name: str) -> list[list[str]]:
    """A cell that is merged over several rows holds for each of them, though only the first stores it."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    try:
        rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    except BaseException as error:  # a panic in Rust is no Exception, and its class cannot be imported
        if not isinstance(error, OverflowError) and type(error).__name__ != "PanicException":
            raise
        raise BayesDeskError(
            tr(
                "A number on the sheet {sheet} is too large for its date or time format. Format that cell as a number.",
                sheet=name,
            )
        ) from error
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _check_size(content: bytes) -> None:
    """A sheet is held as a full rectangle, so one far-off cell would take all memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise BayesDeskError(tr("It unpacks to more than {limit} GB. Save it as CSV.", limit=MAX_UNPACKED // 2**30))
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                xml = archive.read(name)
                letters = set(re.findall(rb' r="([A-Z]+)\d+"[^>]*[^/]>', xml)) or {b"A"}
                width = max(sum((c - 64) * 26**at for at, c in enumerate(reversed(each))) for each in letters)
                height = max(map(int, re.findall(rb' r="[A-Z]+(\d+)"[^>]*[^/]>', xml)), default=1)
                if width * height > MAX_SHEET_CELLS:
                    raise BayesDeskError(
                        tr("A sheet spans more than {limit:,} cells. Save it as CSV.", limit=MAX_SHEET_CELLS)
                    )


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
