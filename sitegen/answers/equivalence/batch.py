"""Judging a whole frame of failures."""

import polars as pl

from sitegen.answers.attempt_text import HIGHLIGHTED
from sitegen.answers.equivalence.prefilter import may_hold_key, plainly_different
from sitegen.answers.equivalence.rules import answer_form, is_key, response_form
from sitegen.answers.equivalence.statements import CONTEXT_CHARACTERS, DECLARES
from sitegen.answers.equivalence.values import GROWTH
from sitegen.config.suspect_rules import FORMS
from sitegen.results.text import detached
from sitegen.support.progress import Advance

Form = pl.Enum(FORMS)

TAIL_CHARACTERS = 4000
"""How much of a response's end is read: enough for a grid of forty rows and columns."""

CASE = ("expected", "text", "form", "off")
"""`form` is null for an extracted answer, and else names the reading. `off` lists rules, between spaces."""

_LONGEST_KEY = 50_000
_LONGEST_CHANCE_MATCH = 3  # characters
_LONGEST_OPENING = 40  # characters of markup before a value
_FIRST_LINE = r"\A(.+?)[ \t]*(?:\n\s*\n\S|<\||\n.*(?:\S \S+ \S|\w: |\p{Han}{4}))"
_DECLARED = r"\A(.+?)(?:\}[$.]*\s|\.\s|。|\n|</answer>|<\|)\s*\S"
_SECOND_THOUGHTS = (
    r"\A.*(?:\n\s*.{0,80})?(?i-u:\b(?:wait|but|however|actually|instead|mistake|(?:in|not )correct|let me)\b)"
    r"|\A.*(?:\n\s*.{0,40})?(?:但|不对|等等)"
)


def is_comparable() -> pl.Expr:
    """Of `with_replies`: there is a key, something to compare with it, and a rule left on."""
    said = pl.any_horizontal(pl.col("answer", "response").is_not_null(), "cut_off")
    all_off = pl.col("off").str.count_matches("|".join(FORMS)) >= len(FORMS)
    return pl.col("expected").str.len_bytes().is_between(1, _LONGEST_KEY) & said & ~all_off


def readings(failures: pl.DataFrame) -> pl.DataFrame:
    """`with_replies`, as a row for each text that may be a failure's answer, with `text` and `form`."""
    answer, reply = pl.col("answer"), pl.col("text")
    extracted = failures.filter(answer.is_not_null()).with_columns(text=answer, form=pl.lit(None, pl.String))
    # A grader that takes the first match may have taken it from the reasoning.
    from_reply = (answer.str.len_chars() > _LONGEST_CHANCE_MATCH) & reply.str.contains(answer, literal=True)
    replied = failures.filter(answer.is_null() | pl.col("reasoned")).with_columns(
        text=pl.col("response").str.tail(TAIL_CHARACTERS).str.strip_chars_end(),
        form=pl.when(answer.is_null()).then(pl.lit("unextracted")).otherwise(pl.lit("after_reasoning")),
    )
    is_off = pl.col("off").str.contains(pl.col("form"), literal=True)
    return pl.concat([extracted, replied.filter(answer.is_null() | ~from_reply, ~is_off)])


def declared_answers(failures: pl.DataFrame) -> pl.DataFrame:
    """Readings too: the first answer of a response that goes on, and the last one, if another was extracted.

    A model that takes its answer back has not run on, and marks show what a grader objected to.
    """
    reply = pl.col("response")
    word = pl.col("expected").str.extract(r"\w{1,20}", 0).fill_null("")  # of the key, as a quick test
    failures = failures.with_columns(word=word).filter(
        reply.str.contains(pl.col("word"), literal=True), ~HIGHLIGHTED
    )
    start, end = reply.str.head(TAIL_CHARACTERS), reply.str.tail(CONTEXT_CHARACTERS)
    first = start.str.replace(rf"(?s)\A.*?(?:{DECLARES})", "")
    last = end.str.replace(rf"(?s)\A.*(?:{DECLARES})", "") + "\n."
    places = (
        (failures, start, _FIRST_LINE, "runs_on"),
        (failures.filter(start.str.contains(DECLARES)), first, _DECLARED, "runs_on"),
        (failures.filter(pl.col("answer") != reply, end.str.contains(DECLARES)), last, _DECLARED, "declared"),
    )
    found = pl.concat(
        rows.with_columns(place.str.strip_chars_start().str.head(CONTEXT_CHARACTERS))
        .filter(reply.str.head(_LONGEST_OPENING).str.contains(pl.col("word"), literal=True))
        .filter(reply.str.contains(pattern))  # far quicker than extracting from all
        .with_columns(text=reply.str.extract(pattern), form=pl.lit(form))
        for rows, place, pattern, form in places
    )
    is_off = pl.col("off").str.contains(pl.col("form"), literal=True)
    graded_whole = reply.str.starts_with(pl.col("answer") + "</answer>").fill_null(False)
    found = found.filter(~is_off, ~graded_whole, pl.col("text").ne_missing(pl.col("answer"))).drop("word")
    return found.filter(~reply.str.contains(_SECOND_THOUGHTS))


def shortlist(readings: pl.DataFrame) -> pl.DataFrame:
    """The distinct cases that the rules might accept, each with the list of its `row`s."""
    size = pl.col("expected").str.len_bytes().cast(pl.Int64)
    rows = readings.select("row", *CASE)
    rows = rows.filter(
        size.is_between(1, _LONGEST_KEY),
        (pl.col("text") != "") | pl.col("form").is_null(),
        ~plainly_different(),
    )
    rows = rows.with_columns(pl.col("text").str.tail(size * GROWTH + CONTEXT_CHARACTERS))
    return detached(may_hold_key(rows.group_by(CASE).agg("row")))


def judge(cases: pl.DataFrame, advance: Advance = lambda done: None) -> pl.DataFrame:
    """`row` and its plainest `form`, for the rows of a shortlist that have one."""
    cases, forms = cases.sort("expected"), []  # so that each key is read once, and then found in a cache
    for part in cases.select(CASE).iter_slices(250):
        forms += [_form(*case) for case in part.rows()]
        advance(part.height)
    found = cases.select("row", form=pl.Series(forms, dtype=Form)).drop_nulls()
    return found.explode("row").group_by("row").min()


def _form(expected: str, text: str, reading: str | None, off: str) -> str | None:
    if reading is None:
        return answer_form(expected, text, off.split())
    gives_key = is_key if reading in ("runs_on", "declared") else response_form
    return reading if gives_key(expected, text, off.split()) else None
