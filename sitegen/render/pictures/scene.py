"""A picture as a plain value: shapes in the order that they are painted, in pixels from the top left."""

from collections.abc import Sequence
from typing import NamedTuple

# Sixteen colours in all, so that a PNG takes half a byte a pixel. Those without a name smooth edges.
PALETTE = (
    *("#ffffff", "#f3f2f0", "#dcdad6", "#c6c5c3", "#b0b0af", "#999a9b"),
    *("#828487", "#6d7074", "#585c61", "#43464a", "#2f3135", "#1b1d20"),
    *("#efc8c5", "#de908c", "#ce5952", "#bd2118"),
)
PAPER, PANEL, RULE, GREY, MUTED, INK, RED = 0, 1, 2, 6, 8, 11, 15


class Style(NamedTuple):
    size: int
    colour: int = INK
    bold: bool = False
    fixed: bool = False  # in width, for code

    @property
    def leading(self) -> int:
        return round(self.size * 1.32)


class Text(NamedTuple):
    text: str
    x: int
    baseline: int
    style: Style
    align: float = 0  # 0 starts at x, 0.5 is centred on it and 1 ends there


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    colour: int


class Dot(NamedTuple):
    x: int
    y: int
    radius: int
    colour: int


class Photo(NamedTuple):
    """An item's picture. Only a PNG has them."""

    x: int
    y: int
    width: int
    height: int
    content: bytes


Shape = Text | Box | Dot


class Strip(NamedTuple):
    """Where a band across the picture starts. Those of rows may be left out, or change places."""

    shape: int
    y: int
    place: int | None = None  # of its row
    heads: bool = False  # it belongs to the rows after it


class Scene(NamedTuple):
    width: int
    height: int
    shapes: list[Shape]
    photos: Sequence[Photo] = ()
    strips: Sequence[Strip] = ()
