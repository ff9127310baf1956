"""What `review` shows for one question."""

from collections.abc import Iterator

import polars as pl

from sitegen.advice.questions import Decision, Question
from sitegen.analysis.report import Report
from sitegen.errors import counted, listed, quoted
from sitegen.render.language.catalogue import FALLBACK, Messages
from sitegen.render.language.phrases import Phrases
from sitegen.render.spelled_out import offered, spelled_out, with_words
from sitegen.render.text_formats import Terminal
from sitegen.render.theme import Theme
from sitegen.results.messages import transcript, turns_of

_HEADINGS = {
    "puzzle": "The puzzle that opens the report",
    "card": "A card",
    "in_line": "In doubt, and in line for a card",
    "key": "A suspect key",
    "pass": "A suspect pass",
}
# Each text's label, and the characters that are shown of its start and of its end.
_TEXTS = {
    "prompt": ("Prompt", 3000, 3000),
    "messages": ("Conversation", 1000, 4000),
    "response": ("Response", 0, 600),
    "answer": ("Answer given", 400, 200),
    "expected": ("Expected", 400, 200),
    "reason": ("The grader's reason", 400, 200),
}
_MOST_ANSWERS, _MOST_NAMES, _ANSWER_WIDTH = 8, 3, 60


def screen(question: Question, attempts: pl.DataFrame, report: Report, *, whole: bool = False) -> str:
    style, shown = Terminal(), attempts.filter(row=question.row).row(0, named=True)
    where = [report.config.benchmark, question.item_id, shown["model"]]
    if attempts.filter(model=shown["model"]).height > 1:
        where.append(f"{shown['phase']} attempt {shown['attempt']}")
    lines = [style.heading(f"{_HEADINGS[question.topic]}: {' · '.join(filter(None, where))}", 1)]
    turns = turns_of(shown["messages"])
    shown["messages"] = transcript(turns, str if whole else lambda text: _cut(text, 300, 100)) or None
    if shown["answer"] == shown["response"]:
        shown["answer"] = None
    shown |= spelled_out(shown["prompt"], shown["expected"], shown["answer"], shown["response"])
    for part, (label, head, tail) in _TEXTS.items():
        if (text := shown[part]) is not None:
            lines.append(style.verbatim(label, text if whole else _cut(text.strip(), head, tail)))
    if shown["expected"] is None:
        lines.append("The results hold no expected answer.")
    lines += ["Every answer", *_answers(attempts, whole)]
    lines += map(style.caution, _remarks(question, report))
    return "\n".join(lines)


def meaning(decision: Decision, question: Question, attempts: pl.DataFrame) -> str:
    models = counted(attempts.filter("alike")["model"].n_unique(), "model")
    if question.topic == "key":
        meanings = {
            "stands": "the key stands",
            "right": f"this answer is right too, for the {models} marked >",
        }
    elif question.topic == "pass":
        meanings = {
            "stands": "the pass stands",
            "right": "the answer is right",
            "wrong": "the answer is wrong",
        }
    else:
        with_key = question.failure and question.failure.suspect_key
        meanings = {
            "stands": "the failure and the key stand" if with_key else "the failure stands",
            "right": "the answer is right",
            "all": f"right for all {models} marked >",
        }
    return meanings.get(decision, "the item is bad")


def _cut(text: str, head: int, tail: int) -> str:
    if (left_out := len(text) - head - tail) < 200:
        return text
    return f"{text[:head]}\n[{left_out:,} characters left out, which m shows]\n{text[-tail:]}".lstrip()


def _answers(attempts: pl.DataFrame, whole: bool) -> Iterator[str]:
    """The commonest first, after those that a decision covers, which have an arrow."""
    groups = (
        attempts.filter("finished")
        .group_by("given", "passed", "alike", maintain_order=True)
        .agg(pl.col("model").unique(maintain_order=True))
        .sort("alike", pl.col("model").list.len(), descending=True, maintain_order=True)
    )
    # Where the prompts differ, so may what a letter stands for.
    prompts = attempts["prompt"].drop_nulls().unique()
    options = offered(prompts[0], attempts["expected"][0]) if len(prompts) == 1 else ()
    most = groups.height if whole else max(_MOST_ANSWERS, int(groups["alike"].sum()))
    for given, passed, alike, models in groups.head(most).rows():
        words = " ".join((given or "").split())
        ending = words if whole or len(words) <= _ANSWER_WIDTH else f"…{words[1 - _ANSWER_WIDTH :]}"
        if spelled := with_words(given or "", options):
            ending = spelled if whole or len(spelled) <= _ANSWER_WIDTH else f"{spelled[: _ANSWER_WIDTH - 1]}…"
        names = listed(models, len(models) if whole else _MOST_NAMES, lambda name: Terminal().name(name))
        answer = quoted(ending, len(ending) + 2) if ending else "no answer"
        yield f"{'>' if alike else ' '} {'passed' if passed else 'failed'}  {answer}  {names}"
    if groups.height > most:
        yield f"  and {counted(groups.height - most, 'other answer')}"


def _remarks(question: Question, report: Report) -> Iterator[str]:
    if question.failure:
        messages = Messages(FALLBACK, Theme(report.config).template_folders)
        yield from Phrases(report, messages, str, str).caveats(question.failure)
    if not report.config.publishes_text(report.items["family"][question.item]):
        yield "This item's text is private, and your reason will be published."
