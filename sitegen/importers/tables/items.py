"""The table of items that --items names, and joining it to results by id."""

from pathlib import Path

import polars as pl

from sitegen.errors import SitegenError, listed
from sitegen.importers.files.file import File
from sitegen.importers.job import Job
from sitegen.importers.recognise import look_into, tables_in
from sitegen.importers.tables.convert import in_our_columns
from sitegen.importers.tables.json_records import find_records, read_json_table
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.mapping import first_fit, take_asked
from sitegen.importers.tables.names import KEY_OR_ANSWER, OF_AN_ITEM, candidates, find, fold, meaning
from sitegen.importers.tables.pictures import take_pictures
from sitegen.importers.tables.questions import add_options
from sitegen.importers.tables.raw import NotResults
from sitegen.results.columns import RawTable
from sitegen.results.discover import parquet_source
from sitegen.results.schema import COLUMNS
from sitegen.support.notices import Notice

# A card shows what the model was asked and graded by, so the results' own text comes first.
_OF_THE_RUN = ("prompt", "expected", "image")
_KEY, _JOINED = "sitegen.key", "sitegen.item."
_NO_IDS = "Give it a column of ids, or name that with --column item_id=NAME."


class ItemTable:
    def __init__(self, path: Path, job: Job) -> None:
        if not path.is_file():
            raise SitegenError("is not a file.", fix="Check the path of --items, or of items.", file=path)
        table = _table(File(path, path, job.settings.encoding), job)
        _map_columns(layout := Layout(table, job, [path]))
        said = ", ".join(f"{name!r} as {column}" for column, name in layout.shared.items())
        job.note(path, f"describes the items: read {said}. --column OURS=THEIRS changes that.")
        add_options(layout)
        take_pictures(layout)
        wanted = (find(name, table.columns) for name in (*job.config.publish_columns, job.split_by))
        carried = [name for name in dict.fromkeys(wanted) if name and name not in COLUMNS]
        ours = in_our_columns(layout.table, layout.shared, carried).collect()
        theirs = table.cells.select(table.text(name).alias(name) for name in table.text_columns).collect()
        distinct = ours.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        self.path = path
        self.ours = ours = ours.filter(distinct)  # a row per item, in our columns and types
        self.theirs = theirs.filter(distinct)  # the same rows as they were written, for expressions
        self.matched: bool | None = None  # None until it is joined to anything
        restart = "family" in ours and ours["item_id"].is_duplicated().any()
        self.by_family = job.settings.prefix_ids and restart
        keys = ours.select(["item_id", "family"] if self.by_family else "item_id")
        if len(repeated := ours["item_id"].filter(keys.is_duplicated()).unique(maintain_order=True)):
            fix = "Keep one row for each item. If ids restart in each family, pass --prefix-ids."
            raise layout.refusal(f"has different rows for the same id: {listed(repeated)}.", fix)

    def cells(self, name: str, ids: pl.Series) -> pl.Series:
        """One of its own columns, for these ids."""
        known, once = self.ours["item_id"], self.ours["item_id"].is_unique()
        return ids.replace_strict(known.filter(once), self.theirs[name].filter(once), default=None)

    def joined(self, table: pl.LazyFrame) -> tuple[pl.LazyFrame, list[Notice]]:
        names = table.collect_schema()
        key = pl.col("item_id").cast(pl.String)
        if self.by_family:
            key = pl.format("{}/{}", "family" if "family" in names else pl.lit(""), key)
        known = self.ours.select(key)
        ids = table.select(key.unique(maintain_order=True)).collect().to_series()
        absent = ids.filter(~ids.is_in(known.to_series().implode()).fill_null(False))
        self.matched = self.matched or len(absent) < len(ids)
        added = self.ours.drop("item_id")
        items = added.select(pl.all().name.prefix(_JOINED)).with_columns(known.to_series().alias(_KEY))
        table = table.with_columns(key.alias(_KEY)).join(items.lazy(), _KEY, "left", maintain_order="left")
        for name, kind in added.schema.items():
            stated = name in names and (name != "image" or names[name] == kind)  # and is no container's
            cells = [pl.col(_JOINED + name), *([pl.col(name).cast(kind)] if stated else [])]
            table = table.with_columns(pl.coalesce(cells[::-1] if name in _OF_THE_RUN else cells).alias(name))
        said = f"{self.path} has no row for {len(absent):,} of the {len(ids):,} items: {listed(absent, 3)}."
        return table.drop(items.columns), [Notice(said, warning=True)] if len(absent) else []

    def refuse_if_unmatched(self) -> None:
        if self.matched is False:
            raise SitegenError(
                f"has none of the results' ids. Its own are {listed(self.ours['item_id'], 3)}.",
                fix="Write the ids alike, or choose their column with --column item_id=NAME.",
                file=self.path,
            )


def _table(file: File, job: Job) -> RawTable:
    if file.is_parquet:
        with (source := parquet_source(file.path, file.path)).reading():
            return RawTable(str(file), source.scan().collect().lazy())
    job = job.with_settings(rows=None, sheet=None, compute={})  # those are for the results
    outline, fault = look_into(file)
    if fault:
        raise fault
    try:
        tables, _ = tables_in(file, outline, job)
    except NotResults:
        places = [found.path for found in find_records(file)[:1] if found.path] if outline is not None else []
        tables = [read_json_table(file, outline or {}, job.with_settings(rows=place)) for place in places]
    if len(tables) > 1:
        raise SitegenError("has several sheets with ids.", fix="Save the items as CSV.", file=file)
    if not tables:
        raise SitegenError("has no column for item_id.", fix=_NO_IDS, file=file)
    return tables[0]


def _map_columns(layout: Layout) -> None:
    names, shared = layout.table.columns, layout.shared
    for ours in ("item_id", *OF_AN_ITEM):
        if ours not in layout.job.settings.compute:
            take_asked(layout, ours)
        usual = candidates(ours, names)
        if ours == "item_id":  # the results may have another name for it
            usual = sorted([*usual, *{"key1"} & {*names}], key=lambda name: bool(meaning(name, ["prompt"])))
        elif ours == "expected":  # no model has answered here
            usual += [name for name in names if fold(name) in KEY_OR_ANSWER]
        is_open = ours not in shared and (ours == "item_id" or not layout.is_asked(ours))
        if is_open and (theirs := first_fit(layout, ours, usual)):
            shared[ours] = theirs
        if "item_id" not in shared:
            raise layout.refusal(f"has no column for item_id. Its columns are {listed(names, 20)}.", _NO_IDS)
