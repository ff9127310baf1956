"""A board as dots and intervals: whole with its notes for a paper, and its top for a link's preview."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from sitegen.render.board import BoardRow, BoardView, report_boards
from sitegen.render.caption import Caption, rank_labels, rank_notes, remark
from sitegen.render.language.catalogue import Messages
from sitegen.render.markup import joined
from sitegen.render.pictures.fonts import Fonts
from sitegen.render.pictures.link_preview import BOTTOM, HEIGHT, LEAD, SMALL, STRONG, TEXT, TITLE, link_sheet
from sitegen.render.pictures.scene import INK, MUTED, PAPER, RULE, Box, Dot, Scene, Style
from sitegen.render.pictures.sheet import MARGIN, Sheet
from sitegen.render.report_part import ReportPart
from sitegen.render.site_part import SitePart
from sitegen.render.text_formats import one_line, shortened

_WIDTH, _WIDEST_NAME, _GAP, _ROW_GAP = 1400, 450, 24, 11
_SCALE_HEIGHT = 112  # of all that is above and below the rows
_LONG = 25  # rows; a longer figure has its scale at the top too
_MOST_PREVIEWED = 8
_ALL_LINES = 1000
_ROOM_FOR_COLUMNS, _LONGEST_CELL = 1000, 25  # in pixels beyond the usual width, and in characters
_SLACK = 1.1  # an SVG is shown in its reader's font, which may be wider


class _Column(NamedTuple):
    heading: str
    cells: list[str]
    width: int  # with the gap before it; even, as a PNG's must be


def _column(fonts: Fonts, texts: Sequence[str]) -> _Column:
    heading, *cells = (shortened(one_line(text), _LONGEST_CELL) for text in texts)
    widest = max([fonts.width(heading, SMALL), *(fonts.width(cell, STRONG) for cell in cells)])
    return _Column(heading, cells, 2 * round((widest * _SLACK + _GAP) / 2))


def figure_scene(site: SitePart, board: BoardView, caption: Caption, most: int | None = None) -> Scene:
    say, rows = site.messages.text, board.rows[:most]
    added: list[_Column] = []
    for at in board.added:
        texts = [board.columns[at].heading, *(row.figures[at].text for row in rows)]
        added.append(_column(site.fonts, texts))
        if sum(column.width for column in added) > _ROOM_FOR_COLUMNS:
            added.pop()
            break
    sheet = Sheet(site.fonts, _WIDTH + sum(column.width for column in added), 30)

    def paragraph(text: str, style: Style) -> None:
        sheet.write(one_line(text), style, _ALL_LINES, width=round(sheet.inner / _SLACK))

    paragraph(caption.title, Style(28, bold=True))
    paragraph(caption.warning, STRONG)
    paragraph(caption.finding, TEXT)
    ranks = _plot(sheet, board, rows, site.messages, _ALL_LINES, added)
    notes = [say("export.figure.marks"), *caption.notes, *rank_notes(ranks, site.messages)]
    if any(not row.ranked and row.result.value is not None for row in rows):
        notes.append(board.hollow_meaning or say("export.figure.hollow"))
    if hidden := len(board.rows) - len(rows):
        notes.append(say("front.more_models", n=hidden))
    notes += board.meanings(site.messages, board.added[: len(added)])
    if hidden := len(board.added) - len(added):
        notes.append(say("board.more_columns", n=hidden))
    sheet.y += _ROW_GAP
    paragraph(joined(notes), SMALL)
    for place, row in enumerate(rows):
        if row.remarks:
            sheet.cut(place)
            paragraph(remark(row.name, row.remarks, site.messages), SMALL)
    sheet.cut()
    return sheet.scene(sheet.y + 30)


def preview_scene(site: ReportPart) -> Scene:
    say, sheet = site.messages.text, link_sheet(site)
    sheet.write(one_line(site.title), TITLE, 2)
    sheet.y += 6
    sheet.write(one_line(site.phrases.verdict.headline()), LEAD, 2)
    room = (BOTTOM - sheet.y - _SCALE_HEIGHT) // (TEXT.leading + _ROW_GAP)
    standings = site.report.board.ranked[: min(room, _MOST_PREVIEWED)]
    if standings:
        board = report_boards(site, len(standings) + 1)[0]  # the next row may share the last one's rank
        starred = [bool(row.place_if_gaps_fail) for row in standings]
        rows = [
            row._replace(name="* " * star + row.name) for row, star in zip(board.rows, starred, strict=False)
        ]
        _plot(sheet, board, rows, site.messages, name_lines=1)
        notes = [say("board.gaps_mark")] if any(starred) else []
        if hidden := len(site.report.models) - len(rows):
            notes.append(say("front.more_models", n=hidden))
        sheet.write(joined(notes), SMALL)
    return sheet.scene(HEIGHT)


def _plot(
    sheet: Sheet,
    board: BoardView,
    rows: Sequence[BoardRow],
    messages: Messages,
    name_lines: int,
    added: Sequence[_Column] = (),
) -> list[str]:
    """Draws `rows`, which are the board's first, and returns the labels of their ranks."""
    ranks = rank_labels((row.rank for row in board.rows), messages)[: len(rows)]
    axis = board.measure.axis(row.result for row in rows)
    names = [one_line(row.name) for row in rows]
    figures = [board.measure.figure(row.result.value, row.estimated) for row in rows]
    # The figures stand beyond the dots, where no name can run into them.
    columns = [_column(sheet.fonts, [board.measure.name if added else "", *figures]), *added]
    rank_width, name_width = (
        max((sheet.fonts.width(text, STRONG) for text in texts), default=0) for texts in (ranks, names)
    )
    name_left, name_width = MARGIN + rank_width + _GAP, min(name_width, _WIDEST_NAME)
    left = name_left + round(name_width * _SLACK) + _GAP
    right = sheet.width - MARGIN - sum(column.width for column in columns) - _GAP
    edges = list(accumulate((column.width for column in columns), initial=right + _GAP))[1:]

    def x(value: float) -> int:
        return left + round((right - left) * axis.position(value) / 100)

    def scale() -> None:
        for value, label in axis.ticks:
            sheet.label(label, SMALL, x(value), align=0.5)
        sheet.y += SMALL.leading + 2

    def grid() -> None:
        """Behind the last strip."""
        first, top = sheet.strips[-1][:2]
        sheet.shapes[first:first] = (Box(x(at) - 1, top, 2, sheet.y - top + 1, RULE) for at, _ in axis.ticks)

    sheet.y += 18
    if added:
        for column, edge in zip(columns, edges, strict=True):
            sheet.label(column.heading, SMALL, edge, align=1)
    if added or len(rows) > _LONG:
        scale()
    first_unranked = next((row for row in rows if not row.ranked), None)
    for place, (row, rank, name) in enumerate(zip(rows, ranks, names, strict=True)):
        if row is first_unranked:
            sheet.cut(heads=True)
            sheet.y += _ROW_GAP
            sheet.write(messages.text("board.unranked"), SMALL._replace(bold=True))
            grid()
        sheet.cut(place)
        sheet.y += _ROW_GAP
        style, colour = (STRONG, INK) if row.rank == 1 else (TEXT, MUTED)
        result, middle = row.result, sheet.y + 15
        sheet.label(rank, style, name_left - _GAP, align=1)
        for column, edge in zip(columns, edges, strict=True):
            sheet.label(column.cells[place], style, edge, align=1)
        if result.low is not None and result.high is not None:
            sheet.box(x(result.low), middle - 2, x(result.high) - x(result.low), 4, colour)
        if result.value is not None:
            sheet.shapes.append(Dot(x(result.value), middle, 8, colour))
            if not row.ranked:
                sheet.shapes.append(Dot(x(result.value), middle, 5, PAPER))
        sheet.write(name, style, name_lines, name_left, name_width)
        grid()
    sheet.cut()
    sheet.y += _ROW_GAP
    grid()
    sheet.box(left, sheet.y, right - left, 2, MUTED)
    sheet.y += 4
    scale()
    sheet.label(axis.title, TEXT, (left + right) // 2, align=0.5)
    sheet.y += TEXT.leading
    return ranks
