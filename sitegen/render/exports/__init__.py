"""The tables and the figure that go into a paper, a post or a README."""

from collections.abc import Iterator

from sitegen import routes
from sitegen.render.board import BoardView, report_boards
from sitegen.render.caption import Caption
from sitegen.render.exports import report_tables
from sitegen.render.exports.latex import latex
from sitegen.render.exports.table import Table, board_table, markdown
from sitegen.render.markup import joined
from sitegen.render.matrix import arrange_matrix
from sitegen.render.pictures.leaderboard import figure_scene
from sitegen.render.pictures.png import png
from sitegen.render.pictures.svg import svg
from sitegen.render.report_part import ReportPart
from sitegen.render.site_part import SitePart
from sitegen.support.site_file import SiteFile

MOST_PICTURED = 100  # models in the PNG, whose memory grows with them


def export_files(site: ReportPart) -> Iterator[SiteFile]:
    yield from board_files(site, report_boards(site)[0], report_tables.board_caption(site))
    matrix = arrange_matrix(site)
    for view in matrix.views:
        yield from table_files(view, report_tables.matrix(site, matrix, view))
    if site.report.leniency:
        yield from table_files("lenient", report_tables.gradings(site))


def board_files(site: SitePart, board: BoardView, caption: Caption) -> Iterator[SiteFile]:
    whole = figure_scene(site, board, caption)
    top = figure_scene(site, board, caption, MOST_PICTURED) if len(board.rows) > MOST_PICTURED else whole
    description = joined([caption.title, caption.warning, caption.finding])
    yield from table_files("leaderboard", board_table(board, caption, site.messages))
    yield SiteFile(routes.data_file("leaderboard.svg"), svg(whole, description))
    yield SiteFile(routes.data_file("leaderboard.png"), png(top, site.fonts))


def table_files(name: str, table: Table) -> Iterator[SiteFile]:
    yield SiteFile(routes.data_file(f"{name}.md"), markdown(table).encode())
    yield SiteFile(routes.data_file(f"{name}.tex"), latex(table, name).encode())
