"""failures/: the explorer's page, and the data that its scripts load.

data/index.js      the models, items and wordings that the other files refer to by position
data/all.js        the failures of all models, shallowest first
data/model-N.js    those of one model
data/short-N.js    for a run of items, the text that rows of the list show
data/long-N.js     for a run of items, every model's verdict and response
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from sitegen.analysis.arrays import flags_of
from sitegen.analysis.failures import STATUSES
from sitegen.render import links
from sitegen.render.explorer.cells import Cells, word_cells
from sitegen.render.explorer.lists import as_columns, overview
from sitegen.render.explorer.scripts import edition_of, packed, script, to_json
from sitegen.render.explorer.shards import Shards
from sitegen.render.explorer.texts import TextReader, Texts
from sitegen.render.site import Site
from sitegen.sitefile import SiteFile

PAGE_ROWS = 25

_DATA = "failures/data"
_MESSAGES = ("explorer.", "compare.", "card.", "doubt.key", "doubt.prompt", "dispute.", "format.", "term.")


@dataclass(frozen=True, eq=False)
class Explorer:
    cells: Cells
    texts: Texts
    listed: pl.DataFrame
    short: Shards
    long: Shards
    index: bytes
    edition: str


class ExplorerPlan:
    """The explorer before its text is read."""

    def __init__(self, site: Site, shown_elsewhere: list[int]) -> None:
        self._site, self._cells = site, word_cells(site)
        self._listed = overview(site.report, self._cells)
        self._reader = TextReader(site, [*shown_elsewhere, *self._listed["item"][:PAGE_ROWS]])
        self.requests = self._reader.requests

    def finished(self) -> Explorer:
        site, cells, texts = self._site, self._cells, self._reader.finished()
        short = Shards(texts.short, site.results.items.height)
        long = Shards(texts.long, site.results.items.height, len(cells.codes) * cells.codes.itemsize)
        index = to_json(_index(site, cells, texts) | {"short": short.outline, "long": long.outline})
        edition = edition_of([index, cells.codes.tobytes(), site.report.board.pairs.lower.tobytes()])
        return Explorer(cells, texts, self._listed, short, long, index, edition)


def explorer_files(site: Site, explorer: Explorer) -> Iterator[SiteFile]:
    cells, starts = explorer.cells, site.report.failures.starts

    def file(name: str, *content: bytes) -> SiteFile:
        return script(f"{_DATA}/{name}", explorer.edition, *content)

    yield file("index", explorer.index)
    yield file("all", to_json(as_columns(explorer.listed)))
    for model in range(len(site.report.models)):
        own = cells.failures[starts[model] : starts[model + 1]]
        yield file(f"model-{model}", to_json(as_columns(own.drop("model"))))
    for number, (_, records) in enumerate(explorer.short):
        yield file(f"short-{number}", b'{"records":[', records, b"]}")
    for number, (items, records) in enumerate(explorer.long):
        codes = to_json(packed(cells.codes[:, items].T))
        yield file(f"long-{number}", b'{"codes":', codes, b',"records":[', records, b"]}")
    yield site.page(
        "failures/index.html",
        "failures.html",
        title=site.messages.text("nav.failures"),
        description=site.messages.text("explorer.lead"),
        scripts=("shards.js", "explorer-parts.js", "explorer-search.js", "explorer-item.js", "explorer.js"),
        edition=explorer.edition,
        statuses=STATUSES,
        first_rows=list(_first_rows(site, explorer)),
        cut_items=int(explorer.texts.cut.sum()),
    )


def _index(site: Site, cells: Cells, texts: Texts) -> dict[str, Any]:
    report, items = site.report, site.results.items
    repository = site.config.repository
    failed = flags_of(cells.failures["item"].to_numpy(), items.height)
    flags = [~site.text.items, texts.cut, report.has_suspect_key, report.cautions.differing.questions, failed]
    return {
        "messages": site.messages.patterns(_MESSAGES),
        "pageRows": PAGE_ROWS,
        "models": [
            {"id": model, "name": site.model_name(model), "folder": links.model_file(model, "")}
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
        "family": packed(report.families.of_item),
        "level": packed(items["level"].rank("dense").fill_null(0).to_numpy()),
        "flags": packed(np.packbits(flags, axis=0, bitorder="little")[0]),
        "parts": site.text.columns,
        "kinds": cells.kinds,
        "others": cells.others,
        "dispute": repository and links.new_issue(repository, "\0", "\0").split("%00"),
        "address": site.absolute(""),
    }


def _first_rows(site: Site, explorer: Explorer) -> Iterator[dict[str, Any]]:
    """What the page shows without a script: failures, with the merged records of their item and model."""
    failures, short = site.report.failures, explorer.texts.short
    first = explorer.listed[:PAGE_ROWS].select("model", "item")
    near = failures.table.filter(pl.col("item").is_in(first["item"].implode()))
    rows = first.join(near, on=["model", "item"], maintain_order="left")
    records = short.filter(pl.col("item").is_in(first["item"].implode()))
    for failure, model in zip(failures.describe(rows), first["model"], strict=True):
        own = records["json"].filter((records["item"] == failure.item) & records["model"].is_in([-1, model]))
        yield {
            "failure": failure,
            "texts": {key: text for one in own for key, text in json.loads(one).items()},
        }
