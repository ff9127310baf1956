"""The one exception that a user can act on, and helpers for wording it."""

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from typing import Any


class SitegenError(Exception):
    """Bad input or a refused request. The message names the file, the cause and the fix."""

    def __init__(self, cause: str, *, fix: str = "", file: object = None) -> None:
        self.cause = cause
        self.fix = fix
        self.file = None if file is None else str(file)
        where = f"{self.file}: " if self.file else ""
        super().__init__(where + cause + (f"\nFix: {fix}" if fix else ""))


def quoted(value: object, limit: int = 80) -> str:
    """A user's value inside a message: on one line, and short."""
    text = str(value)
    return repr(text if len(text) <= limit else text[:limit] + "…")


def listed(values: Iterable[object], most: int = 5, spell: Callable[[Any], str] = quoted) -> str:
    every = list(values)
    return _the_first(map(spell, every[:most]), len(every) - most)


def places(unit: str, first: Sequence[int], count: int) -> str:
    """As in "rows 3, 8 and 12 more", from the first few of `count` numbers."""
    shown = [f"{place:,}" for place in first[:5]]
    return f"{unit}{'s' if count > 1 else ''} {_the_first(shown, count - len(shown))}"


def _the_first(shown: Iterable[str], more: int) -> str:
    return ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known word, or "" when none is near."""
    by_folded = {name.casefold(): name for name in known}
    near = get_close_matches(word.casefold(), by_folded, n=1)
    return f"Did you mean {quoted(by_folded[near[0]])}? " if near else ""
