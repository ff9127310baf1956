"""tau2-bench: a run's settings, tasks and simulations. Voice runs have a file for each simulation."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from sitegen.errors import listed
from sitegen.importers.conversation import Messages
from sitegen.importers.files.file import File
from sitegen.importers.harnesses import tau_bench
from sitegen.importers.harnesses.reading import below, document, opened, outline, warning
from sitegen.importers.values import Record, field, first, total, unknown_error

NAME = "tau2-bench"
TOGETHER = True

# tau2 grades only a conversation that one side ended. Any other gets 0, whoever was at fault.
_AGENTS_FAULT = {
    "max_steps": "The conversation reached the limit of steps.",
    "too_many_errors": "The conversation reached the limit of failed tool calls.",
    "agent_error": "The agent broke the rules for messages, which ended the conversation.",
}
_CRASHES = ("infrastructure_error", "unexpected_error", "user_error")
_SCRIPTED = ("Hi! How can I help you today?", "###STOP###")  # tau2 writes these in the agent's name


def recognise(path: Path) -> bool:
    return _is_run(path) or (
        opened(path).folder.name == "simulations"
        and outline(path).keys() >= {"task_id", "termination_reason", "reward_info"}
    )


def _is_run(path: Path | File) -> bool:
    return all(field(outline(path), f"info.{part}_info") for part in ("agent", "user", "environment"))


def read(*paths: Path) -> Iterator[Record]:
    apart, users = defaultdict(list), defaultdict(set)
    for file in (opened(path) for path in paths if not _is_run(path)):
        apart[file.folder.parent].append(file)
    for file in map(opened, filter(_is_run, paths)):
        simulations = apart.pop(file.folder, []) if "simulations" not in outline(file) else []
        run, tasks = _run(file), _tasks(file)
        users[run["task"]].add(field(outline(file), "info.user_info.llm"))
        yield {"run": run | {"files": [file, *simulations]}}
        for simulation in chain(below(file, "simulations"), map(document, simulations)):
            yield _attempt(simulation) | {"prompt": tasks.get(simulation["task_id"])}
    for folder in apart:
        yield warning(folder, f"skipped, as these simulations of {NAME} come without their results.json.")
    for domain, models in users.items():
        if len(named := sorted(filter(None, models))) > 1:
            yield warning(domain, f"{listed(named)} played the user in runs that are compared all the same.")


def _tasks(file: File) -> dict[object, str | None]:
    """Their instructions. They come before the simulations, unless the keys were sorted."""
    header: Record = {"tasks": None}
    for _ in below(file, "simulations", rest=header, share=0):
        if header["tasks"]:
            break
    return {task["id"]: _instructions(task) for task in header["tasks"] or ()}


def _run(file: File) -> Record:
    info = dict(outline(file)["info"])
    agent, user, environment = (info.pop(f"{part}_info") for part in ("agent", "user", "environment"))
    model = field(info, "audio_native_config.model") or agent.get("llm")
    players = {"agent": agent["implementation"], "user_model": user.get("llm")}
    rest = {"user": user | {"llm": None}, "policy": environment.get("policy")}
    return {
        "model": model or agent["implementation"],
        "agent": model and agent["implementation"],
        "settings": [players, agent.get("llm_args"), info, rest],
        "shown_settings": [agent.get("llm_args"), info],
        "task": environment["domain_name"],
        "mark": ".",
        # A regrade has the time of its run, and must come after it.
        "time": f"{outline(file).get('timestamp')}{'+' * file.name.count('updated_')}",
    }


def _instructions(task: Record) -> str | None:
    given = field(task, "user_scenario.instructions")
    parts = [part for name, part in given.items() if name != "domain"] if isinstance(given, dict) else [given]
    return tau_bench.INSTRUCTIONS + "\n\n".join(filter(None, parts)) if any(parts) else task.get("ticket")


def _attempt(simulation: Record) -> Record:
    messages, graded = simulation.get("messages") or [], simulation.get("reward_info")
    usage = [message.get("usage") or {} for message in messages if message["role"] == "assistant"]
    attempt = {
        "item_id": simulation["task_id"],
        "attempt": simulation.get("trial"),
        "messages": list(map(_message, messages)),
        "cost": simulation.get("agent_cost"),
        "tokens": total(usage, "prompt_tokens", "completion_tokens"),
        "seconds": simulation.get("duration"),
    }
    ending = simulation["termination_reason"]
    if graded and tau_bench.is_solved(graded["reward"]):
        return attempt | {"passed": True}
    if reason := _AGENTS_FAULT.get(ending):
        return attempt | {"passed": False, "failure_mode": ending.replace("_", " "), "reason": reason}
    if ending in _CRASHES or not graded or field(graded, "info.error"):
        return attempt | {"unfinished": "infrastructure error" if ending in _CRASHES else "grader error"}
    if ending not in ("user_stop", "agent_stop"):
        return attempt | unknown_error(ending.replace("_", " "))
    return attempt | {"passed": False} | _failure(graded, attempt["messages"])


def _message(message: Record) -> Record:
    raw = message.get("raw_data") or {}  # the provider's response, or in earlier versions its first choice
    choice = first(field(raw, "choices")) or raw
    return {
        "role": message["role"],
        "content": message.get("content"),
        "reasoning_content": field(choice, "message.reasoning_content"),
        "tool_calls": message.get("tool_calls"),
        "tool_call_id": message.get("id"),
        "given": message.get("content") in _SCRIPTED,
    }


def _failure(graded: Record, messages: Messages) -> Record:
    """The log also has checks that do not count for this task. Only those in the breakdown do."""

    def unmet(checks: str, key: str) -> list[str]:
        return [str(field(check, key)) for check in graded.get(checks) or () if not check["met"]]

    states = unmet("env_assertions", "env_assertion.func_name")
    claims = unmet("nl_assertions", "nl_assertion")
    checks = {
        "DB": ("wrong database", tau_bench.WRONG_DATABASE),
        "ENV_ASSERTION": ("wrong final state", f"Checks of the final state failed: {', '.join(states)}."),
        "ACTION": ("calls missing", "Not every required call was made."),
        "COMMUNICATE": ("information missing", tau_bench.unsaid(unmet("communicate_checks", "info"))),
        "NL_ASSERTION": ("assertion not met", f"A judge found this not met: {' '.join(claims)}"),
    }
    failed = [name for name in checks if field(graded, f"reward_breakdown.{name}") == 0]
    lines = [checks[name][1] for name in failed]
    if "DB" in failed or "ACTION" in failed:
        actions = [check["action"] for check in graded.get("action_checks") or ()]
        lines += tau_bench.compare_calls(
            [(action["name"], _compared(action)) for action in actions], messages
        )
    return {"failure_mode": checks[failed[0]][0], "reason": "\n".join(lines)} if failed else {}


def _compared(action: Record) -> Record:
    keys = action.get("compare_args")
    return {key: value for key, value in action["arguments"].items() if keys is None or key in keys}
