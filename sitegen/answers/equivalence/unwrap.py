"""Peeling off what surrounds a value: character width, Markdown, tags, LaTeX, quotes and stops."""

import re

NARROW: dict[str, str] = {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)} | {
    **dict.fromkeys("\u3000\u00a0\u2009\u202f", " "),
    **dict.fromkeys("\u200b\ufeff\ufe0f", ""),
    **dict.fromkeys("“”「」『』《》", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("−–‐‑", "-"),
    **{"。": ".", "、": ",", "【": "[", "】": "]", "￥": "¥"},
}
"""Not NFKC, which would turn `2³` into `23`."""

_NARROW = str.maketrans(NARROW)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SIGNS = str.maketrans(
    {"×": "*", "·": "*", "⋅": "*", "÷": "/", "π": " pi ", "√": " sqrt ", "→": "->", "≤": "<=", "≥": ">="}
    | {"≠": "!=", "½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4"}
)
_COMMANDS = {
    **dict.fromkeys(("times", "cdot"), "*"),
    **dict.fromkeys(("to", "rightarrow", "Rightarrow"), "->"),
    **dict.fromkeys(("left", "right", "displaystyle", "big", "Big"), ""),
    **dict.fromkeys(("quad", "qquad"), " "),
    **dict.fromkeys(("circ", "degree"), "°"),
    **{"le": "<=", "leq": "<=", "ge": ">=", "geq": ">=", "ne": "!=", "neq": "!="},
    **{"div": "/", "approx": "≈", "infty": "∞", "pm": "±"},
}
_DEEPEST_NESTING = 8

TAG_PATTERN = (
    r"</?(?:(?:final[_ ]?)?answer|final|result|output|solution|response|think|答案"
    r"|b|i|u|p|em|strong|code|pre|span|div|br ?/?)>|<\|[a-z_]{1,30}\|>"
)
# Models often drop a bracket of the tag that they were asked for.
TAG = re.compile(rf"{TAG_PATTERN}|^answer>|<answer\s", re.IGNORECASE | re.MULTILINE)
_FENCE = re.compile(r"```(?:[a-z]{1,12}(?=\n.))?")
# The edges keep the powers in `x**2 + y**2` from being read as bold type.
_BOLD = re.compile(r"(?<![A-Za-z0-9)*])\*\*(?=[^\s*])([^\n]{1,400}?)(?<=\S)\*\*(?![0-9(])")
_EMPHASIS = re.compile(r"(\*{1,3}|_{1,2})([^\s*_](?:[^*_]*[^\s*_])?)\1(\.?)")
_HEADING = re.compile(r"^#{1,6} (?=\w\w)|^#### ", re.MULTILINE)
_DOLLARS = re.compile(r"(?<!\\)\$\$?([^$]+)(?<!\\)\$\$?")
_LATEX_LAYOUT = re.compile(r"\\[()\[\]!]|\\(?:begin|end)\{[a-zA-Z*]{1,12}\}(?:\{[lcr|]{1,40}\})?")
_LATEX_GROUP = re.compile(
    r"\\[dt]?frac ?(?:\{(?P<top>[^{}]*)\} ?\{(?P<bottom>[^{}]*)\}|(?P<digits>\d\d))"
    r"|\\(?:boxed|fbox|text(?:bf|it|rm|tt)?|math(?:bf|rm|it)|mbox|operatorname) ?\{(?P<wrapped>[^{}]*)\}"
    r"|\\sqrt(?:\[(?P<root>\d)\])?\{(?P<radicand>[^{}]*)\}"
    r"|(?P<script>[\^_])\{(?P<raised>[^{}]*)\}"
)
_MIXED_FRACTION = re.compile(r"(?<![\^\w.])(\d+) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}(?! ?[\w\\(])")
_COMMAND = re.compile(r"\\([a-zA-Z]{2,})")
_POWER = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_LOOSE_SPACE = re.compile(r" (?:(?![^\W_])|(?<![^\W_] )|(?<=[A-Za-z]{2} )(?=\d))")
_PAIRS = {'"': '"', "'": "'", "(": ")", "[": "]", "{": "}", "<": ">"}
_BRACKET = re.compile(r"[()\[\]{}]")
_CLOSING_STOP = re.compile(r"(?:(?<![.])[.,;]|(?<![\d)!])!)\Z")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def narrow(text: str) -> str:
    return text if text.isascii() else text.translate(_NARROW)


def squeeze(text: str) -> str:
    """Without the spaces that part no two words or numbers. Line breaks stay, as a grid's rows need them."""
    if text.isalnum():
        return text
    lines = (" ".join(line.split()) for line in text.splitlines())
    return _LOOSE_SPACE.sub("", "\n".join(line for line in lines if line))


def unmark(text: str) -> str:
    """Without Markdown, tags and LaTeX; mathematics is rewritten as it is typed in plain text."""
    if ">" in text:
        text = TAG.sub("", text)
    if "`" in text:
        text = _FENCE.sub("\n", text).replace("`", "")
    if "**" in text:
        text = _BOLD.sub(r"\1", text)
    if "#" in text:
        text = _HEADING.sub("", text)
    if "$" in text:
        text = _DOLLARS.sub(r"\1", text)
    if "\\" in text or "{" in text:
        text = _without_latex(text)
    if not text.isascii():
        text = _POWER.sub(lambda power: "^" + _grouped(power[0].translate(_RAISED)), text).translate(_SIGNS)
    text = text.strip()
    emphasis = _EMPHASIS.fullmatch(text)
    return emphasis[2] + emphasis[3] if emphasis else text


def _without_latex(text: str) -> str:
    text = text.replace("\\\\", "\n").replace("{,}", ",")
    if "\\begin" in text:
        text = text.replace("&", " ")
    text = _MIXED_FRACTION.sub(r"\1 \2/\3", _LATEX_LAYOUT.sub("", text))
    for _ in range(_DEEPEST_NESTING):
        text, changes = _LATEX_GROUP.subn(_plain_group, text)
        if not changes:
            break
    text = _COMMAND.sub(lambda command: _COMMANDS.get(command[1], f" {command[1]} "), text)
    text = re.sub(r"\\([%$#&_{}])", r"\1", re.sub(r"\\[,;: ]", " ", text))
    return text.replace("^°", "°").replace("^(°)", "°")


def _plain_group(group: re.Match[str]) -> str:
    if group["wrapped"] is not None:
        return str(group["wrapped"])
    if group["script"]:
        return str(group["script"]) + _grouped(group["raised"])
    if group["radicand"] is not None:
        radicand, root = group["radicand"], group["root"]
        return f"(({radicand})^(1/{root}))" if root else f" sqrt({radicand})"
    top, bottom = tuple(group["digits"] or (group["top"], group["bottom"]))
    return f"({_grouped(top)}/{_grouped(bottom)})"


def _grouped(term: str) -> str:
    term = term.strip()
    return term if term.isdecimal() or len(term) == 1 or term in ("pi", "\\pi") else f"({term})"


def without_stop(text: str) -> str:
    """Without one closing stop. An ellipsis and the `!` of a factorial are part of the value."""
    text = text.strip()
    return text[:-1].rstrip() if _CLOSING_STOP.match(text, len(text) - 1) else text


def bare(text: str) -> str:
    """Without a closing stop and the quotes or brackets around the whole, unless it is all punctuation."""
    if text.isalnum() or not _LETTER_OR_DIGIT.search(text):
        return text.strip()
    text = without_stop(text)
    for _ in range(_DEEPEST_NESTING):
        if not _is_enclosed(text):
            break
        text = without_stop(text[1:-1])
    return without_stop(text.strip('"')) if text.count('"') == 1 and text[0] == '"' else text


def _is_enclosed(text: str) -> bool:
    if len(text) < 3 or _PAIRS.get(text[0]) != text[-1]:
        return False
    if text[0] in "\"'<":
        return text[0] not in text[1:-1]
    depth = 0
    for bracket in _BRACKET.finditer(text, 1, len(text) - 1):
        depth += 1 if bracket[0] in "([{" else -1
        if depth < 0:
            return False
    return depth == 0
