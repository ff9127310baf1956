"""Whether a field with a usual name is a family or a level. That shows only when all runs are read."""

from collections.abc import Sequence

import polars as pl

from sitegen.errors import SitegenError, quoted
from sitegen.importers.harnesses.placing import FIELD_FAMILY, NO_FIELD
from sitegen.importers.harnesses.run import Run, by_task
from sitegen.importers.job import Job
from sitegen.importers.tables.contents import groups_items
from sitegen.results.metadata import Choice


def settle_families(runs: Sequence[Run], job: Job) -> None:
    for group in by_task(runs):
        tables = [run.table.select("item_id", FIELD_FAMILY, "family", "level") for run in group]
        places = pl.concat(tables).unique().collect()
        has_family = _fits(group, "family", places.select("item_id", value=FIELD_FAMILY).drop_nulls(), job)
        has_level = _fits(group, "level", places.select("item_id", value="level").drop_nulls(), job)
        # An item has one family, though a row may lack the field, or two files may name their suite apart.
        best = [FIELD_FAMILY, "family"] if has_family else ["family"]
        named = places.group_by("item_id").agg(family=pl.coalesce(pl.col(name).min() for name in best))
        family = pl.col("item_id").replace_strict(named["item_id"], named["family"])
        for run in group:
            unwanted = job.settings.family_field == NO_FIELD
            run.revise(family=pl.lit(run.task or None, pl.String) if unwanted else family)
            if not has_level:
                run.revise(level=pl.lit(None, pl.Int64))
    _keep_stored_places(runs, job)


def _fits(group: Sequence[Run], column: str, places: pl.DataFrame, job: Job) -> bool:
    """`places` has the field's value for each item."""
    if places.is_empty():
        return False
    run = next(run for run in group if column in run.fields.used)
    field, flag = quoted(run.fields.used[column]), f"--{column}-field"
    places = places.unique()
    torn = places.filter(pl.col("item_id").is_duplicated())["item_id"].min()
    if run.fields.asked[column] and torn is not None:
        cause = f"{field} has several values for item {quoted(torn)}, so it cannot be the item's {column}."
        raise SitegenError(cause, fix=f"Choose another field, or give {flag} {NO_FIELD}.", file=run.file)
    if run.fields.asked[column]:
        return True
    if any(run.fields.is_unreadable(column) for run in group):
        return False
    if torn is not None:
        job.note(run.subject, f"{field} is not taken for the {column}, as it differs between an item's rows.")
        return False
    if column == "family" and not groups_items(places["value"]):
        job.note(run.subject, f"{field} does not group the items, so it is no family. {flag} makes it one.")
        return False
    name = run.fields.used[column]
    # One family for all items shapes no figure.
    guessed = column == "family" != name and places["value"].n_unique() > 1
    others = f"{flag} confirms that, chooses another, or {NO_FIELD}."
    job.note(run.subject, f"the field {field} is taken for the {column}. {others}", warning=guessed)
    for member in group if guessed else ():
        member.choices.append(Choice("family", name, guessed))
    return True


def _keep_stored_places(runs: Sequence[Run], job: Job) -> None:
    """An item has one family and level, so what was stored outranks a guess from fewer or other rows."""
    for column, asked in (("family", job.settings.family_field), ("level", job.settings.level_field)):
        for harness in () if asked else {run.harness for run in runs}:
            stored = job.stored_rows(harness, column).drop_nulls().unique("item_id").collect()
            place = pl.col("item_id").replace_strict(*stored.get_columns(), default=pl.col(column))
            for run in runs:
                if run.harness == harness and stored.height:
                    run.revise(**{column: place})
