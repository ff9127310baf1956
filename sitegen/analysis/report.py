"""The Report: all that a page can show. It holds keys to text, never text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from sitegen.analysis.arrays import Counts, Flags, flags_of
from sitegen.analysis.board_columns import BoardColumn, board_columns
from sitegen.analysis.cautions import Cautions, find_cautions
from sitegen.analysis.failures import clusters
from sitegen.analysis.failures.blind_spots import BlindSpots, find_blind_spots
from sitegen.analysis.failures.candidates import Failure, Failures, find_failures
from sitegen.analysis.failures.cards import ModelCard, card_first, card_remarks, choose_cards
from sitegen.analysis.failures.family_examples import FamilyExamples, easiest_first, find_examples
from sitegen.analysis.failures.habits import Habits, find_habits
from sitegen.analysis.failures.puzzle import choose_puzzle
from sitegen.analysis.failures.suspects import SuspectKey, SuspectPass, find_suspect_keys, find_suspect_passes
from sitegen.analysis.failures.tally import Tally, tally_by_model, tally_failures
from sitegen.analysis.health import Health, check_health
from sitegen.analysis.outcomes import Grading, Outcomes, count_outcomes
from sitegen.analysis.ranking.boards import Alternative, BoardBuilder, Contests
from sitegen.analysis.ranking.head_to_head import judge_pairs
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.analysis.ranking.leniency import Leniency, compare_gradings, lenient_verdict
from sitegen.analysis.ranking.partial_scores import PartialScores, find_partial_scores, with_default_measure
from sitegen.analysis.report_json import report_json
from sitegen.analysis.sections import analyse_sections
from sitegen.analysis.tables import board_table, failures_table, tables
from sitegen.answers.summary import TextSummary
from sitegen.config import Config
from sitegen.config.measure import Measure
from sitegen.errors import counted, listed
from sitegen.results.metadata import Choice
from sitegen.results.table import AppliedErratum, InputFile, Results
from sitegen.support import limits
from sitegen.support.progress import Progress, silent


@dataclass(frozen=True)
class Inputs:
    """What the results say of themselves: where they came from, and how they were read."""

    files: tuple[InputFile, ...]
    text_columns: tuple[str, ...]  # private ones too
    harnesses: tuple[str, ...]
    bank: str
    has_lenient: bool
    normal_stops: list[str]
    copied_rows: int
    inferred_reruns: tuple[str, ...]
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class Totals:
    models: int
    items: int
    rows: int
    unfinished: int
    confirmed: int
    not_reproduced: int
    pending: int


@dataclass(frozen=True, eq=False)
class Report:
    """Arrays have a row per model, in the order of `models`."""

    config: Config
    models: tuple[str, ...]
    items: pl.DataFrame  # as in Results
    verdicts: pl.DataFrame  # as in Results
    inputs: Inputs
    counts: Totals
    outcomes: Outcomes
    measured: Grading  # the same in the measure that ranks, and with unfinished attempts as failures
    boards: dict[Measure, Leaderboard]  # by score, by pass rate, and by mean score if that is `rank_by`
    contests: Contests  # what those were made from
    board_columns: tuple[BoardColumn, ...]
    lenient_board: Leaderboard | None
    choices: tuple[Alternative, ...]
    failures: Failures
    tally: Tally
    tallies: dict[str, Tally]  # by model
    cards: dict[str, ModelCard]  # for the models that have a failure to show
    card_remarks: dict[str, str | None]  # by model: why it has no card, or what its card falls short of
    puzzle: Failure | None
    families: clusters.Families
    levels: clusters.Levels | None
    measured_levels: clusters.MeasuredLevels | None
    leniency: Leniency | None
    partial_scores: PartialScores | None
    suspect_keys: tuple[SuspectKey, ...]
    has_suspect_key: Flags  # by item
    suspect_passes: tuple[SuspectPass, ...]
    cautions: Cautions
    health: Health
    habits: Habits
    sections: dict[str, Any]  # the figures of the optional ones, by name
    errata: tuple[AppliedErratum, ...]
    run_settings: dict[str, dict[str, str]]

    @property
    def board(self) -> Leaderboard:
        return self.boards[self.config.rank_by]

    @property
    def other_boards(self) -> list[Leaderboard]:
        """Those of the other measures, unless they rest on a threshold that nobody chose."""
        if not self.board.measure.of_verdicts and "rank_by" not in self.config.stated:
            return []
        return [board for board in self.boards.values() if board is not self.board]

    @property
    def dissenting_board(self) -> Leaderboard | None:
        """The board of another measure, where that names other leaders."""
        others = (board for board in self.other_boards if board.leaders)
        return next((board for board in others if set(board.leaders) != set(self.board.leaders)), None)

    @property
    def leaders(self) -> list[str]:
        return sorted(self.board.leaders)

    @property
    def solo_models(self) -> list[str]:
        """Those with a published solo failure that stands."""
        return [model for model, tally in self.tallies.items() if tally.standing_solo]

    @property
    def upsets(self) -> list[Alternative]:
        """The choices that change the verdict, and not just by leaving few items. The gravest come first."""
        weighty = (choice for choice in self.choices if 2 * choice.items >= self.board.scored_items)
        changing = (choice for choice in weighty if choice.changes_verdict)
        return sorted(changing, key=lambda choice: not choice.overturns)

    # Only pages and downloads want these, so `check` and `diff` do not wait for them.

    @cached_property
    def easiest_first(self) -> Counts:
        return easiest_first(self.outcomes, self.items)

    @cached_property
    def family_examples(self) -> dict[int, FamilyExamples]:
        doubted = self.has_suspect_key | self.cautions.doubted_questions
        return find_examples(self.failures, self.outcomes, self.families, self.easiest_first, doubted)

    @cached_property
    def blind_spots(self) -> BlindSpots | None:
        return find_blind_spots(self.failures, self.outcomes, self.families)

    @cached_property
    def head_to_head(self) -> list[Counts]:
        return [judge_pairs(self.models, board) for board in (self.board, *self.other_boards)]

    def to_dict(self) -> dict[str, Any]:
        """The content of data/report.json."""
        return report_json(self)

    def tables(self) -> Iterator[tuple[str, pl.DataFrame]]:
        """The CSV files of data/, by name."""
        return tables(self)

    def leaderboard_frame(self) -> pl.DataFrame:
        """A row per model, best first, with the columns of data/leaderboard.csv."""
        return self.board_frame(self.board.measure)

    def board_frame(self, measure: Measure) -> pl.DataFrame:
        return board_table(self.boards[measure], self.board_columns)

    def failures_frame(self) -> pl.DataFrame:
        """A row per model and failed item, by model, with its card first. It holds no text."""
        return failures_table(self)

    def __repr__(self) -> str:
        size = f"{counted(self.counts.models, 'model')} on {counted(self.counts.items, 'item')}"
        return f"<Report: {size}{', simulated' * self.config.simulated}; {led_by(self.leaders)}>"

    def _repr_html_(self) -> str:
        from sitegen.render.notebook import notebook_view  # a notebook looks for this on the object itself

        return notebook_view(self)


def led_by(leaders: list[str]) -> str:
    return f"{'tie' if len(leaders) > 1 else 'leader'}: {listed(leaders, 3) or 'none'}"


def make_report(results: Results, summary: TextSummary, progress: Progress = silent) -> Report:
    results = with_default_measure(results)
    config, models = results.config, results.models
    fix = "Lower resamples in sitegen.toml."
    limits.refuse_past(limits.MAX_MODEL_DRAWS, len(models) * config.resamples, "scores to resample", fix)
    passed_leniently = lenient_verdict(results, summary)
    strict, lenient = count_outcomes(results, passed_leniently)
    outcomes = strict.published

    builder = BoardBuilder(results, strict)
    suspect_keys = find_suspect_keys(results, outcomes, summary, builder.best_first())
    doubted = flags_of([key.item for key in suspect_keys], results.items.height)
    family_names, family = clusters.number_families(results.items)
    boards = builder.build(lenient, doubted, family, progress)
    failures = card_first(find_failures(results, outcomes, summary, doubted))
    families = clusters.count_families(failures, outcomes, family_names, family)
    tally, tallies, cards = tally_failures(failures.table), tally_by_model(failures), choose_cards(failures)
    board = boards.strict[config.rank_by]

    leniency = None
    if passed_leniently is not None and (forgiving := boards.lenient):
        exacting = boards.strict[forgiving.measure]
        leniency = compare_gradings(
            results, summary, passed_leniently, exacting, forgiving, failures, families
        )
    return Report(
        config=config,
        models=models,
        items=results.items,
        verdicts=results.verdicts,
        inputs=Inputs(
            files=results.inputs,
            text_columns=tuple(results.text.columns),
            harnesses=results.harnesses,
            bank=results.bank,
            has_lenient=results.has_lenient,
            normal_stops=results.normal_stops,
            copied_rows=results.copied_rows,
            inferred_reruns=results.inferred_reruns,
            choices=results.choices,
        ),
        counts=Totals(
            models=len(models),
            items=results.items.height,
            rows=results.verdicts.height,
            unfinished=int((~results.verdicts["finished"]).sum()),
            confirmed=tally.confirmed,
            not_reproduced=tally.not_reproduced,
            pending=tally.pending,
        ),
        outcomes=outcomes,
        measured=builder.measured,
        contests=builder.contests,
        boards=boards.strict,
        board_columns=board_columns(results, board, outcomes, builder.measured.published),
        lenient_board=boards.lenient,
        choices=boards.choices,
        failures=failures,
        tally=tally,
        tallies=tallies,
        cards=cards,
        card_remarks=card_remarks(failures, cards, tallies, outcomes),
        puzzle=choose_puzzle(
            failures, results, board, suspect_keys, [card.failure.item for card in cards.values()]
        ),
        families=families,
        levels=clusters.count_levels(failures, outcomes),
        measured_levels=clusters.measure_levels(failures, outcomes, board.leaders),
        leniency=leniency,
        partial_scores=find_partial_scores(results, board),
        suspect_keys=suspect_keys,
        has_suspect_key=doubted,
        suspect_passes=find_suspect_passes(results, summary),
        cautions=find_cautions(results, outcomes, summary, failures),
        health=check_health(results, outcomes, boards),
        habits=find_habits(results, outcomes, summary),
        sections=analyse_sections(results, outcomes, board),
        errata=results.errata,
        run_settings=results.run_settings,
    )
