"""Tables as CSV that a spreadsheet opens whole, in any script, and without running a cell as a formula."""

import csv
import io
from typing import BinaryIO

import polars as pl

CELL_UNITS = 32_767  # the most UTF-16 units that Excel keeps in a cell
MOST_ROWS = 1_048_575  # under the header

_FORMULA = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_NUMBER = r"^-[0-9]+(?:\.[0-9]+)?$"
_ROOM = CELL_UNITS - 100  # less the guard, or the mark of a cut


def csv_bytes(frame: pl.DataFrame) -> bytes:
    write_csv(frame, out := io.BytesIO())
    return out.getvalue()


def write_csv(frame: pl.DataFrame, out: BinaryIO) -> None:
    """Append the rows, after a header if the file is empty.

    Text that could be a formula gets an apostrophe before it. Text too long for a cell loses its middle.
    """
    cells = {str(at): _flat(column) for at, column in enumerate(frame)}
    texts = [name for name, column in cells.items() if column.dtype == pl.String]
    # All the text goes through as one column, since a small table's cost is in the number of steps.
    safe = _safe(pl.concat([pl.Series(frame.columns, dtype=pl.String), *(cells[name] for name in texts)]))
    for at, name in enumerate(texts):
        cells[name] = safe.slice(frame.width + at * frame.height, frame.height)
    if not out.tell():
        heading = io.StringIO()
        csv.writer(heading).writerow(safe.head(frame.width))
        out.write(heading.getvalue().encode("utf-8-sig"))
        out.flush()  # polars writes past Python's buffer
    pl.DataFrame(cells).write_csv(out, include_header=False, line_terminator="\r\n")


def _flat(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List):
        if column.null_count() == len(column):
            return pl.Series([None], dtype=pl.String).new_from_index(0, len(column))
        return column.cast(pl.List(pl.String)).list.join(" | ")
    return column.cast(pl.String) if isinstance(column.dtype, pl.Categorical | pl.Enum) else column


def _safe(text: pl.Series) -> pl.Series:
    cell = pl.first()
    suspect = cell.str.contains(_FORMULA) | cell.str.contains("\0", literal=True)
    at = text.to_frame().select((suspect | (cell.str.len_bytes() > _ROOM)).arg_true()).to_series()
    if not len(at):
        return text
    risky = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
    guarded = pl.when(risky).then("'" + cell).otherwise(cell)
    # Many readers stop at a null character.
    changed = text.gather(at).to_frame().select(guarded.str.replace_all("\0", "␀", literal=True)).to_series()
    return text.scatter(at, [_fitted(cell) if len(cell) > CELL_UNITS // 2 else cell for cell in changed])


def _fitted(text: str) -> str:
    units = text.encode("utf-16-le")
    if len(units) <= 2 * CELL_UNITS:
        return text
    kept = _ROOM // 2 * 2
    head, tail = (part.decode("utf-16-le", "ignore") for part in (units[:kept], units[-kept:]))
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters cut …]\n{tail}"
