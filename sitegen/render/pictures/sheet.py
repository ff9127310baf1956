"""Lays out a scene from the top down, and wraps its text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from sitegen.render.drawn_text import drawn_spans
from sitegen.render.markup import visible
from sitegen.render.pictures.fonts import Fonts
from sitegen.render.pictures.scene import INK, PAPER, Box, Photo, Scene, Shape, Strip, Style, Text
from sitegen.render.text_formats import columns

MARGIN = 56
_CLOSING = "，。、；：！？）”"  # no line starts with one
_SPACE = re.compile(r"[^\S\n ]")
_CUT = " …"


class Line(NamedTuple):
    text: str
    start: int  # in the printable form of the whole text
    style: Style


def printable(text: str) -> str:
    return text if text.replace("\n", "").isprintable() else _SPACE.sub(" ", visible(text))


class Sheet:
    """`y` is how far down it has come. Text runs between the margins unless it is given a place."""

    def __init__(self, fonts: Fonts, width: int, y: int) -> None:
        self.fonts, self.width, self.y = fonts, width, y
        self.inner = width - 2 * MARGIN
        self.shapes: list[Shape] = []
        self.photos: list[Photo] = []
        self.strips = [Strip(0, 0)]

    def scene(self, height: int) -> Scene:
        return Scene(self.width, height, self.shapes, self.photos, self.strips)

    def cut(self, place: int | None = None, heads: bool = False) -> None:
        self.strips.append(Strip(len(self.shapes), self.y, place, heads))

    def box(self, x: int, y: int, width: int, height: int, colour: int) -> None:
        self.shapes.append(Box(x, y, width, height, colour))

    def label(self, text: str, style: Style, x: int, align: float = 0) -> None:
        """On the current line."""
        self.shapes.append(Text(text, x, self.y + style.size, style, align))

    def write(self, text: str, style: Style, most: int = 1, left: int = MARGIN, width: int = 0) -> None:
        self.place(self.wrap(text, style, width or self.width - MARGIN - left, most), left)

    def place(self, lines: list[Line], left: int, marks: Sequence[range] = ()) -> None:
        """`marks` are the characters to highlight."""
        for text, start, style in lines:
            self.label(text, style, left)
            for mark in marks:
                before = text[: max(mark.start - start, 0)]
                if marked := text.removesuffix(_CUT)[len(before) : max(mark.stop - start, 0)]:
                    x, width = left + self.fonts.width(before, style), self.fonts.width(marked, style)
                    self.box(x - 1, self.y + 2, width + 2, style.leading - 3, INK)
                    self.label(marked, style._replace(colour=PAPER), x)
            self.y += style.leading

    def count_lines(self, text: str, style: Style, width: int, most: int) -> int:
        return len(list(islice(self._lines(text, style, width), most)))

    def wrap(self, text: str, style: Style, width: int, most: int, ends: bool = False) -> list[Line]:
        """At most `most` lines. A longer text keeps its start, and with `ends` its end too."""
        lines = list(islice(self._lines(text, style, width), None if ends else most + 1))
        if len(lines) <= most:
            return lines
        tail = most // 2 if ends else 0
        *head, last = lines[: most - tail]
        kept = next(self._lines(last.text, last.style, width - self.fonts.width(_CUT, last.style)))
        return [*head, last._replace(text=kept.text + _CUT), *lines[len(lines) - tail :]]

    def _lines(self, text: str, style: Style, width: int) -> Iterator[Line]:
        text, offset = printable(text), 0
        code = drawn_spans(text) if "\n" in text else []
        for paragraph in text.split("\n"):
            is_code = any(low <= offset < high for low, high in code)
            its_style = style._replace(fixed=True) if is_code else style
            letters = self.fonts.letters(its_style)
            edges, start = list(accumulate(map(letters.width, paragraph), initial=0)), 0
            while start < len(paragraph):
                end = max(bisect_right(edges, edges[start] + width) - 1, start + 1)
                if end < len(paragraph):
                    end = _last_break(paragraph, start, end)
                yield Line(paragraph[start:end], offset + start, its_style)
                start = end + paragraph.startswith(" ", end)
            offset += len(paragraph) + 1


def _last_break(text: str, start: int, end: int) -> int:
    """After a word or beside a Chinese character. A word wider than the line breaks at a hyphen, if any."""
    for at in range(end, start, -1):
        before, after = text[at - 1], text[at]
        ends_word = after == " " and before != " "
        if ends_word or (after not in _CLOSING and columns(before + after) > 2):
            return at
    return max(text.rfind(mark, start + 1, end) for mark in "-_/") + 1 or end
