"""Naming a difference that leaves the words alone. Each name is tested on the two texts, so it is true."""

import string
import unicodedata
from collections.abc import Callable, Collection

from sitegen.answers.equivalence.unwrap import narrow, squeeze, unmark


def _without_punctuation(text: str) -> str:
    marks = string.punctuation + "−"
    return "".join(char for char in text if char not in marks and unicodedata.category(char)[0] != "P")


def _half_width(text: str) -> str:
    return "".join(narrow(char) if unicodedata.east_asian_width(char) == "F" else char for char in text)


_LAYERS: dict[str, Callable[[str], str]] = {
    "width": _half_width,
    "markup": unmark,
    "case": str.casefold,
    "punctuation": _without_punctuation,
    "spacing": lambda text: "".join(text.split()),
}


def sole_difference(expected: str, answer: str) -> str | None:
    for name in ("case", "spacing", "width"):
        if _LAYERS[name](expected) == _LAYERS[name](answer):
            return name
    texts = expected, answer
    if any(unmark(text) != text.strip() for text in texts) and len({squeeze(unmark(t)) for t in texts}) == 1:
        return "markup"
    return "punctuation" if _without_punctuation(expected) == _without_punctuation(answer) else None


def needs_one_of(rules: Collection[str], expected: str, text: str) -> bool:
    """Whether the key is the text, or is in it, only once a difference that `rules` names is overlooked."""
    if not (kept := _LAYERS.keys() & rules):
        return False
    wanted, given = _peeled(expected, ()), _peeled(text, ())
    kept_wanted, kept_given = _peeled(expected, kept), _peeled(text, kept)
    return kept_wanted != kept_given if wanted == given else wanted in given and kept_wanted not in kept_given


def _peeled(text: str, kept: Collection[str]) -> str:
    for name, peel in _LAYERS.items():
        text = text if name in kept else peel(text)
    return text
