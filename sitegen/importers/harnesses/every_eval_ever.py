"""Every Eval Ever: UUID_samples.jsonl, with a row for each sample and metric, beside UUID.json."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryFile
from typing import IO

from sitegen.importers import conversation
from sitegen.importers.harnesses.reading import document, mismatch, opened, outline, records, warning
from sitegen.importers.values import LIKE_A_VERDICT, Record, alternatives, field, first, score, text
from sitegen.results.grading import lower_is_better

NAME = "Every Eval Ever"

_UNNAMED = "score"
_CIPHER = re.compile(r"[A-Za-z0-9+/=_-]{64,}")


def recognise(path: Path) -> bool:
    start = outline(path).keys()
    return "evaluation_id" in start and (
        {"sample_id", "evaluation"} <= start or "evaluation_results" in start
    )


def read(path: Path) -> Iterator[Record]:
    file = opened(path)
    if "sample_id" not in outline(path):
        if not file.beside(file.folder, f"{file.stem}_samples.jsonl"):
            yield warning(path, f"skipped, as it holds only totals, and has no {file.stem}_samples.jsonl.")
        return
    beside = file.beside(file.folder, f"{file.stem.removesuffix('_samples')}.json")
    aggregate = document(beside) if beside and "evaluation_results" in outline(beside) else {}
    if not aggregate:
        yield warning(path, "has no aggregate file beside it, so its settings and totals are unknown.")
    from_inspect = "inspect" in str(field(aggregate, "eval_library.name"))
    if from_inspect:
        yield warning(path, "may give a scorer's explanation as the answer. Import Inspect's own log.")
    time = text(aggregate.get("evaluation_timestamp") or aggregate.get("retrieved_timestamp"))
    details = field(aggregate, "model_info.additional_details")
    with TemporaryFile() as texts:
        for (model, task), attempts in _gathered(path, texts, from_inspect).items():
            results = aggregate.get("evaluation_results", ())
            results = [result for result in results if f"{result['evaluation_name']}/".startswith(f"{task}/")]
            config: Record = next(filter(None, (result.get("generation_config") for result in results)), {})
            run = {
                "settings": [details, config.get("additional_details"), config.get("generation_args")],
                "shown_settings": [config.get("generation_args")],
                "metrics": _metrics([*attempts.values()], results, from_inspect),
                "family_in_fields": True,
            }
            yield {"run": run | {"model": model, "task": task, "mark": "=", "time": time}}
            for attempt in attempts.values():
                texts.seek(attempt["text_at"])
                yield json.loads(texts.readline()) | attempt


def _gathered(
    path: Path, texts: IO[bytes], from_inspect: bool
) -> dict[tuple[str, str], dict[object, Record]]:
    """The attempts of each model and task. Their rows may lie far apart, so their text waits on disk."""
    tasks: dict[tuple[str, str], dict[object, Record]] = defaultdict(dict)
    seen = Counter[object]()
    for row in records(path):
        item, metric, extra = row["sample_id"], row.get("evaluation_result_id"), row.get("metadata") or {}
        group = row["model_id"], row["evaluation_name"].removesuffix(f"/{metric and extra.get('filter')}")
        seen[group, item, metric] += 1
        key = item, extra.get("epoch") or seen[group, item, metric]
        response, grades = _grade(row, extra, from_inspect)
        if key not in tasks[group]:
            cells = _describe(row, extra, from_inspect) | response
            small = {name: cells[name] for name in ("item_id", "unfinished", "expected")}
            tasks[group][key] = small | {"metrics": {}, "text_at": texts.tell()}
            texts.write(json.dumps(cells).encode() + b"\n")
        tasks[group][key]["metrics"][metric or _UNNAMED] = grades
    return tasks


def _metrics(attempts: list[Record], results: list[Record], from_inspect: bool) -> Record:
    names = [*dict.fromkeys(name for attempt in attempts for name in attempt["metrics"])]
    if names[1:] and _UNNAMED in names:  # where nothing graded a sample, the converters make up a score
        names.remove(_UNNAMED)
        for attempt in attempts:
            if attempt["metrics"].pop(_UNNAMED, None) and not attempt["metrics"]:
                attempt["metrics"] = {name: {} for name in names}
    by_id = {result.get("evaluation_result_id"): result for result in results}
    by_id[_UNNAMED] = results[0] if len(results) == 1 else {}
    facts = {name: _settle(name, attempts, by_id.get(name, {}), from_inspect) for name in names}
    names.sort(
        key=lambda name: (facts[name]["falling"], not LIKE_A_VERDICT.search(name), "strict" not in name)
    )
    # In tasks that have no key, lm-evaluation-harness writes 0 for one.
    keyless = {attempt["expected"] for attempt in attempts} == {"0"}
    return {name: facts[name] | {"blank": ["expected"] * keyless} for name in names}


def _describe(row: Record, extra: Record, from_inspect: bool) -> Record:
    given = row["input"]
    options, prompt = given.get("choices") or [], given.get("formatted") or given["raw"]
    keys = given.get("reference") or []
    if "lm_eval_metrics" in extra:  # its key is an option's position
        keys = [options[int(k)] if k.isdecimal() and int(k) < len(options) else k for k in keys]
    elif not all(option in prompt for option in options):
        prompt += "\n" + "".join(f"\n{chr(ord('A') + at)}) {option}" for at, option in enumerate(options))
    cells = conversation.given(prompt)
    if turns := row.get("messages"):
        cells = {"messages": [*map(_message, turns)]}
    elif reasoning := _readable(first(field(row, "output.reasoning_trace"))):
        said = None if from_inspect else first(field(row, "output.raw"))
        cells = conversation.with_reply(cells, {"content": said, "reasoning_content": reasoning})
    return cells | {
        "prompt": conversation.texts(cells)["prompt"],
        "item_id": row["sample_id"],
        "question": hash(given["raw"]),
        "detail": options,
        "expected": alternatives(keys),
        "fields": extra,
        "tokens": field(row, "token_usage.total_tokens"),
        "finish_reason": None if extra.get("stop_reason") == "unknown" else extra.get("stop_reason") or None,
        "unfinished": "error" if row.get("error") else None,
    }


def _message(turn: Record) -> Record:
    reasoning = _readable(turn.get("reasoning_trace"))
    return turn | {"reasoning_content": reasoning, "tool_call_id": first(turn.get("tool_call_id"))}


def _readable(reasoning: str | None) -> str | None:
    """Inspect's converter copies encrypted reasoning too, and does not mark it."""
    return None if _CIPHER.fullmatch(reasoning or "") else reasoning


def _grade(row: Record, extra: Record, from_inspect: bool) -> tuple[Record, Record]:
    """The response, where the row has the model's own, and the cells that depend on its metric."""
    evaluation = row["evaluation"]
    cells: Record = {"score": score(evaluation.get("score")), "passed": bool(evaluation.get("is_correct"))}
    if row.get("messages"):
        return {}, cells
    said = first(field(row, "output.raw"))
    if from_inspect or extra.get("filter", "none") != "none":  # what the grader made of the response
        return {}, cells | {"answer": None if said == "[invalid]" else said}
    parts = row.get("answer_attribution") or ()
    answer = next((part["extracted_value"] for part in parts if part.get("is_terminal")), None)
    return {"response": said}, cells | {"answer": None if answer == said else answer}


def _settle(name: str, attempts: list[Record], result: Record, from_inspect: bool) -> Record:
    """The facts of a metric. Its grades keep `is_correct` only if the scores or the aggregate bear it out."""
    config, total = result.get("metric_config") or {}, field(result, "score_details.score")
    facts = {"falling": config.get("lower_is_better", lower_is_better(name)), "by_item": True}
    by_item = defaultdict(list)
    for attempt in attempts:
        cells = attempt["metrics"].get(name, {})
        unknown = (None, -1) if config.get("has_unknown_level") else (None,)
        if attempt["unfinished"] or cells.get("score") in unknown:
            cells.clear()
        else:
            by_item[attempt["item_id"]].append(cells)
    if not (grades := [cells for repeats in by_item.values() for cells in repeats]):
        return facts
    right, wrong = ({g["score"] for g in grades if g["passed"] is verdict} for verdict in (True, False))
    passes, mean = (fmean(fmean(g[key] for g in r) for r in by_item.values()) for key in ("passed", "score"))
    if total and config.get("metric_unit") == "percent" and mean <= 1 < total:
        total /= 100
    # Converters call anything over 0 correct, or only a full score, or nothing.
    has_pass_mark = right and wrong - {0} and max(wrong) < min(right) != 1 and not facts["falling"]
    is_the_total = total is not None and not mismatch("", name, passes, total)
    binary = right <= {1} and wrong <= {0}
    if not (binary or from_inspect) and (is_the_total or has_pass_mark):
        headline = total if mismatch("", name, mean, total) else None
        return facts | {"verdicts": True, "label": name, "headline": headline}
    for cells in grades:
        del cells["passed"]
    for epochs in by_item.values() if from_inspect else ():
        _undo_mean(epochs)
    said = "neither its scores nor the aggregate bear out is_correct, so the scores decide."
    return facts | {"headline": total, "notices": [warning(name, said)] if right - {1} or 1 in wrong else []}


def _undo_mean(epochs: list[Record]) -> None:
    """Inspect's converter gives each epoch the mean of all. Which passed is lost, so none is shown."""
    share = epochs[0]["score"]
    passes = round(share * len(epochs))
    is_mean = all(epoch["score"] == share for epoch in epochs) and math.isclose(passes, share * len(epochs))
    if is_mean and 0 < share < 1:
        for at, epoch in enumerate(epochs):
            epoch.update(score=float(at < passes), response=None, answer=None, messages=None)
