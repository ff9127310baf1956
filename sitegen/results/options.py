"""A prompt's lettered options, and which of them an answer names."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

# A label such as `A.`, `(a)` or `A、`, but not the start of `A.D.`.
_CLOSE = r"[)）．、：]|: |\."
_LABEL = rf"(?P<label>(?P<open>[(（]?)(?P<letter>[A-Za-z])(?P<close>{_CLOSE}(?![A-Za-z]\.)))"
OPTION_LINE = rf"(?m)^[ \t]*[(（]?[A-Z](?:{_CLOSE})"  # its start, for Polars, which cannot look ahead
_ON_LINES = re.compile(rf"^[ \t]*{_LABEL}", re.MULTILINE)
_IN_A_LINE = re.compile(rf"(?<![!-~]){_LABEL}")
_ASKS = r"\n(?:Answer|ANSWER)\b|\s(?:Answer|ANSWER)(?::| with )|答案[:：]"
_LINE_END, _PARAGRAPH_END = re.compile(rf"\n|{_ASKS}|\Z"), re.compile(rf"\n\s*\n|{_ASKS}|\Z")
_ANSWERED = re.compile(r"(?:^\W*(?i:answer|assistant)|答案|answer is)\W*([A-Z])\b.*\n\s*\S", re.MULTILINE)
_NO_WORDS = re.compile(r"[\s,，、/]*(?:or|and|或|和)?\s*")
# `D`, `(d)`, `AC`, `A and C` or `['A', 'C']`. Polars reads this pattern too.
_BETWEEN = r"""[\s()（）\[\]'"*,，、;|.。]"""
LETTERS = rf"^{_BETWEEN}*(?:[A-Z]+|[a-z])(?:{_BETWEEN}+(?:(?:and|or) )?[('\"]?[A-Za-z])*{_BETWEEN}*$"


class Option(NamedTuple):
    letter: str  # in capitals
    start: int  # of its label
    end: int
    words: str


@lru_cache(maxsize=64)
def options_of(prompt: str) -> Sequence[Option]:
    """The last options that are lettered A, B and so on. Earlier ones belong to worked examples."""
    found: list[Option] = []
    for labels in (_ON_LINES, _IN_A_LINE):
        for run in _runs(labels.finditer(prompt, found[-1].end if found else 0)):
            # Two initials in a sentence are no options.
            if len(run) > 2 or (len(run) == 2 and (labels is _ON_LINES or run[0]["open"])):
                found = _options(prompt, run) or found
    answered = _ANSWERED.search(prompt, found[-1].end) if found else None
    return () if answered and answered[1] <= found[-1].letter else found


def lettered(answer: str, options: Sequence[Option]) -> list[Option]:
    """Those that an answer of nothing but letters names, unless one of its letters has no option."""
    letters = re.findall("[A-Z]", re.sub("and|or", "", answer).upper()) if re.match(LETTERS, answer) else []
    by_letter = {option.letter: option for option in options}
    return (
        [by_letter[letter] for letter in letters] if len(by_letter.keys() & letters) == len(letters) else []
    )


def meant(answer: str | None, options: Sequence[Option]) -> list[Option]:
    """By their letters, or by the words of one, with or without its label. None where those disagree."""
    text = (answer or "").strip()
    label = _ON_LINES.match(text)
    labelled = (label["letter"].upper(), text[label.end() :].strip()) if label else None
    by_words = [
        option for option in options if text == option.words or labelled == (option.letter, option.words)
    ]
    by_letters = lettered(text, options)
    disagree = by_letters and by_words and by_letters != by_words
    return [] if disagree or len(by_words) > 1 else by_letters or by_words


def _runs(labels: Iterator[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Labels of one style that count up from A. A letter that comes twice leaves their ends in doubt."""
    run: list[re.Match[str]] = []
    for label in labels:
        if label["letter"] in "Aa":
            yield run
            run = [label]
        elif run and label.group("open", "close") == run[0].group("open", "close"):
            step = ord(label["letter"]) - ord(run[-1]["letter"])
            run = [*run, label] if step == 1 else run if step else []
    yield run


def _options(prompt: str, run: list[re.Match[str]]) -> list[Option]:
    ends = [label.start() for label in run[1:]]
    has_lines = any("\n" in prompt[label.end() : end].strip() for label, end in zip(run, ends, strict=False))
    last = (_PARAGRAPH_END if has_lines else _LINE_END).search(prompt, run[-1].end() + 1)
    options = []
    for label, end in zip(run, [*ends, last.start() if last else len(prompt)], strict=True):
        words = prompt[label.end() : end].rstrip()
        if not words or (label.re is _IN_A_LINE and _NO_WORDS.fullmatch(words)):
            return []
        options.append(
            Option(label["letter"].upper(), label.start("label"), label.end() + len(words), words.strip())
        )
    return options
