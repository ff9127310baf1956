"""The prompt and expected answer of items, read from one attempt at each."""

from collections.abc import Iterator

import polars as pl

from sitegen.analysis.arrays import Flags
from sitegen.render.report_part import ReportPart

PARTS = ("prompt", "expected")


def read_questions(site: ReportPart, wanted: Flags) -> Iterator[pl.DataFrame]:
    """Batches with `item` and the two texts, null where blank, and any `pictures`. No item is in two."""
    image = ["image"] if "image" in site.text.columns else []
    leading = "prompt" if image else next((part for part in PARTS if part in site.text.columns), None)
    if not leading:
        return
    missing = wanted & site.text.items
    verdicts = site.report.verdicts.select("row", "item")
    # The first attempts mostly stand in one file. The other files are read only for what those lack.
    for only_first, needed in dict.fromkeys([(True, leading), (False, leading), (False, "expected")]):
        if not missing.any():
            return
        rows = verdicts.filter(missing[verdicts["item"].to_numpy()])
        rows = (rows[rows["item"].arg_unique()] if only_first else rows).sort("row")
        for batch in site.text.batches(rows["row"], [*PARTS, *image]):
            found = batch.select(
                rows["item"].gather(rows["row"].search_sorted(batch["row"])),
                *(pl.when(pl.col(part).str.contains(r"\S")).then(part) for part in PARTS),
                *image,
            )
            found = site.gallery.added_to(found.filter(missing[found["item"].to_numpy()]))
            found = found.drop_nulls(needed).unique("item", keep="first", maintain_order=True)
            missing[found["item"].to_numpy()] = False
            yield found
