"""What the text of the failures shows: each one's answer, and the readings under which it may be right."""

import polars as pl

from sitegen.answers.accepted import with_each_entry
from sitegen.answers.attempt_text import HIGHLIGHTED
from sitegen.answers.close_calls import close_calls
from sitegen.answers.equivalence.batch import TAIL_CHARACTERS, is_comparable, shortlist
from sitegen.answers.equivalence.canonical import answer_key
from sitegen.results.error_text import ERROR_FOR_ANSWER
from sitegen.results.text import is_filled

_LONG_ANSWER = 600
_SHORT_ANSWER = 200  # a response up to this long stands for its answer when none was extracted
_ENDS_ON_NUMBER = r"(?s). (?:is|equals) (-?[0-9.]+)\s*$"


def against_each_entry(readings: pl.DataFrame, *, in_brackets: bool) -> pl.DataFrame:
    """A shortlist for keys that list accepted answers."""
    allowed = readings.filter(~pl.col("off").str.contains("accepted"))
    return shortlist(with_each_entry(allowed, in_brackets=in_brackets).with_columns(form=pl.lit("accepted")))


def answer_facts(replies: pl.DataFrame) -> pl.DataFrame:
    unextracted = pl.when(pl.col("answer").is_null()).then("response")
    short = replies.select(pl.when(unextracted.str.len_chars() <= _SHORT_ANSWER).then("response")).to_series()
    given = _canonical(replies["answer"].fill_null(short.str.extract(_ENDS_ON_NUMBER).fill_null(short)))
    trap = _canonical(replies["trap_answer"])
    trapped = pl.when(trap.is_not_null()).then(given.eq_missing(trap))
    is_other = (
        is_filled(pl.col("expected")) & ~given.str.contains(ERROR_FOR_ANSWER) & ~trapped.fill_null(False)
    )
    return replies.select(
        "cut_off",
        other_answer=pl.when(is_other).then(given.hash()),
        compared=is_comparable(),
        trapped=trapped,
        highlighted=HIGHLIGHTED,
        close_call=close_calls(replies.with_columns(pl.col("response").str.tail(TAIL_CHARACTERS))),
    )


def _canonical(answers: pl.Series) -> pl.Series:
    """Most answers are a bare word or number, and so canonical already. Very long ones must match as is."""
    dressed = ~answers.str.contains("^[a-z0-9]+$") & (answers.str.len_bytes() <= _LONG_ANSWER)
    distinct = answers.filter(dressed).unique()
    return answers.replace(distinct, pl.select(answer_key(pl.lit(distinct))).to_series())
