r"""A table as LaTeX to \input. It needs booktabs alone, so what would not fit a page becomes several."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from sitegen.render.exports.table import Table, TableRow
from sitegen.render.markup import joined
from sitegen.render.text_formats import columns, one_line

# In characters and lines of small type, on the page of LaTeX's article class.
_PAGE_WIDTH, _PAGE_LINES = 77, 42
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
_BREAK = re.compile(r"(?<=[_/])(?=\w)|(?<=[^\W_]{13})(?=[^\W_])")

_HEADER = "% Needs \\usepackage{booktabs}.\n"
_SPELLING = r"""% For Chinese, add \usepackage{ctex} and run xelatex.
% pdflatex prints a character that it does not know as its code point.
\def\sitegenspell#1#2{\ifdefined\CJK\else\ifcsname u8:\detokenize{#1}\endcsname\else
  \expandafter\def\csname u8:\detokenize{#1}\endcsname{\allowbreak{\tiny[U+#2]}}\fi\fi}
\def\TextSymbolUnavailable#1{\ifcsname T1\string#1\endcsname
  \fontencoding{T1}\selectfont\expandafter#1\else?\fi}
"""


def latex(table: Table, label: str) -> str:
    parts = [(rows, band) for band in _bands(table) for rows in _pages(table.rows)]
    body = "".join(
        _float(
            table, rows, band, f"{label}-{n}" if n > 1 else label, f" ({n}/{len(parts)})" * (len(parts) > 1)
        )
        + "\\clearpage\n" * (n % _MOST_WAITING == 0)
        for n, (rows, band) in enumerate(parts, 1)
    )
    if unusual := sorted(set(re.findall("[^\x00-\x7f·‘’“”—…]", body))):
        spelled = "".join(f"\\sitegenspell{{{letter}}}{{{ord(letter):04X}}}%\n" for letter in unusual)
        body = f"\\begingroup\n{_SPELLING}{spelled}{body}\\endgroup\n"
    return _HEADER + body


def _escape(text: str) -> str:
    return _SPECIAL.sub(lambda found: _COMMANDS.get(found[0], found[0] + "{}"), one_line(text))


def _breakable(text: str) -> str:
    """TeX breaks at spaces and hyphens by itself."""
    return r"\allowbreak{}".join(map(_escape, _BREAK.split(one_line(text))))


def _prose(text: str) -> str:
    """Sentences, in which a long name may wrap."""
    return " ".join((_breakable if len(word) > _NAME_WIDTH else _escape)(word) for word in text.split())


def _float(table: Table, rows: Sequence[TableRow], band: Sequence[int], label: str, part: str) -> str:
    caption, widths = table.caption, [_width(table, at) for at in band]

    def line(cells: Sequence[str], anchor: str, strong: bool = False) -> str:
        boxes = (
            _cell(cells[at], width, anchor, left=at == 1) for at, width in zip(band, widths, strict=True)
        )
        return " & ".join(rf"\textbf{{{box}}}" if strong else box for box in boxes) + r" \\"

    groups = (
        "\n".join(line(row.cells, "t", row.strong) for row in group)
        for _, group in groupby(rows, lambda row: row.group)
    )
    said = [rf"\textbf{{{_escape(caption.warning)}}}" if caption.warning else "", _prose(caption.finding)]
    notes = [joined(caption.notes), *(row.remark for row in rows)]
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{3.5pt}",
        rf"\caption{{{joined([_escape(caption.title) + part + '.' * any(said), *said])}}}",
        rf"\label{{tab:{label}}}\smallskip",
        rf"\begin{{tabular}}{{@{{}}rl{'r' * (len(band) - 2)}@{{}}}}",
        r"\toprule",
        line(table.headings, "b"),
        r"\midrule",
        "\n\\midrule\n".join(groups),
        r"\bottomrule",
        r"\end{tabular}",
        r"\par\smallskip\raggedright",
        *(_prose(note) + r"\par" for note in notes if note),
        r"\end{table}",
    ]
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


def _pages(rows: Sequence[TableRow]) -> Iterator[list[TableRow]]:
    page: list[TableRow] = []
    used = 0
    for row in rows:
        lines = math.ceil(columns(row.cells[1]) / _NAME_WIDTH) + math.ceil(columns(row.remark) / _PAGE_WIDTH)
        if page and used + lines > _PAGE_LINES:
            yield page
            page, used = [], 0
        page.append(row)
        used += lines
    yield page
