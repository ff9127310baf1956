"""Keeping keys, stack traces, errors and quotes of private prompts out of a site.

A question or an answer may rightly be about a stack trace or show a made-up key, so it loses only what is
unmistakable. What a grader or a harness wrote loses whatever looks like one.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from typing import Any

import polars as pl

from sitegen.errors import SitegenError
from sitegen.results import error_text, finish_reasons
from sitegen.results.error_text import is_provider_error, starts_like_error
from sitegen.results.messages import Call, Turn, as_json, opening, turns_of
from sitegen.results.secrets import CREDENTIALS, KEY, LIKE_A_KEY
from sitegen.results.table import Results
from sitegen.results.text import Keys
from sitegen.support.notices import Notice

REMOVED = "[removed]"
ERROR_REMOVED = "[error message removed]"
HIDDEN = "[…]"

_OF_THE_ITEM = ("prompt", "expected", "trap_answer", "highlight")
_OF_THE_MODEL = ("response", "answer", "reasoning")
_WHOLE_COLUMN = re.compile(rf"(?i)(.*[_. ])?({error_text.ERROR_DETAILS}|{CREDENTIALS})(_?(message|msg))?")
_ANY_KEY = f"{KEY}|{LIKE_A_KEY}"
_BOUNDARY = r"(?-u:\b)"
_WORD = r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+"
_PASSAGE = 5  # words in a row; fewer may be the same by chance
_SHORTEST_PROMPT = 2  # words, of one that is quoted whole


def redacted(text: pl.DataFrame) -> pl.DataFrame:
    """`text` has `expected`, which says whether an error may be the answer."""
    if "messages" in text.columns:
        cleaned = redacted(text.drop("messages"))
        return cleaned.with_columns(_conversations(text["messages"], text["expected"]))[text.columns]
    for column in text.select(pl.col(pl.String).exclude(_OF_THE_ITEM)):
        if len(errors := _errors(column, text["expected"])):
            text = without_errors(text, errors, [column.name])
    return text.with_columns(_cleaned(column) for column in text if column.dtype in (pl.String, pl.List(str)))


def without_errors(text: pl.DataFrame, at: pl.Series, columns: Sequence[str]) -> pl.DataFrame:
    """Any part of an error can be a key, an account or an address, so all of its text goes."""
    is_error = pl.int_range(pl.len(), dtype=pl.UInt32).is_in(at.implode())
    if "response" in columns:  # a mark quotes it, and any turn may have the error
        text = text.with_columns(pl.when(~is_error).then(pl.col("^(highlight|messages)$")))
    return text.with_columns(
        pl.when(is_error, pl.col(name) != "").then(pl.lit(ERROR_REMOVED)).otherwise(name).alias(name)
        for name in columns
        if name in text.columns
    )


def _conversations(messages: pl.Series, keys: pl.Series) -> pl.Series:
    """Text by text, since a pattern could run over the quotes of JSON. What is no conversation goes."""
    if not messages.count():
        return messages
    conversations = list(map(turns_of, messages))
    written, others = [], []
    for turns, key in zip(conversations, keys, strict=True):
        asking = len(opening(turns))
        for at, turn in enumerate(turns):
            said = ["", "", ""]  # as a response, as a prompt, and as a tool's output
            sets_task = at < asking and turn.role in ("user", "assistant")
            said[0 if turn.by_model else 1 if sets_task else 2] = turn.content
            written.append((said[0], said[1], turn.reasoning, key))
            others += [said[2], turn.role, turn.call_id, turn.name, *chain.from_iterable(turn.calls)]
    schema = dict.fromkeys(("response", "prompt", "reasoning", "expected"), pl.String)
    shown = redacted(pl.DataFrame(written, schema, orient="row")).iter_rows()
    # A tool's error or stack trace is what the model had to deal with, so only keys go.
    for at in pl.Series(others, dtype=pl.String).str.contains(_ANY_KEY.replace(_BOUNDARY, "")).arg_true():
        others[at] = _without_keys(others[at])
    safe = iter(others)

    def cleaned(turn: Turn) -> Turn:
        response, prompt, reasoning, _ = next(shown)
        output, role, call_id, name = islice(safe, 4)
        calls = tuple(Call(*islice(safe, 3)) for _ in turn.calls)
        return Turn(role, response or prompt or output, reasoning, calls, call_id, name, turn.given)

    stored = [as_json(list(map(cleaned, turns))) for turns in conversations]
    return pl.Series(messages.name, stored, pl.String)


def _without_keys(text: str) -> str:
    """Arguments and outputs are often JSON themselves, and stay so."""
    key = re.compile(_ANY_KEY.replace(_BOUNDARY, r"\b").replace("[:word:]", r"\w"), re.ASCII)

    def cleaned(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {key.sub(REMOVED, name): cleaned(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [cleaned(inner) for inner in value]
        if (found := key.search(f"{name}={value}")) and found.start() < len(name):
            return REMOVED
        return key.sub(REMOVED, value) if isinstance(value, str) else value

    try:
        written = json.loads(text)
        return text if (safe := cleaned(written)) == written else json.dumps(safe, ensure_ascii=False)
    except (ValueError, RecursionError):
        return key.sub(REMOVED, text)


def _errors(texts: pl.Series, keys: pl.Series) -> pl.Series:
    """Their positions."""
    said, table = pl.col("said"), pl.DataFrame({"said": texts, "key": keys}).with_row_index()
    if (alike := table.filter(starts_like_error(said))).height:
        alike = alike.filter(is_provider_error(said, pl.lit("")))
        is_error = is_provider_error(said, pl.col("key")) & ~said.str.starts_with("AssertionError")
        alike = alike.filter(is_error | said.str.contains(f"{error_text.OF_A_REAL_REQUEST}|{LIKE_A_KEY}"))
    return alike["index"]


def with_redacted_labels(results: Results) -> Results:
    """The same for the short texts that travel with the verdicts."""
    refuse_keys_in_names([*results.models, *results.items["family"].unique()])
    verdicts = results.verdicts
    if results.has("failure_mode"):
        modes = verdicts["failure_mode"].cast(pl.String)
        labels, public = modes.unique().drop_nulls(), results.public_items.gather(verdicts["item"])
        shown, hidden = (modes.replace(labels, public_modes(labels, private=flag)) for flag in (False, True))
        verdicts = verdicts.with_columns(shown.zip_with(public, hidden).cast(verdicts["failure_mode"].dtype))
    cleaned = cache(public_setting)  # models share most settings
    run_settings = {
        model: {name: cleaned(name, value) for name, value in settings.items()}
        for model, settings in results.run_settings.items()
    }
    return replace(results, verdicts=verdicts, run_settings=run_settings)


def public_modes(labels: pl.Series, *, private: bool) -> pl.Series:
    """A label of a few words stays. A longer one may be an error, or quote a private item."""
    label = pl.lit(labels)
    is_phrase = ~pl.Series(map(finish_reasons.is_plain, labels), dtype=pl.Boolean)
    is_error = (is_provider_error(label, pl.lit("")) & is_phrase) | (labels != _cleaned(labels))
    shown = pl.when(is_error).then(pl.lit("error")).when(is_phrase & private).then(pl.lit("other"))
    return pl.select(shown.otherwise(label)).to_series()


def public_setting(name: str, value: str) -> str:
    return str(_cleaned(pl.Series(name, [value]))[0])


def refuse_keys_in_names(names: list[str]) -> None:
    if pl.Series(names).str.contains(KEY).any():
        cause = "the published name of a model, a family or a benchmark holds what looks like an API key."
        raise SitegenError(cause, fix="Rename it in the results. --model does so for one model's files.")


def _cleaned(column: pl.Series) -> pl.Series:
    if column.name in _OF_THE_ITEM:
        patterns = [KEY]
    elif column.name in _OF_THE_MODEL:
        patterns = [error_text.CRASH, error_text.BROKEN_OFF, KEY]
        if len(at := column.str.contains(error_text.OPENS_WITH_TROUBLE).arg_true()):
            column = column.clone().scatter(at, column[at].str.replace_all(LIKE_A_KEY, REMOVED))
    elif _WHOLE_COLUMN.fullmatch(column.name):
        patterns = [r"(?s).+"]
    else:
        patterns = [error_text.SERVICE_ERROR, error_text.STACK_TRACE, KEY, LIKE_A_KEY]
    for pattern in patterns:
        if column.dtype != pl.String:
            column = column.list.eval(pl.element().str.replace_all(pattern, REMOVED))
        elif column.str.contains(pattern).any():  # which spares the copy
            column = column.str.replace_all(pattern, REMOVED)
    return column


def with_private_reasons(results: Results, private: Keys) -> Results:
    """Errata's reasons are published. The `private` rows include those of the items that were dropped."""
    if not (len(private) and results.errata and results.has("prompt")):
        return results
    said = [applied.erratum.reason for applied in results.errata]
    reasons = {text for reason in said for text in ([reason] if isinstance(reason, str) else reason.values())}
    passages = {passage for reason in reasons for passage, _ in _passages(reason)}
    long = [passage for passage in passages if len(passage.split()) == _PASSAGE]
    quoted: set[str] = set()
    for batch in results.text.as_stored().batches(private, ["prompt"]):
        words = batch["prompt"].unique().drop_nulls().str.to_lowercase().str.extract_all(_WORD)
        prompts = " " + words.list.join(" ") + " "
        quoted.update(prompts.filter(prompts.is_in(list(passages))))
        if long:
            found = pl.first().str.extract_many(long, overlapping=True)
            quoted.update(prompts.to_frame().select(found).to_series().explode().drop_nulls())
    if not quoted:
        return results

    def hide(reason: str) -> str:
        hidden = {at for passage, span in _passages(reason) if passage in quoted for at in span}
        kept = (at for at in range(len(reason)) if not {at - 1, at} <= hidden)
        return "".join(HIDDEN if at in hidden else reason[at] for at in kept)

    notice = Notice(f"The reasons of errata quote private prompts, and the site has {HIDDEN} there.")
    return replace(results.rewording_errata(hide, {}), notices=(*results.notices, notice))


def _passages(reason: str) -> Iterator[tuple[str, range]]:
    """Each short run of words, in lower case and between spaces, with the characters that it covers."""
    words = list(re.finditer(_WORD, reason))
    for length in range(_SHORTEST_PROMPT, _PASSAGE + 1):
        for start in range(len(words) - length + 1):
            run = words[start : start + length]
            yield f" {' '.join(word[0].lower() for word in run)} ", range(run[0].start(), run[-1].end())
