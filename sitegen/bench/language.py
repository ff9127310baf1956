"""Counting and wording in the two languages. Chinese is counted in characters, English in words."""

import re
from collections.abc import Iterable

from sitegen.answers.equivalence.spelled_out import NUMERAL, numeral_value
from sitegen.bench.item import Lang

HAN = "[〇\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af]"
_LATIN = "[0-9A-Za-zÀ-ÖØ-öø-ɏ]"
# Hyphens and apostrophes join a word, and so do the marks inside 6:30, 1,000 and a.m.
_WORD = rf"{_LATIN}+(?:(?:['’‐‑-]|(?<=\d)[.,:](?=\d)|(?<=\b[apAP])\.(?=[mM]\b)){_LATIN}+)*"
_UNIT = {"zh": re.compile(HAN), "en": re.compile(_WORD)}


def either(lang: Lang, *, zh: str, en: str) -> str:
    return zh if lang == "zh" else en


def units(text: str, lang: Lang) -> list[str]:
    """The Han characters or the words of a text, without its punctuation and markup."""
    # Bold may open or close inside a word, as in **B**irds.
    return _UNIT[lang].findall(text.replace("*", ""))


def amount(count: int, lang: Lang) -> str:
    return either(lang, zh=f"{count}个汉字", en=f"{count} word" + "s" * (count != 1))


def quote(text: str) -> str:
    return f"“{text}”"


def series(parts: Iterable[str], lang: Lang, last: str = "and") -> str:
    *others, final = parts
    if lang == "zh":
        return "、".join([*others, final])
    return f"{', '.join(others)} {last} {final}" if others else final


def ordinal(number: int) -> str:
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def chinese_count(number: int) -> str:
    """One under 20, as it stands before a measure word."""
    ones = "一二三四五六七八九"[number % 10 - 1] if number % 10 else ""
    return "两" if number == 2 else "十" * (number // 10) + ones


def spelled_number(text: str) -> int | None:
    """The value of a whole number that is written in Chinese numerals or English words."""
    plain = " ".join(text.casefold().split())
    return numeral_value(plain) if re.fullmatch(NUMERAL, plain) else None
