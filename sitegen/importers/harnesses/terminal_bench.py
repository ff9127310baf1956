"""terminal-bench 1: a results.json for each run and for each of its trials, and run_metadata.json."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sitegen.errors import listed
from sitegen.importers.files.file import File, name_text
from sitegen.importers.harnesses.reading import document, opened, outline, records
from sitegen.importers.harnesses.settings import unnamed_model
from sitegen.importers.values import Record, field, label, seconds_between, total, unknown_error, verdict

NAME = "terminal-bench"
TOGETHER = True  # a run has a file for each trial

_RESOLVED = "is_resolved"
_OWN_FIGURE = "accuracy"  # counts every trial that is not resolved as a failure
_OF_A_RUN = ("run_metadata.json", "tb.lock")
_LIMITS = ("timeout_multiplier", "agent_timeout_sec")
_NO_FAULT = (None, "unset", "none")
_NEVER_STARTED = "agent_installation_failed"
# With these, a trial that the tests gave no verdict has failed. With any other, the harness has.
_UNKNOWN_FAULTS = ("unknown_agent_error", "unknown_error", "parse_error")
_AGENTS_FAULTS = (
    *("agent_timeout", "test_timeout", "fatal_llm_parse_error"),
    *("context_length_exceeded", "output_length_exceeded"),
)


class _Log:
    def __init__(self, file: File, folder: Path) -> None:
        beside = (file.stem == "results" and file.beside(folder, name) for name in _OF_A_RUN)
        self.metadata, self.lock = (dict[str, Any](document(found) if found else ()) for found in beside)
        self.accuracy = self.metadata.get(_OWN_FIGURE)
        self.files: list[File] = []
        self.trials: dict[object, Record] = {}


def recognise(path: Path) -> bool:
    start = outline(path)
    return _is_summary(start) or _is_trial(start) or {"agent_name", "no_rebuild"} <= start.keys()


def _is_summary(start: Record) -> bool:
    trials = start.get("results")
    return isinstance(trials, list) and ("n_unresolved" in start or any(map(_is_trial, trials)))


def _is_trial(record: Any) -> bool:
    return (
        isinstance(record, dict)
        and {"task_id", "is_resolved"} <= record.keys()
        and not {"trial_name", "parser_results"}.isdisjoint(record)
        and "model" not in record  # that is someone's table of several runs
    )


def read(*paths: Path) -> Iterator[Record]:
    logs, families = _gathered(paths), dict[str, str]()
    for log in logs.values():
        if dataset := log.metadata.get("dataset_name"):
            families |= {trial["task_id"]: dataset for trial in log.trials.values()}
    for place, log in logs.items():
        why = f"--metric {_OWN_FIGURE} counts every trial as {NAME} does."
        facts = {"verdicts": True, "figure": _OWN_FIGURE, "headline": log.accuracy}
        metrics = {_RESOLVED: facts | {"why": why}, _OWN_FIGURE: facts | {"label": _OWN_FIGURE}}
        run = _run(log) if log.metadata else {"model": name_text(place.name), "named_by_path": True}
        yield {"run": run | {"files": log.files, "metrics": metrics, "pooled": True}}
        for trial in log.trials.values():
            mark = _trial_id(trial) or [log.metadata, trial]
            yield _describe(trial) | {"family": families.get(trial["task_id"]), "trial": mark}


def _gathered(paths: Iterable[Path]) -> dict[Path, _Log]:
    """A run's results.json repeats those in RUN/TASK/TRIAL, which are all that a stopped run may have."""
    logs: dict[Path, _Log] = {}
    for file in sorted(map(opened, paths), key=lambda file: not _is_summary(outline(file))):
        if not (_is_summary(start := outline(file)) or _is_trial(start)):
            continue
        folder = file.folder.parent.parent if start.get("trial_name") == file.folder.name else file.folder
        place = folder if file.stem == "results" else folder / file.stem
        log = logs[place] = logs.get(place) or _Log(file, folder)
        log.files.append(file)
        summary = document(file) if _is_summary(start) else {"results": records(file)}
        log.accuracy = summary.get(_OWN_FIGURE, log.accuracy)
        for trial in summary["results"]:
            key = label(trial["task_id"]), trial.get("trial_name"), _trial_id(trial)
            log.trials.setdefault(key, trial | {"task_id": key[0]})
    return logs


def _trial_id(trial: Record) -> str | None:
    return label(trial.get("id") or trial.get("uuid"))


def _run(log: _Log) -> Record:
    metadata, version = log.metadata, log.metadata.get("dataset_version")
    agent = label(metadata.get("agent_name")) or "agent"
    # The harness leaves agent_kwargs empty, and has them in its lock file.
    settings = dict(metadata.get("agent_kwargs") or {}) | (field(log.lock, "agent.extra_kwargs") or {})
    limits = {name: field(log.lock, f"run_config.global_{name}") for name in _LIMITS if log.lock}
    settings |= {name: limit for name, limit in limits.items() if limit != 1}
    model = label(metadata.get("model_name") or settings.get("model_name"))
    settings |= {"model_name": None, "dataset_version": version}
    first = min((str(_trial_id(trial)) for trial in log.trials.values()), default=None)
    job = {} if model else unnamed_model(str(metadata.get("run_id") or ""), metadata.get("uuid") or first)
    return {
        "model": model or agent,
        "agent": model and agent,
        "settings": [{"agent": agent}, settings, job],
        "shown_settings": [settings],
        "dataset": metadata.get("dataset_name"),
        "dataset_version": version,
    }


def _describe(trial: Record) -> Record:
    resolved, mode = verdict(trial["is_resolved"]), trial.get("failure_mode")
    fault = None if mode in _NO_FAULT else mode.replace("_", " ")
    if not resolved and mode in _UNKNOWN_FAULTS:
        grade = counted = unknown_error(str(fault)) | {"reason": f"The trial ended in an error: {fault}."}
    elif (resolved is None and mode not in _AGENTS_FAULTS) or (not resolved and mode == _NEVER_STARTED):
        grade, counted = {"unfinished": fault or "error"}, unknown_error(fault or "error")
    else:
        failing = [name for name, status in (trial.get("parser_results") or {}).items() if status != "passed"]
        grade = counted = {
            "passed": bool(resolved),
            "failure_mode": fault or ("tests fail" if failing else None),
            "reason": f"Failing tests: {listed(failing, 5, str)}" if failing else None,
        }
    return {
        "item_id": trial["task_id"],
        "prompt": trial.get("instruction", trial.get("task_description")),
        "tokens": total([trial], "total_input_tokens", "total_output_tokens"),
        "seconds": seconds_between(trial.get("agent_started_at"), trial.get("agent_ended_at")),
        "metrics": {_RESOLVED: grade, _OWN_FIGURE: counted},
    }
