"""The columns that `board_columns` adds to a leaderboard: figures on its scored items, and facts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from sitegen.analysis.arrays import Flags
from sitegen.analysis.cost.reliability import at_k
from sitegen.analysis.cost.spending import MEASURES, measure_spending
from sitegen.analysis.outcomes import Outcomes
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.analysis.runs import tidy
from sitegen.config import CONFIG_NAME, Config, localise
from sitegen.config.models import FACT_KEYS, MODEL_TABLE
from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.results import cells
from sitegen.results.number_spelling import UnclearMark, with_points
from sitegen.results.schema import NO_FAMILY
from sitegen.results.table import Results

_FIGURE = re.compile(
    rf"(?P<group>family|level)(?::(?P<which>.+))?|(?P<tries>pass[@^])(?P<k>[1-9]\d{{0,5}})|{'|'.join(MEASURES)}"
)
_AMOUNT = re.compile(r"[~≈]?(.*\d.*?) ?([KMBT]|万?亿?)", re.IGNORECASE)
_POWERS = {"": 0, "K": 3, "M": 6, "B": 9, "T": 12, "万": 4, "亿": 8, "万亿": 12}


@dataclass(frozen=True)
class BoardColumn:
    name: str  # in report.json and leaderboard.csv
    kind: str  # "family", "level", "pass@", "pass^", one of MEASURES, "number" or "text"
    subject: str  # the family, the level as it was written, k, or the fact's key
    values: Mapping[str, Any]  # by model, for those that have one
    items: Mapping[str, int] = field(default_factory=dict)  # that each rests on
    written: Mapping[str, Any] = field(default_factory=dict)  # a fact, as its author gave it


def board_columns(
    results: Results, board: Leaderboard, outcomes: Outcomes, measured: Outcomes
) -> tuple[BoardColumn, ...]:
    """`measured` holds the scores where their mean ranks the board, and otherwise the verdicts."""

    def named(name: str) -> Iterator[BoardColumn]:
        if not (figure := _FIGURE.fullmatch(name)):
            yield _fact(name, results.config, results.models)
        elif figure["group"]:
            for key, subject, chosen in _groups(name, figure["group"], figure["which"], results, board):
                yield BoardColumn(key, figure["group"], subject, *_means(results.models, measured, chosen))
        elif figure["tries"]:
            if not board.measure.of_verdicts and not results.config.stated & {"rank_by", "pass_threshold"}:
                _refuse(name, "the scores are partial, and nothing says which pass", "Set pass_threshold")
            yield _tries(figure["tries"], int(figure["k"]), results.models, outcomes.on(board.scored))
        else:
            if not (spending := (measure_spending(results, board) or {}).get(name)):
                _refuse(name, f"the results record no {name}", f"Give them a column named {name}")
            spent = {model: its for model, its in spending.models.items() if its.attempts >= its.unrecorded}
            yield BoardColumn(name, name, "", {model: its.per_attempt for model, its in spent.items()})

    columns = {column.name: column for name in results.config.board_columns for column in named(name)}
    return tuple(columns.values())


def fact_columns(config: Config, models: Sequence[str]) -> tuple[BoardColumn, ...]:
    """Those that hold across benchmarks."""
    names = dict.fromkeys(name for name in config.board_columns if not _FIGURE.fullmatch(name))
    return tuple(_fact(name, config, models) for name in names)


def _refuse(name: str, cause: str, fix: str) -> NoReturn:
    cause = f"board_columns has {quoted(name)}, but {cause}."
    raise SitegenError(cause, fix=f"{fix}, or take it out of the list.", file=CONFIG_NAME)


def _groups(
    name: str, kind: str, which: str | None, results: Results, board: Leaderboard
) -> Iterator[tuple[str, str, Flags]]:
    """The name, the subject and the scored items of each column."""
    of_item = results.items[kind]
    present = of_item.filter(board.scored).drop_nulls().unique().sort().to_list()
    if present in ([], [NO_FAMILY]):
        _refuse(name, f"the scored items have no {kind}", f"Give the results a column named {kind}")
    wanted: object = which
    if which and kind == "level":
        with suppress(ValueError):
            wanted = cells.level(which)
    if which and wanted not in present:
        hint = did_you_mean(which, map(str, present))
        _refuse(name, f"no scored item has that {kind}", f"{hint}Name one of {listed(present, 12)}")
    for group in [wanted] if which else present:
        subject = which or str(group)
        yield f"{kind}:{subject}", subject, (of_item == group).fill_null(False).to_numpy() & board.scored


def _means(
    models: Sequence[str], measured: Outcomes, chosen: Flags
) -> tuple[dict[str, float], dict[str, int]]:
    group, (lowest, highest) = measured.on(chosen), measured.scale
    items = dict(zip(models, group.finished.sum(axis=1).tolist(), strict=True))
    totals = zip(models, group.shares().sum(axis=1), strict=True)
    means = {model: total / items[model] for model, total in totals if items[model]}
    return {model: tidy(lowest + mean * (highest - lowest)) for model, mean in means.items()}, items


def _tries(kind: str, k: int, models: Sequence[str], scored: Outcomes) -> BoardColumn:
    rows = zip(models, scored.attempts.astype(np.int64), scored.passes.astype(np.int64), strict=True)
    found = {model: curve for model, attempts, passes in rows if (curve := at_k(attempts, passes, k))}
    if not found:
        _refuse(f"{kind}{k}", f"no model has {k} finished attempts at most of its items", "Run more attempts")
    points = {model: curve.points[0] for model, curve in found.items()}
    values = {model: at.any_passes if kind == "pass@" else at.all_pass for model, at in points.items()}
    items = {model: curve.items for model, curve in found.items()}
    return BoardColumn(f"{kind}{k}", kind, str(k), values, items)


def _fact(name: str, config: Config, models: Sequence[str]) -> BoardColumn:
    key = next((key for key in FACT_KEYS if cells.fold(key) == cells.fold(name)), name)
    described = config.models.items()
    stated = {m: getattr(facts, key) if key in FACT_KEYS else facts.more.get(key) for m, facts in described}
    stated = {model: fact for model, fact in stated.items() if fact not in (None, "", (), {})}
    if not stated:
        figures = ["family", "level", "pass@1", "pass^1", *MEASURES]
        hint = did_you_mean(name, [*figures, *FACT_KEYS]) if key not in FACT_KEYS else ""
        fix = f"{hint}Name a figure ({', '.join(figures)}) or a filled column of {MODEL_TABLE}"
        _refuse(name, "it is neither a figure nor stated for any model", fix)
    written = {model: stated[model] for model in models if model in stated}
    texts = {model: _text(fact, config.language) for model, fact in written.items()}
    numbers = _numbers(name, texts)
    # A few cells such as "8x7B" or "undisclosed" do not make a column of sizes text.
    if numbers and 2 * len(set(numbers.values())) >= len({numbers.get(m, text) for m, text in texts.items()}):
        return BoardColumn(name, "number", key, numbers, written=written)
    return BoardColumn(name, "text", key, texts, written=written)


def _text(fact: Any, language: str) -> str:
    if isinstance(fact, tuple):
        return ", ".join(fact)
    return localise(fact, language) if isinstance(fact, dict) else str(fact)


def _numbers(name: str, texts: Mapping[str, str]) -> dict[str, float]:
    """Of those that read like 70, 7B, 1.5T or $1,200."""
    amounts = {model: found for model, text in texts.items() if (found := _AMOUNT.fullmatch(text))}
    digits = sorted({found[1] for found in amounts.values()})
    try:
        plain = with_points(digits, counts=any("," in cell for cell in digits))
    except UnclearMark as error:
        _refuse(name, f"its decimal mark is unclear in {listed(error.args)}", "Write only decimal points")
    numbers = {}
    for model, found in amounts.items():
        with suppress(KeyError, ValueError):
            numbers[model] = tidy((cells.number(plain[found[1]]) or 0) * 10 ** _POWERS[found[2].upper()])
    return numbers
