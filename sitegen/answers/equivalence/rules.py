"""The verdict on one failure: the plainest way in which its text is the expected value, if any."""

import re
from collections.abc import Collection

from sitegen.answers.equivalence.literals import read_literal, same_literal
from sitegen.answers.equivalence.statements import assigned_value, stated_values
from sitegen.answers.equivalence.surface import needs_one_of, sole_difference
from sitegen.answers.equivalence.unwrap import TAG, narrow, unmark
from sitegen.answers.equivalence.values import SURFACE, Key, read_key, value_form

_QUOTED = re.compile(r'"[^"\n]*"')
_WORDING = re.compile(r"[A-Za-z]{2}[ ,.{>]|[:`\u4e00-\u9fff]")
_SOLVED = re.compile(r"[a-z] ?= ?(-?[0-9]+)")  # so common that it skips the rules
_INDENTED = re.compile(r"\n[ \t]+\S")


def answer_form(expected: str, answer: str, off: Collection[str] = ()) -> str | None:
    """`off` names the rules that may take no part."""
    form = _answer_form(expected, answer, off)
    return form if form and form not in off and not needs_one_of(off, expected, answer) else None


def response_form(expected: str, response: str, off: Collection[str] = ()) -> str | None:
    key = read_key(expected)
    if not key.bare or (key.literal is None and _layout_is_lost(expected, response)):
        return None
    return "unextracted" if _states(key, narrow(response), off) else None


def is_key(expected: str, value: str, off: Collection[str] = ()) -> bool:
    """Whether `value` is the expected one and nothing more. It may be a JSON string that holds it."""
    key, held = read_key(expected), read_literal(value.removesuffix(","))
    if isinstance(held, str) and key.literal is not None and same_literal(key.literal, held):
        return True
    return _is_key(key, unmark(narrow(value)), off)


def _answer_form(expected: str, answer: str, off: Collection[str]) -> str | None:
    if answer == expected:
        return "identical"
    if answer.strip() == expected.strip():
        return "spacing"
    if (solved := _SOLVED.fullmatch(answer)) and solved[1] == expected:
        return "assignment"
    key = read_key(expected)
    if key.literal is None:
        if not key.bare or _layout_is_lost(expected, answer):
            return None
    elif same := same_literal(key.literal, answer):
        return "spacing" if sole_difference(expected, answer) == "spacing" else "literal"
    elif isinstance(given := read_literal(answer), dict) and len(given) == 1:  # as in {"result": [1, 2]}
        return "assignment" if same_literal(key.literal, repr(*given.values())) else None
    elif same is False and (given is not None or answer.strip() == key.literal):
        return None  # What looks like markup or a stray space is part of the value.
    text = narrow(answer)
    plain = unmark(text)
    if form := value_form(key, plain):
        return (form in (SURFACE, "literal") and sole_difference(expected, answer)) or form
    if _assigns(key, plain, off):
        return "assignment"
    has_more = text.count("\n") > key.bare.count("\n") or _WORDING.search(text)
    return "sentence" if has_more and _states(key, text, off, plain) else None


def _layout_is_lost(expected: str, text: str) -> bool:
    """A key's own tags, and the spaces that lay out code or a drawing, are content and not form."""
    if "<" in expected and not all(tag in text for tag in TAG.findall(expected)):
        return True
    if '"' in expected and any(quoted not in text for quoted in _QUOTED.findall(expected) if "  " in quoted):
        return True
    if _INDENTED.search(expected) and not expected.lstrip().startswith(("[", "{", "\\", "$")):
        return not all(line.rstrip() in text for line in expected.splitlines())
    return False


def _is_key(key: Key, value: str, off: Collection[str]) -> bool:
    form = value_form(key, value)
    allowed = form is not None and (form == SURFACE or form not in off)
    return allowed and not needs_one_of(off, key.plain, value)


def _assigns(key: Key, plain: str, off: Collection[str]) -> bool:
    if "=" in key.bare or "->" in key.bare or "assignment" in off:
        return False
    value = assigned_value(plain)
    return value is not None and _is_key(key, value, off)


def _states(key: Key, text: str, off: Collection[str], refused: str = "") -> bool:
    tried = {refused}
    for value in stated_values(text, key.bare.count("\n") + 1):
        if value not in tried and (_is_key(key, value, off) or _assigns(key, value, off)):
            return True
        tried.add(value)
    return False
