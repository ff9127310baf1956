"""METR's runs.jsonl: a line for each run of an agent, or of a person, on a task."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

from sitegen.errors import quoted
from sitegen.importers.harnesses.reading import note, outline, records, warning
from sitegen.importers.values import Record, keyword, label, number, verdict
from sitegen.results.schema import UNKNOWN_ERROR

NAME = "METR"
TOGETHER = True  # a run may be in several files

_OUT_OF_BUDGET = "usageLimits"
_BINARY, _CONTINUOUS = "score_binarized", "score_cont"
_MILLISECONDS_FROM = 1e11  # smaller time stamps are placeholders


def recognise(path: Path) -> bool:
    start = outline(path)
    scored = _BINARY in start or ("task_family" in start and not {_CONTINUOUS, "score"}.isdisjoint(start))
    return scored and {"task_id", "alias"} <= start.keys()


def read(*paths: Path) -> Iterator[Record]:
    attempts, seen = Counter[tuple[Any, ...]](), set()
    compared = yield from _comparing_scaffolds(paths)
    for path in paths:
        metrics: Record = {_BINARY: {"verdicts": True}} if _BINARY in outline(path) else {}
        yield {"run": {"files": [path], "metrics": metrics | {_CONTINUOUS: {}}}}
        people = copies = 0
        for row in records(path):
            model = label(row["alias"])
            scaffold = row.get("scaffold") if model in compared else None
            place = model, label(scaffold), label(row["task_id"])
            if keyword(model) == "human":
                people += 1
            elif row.get("run_id") is not None and (place, row["run_id"]) in seen:
                copies += 1
            else:
                seen.add((place, row.get("run_id")))
                entrant = {"model": model, "settings": {"scaffold": scaffold}}
                yield _describe(row) | entrant | {"attempt": attempts[place]}
                attempts[place] += 1
        if people:
            yield note(path, f"{people:,} runs by people are baselines, not a model, and are left out.")
        if copies:
            yield warning(path, f"{copies:,} runs repeat a run_id, and count once.")


def _comparing_scaffolds(paths: Iterable[Path]) -> Generator[Record, None, set[str]]:
    """The models that ran most of their tasks in several scaffolds. METR also picks one for each suite."""
    scaffolds: dict[str, dict[Any, set[str]]] = defaultdict(lambda: defaultdict(set))
    for path in paths:
        for row in records(path, share=0) if "scaffold" in outline(path) else ():
            if (scaffold := label(row.get("scaffold"))) and keyword(row["alias"]) != "human":
                scaffolds[str(label(row["alias"]))][row["task_id"]].add(scaffold)
    compared = set()
    for model, tasks in scaffolds.items():
        mixed = sum(len(used) > 1 for used in tasks.values())
        if 2 * mixed > len(tasks):
            compared.add(model)
        elif mixed:
            yield warning(quoted(model), "ran a few tasks in several scaffolds, which count as its attempts.")
    return compared


def _describe(row: Record) -> Record:
    score, passed = number(row.get(_CONTINUOUS, row.get("score"))), verdict(row.get(_BINARY))
    stamps = [row.get(key) for key in ("started_at", "completed_at")]
    timed = all(isinstance(stamp, int | float) and stamp > _MILLISECONDS_FROM for stamp in stamps)
    fault = label(row.get("fatal_error_from"))
    return {
        "item_id": row["task_id"],
        "fields": row,
        "family": row.get("task_family"),
        "human_minutes": row.get("human_minutes"),
        "cost": row.get("generation_cost"),
        "tokens": row.get("tokens_count", row.get("total_tokens")),
        "seconds": (row["completed_at"] - row["started_at"]) / 1000 if timed else None,
        "metrics": {
            _BINARY: {"passed": passed, "score": score} | _ending(fault, graded=passed is not None),
            _CONTINUOUS: {"score": score} | _ending(fault, graded=score is not None),
        },
    }


def _ending(fault: str | None, *, graded: bool) -> Record:
    if fault == _OUT_OF_BUDGET:  # it has finished: its score stands, and with none it failed
        return {"failure_mode": "usage limit"} | ({} if graded else {"passed": False})
    if fault == "agent" and graded:  # METR counts its score
        return {"finish_reason": UNKNOWN_ERROR, "failure_mode": "agent error"}
    return {"finish_reason": f"{fault} error"} if fault else {}
