"""lighteval's details/MODEL/TIME/details_TASK_TIME.parquet, with results/MODEL/results_TIME.json."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from sitegen.importers import conversation
from sitegen.importers.files.file import File
from sitegen.importers.harnesses.lm_eval_text import TIE, attempts
from sitegen.importers.harnesses.reading import document, given_like, opened, outline, ungraded, warning
from sitegen.importers.values import LIKE_A_VERDICT, Record, alternatives, field, first
from sitegen.results.discover import parquet_source
from sitegen.results.grading import lower_is_better

NAME = "lighteval"

_FILE = re.compile(r"^(?:details_)?(.*?)(?:_(\d{4}-\d\d-\d\dT[\d.-]+))?$")
_TASK = re.compile(r"^(.*?)(?:\|(\d+))?$")  # it ends in the number of examples
_SHARE_OF_SAMPLES = re.compile(r"avg@|(?<!g-)pass@(1|k:k=1)(?!\d)")
# Token ids and logits are most of a file, and are not read.
_READ = {
    "doc": "^(id|task_name|query|choices|gold_index|specific|images)$",
    "model_response": "^(input|text|logprobs)$",
}


def recognise(path: Path) -> bool:
    if opened(path).is_parquet:
        return {"doc", "model_response", "metric"} <= pl.read_parquet_schema(path).keys()
    return {"config_general", "results"} <= outline(path).keys()


def read(path: Path) -> Iterator[Record]:
    file = opened(path)
    named, time = _FILE.findall(file.stem)[0]
    if file.is_parquet:
        with parquet_source(path, file.root).reading():
            yield from _run(path, named, time)
    elif not given_like(re.compile(f"^details_.*{time}$")):  # the results are read with their details
        yield warning(path, "skipped, as it holds only totals. Give the details that --save-details writes.")


def _run(path: Path, named: str, time: str) -> Iterator[Record]:
    table = pl.scan_parquet(path, glob=False)
    grades = table.select(pl.col("metric").struct.unnest()).collect_schema()
    rows = table.select("metric", *(pl.col(name).struct.field(fields) for name, fields in _READ.items()))
    full_name = next(rows.head(1).collect().iter_rows(named=True), {}).get("task_name") or named
    task, shots = _TASK.findall(full_name)[0]
    model, results = _results(opened(path), time)
    if not results:
        yield warning(path, f"has no results_{time}.json, so it has no settings, and is named by its folder.")
    config, means = (results.get(key, {}).get(full_name) or {} for key in ("config_tasks", "results"))
    names = [name for name, kind in grades.items() if kind.is_numeric() or kind == pl.Boolean]
    if not names:
        yield ungraded(path)
        return
    names.sort(key=lambda name: (lower_is_better(name), not _is_verdict(name)))
    settings = dict(field(results, "config_general.model_config") or {}, model_name=None)
    settings |= {"num_fewshot": shots and int(shots), "generation_size": config.get("generation_size")}
    run: Record = {"model": model, "task": task, "mark": "_", "time": time or None, "settings": settings}
    run["shown_settings"] = [settings.get("generation_parameters"), settings]
    run["metrics"] = {name: {"headline": means.get(name), "by_item": True} for name in names}
    yield {"run": run}
    rules = {m["metric_name"]: str(m) for m in config.get("metrics", ()) if isinstance(m["metric_name"], str)}
    batches = rows.collect_batches(chunk_size=1000)
    for row in (row for batch in batches for row in batch.iter_rows(named=True)):
        # A task with generative and multiple-choice metrics has a row of each kind for an item.
        graded = [name for name in names if row["metric"][name] is not None] or names
        yield conversation.given(row.get("input") or row["query"]) | {
            "item_id": row["id"],
            "question": row["query"],
            "detail": row["choices"],
            "has_picture": bool(row.get("images")),
            "fields": row.get("specific"),
            "expected": _key(row),
            "metrics": {name: _grade(row, name, name + rules.get(name, "")) for name in graded},
        }


def _results(file: File, time: str) -> tuple[str, Record]:
    """The model's name and the results file of the same time, which need not have been given."""
    above = file.folder.parent
    root = next((folder for folder in file.folder.parents if folder.name == "details"), above.parent)
    model = above.relative_to(root).as_posix()
    found = file.beside(root.parent / "results" / model, f"results_{time}.json")
    if found := found or first(given_like(re.compile(f"^results_{time}$"))):
        results = document(found)
        return results["config_general"]["model_name"], results
    return "/".join(model.split("/")[-2:]), {}  # a local model's folder is its whole path


def _is_verdict(name: str) -> bool:
    if "@" in name:
        return bool(_SHARE_OF_SAMPLES.search(name))
    return "match" in name or bool(LIKE_A_VERDICT.search(name))


def _golds(row: Record) -> list[int]:
    positions = row["gold_index"] if isinstance(row["gold_index"], list) else [row["gold_index"]]
    return [at for at in positions if at is not None and 0 <= at < len(row["choices"] or ())]


def _key(row: Record) -> str | None:
    key = (alternatives([alternatives(row["choices"][at]) for at in _golds(row)]) or "").strip()
    extracted = field(row, "specific.extracted_golds")
    return extracted[-1] if extracted and "\n" in key else key or None  # and not the worked solution


def _grade(row: Record, name: str, rule: str) -> Record | list[Record]:
    score, texts = row["metric"][name], row.get("text") or []
    if not texts:
        return {"score": score} | (_choice(row, score, rule) if name.startswith("acc") else {})
    if used := re.search(r"(?:\bn=|@1:)(\d+)", name):
        texts = texts[: int(used[1])]
    if texts[1:] and "@" in name:  # no one sample earned the score
        samples = {"resps": [texts], "filtered_resps": [texts]}
        return (_SHARE_OF_SAMPLES.search(name) and attempts(samples, score, _key(row))) or {"score": score}
    extracted = field(row, "specific.extracted_predictions")
    return {"score": score, "response": texts[0], "answer": extracted[-1] if extracted else None}


def _choice(row: Record, score: float | None, rule: str) -> Record:
    """The model wrote nothing: its answer is the likeliest option, if that explains the score."""
    options, ranks = row["choices"] or [], row.get("logprobs") or []
    if not 1 < len(options) <= len(ranks) or re.search("TokenNorm|PMINorm|_token|_pmi", rule):
        return {}
    ranks = ranks[: len(options)]
    if re.search("CharNorm|acc_norm", rule):
        space = " " if "ignore_first_space=False" not in rule else ""
        ranks = [rank / max(len(o.removeprefix(space)), 1) for rank, o in zip(ranks, options, strict=True)]
    best = ranks.index(max(ranks))
    if score != (best in _golds(row)):
        return {}
    tie = {"reason": TIE, "format_ok": False} if ranks.count(ranks[best]) > 1 else {}
    return {"response": options[best].strip()} | (tie or {"answer": options[best].strip()})
