"""Excel workbooks, a row at a time."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import repeat
from typing import Any
from xml.etree.ElementTree import ParseError

from sitegen.errors import SitegenError, quoted
from sitegen.importers.files.archive import ZIP_FAULTS, damaged_archive, open_archive
from sitegen.importers.files.file import File
from sitegen.importers.files.limits import MAX_WORKBOOK
from sitegen.importers.job import Job
from sitegen.importers.tables.raw import EmptyTable, NotResults, Row, from_rows
from sitegen.results.cells import text
from sitegen.results.columns import RawTable

_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_LAST_ROW = 1_048_576
_CHUNK = 1 << 20


def read_workbook(file: File, job: Job) -> tuple[list[RawTable], list[SitegenError]]:
    """The sheets that may hold results, and what is wrong with the others."""
    import openpyxl

    with open_archive(file) as archive:
        if archive.unpacked_size > MAX_WORKBOOK:
            cause = f"unpacks to more than the limit of {MAX_WORKBOOK // 10**6} MB for a workbook."
            raise SitegenError(cause, fix="Save the sheet as CSV.", file=file)
    tables, others = [], list[SitegenError]()
    try:
        with warnings.catch_warnings(action="ignore"), file.path.open("rb") as stream:
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            sheets = _chosen(book.worksheets, file, job)
            for sheet in sheets:
                name = f"{file} (sheet {quoted(sheet.title)})" if len(book.worksheets) > 1 else str(file)
                try:
                    tables.append(from_rows(_rows(sheet, name, file), name, "row", job))
                except NotResults as error:
                    others.append(error)
                except EmptyTable:
                    if len(sheets) == 1:
                        raise
    except (*ZIP_FAULTS, ParseError, LookupError, TypeError, AttributeError) as error:
        raise damaged_archive(file, next(iter(str(error).splitlines()), "")) from error
    return tables, others


def _chosen(sheets: list[Any], file: File, job: Job) -> list[Any]:
    if wanted := job.settings.sheet:
        named = [sheet for sheet in sheets if sheet.title == wanted]
        job.looked_for("--sheet", wanted, (sheet.title for sheet in sheets), found=bool(named))
        if named:
            return named
    for sheet in sheets:
        if sheet.sheet_state != "visible":
            job.note(file, f"the hidden sheet {quoted(sheet.title)} is skipped. --sheet reads it.")
    return [sheet for sheet in sheets if sheet.sheet_state == "visible"]


def _merges_and_formulas(sheet: Any) -> tuple[set[bytes], bool]:
    """openpyxl tells of neither while it streams values."""
    merges, formulas, tail = set(), False, b""
    with sheet._get_source() as xml:
        while chunk := xml.read(_CHUNK):
            merges.update(_MERGE.findall(tail + chunk))
            formulas = formulas or bool(_FORMULA.search(tail + chunk))
            tail = chunk[-64:]
    return merges, formulas


def _rows(sheet: Any, name: str, file: File) -> Iterator[Row]:
    from openpyxl.utils import range_boundaries

    merges, has_formulas = _merges_and_formulas(sheet)
    spans: dict[int, list[tuple[int, int]]] = {}  # first row -> column and last row
    for column, first, _, last in (range_boundaries(merge.decode()) for merge in merges):
        spans.setdefault(first, []).append((column - 1, last))
    running: dict[int, tuple[int, str | None]] = {}
    sheet.reset_dimensions()  # the stated size is often wrong, and rows beyond it would be lost
    formula_rows = _formula_rows(file, sheet.title) if has_formulas else repeat(())
    for number, (row, formulas) in enumerate(zip(sheet.iter_rows(), formula_rows, strict=False), 1):
        if number > _LAST_ROW:
            raise ValueError("a row lies beyond the last that a sheet can have")
        for cell, formula in zip(row, formulas, strict=False):
            if formula.data_type == "f" and cell.value is None and cell.data_type == "n":
                raise SitegenError(
                    f"the formula in {formula.coordinate} has never been calculated.",
                    fix="Open the workbook in a spreadsheet program and save it.",
                    file=name,
                )
        cells = [_text(cell.value) for cell in row]
        running = {column: span for column, span in running.items() if span[0] >= number}
        running |= {
            column: (last, cells[column]) for column, last in spans.get(number, ()) if column < len(cells)
        }
        if any(cells):
            for column, (_, value) in running.items():  # a merged cell holds for each of its rows
                cells += [None] * (column + 1 - len(cells))
                cells[column] = value
        yield number, cells


def _formula_rows(file: File, title: str) -> Iterator[Any]:
    import openpyxl

    with file.path.open("rb") as stream, closing(openpyxl.load_workbook(stream, read_only=True)) as book:
        book[title].reset_dimensions()
        yield from book[title].iter_rows()


def _text(value: Any) -> str | None:
    if isinstance(value, str) and "_x" in value:
        from openpyxl.utils.escape import unescape

        return text(unescape(value))
    if isinstance(value, float):  # a spreadsheet shows 15 digits; the rest is noise
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return text(value)
