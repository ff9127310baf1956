"""VLMEvalKit: a graded sheet for each model and data set, as MODEL/[RUN/]MODEL_DATASET_JUDGE_result.xlsx."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from string import ascii_uppercase

import polars as pl

from sitegen.errors import listed
from sitegen.importers.files.file import File, name_text
from sitegen.importers.harnesses.reading import given_like, mismatch, note, opened, outline, sheet, warning
from sitegen.importers.tables.names import candidates
from sitegen.importers.values import Record, number, score

NAME = "VLMEvalKit"
TOGETHER = True  # of a model's sheets for one data set, one counts

# By the column of verdicts: for multiple choice, and for yes or no.
_SHAPES = {
    "hit": {"index", "prediction", "hit"},
    "score": {"index", "question", "answer", "prediction", "extracted", "score"},
}
# Any other --column makes a plain table of a sheet.
COLUMNS = {
    *(("item_id", "index"), ("prompt", "question"), ("expected", "answer"), ("response", "prediction")),
    *(("passed", "hit"), ("passed", "score")),
}
# Any model can judge. Unlike the last part of a data set's name, most have a hyphen and then a number.
_JUDGE = (
    r"openai|exact_matching|o\d|(?:chatgpt|gpt|qwen|deepseek|gemini|claude|llama|mistral|gemma|glm)[^_]*"
    r"|(?![^_]*(?:bench|(?-i:MM)))[^_]+-[^_]*\d[^_]*"
)
_GRADED = re.compile(rf"(?:_(?P<judge>{_JUDGE}))?(_vanilla_\w+)?_results?$|_auxmatch$", re.IGNORECASE)
# For a sheet that has left its model's folder.
_DATASET = re.compile(
    r"(?:^|_)((?:MMBench|CCBench|MMMU|MMStar|MME|MMVP|MMT-Bench|SEEDBench|ScienceQA|AI2D|BLINK|RealWorldQA"
    r"|POPE|HallusionBench|VStarBench|HRBench).*)"
)
_SIDE_FILES = ("", "_acc", "_score", "_tmp")
_FAILED_CALL = "Failed to obtain answer"
_RANDOM_GRADE = "Failed to predict, thus randomly generate one"
_CIRCULAR = r"^(?:(?:Failed in (?:Prefetching )?)?Rolling \d|Succeed During Pre-fetching)"
_FAILED_ORDER = re.compile(r"Failed in (?:Prefetching )?Rolling (\d+)")
_MADE_UP_OPTION = "Other Answers"  # the grader turns an open question of MMMU into this and the key


def recognise(path: Path) -> bool:
    return _is_side_file(opened(path)) or _verdict(opened(path)) is not None


def _verdict(file: File) -> str | None:
    """The column of verdicts, if this is a graded sheet."""
    if outline(file) and "prediction" not in outline(file):  # a log is not worth reading as a table
        return None
    table = sheet(file)
    columns = [] if table is None else table.collect_schema().names()
    verdict = next((name for name, shape in _SHAPES.items() if shape <= set(columns)), None)
    return verdict if verdict and not candidates("model", columns) else None


def _base(file: File) -> str:
    """MODEL_DATASET. Where the judge's name is not plain to see, the ungraded sheet shows where it starts."""
    base, graded = _GRADED.sub("", file.stem), _GRADED.search(file.stem)
    if not graded or graded["judge"]:
        return base
    beside = (path.stem.removesuffix("_acc") for path in file.path.parent.glob("*_*.*"))
    return max((stem for stem in beside if f"{base}_".startswith(f"{stem}_")), key=len, default=base)


def _is_side_file(file: File) -> bool:
    """A graded sheet's ungraded answers, summaries and caches."""
    if outline(file) and "prediction" not in outline(file) and not file.stem.endswith(_SIDE_FILES[1:]):
        return False
    if _GRADED.search(file.stem) and _verdict(file):
        return False
    bases = {file.stem.removesuffix(ending) for ending in _SIDE_FILES}
    graded = (other for other in given_like(_GRADED) if other.path.parent == file.path.parent)
    return any((other.stem == file.stem or _base(other) in bases) and _verdict(other) for other in graded)


def read(*paths: Path) -> Iterator[Record]:
    sheets = {file: sheet(file) for file in map(opened, paths) if not _is_side_file(file)}
    tables = {file: table for file, table in sheets.items() if table is not None}
    repeats, kept = defaultdict(list), {}
    for file in tables:
        if "_vanilla_" in file.stem and len(tables) > 1:
            yield note(file, f"skipped, as {NAME} reports the circular evaluation. Give it alone to read it.")
        else:
            repeats[_owner(file)].append(file)
    for owner, files in repeats.items():
        kept[owner] = max(files, key=lambda file: (tables[file].select(pl.len()).collect().item(), str(file)))
        if others := [file for file in files if file.path.read_bytes() != kept[owner].path.read_bytes()]:
            said = f"skipped for {kept[owner]}, the fullest and last sheet of that model and data set."
            yield warning(listed(others, 3, str), f"{said} Give the one that should count, if it is another.")
    for (_, model, dataset), file in kept.items():
        verdict = str(_verdict(file))
        former = dataset + file.stem.removeprefix(_base(file)).rpartition("_")[0]  # with the judge's name
        run = {"files": [file], "model": model, "named_by_path": True, "metrics": {verdict: {}}}
        yield {"run": run | {"task": dataset, "mark": "~", "former_task": former}}
        yield from _attempts(file, tables[file].collect(), verdict, dataset)


def _owner(file: File) -> tuple[Path, str, str]:
    """The model's folder, its name, and the data set if the file's name gives it."""
    base, folder = _base(file), file.folder
    for above in (folder, folder.parent):
        if base.startswith(f"{(model := name_text(above.name))}_") and base != file.stem:
            return above, model, base.removeprefix(f"{model}_")
    if dataset := _DATASET.search(base):
        return folder, base[: dataset.start()] or name_text(folder.name), dataset[1]
    return folder, name_text(folder.name) if base in ("result", "results") else base, ""


def _attempts(file: File, table: pl.DataFrame, verdict: str, dataset: str) -> Iterator[Record]:
    circular = "g_index" in table or ("log" in table and table["log"].str.contains(_CIRCULAR).any())
    splits: dict[str, list[float]] = {}
    # To save space, `image` may hold the index of the row that has the picture.
    images = dict(table.select("index", "image").iter_rows()) if "image" in table else {}
    # A path is mostly one in the harness's own data folder, which is no fault of the sheet.
    paths = table["image_path"].drop_nulls() if "image_path" in table else ()
    has_files = any((file.folder / path).is_file() for path in paths if not path.startswith("["))
    for row in table.iter_rows(named=True):
        image = row.pop("image", None)
        cells = _question(row) | _outcome(row, verdict, circular)
        cells["image"] = images.get(image, image) or (row["image_path"] if has_files else None)
        scores = splits.setdefault(row.get("split") or "none", [])
        if "score" in cells:
            scores.append(cells["score"])
            cells["record"] = row["index"]
        yield cells | {"item_id": row["index"], "fields": row, "family": dataset or row.get("category")}
    subject = dataset or file
    if broken := table.height - sum(map(len, splits.values())):
        said = f"{broken:,} rows are unfinished, as the request failed, or the grade is missing or random."
        yield warning(file, f"{said} {NAME}'s own figure counts them.")
    if circular:
        yield note(subject, "circular evaluation: an item passes if it does in every order of its options.")
    if len(splits) > 1:
        yield note(subject, f"{NAME} reports {listed(splits)} apart. --family-field split does too.")
    if verdict == "score":
        yield note(subject, f"each question is an item. {NAME}'s figure may be an F1, or count pairs.")
    elif not broken and (summary := file.beside(file.folder, f"{_base(file)}_acc.csv")):
        with summary.text() as text:
            stated = {line.get("split"): line.get("Overall") for line in csv.DictReader(text)}
        for split, scores in splits.items():
            theirs = number(stated.get(split))
            if differs := mismatch(NAME, f"the split {split}", fmean(scores), theirs):
                yield warning(file, differs)


def _question(row: Record) -> Record:
    options = [f"{letter}. {row[letter]}" for letter in ascii_uppercase if row.get(letter) is not None]
    is_open = row.get("B") == _MADE_UP_OPTION
    lines = filter(None, (row.get("hint"), row.get("question"), *(() if is_open else options)))
    picture = {"type": "image", "image": row["index"]}  # few sheets have the picture, or its path
    content = [picture, *({"type": "text", "text": line} for line in lines)]
    key = row.get("A" if is_open else "answer")
    return {"messages": [{"role": "user", "content": content}], "expected": key}


def _outcome(row: Record, verdict: str, circular: bool) -> Record:
    response, log, grade = row["prediction"], row.get("log") or "", score(row[verdict])
    if _FAILED_CALL in (response or "") or f"Prediction is {_FAILED_CALL}" in log:  # in a later order
        return {"finish_reason": "error"}
    if grade is None or grade < 0 or _RANDOM_GRADE in log:
        return {"response": response}
    cells = {"score": grade, "response": response, "answer": row.get("extracted")}
    failed = _FAILED_ORDER.search(log)
    if circular and not grade and not (failed and failed[1] == "0"):
        # The sheet has the response to the first order only, and that may be right.
        which = f"order {int(failed[1]) + 1}" if failed else "one"
        cells |= {"response": None, "reason": f"Asked with the options in every order, it failed in {which}."}
    return cells
