"""Which rows are finished. This is decided here alone, before retries, reruns and errata."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.config import Config
from sitegen.errors import listed, quoted
from sitegen.results import error_text
from sitegen.results.columns import as_text
from sitegen.results.finish_reasons import STANDARD, STOP, UNFINISHED, folded, is_plain, usual_name
from sitegen.results.messages import turns_of
from sitegen.results.schema import EMPTY_RESPONSE, GRADER_ERROR, REQUEST_ERROR, normal_stops
from sitegen.results.text import TextStore, is_filled
from sitegen.support.notices import Notice
from sitegen.support.progress import Advance

_PASSED, _FAILED = pl.col("passed").fill_null(False), ~pl.col("passed").fill_null(True)
_Outage = pl.Enum([GRADER_ERROR, REQUEST_ERROR, EMPTY_RESPONSE])
_FLAGS = ("answered", "recorded", "error", "grader_error", "acted")


def with_finished(
    table: pl.DataFrame, origins: pl.DataFrame, text: TextStore, config: Config, advance: Advance
) -> tuple[pl.DataFrame, list[Notice], npt.NDArray[np.uint32]]:
    """Both tables are in the order of the keys, and `origins` has `file`, `from_log`, `family` and `private`.

    The reasons are rewritten to say what was decided, so that the verdicts rebuild without text or settings,
    and so that none holds private text or an error's. Last comes the size of each response, seen on the way.
    """
    rows = table.select(pl.col("^(row|model|passed|finish_reason|failure_mode)$")).hstack(origins)
    signs, response_bytes = _read_signs(rows, text, advance)
    rows = rows.hstack(signs)
    stated, counted = pl.col("finish_reason"), config.count_as_unfinished
    has_blanks = "response" in text.columns and not signs["answered"].all()
    empty = stated.is_null() & _is_empty(rows) if "empty" in counted and has_blanks else False
    outage = (
        pl.when(_FAILED, "grader_error")
        .then(pl.lit(GRADER_ERROR, _Outage))
        .when("error", "request_error" in counted)
        .then(pl.lit(REQUEST_ERROR, _Outage))
        .when(empty)
        .then(pl.lit(EMPTY_RESPONSE, _Outage))
    )
    rows = rows.select("passed", "private", stated=stated, outage=outage)

    cases = rows.group_by("stated", "outage", "private").agg(passes=_PASSED.any())
    passed_under = {
        folded(reason) for reason in cases.filter("passes", pl.col("outage").is_null())["stated"].drop_nulls()
    }
    stops = normal_stops(config.finished_reasons)
    reasons, guessed = [], set[str]()
    for given, found, hidden, _ in cases.rows():
        reason = given and _reason(given, stops, passed_under, private=hidden)
        reasons.append(found if found and (not reason or reason in stops) else reason)
        if reasons[-1] == STOP and not usual_name(given) and folded(given) not in map(folded, stops):
            guessed.add(quoted(given) if is_plain(given) and not hidden else "one that is not shown")
    cases = cases.with_columns(
        finish_reason=pl.Series(reasons, dtype=table["finish_reason"].dtype),
        stopped=pl.Series([not reason or reason in stops for reason in reasons]),
    )
    rows = rows.join(cases, on=["stated", "outage", "private"], nulls_equal=True, maintain_order="left")
    table = table.with_columns(rows["finish_reason"], finished=rows["stopped"] & rows["passed"].is_not_null())
    named = listed(sorted(guessed), 8, str)
    said = f"Unknown finish reasons, read as normal stops since attempts passed: {named}."
    return table, [Notice(said)] if guessed else [], response_bytes


def _reason(given: str, stops: frozenset[str], passed_under: set[str], *, private: bool) -> str:
    if folded(given) in map(folded, stops):
        return given if given in STANDARD else STOP
    name = usual_name(given) or (STOP if folded(given) in passed_under else UNFINISHED)
    return given if name != STOP and (given in STANDARD or (is_plain(given) and not private)) else name


def _is_empty(rows: pl.DataFrame) -> pl.Expr:
    """A blank says something only where the model has responses in the family, on most of its passes."""
    answered, from_log = pl.col("answered"), pl.col("from_log")
    usual = answered.any() & (2 * (answered & _PASSED).sum() >= _PASSED.sum())
    # A log's reader leaves out a response that it cannot show, and labels a model that handed in nothing.
    recorded = pl.col("recorded") | (~from_log & answered.any().over("file", "model"))
    labelled = from_log & pl.col("failure_mode").is_not_null() if "failure_mode" in rows else pl.lit(False)
    return _FAILED & ~answered & ~pl.col("acted") & recorded & ~labelled & usual.over("model", "family")


def _read_signs(
    rows: pl.DataFrame, text: TextStore, advance: Advance
) -> tuple[pl.DataFrame, npt.NDArray[np.uint32]]:
    """Of the long texts, only the response is read for every row."""
    flags = {name: np.zeros(rows.height, dtype=np.bool_) for name in _FLAGS}
    suspects, sizes = np.zeros(rows.height, dtype=np.bool_), np.zeros(rows.height, dtype=np.uint32)
    response = pl.col("response")
    for batch in text.batches(rows["row"], ["response"]) if "response" in text.columns else ():
        at = batch["row"].to_numpy()
        flags["answered"][at], flags["recorded"][at], suspects[at], sizes[at] = batch.select(
            answered=is_filled(response),
            recorded=response.is_not_null(),
            suspect=error_text.starts_like_error(response),
            size=response.str.len_bytes().fill_null(0),
        )
        advance(batch.height)
    blank = np.flatnonzero(~flags["answered"])
    for batch in text.batches(blank, ["answer"]) if "answer" in text.columns else ():
        suspects[batch["row"].to_numpy()] = batch.select(error_text.starts_like_error(pl.col("answer")))[:, 0]
    for batch in text.batches(blank, ["messages"]) if "messages" in text.columns else ():
        acted = [any(turn.by_model and turn.calls for turn in turns_of(cell)) for cell in batch["messages"]]
        flags["acted"][batch["row"].to_numpy()] = acted
    for batch in text.batches(np.flatnonzero(suspects), ["response", "answer", "expected", "prompt"]):
        at = batch["row"].to_numpy()
        said = pl.when(pl.Series(flags["answered"][at])).then(response).otherwise("answer")
        # A pass may be the very message that the prompt asked for.
        asked = pl.concat_str("expected", pl.when(rows["passed"][at]).then("prompt"), ignore_nulls=True)
        flags["error"][at] = batch.select(error_text.is_provider_error(said, asked))[:, 0]
    columns = [name for name in text.extra_columns if error_text.may_flag_errors(name)]
    for batch in text.batches(rows["row"], columns) if columns else ():
        at = batch["row"].to_numpy()
        answered = pl.lit(pl.Series(flags["answered"][at])) if flags["answered"].any() else None
        for name in columns:
            lost = batch.select(error_text.lost_to_error(name, as_text(name, batch[name].dtype), answered))
            flags["grader_error" if error_text.is_of_grader(name) else "error"][at] |= lost[:, 0].to_numpy()
    return pl.DataFrame(flags), sizes


def unfinished_notices(table: pl.DataFrame, config: Config) -> Iterator[Notice]:
    unfinished = table["finish_reason"].filter(~table["finished"]).cast(pl.String)
    stopped = unfinished.is_in(sorted(normal_stops(config.finished_reasons))).fill_null(True)
    ranked = (
        unfinished.filter(~stopped).value_counts().sort("count", "finish_reason", descending=[True, False])
    )
    if ranked.height:
        met = listed((f"{quoted(reason)} {count:,}" for reason, count in ranked.rows()), 8, str)
        yield Notice(f"Unfinished rows, which are neither passes nor failures, by finish_reason: {met}.")
    if unknown := [reason for reason in ranked["finish_reason"] if usual_name(reason) in (None, UNFINISHED)]:
        yield Notice(
            f"Unknown finish reasons, read as unfinished since no attempt passed: {listed(unknown, 8)}. "
            "If one is a normal stop, list it under finished_reasons."
        )
    if ungraded := stopped.sum():
        yield Notice(f"Rows with no verdict, which count as unfinished: {ungraded:,}.")
