"""CSV and TSV. Every cell is read as the text that it is."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

import polars as pl

from sitegen.config.importing import ImportSettings
from sitegen.errors import SitegenError
from sitegen.importers.files.file import File
from sitegen.importers.files.limits import MAX_CELL, MAX_RECORD, too_long
from sitegen.importers.job import Job
from sitegen.importers.tables.raw import TITLE_ROWS, Row, from_rows, header_strength, is_filled
from sitegen.results.columns import RawTable

_SEPARATORS = (",", ";", "\t", "|")
_SAMPLE = 1 << 18
_BLOCK = 4_000_000  # characters
_WIDEST = 100  # cells in a block's rows; the pattern grows with them
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_FENCE = re.compile(r"```\w*\s*")


def read_delimited(file: File, job: Job) -> RawTable:
    """The top is read row by row, and so is everything from the first block that is not regular."""
    dialect = _dialect(file, job.settings)
    with file.text() as text:
        reader = _RowReader(text, dialect, file)
        top = list(islice(filter(is_filled, reader.rows()), TITLE_ROWS))
        return from_rows(iter(top), str(file), "line", job, reader.blocks(len(top[-1][1])) if top else ())


def delimited_rows(file: File, settings: ImportSettings) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line that it starts in."""
    dialect = _dialect(file, settings)
    with file.text() as text:
        yield from _RowReader(text, dialect, file).rows()


def _dialect(file: File, settings: ImportSettings) -> dict[str, Any]:
    """The separator is the one under which a row near the top names our columns best."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    with file.text(share=0) as text:
        sample = text.read(_SAMPLE)
    headers = []
    for line in islice(io.StringIO(sample, newline=""), 2 * TITLE_ROWS):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                headers.append((header_strength(cells, settings), len(cells), separator, line))
        if any(header[0] == 3 for header in headers):  # below it, a response may quote another table
            break
    first = next((line for line in io.StringIO(sample, newline="") if line.strip()), "")
    strength, _, separator, line = max(headers, key=lambda header: header[:2], default=(0, 0, ",", ""))
    if not strength:
        separator = max(_SEPARATORS, key=first.count)
    # A response may start with a space, so spaces are padding only where the header has them too.
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": f"{separator} " in line}
    if strength and separator == "\t" and _never_quoted(file, dialect):
        dialect["quoting"] = csv.QUOTE_NONE
    return dialect


def _never_quoted(file: File, dialect: dict[str, Any]) -> bool:
    """Scripts join cells with tabs and leave quotation marks as they are: then every line is a whole row."""
    with file.text(share=0) as text:
        widths, stray_quotes = set(), False
        for line in filter(str.strip, _lines(text, file)):
            widths.add(line.count("\t"))
            if len(widths) > 1:
                return False
            if '"' in line and not stray_quotes:
                cells = line.rstrip("\r\n").split("\t")
                opened = (cell.lstrip(" ") if dialect["skipinitialspace"] else cell for cell in cells)
                stray_quotes = not all(_QUOTED.fullmatch(cell) for cell in opened if cell.startswith('"'))
    return stray_quotes


def _lines(text: IO[str], file: File) -> Iterator[str]:
    while line := text.readline(MAX_RECORD + 1):
        if len(line) > MAX_RECORD:
            raise too_long("a line", MAX_RECORD, file)
        yield line


def _next_block(text: IO[str]) -> str:
    """It ends where a row does, if the quoting is sound."""
    pieces = [text.read(_BLOCK) + text.readline(MAX_RECORD + 1)]
    size, quotes = len(pieces[0]), pieces[0].count('"')
    while quotes % 2 and size <= MAX_CELL and (line := text.readline(MAX_RECORD + 1)):
        pieces.append(line)
        size, quotes = size + len(line), quotes + line.count('"')
    return "".join(pieces)


@dataclass
class _RowReader:
    text: IO[str]
    dialect: dict[str, Any]
    file: File
    line: int = 1  # where the next row starts
    ending: str = "\n"

    def blocks(self, width: int) -> Iterator[pl.DataFrame | Row]:
        """Many rows at once. Polars passes bad quoting and short rows, so the text is checked first."""
        separator = self.dialect["delimiter"]
        cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}\r\n]*)'
        regular = rf"\A(?:{cell}(?:[{separator}]{cell}){{{width - 1}}}\n)*\z"
        plain = width <= _WIDEST and not self.dialect["skipinitialspace"] and "quoting" not in self.dialect
        lines = 1 + pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True)).cast(pl.Int64)
        while written := _next_block(self.text):
            block = written.replace(self.ending, "\n").removesuffix("\n") + "\n"
            if not (plain and len(block) <= MAX_CELL and pl.Series([block]).str.contains(regular).item()):
                yield from self.rows(written)
                return
            # Behind a header, no cell can be taken for the start of a compressed file.
            headed = separator.join(map(str, range(width))) + "\n" + block
            table = pl.read_csv(headed.encode(), separator=separator, infer_schema=False).fill_null("")
            yield table.select((self.line + lines.cum_sum() - lines).alias("line"), pl.all())
            self.line += written.count(self.ending[-1])

    def rows(self, read_ahead: str = "") -> Iterator[tuple[int, list[str]]]:
        last, held, first, file = "", 0, self.line, self.file

        def watched() -> Iterator[str]:
            nonlocal last, held
            for last in chain(io.StringIO(read_ahead, newline=""), _lines(self.text, file)):
                held += len(last)
                if held > MAX_RECORD:
                    raise too_long(f"the row at line {self.line:,}", MAX_RECORD, file)
                if held > MAX_CELL and last.count(self.dialect["delimiter"]) > MAX_CELL // 4:
                    raise too_long(f"line {self.line:,}, which is mostly separators,", MAX_CELL, file)
                yield last

        reader = csv.reader(watched(), strict=True, **self.dialect)
        try:
            for cells in reader:
                start, self.line, held = self.line, first + reader.line_num, 0
                self.ending = last[len(last.rstrip("\r\n")) :] or self.ending
                if self.line > start + 1 and self.ending != "\n":
                    # Whatever gave the file these line ends gave them to the breaks inside its cells too.
                    cells = [cell.replace(self.ending, "\n") for cell in cells]
                if len(cells) != 1 or not _FENCE.fullmatch(cells[0]):
                    yield start, cells
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(f"a cell in line {self.line:,}", MAX_CELL, file) from error
            raise SitegenError(
                f"the row at line {self.line:,} has a quotation mark that is not closed or not doubled "
                f"({error}).",
                fix='Write " as "" inside a quoted cell. If this is the last row, the file may be cut off.',
                file=file,
            ) from error
