"""Keeping keys, stack traces and graders' errors out of a site, whichever source they came from.

A question or an answer may rightly be about a stack trace or show a made-up key, so it loses only what is
unmistakable. What a grader or a harness wrote loses whatever looks like one.
"""

import re
from dataclasses import replace
from functools import cache

import polars as pl

from sitegen.errors import SitegenError
from sitegen.results.table import Results

REMOVED = "[removed]"

_KEY = (
    r"(?-u:\b)(?:sk-[A-Za-z0-9_-]*[A-Za-z0-9]{20}[A-Za-z0-9_-]*|AIza[A-Za-z0-9_-]{35}|AKIA[A-Z0-9]{16}"
    r"|(?:hf_|gsk_|xai-|pplx-|ghp_|gho_|github_pat_)[A-Za-z0-9_]{30,})"
)
# Keys are ASCII. A run of any letters would be slow to compile, and take the Chinese after a key with it.
_LIKE_A_KEY = (
    r"(?-u:\b)(?:sk-[[:word:]*-]{8,}|Bearer [[:word:].~+/=*-]{8,}"
    r"""|(?i:api[_-]?key|(?:access|auth)[_-]?token)\\?["']?\s*[=:]\s*\\?["']?[[:word:].~+/=*-]{8,})"""
    r"|://[^\s/@:]+:[^\s/@]+@|[?&](?:key|token)=[[:word:].-]{8,}"
)
# Python's, then those of JavaScript and Java. Of a trace or an error, all that follows its start goes.
_STACK_TRACE = (
    r'(?s)(?:(?i:Traceback \(most recent call last\))|File \\?"[^"\n]+", line \d+'
    r"|(?:\n|\\n)\s+at [^\n]*\.\w+:\d+).*"
)
_SERVICE_ERROR = (
    r"(?is)(?:[a-z.]*(?:api|authentication|rate ?limit|bad ?request|connection|server|status|http"
    r"|grader|grading|judge|scorer)[ _]?(?:error|exception|failed)[:(]|error code: \d{3}).*"
)
# A harness's own crash, stored in the place of a response: a model does not know the machine's paths.
_CRASH = r'(?s)^\s*Traceback \(most recent call last\):\s+File "(?:/|[A-Za-z]:\\).*'

_OF_THE_ITEM = ("prompt", "expected", "trap_answer", "highlight")
_OF_THE_MODEL = ("response", "answer", "reasoning")
_WHOLE_COLUMN = re.compile(
    r"(.*[_. ])?(errors?|exception|traceback|stack_?trace|stderr|api_?key|authorization)(_?(message|msg))?",
    re.IGNORECASE,
)


def redacted(text: pl.DataFrame) -> pl.DataFrame:
    return text.with_columns(_cleaned(column) for column in text if column.dtype in (pl.String, pl.List(str)))


def with_redacted_labels(results: Results) -> Results:
    """The same for the short texts that travel with the verdicts."""
    refuse_keys_in_names([*results.models, *results.items["family"].unique()])
    verdicts = results.verdicts
    for column in verdicts.select(pl.col(pl.Categorical)):
        labels = column.unique().drop_nulls().cast(pl.String)
        if len(spoilt := labels.filter(labels != _cleaned(labels))):
            errors = column.cast(pl.String).replace(dict.fromkeys(spoilt, "error"))
            verdicts = verdicts.with_columns(errors.cast(column.dtype))
    cleaned = cache(lambda name, value: _cleaned(pl.Series(name, [value]))[0])  # models share most settings
    run_settings = {
        model: {name: cleaned(name, value) for name, value in settings.items()}
        for model, settings in results.run_settings.items()
    }
    return replace(results, verdicts=verdicts, run_settings=run_settings)


def refuse_keys_in_names(names: list[str]) -> None:
    if pl.Series(names).str.contains(_KEY).any():
        raise SitegenError(
            "the name of a model, a family or a benchmark holds what looks like an API key, and names are "
            "published.",
            fix="Rename it in the results. --model does so for one model's files.",
        )


def _cleaned(column: pl.Series) -> pl.Series:
    if column.name in _OF_THE_ITEM:
        patterns = [_KEY]
    elif column.name in _OF_THE_MODEL:
        patterns = [_CRASH, _KEY]
    elif _WHOLE_COLUMN.fullmatch(column.name):
        patterns = [r"(?s).+"]
    else:
        patterns = [_SERVICE_ERROR, _STACK_TRACE, _KEY, _LIKE_A_KEY]
    for pattern in patterns:
        if column.dtype != pl.String:
            column = column.list.eval(pl.element().str.replace_all(pattern, REMOVED))
        elif column.str.contains(pattern).any():  # which spares the copy
            column = column.str.replace_all(pattern, REMOVED)
    return column
