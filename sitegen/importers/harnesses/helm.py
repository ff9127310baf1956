"""HELM: a folder for each run, with run_spec.json, per_instance_stats.json and scenario_state.json."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers import conversation
from sitegen.importers.files.file import File
from sitegen.importers.harnesses.helm_leaderboards import LOWER_IS_BETTER, leaderboard_metrics
from sitegen.importers.harnesses.reading import (
    below,
    document,
    is_given,
    note,
    opened,
    outline,
    records,
    ungraded,
    warning,
)
from sitegen.importers.values import Record, alternatives, field, fingerprint, first, label
from sitegen.results.grading import lower_is_better
from sitegen.results.secrets import LONG_WORD, SECRET_PAIR, is_plain

NAME = "HELM"

_SHAPES = (
    {"instance_id", "train_trial_index"},  # per-instance statistics, and the files made for HELM's own site
    {"adapter_spec"},
    {"name", "count", "sum_squared"},
    {"name", "definition_path"},
)
# Patterns, best first, for a scenario whose metric on HELM's leaderboards is not known.
_PREFERRED = (
    *("final_number", "math_equiv", "chain_of_thought_correctness", "^exact_match$", "^quasi_exact_match$"),
    *("accuracy|correct|^pass$", "^exact_match_indicator$", "f1", "rescaled", "exact_match"),
)
_BOOKKEEPING = (
    *("num_", "training_", "inference_", "batch_size", "finish_reason_", "prompt_truncated"),
    *("max_prob", "logprob", "perplexity", "bits_per_byte", "predicted_index"),
)
_RUN_ONLY = ("model", "model_deployment", "groups")
# In a run's name or its adapter, these say nothing of how the model was asked.
_NOT_SETTINGS = ("model", "data_augmentation", "max_eval_instances", "eval_split", "eval_splits")
_SELF_EXPLAINING = ("subject", "dataset", "subset", "task", "category", "mode")
_FEW = 5  # tokens

_Key = tuple[str, int]  # an instance and a trial


def recognise(path: Path) -> bool:
    start = outline(path)
    instance = {"references", "split"} <= start.keys() and field(start, "input.text") is not None
    return instance or any(shape <= start.keys() for shape in _SHAPES)


def read(path: Path) -> Iterator[Record]:
    file, start = opened(path), outline(path)
    if "adapter_spec" in start and not any(map(is_given, path.parent.glob("per_instance_stats.json*"))):
        yield warning(path.parent, "skipped, as this run of HELM comes without per_instance_stats.json.")
    if not ("instance_id" in start and isinstance(start.get("stats"), list)):
        return
    if not (spec_file := file.beside(file.folder, "run_spec.json")):
        raise SitegenError("has no run_spec.json beside it.", fix="Give HELM's whole run folder.", file=file)
    spec = document(spec_file)
    run = _run(spec) | {"time": re.sub(r"\d+", lambda number: number[0].zfill(20), str(file))}  # v1.9 < v1.10
    stats: dict[_Key, Record] = defaultdict(dict)
    perturbed = 0
    for entry in records(file):
        if entry.get("perturbation"):
            perturbed += 1
        else:
            stats[entry["instance_id"], entry["train_trial_index"]] |= _unperturbed(entry["stats"])
    if not (metrics := _metrics(stats, spec.get("groups") or [], file)):
        yield ungraded(file)
        return
    if perturbed:
        yield note(run["task"], f"{perturbed:,} perturbed instances are left out.")
    if not (states := file.beside(file.folder, "scenario_state.json")):
        yield note(file, "has no scenario_state.json beside it, so there is no text.")
    yield {"run": run | {"files": [file, spec_file, states], "metrics": metrics}}
    for (instance, trial), figures, cells in _with_text(stats, states, spec["adapter_spec"]):
        # HELM reports each split apart, so an instance has only the metrics of its own.
        split = next(iter(figures)).partition(",")[2] if figures else cells.get("split", "")
        tokens = [figures.get(f"num_{part}_tokens,{split}") for part in ("prompt", "output")]
        yield cells | {
            "item_id": instance,
            "attempt": trial,
            "fields": (spec["scenario_spec"].get("args") or {}) | cells.get("fields", {}),
            "tokens": None if None in tokens else sum(filter(None, tokens)),
            "seconds": figures.get(f"inference_runtime,{split}"),
            "metrics": {name: figures.get(name) for name in metrics if name.endswith(f",{split}")},
        }


def _run(spec: Record) -> Record:
    """The scenario alone decides the instances. A run's name also holds settings that differ by model."""
    pairs = (pair.partition("=") for pair in spec["name"].partition(":")[2].split(",") if pair)
    arguments = {key: value for key, _, value in pairs if key not in _RUN_ONLY}
    adapter, scenario = spec["adapter_spec"], spec["scenario_spec"]
    name = scenario["class_name"].rpartition(".")[2].removesuffix("Scenario").lower()
    kept = [
        key if value is True else str(value) if key in _SELF_EXPLAINING else f"{key}={value}"
        for key, value in (scenario.get("args") or {}).items()
        if value is not None and value is not False
    ]
    former = [fingerprint(arg) if re.search(r"[/\\]", arg) or SECRET_PAIR.match(arg) else arg for arg in kept]
    shown = [arg if arg not in kept or _is_plain(arg) else fingerprint(arg) for arg in former]
    return {
        "model": str(label(adapter["model"])),
        "task": f"{name}:{','.join(shown)}" if shown else name,
        "former_task": f"{name}:{','.join(former)}" if former != shown else None,
        "former_arguments": arguments,
        "settings": {key: value for key, value in (arguments | adapter).items() if key not in _NOT_SETTINGS},
        "shown_settings": [adapter],
    }


def _is_plain(argument: str) -> bool:
    """One without its name is a switch, a subject or the like."""
    _, named, value = argument.partition("=")
    return is_plain(value) if named else is_plain(argument, LONG_WORD)


def _unperturbed(stats: Iterable[Record]) -> Record:
    """By metric,split."""
    plain = [stat for stat in stats if not stat["name"].get("perturbation") and "mean" in stat]
    return {f"{stat['name']['name']},{stat['name'].get('split')}": stat["mean"] for stat in plain}


def _preference(name: str, shown: list[str]) -> tuple[int, bool, bool, int]:
    metric, _, split = name.partition(",")
    rank = next((at for at, wanted in enumerate(_PREFERRED) if re.search(wanted, metric)), len(_PREFERRED))
    return [*shown, metric].index(metric), split != "test", "@" in metric, rank


def _metrics(stats: dict[_Key, Record], groups: list[str], file: File) -> Record:
    """The leaderboard's metric first."""
    shown = leaderboard_metrics(groups)
    every = dict.fromkeys(name for figures in stats.values() for name in figures)
    if not (names := [name for name in every if not name.startswith(_BOOKKEEPING)]):
        return {}
    names.sort(key=lambda name: _preference(name, shown))
    metric, _, split = names[0].partition(",")
    others = [name.partition(",")[0] for name in names[1:] if name.endswith(f",{split}")]
    rivals = [
        other
        for other in ([] if shown else others)
        if any(figures.get(f"{other},{split}") != figures.get(names[0]) for figures in stats.values())
    ]
    doubts: Record = {}
    if shown and (metric not in shown or metric in LOWER_IS_BETTER):
        usable = [name for name in (metric, *others) if name not in LOWER_IS_BETTER]
        doubts["unconfirmed"] = (
            f"HELM ranks it by {quoted(shown[0])}, which gives no passes of single items here.",
            f"--metric chooses another: {listed(usable, 6)}." if usable else "Leave this run out.",
        )
    elif rivals:
        said = f"its metric on HELM's leaderboards is not known. {quoted(metric)} is taken, and "
        doubts["doubt"] = f"{said}{listed(rivals, 3)} would grade otherwise. --metric settles that."
    summary = file.beside(file.folder, "stats.json")
    headlines = _unperturbed(s for s in records(summary) if not s["name"].get("sub_split")) if summary else {}
    return {
        name: {
            "falling": name.partition(",")[0] in LOWER_IS_BETTER or lower_is_better(name),
            "headline": headlines.get(name),
            **(doubts if name.startswith(f"{metric},") else {}),
        }
        for name in names
    }


def _with_text(
    stats: dict[_Key, Record], states: File | None, adapter: Record
) -> Iterator[tuple[_Key, Record, Record]]:
    met = set()
    for state in below(states, "request_states") if states else ():
        key = state["instance"]["id"], state["train_trial_index"]
        counts = key in stats or _failed(state)  # a request that failed may have no statistics
        if counts and key not in met and not state["instance"].get("perturbation"):
            met.add(key)
            yield key, stats.get(key, {}), _describe(state, stats.get(key, {}), adapter)
    yield from ((key, figures, {}) for key, figures in stats.items() if key not in met)


def _failed(state: Record) -> bool:
    return field(state, "result.success") is False


def _asking(prompt: Any, content: Any) -> Record:
    """A medium goes by its file's name, since the folder differs from one machine to another."""
    parts = []
    for part in field(content, "media_objects") or ():
        kind = "text" if part.get("text") else part["content_type"].partition("/")[0]
        said = part.get("text") or str(part.get("location") or "").rpartition("/")[2]
        parts.append({"type": kind, kind: said})
    if parts:
        return {"messages": [{"role": "user", "content": parts}]}
    return conversation.given(prompt) if isinstance(prompt, list) else {"prompt": prompt}


def _describe(state: Record, stats: Record, adapter: Record) -> Record:
    instance = state["instance"]
    options = [option["output"]["text"] for option in instance.get("references") or ()]
    keys = [option for at, option in enumerate(options) if "correct" in instance["references"][at]["tags"]]
    letters = {option: letter for letter, option in (state.get("output_mapping") or {}).items()}
    asked = _asking(field(instance, "input.text"), field(instance, "input.multimedia_content"))
    cells = {
        "split": instance.get("split"),
        "question": [asked, sorted(options)],
        "fields": {"sub_split": instance.get("sub_split"), **(instance.get("extra_data") or {})},
        "expected": alternatives([letters.get(key, key) for key in keys]),
    }
    if state.get("reference_index") is not None:  # a request for each option, and no written answer
        position = stats.get(f"predicted_index,{instance.get('split')}")
        chosen = None if position is None else options[int(position)]
        return cells | asked | {"response": chosen, "answer": chosen}
    request, completion = state["request"], first(field(state, "result.completions")) or {}
    cells |= _asking(request.get("prompt") or request.get("messages"), request.get("multimodal_prompt"))
    if _failed(state):
        return cells | {"unfinished": "error"}
    stop = field(completion, "finish_reason.reason")
    # A request for one letter or one word is meant to end at its token limit.
    if stop == "endoftext" or (stop == "length" and adapter.get("max_tokens", _FEW + 1) <= _FEW):
        stop = "stop"
    response = completion.get("text")
    if reasoning := field(completion, "thinking.text"):
        cells = conversation.with_reply(cells, {"content": response, "reasoning_content": reasoning})
    return cells | {
        "response": response,
        "answer": response.strip() if response and response.strip() in letters.values() else None,
        "finish_reason": None if stop == "unknown" else stop,
    }
