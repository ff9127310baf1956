"""DeepEval: a test run, alone in a timestamped file or under testRunData in .latest_test_run.json."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sitegen.importers.conversation import Messages
from sitegen.importers.files.file import File, name_text
from sitegen.importers.files.json_stream import JsonStream, open_json
from sitegen.importers.harnesses.reading import note, opened, outline, warning
from sitegen.importers.values import Record, field, text, total
from sitegen.results.messages import media_mark

NAME = "DeepEval"
TOGETHER = True  # the latest run may also be there under its time

_LISTS = ("testCases", "conversationalTestCases")
_ALL = "success"
_MODEL = re.compile(r"model([ _-]?name)?|llm", re.IGNORECASE)
_POSITION = re.compile(r"^(conversational_)?test_case_\d+$|\[.*\]$")  # the brackets are pytest's
_MEDIA = re.compile(r"\[DEEPEVAL:(IMAGE|PDF):(\w+)\]")


def recognise(path: Path) -> bool:
    if _is_link(path):
        return True
    run = outline(path).get("testRunData", outline(path))
    cases = (case for name in _LISTS if isinstance(field(run, name), list) for case in run[name])
    return any(field(case, key) is not None for case in cases for key in ("metricsData", "runDuration"))


def read(*paths: Path) -> Iterator[Record]:
    for path in filter(_is_link, paths):
        yield warning(path, "skipped, as it only links to an upload. DEEPEVAL_RESULTS_FOLDER keeps a copy.")
    runs = {file: _run(file) for file in (opened(path) for path in paths if not _is_link(path))}
    saved = {run["content"] for file, run in runs.items() if not _is_latest(file)}
    for file in [file for file, run in runs.items() if _is_latest(file) and run["content"] in saved]:
        yield note(file, "skipped, as another file has the same run.")
        del runs[file]
    graders = defaultdict(set)
    for file, run in runs.items():
        yield {"run": run if run["model"] else run | _unnamed(file)}
        for attempt in map(_attempt, _cases(file, {})):
            graders[attempt["item_id"]].add(frozenset(attempt["metrics"]))
            yield attempt
    if count := sum(len(used) > 1 for used in graders.values()):
        yield warning(NAME, f"the metrics of {count:,} test cases differ from one attempt to another.")


def _is_link(path: Path) -> bool:
    return outline(path).keys() == {"testRunLink"}


def _is_latest(file: File) -> bool:
    return file.name.lstrip(".").startswith("latest_")


def _unnamed(file: File) -> Record:
    project = file.folder.parent if file.folder.name == ".deepeval" else file.folder
    name = name_text(project.name) if _is_latest(file) else file.stem
    return {"model": name, "named_by_path": True, "time": None}


def _cases(file: File, rest: Record) -> Iterator[Record]:
    """The run's other values go in `rest`. They follow the cases, so a file is read twice."""

    def within(stream: JsonStream) -> Iterator[Record]:
        for key in stream.members():
            if key in (*_LISTS, "testRunData") and stream.peek() in "[{":
                yield from stream.elements() if key in _LISTS else within(stream)
            else:
                rest[key] = stream.value()

    with open_json(opened(file), share=0.5) as stream:
        yield from within(stream)
        stream.finish()


def _run(file: File) -> Record:
    rest: Record = {}
    metrics: Record = {_ALL: {"verdicts": True, "figure": "the pass rate"}}
    outputs = []
    for case in _cases(file, rest):
        outputs.append(hash(repr([case.get(key) for key in ("actualOutput", "success", "runDuration")])))
        metrics |= {check["name"]: {"verdicts": True, "label": check["name"]} for check in _checks(case)}
    if count := total([rest], "testPassed", "testFailed"):
        metrics[_ALL]["headline"] = (rest.get("testPassed") or 0) / count
    settings = dict(rest.get("hyperparameters") or {})
    stamp = re.search(r"\d{8}_\d{6}.*", file.stem)
    return {
        "files": [file],
        "model": settings.pop(next(filter(_MODEL.fullmatch, settings), ""), None),
        "settings": [settings, {"prompt": rest.get("prompts")}],
        "time": stamp[0] if stamp else "latest" * _is_latest(file),
        "metrics": metrics,
        "family_in_fields": True,
        "content": hash((*outputs, repr(settings))),
    }


def _checks(case: Record) -> list[Record]:
    """A metric may also grade the trace of a call, or one of its parts."""
    trace = case.get("trace") or {}
    spans = (span for key, spans in trace.items() if key.endswith("Spans") for span in spans or ())
    checks = [check for part in (case, trace, *spans) for check in part.get("metricsData") or ()]
    return checks + [{"name": "Expectations"} | check for check in [case.get("expectationsData")] if check]


def _attempt(case: Record) -> Record:
    """A case's name is its position or its test function, so its content makes its id."""
    checks, messages = _checks(case), _messages(case)
    asked = case.get("scenario") or [turn["content"] for turn in messages if turn["role"] == "user"]
    expected = case.get("expectedOutput") or case.get("expectedOutcome")
    whole = json.dumps([asked, expected, case.get("context"), case.get("userDescription")])
    content = hashlib.sha256(whole.encode()).hexdigest()[:12]
    names = [check["name"] for check in checks]
    metrics = {name: _grade([check for check in checks if check["name"] == name], None) for name in names}
    metrics[_ALL] = _grade([check for check in checks if not check.get("flaky")], case.get("success"))
    for grade in metrics.values() if case.get("turns") else ():
        grade["failure_mode"] = "conversation fails" if grade.get("passed") is False else None
    return {
        "item_id": f"{_POSITION.sub('', case.get('name') or '')}-{content}".lstrip("-"),
        "prompt": case.get("scenario"),
        "messages": messages,
        "expected": expected,
        "cost": case.get("tokenCost"),
        "tokens": total([case], "inputTokenCount", "outputTokenCount"),
        "seconds": case.get("completionTime"),
        "fields": {"tags": case.get("tags")} | (case.get("metadata") or case.get("additionalMetadata") or {}),
        "metrics": metrics,
    }


def _grade(checks: list[Record], stated: bool | None) -> Record:
    """DeepEval fails a case whose metric crashed. It is a failure only if another metric failed it too."""
    if stated is not True:
        if failed := [check for check in checks if check.get("success") is False and not check.get("error")]:
            reasons = (f"Fails the metric {check['name']!r}. {check.get('reason') or ''}" for check in failed)
            return {"passed": False, "reason": "\n".join(dict.fromkeys(map(str.strip, reasons)))}
        if any(check.get("error") for check in checks):
            return {"unfinished": "grader error"}
    return {"passed": next((check.get("success") for check in checks), None) if stated is None else stated}


def _messages(case: Record) -> Messages:
    def marked(found: re.Match[str]) -> str:
        media = field(case, f"imagesMapping.{found[2]}") or {}
        kind = "file" if found[1] == "PDF" else "image"
        return media_mark(kind, media.get("dataBase64") or media.get("url"))

    messages: Messages = []
    for turn in case.get("turns") or [case]:
        if "input" in turn:  # a single case, or a turn as earlier versions wrote it
            messages.append({"role": "user", "content": _MEDIA.sub(marked, text(turn["input"]) or "")})
        for tool in turn.get("toolsCalled") or ():
            call = {
                "id": f"call_{len(messages)}",
                "name": tool["name"],
                "arguments": tool.get("inputParameters"),
            }
            messages.append({"role": "assistant", "reasoning": tool.get("reasoning"), "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text(tool.get("output"))})
        said = text(turn.get("content", turn.get("actualOutput")))
        messages.append({"role": turn.get("role", "assistant"), "content": said and _MEDIA.sub(marked, said)})
    return messages
