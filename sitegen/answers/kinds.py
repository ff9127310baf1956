"""The kind of each failed attempt: a wrong answer, or one of three ways of giving none."""

import polars as pl

from sitegen.answers.attempt_text import PASSED
from sitegen.answers.reasoning import has_answer, is_cut_off, wants_string
from sitegen.results.error_text import NOTHING_EXTRACTED, is_provider_error
from sitegen.results.options import OPTION_LINE
from sitegen.results.table import Results
from sitegen.results.text import is_filled

KINDS = ("wrong", "no_answer", "empty", "request_error")
Kind = pl.Enum(KINDS)

_HEAD = 300  # characters of a text that are looked at

# A model may hand back the blank that it was to fill.
_BLANK_TO_FILL = r"^[\\_.…{\[(\s]*$"

_LETTER = r"(?-u:\b)[A-Z](?-u:\b)"


def with_filled(attempts: pl.DataFrame) -> pl.DataFrame:
    return attempts.with_columns(
        has_response=is_filled(pl.col("response")) | pl.col("acted"),
        has_answer=has_answer(),
        letter_key=_matches(pl.col("expected"), r"^\s*\(?[A-J]\)?\s*$"),
    )


def count_filled(attempts: pl.DataFrame) -> pl.DataFrame:
    """Of every attempt, `with_filled`, since what a failure's blank means depends on the others."""
    filled = pl.col("has_response", "has_answer")
    flags = attempts.select(
        "model",
        "family",
        filled,
        (filled & PASSED).name.suffix("_on_passes"),
        passes=PASSED,
        other_keys=~pl.col("letter_key"),
    )
    return flags.group_by("model", "family").sum()


def kind_signs(text: pl.DataFrame, results: Results) -> pl.DataFrame:
    """Of each attempt, `with_filled`, what `with_kinds` goes by."""
    said, answer = pl.when("has_response").then("response").otherwise("answer"), pl.col("answer")
    blank = f"{NOTHING_EXTRACTED}|{_BLANK_TO_FILL}"
    text = text.with_columns(start=_start(answer)).with_columns(blank=pl.col("start").str.contains(blank))
    answer, key = pl.when("blank").then("start"), pl.when("blank").then("expected")
    # Otherwise such an attempt is unfinished, and no failure.
    errors_fail = "request_error" not in results.config.count_as_unfinished
    signs = text.select(
        "model",
        "has_response",
        "has_answer",
        misformatted=~pl.col("format_ok") if results.has("format_ok") else False,
        unfinished=is_cut_off(pl.col("response")),
        error=is_provider_error(said, _start(pl.col("expected"))) if errors_fail else False,
        placeholder=(answer.str.contains(NOTHING_EXTRACTED) & ~_matches(_start(key), NOTHING_EXTRACTED))
        | (answer.str.contains(_BLANK_TO_FILL) & ~_matches(_start(key), _BLANK_TO_FILL) & ~wants_string(key)),
    )
    return signs.hstack(_option_signs(text, text["letter_key"])).fill_null(False)


def with_kinds(failures: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """Adds each failure's `kind`, and whether it is `silent`: it should have a response."""
    usual = counts.select(
        "model",
        "family",
        responses=_is_recorded("has_response"),
        answers=_is_recorded("has_answer"),
        all_letters=pl.col("other_keys").sum().over("family") == 0,
    ).unique()
    silent = ~pl.col("has_response") & pl.col("responses")
    kind = (
        pl.when("highlighted")
        .then(pl.lit("wrong", Kind))
        .when("error")
        .then(pl.lit("request_error", Kind))
        .when(silent, ~pl.col("has_answer"))
        .then(pl.lit("empty", Kind))
        .when(
            pl.any_horizontal("misformatted", "unfinished", "unlisted")
            | (pl.col("no_letter") & pl.col("all_letters"))
            | (pl.col("answers") & (~pl.col("has_answer") | pl.col("placeholder")))
        )
        .then(pl.lit("no_answer", Kind))
        .otherwise(pl.lit("wrong", Kind))
    )
    return failures.join(usual, on=["model", "family"]).with_columns(kind=kind, silent=silent)


def _is_recorded(filled: str) -> pl.Expr:
    """A blank says something only where the model and the family fill the column, on most of their passes."""
    usual = (pl.col(filled).sum() > 0) & (2 * pl.col(f"{filled}_on_passes").sum() >= pl.col("passes").sum())
    return usual.over("model") & usual.over("family")


def _start(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().str.head(_HEAD).replace("", None)


def _option_signs(text: pl.DataFrame, letter_key: pl.Series) -> pl.DataFrame:
    """Where the key is a letter: the answer is none of the prompt's options, or with none, no letter."""
    if not letter_key.any():
        return pl.DataFrame({"unlisted": letter_key, "no_letter": letter_key})
    text = text.with_columns(_start(pl.col("response", "answer")))
    response, prompt = pl.col("response"), pl.col("prompt")
    given = pl.when(letter_key).then(
        pl.coalesce("answer", pl.when(response.str.len_chars() < _HEAD).then(response))
    )
    text = text.with_columns(given=given).with_columns(
        options=pl.when(letter_key)
        .then(prompt)
        .str.extract_all(OPTION_LINE)
        .list.join(" ")
        .str.extract_all("[A-Z]"),
        named=pl.when(pl.col("given").str.contains(r"^\W*[a-z]\W*$"))
        .then(pl.col("given").str.to_uppercase())
        .otherwise("given")
        .str.extract_all(_LETTER),
    )
    options, named = pl.col("options"), pl.col("named")
    listed = (options.list.contains("A") & options.list.contains("B")).fill_null(False)
    quoted = (prompt + "\n").str.contains(" " + pl.col("given") + "\n", literal=True).fill_null(False)
    return text.select(
        unlisted=listed & (named.list.set_intersection(options).list.len() == 0) & ~quoted,
        no_letter=~listed & (named.list.len() == 0) & ~pl.col("given").str.contains("^[A-Z]+$"),
    )


def _matches(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.contains(pattern).fill_null(False)
