"""EvalPlus: an eval_results.json for each model and data set, with a list of samples for each task.

BigCodeBench writes the same, with one suite of tests.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from sitegen.importers.files.file import File, name_text
from sitegen.importers.files.json_stream import open_json
from sitegen.importers.harnesses.reading import document, is_given, opened, outline, warning
from sitegen.importers.values import Record, field, text

NAME = "EvalPlus"
TOGETHER = True  # all runs of a data set must be graded by the same tests

_BASE, _PLUS = "base", "plus"
_PASSED = {"pass": True, "fail": False, "timeout": False}
_PASSED |= {"success": True, "failed": False, "timed out": False}  # before version 0.2.1
_UNGRADED = ({"task_id", "solution"}, {"task_id", "completion"}, {"task_id", "solution", "raw_solution"})
_GENERATED = re.compile(r"(.+?)(?:_(vllm|hf|openai|anthropic|google|bedrock|ollama))?_temp_(\d+(?:\.\d+)?)")
_BIG_GENERATED = re.compile(r"(.+?)(?:--main)?--bigcodebench[a-z-]*--([a-z]+)-(\d+(?:\.\d+)?)-\d+.*")
# What BigCodeBench adds to a model's name: an effort, an adapter, a thinking budget or a revision's hash.
_BIG_OPTIONS = re.compile(r"--(?:(?:low|medium|high|skip_prefill|[0-9a-f]{40})(?:--|$)|lora-|\d{4,}-).*")
_BIG_PARTS = "(?:hard|full|complete|instruct)"
_BIG_SPLIT = re.compile(r"(?:bigcodebench|/)(?:[_/-](?:hard|full))?[_/-]?(complete|instruct)(?![a-z])")
_NOT_A_NAME = re.compile(
    r"(?:^|[._-])(?:eval(?:plus)?_results|samples|saniti[sz]ed|calibrated|(?:humaneval|mbpp)(?:[_-]?plus|\+)?"
    rf"|(?:bigcodebench|^{_BIG_PARTS})(?:[_-]{_BIG_PARTS})*)(?=$|[._-])",
    re.IGNORECASE,
)
_LONGEST_INPUT = 300


def recognise(path: Path) -> bool:
    start = outline(path)
    return _first_task(start) is not None or start.keys() in _UNGRADED or "gt_pass_rate" in start


def _first_task(start: Record) -> tuple[str, bool | None] | None:
    """Its data set, and whether it has the plus tests: None if it has BigCodeBench's."""
    tasks = start.get("eval")
    task, samples = next(iter(tasks.items()), ("", None)) if isinstance(tasks, dict) else ("", None)
    first = samples[0] if isinstance(samples, list) and samples else None
    if field(first, "base_status"):
        return _dataset(task), field(first, "plus_status") is not None
    if field(first, "status") and field(first, "solution") is not None:
        return _dataset(task), None
    if isinstance(samples, dict) and _BASE in samples and not {"nfiles", "files"}.isdisjoint(samples):
        return _dataset(task), bool(samples.get(_PLUS))
    return None


def read(*paths: Path) -> Iterator[Record]:
    logs = {opened(path): first for path in paths if (first := _first_task(outline(path)))}
    for path in () if logs else paths:
        yield warning(path, "skipped, as samples are not graded in it. Give the eval_results.json.")
    for file, (dataset, has_plus) in logs.items():
        run = {"files": [file], "dataset": dataset, "dataset_version": outline(file).get("hash")}
        run |= _entrant(file)
        if has_plus is None:
            yield from _big_code_bench(file, run)
            continue
        metrics: Record = {
            suite: {"verdicts": True, "label": suite, "by_item": True, "lenient": _BASE}
            for suite in ((_PLUS, _BASE) if has_plus else (_BASE,))
        }
        metrics[_BASE]["rule"] = f"the base tests, without {NAME}'s own"
        if not has_plus and (dataset, True) in logs.values():
            metrics[_BASE]["unconfirmed"] = (
                "was graded by the base tests alone, and other runs by the plus tests too.",
                "Grade it again without --base-only, or grade all that way with --metric base.",
            )
        yield {"run": run | {"metrics": metrics}}
        for attempt, sample in _attempts(file, metrics):
            yield attempt | {"metrics": {suite: _grade(sample, suite) for suite in metrics}}


def _big_code_bench(file: File, run: Record) -> Iterator[Record]:
    """Its two splits ask differently under the same ids, so they are different items."""
    beside = file.path.with_name(file.path.name.replace("eval_results.json", "pass_at_k.json"))
    summary = document(beside) if beside != file.path and is_given(beside) else {}
    found = _BIG_SPLIT.search("/".join(("", *file.folder.parts[-2:], file.stem)).lower())
    split = found[1] if found else ""
    yield {"run": run | {"task": split, "headline": summary.get("pass@1")}}
    if broken := summary.get("failed_tasks") or ():
        yield warning(file, f"failures on {len(broken):,} tasks are unfinished: the reference failed too.")
    for attempt, sample in _attempts(opened(file), {}):
        attempt |= {"family": f"{attempt['family']} {split}".strip(), "passed": _PASSED[sample["status"]]}
        if not attempt["passed"]:
            # Each failed test has its traceback, which holds paths. ALL stands for code that did not load.
            tests = [name for name in sample.get("details") or () if str(name).startswith("test")]
            attempt |= {
                "failure_mode": "timed out" if sample["status"] == "timeout" else "tests fail",
                "reason": f"Fails {', '.join(tests)}." if tests else None,
                "unfinished": attempt["item_id"] in broken and "infrastructure error",
            }
        yield attempt


def _dataset(task: str) -> str:
    return task.rpartition("/")[0]


def _entrant(file: File) -> Record:
    """EvalPlus calls its samples ORG--MODEL_BACKEND_temp_T. Others are often samples.jsonl, in a folder."""
    parts = (file.stem, *(name_text(part) for part in reversed(file.folder.parts[-2:])))
    name = next(filter(None, (_NOT_A_NAME.sub("", part).strip("._-") for part in parts)), file.stem)
    if not (generated := _BIG_GENERATED.fullmatch(file.stem) or _GENERATED.fullmatch(name)):
        return {"model": name, "named_by_path": True}
    model, backend, temperature = generated.groups()
    sanitized = "saniti" in file.stem or None
    settings = {"temperature": float(temperature), "backend": backend, "sanitized": sanitized}
    if generated.re is _BIG_GENERATED and (options := _BIG_OPTIONS.search(model)):
        model, settings["method"] = model[: options.start()], options[0].strip("-")
    model = "/".join(model.split("--")[-2:])  # the last parts of a local path
    time = str(outline(file).get("date"))
    return {"model": model, "settings": settings, "shown_settings": [settings], "time": time}


def _attempts(file: File, metrics: Record) -> Iterator[tuple[Record, Record]]:
    with open_json(file) as stream:
        for key in stream.members():
            if key != "eval":
                value = stream.value()
                for suite in metrics if key == "pass_at_k" else ():
                    stated = field(value, f"{suite}.pass@1")
                    metrics[suite] |= {"headline": stated, "figure": f"pass@1 on the {suite} tests"}
                continue
            for task in stream.members():
                for attempt, sample in enumerate(_samples(stream.value())):
                    place = {"item_id": task, "family": _dataset(task), "attempt": attempt}
                    yield place | {"response": sample.get("solution")}, sample
        stream.finish()


def _samples(task: Any) -> list[Record]:
    """Before version 0.2.1, a task had a list of [status, details] for each suite, and no code."""
    if isinstance(task, list):
        return task
    pairs = zip_longest(task[_BASE], task.get(_PLUS) or (), fillvalue=[None])
    return [{"base_status": base[0], "plus_status": plus[0]} for base, plus in pairs]


def _grade(sample: Record, suite: str) -> Record:
    """The plus tests count only together with the base tests."""
    for tests in dict.fromkeys((_BASE, suite)):
        if not _PASSED[status := sample[f"{tests}_status"]]:
            inputs = text(next(iter(sample.get(f"{tests}_fail_tests") or ()), None))
            shown = inputs and inputs[:_LONGEST_INPUT] + "…" * (len(inputs) > _LONGEST_INPUT)
            return {
                "passed": False,
                "failure_mode": "timed out" if status.startswith("time") else f"{tests} tests fail",
                "reason": shown and f"Fails the {tests} test with the arguments {shown}",
            }
    return {"passed": True}
