"""Reading one value of a log or a table as text, a verdict, a number or a level.

A reader returns None for a value that is missing, and raises ValueError for one that it cannot read.
"""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from sitegen.results.schema import BETWEEN_ACCEPTED, FALSE_WORDS, TRUE_WORDS

_SURROGATE = re.compile("[\ud800-\udfff]")
_MISSING = frozenset({"", "nan", "null", "none", "na", "n/a", "#n/a", "<na>", "-", "–", "—"})
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII)
_LEVEL = re.compile(r"(?:l|lv|lvl|level)[ _-]?(\d+)", re.ASCII)
_LEVEL_WORDS = {"easy": 1, "medium": 2, "hard": 3, "简单": 1, "中等": 2, "困难": 3}
# Beside the format's words: what people type, and what spreadsheets write in other languages.
_MORE_TRUE = "√ ☑ right success resolved solved 成功 真 wahr vrai verdadero verdadeiro vero waar истина"
_MORE_FALSE = "✕ ✖ failure unresolved unsolved 不正确 不对 假 falsch faux falso onwaar ложь"
_VERDICT_WORDS = {
    **dict.fromkeys((*TRUE_WORDS, *_MORE_TRUE.split()), 1.0),
    **dict.fromkeys((*FALSE_WORDS, *_MORE_FALSE.split()), 0.0),
}
_LARGEST_WHOLE = 2**31 - 1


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
        return text(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)


def label(value: Any) -> str | None:
    """A name or an id: `NA` and `007` stay as they are, while outer spaces and the form of accents do not."""
    return unicodedata.normalize("NFC", text(value) or "").strip() or None


def keyword(value: Any) -> str:
    """A word as it was meant, however it was typed."""
    typed = unicodedata.normalize("NFKC", text(value) or "")
    return typed.replace("\ufe0f", "").replace("−", "-").strip().lower()


def is_missing(value: Any) -> bool:
    return keyword(value) in _MISSING


def number(value: Any) -> float | None:
    if value is None:
        return None
    if isinstance(value, int | float):
        found = float(value)
    elif (word := keyword(value)) in _MISSING:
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
    if found is not None and not (found.is_integer() and abs(found) <= _LARGEST_WHOLE):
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


def alternatives(key: Any) -> str | None:
    """A key that may be a list of accepted answers."""
    return BETWEEN_ACCEPTED.join(filter(None, map(text, key if isinstance(key, list) else [key]))) or None


def field(record: Any, name: str) -> Any:
    """The value under a key, or under a dotted path of keys."""
    if not isinstance(record, Mapping):
        return None
    if name in record:
        return record[name]
    first, dot, rest = name.partition(".")
    return field(record.get(first), rest) if dot else None


def message_text(content: Any) -> str | None:
    """What a chat message says. Reasoning is not part of the answer, and media are only named."""
    if not isinstance(content, list):
        return text(content)
    parts = [part if isinstance(part, dict) else {"text": part} for part in content]
    said = [part for part in parts if part.get("type") not in ("reasoning", "thinking")]
    return "\n".join(text(part.get("text", f"[{part.get('type')}]")) or "" for part in said)


def prompt_text(prompt: Any) -> str | None:
    """A prompt that may be a list of chat messages, or such a list written as JSON."""
    messages = prompt
    if isinstance(prompt, str) and prompt.startswith("[") and '"role"' in prompt:
        try:
            messages = json.loads(prompt)
        except (ValueError, RecursionError):
            return text(prompt)
    if not (isinstance(messages, list) and messages and all(field(m, "role") for m in messages)):
        return text(prompt)
    if len(messages) == 1:
        return message_text(messages[0].get("content"))
    return "\n\n".join(f"{text(m['role'])}: {message_text(m.get('content')) or ''}" for m in messages)
