"""Finding what a longer text gives as its answer, as opposed to what it merely mentions."""

import re
from collections.abc import Iterator

from sitegen.answers.equivalence.spelled_out import CHANGES_NUMBER
from sitegen.answers.equivalence.unwrap import unmark, without_stop

CONTEXT_CHARACTERS = 600
"""How much text beyond the value itself is read."""

DECLARES = (
    r"(?i:answer(?: to (?:the|this) question)?[* ]*(?:is(?-u:\b)[* ]*:?|would be|[\"']?:)|<answer>"
    r"|final answer\**\n|(?:correct|best) (?:option|choice) is)"
    r"|\\boxed ?\{|(?m:^)#### |答案(?:[是为為][:：]?|[:：])|故选"
)
"""What comes just before a declared answer, for polars."""

_LONGEST_REMARK = 240

_BOX = re.compile(r"\\boxed ?\{")
_BRACE = re.compile(r"[{}]")
_TAGGED = re.compile(r"(?<!/)(?:answer|答案)>", re.IGNORECASE)
_ANSWER_IS = re.compile(
    r"\b(?:answer|result|output|solution)(?: (?:is|would be|should be|will be)\b ?:?| ?:)"
    r"|(?:答案|结果|結果)(?:应该|应|就)?(?:[是为為] ?:?|:)|故选|^答:"
    r"|^(?:final )?answer$",
    re.IGNORECASE | re.MULTILINE,
)
_LINK = re.compile(
    r"\b(?:is|are|was|be|equals|gets?|gives|becomes|remains|choose|pick"
    r"|(?:simplifies|reduces|evaluates|equal) to)\b:?"
    r"|:(?!\d)|等于|得到|[是为為]"
)
_SENTENCE_END = re.compile(r"[.!?](?:\s+|(?=[\u4e00-\u9fff]))|\n")
_CONCLUDING = re.compile(
    r"(?:so|thus|hence|therefore|in total|finally|since|as a result|this means)\b,? ?"
    r"|(?:所以|因此|故|综上|答:),?",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:not|no|never|neither|nor|cannot|or|either|if|unless|whether|maybe|perhaps|might|could|suppose"
    r"|assum\w+|try|trying|let|wrong|incorrect|except)\b"
    r"|n't|\?|!=|[<>]=|[不没非或吗]|如果|假设|可能|错误",
    re.IGNORECASE,
)
_BOUND = re.compile(
    r"\b(?:than|least|most|over|under|above|below|up to|step)\b|至[少多]|[大小多少]于|超过", re.I
)
_RETRACTION = re.compile(
    r"\b(?:wait|but|however|actually|instead|or|not|no|wrong|incorrect|mistake|correction|answer|should|let)\b"
    r"|n't|\?|[但或错]|不对|不是|答案|等等|应该",
    re.IGNORECASE,
)
_PROSE = re.compile(r"[A-Za-z]{2},? [\w$]{1,20},? [a-z]{2}|[\u4e00-\u9fff]{5}")
_COUNTING = re.compile(rf"{_PROSE.pattern}|\b(?:is|are|has|have) \d|有 ?\d")
_SUBJECT = re.compile(
    r"(.{1,80}?)(?: is (?:correct|right|larger|smaller|the (?:correct |right |best )?answer)|是?正确的?)"
)
_NUMBER = re.compile(
    rf"(?<![A-Za-z0-9_.,:/^*+-])-?[$€£¥]?\d+(?:[,./]\d+)*%?(?:[ -]?(?:{CHANGES_NUMBER}))*", re.IGNORECASE
)
_LIST_ENTRY = re.compile(r" *(?:[-*•]|\d+[.)]|Step \d+:?) ")
_EQUALS = re.compile(r"(?<![<>!=])=(?![=>])|≈")
_ARROW = re.compile(r"->|=>")
_EQUATION = re.compile(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])")
_FIELD = re.compile(r"""\{\s*["']\w{1,30}["'] ?:(.+)\}""", re.DOTALL)
_ASIDE = re.compile(
    r"(.{1,80}?)(?: \((?=[^()]*[A-Za-z]{3})([^()]+)\)\.?|,? (?:because|since) (.+)|,因为(.+))"
)
_YES_OR_NO = re.compile(
    r"(yes|no|true|false|是的|不是|是|否|对|不对|正确|错误)[,.!:] ?(.+)", re.I | re.DOTALL
)
_VERDICT = re.compile(r"\b(?:yes|no|true|false|wait|actually|however|maybe)\b", re.IGNORECASE)


def assigned_value(plain: str) -> str | None:
    """The end of `x = 5`, `2 + 3 = 5`, `cat -> tac` or `{"value": 5}`; None if several things get a value."""
    if field := _FIELD.fullmatch(plain):
        return field[1].strip()
    if "\n" in plain:
        return None
    *working, value = _EQUALS.split(plain)
    if not working:
        *working, value = _ARROW.split(plain)
        # More arrows, or single letters, make a path.
        if len(working) != 1 or len(working[0].strip()) < 3:
            return None
    if any(re.search(r"[,;] ?\w+ ?$|\band\b|和", step) for step in working[1:]) or _DOUBT.search(plain):
        return None
    # `x + 3 = 5` says nothing of 5 being the answer, where `x = 2 + 3 = 5` does.
    is_unsolved = _EQUATION.search(working[0]) and re.search(r"[-+*/^]|\d[a-z]", working[0])
    return None if is_unsolved and not _EQUATION.search(value) else value.strip()


def stated_values(text: str, lines: int) -> Iterator[str]:
    """The pieces of `text`, free of markup, that it may be giving as its answer of so many `lines`."""
    declared = _declared(text)
    if declared is None and (block := _last_code_block(text)):
        yield unmark(block)
    plain = unmark(text if declared is None else declared)
    yield plain
    marks = list(_ANSWER_IS.finditer(plain))
    if marks and not _DOUBT.search(_last_clause(plain[: marks[-1].start()])):
        rest = plain[marks[-1].end() :].strip()
        yield rest
        yield from _opening(rest)
    yield from _last_lines(plain, lines)
    if lines == 1:
        yield from _last_sentence(plain)
        if len(text) < CONTEXT_CHARACTERS:
            yield from _opening(plain)


def _declared(text: str) -> str | None:
    """The content of the last box or answer tag, if the text stands by it."""
    boxes = list(_BOX.finditer(text))
    tags = list(_TAGGED.finditer(text))
    if tags and not (boxes and boxes[-1].start() > tags[-1].start()):
        content, _, remark = text[tags[-1].end() :].partition("</")
        return content if content.strip() and _stands(remark.partition(">")[2]) else None
    if not boxes:
        return None
    start = boxes[-1].start()
    before = text[text.rfind("\n", 0, start) + 1 : start]
    if _BOX.search(before) or _DOUBT.search(_last_clause(before)):
        return None
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return text[start : brace.end()] if _stands(text[brace.end() :]) else None
    return None


def _last_code_block(text: str) -> str | None:
    *earlier, remark = text.rsplit("```", 2)
    return f"```{earlier[1]}```" if len(earlier) == 2 and _stands(remark) else None


def _stands(remark: str) -> bool:
    return len(remark) <= _LONGEST_REMARK and not _RETRACTION.search(remark)


def _last_clause(text: str) -> str:
    clause = _SENTENCE_END.split(text[-_LONGEST_REMARK:])[-1]
    return clause if re.match(r"if\b|如果", clause, re.IGNORECASE) else clause.rpartition(",")[2]


def _last_lines(plain: str, count: int) -> Iterator[str]:
    """The closing lines, unless they only continue a longer run of values."""
    lines = plain.splitlines()
    introductions = (index for index in reversed(range(len(lines))) if _introduces(lines[index]))
    if (index := next(introductions, None)) is not None:
        yield "\n".join(lines[index + 1 :]).strip()
    if len(lines) > count:
        before, first = lines[-count - 1].strip(), lines[-count]
        if not before or len(before.split()) != len(first.split()) or before.endswith("."):
            lead_in = "\n".join(lines[:-count]).rstrip()
            if lead_in.endswith(".") or not _DOUBT.search(_last_clause(lead_in)):
                yield "\n".join(lines[-count:]).strip()


def _introduces(line: str) -> bool:
    return line.rstrip().endswith(":") and not _DOUBT.search(_last_clause(line))


def _last_sentence(plain: str) -> Iterator[str]:
    sentences = _SENTENCE_END.split(without_stop(plain))
    sentence = sentences[-1].strip()
    is_alone = len(sentences) == 1
    if "\n" in plain and _LIST_ENTRY.match(plain.rpartition("\n")[2]):
        return
    concluding = _CONCLUDING.match(sentence)
    if concluding:
        yield sentence[concluding.end() :]
    if subject := _SUBJECT.fullmatch(sentence, concluding.end() if concluding else 0):
        yield subject[1]
    links = list(_LINK.finditer(sentence))
    if links and links[-1].start() and not _DOUBT.search(sentence[: links[-1].start()]):
        yield sentence[links[-1].end() :].strip()
    is_conclusion = is_alone or (concluding and plain.endswith((".", "!")))
    states_count = is_conclusion and _COUNTING.search(sentence)
    if states_count and not (_DOUBT.search(sentence) or _BOUND.search(sentence)):
        numbers = _NUMBER.findall(sentence)
        if len(numbers) == 1 and len(re.findall(r"\d+(?:[,./]\d+)*", sentence)) == 1:
            yield numbers[0]


def _opening(plain: str) -> Iterator[str]:
    """A value that comes first, with an explanation after it."""
    first, _, remark = plain.partition("\n")
    if _PROSE.search(remark.lstrip().partition("\n")[0]) and _stands(remark):
        yield first
    first, _, remark = plain.partition(". ")
    if not first.isdecimal() and _PROSE.search(remark) and _stands(remark):
        yield first
    if (aside := _ASIDE.fullmatch(plain)) and _stands(aside[aside.lastindex or 0]):
        yield aside[1]
    if (verdict := _YES_OR_NO.fullmatch(plain)) and not _VERDICT.search(verdict[2]) and len(verdict[2]) > 4:
        yield verdict[1]
