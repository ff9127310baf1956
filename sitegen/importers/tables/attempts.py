"""Tables whose row holds several attempts: as a list of verdicts or scores, or as `correct` of `count`."""

from typing import Any

import polars as pl

from sitegen.errors import listed, quoted
from sitegen.importers.tables.contents import counts, readable_share
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.names import (
    CONTENT,
    GRADES,
    KEY_OR_ANSWER,
    OF_AN_ITEM,
    candidates,
    find,
    fold,
    meaning,
)
from sitegen.results import cells
from sitegen.results.columns import RawTable, with_small_columns
from sitegen.results.messages import turns_of
from sitegen.results.metadata import Choice
from sitegen.support import limits

_SHARED = (*OF_AN_ITEM, "item_id", "model", "phase")  # by all the attempts of a row
_OF_ONE_ATTEMPT = (
    *("passed", "passed_lenient", "score", "attempt", "phase", "finish_reason"),
    *("response", "answer", "reason", "highlight", "messages", "cost", "tokens", "seconds"),
)
_COUNTED_PASSES = ("n_correct", "num_correct", "correct_count", "n_passed", "num_passed", "pass_count")
_SHARES = ("pass@1", "pass_at_1", "pass_rate", "accuracy", "acc")
_PASSES = (*_COUNTED_PASSES, "passes", "successes", "correct", "passed", *_SHARES)
_TRIES = ("attempts", "samples", "trials", "tries", "runs", "rollouts", "generations", "repeats")
_ATTEMPTS = ("count", *(prefix + noun for noun in _TRIES for prefix in ("", "n_", "num_", "total_")))
_PERHAPS_ATTEMPTS = ("n", "k", "total")  # or the tests of one attempt


def spread_attempts(layout: Layout) -> None:
    """Gives each attempt a row."""
    table = layout.table
    asked = {ours: find(theirs, table.columns) for ours, theirs in layout.job.asked.items()}
    graded = asked.get("passed") or asked.get("score") or _usual_lists(layout)
    if graded and (grades := _lists(layout, graded)) is not None:
        _spread_lists(layout, grades, asked)
    elif tally := _find_tally(layout):
        _spread_tally(layout, *tally)


def holds_lists(table: RawTable, name: str) -> bool:
    return table.holds(table.text(name).str.starts_with("[") & table.text(name).str.ends_with("]"))


def _spread_lists(layout: Layout, grades: pl.Series, asked: dict[str, str | None]) -> None:
    """Lists of the same length go with the verdicts, unless they are the item's."""
    table, graded = layout.table, grades.name
    lengths = grades.list.len().fill_null(0)
    limits.refuse_past(limits.MAX_ROWS, int(lengths.sum()), "attempts", f"Check {quoted(graded)}.")
    spread, left_out, stated = {graded: grades}, [], {theirs: ours for ours, theirs in asked.items()}
    for name in table.columns:
        ours = stated.get(name) or meaning(name, (*_SHARED, *_OF_ONE_ATTEMPT))
        if name == graded or ours in _SHARED or CONTENT.fullmatch(fold(name)):
            continue
        beside = _lists(layout, name)
        if beside is not None and (beside.list.len() == lengths).all():
            spread[name] = beside
        # A lone `answer` is the key. It is unknown which attempt any other lone cell is of.
        elif ours and lengths.max() != 1 and (name in stated or fold(name) not in KEY_OR_ANSWER):
            left_out.append(name)
    layout.note(f"each list in {quoted(graded)} is read as that many attempts.")
    if left_out:
        layout.warn(f"left out {listed(left_out)}, which do not give a value for each attempt.")

    sizes = lengths.clip(1)  # a row without grades is an ungraded attempt
    blank = pl.lit(None, pl.String)
    lists = pl.DataFrame(spread).select(
        pl.when(pl.col(name).list.len() > 0).then(name).otherwise(blank.repeat_by(sizes)) for name in spread
    )
    if not (asked.get("attempt") or candidates("attempt", table.columns)):
        lists = lists.with_columns(attempt=pl.int_ranges(sizes))
    rows = with_small_columns(table.placed.drop(left_out), lists).explode(lists.columns)
    rows = rows.with_columns(blank.alias(name) for name in left_out if name in stated)  # options seek them
    layout.rewrite(rows if candidates("phase", table.columns) else rows.with_columns(phase=pl.lit("main")))
    layout.choices.append(Choice("lists", graded))


def _usual_lists(layout: Layout) -> str | None:
    """The column of lists, unless one that goes before it has a grade for the whole row."""
    table = layout.table
    names = [name for ours in GRADES if not layout.is_asked(ours) for name in candidates(ours, table.columns)]
    if not (found := next((name for name in names if holds_lists(table, name)), None)):
        return None
    before = names[: names.index(found)]
    return None if any(readable_share(counts(table, name), cells.score) for name in before) else found


def _lists(layout: Layout, name: str) -> pl.Series | None:
    """None if no cell is a list. Any other cell counts as a list of one."""
    if not holds_lists(layout.table, name):
        return None
    written = layout.column(layout.table.text(name))
    distinct = written.drop_nulls().unique()
    parsed = list(map(_parsed, distinct))
    if all(found is None for found in parsed):
        return None
    lists = [[cell] if found is None else found for cell, found in zip(distinct, parsed, strict=True)]
    places = written.replace_strict(distinct, range(len(distinct)), default=None, return_dtype=pl.UInt32)
    return pl.Series(name, lists, pl.List(pl.String)).gather(places)


def _parsed(cell: str) -> list[str | None] | None:
    """A conversation is one value, however many turns it has."""
    found = written_list(cell)
    return None if found is None or turns_of(found) else list(map(cells.text, found))


def written_list(cell: str) -> list[Any] | None:
    found = cells.structure(cell) if cell.lstrip().startswith("[") else None
    return found if isinstance(found, list) else None


def _find_tally(layout: Layout) -> tuple[str, str] | None:
    """The columns of passes and of attempts, if the table has both and the first are no plain verdicts."""
    table, asked = layout.table, layout.job.asked
    passes = _first(table, (asked["passed"],) if asked.get("passed") else _PASSES)
    attempts = _first(table, (*_ATTEMPTS, *_PERHAPS_ATTEMPTS))
    if not (passes and attempts) or asked.get("score"):
        return None
    numbers = table.cells.select(table.text(passes), table.text(attempts))
    right, tried = numbers.cast(pl.Float64, strict=False).collect()
    if find(passes, _SHARES):
        if right.is_in([0.0, 1.0]).all() or layout.job.threshold != 1 or candidates("passed", table.columns):
            return None
        right = _counted(right, tried)
    if not (right.count() and tried.count() and ((right >= 0) & (right % 1 == 0) & (right <= tried)).all()):
        return None
    if (right > 1).any() or find(passes, (*_COUNTED_PASSES, *_SHARES)):
        return passes, attempts
    if not asked.get("passed") and find(attempts, _ATTEMPTS) and (tried > 1).any():
        said = f"{quoted(passes)} is only ever 0 or 1, so it is read as the verdict of one attempt."
        fix = f"If it counts the passes among {quoted(attempts)}, name it n_correct."
        layout.warn(f"{said} {fix} Otherwise pass --column passed={passes}.")
    return None


def _spread_tally(layout: Layout, passes: str, attempts: str) -> None:
    """A response or a cost is left out, as it is unknown which attempt it is of."""
    table = layout.table
    right, tried = table.typed(passes, "score"), table.typed(attempts, "attempt")
    right = _counted(right, tried) if find(passes, _SHARES) else right
    limits.refuse_past(limits.MAX_ROWS, int(tried.sum()), "attempts", f"Check {quoted(attempts)}.")
    left_out = {passes, attempts, *(name for name in table.columns if meaning(name, _OF_ONE_ATTEMPT))}
    verdicts = pl.DataFrame({"passed": right.set(tried == 0, None), "attempt": tried.fill_null(1).clip(1)})
    rows = with_small_columns(table.placed.drop(left_out), verdicts)
    rows = rows.with_columns(attempt=pl.int_ranges("attempt"), phase=pl.lit("main")).explode("attempt")
    rows = rows.with_columns(passed=pl.col("attempt") < pl.col("passed"))
    # An option still has to find its column.
    layout.rewrite(rows.rename({"passed": passes}) if layout.is_asked("passed") else rows)
    guessed = fold(attempts) in _PERHAPS_ATTEMPTS
    said = f"each row is read as {quoted(attempts)} attempts, of which {quoted(passes)} passed."
    advice = " If they count tests, name them tests_hidden and tests_hidden_passed, and add a column passed."
    layout.note(said + (advice if guessed else ""), warning=guessed)
    layout.choices.append(Choice("counts", f"{passes} / {attempts}", guessed))


def _counted(shares: pl.Series, tried: pl.Series) -> pl.Series:
    """The passes that a share stands for, if it is a whole number of them but for rounding."""
    right = shares * tried
    return right.round() if ((right - right.round()).abs() <= 0.005 * tried + 1e-9).all() else right


def _first(table: RawTable, names: tuple[str, ...]) -> str | None:
    folded = {fold(column): column for column in table.columns}
    return next(filter(None, map(folded.get, map(fold, names))), None)
