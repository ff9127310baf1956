"""A leaderboard as plain rows, which macros/board_table.html draws without knowing whose they are."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from sitegen import routes
from sitegen.analysis.arrays import FEW_CASES
from sitegen.analysis.board_columns import BoardColumn
from sitegen.analysis.cost.spending import MEASURES
from sitegen.analysis.ranking.leaderboard import Estimate, Leaderboard, Standing
from sitegen.config import FamilyFacts, ModelFacts
from sitegen.config.measure import Measure
from sitegen.render.charts.chart import Axis
from sitegen.render.language.catalogue import Messages
from sitegen.render.language.measure import MeasureWords
from sitegen.render.language.units import Units
from sitegen.render.report_part import ReportPart
from sitegen.render.site_part import SitePart

if TYPE_CHECKING:
    from sitegen.render.editions.words import Mark

MOST_MODELS = 100  # rows of a table on the front page
LONG, TOP = 14, 10  # rows: a longer board folds to its top
_WIDEST_TIE = 20  # leaders that the top grows to hold


class Column(NamedTuple):
    heading: str
    lower_is_better: bool = False
    meaning: str = ""  # said under the table
    name: str = ""  # these two are those of a BoardColumn
    kind: str = ""


class Figure(NamedTuple):
    """A cell under a Column."""

    value: float | str | None  # to sort by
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


class AddedColumn(NamedTuple):
    """One of `board_columns`, in words."""

    site: SitePart
    found: BoardColumn
    measure: MeasureWords  # of a family's or a level's figures

    def column(self) -> Column:
        site, say, kind, subject = self.site, self.site.messages.text, self.found.kind, self.found.subject
        heading, meaning = subject[:1].upper() + subject[1:].replace("_", " "), ""
        if kind in ("family", "level"):
            meaning = say(f"board.read_column.{kind}", measure=self.measure.noun)
        if kind == "family":
            heading = site.localise(site.config.families.get(subject, FamilyFacts()).name) or subject
        elif kind == "level":
            heading = heading if subject.isalpha() else say("term.level_n", level=subject)
        elif kind in ("pass@", "pass^"):
            heading = self.found.name
            meaning = say("board.read_column.any" if kind == "pass@" else "board.read_column.all")
        else:
            heading = site.messages.patterns(("board.column.",)).get(
                f"board.column.{subject or kind}", heading
            )
        return Column(heading, kind in MEASURES, meaning, self.found.name, kind)

    def figure(self, model: str) -> Figure:
        messages, found = self.site.messages, self.found
        value, fact = found.values.get(model), found.written.get(model)
        if isinstance(fact, bool):
            text = messages.text("board.column.yes" if fact else "board.column.no")
        elif isinstance(fact, float) or found.kind in MEASURES:  # a price is the one fact that is no text
            text = Units(messages, self.site.config.currency).amount(
                "cost" if found.written else found.kind, value
            )
        elif found.kind in ("text", "number"):
            text = value if isinstance(value, str) else fact or messages.nothing
        else:
            text = messages.percent(value, 1) if found.kind.startswith("pass") else self.measure.figure(value)
        return Figure(value, text + "†" * (0 < found.items.get(model, 0) < FEW_CASES))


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
    def top(self) -> list[BoardRow]:
        """The rows that show while a long board is folded, and none if it is too short to fold."""
        groups, leaders = self.groups, min(sum(row.rank == 1 for row in self.rows), _WIDEST_TIE)
        if all(len(group) <= LONG for group in groups):
            return []
        shown = groups[:1] if len(groups[0]) > TOP else groups
        rows = [row for group in shown for row in group[: max(TOP, leaders)]]
        return rows if len(rows) < len(self.rows) else []

    def meanings(self, messages: Messages, places: Sequence[int] | None = None) -> list[str]:
        """Of the columns, or of some, and of the mark that their figures may have."""
        places = range(len(self.columns)) if places is None else places
        notes = [self.columns[at].meaning for at in places]
        if any(row.figures[at].text.endswith("†") for row in self.rows for at in places):
            notes.append(messages.text("term.thin_note", n=FEW_CASES))
        return list(dict.fromkeys(notes))

    @property
    def added(self) -> list[int]:
        """The places of the columns that the settings ask for."""
        return [at for at, column in enumerate(self.columns) if column.name]

    def steps(self, at: int) -> list[tuple[float, str]]:
        """The numbers in a column, rising, for a reader to choose a range from."""
        figures = (row.figures[at] for row in self.rows)
        return sorted({value: text for value, text, _ in figures if isinstance(value, float)}.items())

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
    mean = site.measure if not site.measure.key.of_verdicts else site.measures[Measure.PASS_RATE]
    added = [AddedColumn(site, column, mean) for column in site.report.board_columns]
    beside = {site.measures[board.measure.beside]: site.report.boards[board.measure.beside].results}
    qualify = partial(site.phrases.qualifier, measure=board.measure)
    view = board_view(site, board, board.standings[:most], measure, qualify, beside, published, added)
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
    added: Sequence[AddedColumn] = (),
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
            figures=side.figures(standing.win_rate, [results[model] for results in beside.values()])
            + [column.figure(model) for column in added],
            ranks=(standing.rank_low, standing.rank_high),
            ranked=standing.ranked,
            remarks=list(filter(None, [qualify(standing), site.localise(facts.note)])),
            facts=facts,
            mark=site.mark(model) if marked else None,
        )

    axis = measure.axis(standing.result for standing in shown)
    return BoardView(
        measure, axis, list(map(row, shown)), side.columns() + [column.column() for column in added]
    )
