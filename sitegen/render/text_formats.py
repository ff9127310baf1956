"""Two ways to write the same document outside a page: as Markdown, and for a terminal.

Each method returns a block. Names and texts come from the results, so they can add no structure of their own.
"""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from sitegen.render.markup import visible

_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+](?= )|(?<=^\d)[.)](?= )|:(?=//)|(?<=www)\.|@")
_WRAP = 100


@dataclass(frozen=True)
class Name:
    """A model, an item or a family, as the results spell it."""

    text: str


Line = str | Name | Sequence[str | Name]


def one_line(text: str) -> str:
    return visible(re.sub(r"[\t\r\n\u2028\u2029]+", " ", text))


def columns(text: str) -> int:
    """How wide the text is, where a Chinese character takes two columns."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def shortened(text: str, most: int) -> str:
    whole_words = re.sub(r" [a-z]{1,15}\Z", "", text[:most])
    return text if len(text) <= most else whole_words[: most - 1].rstrip() + "…"


class Terminal:
    def line(self, line: Line) -> str:
        parts = _parts(line)
        return "".join(self.name(part.text) if isinstance(part, Name) else self.text(part) for part in parts)

    def name(self, text: str) -> str:
        return one_line(text)

    def text(self, text: str) -> str:
        return one_line(text)

    def heading(self, line: Line, level: int) -> str:
        text = self.line(line)
        return f"{text}\n{'=-'[level > 1] * min(columns(text), _WRAP)}"

    def paragraph(self, line: Line) -> str:
        return textwrap.fill(self.line(line), _WRAP, break_long_words=False, break_on_hyphens=False)

    def caution(self, text: str) -> str:
        return textwrap.indent(self.paragraph(text), "! ")

    def bullets(self, lines: Sequence[Line]) -> str:
        return "\n".join(f"- {self.line(line)}" for line in lines)

    def verbatim(self, label: str, text: str) -> str:
        lines = visible(text).replace("\r\n", "\n").split("\n")
        return "\n".join([self.text(label), *(f"  | {line}" for line in lines)])

    def link(self, label: str, address: str) -> str:
        return f"{self.text(label)}: {one_line(address)}"

    def table(self, rows: Sequence[Sequence[Line]]) -> str:
        """The first row holds the headings."""
        cells = [[self.line(cell) for cell in row] for row in rows]
        widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]
        padded = (
            [cell + " " * (w - columns(cell)) for cell, w in zip(row, widths, strict=True)] for row in cells
        )
        return "\n".join("  ".join(row).rstrip() for row in padded)


class Markdown(Terminal):
    def name(self, text: str) -> str:
        """A code span, in which a tracker neither formats nor notifies anyone."""
        ticks, text = _ticks(text, 1), one_line(text)
        gap = " " if len(ticks) > 1 or not text.strip() else ""
        return f"{ticks}{gap}{text}{gap}{ticks}"

    def text(self, text: str) -> str:
        # A tracker looks for mentions after it has read the escapes, so a joiner has to part them.
        return _MARKDOWN.sub(lambda found: "@\u2060" if found[0] == "@" else "\\" + found[0], one_line(text))

    def heading(self, line: Line, level: int) -> str:
        return f"{'#' * (level + 1)} {self.line(line)}"

    def paragraph(self, line: Line) -> str:
        return self.line(line).strip()

    def caution(self, text: str) -> str:
        return f"> **{self.paragraph(text)}**"

    def verbatim(self, label: str, text: str) -> str:
        fence = _ticks(text, 3)
        return f"**{self.text(label)}**\n\n{fence}text\n{visible(text)}\n{fence}"

    def link(self, label: str, address: str) -> str:
        return f"[{self.text(label)}]({quote(address, safe=':/?&=%#+@')})"

    def table(self, rows: Sequence[Sequence[Line]]) -> str:
        cells = [[self._cell(cell) for cell in row] for row in rows]
        cells.insert(1, ["---"] * len(cells[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)

    def _cell(self, cell: Line) -> str:
        """A bar would end the cell, even inside a name's code span."""
        return "".join(
            self.line(part).replace("|", "\\|") if isinstance(part, Name) else self.line(part)
            for part in _parts(cell)
        )


def _parts(line: Line) -> Sequence[str | Name]:
    return [line] if isinstance(line, str | Name) else line


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
