"""What one cell says, whatever file it came from: text, a verdict, a number or a level.

A reader returns None for a value that is missing, and raises ValueError for one that it cannot read.
"""

import ast
import base64
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import polars as pl

from sitegen.results.schema import COLUMNS, PHASES, TEXT_COLUMNS

LARGEST_WHOLE = 2**31 - 1

_SURROGATE = re.compile("[\ud800-\udfff]")
MISSING = frozenset({"", "nan", "null", "none", "na", "n/a", "#n/a", "<na>", "-", "–", "—"})
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_LEVEL = re.compile(r"(?:l|lv|lvl|level)[ _-]?(\d+)", re.ASCII)
_LEVEL_WORDS = {"easy": 1, "medium": 2, "hard": 3, "简单": 1, "中等": 2, "困难": 3}
# What people type, and what spreadsheets write in other languages.
_TRUE = """true t yes y pass passed correct right success resolved solved ✓ ✔ ✅ √ ☑
对 是 正确 通过 成功 真 wahr vrai verdadero verdadeiro vero waar истина"""
_FALSE = """false f no n fail failed incorrect wrong failure unresolved unsolved ✗ ✘ × ❌ ✕ ✖
错 否 错误 不正确 不对 未通过 不通过 失败 假 falsch faux falso onwaar ложь"""
_VERDICT_WORDS = {
    spelling: value
    for words, value in ((_TRUE.split(), 1.0), (_FALSE.split(), 0.0))
    for word in words
    for mark in ("", *(sign for sign in words if not sign.isalpha()))  # as in "✅ Pass"
    for spelling in (mark + word, word + mark, f"{mark} {word}".strip(), f"{word} {mark}".strip())
}


class Written(float):
    """A JSON number that remembers its spelling: as an id or an answer, 1.10 is not 1.1."""

    __slots__ = ("spelling",)
    spelling: str

    def __new__(cls, spelling: str) -> "Written":
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


def text(value: Any) -> str | None:
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, Written):
        return value.spelling
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool | list | dict):
        return text(json.dumps(value, ensure_ascii=False, default=_plain))
    return str(value)


def _plain(value: Any) -> Any:
    """Bytes are a picture, and pandas holds a nested list as an array."""
    if isinstance(value, bytes):
        return f"data:image/unknown;base64,{base64.b64encode(value).decode()}"
    return value.tolist() if hasattr(value, "tolist") else str(value)


def label(value: Any) -> str | None:
    """A name or an id: `NA` and `007` stay as they are, while outer spaces and the form of accents do not."""
    return unicodedata.normalize("NFC", text(value) or "").strip() or None


def keyword(value: Any) -> str:
    """A word as it was meant, however it was typed."""
    typed = unicodedata.normalize("NFKC", text(value) or "")
    return typed.replace("\ufe0f", "").replace("−", "-").strip().lower()


def fold(name: str) -> str:
    """`Item ID`, `itemId` and `item_id` are one name."""
    return re.sub(r"[\s_?-]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_missing(value: Any) -> bool:
    return keyword(value) in MISSING


def number(value: Any) -> float | None:
    if value is None:
        return None
    if isinstance(value, int | float):
        found = float(value)
    elif (word := keyword(value)) in MISSING:
        return None
    elif _NUMBER.fullmatch(word):
        found = float(word)
    elif _NUMBER.fullmatch(word.removesuffix("%").rstrip()):
        found = float(word[:-1]) / 100
    else:
        raise ValueError("a number")
    if math.isinf(found):
        raise ValueError("a finite number")
    return None if math.isnan(found) else found


def whole(value: Any) -> int | None:
    found = number(value)
    if found is not None and not (found.is_integer() and abs(found) <= LARGEST_WHOLE):
        raise ValueError("a whole number")
    return None if found is None else int(found)


def score(value: Any) -> float | None:
    """A number, or a verdict as 1 or 0."""
    if isinstance(value, str):
        word = keyword(value).removesuffix(".")
        if word in _VERDICT_WORDS:
            return _VERDICT_WORDS[word]
    return number(value)


def verdict(value: Any) -> bool | None:
    try:
        return {None: None, 0.0: False, 1.0: True}[score(value)]
    except (KeyError, ValueError):
        raise ValueError("a verdict such as true or false") from None


def level(value: Any) -> int | None:
    word = keyword(value)
    if word in _LEVEL_WORDS:
        return _LEVEL_WORDS[word]
    try:
        return whole(named[1] if (named := _LEVEL.fullmatch(word)) else value)
    except ValueError:
        raise ValueError("a level such as 3, L3 or hard") from None


def known_word(value: Any) -> str | None:
    """One of a few known words, such as a finish reason. Data frames write a blank as `None` or `nan`."""
    return None if is_missing(value) else keyword(value).removesuffix(".")


def phase(value: Any) -> str | None:
    if (word := known_word(value)) not in (None, *PHASES):
        raise ValueError("main, rerun or stability")
    return word


def structure(cell: str) -> Any:
    """A value written as JSON, or as Python prints it, which is how pandas puts one in a CSV; or None."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    faults = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
    with suppress(*faults), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(cell)
    return None


def pieces(cell: str) -> list[str]:
    """A list of texts, written as JSON, or a single text. Stored ids depend on no other form being read."""
    try:
        written = json.loads(cell) if cell.startswith("[") else [cell]
    except (ValueError, RecursionError):
        return [cell]
    return [piece for piece in map(text, written) if piece]


_BY_TYPE = {pl.Boolean(): verdict, pl.Int64(): whole, pl.Float64(): number}

READERS: dict[str, Callable[[Any], Any]] = {
    **{name: _BY_TYPE.get(kind, label) for name, kind in COLUMNS.items()},
    **dict.fromkeys(TEXT_COLUMNS, text),
    **{"score": score, "level": level, "finish_reason": known_word, "phase": phase, "image": list},
}
