"""What the text of the failures shows: each one's answer, and the readings under which it may be right."""

import polars as pl

from sitegen.answers.attempt_text import HIGHLIGHTED
from sitegen.answers.equivalence.batch import TAIL_CHARACTERS, is_comparable
from sitegen.answers.equivalence.canonical import answer_key
from sitegen.results.error_text import ERROR_FOR_ANSWER
from sitegen.results.text import is_filled

_LONG_ANSWER = 600
_SHORT_ANSWER = 200  # a response up to this long stands for its answer when none was extracted
_ENDS_ON_NUMBER = r"(?s). (?:is|equals) (-?[0-9.]+)\s*$"


_LONGEST_CLOSE = 300  # characters of a key or an answer in a close call
_TRUTHS = {"True": "1", "False": "0"}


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
        close_call=_close_calls(replies.with_columns(pl.col("response").str.tail(TAIL_CHARACTERS))),
    )


def _canonical(answers: pl.Series) -> pl.Series:
    """Most answers are a bare word or number, and so canonical already. Very long ones must match as is."""
    dressed = ~answers.str.contains("^[a-z0-9]+$") & (answers.str.len_bytes() <= _LONG_ANSWER)
    distinct = answers.filter(dressed).unique()
    return answers.replace(distinct, pl.select(answer_key(pl.lit(distinct))).to_series())


def _close_calls(failures: pl.DataFrame) -> pl.Series:
    """The answer is the key but for brackets and quotes, or the response ends on the key and not on it.

    These may be real mistakes, so this casts no doubt on them. It only makes another failure the better card.
    """
    key, answer, ending = pl.col("expected"), pl.col("answer"), pl.col("response")
    short = key.str.len_bytes().is_between(1, _LONGEST_CLOSE) & (answer.str.len_bytes() <= _LONGEST_CLOSE)
    at = failures.select((short & ~HIGHLIGHTED).arg_true()).to_series()  # marks show the grader's objection
    other = pl.when(~(ending.str.ends_with(answer) & answer.str.contains(r"\w$"))).then(ending)
    bare = failures[at].select(
        _bare(key),
        _bare(answer.str.replace(r"(?s)^.*== ?", "")),
        _bare(other.str.tail(key.str.len_chars() + 60).str.replace(r"(?:</\w+>|[\s.$*`\"'\\})\]])+$", "")),
    )
    before_key = pl.when(ending.str.ends_with(key), key != "").then(ending).str.strip_suffix(key)
    on_key = ~before_key.str.contains(r"[\w./-]$")
    on_answer = ending.str.ends_with(answer) | answer.str.ends_with(ending)
    close = bare.select(((answer == key) | (on_key & ~on_answer)).fill_null(False)).to_series()
    return pl.repeat(False, failures.height, eager=True).scatter(at, close)


def _bare(text: pl.Expr) -> pl.Expr:
    """Without brackets, quotes and the name of a call, and with True and False as 1 and 0."""
    return text.str.replace_all(r"\w+\(|[\\\"'`()\[\]{}]", "").str.replace_many(_TRUTHS)
