"""Whether a response gives the answer that was graded. Graders often assign one to a refusal or a loop."""

from collections.abc import Callable

import polars as pl

from sitegen.answers.equivalence.spelled_out import CHINESE_NUMERAL, ENGLISH_NUMERAL
from sitegen.answers.equivalence.statements import DECLARES
from sitegen.answers.equivalence.unwrap import NARROW
from sitegen.results.options import OPTION_LINE

_KEY, _ANSWER, _REPLY = pl.col("expected"), pl.col("answer"), pl.col("response")

_ENDING = 60  # characters; most answers stand there, which spares reading the rest
_LONGEST_TIDIED = 100  # characters beyond the key's; a longer answer is a response that the grader squeezed
_NUMBER = r"[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|\.[0-9]+"
_OPTION = r"^[\s(*]*[A-Ja-j][\s).*]*$"
_LETTER = r"(?-u:\b)[A-J](?-u:\b)"
_PRONOUN_OR_ARTICLE = r"(?-u:\b)I(?:['’]| [a-z])|(?:^|[.!?]\s|\n)\s*A (?:[a-hj-z]|i[a-rt-z])"
_QUOTED_BLANK = r"""(?:^|[\s:=(`>])\\?["']+(?:\s|\\+[fnrt])*\\?["'](?:$|[\s.,)}`<])"""


def is_unstated(text: pl.DataFrame) -> pl.Series:
    """`text` is `with_replies`. Null where there is no response to look in."""
    graded_by_rule = _KEY.is_null() & pl.col("reason").is_not_null()  # its "answer" is what the rule observed
    way = (
        pl.when(_ANSWER.is_null() | (_ANSWER == _REPLY) | graded_by_rule)
        .then(pl.lit("whole"))
        .when(_ANSWER.str.contains(_OPTION), _KEY.str.contains(_OPTION).fill_null(True))
        .then(pl.lit("option"))
        .when(_ANSWER.str.contains(f"^-?(?:{_NUMBER})$"))
        .then(pl.lit("number"))
        .when(_ANSWER.str.contains("^[A-Za-z]+$"))
        .then(pl.lit("word"))
        .otherwise(pl.lit("text"))
    )
    text = text.select("prompt", _KEY, _ANSWER, _REPLY, way=way).with_row_index()
    unanswered = _REPLY.is_null().replace(True, None) | _breaks_off() | _has_no_number()
    unstated = text.select(unanswered).to_series()
    unstated.scatter(_looping(text)["index"], True)
    for (name,), part in text.drop_nulls("response").partition_by("way", as_dict=True).items():
        if name != "whole":
            unstated.scatter(_NOT_GIVING[str(name)](part)["index"], True)
    return unstated


def _looping(text: pl.DataFrame) -> pl.DataFrame:
    """Its last words come again and again, so it stopped without concluding."""
    ending = pl.col("ending")
    long = text.select("index", _REPLY).filter(_REPLY.str.len_bytes() > 4 * _ENDING)
    long = long.with_columns(ending=_REPLY.str.tail(_ENDING))
    again = long.filter(_REPLY.str.strip_suffix(ending).str.contains(ending, literal=True))
    repeats = _REPLY.str.tail(30 * _ENDING).str.split(ending).list.len() - 1
    return again.filter(ending.str.contains(r"\p{L}{2}"), repeats > 3)


def _breaks_off() -> pl.Expr:
    """A long working for a short key stops in the middle of a line, and has declared nothing."""
    working = (_REPLY.str.len_bytes() > 10 * _ENDING) & (_KEY.str.len_bytes() < _ENDING)
    ending = pl.when(working).then(_REPLY.str.tail(10 * _ENDING))
    unfinished = ending.str.contains(r"(?:[^\n]{20}\w|[,+=，]) *$")
    return (unfinished & ~ending.str.contains(DECLARES)).fill_null(False)


def _has_no_number() -> pl.Expr:
    """A number was asked for, and what was graded is a sentence without one."""
    graded = pl.when(_KEY.cast(pl.Float64, strict=False).is_finite()).then(pl.coalesce(_ANSWER, _REPLY))
    sentence = pl.when(graded.str.len_bytes() > 20).then(graded)
    return ~sentence.str.contains(rf"\d|(?i-u:\b(?:{ENGLISH_NUMERAL})\b)|{CHINESE_NUMERAL}").fill_null(True)


def _without(text: pl.DataFrame, tokens: Callable[[pl.Expr], pl.Expr]) -> pl.DataFrame:
    """As a whole token: 2 is not in 120, nor "no" in "cannot"."""
    text = text.filter(~_REPLY.str.ends_with(" " + _ANSWER))
    for reply in (_REPLY.str.tail(_ENDING), _REPLY):
        text = text.filter(~tokens(reply).list.contains(tokens(_ANSWER).list.first()))
    return text


def _numbers(text: pl.Expr) -> pl.Expr:
    value = pl.element().str.replace_all(",", "", literal=True).cast(pl.Float64)
    return text.str.extract_all(_NUMBER).list.eval(value)


def _words(text: pl.Expr) -> pl.Expr:
    return text.str.to_lowercase().str.extract_all("[a-z]+")


def _without_text(text: pl.DataFrame) -> pl.DataFrame:
    """A grader may have tidied the answer's spacing, case and markup."""
    blank = _ANSWER.str.strip_chars() == ""
    text = text.filter(blank | ~_REPLY.str.contains(_ANSWER, literal=True))
    tidied = _tidied(_ANSWER)
    short = _ANSWER.str.len_chars() <= _KEY.str.len_chars() + _LONGEST_TIDIED
    found = (tidied != "") & short.fill_null(True) & _tidied(_REPLY).str.contains(tidied, literal=True)
    return text.filter(~pl.when(blank).then(_REPLY.str.contains(_QUOTED_BLANK)).otherwise(found))


def _tidied(text: pl.Expr) -> pl.Expr:
    markup = r"\\(?:[dt]?frac|text[a-z]*|math[a-z]+|left|right|[nrt])|[\W_]+?"
    return text.str.replace_many(NARROW).str.to_lowercase().str.replace_all(markup, "")


def _without_option(text: pl.DataFrame) -> pl.DataFrame:
    """The first of these places that names any option must name the graded one alone."""
    last_line = _REPLY.str.strip_chars_end().str.replace(r"(?s)^.*\n", "")
    declared = pl.when(_REPLY.str.contains(DECLARES)).then(_REPLY.str.replace(rf"(?s)^.*(?:{DECLARES})", ""))
    places = (
        declared.str.extract(r"^\W*(?:(?i:option|choice|text\w*)\W*)?([A-J])(?:$|[^\w ,/]|[ ,][^oa(A-J])"),
        declared.str.extract(r"^\W*([a-j])[^\w ]*$").str.to_uppercase(),
        declared.str.extract(r"^\W*.*", 0),
        _REPLY.str.extract(r"^\W*([A-J])(?:[.):*]|\s*\n)"),
        last_line.str.extract(r"^\W*([A-J])(?:[.):*][^?]*)?$"),
        _REPLY,
        last_line.str.extract(r"(?:(?:^|\. )(?:So|Thus|Hence|Therefore)\b|所以|因此)([^.。?]+)[.。]?$"),
    )
    text = text.with_columns(_ANSWER.str.extract(r"\w", 0).str.to_uppercase())
    text = text.filter(_REPLY.str.strip_chars(" \n.()*").str.to_uppercase() != _ANSWER)
    others = []
    for place in places:
        if text.is_empty():
            break
        text = text.with_columns(named=_named_options(text.with_columns(place.alias("response"))))
        named = pl.col("named").list
        others.append(text.filter(named.len() == 1, named.first() != _ANSWER).drop("named"))
        text = text.filter(named.len() != 1).drop("named")
    return pl.concat([*others, text])


def _named_options(text: pl.DataFrame) -> pl.Series:
    """By letter, or in a response without letters, by their text in the prompt."""
    letters = _REPLY.str.replace_all(_PRONOUN_OR_ARTICLE, " ").str.extract_all(_LETTER).list.unique()
    text = text.select("prompt", _REPLY, named=letters).with_row_index()
    option = pl.col("prompt").str.strip_chars_start(" \t(（")
    wording = _spaced(option.str.slice(2))
    by_text = (
        text.filter(pl.col("named").list.len() == 0)
        .with_columns(pl.col("prompt").str.extract_all(OPTION_LINE + ".*"), response=_spaced(_REPLY))
        .explode("prompt")
        .filter(option.str.contains("^[A-J]"), wording != " ", _REPLY.str.contains(wording, literal=True))
        .group_by("index")
        .agg(by_text=option.str.head(1).unique())
    )
    text = text.join(by_text, on="index", how="left", maintain_order="left")
    return text.select(pl.coalesce("by_text", "named").fill_null([])).to_series()


def _spaced(text: pl.Expr) -> pl.Expr:
    """Each word between spaces, and each Chinese character a word."""
    words = text.str.to_lowercase().str.replace_all(r"\p{Han}", " ${0} ")
    return (" " + words + " ").str.replace_all(r"\W+", " ")


_NOT_GIVING: dict[str, Callable[[pl.DataFrame], pl.DataFrame]] = {
    "option": _without_option,
    "number": lambda text: _without(text, _numbers),
    "word": lambda text: _without(text, _words),
    "text": _without_text,
}
