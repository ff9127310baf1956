"""The tables and the figure that go into a paper, a post or a README."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from sitegen import routes
from sitegen.render.board import MOST_MODELS, BoardView, report_boards
from sitegen.render.caption import Caption
from sitegen.render.exports import report_tables
from sitegen.render.exports.latex import latex
from sitegen.render.exports.table import Table, board_table, markdown
from sitegen.render.markup import compact_json, joined
from sitegen.render.matrix import Matrix
from sitegen.render.pictures.leaderboard import figure_scene
from sitegen.render.pictures.png import png
from sitegen.render.pictures.svg import svg, svg_strips
from sitegen.render.pieces import Part, Rows, whole
from sitegen.render.report_part import ReportPart
from sitegen.render.site_part import SitePart
from sitegen.render.spreadsheet import csv_bytes
from sitegen.support.site_file import SiteFile

MOST_PICTURED = 100  # models in the PNG, whose memory grows with them
_RECORD = re.compile(r'(?:"[^"]*"|[^"\r])*\r\n')  # of a CSV file, whose quoted cells may hold line ends


def export_files(site: ReportPart, matrix: Matrix) -> Iterator[SiteFile]:
    views = [
        (view, report_tables.board_caption(site, view), site.report.board_frame(view.measure.key))
        for view in report_boards(site, MOST_MODELS)
    ]
    yield from board_files(site, report_boards(site)[0], views)
    for view in matrix.views:
        yield from table_files(view, report_tables.matrix(site, matrix, view))
    if site.report.leniency:
        yield from table_files("lenient", report_tables.gradings(site))


def board_files(
    site: SitePart, board: BoardView, views: Sequence[tuple[BoardView, Caption, pl.DataFrame]]
) -> Iterator[SiteFile]:
    """`views` are those of the front page, the first of which is `board` or its top, each with its CSV."""
    caption = views[0][1]
    figure = figure_scene(site, board, caption)
    top = figure_scene(site, board, caption, MOST_PICTURED) if len(board.rows) > MOST_PICTURED else figure
    yield from table_files("leaderboard", board_table(board, caption, site.messages))
    yield SiteFile(routes.data_file("leaderboard.svg"), svg(figure, _description(caption)))
    yield SiteFile(routes.data_file("leaderboard.png"), png(top, site.fonts))
    pieces = {view.measure.key: _in_pieces(site, view, said, frame) for view, said, frame in views}
    yield SiteFile(routes.BOARD_PIECES, f"document.currentScript.views={compact_json(pieces)}".encode())


def _in_pieces(site: SitePart, board: BoardView, caption: Caption, frame: pl.DataFrame) -> dict[str, object]:
    """The same files, for the page to save with the rows that it shows."""
    caption = caption._replace(notes=[site.messages.text("board.filter.saved"), *caption.notes])
    table, count = board_table(board, caption, site.messages), len(board.rows)
    heading, *records = _RECORD.findall(csv_bytes(frame.head(count), site.config.simulated).decode())
    return {
        "rows": [row.href for row in board.rows],
        "csv": [Part([heading, Rows("", dict(enumerate(records)))], 0, count)],
        "md": markdown(table),
        "tex": latex(table, "leaderboard", counted=False),
        "svg": svg_strips(figure_scene(site, board, caption), _description(caption)),
    }


def _description(caption: Caption) -> str:
    return joined([caption.title, caption.warning, caption.finding])


def table_files(name: str, table: Table) -> Iterator[SiteFile]:
    yield SiteFile(routes.data_file(f"{name}.md"), whole(markdown(table)).encode())
    yield SiteFile(routes.data_file(f"{name}.tex"), whole(latex(table, name)).encode())
