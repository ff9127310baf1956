"""Whether a piece of text is the key's value and nothing else, and in what way it differs."""

import re
from functools import lru_cache
from typing import NamedTuple

from sitegen.answers.equivalence.algebra import same_formula
from sitegen.answers.equivalence.lists import differ_as_intervals, same_items
from sitegen.answers.equivalence.literals import read_literal, same_literal
from sitegen.answers.equivalence.quantities import is_decimal, quantity_form
from sitegen.answers.equivalence.spelled_out import TRUTH
from sitegen.answers.equivalence.unwrap import bare, narrow, squeeze, unmark, without_stop

GROWTH = 4
"""Quotes, commas and brackets can make a value so many times as long as its key."""

SURFACE = "mixed"
"""The same letters and digits. Only the texts as they were written can tell how they differ."""

_LONGEST_LABEL = 200

_ODD_CAPITAL = re.compile(r"[a-z]\w*[A-Z]\w*")
_VARIABLE = re.compile(r"(?<![A-Za-z'])[A-Za-z](?![A-Za-z])")
_SPELLED = re.compile(r"[^\W\d_]+(?:[- ][^\W\d_]+)*")
_WORDS = re.compile(r"[^\W\d_]{2,}(?: [^\W_]+){2,}|[ai](?: [^\W\d_]+){4,}")
_PROSE_MARK = re.compile(r"""[,.;:!"'-]""")
_OPTION = re.compile(r"(?:(?i:option|choice) |选项?|選項?)?\(?([A-J])(?:\)|[.:,] ?|选项|選項| - |$) ?(.*)")
_ANOTHER_OPTION = re.compile(
    r"(?<![A-Za-z'])(?:[B-HJ](?![A-Za-z])|A(?! ?[A-Za-z])|A or\b)|\b(?:wrong|incorrect)\b"
)
_CHOICES = re.compile(r"[A-J]{2,6}")
_NAMED = re.compile(r"([A-Za-z]\w{0,20}(?:\(\w\))?) ?= ?([^=,]+)")
_ARTICLE = re.compile(r"(?:the|an?) (?=[a-z]{3})")
_LITERAL_STOP = re.compile(r"""(?<=["'\])}])\.\Z""")
_SEVERAL_ITEMS = re.compile(r"[\s,;|>和]")


class Key(NamedTuple):
    """An expected value at each stage of peeling."""

    plain: str
    bare: str
    compact: str
    case_matters: bool
    literal: object


@lru_cache(maxsize=4096)
def read_key(expected: str) -> Key:
    plain = unmark(narrow(expected))
    value = bare(plain)
    case_matters = _case_matters(value[:_LONGEST_LABEL])
    return Key(plain, value, _compact(value, case_matters), case_matters, read_literal(expected))


def _case_matters(key: str) -> bool:
    """No convention puts the capital in `sirAp`, and the letters in `R - r` are two different names."""
    if key.islower() or key.isupper() or key.isdecimal():
        return False
    letters = set(_VARIABLE.findall(key)) - {"a", "i"}
    return bool(_ODD_CAPITAL.fullmatch(key)) or len({letter.lower() for letter in letters}) < len(letters)


def _compact(text: str, case_matters: bool) -> str:
    return squeeze(text if case_matters else text.casefold())


def value_form(key: Key, plain: str) -> str | None:
    """How `plain`, which is free of markup, differs from the key; None when it is another value."""
    same = None if key.literal is None else same_literal(key.literal, _LITERAL_STOP.sub("", plain))
    if same is not None:
        return "literal" if same else None
    if len(plain) > GROWTH * len(key.plain) + _LONGEST_LABEL:
        return None
    value = bare(plain)
    if not value or differ_as_intervals(without_stop(key.plain), without_stop(plain)):
        return None
    compact = _compact(value, key.case_matters)
    if compact == key.compact:
        return SURFACE
    if key.case_matters and compact.casefold() == key.compact.casefold():
        return None
    if form := quantity_form(key.bare, value):
        return form
    if _same_letters(key.compact, compact):
        return SURFACE
    if _CHOICES.fullmatch(key.bare) and re.split(", ?", value) == list(key.bare):
        return "list"
    if _only_adds_punctuation(key.compact, compact):
        return SURFACE
    if _same_in_words(key, value, compact):
        return "sentence"
    if same_formula(key.bare, value):
        return "rounded" if is_decimal(key.bare) or is_decimal(value) else "expression"
    has_items = _SEVERAL_ITEMS.search(key.bare) or _SEVERAL_ITEMS.search(value)
    if has_items and same_items(without_stop(key.plain), without_stop(plain), _same_item):
        return "list"
    return "assignment" if _same_as_named(key, value) else None


def _same_item(wanted: str, given: str) -> bool:
    if wanted == given:
        return True
    if wanted.isdecimal() and given.isdecimal() and wanted.lstrip("0") != given.lstrip("0"):
        return False
    key, value = read_key(wanted), bare(given)
    if _compact(value, key.case_matters) == key.compact:
        return True
    return bool(quantity_form(key.bare, value)) or same_formula(key.bare, value)


def _same_letters(key: str, answer: str) -> bool:
    """`e-mail` for `email`, but not `now here` for `no where`: there the breaks are the answer."""
    wanted, given = key.replace("-", " "), answer.replace("-", " ")
    if wanted.replace(" ", "") != given.replace(" ", ""):
        return False
    # A key with many breaks may be a segmentation, and an answer with none the text as it was given.
    same_breaks = wanted == given or " " not in wanted or (" " not in given and wanted.count(" ") < 3)
    is_subtraction = "-" in key and len(key) == 3
    return same_breaks and not is_subtraction and all(map(_SPELLED.fullmatch, (key, answer)))


def _only_adds_punctuation(key: str, answer: str) -> bool:
    """Only where the key is a run of words with none: otherwise punctuating may be the task."""
    return bool(_WORDS.fullmatch(key)) and _PROSE_MARK.sub(" ", answer).split() == key.split()


def _same_in_words(key: Key, value: str, compact: str) -> bool:
    if key.compact in TRUTH:
        return TRUTH[key.compact] == TRUTH.get(compact)
    if compact.endswith(key.compact) and _ARTICLE.match(compact):
        return compact.partition(" ")[2] == key.compact
    if key.compact.startswith("the ") and key.compact[4:] == compact:
        return True
    wanted = _option(without_stop(key.plain))
    if wanted is None:
        return False
    given = _option(value)
    if given is None:
        return bool(wanted[1]) and wanted[1] == compact
    return wanted[0] == given[0] and (wanted[1] == given[1] or not (wanted[1] and given[1]))


def _option(text: str) -> tuple[str, str] | None:
    """The letter and the words of one choice, as in `(B) Paris`."""
    found = _OPTION.fullmatch(text)
    if found is None or _ANOTHER_OPTION.search(found[2]) or text[1:2] == ",":
        return None
    return found[1], squeeze(found[2].casefold())


def _same_as_named(key: Key, value: str) -> bool:
    """A key such as `x = 5`: the answer may leave the name out, but may not use another."""
    wanted = _NAMED.fullmatch(key.bare)
    if wanted is None:
        return False
    given = _NAMED.fullmatch(value)
    if given and given[1].lower() != wanted[1].lower():
        return False
    return value_form(read_key(wanted[2]), given[2] if given else value) is not None
