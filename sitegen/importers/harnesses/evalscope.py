"""EvalScope: reviews/MODEL/DATASET_SUBSET.jsonl, with predictions/ and reports/ laid out alike."""

from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import yaml

from sitegen.errors import SitegenError
from sitegen.importers import conversation
from sitegen.importers.files.file import DAMAGE_FIX, File, name_text
from sitegen.importers.harnesses.inspect_sample import describe_output, in_our_shape
from sitegen.importers.harnesses.reading import document, note, opened, outline, records, ungraded, warning
from sitegen.importers.values import Record, alternatives, field, fingerprint, label, text
from sitegen.results import prompt_form
from sitegen.results.grading import lower_is_better
from sitegen.results.schema import GRADER_ERROR
from sitegen.support.limits import MAX_ROWS, refuse_past

NAME = "EvalScope"
TOGETHER = True  # a report covers several subsets

_ONLY_SUBSET = ("default", "main")
_QUESTION_FIELDS = ("question", "Question", "problem", "prompt", "query", "input")
_USABLE = (None, "success", "fallback", "degraded")  # of a score's status
_CRASH = ("Evaluation failed", "Evaluation error")  # how a benchmark explains the 0 that it gives then
_ACCURACY = ("acc", "accuracy", "AverageAccuracy")  # one metric, as successive versions call it
_OF_THE_RUN = ("model", "chat_template", "agent_config")
_OF_A_DATASET = ("few_shot_num", "system_prompt", "prompt_template", "few_shot_prompt_template")

_ByIndex = dict[Any, Any]


class _Subset:
    """Both halves of DATASET_SUBSET may hold underscores, so the report's name tells where they part."""

    def __init__(self, reviews: File) -> None:
        self.reviews, stem = reviews, reviews.stem
        datasets = [stem[:at] for at, character in enumerate(stem) if character == "_"][::-1]
        reports = {name: file for name in datasets if (file := self.sibling("reports", f"{name}.json"))}
        self.dataset = next(iter([*reports, *datasets]), "")
        self.name, self.report_file = stem.removeprefix(f"{self.dataset}_"), reports.get(self.dataset)
        self.report: Record = dict(document(self.report_file)) if self.report_file else {}
        # For each subset of the data set, how many samples were requested and how many errored.
        self.counts: Record = field(self.report, "execution_summary.subsets") or {}

    def sibling(self, kind: str, name: str) -> File | None:
        run_folder, model, _ = _place(self.reviews)
        return self.reviews.beside(run_folder / kind / model, name)

    def run(self, name: str, config: Record) -> Record:
        """Of this or another subset of the data set."""
        run_folder, model, _ = _place(self.reviews)
        only = self.dataset and name in _ONLY_SUBSET
        tables = [field(config.get(key), self.dataset) for key in ("dataset_args", "resolved_benchmarks")]
        return {
            "model": label(self.report.get("model_name")) or name_text(model),
            "task": self.dataset if only else f"{self.dataset}_{name}".removeprefix("_"),
            "mark": "#",
            "time": run_folder.name,  # a run's folder is named after its time
            "settings": [
                config.get("generation_config"),
                config.get("model_args"),
                {key: config.get(key) for key in _OF_THE_RUN},
                *({key: field(table, key) for key in _OF_A_DATASET} for table in tables),
            ],
        }


def recognise(path: Path) -> bool:
    start = outline(path)
    shapes = (
        {"index", "sample_score"},
        {"index", "model_output", "messages"},
        {"answer_id", "model_spec", "subset_name"},  # predictions and reviews before version 1
    )
    if "model_output" in start and not isinstance(start["model_output"], dict):
        return False
    metrics = start.get("metrics") if {"dataset_name", "model_name"} <= start.keys() else None
    report = isinstance(metrics, list) and all(field(metric, "categories") is not None for metric in metrics)
    return report or any(shape <= start.keys() for shape in shapes)


def read(*paths: Path) -> Iterator[Record]:
    subsets = [_Subset(opened(path)) for path in paths if outline(path).keys() & {"sample_score", "reviewed"}]
    reviewed = {_place(subset.reviews) for subset in subsets}
    reports = {subset.report_file.path for subset in subsets if subset.report_file}
    for path in paths:
        if path not in reports and _place(opened(path)) not in reviewed:
            yield warning(path, "skipped, as its reviews are not given. Give the folder that holds reviews/.")
    configs = {folder: _config(folder) for folder in {folder for folder, _, _ in reviewed}}
    errored = {}
    for subset in subsets:
        config = configs[_place(subset.reviews)[0]]
        yield from _read_reviews(subset, config)
        for name, counts in subset.counts.items():
            if counts.get("errored") and not subset.sibling("reviews", f"{subset.dataset}_{name}.jsonl"):
                run = subset.run(name, config) | {"files": [subset.report_file]}
                errored[str(subset.report_file), name] = run, counts, config
    for run, counts, config in errored.values():
        yield {"run": run}
        yield from _lost(run, counts, config, {}, {}, numbered=False)


def _config(run_folder: Path) -> Record:
    """Empty if the run has none. Earlier versions put a hash in its name, and wrote one for each resume."""
    if not (paths := sorted((run_folder / "configs").glob("task_config*.yaml"))):
        return {}
    try:  # this loader builds nothing but text, lists and tables, whatever tags EvalScope wrote
        config = yaml.load(paths[0].read_bytes(), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise SitegenError("is not valid YAML.", fix=DAMAGE_FIX, file=paths[0]) from error
    return _without_nulls(config) if isinstance(config, dict) else {}


def _without_nulls(table: Record) -> Record:
    return {
        name: _without_nulls(value) if isinstance(value, dict) else value
        for name, value in table.items()
        if value != "null"
    }


def _place(file: File) -> tuple[Path, str, str]:
    return file.folder.parent.parent, file.folder.name, file.name


def _outputs(predictions: File | None) -> dict[Any, Record]:
    """What only the predictions know. Their text is in the reviews too, and need not be held."""
    outputs = {}
    for row in records(predictions) if predictions else ():
        if output := row.get("model_output"):
            outputs[row["index"]] = cells = describe_output(output)
            if output.get("error"):
                cells |= {"unfinished": "error", "answer": None}
            else:
                del cells["response"]
    return outputs


def _reviews(file: File, share: float = 1) -> Generator[Record]:
    for row in records(file, share):
        yield from [row] if "sample_score" in row else _in_current_form(row)


def _in_current_form(row: Record) -> Iterator[Record]:
    """Before version 1, a row was the model's reply with a review added to each of its choices."""
    index = row["index"] if "index" in row else fingerprint(row["raw_input"])
    for choice in row["choices"] or [{}]:
        review = choice.get("review") or {}
        result, gold = review.get("result"), review.get("gold")
        score = {
            "value": result if isinstance(result, dict) else {"acc": result},
            "prediction": field(choice, "message.content"),
            "extracted_prediction": review.get("pred"),
        }
        yield {
            "index": index,
            "input": next(filter(None, map(row["raw_input"].get, _QUESTION_FIELDS)), None),
            "target": None if gold == "*Same as Input*" else gold,
            "finish_reason": choice.get("finish_reason"),
            "sample_score": {"score": score, "sample_metadata": row["raw_input"]},
        }


def _grader_failed(row: Record) -> bool:
    details = row["sample_score"]["score"]
    return details.get("status") not in _USABLE or str(details.get("explanation")).startswith(_CRASH)


def _describe(row: Record) -> Record:
    details = row["sample_score"]["score"]
    answer, messages = details.get("extracted_prediction"), in_our_shape(row.get("messages") or [])
    prompt = conversation.texts({"messages": messages})["prompt"] or row.get("input")
    expected, asked = alternatives(row.get("target")), text(prompt)
    return {
        "attempt": row["sample_score"].get("generation_index"),
        "fields": row["sample_score"].get("sample_metadata"),
        "messages": messages,
        "prompt": prompt,
        "expected": expected,
        "response": details.get("prediction"),
        "answer": None if answer in ("", details.get("prediction")) else answer,
        "reason": details.get("explanation"),
        "finish_reason": row.get("finish_reason"),
        "question": asked and prompt_form.question(asked),
        "detail": prompt_form.key_in_words(expected or "", asked or ""),
    }


def _metrics(subset: _Subset) -> Record:
    """Those of the first review that has a number, with the main one first."""
    names, primary = [], field(subset.report, "primary_metric_identity.name")
    opened(subset.report_file or subset.reviews)
    reported = subset.report.get("metrics") or ()
    directions = {
        field(metric, "identity.name"): direction
        for metric in reported
        if (direction := field(metric, "semantics.direction")) and (_mean_of(metric) or direction != "none")
    }
    for row in _reviews(subset.reviews, share=0):
        details = row["sample_score"]["score"]
        scores = details.get("value") or {}
        if numbers := [name for name, score in scores.items() if isinstance(score, int | float)]:
            main = details.get("main_score_name") or primary
            names = [name for name in numbers if directions.get(name) != "none"]  # the others only count
            names.sort(key=lambda name: (name != main, "prompt_level_strict" not in name))
            break
        if _grader_failed(row):
            names = [primary or _ACCURACY[0]]
    opened(subset.report_file or subset.reviews)
    metrics = {}
    for name in names:
        spellings = {name, f"mean_{name}", *(_ACCURACY if name in _ACCURACY else ())}
        categories = (part for m in reported if _mean_of(m) in spellings for part in m["categories"])
        means = (s.get("score") for part in categories for s in part["subsets"] if s["name"] == subset.name)
        falling = directions.get(name, lower_is_better(name)) in (True, "lower_is_better")
        metrics[name] = {"falling": falling, "headline": next(means, None)}
    return metrics


def _read_reviews(subset: _Subset, config: Record) -> Iterator[Record]:
    if not (metrics := _metrics(subset)):
        yield ungraded(subset.reviews)
        return
    if not (predictions := subset.sibling("predictions", subset.reviews.name)):
        yield note(subset.reviews, "has no predictions beside it, so stop reasons and tokens are unknown.")
    run, outputs, groups, numbered = subset.run(subset.name, config), _outputs(predictions), {}, False
    yield {"run": run | {"files": [subset.reviews, predictions, subset.report_file], "metrics": metrics}}
    for row in _reviews(subset.reviews):
        graded, index = row["sample_score"], row["index"]
        scores = (graded["score"].get("status") in _USABLE and graded["score"].get("value")) or {}
        cells = _describe(row) | outputs.get(index, {})
        record = index, cells["attempt"]
        cells |= {"unfinished": GRADER_ERROR} if _grader_failed(row) else {"record": record}
        numbered |= cells["attempt"] is not None
        groups[index] = index if graded.get("group_id") is None else graded["group_id"]  # repeats share one
        grades = {name: {"score": scores.get(name)} for name in metrics}
        yield cells | {"item_id": groups[index], "metrics": grades}
    yield from _lost(run, subset.counts.get(subset.name) or {}, config, outputs, groups, numbered)


def _lost(
    run: Record, counts: Record, config: Record, outputs: _ByIndex, groups: _ByIndex, numbered: bool
) -> Iterator[Record]:
    """With ignore_errors, a sample that fails leaves only a gap in the indices. Recent reports count it."""
    requested = counts["requested"] if counts.get("errored") else 0
    if not counts and config.get("ignore_errors") == "true":
        requested = max((index for index in groups if isinstance(index, int)), default=0)
    refuse_past(MAX_ROWS, requested, "rows", "Check the indices and the report's execution_summary.")
    lost = sorted(i for i in {*outputs, *range(requested)} if isinstance(i, int) and i not in groups)
    repeats = max(int(config.get("repeats") or 0), *Counter(groups.values()).values(), 1)
    for index in lost:
        attempt = index % repeats if numbered else None
        yield {"item_id": index // repeats, "attempt": attempt, "unfinished": "error"}
    if lost:
        yield warning(run["task"], f"{len(lost):,} samples have no review, and count as unfinished.")


def _mean_of(metric: Record) -> Any:
    """The name of a report's metric, unless it is something like pass@k."""
    if not (identity := metric.get("identity")):
        return metric.get("name")
    return identity["name"] if identity["aggregation"] == "mean" and not identity.get("dimensions") else None
