"""SWE-bench and SWE-smith: a summary for each run, a report.json for each instance, or both."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers.files.file import File, name_text
from sitegen.importers.files.limits import MAX_CELL
from sitegen.importers.harnesses.reading import document, mismatch, note, opened, outline, warning
from sitegen.importers.values import Record, field, label, unknown_error, verdict

NAME = "SWE-bench"
TOGETHER = True  # a summary and its reports complete each other

_REPOSITORY = re.compile(r"(.+?)__(.+?)(?:\.[0-9a-f]{7,}\..*|-\d+)")
_SUITES = {"FAIL_TO_PASS": "tests_hidden", "PASS_TO_PASS": "tests_kept"}

_BROKEN_SANDBOX = {"passed": None, "unfinished": "infrastructure error"}
# The patch applied, and either it or the sandbox kept the tests from running.
_TESTS_DID_NOT_RUN = unknown_error("tests did not run")
_ERRED, _NOT_APPLIED = unknown_error("evaluation error"), unknown_error("patch did not apply")

_RESOLVED = ("resolved_ids", "ids_resolved", "resolved")
_UNRESOLVED = ("unresolved_ids", "ids_unresolved", "unresolved")
_EVALUATED = ("completed_ids", "generated")
# A later list overrides an earlier one.
_OUTCOMES: dict[tuple[str, ...], Record] = {
    ("submitted_ids",): {"passed": None},
    _EVALUATED: {"passed": False},
    ("error_ids", "no_logs"): _ERRED,
    _UNRESOLVED: {"passed": False},
    ("infra_failure_ids",): _BROKEN_SANDBOX,
    ("empty_patch_ids", "no_generation"): {"passed": False, "failure_mode": "empty patch"},
    _RESOLVED: {"passed": True},
}


class _Evaluation:
    def __init__(self) -> None:
        self.files: list[File] = []
        self.instances: dict[str, Record] = {}
        self.patches: dict[str, File] = {}
        self.summary: Record = {}


def recognise(path: Path) -> bool:
    start = outline(path)
    return _is_summary(start) or _is_report(start) or _is_report(next(iter(start.values()), None))


def _is_summary(start: Record) -> bool:
    """terminal-bench has resolved_ids too, once for each trial, beside its list of results."""
    only_ids = "resolved_ids" in start and {"results", "n_resolved"}.isdisjoint(start)
    marked = only_ids or not {"resolved_instances", "ids_resolved", "submitted_ids"}.isdisjoint(start)
    return marked or {"resolved", "no_generation"} <= start.keys()


def _is_report(start: Any) -> bool:
    if not isinstance(start, dict) or "model" in start:  # with a model, it is a row of someone's table
        return False
    return not {"patch_is_None", "patch_exists", "tests_status"}.isdisjoint(start)


def read(*paths: Path) -> Iterator[Record]:
    evaluations: dict[tuple[str, str], _Evaluation] = defaultdict(_Evaluation)
    for file in (opened(path) for path in paths if not _is_summary(outline(path))):
        _add_report(file, evaluations)
    for file in (opened(path) for path in paths if _is_summary(outline(path))):
        model, run_id = _owner(file, evaluations)
        logs = file.folder / "logs" / "run_evaluation" / run_id / model.replace("/", "__")
        yield from _add_summary(file, evaluations[model, run_id], logs)
    for (model, run_id), evaluation in sorted(evaluations.items(), key=lambda pair: pair[0]):
        yield {"run": {"files": evaluation.files, "model": model, "variant": f" ({run_id})"}}
        yield note(evaluation.files[0], "its model is named in it or by its path. See --model.")
        yield from _attempts(evaluation)


def _add_report(file: File, evaluations: dict[tuple[str, str], _Evaluation]) -> None:
    """The harness writes RUN/MODEL/INSTANCE/report.json; SWE-smith leaves out MODEL and names it inside."""
    content = document(file)
    folder, above = name_text(file.folder.name), file.folder.parent
    if above.name == "logs":  # a leaderboard submission is MODEL/logs/INSTANCE/report.json
        above = above.parent
    inner, outer = name_text(above.name), name_text(above.parent.name)
    for instance, report in ({folder: content} if _is_report(content) else content).items():
        model = label(report.get("model_name_or_path"))
        evaluation = evaluations[(model, inner) if model else (inner.replace("__", "/"), outer)]
        cells = _describe(report)
        if evaluation.instances.setdefault(instance, cells) != cells:
            cause = f"grades {quoted(instance)} unlike another report of the same model and run id."
            fix = "Give one of the two runs, or rename the folder of one."
            raise SitegenError(cause, fix=fix, file=file)
        evaluation.files += [] if file in evaluation.files[-1:] else [file]
        if folder == instance and (patch := file.beside(file.folder, "patch.diff")):
            evaluation.patches[instance] = patch


def _describe(report: Record) -> Record:
    cells: Record = {"passed": verdict(report["resolved"])}
    failing = {}
    for suite, column in _SUITES.items():
        if tests := field(report, f"tests_status.{suite}"):
            failing[suite] = list(map(str, tests.get("failure") or ()))
            if {"success", "failure"} <= tests.keys():
                cells[f"{column}_passed"] = len(tests["success"])
                cells[column] = len(tests["success"]) + len(failing[suite])
    if cells["passed"]:
        return cells
    if report.get("infra_failure"):
        return _BROKEN_SANDBOX
    if report.get("infra_failure_reason"):
        return _TESTS_DID_NOT_RUN
    unfixed, broken = failing.get("FAIL_TO_PASS"), failing.get("PASS_TO_PASS")
    lists = ("Still failing", unfixed), ("Broken", broken)
    said = [f"{what}: {listed(names, 5, str)}" for what, names in lists if names]
    modes = {
        "empty patch": report.get("patch_is_None") or report.get("patch_exists") is False,
        "target tests fail": unfixed,
        "broke other tests": broken,
        "timed out": report.get("timed_out"),
    }
    if report.get("patch_successfully_applied") is False and not any(modes.values()):
        return cells | _NOT_APPLIED  # which it also says when it cannot read the tests' output
    return cells | {"reason": "\n".join(said) or None, "failure_mode": next(filter(modes.get, modes), None)}


def _owner(summary: File, evaluations: dict[tuple[str, str], _Evaluation]) -> tuple[str, str]:
    """A summary is called MODEL.RUN.json, or lies above its instances or in MODEL/results."""
    for (model, run_id), evaluation in evaluations.items():
        above = summary.stem == "report" and summary.folder in (f.folder.parent for f in evaluation.files)
        if above or summary.stem == f"{model.replace('/', '__')}.{run_id}":
            return model, run_id
    model, _, run_id = summary.stem.rpartition(".")
    if summary.stem in ("report", "results"):
        folder = summary.folder.parent if summary.folder.name == "results" else summary.folder
        return name_text(folder.name).replace("__", "/"), name_text(folder.parent.name)
    return (model.replace("__", "/"), run_id) if model else (summary.stem, name_text(summary.folder.name))


def _add_summary(file: File, evaluation: _Evaluation, logs: Path) -> Iterator[Record]:
    summary = document(file)
    lists = {key: ids for key, ids in summary.items() if isinstance(ids, list)}
    if lists.keys().isdisjoint(_RESOLVED):
        raise KeyError("resolved_ids")
    passed, failed = ({i for key in keys for i in lists.get(key, ())} for keys in (_RESOLVED, _UNRESOLVED))
    if passed & failed:
        raise ValueError("an instance has one verdict")
    if lists.keys().isdisjoint(_UNRESOLVED + _EVALUATED):
        if not evaluation.instances and "submitted_ids" not in lists:  # the passes alone would give 100%
            cause = f"lists the instances that {NAME} found resolved, and not those that were tried."
            fix = "Give it together with the instances' report.json files."
            raise SitegenError(cause, fix=fix, file=file)
        lists["completed_ids"] = lists.get("submitted_ids", [])
    outcomes = {i: cells for keys, cells in _OUTCOMES.items() for key in keys for i in lists.get(key, ())}
    for log in logs.glob("*/run_instance.log"):
        if outcomes.get(log.parent.name) is _ERRED and b">>>>> Patch Apply Failed" in log.read_bytes():
            outcomes[log.parent.name] = _NOT_APPLIED
    if evaluation.summary and evaluation.summary != summary:
        cause = f"and {evaluation.files[0]} are different runs under one name."
        fix = "Give one of the two, or rename one to MODEL.OTHER_RUN.json."
        raise SitegenError(cause, fix=fix, file=file)
    # The summary also reads logs that an instance's report does not.
    broken = {instance: cells for instance, cells in outcomes.items() if cells is _BROKEN_SANDBOX}
    evaluation.instances = outcomes | evaluation.instances | broken
    evaluation.files.insert(0, file)
    evaluation.summary = summary
    if unsubmitted := len(set(summary.get("incomplete_ids") or ()) - set(outcomes)):
        yield note(file, f"{unsubmitted:,} instances were not submitted, and are left out.")


def _attempts(evaluation: _Evaluation) -> Iterator[Record]:
    for instance, cells in sorted(evaluation.instances.items()):
        repository, patch = _REPOSITORY.fullmatch(instance), evaluation.patches.get(instance)
        family = f"{repository[1]}/{repository[2]}" if repository else None
        yield cells | {"item_id": instance, "family": family, "response": _patch(patch) if patch else None}
    file, total = evaluation.files[0], len(evaluation.instances)
    verdicts = Counter(cells["passed"] for cells in evaluation.instances.values())
    stated = evaluation.summary.get("resolved_instances", evaluation.summary.get("resolved"))
    if differs := mismatch(NAME, "the number resolved", verdicts[True], stated):
        yield warning(file, differs)
    if erred := sum(cells is _ERRED for cells in evaluation.instances.values()):
        said = f"{erred:,} of {total:,} instances ended in an error, and are failures, as in {NAME}."
        yield warning(file, said) if 2 * erred > total else note(file, said)
    if verdicts[None]:
        said = f"{verdicts[None]:,} instances could not be evaluated and count as unfinished. The report has"
        ours, theirs = (f"{verdicts[True]:,} of {count:,}" for count in (total - verdicts[None], total))
        yield warning(file, f"{said} {ours} resolved, where {NAME} has {theirs}.")


def _patch(file: File) -> str:
    with file.path.open(encoding="utf-8", errors="replace", newline="") as text:
        return text.read(MAX_CELL + 1)
