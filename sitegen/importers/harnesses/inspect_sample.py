"""One sample of an Inspect log. EvalScope stores a model's output in the same form."""

from typing import Any

from sitegen.importers import conversation, values
from sitegen.importers.values import Record, alternatives, field
from sitegen.results.messages import message_text
from sitegen.results.schema import CACHED, GRADER_ERROR, REVIEWED

ONLY_SCORER = "score"

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_OWN_WORDS = ("yes", "no", "true", "false")  # the other words that Inspect counts
_GRADER_FAULTS = ("grader_failed", "scoring_failed", "grade_parse_failure")
_NO_GRADE = "Grade not found in model output"  # earlier versions score that as incorrect
_ATTACHMENT = "attachment://"
_SAME = "UNCHANGED"  # in an edit


class Score:
    def __init__(self, value: Any, details: Record) -> None:
        self.value, self.details, self.unreadable = value, details, False
        try:
            self.number = values.score(_GRADES.get(value, value) if isinstance(value, str) else value)
        except ValueError:
            self.number, self.unreadable = None, True
        # A word such as `right` is a verdict to us, but not to Inspect.
        word = value if isinstance(value, str) and self.number is not None else ""
        self.is_foreign_word = word.isalpha() and word not in _GRADES and word.lower() not in _OWN_WORDS
        # The last edit that gave it its value. Of a longer history, the first entry is the scorer's.
        history = details.get("history") or []
        edits = (edit for edit in reversed(history[1:] or history) if edit.get("value", _SAME) != _SAME)
        self.edit: Record | None = next(edits, None)


def scores_of(sample: Record) -> dict[str, Score]:
    """By scorer, or by scorer/key where a scorer gives several values."""
    scores: dict[str, Score] = {}
    only = {ONLY_SCORER: sample["score"]} if sample.get("score") else {}
    for scorer, details in (sample.get("scores") or only).items():
        if isinstance(value := details.get("value"), dict):
            scores |= {f"{scorer}/{key}": Score(part, details) for key, part in value.items()}
        else:
            scores[scorer] = Score(value, details)
    return scores


def describe(sample: Record, scores: dict[str, Score], metrics: list[str], spec: Record) -> Record:
    attachments = sample.get("attachments") or {}
    cells = describe_output(_resolved(sample.get("output") or {}, attachments))
    messages = in_our_shape(_resolved(sample.get("messages") or [], attachments))
    usage = (sample.get("model_usage") or {}).get(spec["model"]) or {}  # a grader's is not the model's
    events = sample.get("events") or ()
    calls = [e for e in events if e.get("event") == "model" and e.get("model") == spec["model"]]
    cells |= {
        "messages": messages,
        "expected": alternatives(sample.get("target")),
        "tokens": usage.get("total_tokens", cells["tokens"]),
        "cost": usage.get("total_cost"),
        "seconds": sample.get("working_time", sample.get("total_time", cells["seconds"])),
        "token_budget": sample.get("token_limit") or field(spec, "config.token_limit"),
        CACHED: (all(call.get("cache") == "read" for call in calls) and bool(calls)) or None,
    }
    cells["prompt"] = conversation.texts(cells)["prompt"] or question_of(sample)
    broken = "error" if sample.get("error") else "invalidated" if sample.get("invalidation") else None
    limit = field(sample, "limit.type")
    if ran_out := limit not in (None, "operator"):  # running out is finishing
        cells |= {"finish_reason": None, "failure_mode": f"{limit} limit"}
    elif field(sample, "output.error"):
        cells["unfinished"] = cells["finish_reason"]
    grades: dict[str, Record] = {}
    for name in metrics:
        score, unscored = scores.get(name), {"passed": False} if ran_out else {}
        grades[name] = _grade(score, cells["response"], attachments) if score else unscored
        if score and score.edit and score.number is not None and broken != "invalidated":
            reason = field(score.edit, "provenance.reason") or score.edit.get("explanation")
            reason = None if reason == _SAME else _resolved(reason, attachments)
            grades[name] |= {"reason": reason, "unfinished": None, "finish_reason": REVIEWED}
        elif broken:
            grades[name]["unfinished"] = broken
    return cells | {"metrics": grades}


def _grade(score: Score, response: str | None, attachments: dict[str, str]) -> Record:
    answer, reason = (_resolved(score.details.get(key), attachments) for key in ("answer", "explanation"))
    # Many scorers explain themselves by repeating the response.
    reason = None if reason == response or score.number is None else reason
    cells = {"score": score.number, "answer": answer or None, "reason": reason}
    fault = score.details.get("reason") or field(score.details, "metadata.unscored_reason")
    crashed = fault in _GRADER_FAULTS or str(score.details.get("explanation")).startswith(_NO_GRADE)
    return cells | {"unfinished": GRADER_ERROR} if crashed else cells


def question_of(sample: Record) -> str | None:
    return conversation.prompt_text(_resolved(sample.get("input"), sample.get("attachments") or {}))


def key_of(sample: Record) -> list[Any]:
    """The target, with an option's text in the place of its letter."""
    options = {chr(ord("A") + at): option for at, option in enumerate(sample.get("choices") or ())}
    targets = sample.get("target")
    return sorted(options.get(str(t), str(t)) for t in (targets if isinstance(targets, list) else [targets]))


def describe_output(output: Record) -> Record:
    choice: Record = next(iter(output.get("choices") or ()), {})
    stop = choice.get("stop_reason")
    response = output.get("completion") or message_text(field(choice, "message.content"))
    if output.get("error"):  # the provider's message stands in the place of a response
        response, stop = None, "error" if stop in (None, "unknown", "stop") else stop
    return {
        "response": response,
        "finish_reason": None if stop == "unknown" else stop,
        "tokens": field(output, "usage.total_tokens"),
        "seconds": output.get("time"),
    }


def in_our_shape(messages: list[Record]) -> list[Record]:
    marks_generated = any(message.get("source") == "generate" for message in messages)
    turns = []
    for message in messages:
        source, role, content = message.get("source"), message.get("role", "tool"), message.get("content")
        if error := field(message, "error.message") or message.get("tool_error"):
            content = f"Error: {error}"  # the model is told this in the place of the output
        given = source != "generate" if marks_generated else source == "input"
        call_id = message.get("tool_call_id") if role == "tool" else None
        turns.append(message | {"role": role, "content": content, "given": given, "tool_call_id": call_id})
        for part in content if isinstance(content, list) else ():
            if field(part, "type") == "tool_use":  # a provider's tool has its output in the call
                output = part.get("error") or part.get("result")
                turns.append({"role": "tool", "tool_call_id": part.get("id"), "content": output})
    return turns


def _resolved(value: Any, attachments: dict[str, str]) -> Any:
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    if attachments and isinstance(value, list):
        return [_resolved(inner, attachments) for inner in value]
    if attachments and isinstance(value, dict):
        return {key: _resolved(inner, attachments) for key, inner in value.items()}
    return value
