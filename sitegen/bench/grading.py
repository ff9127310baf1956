"""The strict and the lenient verdict on one output.

A closing note is found by its wording alone, never by whether what is left would pass. Otherwise any last
sentence that broke a rule would count as a note.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from sitegen.answers.reasoning import after_reasoning
from sitegen.bench.families import FAMILIES
from sitegen.bench.item import Item, Judgement
from sitegen.bench.language import either

LENIENT_RULE = {
    "en": "Lenient grading drops a closing note in which the model explains or vouches for its own answer, "
    "and grades the rest by the same rules. It also accepts the right number written out in words.",
    "zh": "宽松评分会去掉模型在结尾解释或自我担保的附注，再按同样的规则评判其余内容；"
    "用文字写出的正确数目也算通过。",
}

_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_NUMBER = r"(?:\d+|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen|twenty|thirty)"
_QUOTE = "[“\"'‘「*]"
_DID_NOT_USE = "(?:(?:未|没有?|不|避免)(?:使用|用到?|出现|包含|含有?)|避开|避免)"
_ABOUT_ITSELF = re.compile(
    "|".join(
        [
            # A label
            r"^\W*(?:notes?|n\.b\.|p\.s\.|explanation|check|verification|count|total)[*_\s]*[:：]",
            r"^\W*(?:注|注意|注释|备注|说明|解释|解析|检查|验证)[*_\s]*[:：】]",
            # Its own length
            rf"\bword count\b|\b{_NUMBER}[- ](?:words?|lines)(?:$|[^\w ]| (?:long|each|in all|total))",
            rf"\b(?:exactly|at least) {_NUMBER} words\b",
            r"\b(?:each|every) line (?:has|starts|begins|contains)\b",
            r"字数|\d\s*个?汉?字|[二两三四五六七八九十百]个汉字|每[句行](?:均|都是|首字)|藏头",
            r"(?:共|恰好|正好|每[句行])[一二两三四五六七八九十百]+个?字",
            # What it left out
            rf"\b(?:avoid\w*|without|not|never|none of|no|free of)\b[^.]{{0,30}}\bwords?:? {_QUOTE}",
            rf"(?:\bavoid\w*|\bwithout|(?:not|n['’]t|never) (?:use|contain|include)\w*)"
            rf"(?: using)?:? {_QUOTE}",
            r"\b(?:avoid\w*|without using|(?:not|n['’]t|never) use\w*) (?:any of )?th(?:e|ose|ese) words?\b",
            r"\b(?:banned|forbidden|prohibited|restricted|excluded|listed) words?\b|禁用[字词]",
            rf"{_DID_NOT_USE}(?:[^。，]{{0,3}}{_QUOTE}\w\W|[^。，]{{0,24}}字(?!\w))",
            # The task, or the answer as such
            r"\bas (?:requested|instructed|required)\b|\bI (?:have )?(?:double-checked|verified)\b",
            r"\b(?:this|the above|my) (?:text|description|sentence|poem|answer|response|paragraph)\b",
            r"(?:符合|满足|按照?)(?:题目|[你您]的)?要求|已核对",
        ]
    ),
    re.I,
)
_SECOND_THOUGHTS = re.compile(
    r"^\W*(?:or\b|no\b[,.!]|或)"
    r"|\b(?:wait|actually|correction|oops|sorry|I mean|should be|maybe|also possible)\b"
    r"|不对|等等|更正|纠正|抱歉|应该是|应为|也可能",
    re.I,
)
_RESTATED = re.compile(
    r"(?:answer(?: is:?|:)|答案[是为:：]+)\s*(?!\s|correct|right|正确)([^\n。()（）]+)", re.I
)

_STATES_A_NUMBER = re.compile(r"(?:\b(?:is|are|has)|[=是为有])\s*\d")
_WORDS_OR_A_SUM = re.compile(r"[^\W\d_]|=|\d\s*[-+×*÷]\s*\d")

# A sentence, a line, or what stands in brackets.
_PIECE = re.compile(r"[(（\[【][^()（）\[\]【】]*[)）\]】]|[^\n][^\n(（\[【。！？.!?]*[。！？.!?]*")
_AFTER_ANSWER = re.compile(r"\n|[(（]|(?<=。)(?![*”\"])|(?<=\.)\s|\s[-–—]\s|[,，]\s*(?=because|since|因为)")
_RULE_OR_MARKUP = " \t\r\n-—_*>#"


@dataclass(frozen=True)
class Grade:
    strict: Judgement
    passed_lenient: bool


def without_thinking(output: str) -> str:
    return _INVISIBLE.sub("", after_reasoning(output)).strip()


def grade(item: Item, output: str) -> Grade:
    text = without_thinking(output)
    if not text:
        reason = either(item.lang, zh="没有给出回答。", en="Gives no answer.")
        return Grade(Judgement("empty", reason, format_ok=False), passed_lenient=False)

    family = FAMILIES[item.family]
    check = partial(family.check, item)
    strict = check(text)
    if strict.passed:
        return Grade(strict, passed_lenient=True)

    body = _before_note(text) if family.free_text else _before_explanation(text, check)
    lenient = strict if body == text else check(body)
    forgiven = lenient.passed or lenient.failure_mode == "not_in_digits"
    if forgiven and body != text:
        return Grade(_blame_note(item, strict, lenient, text[len(body) :].strip()), passed_lenient=True)
    return Grade(strict, passed_lenient=forgiven)


def _blame_note(item: Item, strict: Judgement, lenient: Judgement, note: str) -> Judgement:
    """Say that the note alone failed it, or a card would accuse an answer that is right."""
    if FAMILIES[item.family].free_text:
        aside = either(
            item.lang, zh="去掉结尾的附注就能通过。", en=" Without its closing note it would pass."
        )
        reason = f"{strict.reason}{aside}"
    else:
        reason = either(
            item.lang,
            zh="答案正确，但题目要求只写答案，它在后面加了附注。",
            en="Gives the right answer, then adds a note where the answer alone was asked for.",
        )
    return replace(
        strict,
        failure_mode="closing_note",
        reason=reason,
        highlight=strict.highlight if strict.failure_mode == "banned" else (note,),
        answer=lenient.answer,
        format_ok=False,
        # The note's length says nothing about how well the model counts.
        length_target=None,
        length_actual=None,
    )


def _before_note(text: str) -> str:
    """Free text without its closing note; the whole of it when there is none."""
    pieces = [piece for piece in _PIECE.finditer(text) if re.search(r"[^\W_]", piece[0])]
    for piece, following in zip(pieces[1:], [*pieces[2:], None], strict=False):
        if not _ABOUT_ITSELF.search(piece[0]):
            continue
        # An aside in brackets does not close the text if the text goes on after it.
        if piece[0][-1] in ")）]】" and following and not _ABOUT_ITSELF.search(following[0]):
            continue
        return text[: piece.start()].rstrip(_RULE_OR_MARKUP)
    return text


def _before_explanation(text: str, check: Callable[[str], Judgement]) -> str:
    """A short answer without the words after it, unless those take it back or offer another."""
    cut = _AFTER_ANSWER.search(text, 1)
    if not cut:
        return text
    answer, note = text[: cut.start()], text[cut.start() :].strip(_RULE_OR_MARKUP + "()（）")
    if _SECOND_THOUGHTS.search(note):
        return text
    given = (check(answer).answer or "").casefold()
    if any((check(again).answer or given).casefold() != given for again in _RESTATED.findall(note)):
        return text
    if given.isdecimal() and _STATES_A_NUMBER.search(note) and given not in re.findall(r"\d+", note):
        return text
    explains = _WORDS_OR_A_SUM.search(note) and not check(note).format_ok
    return answer if explains or _ABOUT_ITSELF.search(note) else text
