"""Finding the header and the rows of a table, before its columns have a meaning."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, islice

import polars as pl

from sitegen.config.importing import ImportSettings
from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers.files.limits import MAX_CELL, MAX_COLUMNS, too_long
from sitegen.importers.job import Job
from sitegen.importers.spool import Spool
from sitegen.importers.tables.names import roles
from sitegen.results.cells import label
from sitegen.results.columns import PLACE, RawTable

TITLE_ROWS = 50

Cells = Sequence[str | None]
Row = tuple[int, Cells]


class NotResults(SitegenError):
    """A readable file that does not hold results. In a folder it is skipped, with a notice."""

    def __init__(self, cause: str, *, fix: str, file: object, near: bool = False) -> None:
        super().__init__(cause, fix=fix, file=file)
        self.near = near


class EmptyTable(SitegenError):
    """As a file it is a failed export; as a sheet it is only unused."""


def missing_columns(found: Container[str], names: list[str], file: object, near: bool = False) -> NotResults:
    """It is only `near` to results if it lacks just one column."""
    absent = [ours for ours in ("model", "item_id", "passed") if ours not in found]
    flags = " ".join(f"--column {ours}=NAME" for ours in absent)
    shape = (
        "A table needs model, item_id, and passed or score; or item_id and a column of verdicts for each of "
        "two or more models (with --pass-threshold, if they hold scores above 1)."
    )
    if absent == ["item_id", "passed"]:
        shape += " A row for each model is not enough: if the columns are items, swap rows and columns."
    fix = f"Its columns are {listed(names, 20) or 'unnamed'}. Choose with {flags}. {shape}"
    cause = f"has no column for {' or '.join(absent)}."
    return NotResults(cause, fix=fix, file=file, near=near and len(absent) == 1)


def new_spool(job: Job, *columns: str) -> Spool:
    spool = Spool(job.scratch_path(), {PLACE: pl.Int64()})
    spool.columns += [PLACE, *columns]
    return spool


def column_name(name: str) -> str:
    """With a space after it, if polars would take it for a pattern of names."""
    return f"{name} " if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def check_width(count: int, file: object) -> None:
    if count > MAX_COLUMNS:
        fix = "Remove the columns that the report does not need."
        raise SitegenError(f"has more than the limit of {MAX_COLUMNS:,} columns.", fix=fix, file=file)


def measured(cells: Cells, place: str, file: object) -> int:
    size = sum(map(len, filter(None, cells)))
    if size > MAX_CELL and any(len(cell or "") > MAX_CELL for cell in cells):
        raise too_long(f"a cell in {place}", MAX_CELL, file)
    return size


def header_strength(cells: Cells, settings: ImportSettings) -> int:
    """How many of the three needed columns a row names. One cell alone is a title."""
    names = [cell for cell in cells[: MAX_COLUMNS + 1] if cell and cell.strip()]
    return len(roles(names, settings)) if len(names) > 1 else 0


def from_rows(
    rows: Iterator[Row], name: str, unit: str, job: Job, rest: Iterable[pl.DataFrame | Row] = ()
) -> RawTable:
    """Find the header below any title, and keep what follows it.

    The `rest` follows the `rows`. A frame in it has each row's place, and then its cells.
    """
    top: list[Row] = []
    for row in islice(filter(is_filled, rows), TITLE_ROWS):
        top.append(row)
        if header_strength(row[1], job.settings) == 3:
            break
    if not top:
        raise EmptyTable("is empty.", fix="Export it again, or move it out of the results.", file=name)
    widths = [sum(map(bool, cells)) for _, cells in top]
    wide = [n for n, width in enumerate(widths) if 2 * width > max(widths)]
    at = max([0, *wide], key=lambda n: n in wide and header_strength(top[n][1], job.settings))
    header = top[at][1]
    check_width(max(n for n, cell in enumerate(header, 1) if cell), name)
    names = [column_name((label(cell) or "").lstrip("\ufeff")) for cell in header]
    named, titles = [n for n, title in enumerate(names) if title], list(filter(None, names))
    if "item_id" not in (found := roles(names, job.settings)):
        raise missing_columns(found, titles, name)
    if at:
        job.note(name, f"the header is in {unit} {top[at][0]}; what stands above it is left out.")
    if twice := [title for title, count in Counter([PLACE, *titles]).items() if count > 1]:
        cause = f"has two columns named {quoted(twice[0])}."
        raise SitegenError(cause, fix="Rename or remove one.", file=name)

    spool = new_spool(job, *titles)
    repeats, unnamed = 0, [n for n, title in enumerate(names) if not title]
    needed = 0 if unit == "row" else named[-1] + 1  # a sheet omits empty last cells

    def single_rows() -> Iterator[Row]:
        for part in rest:
            if not isinstance(part, pl.DataFrame):
                yield part
            elif part.width == len(names) + 1 and _needs_no_care(part, header, named):
                spool.add_frame(part.select(pl.nth(0, *(n + 1 for n in named))))
            else:
                yield from ((place, cells) for place, *cells in part.iter_rows())

    for place, cells in chain(top[at + 1 :], rows, single_rows()):
        if not (text := "".join(filter(None, cells))) or text.isspace():
            continue
        if len(text) > MAX_CELL:
            measured(cells, f"{unit} {place}", name)
        if len(cells) != len(names):
            cells = _fitted(cells, len(names), needed, f"{unit} {place:,}", name)
        if cells[named[-1]] == header[named[-1]] and list(cells[1:]) == list(header[1:]):
            repeats += 1
            continue
        if unnamed:
            if any(cells[n] and n > named[0] for n in unnamed):
                job.warn(name, "a column with no name in the header is left out.")
            cells = [cells[n] for n in named]
        spool.add((place, *cells), len(text))
    if repeats:
        job.note(name, f"{repeats:,} repeats of the header are left out.")
    filled = pl.when(pl.col(pl.String) != "").then(pl.col(pl.String))
    return RawTable(name, spool.scan().with_columns(filled), unit, blanks_are_empty=True)


def is_filled(row: Row) -> bool:
    return any(cell and not cell.isspace() for cell in row[1])


def _needs_no_care(frame: pl.DataFrame, header: Cells, named: list[int]) -> bool:
    """No row can be blank, repeat the header or lose a cell."""
    first, last = (frame.to_series(named[at] + 1) for at in (0, -1))
    in_one_run = named == list(range(named[0], len(header)))
    return in_one_run and first.str.contains(r"\S").all() and not (last == header[-1]).any()


def _fitted(cells: Cells, width: int, needed: int, place: str, file: str) -> Cells:
    if any(cell and cell.strip() for cell in cells[width:]) or len(cells) < needed:
        raise SitegenError(
            f"{place} has {len(cells):,} cells, and the header has {width:,}.",
            fix="Put text that holds a separator or a line break in double quotes, and remove notes below "
            "the table. If this is the last line, the file may be cut off.",
            file=file,
        )
    return [*cells[:width], *[None] * (width - len(cells))]
