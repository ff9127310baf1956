"""A report's verdict and board as an edition keeps them, with the sentences in each language."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import msgspec

from sitegen import routes
from sitegen.analysis.editions.stored import Board, EditionErratum, EditionRow, Result, Words
from sitegen.analysis.ranking.leaderboard import Estimate, Standing
from sitegen.analysis.report import Report
from sitegen.analysis.report_json import plain
from sitegen.analysis.suite import Suite
from sitegen.config import Config, ModelFacts, localise
from sitegen.config.measure import Measure
from sitegen.render.language.catalogue import Messages
from sitegen.render.language.measure import MeasureWords
from sitegen.render.language.phrases import Phrases
from sitegen.render.language.verdict import BoardVerdict, gaps_remark
from sitegen.render.site_part import report_title
from sitegen.results.table import AppliedErratum

_REPORT, _SUITE = "report.json", "suite.json"


def recorded(suite: Suite, catalogues: Sequence[Messages]) -> tuple[Board, ...]:
    """The root's first."""
    boards = [] if "" in suite.reports else [_overall_board(suite, catalogues)]
    for name, report in suite.reports.items():
        boards.append(_report_board(report, (name and routes.benchmark_folder(name)) + _REPORT, catalogues))
    return tuple(boards)


def errata_of(errata: Sequence[AppliedErratum]) -> tuple[EditionErratum, ...]:
    listed = [plain(applied.erratum) | {"rows": applied.rows} for applied in errata]
    return msgspec.convert(listed, tuple[EditionErratum, ...])


def _report_board(report: Report, file: str, catalogues: Sequence[Messages]) -> Board:
    config, board = report.config, report.board
    # Those cautions quote finish reasons, which may be made private later. The rows tell of the gaps.
    unquoted = replace(report, cautions=replace(report.cautions, unfinished=()))
    phrases = {words: Phrases(unquoted, words, partial(_name, config), str) for words in catalogues}
    results = {measure: board.results for measure, board in report.boards.items()}

    def row(standing: Standing) -> EditionRow:
        qualifiers = {words: said.qualifier(standing, board.measure) for words, said in phrases.items()}
        its = {key: by_model[standing.model] for key, by_model in results.items()}
        return _row(config, standing, its, qualifiers)

    def verdict(said: Phrases) -> Iterator[str]:
        yield from (said.verdict.headline(), said.verdict.reason())
        yield from (text for _, text in said.verdict.otherwise())
        yield from (*said.board_cautions(), *said.question_cautions())

    return Board(
        benchmark=config.benchmark,
        title=_title(config, catalogues),
        file=file,
        measure=board.measure,
        leaders=board.leaders,
        verdict=_by_language({words: verdict(said) for words, said in phrases.items()}),
        rows=tuple(map(row, board.standings)),
        items=report.counts.items,
        flat_weights=board.flat_weights,
        confirmed=report.counts.confirmed,
        errata=errata_of(report.errata),
        public_families=tuple(filter(config.publishes_text, report.families.names)),
    )


def _overall_board(suite: Suite, catalogues: Sequence[Messages]) -> Board:
    config, measures = suite.config, {words: MeasureWords.overall(suite, words) for words in catalogues}
    kept = {key: suite.boards[key].results for key in (Measure.PASS_RATE, suite.measure)}

    def benchmark(name: str, messages: Messages) -> str:
        return localise(_title(suite.reports[name].config, catalogues), messages.language)

    def verdict(messages: Messages) -> Iterator[str]:
        say, named = messages.text, partial(_name, config)
        said = BoardVerdict(suite.board, measures[messages], config.resamples, messages, named)
        yield said.headline("suite.")
        if suite.board.obstacle:
            yield say(f"suite.why.{suite.board.obstacle}")
            return
        yield said.reason()
        for name, part in suite.benchmarks.items():
            if part.changes_lead:
                outcome = said.outcome(part.leaders_without)
                yield say("suite.without", benchmark=benchmark(name, messages), outcome=outcome)
        if left_out := len(suite.models) - len(suite.board.ranked):
            yield say("suite.left_out", n=left_out)
        if suite.outside_leaders:
            yield say("suite.outside_leaders", models=list(map(named, suite.outside_leaders)))

    def qualifier(standing: Standing, messages: Messages) -> str:
        if gaps := [benchmark(name, messages) for name in suite.gaps(standing.model)]:
            return messages.text("suite.standing.unranked", benchmarks=gaps)
        return gaps_remark(standing, measures[messages], messages)

    def row(standing: Standing) -> EditionRow:
        results = {key: its[standing.model] if standing.ranked else Estimate() for key, its in kept.items()}
        return _row(config, standing, results, {words: qualifier(standing, words) for words in catalogues})

    return Board(
        benchmark="",
        title=_title(config, catalogues),
        file=_SUITE,
        measure=suite.measure,
        leaders=suite.board.leaders,
        verdict=_by_language({words: verdict(words) for words in catalogues}),
        rows=tuple(map(row, suite.standings)),
        items=sum(report.counts.items for report in suite.reports.values()),
        overall=True,
    )


def _row(
    config: Config, standing: Standing, results: dict[Measure, Estimate], qualifiers: dict[Messages, str]
) -> EditionRow:
    facts = config.models.get(standing.model, ModelFacts())
    remarks = {
        words: filter(None, [words.text("board.open") if facts.open_weights else "", qualifier])
        for words, qualifier in qualifiers.items()
    }
    return EditionRow(
        model=standing.model,
        name=_name(config, standing.model),
        vendor=facts.vendor,
        ranked=standing.ranked,
        rank=standing.rank,
        rank_low=standing.rank_low,
        rank_high=standing.rank_high,
        items=standing.items,
        coverage=standing.coverage,
        win_rate=standing.win_rate,
        results={key: Result(result.value, result.low, result.high) for key, result in results.items()},
        remarks=(*_by_language(remarks), *filter(None, [facts.note])),
    )


def _name(config: Config, model: str) -> str:
    return config.models.get(model, ModelFacts()).name or model


def _title(config: Config, catalogues: Sequence[Messages]) -> Words:
    if config.benchmark:
        return config.benchmark_facts(config.benchmark).name or config.benchmark
    return config.title or {words.language: report_title(config, words) for words in catalogues}


def _by_language(sentences: Mapping[Messages, Iterable[str]]) -> tuple[Words, ...]:
    languages = [words.language for words in sentences]
    return tuple(dict(zip(languages, said, strict=True)) for said in zip(*sentences.values(), strict=True))
