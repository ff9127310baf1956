"""failures/: the explorer's page, and the data that its scripts load.

data/index.js      the models, items and phrases that the other files refer to by position
data/all.js        the failures of all models
data/model-N.js    those of one model
data/short-N.js    for a run of items, the text that rows of the list show
data/long-N.js     for a run of items, every attempt's verdict and response
"""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sitegen import routes
from sitegen.analysis.arrays import Flags, flags_of
from sitegen.analysis.failures.candidates import BANDS, STATUSES
from sitegen.answers.kinds import KINDS
from sitegen.render.explorer.cells import Cells, word_cells
from sitegen.render.explorer.lists import overview
from sitegen.render.explorer.scripts import packed, packed_columns, script, to_json, version_of, write_shards
from sitegen.render.explorer.texts import Records, column_keys
from sitegen.render.markup import link_pieces
from sitegen.render.report_part import ReportPart
from sitegen.results.redaction import ERROR_REMOVED
from sitegen.support.site_file import SiteFile

PAGE_ROWS = 25

_SCRIPTS = (
    "shards.js",
    "inlays.js",
    "explorer-parts.js",
    "explorer-search.js",
    "drawn-text.js",
    "explorer-conversation.js",
    "explorer-item.js",
    "explorer.js",
)
_MESSAGES = (
    "explorer.",
    "compare.",
    "card.",
    "conversation.",
    "doubt.key",
    "doubt.prompt",
    "dispute.",
    "format.",
    "term.",
)


class ItemText(NamedTuple):
    """All that the explorer takes from the results' text. It holds no wording."""

    shards: dict[str, Path]  # by their paths in the site
    outlines: dict[str, Any]  # by tier
    attempt_kinds: list[dict[str, Any]]
    cut: Flags
    first_records: list[dict[str, Any]]  # the short ones of the first page's items


class Explorer:
    def __init__(self, site: ReportPart) -> None:
        self.site, self.cells = site, word_cells(site)
        self.listed = overview(site.report, self.cells)
        self.first_items: list[int] = self.listed["item"][:PAGE_ROWS].to_list()

    def write_shards(self, records: Records, folder: Path) -> ItemText:
        text, codes = self.site.text, self.cells.codes
        short, no_bytes = pl.concat(records.short), np.zeros(len(text.items), int)

        def verdicts(first: int, end: int) -> dict[str, Any]:
            return records.attempts.columns(first, end) | {"codes": packed(codes[:, first:end].T)}

        shorts, of_short = write_shards("short", short, lambda first, end: {}, no_bytes, folder)
        code_bytes = no_bytes + len(codes) * codes.itemsize
        longs, of_long = write_shards("long", pl.concat(records.long), verdicts, code_bytes, folder)
        return ItemText(
            shorts | longs,
            {"short": of_short, "long": of_long},
            records.attempts.kinds,
            text.items & ~records.room.fits & bool(text.columns or text.listed_columns),
            list(map(json.loads, short.filter(pl.col("item").is_in(self.first_items))["line"])),
        )

    def index(self, text: ItemText) -> tuple[bytes, str]:
        """The content of index.js, and the version of all the data."""
        index, pairs = to_json(_index(self.site, self.cells, text)), self.site.report.board.pairs
        return index, version_of([index, self.cells.codes.tobytes(), pairs.lower.tobytes()])

    def files(self, text: ItemText, index: bytes, version: str) -> Iterator[SiteFile]:
        """All but the shards."""
        site = self.site
        yield script(routes.FAILURES_DATA + "index", version, index)
        failures, spans = self.cells.failures.drop("model"), pairwise(site.report.failures.starts)
        lists = {f"model-{model}": failures[start:end] for model, (start, end) in enumerate(spans)}
        for name, rows in {"all": self.listed, **lists}.items():
            yield script(routes.FAILURES_DATA + name, version, to_json(packed_columns(rows)))
        yield site.page(
            routes.FAILURES,
            "failures.html",
            title=site.messages.text("nav.failures"),
            description=site.messages.text("explorer.lead"),
            scripts=_SCRIPTS,
            data_version=version,
            statuses=STATUSES,
            kinds=KINDS,
            bands=BANDS,
            first_rows=list(_first_rows(site, self.listed, text.first_records)),
            cut_items=int(text.cut.sum()),
        )


def _index(site: ReportPart, cells: Cells, text: ItemText) -> dict[str, Any]:
    report, items = site.report, site.report.items
    dispute = routes.dispute(site.config.repository, site.config.contact, *site.naming_benchmark("\0", "\0"))
    failed = flags_of(cells.failures["item"].to_numpy(), items.height)
    flags = [~site.text.items, text.cut, report.has_suspect_key, report.cautions.doubted_questions, failed]
    return {
        "messages": site.messages.patterns(_MESSAGES),
        "pageRows": PAGE_ROWS,
        "models": [
            {
                "id": model,
                "name": site.model_name(model),
                "page": routes.model_file(model),
                "leader": model in report.board.leaders,
            }
            for model in report.models
        ],
        "modelOrder": [site.number[model] for model in report.board.order],
        "families": [
            {"id": family, "name": site.family_name(family), "page": site.family_path(family)}
            for family in report.families.names
        ],
        "hasFamilies": site.has_families,
        "levels": [None, *items["level"].drop_nulls().unique().sort()],
        "ids": items["item_id"].to_list(),
        "dropped": [
            (applied.erratum.item_id, link_pieces(site.localise(applied.erratum.reason)))
            for applied in report.errata
            if applied.erratum.action == "drop"
        ],
        "family": packed(report.families.of_item),
        "level": packed(items["level"].rank("dense").fill_null(0).to_numpy()),
        "flags": packed(np.packbits(flags, axis=0, bitorder="little")[0]),
        "parts": [*site.text.columns, *site.text.listed_columns],
        "columns": list(column_keys(site).items()),
        "errorRemoved": ERROR_REMOVED,
        "kinds": cells.kinds,
        "others": cells.others,
        "attemptKinds": [
            kind | {"reason": kind["reason"] and site.phrases.finish_reason(kind["reason"])}
            for kind in text.attempt_kinds
        ],
        **text.outlines,
        "dispute": dispute and dispute.split("%00"),
        "address": site.absolute("") or site.prefix,
    }


def _first_rows(
    site: ReportPart, listed: pl.DataFrame, records: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """What the page shows without a script: failures, with the merged records of their item and model."""
    failures = site.report.failures
    first = listed[:PAGE_ROWS].select("model", "item")
    near = failures.table.filter(pl.col("item").is_in(first["item"].implode()))
    rows = first.join(near, on=["model", "item"], maintain_order="left")
    for failure, model in zip(failures.describe(rows), first["model"], strict=True):
        relevant = (
            record for record in records if record["i"] == failure.item and record["m"] in (-1, model)
        )
        texts = {key: text for record in relevant for key, text in record.items() if text is not None}
        yield {"failure": failure, "texts": texts}
