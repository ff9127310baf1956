"""MT-Bench, as FastChat's llm_judge writes it: a line for each turn that a judge rated."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

from sitegen.errors import listed, quoted
from sitegen.importers.files.file import File, name_text
from sitegen.importers.harnesses.reading import note, opened, outline, records, warning
from sitegen.importers.values import Record, first, label, number, whole

NAME = "MT-Bench"
TOGETHER = True  # each judge has a file

_HIGHEST = 10
_FAILED_CALL = "$ERROR$"
_PAIRWISE = ({"question_id", "model_1", "model_2", "g1_winner"}, {"question_id", "model_a", "winner", "turn"})
_ANSWERS = {"question_id", "answer_id", "model_id", "choices"}
_QUESTIONS = {"question_id", "category", "turns"}

# The marks between which the judge's prompt quotes a chat, in their order.
_ONE_TURN = ("[Question]\n", "\n\n[The Start of Assistant's Answer]\n", "\n[The End of Assistant's Answer]")
_REFERENCE = re.compile(r"\n\n\[The Start of Reference Answer\]\n|\n\[The End of Reference Answer\]")
_TWO_TURNS = (
    "<|The Start of Assistant A's Conversation with User|>\n\n### User:\n",
    *("\n\n### Assistant A:\n", "\n\n### User:\n", "\n\n### Assistant A:\n"),
    "\n\n<|The End of Assistant A's Conversation with User|>",
)


class _Judgment:
    def __init__(self, row: Record, file: File) -> None:
        self.file, self.time = file, number(row.get("tstamp")) or 0
        self.judge = label(first(row["judge"])) or ""
        self.model, question = (label(row[key]) or "" for key in ("model", "question_id"))
        self.turn = self.model, question, whole(row.get("turn")) or 1
        score, self.cells = number(row["score"]), _chat(row.get("user_prompt") or "")
        if self.cells.get("response") == _FAILED_CALL:  # the judge rated the text of an error
            self.cells |= {"response": None, "finish_reason": "error"}
        elif score is not None and 0 <= score <= _HIGHEST:  # -1 stands for no rating
            self.cells |= {"score": score, "reason": row["judgment"]}


def recognise(path: Path) -> bool:
    start = outline(path)
    others = any(keys <= start.keys() for keys in (*_PAIRWISE, _ANSWERS))
    return _is_single(start) or others or start.keys() - {"reference"} == _QUESTIONS


def _is_single(start: Record) -> bool:
    rated = {"question_id", "model", "judge", "judgment", "score"} <= start.keys()
    return rated and (isinstance(start["judge"], list) or "user_prompt" in start)


def read(*paths: Path) -> Iterator[Record]:
    benches: dict[str, list[_Judgment]] = defaultdict(list)
    for file in (opened(path) for path in paths if _is_single(outline(path))):
        bench = name_text(file.folder.parent.name) if file.folder.name == "model_judgment" else "mt_bench"
        benches[bench] += [_Judgment(row, file) for row in records(file)]
    for path in paths:
        if any(keys <= outline(path).keys() for keys in _PAIRWISE):
            said = "skipped, as it says which of two answers is better, and not whether either is good."
            yield (note if benches else warning)(path, f"{said} gen_judgment.py --mode single rates each.")
        elif not benches:
            yield warning(path, "skipped, as nothing in it is graded. gen_judgment.py rates the answers.")
    for bench, judgments in benches.items():
        yield from _read_bench(bench, judgments)


def _chat(asked: str) -> Record:
    """Nothing where the judge was asked in other words: its prompt is not the model's."""
    turns = _between(_TWO_TURNS, asked)
    if not turns and (turns := _between(_ONE_TURN, asked)):
        turns[0] = _REFERENCE.split(turns[0])[0]
    chat = [{"role": role, "content": text} for role, text in zip(cycle(("user", "assistant")), turns)]
    return {"messages": chat, "response": turns[-1]} if turns else {}


def _between(marks: tuple[str, ...], text: str) -> list[str]:
    start = text.find(marks[0])
    if start < 0 or not text.endswith(marks[-1]):
        return []
    rest, parts = text[start + len(marks[0]) : -len(marks[-1])], []
    for mark in marks[1:-1]:
        part, found, rest = rest.partition(mark)
        if not found:
            return []
        parts.append(part)
    return [*parts, rest]


def _counting(judgments: list[_Judgment]) -> dict[tuple[str, str, int], _Judgment]:
    """FastChat adds each round of judging to the same file. A new one shows where a turn comes again."""
    by_model: dict[str, list[dict[tuple[str, str, int], _Judgment]]] = defaultdict(lambda: [{}])
    for judgment in sorted(judgments, key=lambda judgment: judgment.time):
        turn, rounds = judgment.turn, by_model[judgment.model]
        if turn in rounds[-1]:
            rounds.append({})
        rounds[-1][turn] = judgment
    by_size = (pair for rounds in by_model.values() for r in sorted(rounds, key=len) for pair in r.items())
    return dict(sorted(by_size, key=lambda pair: "score" in pair[1].cells))


def _read_bench(bench: str, judgments: list[_Judgment]) -> Iterator[Record]:
    """Two judges rate the same answer, so they are two metrics, and their ratings are not two attempts."""
    files = list(dict.fromkeys(judgment.file for judgment in judgments))
    judges = Counter(judgment.judge for judgment in judgments)
    metrics: Record = {}
    grades: dict[tuple[str, str, int], Record] = defaultdict(dict)
    for judge, count in judges.most_common():
        latest, notices = _counting([judgment for judgment in judgments if judgment.judge == judge]), []
        for turn, judgment in latest.items():
            grades[turn][judge] = judgment.cells
        if repeats := count - len(latest):
            said = "The fullest round of judging counts, and the last among equals. FastChat averages them."
            notices.append(warning(files[0], f"{repeats:,} judgments are of a turn judged again. {said}"))
        if unrated := Counter(model for (model, _, _), last in latest.items() if "score" not in last.cells):
            counts = listed((f"{n:,} of {quoted(model)}" for model, n in sorted(unrated.items())), 5, str)
            said = f"turns with no answer, or no rating from 0 to {_HIGHEST}, are unfinished: {counts}."
            notices.append(warning(files[0], said))
        others = listed(name for name in judges if name != judge)
        doubt = others and f"the judge {quoted(judge)} is used, and not {others}. --metric chooses a judge."
        metrics[judge] = {"label": f"{judge} rating", "falling": False, "doubt": doubt, "notices": notices}
    categories = _categories(files[0])
    yield {"run": {"files": files, "task": bench, "mark": "#", "metrics": metrics}}
    for (model, question, turn_number), by_judge in sorted(grades.items()):
        yield {
            "model": model,
            "item_id": f"{question}-turn-{turn_number}",
            "family": categories.get(question) or bench,
            "fields": {"turn": turn_number, "category": categories.get(question)},
            "metrics": by_judge,
        }


def _categories(judgments: File) -> dict[str | None, Any]:
    nested = judgments.folder.name == "model_judgment"
    file = judgments.beside(judgments.folder.parent if nested else judgments.folder, "question.jsonl")
    return {label(row["question_id"]): row.get("category") for row in records(file)} if file else {}
