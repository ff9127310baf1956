"""A conversation laid out for a page: what folds, and what is cut where it has too little room.

templates/macros/conversation.html and assets/explorer-conversation.js only draw this.
"""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import msgspec

from sitegen.results.messages import Turn, turns_of

PartKind = Literal["words", "reasoning", "call", "output", "system"]

_UNFOLDED = {"words": 1500, "call": 600, "output": 160, "system": 160, "reasoning": 0}  # characters
_LINE, _PREVIEW, _CALL_AT_A_GLANCE, _LAST_CALLS = 30, 60, 90, 2
_LIMITS = (20_000, 5_000, 1_500, 500, 160)  # for a long text, each tried before any turn is left out
_LONGEST_NAME = 100
_BROKEN_WORD = re.compile(r" \S{0,15}$")  # a longer stretch may be a sentence without spaces
_MOST_UNFOLDED, _FIRST_TURNS, _LAST_TURNS, _TURNS_A_FOLD = 40, 4, 12, 20


class Part(msgspec.Struct, omit_defaults=True):
    kind: PartKind
    length: int
    start: str
    omitted: int = 0  # characters between `start` and `end`
    end: str = ""
    name: str = ""  # of the tool that is called
    preview: str | None = None  # None unless it is folded


class ShownTurn(msgspec.Struct):
    number: int
    speaker: str
    name: str  # of a tool, or of a speaker for whom pages have no word
    parts: list[Part]


class TurnRange(msgspec.Struct):
    kind: Literal["shown", "folded", "omitted"]
    first: int
    last: int
    turns: list[ShownTurn]


class Thread(msgspec.Struct):
    turns: int
    runs: list[TurnRange]
    last_calls: list[tuple[str, str]]  # the model's: each a tool's name and the start of its arguments
    is_cut: bool


class Room(NamedTuple):
    characters: int
    markup: int = 20  # what each part of a turn takes of them besides its text


def thread_of(messages: str | None, room: Room) -> Thread:
    """Long texts lose their middles first, and then the conversation does."""
    turns = turns_of(messages)
    for limit in (room.characters, *(limit for limit in _LIMITS if limit < room.characters)):
        shown = list(_shown_turns(turns, limit))
        sizes = [
            sum(part.length - part.omitted + room.markup for part in turn.parts) or room.markup
            for turn in shown
        ]
        if sum(sizes) <= room.characters:
            break
    start, end, left = 0, len(shown), room.characters
    while start < end:  # the end decides the verdict, so it keeps two turns for each of the start
        at = start if len(shown) - end > 2 * start else end - 1
        if (left := left - sizes[at]) < 0:
            break
        start, end = (start + 1, end) if at == start else (start, end - 1)
    calls = [call for turn in turns if turn.by_model for call in turn.calls][-_LAST_CALLS:]
    return Thread(
        len(shown),
        list(_runs(shown, range(start, end))),
        [
            (_brief(call.name, _LONGEST_NAME), _brief(_arguments(call.arguments, ", "), _CALL_AT_A_GLANCE))
            for call in calls
        ],
        start < end or any(part.omitted for turn in shown for part in turn.parts),
    )


def _runs(turns: list[ShownTurn], omitted: range) -> Iterator[TurnRange]:
    end = len(turns)
    middle = range(_FIRST_TURNS, end - _LAST_TURNS) if end > _MOST_UNFOLDED else range(0)
    edges = {at for at in (*middle[::_TURNS_A_FOLD], middle.stop) if at not in omitted}
    edges |= {0, end, *((omitted.start, omitted.stop) if omitted else ())}
    for low, high in pairwise(sorted(edges)):
        if low in omitted:
            yield TurnRange("omitted", low + 1, high, [])
        else:
            yield TurnRange(
                "folded" if low in middle and high - low > 1 else "shown", low + 1, high, turns[low:high]
            )


def _shown_turns(turns: Sequence[Turn], limit: int) -> Iterator[ShownTurn]:
    tools: dict[str, str] = {}  # some harnesses use an id again, for a later call
    for number, turn in enumerate(turns, 1):
        kind: PartKind = "output" if turn.role == "tool" else "system" if turn.role == "system" else "words"
        parts = [_part("reasoning", turn.reasoning, limit), _part(kind, turn.content, limit)]
        calls = [_part("call", _arguments(call.arguments), limit, call.name) for call in turn.calls]
        speaker, name = "given" if turn.given else turn.role, turn.name or tools.get(turn.call_id, "")
        if turn.role not in ("system", "user", "assistant", "tool"):
            speaker, name = "other", f"{turn.role} {name}".strip()
        tools |= {call.id: call.name for call in turn.calls if call.id}
        yield ShownTurn(
            number, speaker, _brief(name, _LONGEST_NAME), [part for part in parts if part.length] + calls
        )


def _part(kind: PartKind, text: str, limit: int, name: str = "") -> Part:
    unfolded = _UNFOLDED[kind]
    folds = len(text) > unfolded or text.count("\n") > unfolded // _LINE
    kept = max(limit, unfolded)
    omitted = len(text) - kept if len(text) > kept + _PREVIEW else 0  # saying so takes room too
    start, end = (text[: kept // 2], text[kept // 2 + omitted :]) if omitted else (text, "")
    return Part(
        kind, len(text), start, omitted, end, _brief(name, _LONGEST_NAME), _brief(text) if folds else None
    )


def _brief(text: str, length: int = _PREVIEW) -> str:
    start = " ".join(text[:length].split())
    return _BROKEN_WORD.sub("", start) + "…" if len(text) > length else start


def _arguments(written: str, between: str = "\n") -> str:
    """One to a line, without the escapes that hide code and Chinese. Anything but an object stays."""
    try:
        values = msgspec.json.decode(written, type=dict[str, msgspec.Raw])
        return between.join(f"{name}: {_value(bytes(value).decode())}" for name, value in values.items())
    except (msgspec.DecodeError, RecursionError):
        return written


def _value(written: str) -> str:
    if "\\" not in written:
        return written
    value = msgspec.json.decode(written)
    return f'"{value}"' if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
