"""The texts on card.png: the prompt on the left, and beside it what was expected and what was given."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sitegen.render.cards import Card
from sitegen.render.drawn_text import Span
from sitegen.render.excerpt import marked_pieces
from sitegen.render.inlays import MARK
from sitegen.render.language.catalogue import Messages
from sitegen.render.pictures.link_preview import LEAD, TEXT
from sitegen.render.pictures.raster import Raster
from sitegen.render.pictures.scene import MUTED, PANEL, Photo, Style
from sitegen.render.pictures.sheet import MARGIN, Sheet, printable

_PAD, _GAP, _NARROW = 12, 28, 220
_HEADING = Style(18, MUTED, bold=True)
_FRAME = _HEADING.leading + _PAD + 8  # what a panel takes besides its lines
_MOST_CHARACTERS = 500  # from each end of a text; more would not fit
_FIRST_WORD, _LAST_WORD = re.compile(r"^\S{0,30}\s"), re.compile(r"\s\S{0,30}$")  # a cut may break them
_LONE_MARK = re.compile(rf"(?m)^(?:{MARK.pattern})$")


class _Panel(NamedTuple):
    part: str
    text: str
    marks: Sequence[range] = ()


class _Stack(NamedTuple):
    """Panels, one above the other."""

    sheet: Sheet
    panels: list[_Panel]
    width: int
    height: int

    def room(self, style: Style) -> int:
        return max((self.height - len(self.panels) * _FRAME) // style.leading, len(self.panels))

    def needs(self, style: Style) -> list[int]:
        width, most = self.width - 2 * _PAD, self.room(style) + 1
        return [self.sheet.count_lines(panel.text, style, width, most) for panel in self.panels]

    def fits(self, style: Style) -> bool:
        return sum(self.needs(style)) <= self.room(style)

    def draw(self, style: Style, left: int, messages: Messages) -> None:
        sheet, counts = self.sheet, self.needs(style)
        while sum(counts) > self.room(style):
            counts[counts.index(max(counts))] -= 1
        for panel, most in zip(self.panels, counts, strict=True):
            sheet.write(messages.text(f"card.part.{panel.part}"), _HEADING, 1, left, self.width)
            ends = panel.part != "reason" and not panel.marks
            lines = sheet.wrap(panel.text, style, self.width - 2 * _PAD, max(most, 1), ends)
            sheet.box(left, sheet.y + 2, self.width, len(lines) * style.leading + _PAD, PANEL)
            sheet.y += 2 + _PAD // 2
            sheet.place(lines, left + _PAD, panel.marks)
            sheet.y += 6 + _PAD // 2


def draw_panels(sheet: Sheet, card: Card, pictures: list[Raster], messages: Messages, bottom: int) -> bool:
    """Returns whether there was anything to draw."""
    top, height, stacks = sheet.y, bottom - sheet.y, []
    given = "answer" if card.answer is not None and not card.highlight else "response"
    parts = [part for part in ("expected", given, "reason") if part in card.parts]
    outcome = [_panel(card, part, messages) for part in parts[: max(height // (_FRAME + TEXT.leading), 1)]]
    width = room = sheet.inner
    if (card.prompt or pictures) and outcome:  # short answers leave their room to the prompt
        short = max(_Stack(sheet, outcome, _NARROW, height).needs(LEAD)) < 2
        width = _NARROW if short else (sheet.inner - _GAP) // (3 if pictures else 2)
        room -= _GAP + width
    left, prompt_height = MARGIN, height
    if pictures:
        taken, prompt_height = _draw_pictures(sheet, card, pictures, room, height)
        left, room = left + taken, room - taken
    if card.prompt and not (pictures and _LONE_MARK.fullmatch(card.prompt)):
        stacks.append(_prompt(sheet, card, room, prompt_height))
    if outcome:
        stacks.append(_Stack(sheet, outcome, width, height))
    # A preview is shown small, so short texts are set large.
    style = LEAD if all(stack.fits(LEAD) for stack in stacks) else TEXT
    for stack in stacks:
        sheet.y = top
        stack.draw(style, left, messages)
        left += stack.width + _GAP
    return bool(stacks or pictures)


def _draw_pictures(
    sheet: Sheet, card: Card, pictures: list[Raster], width: int, height: int
) -> tuple[int, int]:
    """Left of the prompt or under it, whichever shows them larger.

    Returns the width that they take from the prompt, and the height that they leave it.
    """
    if not card.prompt or _LONE_MARK.fullmatch(card.prompt):
        sheet.photos += _tiled(pictures, sheet.y, width, height)
        return width + _GAP, height
    lines = sheet.count_lines(card.prompt[: 2 * _MOST_CHARACTERS], TEXT, width - 2 * _PAD, 9)
    above = min(_FRAME + lines * TEXT.leading + _PAD, height - 1)
    beside = _tiled(pictures, sheet.y, width // 2, height)
    under = _tiled(pictures, sheet.y + above, width, height - above)
    if under[0].width > beside[0].width:
        sheet.photos += under
        return 0, above
    sheet.photos += beside
    return max(photo.x + photo.width for photo in beside) - MARGIN + _GAP, height


def _tiled(pictures: list[Raster], top: int, width: int, height: int) -> list[Photo]:
    """In the grid that makes the first one largest."""

    def grid(across: int) -> Iterator[Photo]:
        wide, high = (width + _PAD) // across, (height + _PAD) // math.ceil(len(pictures) / across)
        for at, picture in enumerate(pictures):
            scale = min((wide - _PAD) / picture.width, (high - _PAD) / picture.height, 3)
            size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
            yield Photo(MARGIN + at % across * wide, top + at // across * high, *size, picture.content)

    return max((list(grid(at + 1)) for at in range(len(pictures))), key=lambda photos: photos[0].width)


def _prompt(sheet: Sheet, card: Card, width: int, height: int) -> _Stack:
    """The prompt whole if it fits, or as an open or a closed card cuts it, or else its question alone."""
    prompt = card.prompt or ""

    def stack(text: str) -> _Stack:
        text = _LONE_MARK.sub("", text) if card.image else text
        return _Stack(sheet, [_Panel("prompt", _ends(text.strip()))], width, height)

    def fits(text: str) -> bool:
        return len(text) <= 2 * _MOST_CHARACTERS and stack(text).fits(TEXT)

    if fits(prompt):
        return stack(prompt)
    for cut in (card.excerpt, card.glance):
        spans = [(start, end) for kind, start, end in cut("prompt").stretches if kind == "shown"]
        if fits(text := _only(prompt, spans)):
            return stack(text)
    last_lines = stack(text).room(TEXT) // 2  # what wrapping keeps of the end
    if card.question and stack(prompt[card.question[0] :]).needs(TEXT)[0] > last_lines:
        return stack(_only(prompt, [card.question]))
    return stack(text)


def _panel(card: Card, part: str, messages: Messages) -> _Panel:
    """A response with marks starts just before its first. Any other long text keeps both its ends."""
    whole = getattr(card, part).strip() or messages.text("model.picture.blank")
    pieces = marked_pieces(whole, card.marks) if part == "response" else []
    if len(pieces) < 2:
        return _Panel(part, _ends(whole))
    text, marks = "", []
    for piece, marked in pieces:
        lead_in = not text and not marked and len(piece) > 40
        shown = printable("… " + piece[-30:].split(" ", 1)[-1] if lead_in else piece[: 4 * _MOST_CHARACTERS])
        if marked:
            marks.append(range(len(text), len(text) + len(shown)))
        text += shown
    return _Panel(part, text[: 4 * _MOST_CHARACTERS], marks)


def _ends(text: str) -> str:
    if len(text) <= 2 * _MOST_CHARACTERS:
        return text
    return f"{_LAST_WORD.sub('', text[:_MOST_CHARACTERS])} … {_FIRST_WORD.sub('', text[-_MOST_CHARACTERS:])}"


def _only(text: str, spans: list[Span]) -> str:
    """Each gap is marked and ends its line, so that two spans never read as one sentence."""
    kept, at = "", 0
    for start, end in [*spans, (len(text), len(text))]:
        if text[at:start].strip():
            kept = kept.rstrip() + " …\n"
        kept, at = kept + text[start:end], end
    return kept
