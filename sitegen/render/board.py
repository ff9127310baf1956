"""A leaderboard as plain rows, which macros/board_table.html draws without knowing whose they are."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from sitegen import routes
from sitegen.analysis.ranking.leaderboard import Estimate, Leaderboard, Standing
from sitegen.config import ModelFacts
from sitegen.render.charts.chart import Axis
from sitegen.render.language.catalogue import Messages
from sitegen.render.language.measure import MeasureWords
from sitegen.render.report_part import ReportPart
from sitegen.render.site_part import SitePart

if TYPE_CHECKING:
    from sitegen.render.editions.words import Mark

MOST_MODELS = 100  # rows of a table on the front page
LONG, TOP = 14, 10  # rows: a longer board folds to its top, which assets/tables_board.css counts too


class Column(NamedTuple):
    heading: str
    lower_is_better: bool = False
    meaning: str = ""  # said under the table


class Figure(NamedTuple):
    """A cell under a Column."""

    value: float | None  # to sort by
    text: str
    interval: str = ""


class SideColumns(NamedTuple):
    """What stands beside the result: the win rate, where there is a contest, and any other measures."""

    messages: Messages
    contested: bool
    measures: Sequence[MeasureWords] = ()

    def columns(self) -> list[Column]:
        say = self.messages.text
        wins = [Column(say("term.win_rate"), meaning=say("board.read_win_rate"))] if self.contested else []
        return [*wins, *(Column(measure.name, measure.lower_is_better) for measure in self.measures)]

    def figures(self, win_rate: float | None, results: Iterable[Estimate] = ()) -> list[Figure]:
        """`results` has one for each of the measures."""
        wins = [Figure(win_rate, self.messages.percent(win_rate))] if self.contested else []
        others = zip(self.measures, results, strict=True)
        return wins + [
            Figure(result.value, measure.figure(result.value), measure.interval(result))
            for measure, result in others
        ]


class BoardRow(NamedTuple):
    name: str
    href: str  # from the report's folder; "" for a model without a page
    rank: int | None
    result: Estimate
    items: int
    figures: Sequence[Figure] = ()
    ranks: tuple[int | None, int | None] = (None, None)  # the best and worst that chance allows
    ranked: bool = True
    remarks: Sequence[str] = ()
    facts: ModelFacts = ModelFacts()
    mark: "Mark | None" = None
    estimated: bool = False  # its result fills in benchmarks on which it has none


class BoardView(NamedTuple):
    measure: MeasureWords
    axis: Axis
    rows: Sequence[BoardRow]
    columns: Sequence[Column] = ()
    finding: str = ""  # said above the table when a reader switches to it
    axis_title: str = ""  # where it should say more than the axis's own
    hollow_meaning: str = ""  # where a hollow dot is an estimate

    @property
    def groups(self) -> list[list[BoardRow]]:
        """The ranked rows, then the others."""
        groups = ([row for row in self.rows if row.ranked == ranked] for ranked in (True, False))
        return [group for group in groups if group]

    @property
    def top_axis(self) -> Axis | None:
        """For the rows that show while a long board is folded, which the whole scale would crowd."""
        groups = self.groups
        if all(len(group) <= LONG for group in groups):
            return None
        shown = groups[:1] if len(groups[0]) > TOP else groups
        return self.measure.axis(row.result for group in shown for row in group[:TOP])

    def only(self, place: int) -> "BoardView":
        """One row, on the scale of the whole."""
        return self._replace(rows=[self.rows[place]])


def report_boards(site: ReportPart, most: int | None = None) -> list[BoardView]:
    """The published board, and then those that a reader can switch to."""
    published = site.report.board
    others = site.report.other_boards if published.ranked else []
    return [_report_board(site, board, most) for board in (published, *others)]


def _report_board(site: ReportPart, board: Leaderboard, most: int | None) -> BoardView:
    measure, published = site.measures[board.measure], board is site.report.board
    beside = {site.measures[board.measure.beside]: site.report.boards[board.measure.beside].results}
    qualify = partial(site.phrases.qualifier, measure=board.measure)
    view = board_view(site, board, board.standings[:most], measure, qualify, beside, marked=published)
    return view._replace(
        finding=site.phrases.verdict.by_measure(board) if board.leaders and not published else "",
        axis_title=site.messages.text("board.score_axis") if board.weighted else "",
    )


def board_view(
    site: SitePart,
    board: Leaderboard,
    shown: Sequence[Standing],
    measure: MeasureWords,
    qualify: Callable[[Standing], str],
    beside: dict[MeasureWords, dict[str, Estimate]],
    marked: bool = True,
) -> BoardView:
    """Of a report or of the overview. `marked` rows say how they have moved since the last edition."""
    side = SideColumns(site.messages, bool(board.leaders), list(beside))

    def row(standing: Standing) -> BoardRow:
        model, facts = standing.model, site.model_facts(standing.model)
        return BoardRow(
            name=site.model_name(model),
            href=routes.model_file(model),
            rank=standing.rank,
            result=standing.result,
            items=standing.items,
            figures=side.figures(standing.win_rate, [results[model] for results in beside.values()]),
            ranks=(standing.rank_low, standing.rank_high),
            ranked=standing.ranked,
            remarks=list(filter(None, [qualify(standing), site.localise(facts.note)])),
            facts=facts,
            mark=site.mark(model) if marked else None,
        )

    axis = measure.axis(standing.result for standing in shown)
    return BoardView(measure, axis, list(map(row, shown)), side.columns())
