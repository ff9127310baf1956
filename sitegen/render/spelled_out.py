"""A key and an answer as a reader needs them: a letter with its option's words, and blanks that matter."""

import re
from collections.abc import Mapping, Sequence

from sitegen.results.options import LETTERS, Option, lettered, meant, options_of

_LONGEST_WORDS = 200
_BLANKS = {" ": "␣", "\t": "⇥", "\n": "↵\n", "\r": "␍"}
_QUOTED = re.compile(r"""`.+?`|".+?"|(?<!\w)'.+?'(?!\w)|“.+?”|‘.+?’|「.+?」""")
_QUOTES = str.maketrans("", "", "'\"")


def offered(prompt: str | None, expected: str | None) -> Sequence[Option]:
    """The options, if the key is among them. Otherwise the lettered lines are something else."""
    options = options_of(prompt) if prompt and expected else ()
    return options if meant(expected, options) else ()


def spelled_out(
    prompt: str | None, expected: str | None, answer: str | None, response: str | None = None
) -> dict[str, str]:
    """Those of `expected` and `answer` that need it. With no answer, the response may be one."""
    given = answer or response
    if expected and given and _differ_in_blanks(expected, given):
        return {"expected": _with_blanks(expected), "answer": _with_blanks(given)}
    return {
        part: words
        for part, text in (("expected", expected), ("answer", given))
        if text and re.match(LETTERS, text) and (words := with_words(text, offered(prompt, expected)))
    }


def quoted(reason: str | None, response: str | None) -> list[str]:
    """The pieces of a response that the grader's reason quotes."""
    quotes = (quote[0][1:-1].strip(" .…") for quote in _QUOTED.finditer(reason or ""))
    return [quote for quote in quotes if quote and quote in (response or "")]


def shows_blanks(spelled: Mapping[str, str | None]) -> bool:
    return any(sign[0] in (text or "") for text in spelled.values() for sign in _BLANKS.values())


def _differ_in_blanks(expected: str, answer: str) -> bool:
    """Quotation marks aside, since models write strings with either kind or none."""
    key, given = expected.translate(_QUOTES), answer.translate(_QUOTES)
    return key != given and "".join(key.split()) == "".join(given.split())


def _with_blanks(text: str) -> str:
    return re.sub(r"\s", lambda blank: _BLANKS.get(blank[0], f"⟨U+{ord(blank[0]):04X}⟩"), text)


def with_words(answer: str, options: Sequence[Option]) -> str | None:
    """The letters stay as they were written, since their form may be why they failed."""
    chosen = lettered(answer, options) and meant(answer, options)
    only_letters = all(option.words == option.letter for option in options)  # as of a picture's parts
    words = "" if only_letters else "; ".join(option.words for option in chosen)
    ending = "…" if len(words) > _LONGEST_WORDS else ""
    return f"{answer.strip()}: {words[:_LONGEST_WORDS]}{ending}" if words else None
