"""lm-evaluation-harness with --log_samples: results_<time>.json beside samples_<task>_<time>.jsonl."""

import re
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError
from sitegen.importers.files.file import File, name_text
from sitegen.importers.harnesses.lm_eval_text import TIE, attempts, describe, grade
from sitegen.importers.harnesses.reading import document, note, opened, outline, records, ungraded, warning
from sitegen.importers.values import LIKE_A_VERDICT, Record, field, fingerprint, label, number, text
from sitegen.results.grading import lower_is_better

NAME = "lm-evaluation-harness"
TOGETHER = True  # a header serves the samples of many tasks

_SAMPLES = re.compile(r"^(?:samples_)?(.+?)(?:_(\d{4}-\d\d-\d\dT[\d.:-]+))?$", re.DOTALL)
_NOT_METRICS = {"doc_id", "target", "doc", "arguments", "resps", "filtered_resps", "filter", "metrics"}
_NO_VERDICTS = re.compile("perplexity|bits_per_byte|brier|bypass")
_SHARE_OF_SAMPLES = re.compile(r"pass(@|_at_)1|(avg|mean)(@|_at_)\d+")
_BEST_OF_SAMPLES = re.compile(r"pass(@|_at_)(?!1$)\d+")
_PREFERRED = ("exact_match", "acc", "prompt_level_strict_acc")
_ASKING = ("num_fewshot", "description", "doc_to_text", "gen_prefix")
_NAMING_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")  # in the harness's own order
_SEEDS_ITSELF = re.compile("completions|litellm|vllm|trtllm|sglang-generate")  # --seed does not reach these
_MODEL_SEED = 1234
_BY_TASK = ("configs", "results", "n-samples")  # in a header
_SHARED = ("doc", "arguments", "resps", "target")  # the same under every filter


def recognise(path: Path) -> bool:
    start = outline(path)
    by_task = isinstance(start.get("results"), dict) and not {"configs", "n-shot"}.isdisjoint(start)
    return by_task or _is_samples(start)


def _is_samples(start: Record) -> bool:
    return "doc_id" in start and "resps" in start


def read(*paths: Path) -> Iterator[Record]:
    headers = {opened(path): _header(path) for path in paths if not _is_samples(outline(path))}
    logs = {file: _paired(file, headers) for file in map(opened, paths) if file not in headers}
    for file, header in headers.items():
        if not (logged := {task for task, _, header_file in logs.values() if header_file is file}):
            yield warning(file, "skipped, as it has no samples. Run with --log_samples, and give the folder.")
        elif file.root.is_dir() and (absent := header["configs"].keys() - logged):
            yield warning(file, f"{len(absent):,} of the tasks that it lists have no samples file.")
    for samples, (task, time, header_file) in logs.items():
        run: Record = {"files": [samples, header_file], "task": task, "time": time}
        if header_file:
            header = headers.get(opened(header_file)) or _header(header_file)
            run |= _run(header, task, name_text(samples.folder.name))
        else:
            header, run["model"] = {}, name_text(samples.folder.name).replace("__", "/")
            yield warning(samples, "has no results_<time>.json, so its folder names the model. See --model.")
        yield from _read_samples(samples, run, header)


def _header(path: Path | File) -> Record:
    header = dict(document(path))
    return header | {key: dict(header.get(key) or {}) for key in _BY_TASK}


def _paired(samples: File, headers: dict[File, Record]) -> tuple[str, str, File | None]:
    """Its task, its time and its header."""
    task, time = _SAMPLES.findall(samples.stem)[0]
    beside = [file for file in headers if file.folder == samples.folder]
    if time:  # with --output_path NAME.json, the header is NAME_<time>.json
        same_time = (file for file in beside if file.stem.endswith(time))
        return task, time, next(same_time, None) or samples.beside(samples.folder, f"results_{time}.json")
    # Up to version 0.4.2, results.json lies beside <model_args>_<task>.jsonl.
    tasks = {name: file for file in beside for name in headers[file]["configs"]}
    task = max((name for name in tasks if f"_{task}".endswith(f"_{name}")), key=len, default=task)
    if not (file := tasks.get(task)) and "__" in task:
        cause = "has no results.json that lists its task, so task and model cannot be told apart."
        raise SitegenError(cause, fix="Give the folder that holds both.", file=samples)
    if file and not _ran_with(samples, task, headers[file]):
        cause = f"is from another model than {file}, which a later run has overwritten."
        fix = "Move it out of the folder, and give each run an --output_path of its own."
        raise SitegenError(cause, fix=fix, file=samples)
    return task, time, file


def _ran_with(samples: File, task: str, header: Record) -> bool:
    arguments = field(header, "config.model_args")
    if "__" not in samples.stem or not isinstance(arguments, str):
        return True
    return re.sub(r"[\W_]", "", samples.stem) == re.sub(r"[\W_]", "", arguments + task)


def _arguments(given: Any) -> Record:
    """The harness records them as a table, or as they were typed: a=1,b=2."""
    if isinstance(given, str):
        return dict(pair.strip().partition("=")[::2] for pair in given.split(","))
    return dict(given or {})


def _run(header: Record, task: str, folder: str) -> Record:
    command, config = header.get("config") or {}, header["configs"].get(task) or {}
    arguments, overrides = _arguments(command.get("model_args")), _arguments(command.get("gen_kwargs"))
    naming = next(filter(arguments.get, _NAMING_ARGUMENTS), "")
    name, revision = header.get("model_name") or arguments.get(naming), label(arguments.get("revision"))
    model = label(name or command.get("model")) or folder
    template, generation = header.get("chat_template"), config.get("generation_kwargs") or {}
    return {
        "model": model if revision in (None, "main") else f"{model}@{revision}",
        "settings": [
            # A model without a name is whatever its server serves.
            {"backend": command.get("model"), "server": None if name else arguments.get("base_url")},
            {key: value for key, value in arguments.items() if key not in (naming, "revision")},
            generation,
            overrides,
            {key: config.get(key) for key in _ASKING},
            {"system_instruction": header.get("system_instruction"), "chat_template": bool(template) or None},
            {"fewshot_as_multiturn": header.get("fewshot_as_multiturn") or None} if template else None,
            {"template": template},
        ],
        "shown_settings": [config, generation, overrides],
        "replay": _replay(command, config, (generation | overrides).get("seed")),
    }


def _replay(command: Record, config: Record, asked_seed: Any) -> Record:
    """The seed of the model's draws, the option that sets it, and how few-shot examples were chosen."""
    seeds, option = [command.get(f"{name}_seed") for name in ("random", "numpy", "torch")], None
    if _SEEDS_ITSELF.search(str(command.get("model"))):
        seed = _arguments(command.get("model_args")).get("seed", _MODEL_SEED)
        seeds, option = ([seed], "--model_args") if asked_seed is None else ([asked_seed], "--gen_kwargs")
    return {
        "seed": fingerprint(list(map(str, seeds))) if None not in seeds else None,
        "seed_option": option,
        "fewshot_seed": command.get("fewshot_seed") if isinstance(command.get("fewshot_seed"), int) else None,
        "fixed_examples": field(config, "fewshot_config.sampler") == "first_n" or None,
    }


def _rows(samples: File, filters: Sequence[str], share: float) -> Generator[tuple[str, Record]]:
    """Each row with its filter. Before the `filter` key existed, rows came filter by filter."""
    seen = Counter[Any]()
    for row in records(samples, share):
        turn = seen[row["doc_id"]]
        seen[row["doc_id"]] += 1
        by_order = filters[turn % len(filters)] if filters else f"filter {turn + 1}" if turn else "none"
        yield row.get("filter") or by_order, row


def _documents(samples: File, listed: list[str], filters: list[str]) -> Iterator[dict[str, Record]]:
    """Each document's row under each filter. The text of only one filter's rows is read at a time."""
    others: dict[Any, dict[str, Record]] = defaultdict(dict)
    for name, row in _rows(samples, listed, share=0.5) if filters[1:] else ():
        if name != filters[0]:
            others[row["doc_id"]].setdefault(name, {key: row[key] for key in row if key not in _SHARED})
    for name, row in _rows(samples, listed, share=0.5 if filters[1:] else 1):
        if name == filters[0]:
            shared = {key: row[key] for key in _SHARED if key in row}
            yield {name: row} | {other: shared | rest for other, rest in others[row["doc_id"]].items()}


def _falling(first: Record, config: Record) -> dict[str, bool]:
    """Whether lower is better, for each metric that has one number for each item. The default is first."""
    rises = {entry.get("metric"): entry.get("higher_is_better") for entry in config.get("metric_list") or ()}
    names = [name for name in first.get("metrics") or first if isinstance(first.get(name), int | float)]
    names = [name for name in names if name not in _NOT_METRICS and not _NO_VERDICTS.search(name)]
    falls = {name: lower_is_better(name) if rises.get(name) is None else not rises[name] for name in names}
    preferred = [*_PREFERRED, *filter(_SHARE_OF_SAMPLES.fullmatch, names)]
    names.sort(key=lambda name: (falls[name], name not in preferred, not LIKE_A_VERDICT.search(name)))
    return {name: falls[name] for name in names}


def _read_samples(samples: File, run: Record, header: Record) -> Iterator[Record]:
    config, means, sizes = (header.get(key, {}).get(run["task"]) or {} for key in _BY_TASK)
    steps = {entry["name"]: str(entry["filter"]) for entry in config.get("filter_list") or ()}
    rows = _rows(samples, list(steps), share=0)
    first_filter, first = next(rows)
    filters = list(dict.fromkeys([first_filter, *(steps if header else (name for name, _ in rows))]))
    rows.close()
    metrics: dict[str, Record] = {
        f"{metric},{name}": {"falling": falls, "headline": means.get(f"{metric},{name}"), "notices": []}
        for metric, falls in _falling(first, config).items()
        for name in sorted(filters, key=lambda name: "strict" not in name)
    }
    if not metrics:
        yield ungraded(samples)
        return
    yield {"run": run | {"metrics": metrics}}
    items, ties = set(), Counter[str]()
    for by_filter in _documents(samples, list(steps), filters):
        row = by_filter[first_filter]
        cells, grades = describe(row, config), dict[str, Any]()
        for name in metrics:
            metric, _, its_filter = name.partition(",")
            if filtered := by_filter.get(its_filter):
                grades[name] = graded = grade(filtered, metric, steps.get(its_filter, ""), config)
                ties[name] += graded.get("reason") == TIE and row["doc_id"] not in items
                if _SHARE_OF_SAMPLES.fullmatch(metric):
                    key = text((cells | graded).get("expected"))
                    tries = attempts(filtered, number(graded["score"]), key)
                    grades[name] = [graded | attempt for attempt in tries] or graded
        items.add(row["doc_id"])
        question = row.get("doc_hash") or row.get("doc") or None
        ids = {"item_id": row["doc_id"], "record": row["doc_id"], "question": question}
        yield cells | ids | {"fields": row.get("doc"), "metrics": grades}
    if isinstance(covered := sizes.get("effective"), int) and covered != len(items):
        yield warning(samples, f"holds {len(items):,} items, but the run had {covered:,}. Was it cut short?")
    for name, facts in metrics.items():
        if _BEST_OF_SAMPLES.fullmatch(metric := name.partition(",")[0]):
            said = f"{metric} credits the best of several samples, and is no rate of single tries."
            facts["notices"].append(warning(samples, said))
        if ties[name]:
            facts["fill"] = {"format_ok": True}
            said = f"in {ties[name]:,} of {len(items):,} items the likeliest options tie, which is no answer."
            broken = warning(samples, f"{said} The run is probably broken.")
            facts["notices"].append(broken if 2 * ties[name] > len(items) else note(samples, said))
