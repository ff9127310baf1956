"""What only all the tables of a benchmark show, since each may hold just one model."""

from collections.abc import Sequence

import polars as pl

from sitegen.errors import listed, quoted
from sitegen.importers.files.file import File, name_text
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.mapping import could_be_family
from sitegen.importers.tables.names import KEY_OR_ANSWER, candidates, fold
from sitegen.results.schema import COLUMNS

_FAILURES_READ = 200


def settle_columns(layouts: Sequence[Layout]) -> None:
    long = [layout for layout in layouts if not layout.by_model]
    if unnamed := [layout for layout in long if "model" not in layout.shared]:
        for layout, model in zip(unnamed, _model_names(unnamed), strict=True):
            layout.rewrite(layout.table.cells.with_columns(model=pl.lit(model)))
            layout.shared["model"] = "model"
    grouped = [layout for layout in long if _is_guess(layout, "family")]
    if grouped and not _are_families(grouped):
        for layout in grouped:
            del layout.shared["family"]
    if vague := list(filter(_may_hold_the_key, long)):
        _settle_answers(vague)


def _model_names(layouts: Sequence[Layout]) -> list[str]:
    """Several tables without a model column are a file for each model, or a folder for each."""
    if layouts[0].job.settings.model:
        return ["(unnamed)"] * len(layouts)
    files = [File(path, path) for layout in layouts for path in layout.origins]
    # A folder such as attempt=2 is a column: it names no model, and the files' names repeat under it.
    stems, keys = [file.stem for file in files], tuple(f"{name}=" for name in (*COLUMNS, "benchmark"))
    columns = [tuple(part for part in file.folder.parts if part.startswith(keys)) for file in files]
    plain = ([part for part in file.folder.parts if not part.startswith(keys)] for file in files)
    apart = len(set(stems)) > 1 and len(set(zip(stems, columns, strict=True))) == len(files)
    names = stems if apart else [name_text(parts[-1]) for parts in plain]
    if len(set(names)) < 2 or len(files) < len(layouts):
        fix = "Name the model with --model NAME, or its column with --column model=COLUMN."
        if len({file.path for file in files}) < len(files):
            fix += " With a sheet for each model, run `sitegen import --sheet NAME --model NAME` on each."
        raise layouts[0].refusal("has no model column.", fix)
    said = f"no model column, so the names of the {'files' if apart else 'folders'} are taken for models"
    for layout in layouts:
        layout.note(f"{said}: {listed(sorted(set(names)))}. --column model=COLUMN or --model changes that.")
    return names


def _is_guess(layout: Layout, ours: str) -> bool:
    return fold(layout.shared.get(ours, ours)) != fold(ours) and not layout.is_asked(ours)


def _are_families(layouts: Sequence[Layout]) -> bool:
    columns = ("model", "item_id", "family")
    rows = pl.concat(layout.table.cells.select(map(layout.text, columns)) for layout in layouts)
    # One `benchmark` throughout is the name of the whole, unless ids are to be prefixed with it.
    whole = all(fold(layout.shared["family"]) == "benchmark" for layout in layouts)
    if whole and not layouts[0].job.settings.prefix_ids and len(rows.select("family").unique().collect()) < 2:
        return False
    return len(layouts) == 1 or could_be_family(rows)


def _may_hold_the_key(layout: Layout) -> bool:
    stated = "expected" in layout.shared or layout.is_asked("expected") or layout.is_asked("answer")
    return not stated and fold(layout.shared.get("answer", "")) in KEY_OR_ANSWER


def _settle_answers(layouts: Sequence[Layout]) -> None:
    """A key is the same for a pass and a failure, and the models' answers are not."""
    answers = [_answers(layout) for layout in layouts]
    graded = pl.concat(answers).drop_nulls("grade")
    items = graded.group_by("item_id", "family").agg(pl.col("answer", "grade").n_unique() > 1)
    varied, mixed = pl.col("answer"), pl.col("grade")
    for_key = items.select((~varied & mixed).sum().cast(pl.Int64) - varied.sum()).item()
    for layout, rows in zip(layouts, answers, strict=True):
        if for_key > 0 or (for_key == 0 and _looks_like_key(layout, rows["grade"])):
            layout.shared["expected"] = layout.shared.pop("answer")


def _answers(layout: Layout) -> pl.DataFrame:
    table, shared = layout.table, layout.shared
    graded_by = "passed" if "passed" in shared else "score"
    of_the_file = layout.job.settings.prefix_ids and "family" not in shared
    family = pl.lit(table.name) if of_the_file else layout.text("family")
    with layout.reading():
        rows = table.cells.select(layout.text("answer").hash(), family=family.hash()).collect()
    return rows.with_columns(
        table.typed(shared["item_id"], "item_id").hash(),
        grade=table.typed(shared[graded_by], graded_by).cast(pl.Float64),
    )


def _looks_like_key(layout: Layout, grades: pl.Series) -> bool:
    """Where comparing the models does not tell: what was extracted from a failed response stands in it."""
    name, table = layout.shared["answer"], layout.table
    if candidates("answer", [other for other in table.columns if other != name]):
        return True
    is_key = False
    if "response" in layout.shared:
        failures = pl.row_index().is_in((grades < 1).arg_true().head(_FAILURES_READ).implode())
        found = layout.text("response").str.contains(layout.text("answer"), literal=True)
        is_key = table.with_cells(table.cells.filter(failures)).holds(found.mean() <= 0.5)
    layout.warn(
        f"{quoted(name)} is read as {'the key' if is_key else 'what the model said'}, but no row shows which "
        f"it is. Pass --column expected={name} for the key, or --column answer={name} for the model's."
    )
    return is_key
