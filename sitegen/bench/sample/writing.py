"""Texts that keep an item's rules, or slip from them in one way."""

import re
from collections.abc import Sequence
from functools import cache
from random import Random

from sitegen.bench.banned import find_banned
from sitegen.bench.item import Item, Lang
from sitegen.bench.language import either, units
from sitegen.bench.sample import chinese, english
from sitegen.bench.sample.phrases import forms

_PHRASES = {"zh": chinese.PHRASES, "en": english.PHRASES}
_SENTENCE = re.compile(r"\S[^.。]*[.。]")
_TRIES = 2000


def description(rng: Random, item: Item, length: int, *, exact: bool, slip: bool = False) -> str:
    """About the item's scene, `length` long or a little longer. A slip uses a banned word."""
    phrases, scene = _PHRASES[item.lang], item.spec["scene"]
    clause, *about_place = _SENTENCE.findall(phrases.places[scene["place"]])
    opening = phrases.settings[scene["weather"]].format(clause=clause.rstrip(".。"))
    moods = _SENTENCE.findall("".join(phrases.moods[scene[key]] for key in ("weather", "season", "time")))
    for attempt in range(_TRIES):
        near, far = [*about_place, *_shuffled(rng, moods)], _shuffled(rng, phrases.anywhere)
        # Sentences on the topic come first, unless none of them can carry the slip.
        templates = [opening, *(near + far if attempt < 20 else _shuffled(rng, near + far))]
        sentences = _fill(rng, item, templates, length, exact=exact, slip=slip)
        text = either(item.lang, zh="", en=" ").join(sentences)
        size = len(units(text, item.lang))
        if (size == length if exact else size >= length) and _slips(item, text) == slip:
            return text
    raise AssertionError(f"the phrases cannot make {length} units for {item.item_id}")


def poem(rng: Random, item: Item, initials: Sequence[str], lengths: Sequence[int]) -> str:
    phrases, lines = _PHRASES[item.lang], []
    endings = _shuffled(rng, phrases.verse_endings)
    for initial, length in zip(initials, lengths, strict=True):
        opening = phrases.verse_openings[initial]
        for ending in endings:
            readings = forms(opening + ending.format(**item.spec))
            if fitting := [line for line in readings if _size(line, item.lang) == length]:
                break
        lines.append(rng.choice(fitting))
        endings.append(endings.pop(endings.index(ending)))  # not to be used again soon
    return either(item.lang, zh="，\n", en=",\n").join(lines) + either(item.lang, zh="。", en=".")


def _fill(
    rng: Random, item: Item, templates: list[str], length: int, *, exact: bool, slip: bool
) -> list[str]:
    sentences: list[str] = []
    for template in templates:
        choices = [form for form in forms(template) if not exact or _size(form, item.lang) <= length]
        slipping = [form for form in choices if _slips(item, form)]
        if slip and slipping:
            choices, slip = slipping, False
        else:
            choices = [form for form in choices if form not in slipping]
        if choices:
            sentences.append(rng.choice(choices))
            length -= _size(sentences[-1], item.lang)
        if length <= 0 and not (slip and len(sentences) < 4):
            break
    return sentences


@cache
def _size(phrase: str, lang: Lang) -> int:
    return len(units(phrase, lang))


def _slips(item: Item, text: str) -> bool:
    return bool(find_banned(text, item.spec["banned"], item.lang))


def _shuffled(rng: Random, entries: Sequence[str]) -> list[str]:
    return rng.sample(entries, len(entries))
