"""Every verdict as a results file without text, from which a reader can rebuild the figures."""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sitegen import routes
from sitegen.analysis.report import Report
from sitegen.analysis.report_json import plain
from sitegen.config import CONFIG_NAME, Config
from sitegen.config.rules import RULES_KEY, rules_of
from sitegen.config.settings import FIGURE_SETTINGS
from sitegen.results.metadata import FileFacts, encode_metadata
from sitegen.results.schema import MEASURE_COLUMNS, NO_FAMILY, NORMAL_STOPS, PHASES
from sitegen.support.site_file import SiteFile

_ROW_GROUP_ROWS = 131_072


def verdict_files(report: Report, scratch: Path) -> Iterator[SiteFile]:
    path, facts = scratch / "verdicts.parquet", encode_metadata(_facts(report))
    facts[RULES_KEY] = json.dumps(rules_of(report.config), default=str, sort_keys=True)
    with path.open("wb") as file:
        _table(report).sink_parquet(
            file, compression_level=1, statistics=False, row_group_size=_ROW_GROUP_ROWS, metadata=facts
        )
    yield SiteFile(routes.VERDICTS, path)
    yield SiteFile(routes.data_file(CONFIG_NAME), _settings(report.config).encode())


def _table(report: Report) -> pl.LazyFrame:
    """Phases, verdicts and stops are written as they were read, so reading them again needs no setting."""
    items, stored = report.items, report.verdicts.columns

    def named(names: pl.Series, position: str) -> pl.Expr:
        return pl.col(position).map_batches(names.gather, names.dtype, is_elementwise=True).alias(names.name)

    columns = [
        named(pl.Series("model", report.models), "model"),
        named(items["item_id"], "item"),
        named(pl.Series("phase", PHASES), "phase"),
        pl.col("attempt", "passed"),
    ]
    if report.inputs.has_lenient:
        columns.append(pl.col("passed_lenient"))
    if (items["family"] != NO_FAMILY).any():
        columns.append(named(items["family"], "item"))
    if items["level"].count():
        columns.append(named(items["level"], "item"))
    if report.verdicts["finish_reason"].count():
        reason = pl.col("finish_reason").cast(pl.String)
        added_stops = sorted(set(report.inputs.normal_stops) - NORMAL_STOPS)
        columns.append(reason.replace(dict.fromkeys(added_stops, "stop")) if added_stops else reason)
    columns += [pl.col(name).cast(kind) for name, kind in MEASURE_COLUMNS.items() if name in stored]
    return report.verdicts.lazy().select(columns)


def _facts(report: Report) -> FileFacts:
    config = report.config
    return FileFacts(
        simulated=config.simulated,
        bank=report.inputs.bank,
        source=", ".join(report.inputs.harnesses),
        lenient_rule=config.lenient_rule,
        families={
            name: dataclasses.replace(facts, publish_text=None) for name, facts in config.families.items()
        },
        run_settings=report.run_settings,
        choices=report.inputs.choices,
        settled=True,
    )


def _settings(config: Config) -> str:
    lines = ["# The settings that decide the figures. Keep this file beside verdicts.parquet."]
    return "\n".join([*lines, *(f"{key} = {plain(getattr(config, key))!r}" for key in FIGURE_SETTINGS), ""])
