"""The root of a site with several benchmarks: their overview, the models across them, and the method."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from sitegen import routes
from sitegen.analysis.ranking.leaderboard import Standing
from sitegen.analysis.suite import CROWD, NEAR_CEILING, Suite
from sitegen.render.board import LONG, TOP, AddedColumn, BoardView, board_view
from sitegen.render.caption import Caption, rank_labels, rank_notes, remark
from sitegen.render.cards import Cards
from sitegen.render.citation import cite
from sitegen.render.downloads import with_data_page
from sitegen.render.exports import board_files, table_files
from sitegen.render.exports.table import Table, TableRow
from sitegen.render.language.catalogue import Messages
from sitegen.render.language.measure import MeasureWords
from sitegen.render.language.verdict import BoardVerdict, gaps_remark
from sitegen.render.markup import compact_json
from sitegen.render.models import phrases
from sitegen.render.models.downloads import CSV, PARQUET, REGRESSION
from sitegen.render.report_part import ReportPart
from sitegen.render.site_part import SitePart
from sitegen.render.theme import Theme
from sitegen.support.site_file import SiteFile

if TYPE_CHECKING:
    from sitegen.render.editions.words import EditionWords

_NAMED_GAPS = 2
_MODEL_FILES = (PARQUET, CSV, REGRESSION, "card.md", routes.CARD_JSON, "card.png")


class Overview(SitePart):
    def __init__(
        self, suite: Suite, theme: Theme, messages: Messages, editions: "EditionWords | None"
    ) -> None:
        super().__init__(suite.config, theme, messages, list(suite.reports), editions)
        self.suite, board = suite, suite.board
        self.measure = MeasureWords.overall(suite, messages)
        self.measures = {
            name: MeasureWords.of(suite.reports[name].boards[benchmark.measure], messages)
            for name, benchmark in suite.benchmarks.items()
        }
        self.verdict = BoardVerdict(board, self.measure, suite.config.resamples, messages, self.model_name)
        self._board = self._whole_board()
        self._summaries: dict[str, dict[str, Markup]] = defaultdict(dict)  # by model and benchmark

    def summarise(self, site: ReportPart, cards: Cards) -> None:
        """Keep what a benchmark's report says of each model, for its page here."""
        for model in site.report.models:
            self._summaries[model][site.config.benchmark] = site.fragment(
                routes.model_file(model),
                "suite/card.html",
                model=model,
                cards=cards,
                standing=[phrases.standing(site, model), *phrases.figures(site, model)],
                cautions=phrases.cautions(site, model),
            )

    def front_page(self) -> Iterator[SiteFile]:
        suite, rows = self.suite, self.suite.standings
        # A long grid folds to its top, and the models that lead a benchmark.
        leaders = {model for benchmark in suite.benchmarks.values() for model in benchmark.result_leaders}
        leading = [row for row in rows[TOP:] if row.model in leaders]
        in_view = {row.model for row in (*rows[:TOP], *leading[: LONG - TOP])}
        yield self.page(
            routes.FRONT,
            "suite/index.html",
            description=self.verdict.headline("suite."),
            scripts=("board.js", "overview.js"),
            counts={
                "models": len(suite.models),
                "items": sum(report.counts.items for report in suite.reports.values()),
                "rows": sum(report.counts.rows for report in suite.reports.values()),
            },
            board=self._board,
            rows=rows,
            in_view=in_view if len(rows) > LONG else None,
        )

    def model_pages(self) -> Iterator[SiteFile]:
        rows = self.suite.standings
        yield self.page(routes.MODELS, "suite/models.html", title=self.messages.text("nav.models"), rows=rows)
        for place, row in enumerate(rows):
            standing = self._standing(row)
            yield self.page(
                routes.model_file(row.model),
                "suite/model.html",
                title=self.model_name(row.model),
                description=standing,
                model=row.model,
                row=row,
                standing=standing,
                board=self._board.only(place) if self._board.rows[place].result.value is not None else None,
                downloads=_MODEL_FILES,
                command=self.card_command(row.model),
                summaries=self._summaries.pop(row.model),
            )

    def method_page(self) -> Iterator[SiteFile]:
        yield self.page(
            routes.METHOD,
            "suite/method.html",
            title=self.messages.text("nav.method"),
            citation=cite(self),
            crowd=CROWD,
            near_ceiling=NEAR_CEILING,
        )

    def data_files(self) -> Iterator[SiteFile]:
        say, measure = self.messages.text, self.measure
        notes = [say("export.ranked_by", measure=measure.noun, direction=measure.direction), *self._rule()]
        headline = self.verdict.headline("suite.")
        caption = self.caption(say("board.title"), headline, notes)
        files = [
            SiteFile(routes.SUITE_JSON, compact_json(self.suite.to_dict()).encode()),
            *board_files(self, self._board, [(self._board, caption, self.suite.leaderboard_frame())]),
            *table_files(
                "benchmarks", self._grid_table(self.caption(say("suite.grid.title"), headline, notes))
            ),
        ]
        yield from with_data_page(self, "suite/data.html", files, self.suite.tables().items(), {})

    def _rule(self) -> list[str]:
        """What the overall figure is, for a reader who has only a table."""
        say, weights = self.messages.text, {benchmark.weight for benchmark in self.suite.benchmarks.values()}
        return [
            self.measure.meaning,
            say("suite.weighted") if len(weights) > 1 else "",
            say("suite.rescaled") if self.suite.rescaled else "",
            say("suite.estimate.sign") if self.suite.estimates else "",
        ]

    def _whole_board(self) -> BoardView:
        """Every model: the ranked ones, and under them the estimates and those without a figure."""
        suite = self.suite
        rows = [replace(row, result=suite.estimates.get(row.model, row.result)) for row in suite.standings]
        added = [AddedColumn(self, column, self.measure) for column in suite.board_columns]
        view = board_view(self, suite.board, rows, self.measure, self._remark, {}, added=added)
        return view._replace(
            rows=[
                shown._replace(estimated=row.model in suite.estimates)
                for shown, row in zip(view.rows, rows, strict=True)
            ],
            hollow_meaning=self.messages.text("suite.estimate.hollow") if suite.estimates else "",
        )

    def _grid_table(self, caption: Caption) -> Table:
        say, suite = self.messages.text, self.suite
        ranks = rank_labels((row.rank for row in suite.standings), self.messages)

        def figure(model: str, name: str) -> str:
            cell = suite.cells[model].get(name)
            return self.measures[name].figure(cell.result if cell and cell.ranked else None)

        rows = [
            TableRow(
                [
                    rank,
                    shown.name,
                    self.measure.figure(shown.result.value, shown.estimated),
                    *(figure(row.model, name) for name in suite.benchmarks),
                ],
                strong=row.rank == 1,
                group=not row.ranked,
                remark=remark(shown.name, shown.remarks, self.messages),
            )
            for rank, row, shown in zip(ranks, suite.standings, self._board.rows, strict=True)
        ]
        headings = [say("term.rank"), say("term.model"), say("suite.grid.overall")]
        for name, measure in self.measures.items():
            headings.append(self.benchmark_name(name) + f" · {measure.name}" * (not suite.measure.in_percent))
        notes = [*caption.notes, *rank_notes(ranks, self.messages)]
        return Table(caption._replace(notes=notes), headings, rows, divisible=True)

    def _remark(self, row: Standing) -> str:
        if not (gaps := list(map(self.benchmark_name, self.suite.gaps(row.model)))):
            return gaps_remark(row, self.measure, self.messages)
        kind = "filled" if row.model in self.suite.estimates else "none"
        return self.messages.text(f"suite.estimate.{kind}", benchmarks=gaps)

    def _standing(self, row: Standing) -> str:
        if gaps := list(map(self.benchmark_name, self.suite.gaps(row.model))):
            ran = self.suite.cells[row.model].keys() & self.suite.gaps(row.model)
            key = f"suite.standing.{'many_gaps' if gaps[_NAMED_GAPS:] else 'unranked' if ran else 'not_run'}"
            return self.messages.text(key, benchmarks=gaps, n=len(gaps), of=len(self.benchmarks))
        kind = "alone" if self.suite.board.obstacle else self.verdict.place(row)
        return self.verdict.standing(row, f"suite.standing.{kind}")

    def _add_to(self, environment: jinja2.Environment) -> None:
        environment.globals.update(suite=self.suite, measure=self.measure)
