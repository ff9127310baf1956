"""tau-bench: a list of conversations between an agent and a simulated user. Only its name says whose."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sitegen.importers.conversation import Messages
from sitegen.importers.files.file import File, name_text
from sitegen.importers.harnesses.reading import opened, outline, records
from sitegen.importers.values import Record, field, text
from sitegen.results.messages import turns_of

NAME = "tau-bench"

# The agent never saw them, and a card must not suggest that it did.
INSTRUCTIONS = "The model served a simulated user, who was told:\n"
WRONG_DATABASE = "The database did not end in the expected state."

# A slash in the name of the user's model puts the file in a folder.
_GENERATED = re.compile(
    r"(?:^|/)(tool-calling|act|react|few-shot)-([^/]+)-(\d+(?:\.\d+)?)"
    r"_range_\d+--?\d+_user-(.+)-(\w+)_(\d{10})$"
)
_DOMAIN = re.compile(r"(?:^|[\W_])(airline|retail)(?![a-z])", re.IGNORECASE)


def recognise(path: Path) -> bool:
    return outline(path).keys() >= {"task_id", "reward", "info", "traj"}


def read(path: Path) -> Iterator[Record]:
    yield {"run": {"task": _domain(opened(path)), "mark": "-"} | _entrant(opened(path))}
    yield from map(_attempt, records(path))


def is_solved(reward: float) -> bool:
    return abs(reward - 1) <= 1e-6


def unsaid(words: list[str]) -> str:
    return f"The agent's messages lack {', '.join(map(repr, words))}."


def compare_calls(wanted: list[tuple[str, Record]], messages: Messages) -> list[str]:
    """How the calls differ from the reference solution's. Lookups may differ and do no harm."""
    made = [(call.name, _arguments(call.arguments)) for turn in turns_of(messages) for call in turn.calls]
    spare, lines = [call for call in made if call not in wanted], []
    for name, right in (call for call in wanted if call not in made):
        tried = [(_differing(right, given), given) for tool, given in spare if tool == name]
        keys, given = min(tried, key=lambda pair: len(pair[0]), default=(list(right), {}))
        if not tried or 0 < len(keys) == len(right):
            lines.append(f"It never made the expected call {name} {text(right)}.")
            continue
        spare.remove((name, given))
        for key in sorted(keys, key=lambda key: len(repr(right.get(key)))):  # a card has room for the first
            lines.append(f"{name}: expected {key} {text(right.get(key))}, and got {text(given.get(key))}.")
    if spare:
        lines.append(f"It also called {', '.join(sorted(dict(spare)))}.")
    return lines if made else []  # a ReAct agent writes its calls as text


def _arguments(written: str) -> Record:
    try:
        return dict(json.loads(written))
    except (ValueError, TypeError):  # the model wrote them
        return {}


def _differing(right: Record, given: Record) -> list[str]:
    return [key for key in right if given.get(key) != right[key]]


def _domain(file: File) -> str:
    """The title of the agent's policy names it. A run that crashed has no conversation."""
    with closing(records(file, share=0)) as results:
        policy = next((result["traj"][0].get("content") for result in results if result["traj"]), "")
    found = _DOMAIN.search(str(policy).strip().partition("\n")[0]) or _DOMAIN.search(file.stem)
    return found[1].lower() if found else ""


def _entrant(file: File) -> Record:
    if not (generated := _GENERATED.search(f"{name_text(file.folder.as_posix())}/{file.stem}")):
        name = _DOMAIN.sub("", file.stem).strip("._-") or name_text(file.folder.name)
        return {"model": name, "named_by_path": True}
    agent, model, temperature, user, strategy, time = generated.groups()
    settings = {"agent": agent, "temperature": float(temperature), "user_model": user, "user_type": strategy}
    return {"model": model, "agent": agent, "settings": settings, "shown_settings": [settings], "time": time}


def _attempt(result: Record) -> Record:
    info = result["info"]
    instruction = field(info, "task.instruction")
    attempt = {
        "item_id": result["task_id"],
        "attempt": result.get("trial"),
        "prompt": instruction and INSTRUCTIONS + instruction,
        "question": instruction,
        "messages": result["traj"],
        "passed": is_solved(result["reward"]),
    }
    if "error" in info:
        return attempt | {"unfinished": "error"}
    return attempt if attempt["passed"] else attempt | _failure(info, result["traj"])


def _failure(info: Record, messages: Messages) -> Record:
    if not (graded := info.get("reward_info")):  # the earliest versions do not have the key
        stopped = {"failure_mode": "max steps", "reason": "The conversation reached the limit of steps."}
        return stopped if "reward_info" in info else {}
    # Where a task has outputs, their check takes the place of the database's in the log.
    if words := [word for word, said in (field(graded, "info.outputs") or {}).items() if not said]:
        return {"failure_mode": "information missing", "reason": unsaid(words)}
    wanted = [(action["name"], action["kwargs"]) for action in graded.get("actions") or ()]
    reason = "\n".join([WRONG_DATABASE, *compare_calls(wanted, messages)])
    return {"failure_mode": "wrong database", "reason": reason}
