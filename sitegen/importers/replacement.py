"""Which stored rows new runs replace: those of the same model at the same benchmark."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from sitegen.config import Erratum
from sitegen.config.models import MODEL_TABLE
from sitegen.errors import SitegenError, counted, did_you_mean, listed, quoted
from sitegen.importers.benchmarks import benchmark_names
from sitegen.importers.recognise import DATA_SUFFIXES
from sitegen.results.columns import RawTable
from sitegen.results.metadata import FileFacts
from sitegen.results.source import Source
from sitegen.results.write import copy_rows, write_results
from sitegen.support.notices import Notice

_KEYS = dict.fromkeys(("model", "item_id", "benchmark"), pl.String)


class Replacement:
    def __init__(
        self, new: Sequence[Source], stored: Sequence[Source], owners: Mapping[str, str], split_by: str
    ) -> None:
        """`owners` has the model of each alias."""
        self._owners, self._split_by = owners, split_by
        self._trials = {key for source in new for key in source.facts().trials or ()}
        self._new = pl.concat([pl.DataFrame(schema=_KEYS), *map(self._keys, new)])
        # Where either side names no benchmark, all of the model's rows are meant.
        runs, model = self._new.select("model", "benchmark").unique(), pl.col("model")
        whole = runs.filter(pl.col("benchmark").is_null())["model"]
        self._goes = model.is_in(runs["model"].implode()) & (
            pl.col("benchmark").is_null()
            | model.is_in(whole.implode())
            | pl.struct(runs.columns).is_in(runs.to_struct().implode())
        )
        files = [self._keys(source).with_columns(file=pl.lit(str(source.origins[0]))) for source in stored]
        rows = pl.concat([pl.DataFrame(schema=_KEYS | {"file": pl.String}), *files])
        self._stored = rows.with_columns(goes=self._goes)

    def _keys(self, source: Source) -> pl.DataFrame:
        with source.reading():
            table = RawTable(source.name, source.scan())
            keys = table.cells.select("model", benchmark=benchmark_names(source, self._split_by)).collect()
            model, item = (table.typed(name, name).cast(pl.String) for name in ("model", "item_id"))
        return keys.select(model.replace(self._owners), item, "benchmark")

    def remains(self, files: Mapping[Path, Source], scratch: Path) -> dict[Path, Source | None]:
        """Each stored file that loses rows, with its other rows if it has any."""
        counts = self._stored.group_by("file").agg(pl.col("goes").sum(), pl.len()).filter(pl.col("goes") > 0)
        remains: dict[Path, Source | None] = {}
        for number, (name, going, rows) in enumerate(counts.sort("file").rows()):
            file, rest = files[Path(name)], scratch / f"rest-{number}.parquet"
            remains[Path(name)] = self._other_rows(file, going, rest) if going < rows else None
        return remains

    def _other_rows(self, file: Source, going: int, path: Path) -> Source:
        is_plain = {"model", "item_id"} <= {*file.scan().collect_schema()}
        if not is_plain or (goes := self._keys(file).select(self._goes).to_series()).sum() != going:
            raise SitegenError(
                "also holds rows that are to stay, and is not in sitegen's columns. Nothing was stored.",
                fix="Move it out of the results, and add it with `sitegen import`. Then replace the run.",
                file=file.name,
            )
        stays = ~pl.row_index().is_in(goes.arg_true().implode())
        if file.written_by_sitegen():
            table = file.scan().filter(stays)
            models = set(table.select(pl.col("model").unique()).collect()["model"])
            write_results(table, path, self._facts_of(models, file.facts()))
        else:
            copy_rows(file, stays, path)
        return replace(file, data=path, partitions={})

    def _facts_of(self, models: set[str], facts: FileFacts) -> FileFacts:
        """An old run's settings would be published as the new one's."""
        competitors = {
            model: {name: settings for name, settings in runs.items() if name in models}
            for model, runs in (facts.competitors or {}).items()
        }
        return replace(
            facts,
            run_settings={model: stated for model, stated in facts.run_settings.items() if model in models},
            competitors={model: runs for model, runs in competitors.items() if runs} or None,
            trials={key: marks for key, marks in (facts.trials or {}).items() if key not in self._trials}
            or None,
        )

    def notices(self, found: Sequence[Path], errata: Sequence[Erratum]) -> Iterator[Notice]:
        """`found` are all the files in the results folder."""
        if unread := [path for path in found if path.suffix in DATA_SUFFIXES and path.name != MODEL_TABLE]:
            yield Notice(f"Only Parquet is replaced, and not {listed(unread, 3)}.", warning=True)
        binding = [erratum for erratum in errata if not erratum.answers]  # the others lapse by themselves
        for model in self._new["model"].unique().sort():
            stored = self._stored.filter(model=model)
            gone, kept = stored.filter("goes"), stored.filter(~pl.col("goes"))
            said = f"Removed {_rows(gone)} of {quoted(model)}"
            said += f", and kept {_rows(kept)}." if len(kept) else "."
            hint = "" if len(stored) else did_you_mean(model, self._stored["model"].unique().sort())
            yield Notice(f"{said} {hint}".strip())
            lost = gone.join(self._new.filter(model=model), "item_id", "anti")["item_id"].unique().sort()
            if len(lost):
                said = f"The new run of {quoted(model)} lacks {counted(len(lost), 'item')} of the old one"
                yield Notice(f"{said}: {listed(lost, 3)}.", warning=True)
            about = {e.item_id for e in binding if self._owners.get(e.model or "", e.model) == model}
            if stale := sorted(about.intersection(gone["item_id"])):
                said = f"Errata about the old run of {quoted(model)} would apply to the new one"
                yield Notice(f"{said}: {listed(stale, 3)}. Check them, or remove them.", warning=True)


def _rows(rows: pl.DataFrame) -> str:
    names = rows["benchmark"].drop_nulls().unique().sort()
    return counted(len(rows), "stored row") + (f" ({listed(names)})" if len(names) else "")
