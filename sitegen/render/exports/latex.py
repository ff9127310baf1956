r"""A table as LaTeX to \input. It needs booktabs alone, so what would not fit a page becomes several."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, product

from sitegen.render.exports.table import Table, TableRow
from sitegen.render.markup import joined
from sitegen.render.pieces import Part, Rows, whole
from sitegen.render.text_formats import columns, one_line

# In characters and lines of small type, on the page of LaTeX's article class.
_PAGE_WIDTH, _PAGE_LINES = 73, 42
_NAME_WIDTH, _HEADING_WIDTH, _GAP = 26, 12, 2
_EMS_PER_CHARACTER = 0.55
_MOST_WAITING = 10  # floats; LaTeX stops when too many wait for a page

_COMMANDS = {
    **{special: "\\" + special for special in "_%&#${}"},
    # After the end of a row or a rule, the first two would be read as its options.
    **{special: "{" + special + "}" for special in "[*]"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"{\ttfamily\char34}",
    "–": "--",
    "−": "$-$",
    "≈": r"$\approx$",
    "†": r"$^\dagger$",
    "\u2068": "",
    "\u2069": "",
}
_SPECIAL = re.compile(rf"[{re.escape(''.join(_COMMANDS))}]|-(?=[-–])|,(?=,)")  # the last are ligatures
_UNBROKEN = re.compile(r"[^ _/-]{1,12}[ _/-]?|.")
_BREAK = re.compile(r"(?<=[_/])(?=\w)|(?<=[^ _/-]{13})(?=[^ _/-])|(?<=[A-Z]{8})(?=[A-Z])")

_HEADER = "% Needs \\usepackage{booktabs}.\n"
_SPELLING = r"""% For Chinese, add \usepackage{ctex} and run xelatex.
% pdflatex prints a character that it does not know as its code point.
\def\sitegenspell#1#2{\ifdefined\CJK\else\ifcsname u8:\detokenize{#1}\endcsname\else
  \expandafter\def\csname u8:\detokenize{#1}\endcsname{\allowbreak{\tiny[U+#2]}}\fi\fi}
\def\TextSymbolUnavailable#1{\ifcsname T1\string#1\endcsname
  \fontencoding{T1}\selectfont\expandafter#1\else?\fi}
"""


def latex(table: Table, label: str, counted: bool = True) -> list[Part]:
    """If `counted`, each of several floats says which it is."""
    bands, pages = [_tabular(table, band) for band in _bands(table)], list(_pages(table.rows))
    floats = []
    for n, (tabular, (start, stop)) in enumerate(product(bands, pages), 1):
        count = len(bands) * len(pages)
        opening = _opening(
            table, f"{label}-{n}" if n > 1 else label, f" ({n}/{count})" * (counted and count > 1)
        )
        floats.append(Part([opening, *tabular, "\\clearpage\n" * (n % _MOST_WAITING == 0)], start, stop))
    if unusual := sorted(set(re.findall("[^\x00-\x7f·‘’“”—…]", whole(floats)))):
        spelled = "".join(f"\\sitegenspell{{{letter}}}{{{ord(letter):04X}}}%\n" for letter in unusual)
        floats = [Part([f"\\begingroup\n{_SPELLING}{spelled}"]), *floats, Part(["\\endgroup\n"])]
    return [Part([_HEADER]), *floats]


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: _COMMANDS.get(found[0], found[0] + "{}"), one_line(text))


def _breakable(text: str) -> str:
    """TeX breaks at spaces and hyphens by itself."""
    return r"\allowbreak{}".join(map(_escape, _BREAK.split(one_line(text))))


def _prose(text: str) -> str:
    """Sentences, in which a long name may wrap."""
    return " ".join((_breakable if len(word) > _NAME_WIDTH else _escape)(word) for word in text.split())


def _opening(table: Table, label: str, count: str) -> str:
    caption = table.caption
    said = [rf"\textbf{{{_escape(caption.warning)}}}" if caption.warning else "", _prose(caption.finding)]
    return _lines(
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{3.5pt}",
        rf"\caption{{{joined([_escape(caption.title) + count + '.' * any(said), *said])}}}",
        rf"\label{{tab:{label}}}\smallskip",
    )


def _tabular(table: Table, band: Sequence[int]) -> list[str | Rows]:
    """The rest of a float."""
    widths, rows = [_width(table, at) for at in band], list(enumerate(table.rows))
    if not table.divisible:  # so the names give way
        widths[1] -= min(max(sum(widths) + _GAP * len(band) - _PAGE_WIDTH, 0), widths[1] // 2)

    def line(cells: Sequence[str], anchor: str, strong: bool = False) -> str:
        boxes = (
            _cell(cells[at], width, anchor, left=at == 1) for at, width in zip(band, widths, strict=True)
        )
        return " & ".join(rf"\textbf{{{box}}}" if strong else box for box in boxes) + " \\\\\n"

    def note(text: str) -> str:
        return text and _prose(text) + "\\par\n"

    return [
        _lines(rf"\begin{{tabular}}{{@{{}}rl{'r' * (len(band) - 2)}@{{}}}}", r"\toprule"),
        line(table.headings, "b"),
        *(
            Rows("\\midrule\n", {place: line(row.cells, "t", row.strong) for place, row in group})
            for _, group in groupby(rows, lambda placed: placed[1].group)
        ),
        _lines(r"\bottomrule", r"\end{tabular}", r"\par\smallskip\raggedright"),
        note(joined(table.caption.notes)),
        Rows("", {place: note(row.remark) for place, row in rows if row.remark}),
        _lines(r"\end{table}"),
    ]


def _lines(*lines: str) -> str:
    return "\n".join(lines) + "\n"


def _cell(text: str, width: int, anchor: str, left: bool) -> str:
    """Text that is wider than its column wraps, if need be inside a word."""
    if columns(text) <= width:
        return _escape(text)
    ragged = r"\raggedright" if left else r"\raggedleft"
    return (
        rf"\parbox[{anchor}]{{{width * _EMS_PER_CHARACTER:.1f}em}}{{{ragged}\strut {_breakable(text)}\strut}}"
    )


def _width(table: Table, at: int) -> int:
    """A heading wraps to the width of the figures under it, if its words allow."""
    cells = max((columns(row.cells[at]) for row in table.rows), default=0)
    word = max(map(columns, _UNBROKEN.findall(table.headings[at])), default=0)
    return max(min(cells, _NAME_WIDTH), min(word, _HEADING_WIDTH))


def _bands(table: Table) -> Iterator[list[int]]:
    """The columns of each part, which repeats the rank and the name."""
    widths = [_width(table, at) + _GAP for at in range(len(table.headings))]
    band = [0, 1]
    for at in range(2, len(widths)):
        if table.divisible and len(band) > 2 and sum(widths[column] for column in (*band, at)) > _PAGE_WIDTH:
            yield band
            band = [0, 1]
        band.append(at)
    yield band


def _pages(rows: Sequence[TableRow]) -> Iterator[tuple[int, int]]:
    """Where each starts and stops."""
    start = used = 0
    for place, row in enumerate(rows):
        tallest = max(math.ceil(columns(cell) / _NAME_WIDTH) for cell in row.cells)
        lines = tallest + math.ceil(columns(row.remark) / _PAGE_WIDTH)
        if used and used + lines > _PAGE_LINES:
            yield start, place
            start, used = place, 0
        used += lines
    yield start, len(rows)
