"""Tables as CSV that a spreadsheet opens whole, in any script, and without running a cell as a formula."""

import csv
import io
import re
from typing import BinaryIO

import polars as pl

CELL_UNITS = 32_767  # the most UTF-16 units that Excel keeps in a cell
MOST_ROWS = 1_048_575  # under the header

_FORMULA = r"^(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
_ROOM = CELL_UNITS - 100  # less the guard, or the mark of a cut
_BATCH = 128  # rows; with long texts, a larger buffer takes twice the time
_CELL = pl.first().str
_SUSPECT = _CELL.contains(_FORMULA) | _CELL.contains("\0", literal=True) | (_CELL.len_bytes() > _ROOM)


def csv_bytes(frame: pl.DataFrame, simulated: bool = False) -> bytes:
    """A CSV file travels alone, so it has to say itself that its results are simulated."""
    write_csv(frame.with_columns(simulated=True) if simulated else frame, out := io.BytesIO())
    return out.getvalue()


def write_csv(frame: pl.DataFrame, out: BinaryIO) -> None:
    heading = io.StringIO()
    csv.writer(heading).writerow(map(_guarded, frame.columns))
    out.write(heading.getvalue().encode("utf-8-sig"))
    out.flush()  # polars writes past Python's buffer
    cells = {str(at): _flat(column) for at, column in enumerate(frame)}
    texts = [name for name, column in cells.items() if column.dtype == pl.String]
    # All the text goes through as one column, since a small table's cost is in the number of steps.
    text = pl.concat([pl.Series(dtype=pl.String), *(cells[name] for name in texts)])
    if len(at := text.to_frame().select(_SUSPECT.arg_true()).to_series()):
        text.scatter(at, list(map(_guarded, text[at])))
    cells |= {name: text.slice(place * frame.height, frame.height) for place, name in enumerate(texts)}
    pl.DataFrame(cells).write_csv(out, include_header=False, line_terminator="\r\n", batch_size=_BATCH)


def _flat(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List):
        return column.cast(pl.List(pl.String)).list.join(" | ")
    return column.cast(pl.String) if isinstance(column.dtype, pl.Categorical | pl.Enum) else column


def _guarded(text: str) -> str:
    """What could be a formula gets an apostrophe before it. Text too long for a cell loses its middle."""
    if re.match(_FORMULA, text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    text = text.replace("\0", "␀")  # many readers stop at a null character
    units = text.encode("utf-16-le")
    if len(units) <= 2 * CELL_UNITS:
        return text
    kept = _ROOM // 2 * 2
    head, tail = (part.decode("utf-16-le", "ignore") for part in (units[:kept], units[-kept:]))
    return f"{head}\n[… {len(text) - len(head) - len(tail):,} characters cut …]\n{tail}"
