"""A file cut at its rows, so that a page can put it together from the rows that a reader has chosen."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Rows(NamedTuple):
    before: str  # only if any of them is there
    texts: dict[int, str]  # by the row's place


class Part(NamedTuple):
    """It takes the rows from `start` to `stop`, and is left out if there are too few to reach it."""

    pieces: Sequence[str | Rows]
    start: int = 0
    stop: int = 0


def whole(parts: Iterable[Part]) -> str:
    """With every row in its place. assets/board.js does the same for others."""
    texts = []
    for pieces, start, stop in parts:
        for piece in pieces:
            if isinstance(piece, str):
                texts.append(piece)
            elif rows := "".join(piece.texts.get(place, "") for place in range(start, stop)):
                texts.append(piece.before + rows)
    return "".join(texts)
