"""Whether a column named `answer` holds the key or what the model said. A mistake makes a false card."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from sitegen.errors import quoted
from sitegen.importers.job import Job
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.names import candidates


def settle_answers(layouts: Sequence[tuple[Layout, Job]]) -> None:
    """A benchmark's tables are taken together, since each may hold only one model."""
    by_benchmark = defaultdict(list)
    for layout, job in layouts:
        if layout.vague_answer:
            by_benchmark[job.benchmark].append((layout, job))
    for group in by_benchmark.values():
        items = (
            pl.concat(_answers(layout, job) for layout, job in group)
            .drop_nulls("grade")
            .group_by("item", "family")
            .agg(pl.col("answer", "grade").n_unique() > 1)
        )
        # A key is the same for a pass and a failure, and the models' answers are not.
        varied, mixed = pl.col("answer"), pl.col("grade")
        for_key = items.select((~varied & mixed).sum().cast(pl.Int64) - varied.sum()).item()
        for layout, job in group:
            if for_key > 0 or (for_key == 0 and _guessed_as_key(layout, job)):
                layout.shared["expected"] = layout.shared.pop("answer")


def _answers(layout: Layout, job: Job) -> pl.DataFrame:
    table, shared = layout.table, layout.shared
    graded_by = "passed" if "passed" in shared else "score"
    of_the_file = pl.lit(table.name if job.settings.prefix_ids else "")
    return (
        table.cells.select(
            answer=table.text(shared["answer"]).hash(),
            family=table.text(shared["family"]) if "family" in shared else of_the_file,
        )
        .collect()
        .with_columns(
            item=table.typed(shared["item_id"], "item_id"),
            grade=table.typed(shared[graded_by], graded_by).cast(pl.Float64),
        )
    )


def _guessed_as_key(layout: Layout, job: Job) -> bool:
    """Where the rows do not tell, as those of one model cannot, the other columns are all there is."""
    name = layout.shared["answer"]
    if candidates("answer", [own for own in layout.table.columns if own != name]):
        return True
    is_key = "response" in layout.shared
    job.warn(
        layout.table.name,
        f"{quoted(name)} is read as {'the key' if is_key else 'what the model said'}, but no row shows which "
        f"it is. Pass --column expected={name} for the key, or --column answer={name} for the model's.",
    )
    return is_key
