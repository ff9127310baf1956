"""A run of verifiers: results.jsonl beside metadata.json, or in later releases traces.jsonl."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError
from sitegen.importers.harnesses.reading import document, note, opened, outline, records
from sitegen.importers.values import Record, alternatives, field, label, total
from sitegen.results.messages import message_text
from sitegen.results.schema import UNKNOWN_ERROR

NAME = "verifiers"

_MAY_BE_THE_MODELS = ("ToolError", "ToolParseError", "ToolCallError")
_TRACES = {"env", "task", "traces"}
_METADATA = ({"env", "num_rollouts", "sampling"}, {"rollouts_per_example", "avg_reward"})
_NO_SETTINGS = ("taskset", "interception", "max_concurrent_agents")


def recognise(path: Path) -> bool:
    start = outline(path).keys()
    if {"prompt", "completion", "reward"} <= start:
        return {"is_completed", "is_truncated"} <= start or bool(_metadata(path))
    return any(keys <= start for keys in (_TRACES, *_METADATA))


def read(path: Path) -> Iterator[Record]:
    start, file = outline(path), opened(path)
    if "traces" in start:
        config = file.beside(file.folder / "configs" / "resolved", "eval.json")
        metadata = _as_metadata(start, document(config) if config else {})
        yield from _run(path, metadata, chain.from_iterable(map(_as_rollouts, records(path))))
    elif "completion" in start:  # the other files describe a run, and are read with it
        if not (metadata := _metadata(path)):
            cause = "is a run of verifiers, but lacks the metadata.json that names its model."
            raise SitegenError(cause, fix="Put that file beside it.", file=path)
        yield from _run(path, metadata, records(path))


def _metadata(path: Path) -> Record:
    file = opened(path)
    beside = file.beside(file.folder, "metadata.json")
    return document(beside) if beside and "rollouts_per_example" in outline(beside) else {}


def _run(path: Path, metadata: Record, rollouts: Iterator[Record]) -> Iterator[Record]:
    first, errors = next(rollouts, {}), 0
    means = {"reward": metadata.get("avg_reward")} | (metadata.get("avg_metrics") or {})
    means = dict.fromkeys(("reward", *(first.get("metrics") or ()))) | means
    # Before `avg_metrics`, each reward function had a key of its own.
    parts = {key.removeprefix("avg_"): mean for key, mean in metadata.items() if key.startswith("avg_")}
    means |= {name: mean for name, mean in parts.items() if isinstance(first.get(name), int | float)}
    run = {
        "model": metadata.get("model"),
        "task": label(metadata.get("env_id") or metadata.get("env")) or "",
        "mark": "+",
        "arguments": dict(metadata.get("env_args") or {}),
        "first_question": repr(_question(first)),
        "settings": [metadata.get("settings"), metadata.get("sampling_args")],
        "shown_settings": [metadata.get("sampling_args")],
        "time": str(field(first, "timing.start_time") or metadata.get("date") or ""),
        "metrics": {name: {"headline": mean} for name, mean in means.items()},
        "family_in_fields": True,
    }
    yield {"run": run}
    for at, row in enumerate(chain([first] if first else [], rollouts)):
        # The earliest releases number nothing, and write an example's rollouts together.
        item = row.get("example_id", row.get("id", at // (metadata.get("rollouts_per_example") or 1)))
        scores = row | (row.get("metrics") or {})
        attempt = _describe(row) | {"item_id": item, "metrics": {name: scores.get(name) for name in means}}
        errors += "unfinished" in attempt
        yield attempt
    if errors and metadata.get("avg_reward") is not None:
        yield note(path, f"{errors:,} rollouts with an error are unfinished. avg_reward counts them.")


def _describe(row: Record) -> Record:
    shown = [turn | {"given": True} for turn in _turns(row.get("prompt"), "user")]
    usage, timing = row.get("token_usage") or {}, row.get("timing") or row
    cells: Record = {
        "messages": shown + _turns(row.get("completion"), "assistant"),
        "question": _question(row),
        "expected": alternatives(row.get("answer")),
        "fields": {"task": row.get("task")} | (row["info"] if isinstance(row.get("info"), dict) else {}),
        "tokens": total([usage], "input_tokens", "output_tokens"),
        "seconds": (timing.get("generation_ms") or 0) / 1000 or field(timing, "generation.duration"),
        "finish_reason": "length" if row.get("is_truncated") else None,
    } | row.get("entrant", {})
    if field(row, "error.error") in _MAY_BE_THE_MODELS:
        return cells | {"finish_reason": UNKNOWN_ERROR, "failure_mode": "tool error"}
    return cells | {"unfinished": "error"} if row.get("error") else cells


def _question(row: Record) -> list[str | None] | None:
    asked = (turn for turn in _turns(row.get("prompt"), "user") if turn.get("role") == "user")
    return [message_text(turn.get("content")) for turn in asked] or None


def _turns(said: Any, role: str) -> list[Record]:
    if isinstance(said, str):
        return [{"role": role, "content": said}]
    return [turn | {"tool_calls": [*map(_call, turn.get("tool_calls") or ())]} for turn in said or ()]


def _call(call: Any) -> Any:
    return json.loads(call) if isinstance(call, str) else call


def _as_metadata(episode: Record, config: Record) -> Record:
    """As metadata.json has it. Without a config, the first trace says how the model was asked."""
    agent: Record = next((trace["agent"]["config"] for trace in episode["traces"]), {})
    env = config.get("env") or {"agent": {"harness": agent.get("harness")}}
    return {
        "env_id": field(env, "taskset.id") or episode["env"]["id"],
        "env_args": env.get("taskset"),
        "model": config.get("model", agent.get("model")),
        "sampling_args": config.get("sampling", agent.get("sampling")),
        "settings": {key: value for key, value in env.items() if key not in _NO_SETTINGS},
    }


def _as_rollouts(episode: Record) -> Iterator[Record]:
    """As results.jsonl has them. A judge or a simulated user has a trace too, which is not trainable."""
    data = episode["task"]["data"]
    traces = [trace for trace in episode["traces"] if trace["agent"].get("trainable", True)]
    for trace in traces or [{}]:
        nodes, calls = _last_branch(trace.get("nodes") or []), trace.get("calls") or [{}]
        first = next((at for at, node in enumerate(nodes) if node.get("sampled")), len(nodes))
        rewards = {name: reward for name, reward in trace.get("rewards", {}).items() if reward}
        model = field(trace, "agent.config.model")
        yield {
            "example_id": data.get("idx", episode["task"].get("key")),
            "prompt": [node["message"] for node in nodes[:first]] or data.get("prompt"),
            "completion": [node["message"] for node in nodes[first:]],
            "answer": data.get("answer"),
            "info": data,
            "reward": sum(r["score"] * r.get("weight", 1) for r in rewards.values()) if rewards else None,
            "metrics": {name: reward["score"] for name, reward in rewards.items()} | trace.get("metrics", {}),
            "error": not (episode.get("ok") and trace.get("ok")),
            "is_truncated": calls[-1].get("finish_reason") == "length",
            "timing": {"start_time": field(trace, "timing.start")},
            "token_usage": {"input_tokens": trace.get("num_total_tokens", 0)},
            "entrant": {"model": model, "agent": trace["agent"].get("name")} if model else {},
        }


def _last_branch(nodes: list[Record]) -> list[Record]:
    """Messages form a tree, in which a node comes after its parent."""
    branch, at = [], len(nodes) - 1
    while at >= 0:
        branch.append(nodes[at])
        at = -1 if nodes[at].get("parent") is None else min(nodes[at]["parent"], at - 1)
    return branch[::-1]
