"""The few places where a string becomes trusted markup."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# HTML or XML cannot hold these, and the marks that reorder text could make a response read as something else.
_HIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ufffe\uffff]")
_CLOSING = tuple("。！？；：）")


def visible(text: str) -> str:
    """Control characters as their pictures, or their code points."""
    return _HIDDEN.sub(lambda c: chr(0x2400 + ord(c[0])) if c[0] < " " else f"⟨U+{ord(c[0]):04X}⟩", text)


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def script_json(value: Any) -> Markup:
    """JSON that can stand inside a script element."""
    return Markup(compact_json(value).replace("<", r"\u003c").replace(">", r"\u003e").replace("&", r"\u0026"))


@lru_cache(maxsize=4096)  # tables link to the same few models and families again and again
def link(address: str, label: str, classes: str) -> Markup:
    return Markup(f'<a class="{classes}" href="{escape(address)}">{escape(label)}</a>')


def breakable(name: str) -> Markup:
    """A name that may wrap after an underscore."""
    return Markup("_<wbr>").join(name.split("_"))


def csp_hash(script: str) -> Markup:
    """How a Content-Security-Policy names an inline script."""
    return Markup("sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode())


def joined(sentences: Iterable[str]) -> str:
    """Chinese punctuation takes no space after it."""
    spaced = (said if said.endswith(_CLOSING) else f"{said} " for said in sentences if said)
    return "".join(spaced).removesuffix(" ")


def sentences(block: str) -> Markup:
    """The same for those that a template writes a line each."""
    return Markup(joined(line.strip() for line in str(escape(block)).split("\n")))


def paragraph(lines: str | Iterable[str], classes: str = "") -> str:
    """Of a template's block, or of plain sentences. With none, there is no paragraph."""
    said = sentences(lines) if isinstance(lines, str) else joined(map(escape, lines))
    opening = f'<p class="{classes}">' if classes else "<p>"
    return Markup(f"{opening}{said}</p>\n") if said else Markup()


def markdown(text: str, root: str = "", place: int = 0) -> Markup:
    """The author's prose. Its HTML stays text, and a picture from elsewhere becomes a link.

    `place` tells its footnotes from those of the page's other texts.
    """
    parser = _parser()
    tokens = parser.parse(text)
    headings = [token for token in tokens if token.type.startswith("heading_")]
    shift = 3 - min((int(token.tag[1]) for token in headings), default=3)
    for token in headings:  # they sit under a section's heading
        token.tag = f"h{min(int(token.tag[1]) + shift, 6)}"
    return Markup(parser.renderer.render(tokens, parser.options, {"root": root, "docId": str(place)}))


def with_links(text: str) -> Markup:
    """Of Markdown, links alone: a reason may well hold 2*3*4."""
    anchor = Markup('<a href="{}">{}</a>')
    return Markup().join(anchor.format(to, words) if to else words for words, to in link_pieces(text))


def link_pieces(text: str) -> list[tuple[str, str]]:
    """Each piece of the text, with the address that it leads to, if any."""
    pieces, address = [], ""
    for token in _link_parser().parseInline(text)[0].children or ():
        if token.type == "text":
            pieces.append((token.content, address))
        else:
            address = str(token.attrs.get("href", ""))
    return pieces


@cache
def _link_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["link", "autolink"])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    def image(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
        source = tokens[at].attrs["src"]
        label = renderer.renderInlineAsText(tokens[at].children, options, env)
        if re.match(r"(?!data:)[a-z][a-z0-9+.-]*:|//", source, re.IGNORECASE):
            return str(Markup('<a href="{}">{}</a>').format(source, label or source))
        prefix = "" if source.startswith("data:") else env["root"]
        return str(Markup('<img src="{}" alt="{}">').format(prefix + source, label))

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False)  # or a pattern such as ^[a-z] would become one
    parser.add_render_rule("footnote_block_open", lambda *_: '<ol class="footnotes">')
    parser.add_render_rule("footnote_block_close", lambda *_: "</ol>")
    parser.add_render_rule("image", image)
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser
