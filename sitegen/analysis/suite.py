"""The Suite: a Report for each benchmark, most often of one, and all that pages across them can show."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from sitegen import routes
from sitegen.analysis.arrays import SAME_SCORE
from sitegen.analysis.board_columns import BoardColumn, fact_columns
from sitegen.analysis.ranking.estimates import estimate_overall
from sitegen.analysis.ranking.leaderboard import Estimate, Leaderboard, Standing
from sitegen.analysis.ranking.overall import rank_overall, run_leg
from sitegen.analysis.report import Report, led_by
from sitegen.analysis.report_json import SCHEMA_VERSION, plain
from sitegen.analysis.tables import with_board_columns
from sitegen.config import Config, localise
from sitegen.config.measure import Measure
from sitegen.errors import counted
from sitegen.support.progress import Progress, silent

# A tie of so many models (or half the field) at this pass rate says more of the benchmark than of them.
CROWD, NEAR_CEILING = 3, 0.9

_ROW_KEYS = (
    "model",
    "ranked",
    "rank",
    "rank_low",
    "rank_high",
    "win_rate",
    "place_if_gaps_fail",
    "result_if_gaps_fail",
)


@dataclass(frozen=True)
class BenchmarkResult:
    """A model on a benchmark. `result` is the pass rate, or the mean score where that ranks."""

    result: float | None
    result_rank: int | None  # by that figure, where the report may rank by another
    items: int
    rank: int | None  # as in the benchmark's report, like the next two
    ranked: bool
    leads: bool
    pass_rate: float | None
    mean_score: float | None


@dataclass(frozen=True)
class Benchmark:
    weight: float  # its share of the overall figure
    measure: Measure  # of its results here, which is never the weighted score
    items: int
    leaders: tuple[str, ...]  # as in its report, best first
    result_leaders: tuple[str, ...]  # by `measure`
    saturated: bool  # many of those tie, near the top of the scale
    leaders_without: tuple[str, ...]  # overall and among the same models, had it been left out
    changes_lead: bool


@dataclass(frozen=True, eq=False)
class Suite:
    config: Config
    reports: Mapping[str, Report]  # sorted by name, which is "" for results that are not split
    benchmarks: dict[str, Benchmark]
    boards: dict[
        Measure, Leaderboard
    ]  # the pass rate's among them; that of a lone benchmark are its report's
    measure: Measure
    rescaled: bool  # the benchmarks' scales differ, so each was put on one from 0 to 1

    @property
    def root(self) -> "Report | Suite":
        """What the front page of the site is about."""
        return self.reports.get("", self)

    @property
    def board(self) -> Leaderboard:
        return self.boards[self.measure]

    @property
    def leaders(self) -> list[str]:
        return sorted(self.board.leaders)

    @cached_property
    def models(self) -> tuple[str, ...]:
        return tuple(sorted({model for report in self.reports.values() for model in report.models}))

    @cached_property
    def board_columns(self) -> tuple[BoardColumn, ...]:
        return fact_columns(self.config, self.models)

    @cached_property
    def cells(self) -> dict[str, dict[str, BenchmarkResult]]:
        """By model and then benchmark, without the benchmarks that a model did not run."""
        cells: dict[str, dict[str, BenchmarkResult]] = {model: {} for model in self.models}
        for name, benchmark in self.benchmarks.items():
            board = self.reports[name].boards[benchmark.measure]
            results, ranks = board.results, _ranks_by_result(board)
            for row in self.reports[name].board.standings:
                cells[row.model][name] = BenchmarkResult(
                    results[row.model].value,
                    ranks.get(row.model) if row.ranked else None,
                    row.items,
                    row.rank,
                    row.ranked,
                    row.model in benchmark.leaders,
                    row.pass_rate,
                    row.mean_score,
                )
        return cells

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """Of the overall figure, for the models with gaps that can have one; best first."""
        table = np.full((len(self.models), len(self.benchmarks), 3), np.nan)
        for column, (name, report) in enumerate(self.reports.items()):
            lowest, highest = report.measured.published.scale
            results = report.boards[self.benchmarks[name].measure].results
            for row, model in enumerate(self.models):
                if (cell := self.cells[model].get(name)) and cell.ranked:
                    table[row, column] = results[model].value, results[model].low, results[model].high
            table[:, column] = (table[:, column] - lowest) / (highest - lowest)
        if self.rescaled:
            lowest, highest = 0, 1
        values, lows, highs = table.transpose(2, 0, 1)
        weights = np.array([benchmark.weight for benchmark in self.benchmarks.values()])
        found = estimate_overall(values, (highs - lows) / 2, weights)
        return {
            self.models[row]: Estimate(*(lowest + (highest - lowest) * found[row]).round(6).tolist())
            for row in sorted(found, key=lambda row: -found[row][0].round(6))
        }

    @cached_property
    def standings(self) -> list[Standing]:
        """The ranked models best first, then those with an estimate, then the rest, the fullest first."""
        scored = sum(report.board.scored_items for report in self.reports.values())
        items = {model: sum(cell.items for cell in cells.values()) for model, cells in self.cells.items()}
        with_gaps = sorted(filter(self.gaps, self.models), key=lambda model: len(self.gaps(model)))
        others = dict.fromkeys([*self.estimates, *with_gaps])
        rows = (*self.board.ranked, *map(Standing, others))
        return [replace(row, items=items[row.model], gaps=scored - items[row.model]) for row in rows]

    @property
    def outside_leaders(self) -> dict[str, str]:
        """Models without an overall rank, and a benchmark that each leads. Any may lead a saturated one."""
        telling = {name: part.result_leaders for name, part in self.benchmarks.items() if not part.saturated}
        return {model: name for name, leaders in telling.items() for model in leaders if self.gaps(model)}

    @property
    def undecided(self) -> list[str]:
        """The benchmarks whose leaders tie, though they are not saturated."""
        return [
            name
            for name, benchmark in self.benchmarks.items()
            if benchmark.result_leaders[1:] and not benchmark.saturated
        ]

    def gaps(self, model: str) -> list[str]:
        """The benchmarks that do not rank the model."""
        cells = self.cells[model]
        return [name for name in self.benchmarks if name not in cells or not cells[name].ranked]

    def to_dict(self) -> dict[str, Any]:
        """The content of data/suite.json. Its keys are a promise."""
        results = {measure: board.results for measure, board in self.boards.items()}

        def row(standing: Standing) -> dict[str, Any]:
            figures = {key: getattr(standing, key) for key in _ROW_KEYS}
            for measure in (Measure.PASS_RATE, Measure.MEAN_SCORE):
                known = standing.ranked and measure in results
                figures |= (results[measure][standing.model] if known else Estimate()).named(measure)
            return figures | {"by_benchmark": dict.fromkeys(self.reports) | self.cells[standing.model]}

        def estimated(model: str) -> dict[str, Any]:
            blank = Estimate().named(Measure.PASS_RATE) | Estimate().named(Measure.MEAN_SCORE)
            return {
                "model": model,
                **blank,
                **self.estimates[model].named(self.measure),
                "filled": self.gaps(model),
            }

        figures = {
            "schema_version": SCHEMA_VERSION,
            "title": localise(self.config.title, self.config.language),
            "simulated": self.config.simulated,
            "rank_by": self.measure,
            "rescaled": self.rescaled,
            "benchmarks": {name: routes.benchmark_folder(name) for name in self.reports},
            "benchmark_details": self.benchmarks,
            "leaders": self.leaders,
            "contenders": self.board.contenders,
            "no_leaders_reason": self.board.obstacle,
            "leaderboard": list(map(row, self.standings)),
            "board_columns": {column.name: column.values for column in self.board_columns},
            "estimates": list(map(estimated, self.estimates)),
            "pages": {model: routes.model_file(model, "") for model in self.models},
        }
        return dict(plain(figures))

    def leaderboard_frame(self) -> pl.DataFrame:
        """A row per model, best first, with the figures of the overall board in suite.json."""
        table = pl.DataFrame(self.to_dict()["leaderboard"], infer_schema_length=None).drop("by_benchmark")
        return with_board_columns(table, self.board_columns)

    def tables(self) -> dict[str, pl.DataFrame]:
        """For spreadsheets, by name. An estimate is never in a column with measured figures."""
        figures = self.to_dict()
        cells = [
            {"model": row["model"], "benchmark": name, **cell}
            for row in figures["leaderboard"]
            for name, cell in row["by_benchmark"].items()
            if cell
        ]
        rows = {"estimates": figures["estimates"], "benchmarks": cells}
        frames = {
            name: pl.DataFrame(found, infer_schema_length=None) for name, found in rows.items() if found
        }
        return {"leaderboard": self.leaderboard_frame(), **frames}

    def failures_frame(self) -> pl.DataFrame:
        """Those of the reports, after a column that names the benchmark."""
        frames = {name: report.failures_frame() for name, report in self.reports.items()}
        return pl.concat(
            frame.select(pl.lit(name).alias("benchmark"), pl.all()) for name, frame in frames.items()
        )

    def __repr__(self) -> str:
        size = f"{counted(len(self.models), 'model')} on {counted(len(self.reports), 'benchmark')}"
        return f"<Suite: {size}{', simulated' * self.config.simulated}; {led_by(self.leaders)}>"


def _ranks_by_result(board: Leaderboard) -> dict[str, int]:
    """No figure ranks above a better one, so leaders share 1 only until another model comes between them."""
    merits = board.merits if board.leaders else {}
    others = [merit for model, merit in merits.items() if model not in board.leaders]
    best_other, every = max(others, default=-np.inf), np.array(list(merits.values()))
    return {
        model: 1 if merit > best_other else 1 + int((every > merit + SAME_SCORE).sum())
        for model, merit in merits.items()
    }


def make_suite(config: Config, reports: Mapping[str, Report], progress: Progress = silent) -> Suite:
    # Weighted scores depend on each benchmark's field, and so cannot be averaged.
    measures = {
        name: Measure.PASS_RATE if report.board.measure.weighted else report.board.measure
        for name, report in reports.items()
    }
    first, *others = reports.values()
    boards, measure, without = first.boards, first.board.measure, dict.fromkeys(reports, first.board.leaders)
    if others:
        entrants = sorted(
            set.intersection(*({row.model for row in report.board.ranked} for report in reports.values()))
        )
        legs, passing = {}, {}
        with progress("Ranking overall", len(reports), "benchmark") as advance:
            for name, report in reports.items():
                by_measure = {
                    measure: run_leg(report.contests[measure], report.models, entrants, report.config)
                    for measure in {Measure.PASS_RATE, measures[name]}
                }
                legs[name], passing[name] = by_measure[measures[name]], by_measure[Measure.PASS_RATE]
                advance(1)
        board = rank_overall(entrants, list(legs.values()))
        measure, boards = (
            board.measure,
            {Measure.PASS_RATE: rank_overall(entrants, list(passing.values())), board.measure: board},
        )
        without = {
            name: rank_overall(entrants, [leg for other, leg in legs.items() if other != name]).leaders
            for name in legs
        }
    weights = {name: config.benchmark_facts(name).weight for name in reports}
    scales = {name: report.measured.published.scale for name, report in reports.items()}

    def describe(name: str, report: Report) -> Benchmark:
        (lowest, highest), by_result = scales[name], report.boards[measures[name]]
        leaders = tuple(model for model, rank in _ranks_by_result(by_result).items() if rank == 1)
        top = by_result.standings[0].result.value or 0
        crowded = len(leaders) >= max(2, min(CROWD, len(report.board.ranked) / 2))
        return Benchmark(
            weight=weights[name] / sum(weights.values()),
            measure=measures[name],
            items=report.counts.items,
            leaders=report.board.leaders,
            result_leaders=leaders,
            saturated=crowded and (top - lowest) / (highest - lowest) >= NEAR_CEILING,
            leaders_without=without[name],
            changes_lead=set(without[name]) != set(boards[measure].leaders),
        )

    benchmarks = {name: describe(name, report) for name, report in reports.items()}
    return Suite(config, reports, benchmarks, boards, measure, rescaled=len(set(scales.values())) > 1)
