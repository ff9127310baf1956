"""What a page shows in the place of a piece of text. It is found here, once, for cards and scripts alike."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import polars as pl

from sitegen.render import formulas
from sitegen.render.drawn_text import Span

# The parts that have inlays, with the columns that those depend on. A response is always verbatim.
DEPENDS_ON = {
    "prompt": ("prompt", "pictures"),
    "expected": ("expected", "answer"),
    "answer": ("answer", "expected"),
}
MOST_GROWTH = 25  # of a text that is all formulas, and those of one letter
_PLACE_BYTES = 50
MARK = re.compile(r"<image(?:[ _]?(\d{1,4}))?>|\[(?:input_)?image(?:_url)?( [0-9a-f]{8})?\]")  # of a picture


class Inlay(NamedTuple):
    start: int  # in code points
    end: int
    kind: Literal["formula", "drawing", "picture"]
    value: str  # MathML, nothing, or what `placed_pictures` says


def find_inlays(part: str, row: Mapping[str, Any]) -> list[Inlay]:
    """In order. Of two that overlap, the one that was found first stays."""
    kept: list[Inlay] = []
    for inlay in _of_every_kind(part, row) if part in DEPENDS_ON else ():
        if not any(inlay.start < other.end and other.start < inlay.end for other in kept):
            kept.append(inlay)
    return sorted(kept, key=lambda inlay: inlay[:2])


def may_have_inlays(part: str, rows: pl.DataFrame) -> pl.Series:
    """A quick test, so that most rows of most results never reach Python."""
    signs = formulas.MARKED if part == "prompt" else f"{formulas.MARKED}|{formulas.COMMAND}"
    found = rows[part].str.contains(signs).fill_null(False)
    return found | rows["pictures"].is_not_null() if part == "prompt" and "pictures" in rows else found


def growth(part: str, rows: pl.DataFrame) -> float:
    """How many times its own size a part of these rows takes together with its inlays."""
    hopeful = rows.filter(may_have_inlays(part, rows)).iter_rows(named=True)
    added = sum(len(inlay.value) + _PLACE_BYTES for row in hopeful for inlay in find_inlays(part, row))
    return 1 + added / max(int(rows[part].str.len_bytes().sum()), 1)


def _of_every_kind(part: str, row: Mapping[str, Any]) -> Iterator[Inlay]:
    if part == "prompt" and row.get("pictures"):
        yield from placed_pictures(row["prompt"], row["pictures"])
    answer = (row["answer"] or "") if "answer" in row else None
    if part == "prompt" or not formulas.stay_as_typed(row.get("expected") or "", answer):
        for span, mathml in formulas.formulas(row.get(part) or "", bare=part != "prompt"):
            yield Inlay(*span, "formula" if mathml else "drawing", mathml)


def placed_pictures(prompt: str, described: Sequence[str]) -> Iterator[Inlay]:
    """A value is the picture's number, or - if it is alone, and then its description by the gallery.

    A mark has its picture's number, or else takes the next. One that is left without any stays as typed.
    """
    marks = [] if "</image>" in prompt else list(MARK.finditer(prompt))
    first = int(not any(mark[1] and not int(mark[1]) for mark in marks))  # some count from 0
    places: dict[int, Span] = {}
    for mark in marks:
        is_repeat = mark[2] and len(marks) > len(described) and prompt.index(mark[0]) < mark.start()
        meant = [int(mark[1]) - first] if mark[1] else range(len(described))
        if not is_repeat and (free := [at for at in meant if at not in places]):
            places[free[0]] = mark.start(), mark.end() + prompt.startswith("\n", mark.end())
    for at, description in enumerate(described):
        start, end = places.get(at, (len(prompt), len(prompt)))
        yield Inlay(start, end, "picture", f"{at + first if len(described) > 1 else '-'} {description}")


def out_of_folds(inlays: Sequence[Inlay], folds: Sequence[Span], length: int) -> list[Inlay]:
    """A picture that a fold would hide follows the text instead, and its mark stays as typed."""

    def moved(inlay: Inlay) -> Inlay:
        is_hidden = any(max(inlay.start, low) < min(inlay.end, high) for low, high in folds)
        return inlay._replace(start=length, end=length) if is_hidden and inlay.kind == "picture" else inlay

    return sorted(map(moved, inlays), key=lambda inlay: inlay[:2])
