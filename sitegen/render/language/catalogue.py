"""The site's sentences, from the catalogues in templates/messages/<language>/.

A message is plain text with fields:
    {name}             text as it is; a whole number with its digits grouped; a list joined with "and"
    {n:item|items}     the first form when n is 1, else the second
    {n:one=…|other=…}  the form for n's plural category in the language
    {share:%}          42%, never rounded to 0% or 100% unless it is; {share:.1%} keeps a decimal
    {value:score}      0.087
    {level:plain}      a number that is a label, with no grouping
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from sitegen.errors import SitegenError, listed, quoted
from sitegen.render.theme import read_text
from sitegen.support.notices import Notice

FALLBACK = "en"
MOST_LISTED = 5

_FIELD = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_NAMED_FORM = re.compile(r"(?:^|\|)(zero|one|two|few|many|other)=([^|]*)")
# Unless it is isolated, such a name draws the numbers and names beside it into its own direction.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\u200f\u202b\u2067\ufb1d-\ufdff\ufe70-\ufefc]")
_SIMPLE = frozenset({str, int, float, type(None)})
_split = cache(_FIELD.split)
# A message puts spaces around a field, in case it is a Latin name. A Chinese one needs none.
_HAN = "[\u3001-\u30ff\u4e00-\u9fff\uff01-\uff1f]"
_CHINESE_GAP = rf"({_HAN}(?:</a>)?) (?=(?:<a [^>]*>)?{_HAN})"


class Messages:
    def __init__(self, language: str, template_folders: Sequence[Path]) -> None:
        roots = [folder / "messages" for folder in reversed(template_folders)]
        known = sorted(
            {path.name for root in roots if root.is_dir() for path in root.iterdir() if path.is_dir()}
        )
        if language not in known:
            raise SitegenError(
                f"there are no messages for the language {quoted(language)}.",
                fix=f"Use one of {listed(known, 20)}, or add a folder of them under templates/messages.",
            )
        self.language = language
        self._spaceless = language.startswith(("zh", "ja"))
        written = _catalogue(roots, language)
        self._messages = written if language == FALLBACK else _catalogue(roots, FALLBACK) | written
        remembered = lru_cache(maxsize=8192, typed=True)  # tables say the same things often
        self._texts, self._markups = remembered(self._fill), remembered(self._markup)
        self.notices: list[Notice] = []
        if missing := sorted(self._messages.keys() - written.keys()):
            text = f"The language {quoted(language)} lacks messages, which are left in English"
            self.notices.append(Notice(f"{text}: {listed(missing, 3)}.", warning=True))
        if roots[1:] and (unknown := sorted(written.keys() - _catalogue(roots[:1], FALLBACK).keys())):
            self.notices.append(Notice(f"Your messages {listed(unknown, 10)} replace no packaged one."))
        marks = {",": self._messages["format.group"], ".": self._messages["format.decimal"]}
        self._digits = str.maketrans({usual: mark for usual, mark in marks.items() if mark != usual})

    def text(self, key: str, /, **fields: Any) -> str:
        """Plain text, for anything but HTML."""
        return (self._texts if _are_simple(fields) else self._fill)(key, str, **fields)

    def html(self, key: str, /, **fields: Any) -> Markup:
        """Only fields that are already Markup stay markup."""
        return (self._markups if _are_simple(fields) else self._markup)(key, **fields)

    def patterns(self, prefixes: tuple[str, ...]) -> dict[str, str]:
        """Messages with their fields unfilled, for a script to fill."""
        return {key: self._messages[key] for key in sorted(self._messages) if key.startswith(prefixes)}

    def number(self, value: float | None, decimals: int = 0) -> str:
        if value is None:
            return self.nothing
        written = f"{value * (1 + 1e-15):z,.{decimals}f}"  # a half rounds up; z: never −0.0
        return (written.translate(self._digits) if self._digits else written).replace("-", "−")

    def percent(self, share: float | None, decimals: int = 0) -> str:
        if share is None:
            return self.nothing
        return self._messages["format.percent"].replace("{n}", self._inside(100 * share, decimals, 100))

    def percent_against(self, share: float, limit: float) -> str:
        """With as many decimals as it takes for a share that falls short not to read as reaching `limit`."""
        shown = (n for n in range(1, 9) if round(100 * share + 1e-10, n) < round(100 * limit, 9))
        return self.percent(share, next(shown, 1))

    def score(self, value: float | None) -> str:
        return self.nothing if value is None else self._inside(value, 3, 1)

    @property
    def nothing(self) -> str:
        return self._messages["format.nothing"]

    def _inside(self, value: float, decimals: int, top: int) -> str:
        """Only a value at an end of the scale may print as that end."""
        step, rounded = 10.0**-decimals, round(value + 1e-10, decimals)  # a half rounds up
        if rounded == 0 and value > 1e-9:
            return "<" + self.number(step, decimals)
        if rounded == top and value < top - 1e-9:
            return ">" + self.number(top - step, decimals)
        return self.number(rounded, decimals)

    def _markup(self, key: str, /, **fields: Any) -> Markup:
        return Markup(self._fill(key, escape, **fields))

    def _fill(self, key: str, protect: Callable[[Any], str], /, **fields: Any) -> str:
        try:
            parts = _split(self._messages[key])
            filled = [protect(parts[0])]
            for name, spec, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
                filled += [self._field(fields[name], spec or "", protect), protect(after)]
        except KeyError as error:
            cause = (
                f"the message {key!r} of the language {self.language!r} needs {error}, which does not exist."
            )
            raise SitegenError(
                cause, fix="Compare it with the English one under templates/messages."
            ) from error
        return re.sub(_CHINESE_GAP, r"\1", "".join(filled)) if self._spaceless else "".join(filled)

    def _field(self, value: Any, spec: str, protect: Callable[[Any], str]) -> str:
        if "|" in spec:
            count = len(value) if isinstance(value, list | tuple) else value
            forms = dict(_NAMED_FORM.findall(spec))
            if "other" not in forms:
                return protect(spec.split("|")[count != 1])
            return protect(forms.get(_plural_rule(self._messages["site.lang"])(count or 0), forms["other"]))
        if isinstance(value, list | tuple):
            return self._join(
                [self._field(part, spec, protect) for part in value[: MOST_LISTED + 1]], len(value), protect
            )
        if isinstance(value, str):  # a name, or a figure that is already printed
            scrambles = not isinstance(value, Markup) and _RIGHT_TO_LEFT.search(value)
            return protect(f"\u2068{value}\u2069" if scrambles and "\u2068" not in value else value)
        if spec.endswith("%"):
            return protect(self.percent(value, int(spec[1:-1] or 0)))
        if spec == "score":
            return protect(self.score(value))
        if spec.startswith("."):
            return protect(self.number(value, int(spec[1:])))
        return protect(self.number(value) if isinstance(value, int | None) and spec != "plain" else value)

    def _join(self, parts: list[str], count: int, protect: Callable[[Any], str]) -> str:
        comma, last = (str(protect(self._messages[f"format.{name}"])) for name in ("comma", "and"))
        if count > len(parts):
            more = self._fill("format.more", protect, n=count - MOST_LISTED)
            return comma.join(parts[:MOST_LISTED]) + more
        return last.join(filter(None, [comma.join(parts[:-1]), *map(str, parts[-1:])]))


def _are_simple(fields: dict[str, Any]) -> bool:
    return not fields or _SIMPLE.issuperset(map(type, fields.values()))


@cache
def _plural_rule(language: str) -> Callable[[float], str]:
    from babel import Locale, UnknownLocaleError  # takes 30 ms, which English and Chinese do without

    try:
        return Locale.parse(language, sep="-").plural_form
    except (ValueError, UnknownLocaleError) as error:
        raise SitegenError(
            f"no plural rules are known for the language {quoted(language)}.",
            fix="Set site.lang in its messages to a code such as ru or pt-BR.",
        ) from error


def _catalogue(roots: Sequence[Path], language: str) -> dict[str, str]:
    """Later roots win, message by message."""
    messages: dict[str, str] = {}
    for path in (path for root in roots for path in sorted((root / language).glob("*.toml"))):
        try:
            messages.update(_parsed(read_text(path)))
        except tomllib.TOMLDecodeError as error:
            raise SitegenError(f"is not valid TOML: {error}.", fix="Correct that line.", file=path) from error
    return messages


@lru_cache(maxsize=128)  # a preview reads the same files for every build
def _parsed(text: str) -> tuple[tuple[str, str], ...]:
    return tuple(_flatten(tomllib.loads(text)))


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, str(value)
