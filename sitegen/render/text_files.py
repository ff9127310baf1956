"""The files that hold the bulk of a report's text. It is allotted, read in one pass, and then written."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, starmap
from pathlib import Path

import numpy as np
import polars as pl

from sitegen.render.cards import Cards, on_cards
from sitegen.render.compare import compare_files
from sitegen.render.explorer import Explorer, ItemText
from sitegen.render.explorer.texts import Records
from sitegen.render.families import example_items
from sitegen.render.models.downloads import Download, write_downloads
from sitegen.render.models.failure_rows import FailureRows
from sitegen.render.models.page import ModelText, listed_failures, model_pages
from sitegen.render.report_part import ReportPart
from sitegen.render.sections import Section
from sitegen.render.text_budget import allot
from sitegen.results.text import detached
from sitegen.support.site_file import SiteFile
from sitegen.support.threads import ahead


def write_text_files(
    site: ReportPart, cards: Cards, sections: list[Section], scratch: Path
) -> tuple[Iterator[SiteFile], ...]:
    """Those of the explorer, the comparison and the models.

    A preview writes the shards and downloads again only if the wording in those has changed.
    """
    explorer, table, kept = Explorer(site), FailureRows(site), site.text.kept
    wording = table.wording, site.messages.patterns(("model.cut.", "format."))
    items, models = kept.recall("all text", lambda: _write(explorer, table, kept.place(scratch)), wording)
    index, version = explorer.index(items)
    shards = (kept.lend(*shard, scratch) for shard in items.shards.items())
    return (
        chain(explorer.files(items, index, version), shards),
        compare_files(site, explorer.cells, version),
        model_pages(site, cards, sections, models, scratch),
    )


def _write(explorer: Explorer, table: FailureRows, folder: Path) -> tuple[ItemText, list[ModelText]]:
    site, report = explorer.site, explorer.site.report
    shown = [*(failure.item for _, failure in on_cards(report)), *example_items(report)]
    explorer_room, rooms = allot(site, shown + explorer.first_items)
    records = Records(site, explorer_room)
    texts = _read(site, records, [room.rows for room in rooms])
    items, models = explorer.write_shards(records, folder), []
    del records

    def write(task: tuple[int, pl.DataFrame]) -> tuple[int, pl.DataFrame, list[Download]]:
        model, rows = task
        return model, rows, write_downloads(rows, rooms[model], site.messages, folder / f"model-{model}")

    with (
        site.progress("Writing the downloads", len(rooms), "model") as advance,
        closing(ahead(write, enumerate(starmap(table.of, enumerate(texts))))) as written,
    ):
        for model, rows, files in written:
            models.append((listed_failures(site, model, rows), files))
            advance(1)
    return items, models


def _read(site: ReportPart, records: Records, failures: list[np.ndarray]) -> Iterator[pl.DataFrame]:
    """Hands the explorer the text of its rows, and gives that of each model's `failures`, null if private."""
    columns = [*site.text.columns, *site.text.extra_columns]
    of_explorer, of_downloads = np.zeros((2, site.report.verdicts["row"].to_numpy().max() + 1), dtype=bool)
    of_explorer[records.rows], of_downloads[np.concatenate(failures)] = True, True
    rows = np.flatnonzero((of_explorer | of_downloads) & bool(columns))
    pieces = [site.text.read([], columns).clear(1)]
    with (
        site.progress("Reading responses", len(rows), "row") as advance,
        closing(site.text.batches(rows, columns)) as batches,
    ):
        for batch in batches:
            keys = batch["row"].to_numpy()
            records.add(batch.filter(of_explorer[keys]))
            pieces.append(detached(batch.filter(of_downloads[keys])))
            advance(batch.height)
    text = pl.concat(pieces, rechunk=True)
    positions = np.zeros(len(of_downloads), dtype=np.uint32)  # the first row is of nulls
    positions[text["row"][1:].to_numpy()] = np.arange(1, text.height)
    return (text[positions[of_model]] for of_model in failures)
