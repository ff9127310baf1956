"""Verbatim text for a page: what stays in view, what folds, and which pieces are marked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Literal, NamedTuple

from sitegen.render.drawn_text import Span, drawn_spans
from sitegen.render.inlays import Inlay, out_of_folds
from sitegen.results.options import options_of

Inlaid = list[tuple[str, bool, Inlay | None]]  # text, whether it is marked, and what stands in its place
Marks = Sequence[str | None]
Kind = Literal["shown", "folded", "shared"]  # the last is instructions that a whole family has

_FOLDED_EACH_SIDE = 1200
_MOST_MARKS = 200
_LINE = 45  # characters that take about a line of a card
_WIDE = re.compile(r"[\u2e80-\ud7a3\uff01-\uff60]")
_SHORTEST_QUESTION, _LONGEST_QUESTION, _LONGEST_OPTIONS = 40, 400, 800  # characters
_QUESTION_MARK = re.compile(r"(?<=\S)\?(?!\w)|？")
_SENTENCE_END = re.compile(r"\n|[.!?] +|[。！？]")


class Stretch(NamedTuple):
    kind: Kind
    start: int
    end: int


@dataclass(frozen=True)
class Excerpt:
    text: str
    stretches: list[Stretch]  # they cover the text
    marks: Marks = ()
    inlays: Sequence[Inlay] = ()

    @property
    def is_cut(self) -> bool:
        return any(stretch.kind != "shown" for stretch in self.stretches)

    @property
    def omitted(self) -> int:
        return sum(map(self.omitted_from, self.stretches))

    def omitted_from(self, stretch: Stretch) -> int:
        return stretch.end - stretch.start - sum(end - start for start, end in self.kept(stretch))

    def kept(self, stretch: Stretch) -> list[Span]:
        """No page holds the middle of a long fold."""
        kind, start, end = stretch
        left = _around(start + _FOLDED_EACH_SIDE, self.inlays)[1]
        right = _around(end - _FOLDED_EACH_SIDE, self.inlays)[0]
        return [(start, left), (right, end)] if kind != "shown" and left < right else [(start, end)]

    def blocks(self, start: int, end: int) -> Iterator[tuple[Inlaid, bool]]:
        """Each with whether it is drawn, rather than prose."""
        if start == end:
            yield [("", False, inlay) for inlay in self.inlays if inlay.start == len(self.text)], False
        for low, high, drawn in _split(start, end, self._drawn):
            pieces: Inlaid = []
            for inlay in [inlay for inlay in self.inlays if low <= inlay.start < high]:
                pieces += [*self._plain(low, inlay.start), (self.text[inlay.start : inlay.end], False, inlay)]
                low = inlay.end
            yield pieces + self._plain(low, high), drawn

    def _plain(self, start: int, end: int) -> Inlaid:
        return [
            (self.text[left:right], marked, None) for left, right, marked in _split(start, end, self._marked)
        ]

    @cached_property
    def _drawn(self) -> list[Span]:
        text = self.text
        for start, end, kind, _ in self.inlays:
            if kind in ("formula", "drawing"):  # their lines are not to be taken for code
                text = text[:start] + "x" * (end - start) + text[end:]
        return drawn_spans(text)

    @cached_property
    def _marked(self) -> list[Span]:
        return _find(self.marks, self.text)


def excerpt(
    text: str,
    head: int,
    tail: int,
    marks: Marks = (),
    shared: Span = (0, 0),
    needed: Span | None = None,
    inlays: Sequence[Inlay] = (),
) -> Excerpt:
    """About `head` and `tail` characters stay in view, and fewer where the lines are short.

    `shared` is how many characters at each end are a family's instructions. What is `needed` never folds.
    """
    low, high = shared[0], max(len(text) - shared[1], needed[1] if needed else 0)
    if len(_WIDE.findall(text, low, low + head)) > head / 3:
        head, tail = head // 2, tail // 2
    body = text[low:high]
    start, end = low + _reach(body[:head], head), high - _reach(body[::-1][:tail], tail)
    drawings = [inlay for inlay in inlays if inlay.kind == "drawing"]  # each folds to a line by itself
    if (before := _around(end, drawings)[0]) < end:
        end = before - _reach(text[max(before - tail, 0) : before][::-1], tail)
    start, end = _around(start, inlays)[1], _around(end, inlays)[0]
    slack = (head + tail) // 3  # a fold takes a line itself
    gaps = [(start, min(needed[0], end)), (max(needed[1], start), end)] if needed else [(start, end)]
    folds = []
    for left, right in gaps:
        words = "".join(
            text[at:to]
            for at, to, drawn in _split(left, right, [inlay[:2] for inlay in drawings])
            if not drawn
        )
        if left < right and (len(words) > slack or words.count("\n") > max(slack // 25, 2)):
            folds.append((left, right))
    kinds: list[Kind] = ["shared", "shown"]
    for _ in folds:
        kinds += ["folded", "shown"]
    return _made_of(text, [*kinds, "shared"], (low, *chain(*folds), high), marks, inlays)


def asked(prompt: str, start: int = 0) -> Span | None:
    """The last question from `start` on, with its lettered options unless they are very long."""
    marks = [found.end() for found in _QUESTION_MARK.finditer(prompt, start)]
    listed = options_of(prompt)
    options = (listed[0].start, listed[-1].end) if listed and listed[0].start >= start else None
    if options and marks and marks[-1] > options[1]:  # the question follows the lettered lines
        options = (options[0], marks[-1]) if marks[-1] - options[0] <= _LONGEST_OPTIONS else None
    if options:  # a passage has questions of its own, further up
        marks = [at for at in marks if 0 <= options[0] - at <= _LONGEST_QUESTION] or [options[0]]
    if not marks:
        return None
    end = marks[-1]
    first = max(end - _LONGEST_QUESTION, start)
    sentences = [found.end() for found in _SENTENCE_END.finditer(prompt, first, end - _SHORTEST_QUESTION)]
    if options:
        end = options[1] if options[1] - options[0] <= _LONGEST_OPTIONS else options[0]
    return max(sentences, default=first), end


def gist(text: str, size: int, marks: Marks = ()) -> Excerpt:
    """About `size` characters of a response: those around its first mark, or else as many at each end."""
    if not excerpt(text, size // 2, size // 2).is_cut:
        start, end = 0, len(text)
    elif marked := _find(marks, text):
        at, before = marked[0][0], size // 3
        start = at - _reach(text[max(at - before, 0) : at][::-1], before)
        end = at + _reach(text[at : at + size - before], size - before)
    else:
        return excerpt(text, size, size)
    return _made_of(text, ("folded", "shown", "folded"), (start, end), marks)


def marked_pieces(text: str, marks: Marks) -> list[tuple[str, bool]]:
    return [(text[left:right], marked) for left, right, marked in _split(0, len(text), _find(marks, text))]


def _made_of(
    text: str, kinds: Sequence[Kind], cuts: Sequence[int], marks: Marks, inlays: Sequence[Inlay] = ()
) -> Excerpt:
    """An inlay that a cut would break stays in view, and so do those that follow the text."""
    edges = (_around(at, inlays)[kind == "shown"] for kind, at in zip(kinds, cuts, strict=False))
    spans = zip(kinds, pairwise((0, *accumulate(edges, max), len(text))), strict=True)
    stretches = [Stretch(kind, start, end) for kind, (start, end) in spans if start < end]
    folds = [(start, end) for kind, start, end in stretches if kind != "shown"]
    inlays = out_of_folds(inlays, folds, len(text))
    if inlays and inlays[-1].start == len(text):
        stretches.append(Stretch("shown", len(text), len(text)))
    return Excerpt(text, stretches, marks, inlays)


def _around(at: int, inlays: Sequence[Inlay]) -> Span:
    """The ends of the inlay that a cut would break, or else the cut twice."""
    return next((inlay[:2] for inlay in inlays if inlay.start < at < inlay.end), (at, at))


def _split(start: int, end: int, spans: list[Span]) -> Iterator[tuple[int, int, bool]]:
    """The parts of a range, each with whether it is inside one of the spans."""
    touched = (span for span in spans if span[0] < end and span[1] > start)
    edges = [min(max(edge, start), end) for span in touched for edge in span]
    parts = enumerate(pairwise((start, *edges, end)))
    return ((low, high, at % 2 == 1) for at, (low, high) in parts if low < high)


def _find(marks: Marks, text: str) -> list[Span]:
    wanted = sorted({mark for mark in marks[:_MOST_MARKS] if mark}, key=lambda mark: (-len(mark), mark))
    patterns = "|".join(_pattern(mark, text) for mark in wanted)
    return [found.span() for found in re.finditer(patterns, text)] if wanted else []


def _pattern(mark: str, text: str) -> str:
    """A word is marked where it stands alone, so "the" leaves "other" be, unless it never stands alone."""
    before = "(?<![A-Za-z0-9])" if re.match("[A-Za-z0-9]", mark) else ""
    after = "(?![A-Za-z0-9])" if re.match("[A-Za-z0-9]", mark[-1]) else ""
    alone = before + re.escape(mark) + after
    return alone if re.search(alone, text) else re.escape(mark)


def _reach(text: str, characters: int) -> int:
    """How much of the text fits, ending at a line or a word if one is near."""
    fits = len("\n".join(text.split("\n")[: max(characters // _LINE, 2)]))
    if fits < len(text) or len(text) < characters:
        return fits
    for gap in ("\n", " "):
        if (at := text.rfind(gap)) > fits * 0.6:
            return at
    return fits
