"""editions/: what changed each time, each edition as it was, and the feed."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from sitegen import routes
from sitegen.analysis.editions.stored import Board, EditionRow
from sitegen.analysis.ranking.leaderboard import Estimate
from sitegen.config import ModelFacts
from sitegen.config.measure import Measure
from sitegen.render.board import BoardRow, BoardView, SideColumns
from sitegen.render.citation import cite_edition
from sitegen.render.editions.words import EditionWords
from sitegen.render.site_part import SitePart
from sitegen.support.site_file import SiteFile

_MOST_ROWS = 20  # of a table of changes in the list of editions; an edition's own page has them all
_NEARLY_ALL = 0.99


def edition_files(site: SitePart, words: EditionWords) -> Iterator[SiteFile]:
    """`site` is the root's."""
    say = site.messages.text
    yield site.page(
        routes.EDITIONS,
        "editions.html",
        title=say("editions.title"),
        description=say("editions.about"),
        most_rows=_MOST_ROWS,
    )
    for step in words.history.past:
        edition = step.edition
        files = {
            board.benchmark: routes.edition_file(edition.name, board.file) for board in edition.figures.boards
        }
        for board in edition.figures.boards:
            yield SiteFile(files[board.benchmark], edition.documents[board.file].encode())
        yield site.page(
            routes.edition_file(edition.name),
            "edition.html",
            title=words.title(edition),
            description=words.localise(edition.root.verdict[0]),
            step=step,
            files={name: (path, PurePosixPath(path).name) for name, path in files.items()},
            boards={board.benchmark: _board(site, words, board) for board in edition.figures.boards},
            citation=cite_edition(site, edition),
        )
    if site.config.base_url:
        yield site.file(routes.FEED, "editions/feed.xml")


def _board(site: SitePart, words: EditionWords, board: Board) -> BoardView:
    """Its names lead nowhere, since a model's page is about the present."""
    measure, other = words.measure(board), board.measure.beside
    beside = [words.measure(board, key) for key in board.rows[0].results if key == other]
    side = SideColumns(site.messages, bool(board.leaders), beside)

    def estimate(row: EditionRow, key: Measure) -> Estimate:
        result = row.result(key)
        return Estimate(result.value, result.low, result.high)

    def coverage(row: EditionRow) -> Iterator[str]:
        """Earlier releases kept no remark on most gaps. One that is kept counts the items."""
        said = site.messages.number(row.items) in " ".join(map(words.localise, row.remarks))
        if row.ranked and row.coverage and row.coverage < _NEARLY_ALL and not said:
            yield site.messages.text("board.coverage", share=row.coverage)

    rows = [
        BoardRow(
            name=row.name,
            href="",
            rank=row.rank,
            result=estimate(row, board.measure),
            items=row.items,
            figures=side.figures(row.win_rate, (estimate(row, shown.key) for shown in beside)),
            ranks=(row.rank_low, row.rank_high),
            ranked=row.ranked,
            remarks=[*coverage(row), *map(words.localise, row.remarks)],
            facts=ModelFacts(vendor=row.vendor),
        )
        for row in board.rows
    ]
    return BoardView(measure, measure.axis(row.result for row in rows), rows, side.columns())
