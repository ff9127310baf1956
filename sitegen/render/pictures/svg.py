"""A scene as SVG."""

from html import escape
from itertools import pairwise

from sitegen.render.pictures.scene import PALETTE, PAPER, Box, Dot, Scene, Shape, Strip
from sitegen.render.pieces import Part, Rows
from sitegen.render.text_formats import one_line

_FONTS = "Helvetica,Arial,'Liberation Sans','PingFang SC','Microsoft YaHei','Noto Sans CJK SC',sans-serif"
_SCALE = 0.6  # a scene is measured in the pixels of a dense screen
_ANCHORS = {0: "", 0.5: ' text-anchor="middle"', 1: ' text-anchor="end"'}


def svg(scene: Scene, description: str) -> bytes:
    lines = [_opening(scene, description), *map(_element, scene.shapes), "</svg>\n"]
    return "\n".join(lines).encode()


def svg_strips(scene: Scene, description: str) -> list[Part]:
    """Each is a group that says where it lies, so that the chosen ones can be stacked."""
    pieces: list[str | Rows] = [_opening(scene, description)]
    for strip, after in pairwise([*scene.strips, Strip(len(scene.shapes), scene.height)]):
        shapes = "".join(map(_element, scene.shapes[strip.shape : after.shape]))
        group = f'<g data-top="{strip.y}" data-bottom="{after.y}">{shapes}</g>\n'
        if strip.place is None:
            pieces.append(Rows(group, {}) if strip.heads else group)
        elif isinstance(pieces[-1], Rows):
            pieces[-1].texts[strip.place] = group
        else:
            pieces.append(Rows("", {strip.place: group}))
    return [Part([*pieces, "</svg>\n"], 0, len(scene.strips))]


def _opening(scene: Scene, description: str) -> str:
    width, height = round(_SCALE * scene.width), round(_SCALE * scene.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {scene.width} {scene.height}" role="img" font-family="{_FONTS}">\n'
        f"<title>{escape(one_line(description))}</title>\n"
        + _element(Box(0, 0, scene.width, scene.height, PAPER))
    )


def _element(shape: Shape) -> str:
    if isinstance(shape, Dot):
        return f'<circle cx="{shape.x}" cy="{shape.y}" r="{shape.radius}" fill="{PALETTE[shape.colour]}"/>'
    if isinstance(shape, Box):
        size = f'width="{shape.width}" height="{shape.height}"'
        return f'<rect x="{shape.x}" y="{shape.y}" {size} fill="{PALETTE[shape.colour]}"/>'
    style = shape.style
    font = f'font-size="{style.size}" fill="{PALETTE[style.colour]}"' + ' font-weight="bold"' * style.bold
    place = f'x="{shape.x}" y="{shape.baseline}"{_ANCHORS[shape.align]}'
    return f"<text {place} {font}>{escape(one_line(shape.text))}</text>"
