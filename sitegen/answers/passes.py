"""What the text of the passes shows: those that should have failed, and failures that passed elsewhere."""

from functools import reduce
from operator import xor

import polars as pl

from sitegen.answers.attempt_text import FAILED, PASSED
from sitegen.answers.reasoning import leaves_reasoning, with_replies
from sitegen.results.schema import MAIN

_ENDING = 120  # characters
# A number, a yes or no, or an option's letter that is the whole text, or that ends it as the declared answer.
_STATED = (
    r"(?:^|(?i:\banswer(?: is:?|\**:)|<answer>)|####|\\boxed\{|答案[是为:：])[\s*$(]*(?:\\boxed\{)?"
    r"(-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?|(?i:true|false|yes|no)|[A-J])"
    r"[\s*$)}.。]*(?:</answer>\s*)?$"
)
_TOLERANCE = 0.01  # where either number has decimals


_SPOKEN = r'"role":"(?:user|assistant)"'
_CALL_ID = r'"(?:tool_call_)?id":"[^"]*"'


def unplain_passes(attempts: pl.DataFrame) -> pl.DataFrame:
    """The main passes with a key, but for those whose answer is that key and follows no reasoning."""
    key = pl.col("expected")
    plainly_right = pl.col("answer").eq_missing(key) & ~leaves_reasoning(pl.col("response"))
    return attempts.filter(PASSED, key.is_not_null(), ~plainly_right, phase=MAIN)


def plainly_other(text: pl.DataFrame) -> pl.DataFrame:
    """The suspect passes' `row`, and `after_reasoning` where that text differs and the answer may not."""
    text = with_replies(text.with_columns(wanted=_stated(pl.col("expected"))).drop_nulls("wanted"))
    text = text.select(
        "row",
        "wanted",
        answer=_stated(pl.col("answer")),
        reply=pl.when(pl.col("reasoned") | pl.col("answer").is_null()).then(_stated(pl.col("response"))),
        reasoned="reasoned",
    )
    given = pl.coalesce("reply", "answer")
    return text.filter(_differ(pl.col("wanted"), given)).select(
        "row", after_reasoning=pl.col("reasoned") & given.ne_missing(pl.col("answer"))
    )


def _stated(text: pl.Expr) -> pl.Expr:
    stated = text.str.tail(_ENDING).str.extract(_STATED).str.replace_all(",", "", literal=True)
    return stated.str.to_uppercase().replace({"TRUE": "YES", "FALSE": "NO"})


def _differ(wanted: pl.Expr, given: pl.Expr) -> pl.Expr:
    """A letter may stand for any value, a decimal may be rounded, and a share may be given in percent."""
    first, second = (side.cast(pl.Float64, strict=False) for side in (wanted, given))
    places = [side.str.extract(r"\.([0-9]+)").str.len_bytes().fill_null(0) for side in (wanted, given)]
    rounding = 0.5 / 10.0 ** pl.min_horizontal(places)
    close = pl.any_horizontal(
        (first - second).abs() <= rounding,
        *((first - second * scale).abs() <= first.abs() * _TOLERANCE for scale in (1, 100, 0.01)),
    )
    return (
        pl.when(first.is_null() & second.is_null())
        .then((wanted != given) & ((wanted.str.len_bytes() == 1) == (given.str.len_bytes() == 1)))
        .otherwise((first != second) & ((pl.max_horizontal(places) == 0) | ~close))
    )


def wordings(attempts: pl.DataFrame) -> pl.DataFrame:
    """With other options or another key, the same words are another answer."""
    columns = ("item", "prompt", "expected", "response")
    words = reduce(xor, (pl.col(name).hash(seed) for seed, name in enumerate(columns)))
    if (messages := attempts["messages"]).count():
        # Agents that did different things often close with the same words.
        has_more = attempts["acted"] | (messages.str.count_matches(_SPOKEN) > 2)
        whole = pl.col("messages").str.replace_all(_CALL_ID, "").hash(4)
        words = pl.when(has_more).then(words ^ whole).otherwise(words)
    return attempts.select("row", "finished", "passed", words=words)


def passed_elsewhere(read: pl.DataFrame) -> pl.Series:
    """Among these `wordings`, the rows of the failures whose response passed on another attempt."""
    failures = read.filter(FAILED)
    passes = read.filter(PASSED, pl.col("words").is_in(failures["words"].implode()))
    return failures.filter(pl.col("words").is_in(passes["words"].implode()))["row"]
