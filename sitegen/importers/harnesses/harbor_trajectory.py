"""What the agent of a Harbor trial was told and did, from its trajectory in Harbor's format, ATIF."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.importers.files.json_stream import document
from sitegen.importers.files.limits import MAX_CELL, too_long
from sitegen.importers.values import Record, field
from sitegen.results.messages import as_json, message_text, turns_of

UNREADABLE = (SitegenError, OSError, LookupError, TypeError, AttributeError, ValueError)
_ROLES = {"agent": "assistant", "user": "user", "system": "system"}
_INSTRUCTION = "instruction.md"
# Terminus puts the task between its rules and a terminal, whose host has another name in each trial.
_IN_TERMINUS = re.compile(r"\nTask Description:\n(.*)\n\nCurrent terminal state:\n", re.DOTALL)


def conversation_of(trial: Record) -> Record:
    """The cells `prompt` and `messages`. Raises one of UNREADABLE."""
    steps = [step for step in _steps(trial) if not field(step, "extra.is_sidechain")]
    fresh = (step for step in steps if not step.get("is_copied_context"))
    opening = takewhile(lambda step: step["source"] != "agent", fresh)
    told = "\n\n".join(message_text(s.get("message")) or "" for s in opening if s["source"] == "user")
    messages = [message for step in steps for message in _messages(step)]
    if len(as_json(turns_of(messages)) or "") > MAX_CELL:
        raise too_long("its conversation", MAX_CELL, trial["folder"])
    # The task's file has no agent's template around it, but may have been edited since.
    if not (task := instruction_of(trial)) or (told and task not in told):
        task = found[1] if (found := _IN_TERMINUS.search(told)) else told
    return {"prompt": task.strip() or None, "messages": messages}


def instruction_of(trial: Record) -> str | None:
    """Of a local task. A log names no file to publish from outside the folder that holds `jobs`."""
    project = trial["folder"].parent.parent.parent.resolve()
    try:
        path = (project / trial["task_path"] / _INSTRUCTION).resolve()
        if path.is_relative_to(project) and path.name == _INSTRUCTION and path.stat().st_size < MAX_CELL:
            return str(path.read_text("utf-8").strip())
    except UNREADABLE:
        pass
    return None


def _steps(trial: Record) -> Iterator[Record]:
    """A task may have several stages, and a trajectory may go on in a file that repeats its context."""
    stages = [trial["folder"] / "steps" / Path(name).name for name in trial["stages"]]
    read: set[Path] = set()
    for stage in stages or [trial["folder"]]:
        name = "trajectory.json"
        while name and (file := trial["file"].beside(stage / "agent", name)) and file.path not in read:
            trajectory = document(file)
            yield from (step for step in trajectory["steps"] if not (read and step.get("is_copied_context")))
            read.add(file.path)
            name = Path(trajectory.get("continued_trajectory_ref") or "").name


def _messages(step: Record) -> Iterator[Record]:
    calls = step.get("tool_calls") or ()
    calls = [call | {"id": call.get("tool_call_id"), "name": call["function_name"]} for call in calls]
    yield {
        "role": _ROLES[step["source"]],
        "content": message_text(step.get("message")),
        "reasoning_content": step.get("reasoning_content"),
        "tool_calls": calls,
        "given": step.get("is_copied_context"),
    }
    for result in field(step, "observation.results") or ():
        if result.get("content") is not None:
            yield {"role": "tool", "tool_call_id": result.get("source_call_id"), "content": result["content"]}
