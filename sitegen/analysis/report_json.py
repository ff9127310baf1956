"""The Report as data/report.json. Its keys are a promise: add to them, never change them.

It holds figures only. Nothing in it depends on how the results were split into files, and it has no
prompt or response, so it is the same whether or not text is published.
"""

import dataclasses
import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from sitegen import routes
from sitegen.analysis.failures.candidates import BANDS
from sitegen.analysis.failures.cards import ModelCard
from sitegen.analysis.failures.clusters import Breakdown, MeasuredLevels
from sitegen.config import ModelFacts, localise
from sitegen.config.measure import Measure
from sitegen.config.models import FACT_KEYS
from sitegen.config.settings import FIGURE_SETTINGS

if TYPE_CHECKING:
    from sitegen.analysis.report import Report

SCHEMA_VERSION = 1


def plain(value: Any) -> Any:
    """Dataclasses, tuples and dates as JSON values, without the fields marked private."""
    if isinstance(value, Measure):
        return value.value
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, tuple | list):
        return [plain(entry) for entry in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    return {name: plain(getattr(value, name)) for name in _public_fields(value.__class__)}


@cache
def _public_fields(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind) if not field.metadata.get("private")]


def report_json(report: "Report") -> dict[str, Any]:
    config, board, lenient, families = report.config, report.board, report.lenient_board, report.families
    levels = report.levels
    figures = {
        "schema_version": SCHEMA_VERSION,
        "title": localise(config.title, config.language),
        "simulated": config.simulated,
        "settings": {key: getattr(config, key) for key in FIGURE_SETTINGS},
        "counts": report.counts,
        "leaders": report.leaders,
        "leaders_by": {measure: sorted(ranked.leaders) for measure, ranked in report.boards.items()},
        "contenders": board.contenders,
        "no_leaders_reason": board.obstacle,
        "flat_weights": board.flat_weights,
        "scored_items": board.scored_items,
        "leaderboard": board.standings,
        "board_columns": {column.name: column.values for column in report.board_columns},
        "lenient": lenient and lenient.standings,
        "lenient_leaders": lenient and sorted(lenient.leaders),
        "grading": report.leniency,
        "choices": report.choices,
        "basis": report.failures.basis,
        "cards": {model: card_figures(report.cards.get(model)) for model in report.models},
        "failure_counts": report.tallies,
        "puzzle": report.puzzle,
        "matrix": _by_model(report, families.counts.published),
        "matrix_solo": _by_model(report, families.counts.solo),
        "matrix_pending": _by_model(report, families.counts.pending),
        "blind_spots": report.blind_spots.of if report.blind_spots else dict.fromkeys(report.models, ()),
        "families": _by_group(families.names, families.counts),
        "levels": _nonzero(levels.levels, levels.counts.published.sum(axis=0)) if levels else {},
        "level_details": _by_group(levels.levels, levels.counts) if levels else {},
        "measured_levels": _bands(report.measured_levels) if report.measured_levels else [],
        "suspect_keys": report.suspect_keys,
        "suspect_passes": report.suspect_passes,
        "cautions": report.cautions,
        "health": report.health,
        "near_misses": report.habits.near_misses,
        "traps": report.habits.traps,
        "flip_rates": report.habits.flips,
        "errata": [plain(applied.erratum) | {"rows": applied.rows} for applied in report.errata],
        "models": {model: _about(report, model) for model in report.models},
        "pages": {model: routes.model_file(model, "") for model in report.models},
    }
    for section in report.sections.values():
        figures |= {key: value for key, value in vars(section).items() if value is not None}
    return dict(plain(figures))


def card_figures(card: ModelCard | None) -> dict[str, Any] | None:
    if not card:
        return None
    why = {key: plain(getattr(card.failure, key)) for key in ("kind", "doubts", "stands", "upheld")}
    return {**plain(card.failure), **why, "set_aside": card.set_aside}


def _nonzero(names: tuple[object, ...], counts: np.ndarray) -> dict[object, int]:
    return {name: count for name, count in zip(names, counts.tolist(), strict=True) if count}


def _by_model(report: "Report", counts: np.ndarray) -> dict[str, dict[object, int]]:
    return {
        model: _nonzero(report.families.names, row) for model, row in zip(report.models, counts, strict=True)
    }


def _by_group(names: tuple[object, ...], counts: Breakdown) -> dict[object, Any]:
    return {
        name: {"items": int(counts.items[at])} | plain(counts.cell(group=at)) for at, name in enumerate(names)
    }


def _bands(measured: MeasuredLevels) -> list[dict[str, float]]:
    counts = measured.counts.published
    everyone, leaders = counts.sum(axis=0).tolist(), counts[measured.leaders].sum(axis=0).tolist()
    return [
        {"low": low, "high": high, "failures": everyone[band], "leader_failures": leaders[band]}
        for band, (low, high) in enumerate(BANDS)
    ]


def _about(report: "Report", model: str) -> dict[str, Any]:
    facts = report.config.models.get(model, ModelFacts())
    stated = {key: getattr(facts, key) for key in FACT_KEYS if key != "note"}
    return {
        **{key: None if value == "" else value for key, value in stated.items()},
        "name": facts.name or model,
        "run_settings": report.run_settings.get(model, {}),
    }
