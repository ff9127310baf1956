"""LaTeX in a question or an answer, as MathML. Whatever is in doubt stays as it was typed."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from html import unescape
from itertools import islice
from typing import TYPE_CHECKING

from sitegen.render.drawn_text import Span

if TYPE_CHECKING:
    from math_core import LatexToMathML

# Every text with a formula or a drawing matches the first, and every bare formula the second.
MARKED, COMMAND = r"\$[^\s$][^$]*\$|\$\$|\\[(\[]|\\begin\{|\[asy\]", r"\\[a-zA-Z]{2}|[\^_]\{"

_MOST = 1000  # in one text
_LONGEST = 2000  # characters
_INSIDE = rf"(?:[^$\\]|\\.){{1,{_LONGEST}}}+"
_FOUND = re.compile(
    rf"""(?P<drawing>\[asy\](?:(?!\[asy\]).){{0,20000}}?\[/asy\])
    | ```.*?(?:```|\Z) | ~~~.*?(?:~~~|\Z) | (?<!`)`[^`\n$][^`\n]*`  # code
    | [(\[{{=,:][ ]?(?:'[^'\n]*'|"[^"\n]*")(?=[)\]}},;]|\.\w|\Z)  # a string in code
    | \$[A-Za-z{{(][^$\\]{{0,80}}(?=\$(?!th\b|s\b)[A-Za-z_{{(])  # variables, as in $HOME/$USER
    | \$\$(?P<dollars>{_INSIDE})\$\$
    | \\\[(?P<brackets>(?:[^\\]|\\[^\[\]]){{1,{_LONGEST}}}+)\\\]
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}
       (?:(?!\\begin\{{(?P=name)\}}).){{1,{_LONGEST}}}?\\end\{{(?P=name)\}})
    | \\\((?P<parentheses>(?:[^\\]|\\[^()]){{1,{_LONGEST}}}+)\\\)
    | \$(?!\s)(?P<dollar>{_INSIDE})(?<!\s)\$(?!\d)  # Pandoc's rule, which prices do not meet
    | \\[$\\]""",
    re.S | re.X,
)
_MACROS = {"mbox": r"\text{#1}", "allowbreak": "{}", "textdollar": r"\$", "dotsc": r"\ldots"}
_MACROS |= dict.fromkeys(("dotsb", "dotsm", "dotsi"), r"\cdots")
_BLOCKS = ("dollars", "brackets", "environment")
_NAMED = re.compile(r"\\(?:text\w*|math\w+|operatorname|mbox|begin|end)\s*\{[^{}]*\}|\\[a-zA-Z]+")
# Typesetting would run words and numbers together, and turn a string's quotes into primes.
_NOT_BARE = re.compile(r"[^\W\d_]{4}|[^\W\d_]{2} +\w|\d +\d|(?<![\w)}'])'|\"|…$")
_WORDS = re.compile(r"[^\\]*\w[,.;]? +[a-z]{2,} +\w[^\\]*")  # as between US$5 and CA$ 7
_STRING = re.compile(r"""\s*[\[({]*b?['"]|.*[(\[{:,] ?['"].*['"][)\]}]""")
_HIDES_TEXT = re.compile(r"(?<!\\)%|\\(?:[gex]?def|let|\w*command)\b")
_STYLED = re.compile(r'<a |<[^>]*(?: id=|color[:=]|margin[\w-]*:-[1-9]|="-?\d\d+[.\d]*r?em)')
_LOOKS_THE_SAME = re.compile(
    r'</?(?:math|mrow|mi|mn|mo|mtext|mspace|mstyle)\b[^>]*>| \w+="[^"<>]*"|[\s\u2061-\u2064]'
)


def formulas(text: str, bare: bool) -> list[tuple[Span, str]]:
    """Each with its MathML, which a drawing lacks. With `bare`, as for a key, one needs no marks."""
    found = list(islice(_delimited(text), _MOST))
    if found or not bare or not re.search(COMMAND, text) or _NOT_BARE.search(_NAMED.sub("|", text)):
        return found
    mathml = _typeset(text, False)
    return [((0, len(text)), mathml)] if mathml else []


def stay_as_typed(key: str, answer: str | None) -> bool:
    """The key is a value in code, or typesetting would hide how the two differ.

    Without `answer`, the key stands beside many, and any of them could be what it looks like, as 5 is of $5$.
    """
    if _STRING.match(key[:200]):
        return True
    if answer is None:
        is_one = [span for span, _ in formulas(key.strip(), True)] == [(0, len(key.strip()))]
        return is_one and "</" not in (look := _look(key)) and look.isascii()
    return key.strip() != answer.strip() and _look(key) == _look(answer)


def _look(text: str) -> str:
    for (start, end), mathml in reversed(formulas(text, True)):
        text = text[:start] + mathml + text[end:]
    return unescape(_LOOKS_THE_SAME.sub("", text)).replace("−", "-")


def _delimited(text: str) -> Iterator[tuple[Span, str]]:
    for found in _FOUND.finditer(text):
        if (form := found.lastgroup) == "drawing":
            yield found.span(), ""
        elif form == "dollar" and _WORDS.fullmatch(found[form]):
            continue
        elif form and (mathml := _typeset(found[form], form in _BLOCKS)):
            yield found.span(), mathml


@lru_cache(maxsize=4096)
def _typeset(latex: str, block: bool) -> str | None:
    from math_core import LatexError

    if len(latex) > _LONGEST or _HIDES_TEXT.search(latex):
        return None
    try:
        mathml = _converter().convert_with_local_state(latex, displaystyle=block)
    except LatexError:
        return None
    return None if _STYLED.search(mathml) else mathml


@cache
def _converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML(macros=_MACROS, fancy_error=False)
