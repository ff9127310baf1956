"""From tables in their authors' columns to rows in ours, whatever kind of file they came in."""

import re
import shlex
from collections.abc import Sequence
from typing import cast

import polars as pl

from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers.tables.computed import columns_in
from sitegen.importers.tables.conversations import read_conversations
from sitegen.importers.tables.doubts import check_verdicts, named_as_total, refuse_totals
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.names import FULL_MARKS_NAMES, fold, meaning
from sitegen.importers.tables.pictures import take_pictures
from sitegen.importers.tables.questions import add_options, ids_are_questions, tell_items_apart
from sitegen.importers.tables.together import settle_columns
from sitegen.importers.to_results import Rows, count_crashes, keep, keep_in_place
from sitegen.results.columns import RawTable, as_long_text, with_small_columns
from sitegen.results.error_text import holds_errors, lost_to_error, may_flag_errors, tells_of_error
from sitegen.results.grading import Metric, lower_is_better
from sitegen.results.metadata import Choice, FileFacts, Subject
from sitegen.results.schema import COLUMNS, SMALL_COLUMNS

_A_RATE = re.compile(r"pass(@|at)|rate|percent|pct|%|acc")
_STATED: dict[str, Subject] = {
    "passed": "passed_column",
    "score": "score_column",
    "family": "family",
    "passed_lenient": "passed_lenient_column",
}


def convert_tables(layouts: Sequence[Layout]) -> None:
    for benchmark in dict.fromkeys(layout.job.benchmark for layout in layouts):
        group = [layout for layout in layouts if layout.job.benchmark == benchmark]
        sources, start = group[0].job.sources, len(group[0].job.sources)
        settle_columns(group)
        for layout in group:
            with layout.reading():
                _convert(layout)
        if not all(layout.has_verdicts for layout in group):  # a total gets no verdict but by its score
            refuse_totals(sources[start:])


def _convert(layout: Layout) -> None:
    job, name = layout.job, layout.table.name
    check_verdicts(layout)
    renamed = {ours: theirs for ours, theirs in layout.shared.items() if fold(theirs) != fold(ours)}
    if renamed:
        said = ", ".join(f"{quoted(theirs)} as {ours}" for ours, theirs in renamed.items())
        layout.note(f"read {said}. --column OURS=THEIRS changes that.")
    ids = {layout.shared["item_id"], *columns_in(job.settings.compute.get("item_id", ""))}
    by_question = any(ids_are_questions(layout.table, name) for name in ids & {*layout.table.columns})
    add_options(layout)
    pictured = take_pictures(layout)
    from_messages = read_conversations(layout) or None
    if layout.by_model:
        _lengthen(layout)
    # Each of these rewrites the table only if it finds something to do.
    metric = _metric(layout)
    _read_errors(layout)
    tell_items_apart(layout, by_question=by_question)
    if layout.file and _is_as_stored(layout):
        keep_in_place(layout.file, job)
        return
    stated = {choice.setting for choice in layout.choices}
    columns = (Choice(_STATED[ours], theirs) for ours, theirs in renamed.items() if ours in _STATED)
    facts = FileFacts(
        ids_are_questions=by_question or None, columns=renamed or None, from_messages=from_messages
    )
    facts = facts.choosing(*layout.choices, *(choice for choice in columns if choice.setting not in stated))
    others = (column for column in layout.unused if column not in (*COLUMNS, *pictured))
    carried = [_lost_rows(layout, other).alias(other) if holds_errors(other) else other for other in others]
    table = in_our_columns(layout.table, layout.shared, carried)
    keep(Rows(table, name, layout.origins, facts, {"passed": ("score", metric)} if metric else {}), job)


def _is_as_stored(layout: Layout) -> bool:
    job, ours = layout.job, {name: name for name in layout.table.columns if name in COLUMNS}
    to_split = job.split_by and not job.benchmark
    to_change = job.settings.model or job.settings.prefix_ids or job.items or to_split
    return layout.shared == ours and not to_change and not count_crashes(layout.table.cells)


def in_our_columns(table: RawTable, names: dict[str, str], carried: Sequence[str | pl.Expr]) -> pl.LazyFrame:
    small = pl.DataFrame([table.typed(names[ours], ours) for ours in SMALL_COLUMNS if ours in names])
    schema = table.cells.collect_schema()
    long = {ours: as_long_text(name, schema[name], ours) for ours, name in names.items() if ours not in small}
    if "response" in names and table.blanks_are_empty:
        # A blank is an empty response, unless all of a model's are blank: then they were not recorded.
        model = table.text(names["model"]) if "model" in names else pl.lit("")
        answered = table.cells.drop_nulls(names["response"]).select(model.unique()).collect().to_series()
        empty = pl.when(model.is_in(answered.implode())).then(pl.lit(""))
        long["response"] = long["response"].fill_null(empty)
    return with_small_columns(table.cells.select(*carried, **long), small)


def _lengthen(layout: Layout) -> None:
    """A row for each cell of a wide table that is not blank."""
    table, parts = layout.table, []
    summary = named_as_total(layout.text("item_id"))
    if table.holds(summary.last()):
        raise table.refuse(summary, "the last row looks like a total", "Remove it, or rename the item.")
    maxima = layout.unused_named(FULL_MARKS_NAMES)
    listing = "--column model=A,B,C lists the models' columns."
    for model, names in layout.by_model.items():
        attempted = table.placed.filter(pl.any_horizontal(table.text(name) != "" for name in names.values()))
        try:
            rows = in_our_columns(table.with_cells(attempted), layout.shared | names, maxima)
        except SitegenError as error:
            raise layout.refusal(error.cause, f"Correct those cells. {listing}") from error
        parts.append(rows.with_columns(model=pl.lit(model)))
    left_out = f" The columns {listed(layout.unused, 10)} are left out." if layout.unused else ""
    layout.note(f"read as a wide table of the models {listed(layout.by_model, 10)}.{left_out} {listing}")
    layout.rewrite(pl.concat(parts, how="diagonal"))
    layout.shared = {name: name for name in layout.table.columns if name in COLUMNS}


def _metric(layout: Layout) -> Metric | None:
    """What the table is graded by, unless it has its verdicts."""
    if layout.has_verdicts:
        return None
    name = layout.shared["score"]
    if lower_is_better(name):
        layout.choices.append(Choice("metric", f"{name} ≤ {layout.job.threshold:g}"))
        return Metric(name, falling=True)
    scores = layout.table.typed(name, "score")
    right_or_wrong = meaning(name, ["passed"]) and 0.0 in scores
    called = _as_shares(layout, name)
    if called == name and layout.job.threshold == 1 and not (layout.by_model or layout.job.benchmark):
        _refuse_percentages(layout, name, scores)
    return Metric(called, penalties=not right_or_wrong)


def _refuse_percentages(layout: Layout, name: str, scores: pl.Series) -> None:
    """A threshold would make 90% a failure, and could reverse the order."""
    plain = not {"lists", "computed"} & {choice.setting for choice in layout.choices if name in choice.value}
    highest, mean = cast(float, scores.max() or 0), cast(float, scores.mean())
    if plain and (1 if _A_RATE.search(fold(name)) else 10) < highest <= 100 and not (scores < 0).any():
        column = name.replace('"', '""')
        option = shlex.quote(f'score=CAST("{column}" AS DOUBLE) / 100')
        raise layout.refusal(
            f"{quoted(name)} has scores up to {highest:g} that average {mean:.4g}, "
            "so it needs a pass threshold or another scale.",
            f"If they are percentages, pass --compute {option}, and their mean ranks the models. "
            "If they are marks, give the lowest that passes with --pass-threshold.",
        )


def _as_shares(layout: Layout, score: str) -> str:
    """3 of 3 and 3 of 10 are not one score. Returns what to call the scores."""
    table, job = layout.table, layout.job
    if not (name := next(iter(layout.unused_named(FULL_MARKS_NAMES)), None)):
        return score
    maxima = layout.column(table.text(name).cast(pl.Float64, strict=False))
    if maxima.drop_nulls().n_unique() < 2:
        return score
    scores = table.typed(score, "score")
    fits = (maxima > 0) & (scores >= 0) & (scores <= maxima)
    if job.threshold > 1 or not (fits.fill_null(False) | scores.is_null()).all():
        said = f"{quoted(name)} differs from row to row, but the threshold meets the scores as they stand."
        layout.warn(f"{said} Give each as a share of its maximum, with a --pass-threshold of at most 1.")
        return score
    layout.note(f"each score is read as a share of its row's {quoted(name)}.")
    layout.replace("score", scores / maxima)
    layout.choices.append(Choice("score_column", f"{score} / {name}"))
    return f"{score} / {name}"


def _read_errors(layout: Layout) -> None:
    table = layout.table
    if may_flag_errors(name := layout.shared.get("finish_reason", "")):
        layout.replace("finish_reason", pl.when(tells_of_error(name, table.text(name))).then(pl.lit("error")))
    graded = layout.text("passed" if "passed" in layout.shared else "score") != ""
    for name in filter(may_flag_errors, layout.unused) if "finish_reason" not in layout.shared else ():
        counted = tells_of_error(name, table.text(name)) & ~_lost_rows(layout, name) & graded
        if count := layout.column(counted.sum()).item():
            said = f"{count:,} of the rows tell of an error under {quoted(name)} that may be the model's"
            fix = f"If the request or the grader failed there, pass --column finish_reason={name}."
            layout.guess("errors", name, f"{said}, and their verdicts count. {fix}")


def _lost_rows(layout: Layout, name: str) -> pl.Expr:
    """Whether an error in this column leaves each row unfinished. Its text can hold keys and paths."""
    answered = layout.text("response").str.contains(r"\S").fill_null(False)
    return lost_to_error(name, layout.table.text(name), answered if "response" in layout.shared else None)
