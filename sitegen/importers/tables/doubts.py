"""Cells that look like verdicts and may be something else: each is refused, or is a guess that is told."""

import re
from collections.abc import Sequence

import polars as pl

from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers.tables.contents import counts, holds_verdicts
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.names import (
    GRADES,
    REQUEST_STATUS_NAMES,
    SUMMARY_NAMES,
    VAGUE_VERDICT_NAMES,
    fold,
    meaning,
)
from sitegen.results import cells
from sitegen.results.columns import RawTable
from sitegen.results.error_text import holds_errors
from sitegen.results.source import Source

# Any flag or class can be written so, while `pass` and `wrong` say that they are verdicts.
_FLAG = re.compile(r"[\d.,%]+|true|false|t|f|yes|no|y|n|是|否")
_LIKE_A_MODEL = re.compile(r"[^\W\d].*[\d/-]|gpt|claude|gemini|llama|qwen|mistral|deepseek|model|模型", re.I)
_WEAK_NAMES = VAGUE_VERDICT_NAMES | REQUEST_STATUS_NAMES
_FEWEST_OTHERS = 5  # fewer scores can add up to another by chance
_MOST_ROWS = 1_048_576  # totals come from spreadsheets, and none has more


def check_verdicts(layout: Layout) -> None:
    """The author's word and our own name are never doubted."""
    if layout.by_model and not layout.is_asked("model"):
        _check_models(layout)
    elif not layout.is_asked("passed") and fold(layout.shared.get("passed", "passed")) != "passed":
        _check_column(layout, layout.shared["passed"])
    if not any(map(holds_errors, layout.table.columns)) and _only_passes_and_blanks(layout):
        said = "has passes and cells without a verdict, but no failure. Those cells are not counted."
        layout.warn(f"{said} If they are the failures, write 0 in them.")


def _check_models(layout: Layout) -> None:
    option = f"--column {quoted('model=' + ','.join(layout.by_model), 400)}"
    bare = [model for model, columns in layout.by_model.items() if list(columns.values()) == [model]]
    _refuse_answers(layout, bare, option)
    unlike = [name for name in bare if not _LIKE_A_MODEL.search(name) and _holds_flags(layout.table, name)]
    if unlike:
        said = f"the columns {listed(unlike)} are taken for models, though they could be flags or measures."
        layout.guess("model_columns", ", ".join(unlike), f"{said} List the models' columns, as in {option}.")


def _check_column(layout: Layout, chosen: str) -> None:
    """`success` may mean that the request went through, and `correct` may hold the key."""
    table, name = layout.table, fold(chosen)
    verdicts = table.typed(chosen, "passed")
    if name in VAGUE_VERDICT_NAMES and not {"response", "answer"} & layout.shared.keys():
        _refuse_answers(layout, [chosen], f"--column {quoted(f'passed={chosen}')}")
    rivals = [other for other in table.columns if other != chosen and meaning(other, GRADES)]
    for rival in (other for other in rivals if name in _WEAK_NAMES or fold(other) not in _WEAK_NAMES):
        if holds_verdicts(table, rival) and (table.typed(rival, "passed") != verdicts).any():
            cause = f"{quoted(chosen)} and {quoted(rival)} disagree, and either could be the verdict."
            raise layout.refusal(cause, "Choose one with --column passed=NAME.")
    if name in VAGUE_VERDICT_NAMES and _holds_flags(table, chosen):
        doubt = "it could hold the model's answers"
    elif name in REQUEST_STATUS_NAMES and verdicts.all():
        doubt = "it is true in every row, and could say that the request went through"
    elif _ignores_answers(layout):
        doubt = "it is the same for opposite answers to an item, and could be the key"
    else:
        return
    said = f"{quoted(chosen)} is read as the verdict, but {doubt}. --column passed=NAME chooses."
    layout.guess("passed_column", chosen, said)


def _ignores_answers(layout: Layout) -> bool:
    """Of a yes and a no to one question, only one is right."""
    given = "answer" if "answer" in layout.shared else "response"
    if "expected" in layout.shared or not holds_verdicts(layout.table, layout.shared.get(given)):
        return False
    answers = layout.text(given).str.to_lowercase().drop_nulls().n_unique()
    items = layout.table.cells.group_by(layout.text("item_id"))
    counted = items.agg(layout.text("passed").n_unique(), answers=answers).collect()
    return counted.filter(pl.col("answers") > 1)["passed"].max() == 1


def _refuse_answers(layout: Layout, names: list[str], option: str) -> None:
    """Beside a key of yes and no, a column of the same words may hold the model's answers, ungraded."""
    table, key = layout.table, layout.shared.get("expected", "")
    if not names or not holds_verdicts(table, key):
        return
    if len(words := _words(table, key)) > 1 and all(_words(table, name) <= words for name in names):
        raise layout.refusal(
            f"the key {quoted(key)} holds {listed(sorted(words))}, and so do the cells of "
            f"{listed(names)}, which could be answers or verdicts.",
            f"If they say whether the model was right, pass {option}. If they are its "
            "answers, replace each with whether it equals the key.",
        )


def _only_passes_and_blanks(layout: Layout) -> bool:
    """People who mark by hand often leave a failure blank."""
    groups = layout.by_model.values() or [layout.shared]
    if any("finish_reason" in columns for columns in groups):
        return False
    names = [columns.get("passed") or columns["score"] for columns in groups]
    marks = layout.table.cells.select(pl.col(names).unique().head(100).implode()).collect().row(0)
    try:
        return {cells.score(mark) for column in marks for mark in column} == {1.0, None}
    except ValueError:  # refused later, with its place
        return False


def _holds_flags(table: RawTable, name: str) -> bool:
    return all(map(_FLAG.fullmatch, _words(table, name)))


def _words(table: RawTable, name: str) -> set[str]:
    return {cells.keyword(cell) for cell in counts(table, name) if not cells.is_missing(cell)}


def named_as_total(ids: pl.Expr) -> pl.Expr:
    return ids.str.to_lowercase().str.strip_chars(":： ").is_in(SUMMARY_NAMES)


def refuse_totals(sources: Sequence[Source]) -> None:
    """A row of totals or averages is known by its arithmetic, in any language or place.

    The converted tables of one benchmark are taken together, since a summary may be a file of its own.
    """
    rows = pl.concat(_scores(source.scan()).with_columns(file=at) for at, source in enumerate(sources))
    partial, count = rows.select((~pl.col("score").is_in([0.0, 1.0])).any(), pl.len()).collect().row(0)
    if not partial or count > _MOST_ROWS:
        return
    score, named = pl.col("score"), pl.col("named")

    def of_the_others(term: pl.Expr) -> pl.Expr:
        counted = pl.when(named).then(0).otherwise(term.cast(pl.Float64))
        return counted.sum().over("model") - counted

    total, others = of_the_others(score), of_the_others(pl.lit(1))
    rounding = pl.when(score > 1).then(0.0501).otherwise(0.00501)
    found = rows.drop_nulls("score").with_columns(named=named_as_total(pl.col("item_id"))).collect()
    is_sum, is_mean = (score - total).abs() <= rounding, (score - total / others).abs() <= rounding
    found = found.with_columns(is_sum=is_sum, is_mean=is_mean)
    suspects = found.filter(pl.col("is_sum") | pl.col("is_mean"), ~score.is_in([0.0, 1.0]))["item_id"]
    found = found.with_columns(
        enough=of_the_others(score != 0) >= _FEWEST_OTHERS, others_whole=of_the_others(score % 1 != 0) == 0
    ).filter(pl.col("item_id").is_in(suspects.implode()))
    # Among many partial scores one may lie at the mean, and a pass equals the mean of other passes.
    sums, means = pl.col("is_sum").all(), pl.col("is_mean").all()
    telling = score.filter(~score.is_in([0.0, 1.0])).n_unique()
    lone_mean = means & pl.col("others_whole").all() & (score % 1 != 0).any()
    by_name = named.all() & (telling > 0) & (sums | means)
    beyond_chance = pl.col("enough").any() & (telling > 1) & (sums | lone_mean)
    totals = found.group_by("item_id").agg("file", is_total=by_name | beyond_chance).filter("is_total")
    if totals.height:
        item, files, _ = totals.sort("item_id").row(0)
        raise SitegenError(
            f"the item {quoted(item)} looks like a total: it has the sum or the mean of each model's others.",
            fix="Remove its rows, or move a file of summaries out of the results.",
            file=listed(sorted({sources[number].name for number in files}), 3, str),
        )


def _scores(scan: pl.LazyFrame) -> pl.LazyFrame:
    names = [name for name in ("score", "passed") if name in scan.collect_schema()]
    grades = [pl.col(name).cast(pl.Float64, strict=False) for name in names]
    return scan.select(pl.col("model", "item_id").cast(pl.String), score=pl.coalesce(grades))
