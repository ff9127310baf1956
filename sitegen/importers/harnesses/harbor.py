"""Harbor, which runs terminal-bench 2: a result.json for each job and for each of its trials."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sitegen.errors import listed, quoted
from sitegen.importers.files.file import File, name_text
from sitegen.importers.harnesses.harbor_trajectory import UNREADABLE, conversation_of, instruction_of
from sitegen.importers.harnesses.reading import document, note, opened, outline, warning
from sitegen.importers.harnesses.settings import unnamed_model
from sitegen.importers.values import Record, field, label, number, seconds_between, total
from sitegen.results.schema import UNKNOWN_ERROR

NAME = "Harbor"
TOGETHER = True  # a job has a file for each trial

_REWARD = "reward"
_TRIALS = ({"task_name", "trial_name", "task_checksum"}, {"agent_info", "verifier_result"})
_CONFIGS = ({"trial_name", "trials_dir"}, {"job_name", "jobs_dir"})
# Of a trial's config: which trial it is, and how it is set up, logged and graded.
_NO_SETTING = re.compile(
    r"schema_version|task|trial_name|job_id|source_trial|artifacts|override_error_policy|install_only"
    r"|verifier.*|.*(setup|build)_timeout.*"
    r"|agent\.(name|model_name|model_api_key_name|skip_model_parsing|concurrency_group|(in|ex)clude_logs)"
    r"|environment\.(type|import_path|force_build|delete|suppress_override_warnings)"
)
_VERDICT = ("checksum", "metrics", "finish_reason", "failure_mode")
# Before Harbor wrote reward_valid, it graded even a trial whose provider or key had failed.
_OUTSIDE_FAULT = re.compile(
    "api|ratelimit|connection|server|unavailable|authentication|permission|notfound|badrequest|cancelled",
    re.IGNORECASE,
)
# Harbor scores these 0 where they left no reward, and the agent may have caused them.
_PERHAPS_THE_AGENTS = re.compile("NonZeroAgentExit|AgentTimeout|VerifierTimeout|LengthExceeded")
_OUT_OF_BUDGET = re.compile("AgentTimeout|LengthExceeded")


def recognise(path: Path) -> bool:
    start = outline(path)
    return _is_trial(start) or _is_job(start) or any(keys <= start.keys() for keys in _CONFIGS)


def _is_trial(start: Record) -> bool:
    return any(keys <= start.keys() for keys in _TRIALS)


def _is_job(start: Record) -> bool:
    return {"n_total_trials", "stats"} <= start.keys()


def read(*paths: Path) -> Iterator[Record]:
    jobs: dict[Path, dict[str, Record]] = defaultdict(dict)
    stats = {}
    for file in map(opened, paths):
        if _is_trial(outline(file)):
            record = {"trial_name": name_text(file.folder.name)} | document(file)
            jobs[file.folder.parent].setdefault(record["trial_name"], _trial(record, file, file.folder))
        elif _is_job(outline(file)):
            summary = document(file)
            stats[file.folder] = field(summary, "stats.evals") or {}
            for record in summary.get("trial_results") or ():
                folder = file.folder / Path(record["trial_name"]).name
                jobs[file.folder].setdefault(record["trial_name"], _trial(record, file, folder))
    for folder in stats.keys() - jobs.keys():
        yield warning(folder, f"skipped, as this job of {NAME} comes without the result.json of its trials.")
    yield from _apply_regrades(jobs)
    job_names: dict[str | None, str] = {}  # a job and its copy have one
    groups, checksums, rewards = defaultdict(list), defaultdict(set), defaultdict(set)
    for folder, trials in jobs.items():
        # An agent has one version in a job, though a trial that failed to install it does not know which.
        versions = {t["settings"][0]["agent"]: t["version"] for t in trials.values() if t["version"]}
        job_id = min((trial["job_id"] or trial["trial"] for trial in trials.values()), default=None)
        unnamed = unnamed_model(job_names.setdefault(job_id, name_text(folder.name)), job_id)
        for trial in trials.values():
            agent, settings = trial["settings"]
            settings["agent_version"] = versions.get(agent["agent"])
            trial["settings"] += [] if trial["agent"] else [unnamed]
            groups[folder, trial["group"]].append(trial)
            checksums[trial["dataset"], trial["item_id"]].add(trial["checksum"])
            rewards[trial["dataset"]].update(trial["metrics"])
    if changed := [task for (_, task), seen in checksums.items() if len(seen - {None}) > 1]:
        yield warning(listed(changed), "its files differ between trials, which are compared all the same.")
    damaged = []
    for (folder, key), group in groups.items():
        first = group[0]
        opened(first["file"])
        regrades = [trial["regrade"] for trial in group if "regrade" in trial]
        stated = () if regrades else stats.get(folder, {}).get(key, {}).get("metrics") or ()
        metrics = _metrics(rewards[first["dataset"]], {k: v for part in stated for k, v in part.items()})
        alike = all(trial["settings"] == first["settings"] for trial in group)
        run = {
            "files": list(dict.fromkeys([*(trial["file"] for trial in group), *regrades])),
            "task": first["dataset"],
            "mark": "@",
            "shown_settings": first["settings"] if alike else [],
            "metrics": metrics,
            "pooled": True,
        }
        yield {"run": run}
        for trial in group:
            try:
                said = conversation_of(trial)
            except UNREADABLE:
                said = {"prompt": instruction_of(trial)}
                damaged.append(name_text(trial["folder"].name))
            yield trial | said | {"metrics": dict.fromkeys(metrics) | trial["metrics"]}
    if damaged:
        yield warning(listed(damaged), "the trajectory is damaged or too long, so only the verdict is read.")


def _apply_regrades(jobs: dict[Path, dict[str, Record]]) -> Iterator[Record]:
    """A regrade lacks most settings of its trial, so the trial stays, and takes the last valid verdict."""
    trials = [(folder, name, trial) for folder, job in jobs.items() for name, trial in job.items()]
    ids = {name: trial["trial"] for _, name, trial in trials}
    sources = {t["trial"]: ids.get(t["source"], t["source"]) for _, _, t in trials if t["source"]}
    gradings = defaultdict(list)
    for folder, name, trial in trials:
        line = [trial["trial"]]
        while (source := sources.get(line[-1])) and source not in line:
            line.append(source)
        trial["trial"] = line[-1]
        gradings[line[-1]].append((len(line) - 1, folder, name))
    for places in (sorted(places) for places in gradings.values() if places[1:]):
        regrades = [jobs[folder][name] for depth, folder, name in places if depth]
        for depth, folder, name in places[1:]:  # where the trial is not given, its first regrade stands in
            if depth:
                del jobs[folder][name]
        if not (valid := [regrade for regrade in regrades if regrade["metrics"]]):
            continue
        last = max(reversed(valid), key=lambda regrade: regrade["graded_at"])
        for trial in (jobs[folder][name] for _, folder, name in places if name in jobs[folder]):
            trial |= {key: last.get(key) for key in _VERDICT} | {"regrade": last["file"]}
        yield note(last["file"].folder.parent, "its regrades replace the verdicts of the trials they revise.")


def _settings(config: Record, provider: str | None) -> Record:
    """Without Harbor's defaults, which its earlier versions do not write."""

    def chosen(table: Record | None, prefix: str = "") -> Record:
        return {
            name: value
            for name, value in (table or {}).items()
            if not _NO_SETTING.fullmatch(prefix + name)
            and value is not False
            and value != (1 if name.endswith("multiplier") else "auto")
        }

    settings = chosen(config) | {"environment": chosen(config.get("environment"), "environment.")}
    agent = chosen(settings.pop("agent", None), "agent.")
    kwargs = agent.pop("kwargs", None) or {}
    return settings | {"provider": provider} | agent | kwargs


def _trial(record: Record, file: File, folder: Path) -> Record:
    agent, config = record.get("agent_info") or {}, record.get("config") or {}
    provider, _, model = (field(config, "agent.model_name") or "").rpartition("/")
    if field(agent, "model_info.name"):
        provider, model = agent["model_info"].get("provider"), label(agent["model_info"]["name"])
    agent_name = label(agent.get("name") or field(config, "agent.name")) or "agent"
    dataset, source = record.get("source") or "adhoc", config.get("source_trial") or {}
    fault = field(record, "exception_info.exception_type")  # its message can hold keys
    rewards = field(record, "verifier_result.rewards") or {}
    unknown = bool(fault) and not (rewards and _OUT_OF_BUDGET.search(fault))
    if not rewards and "reward_valid" not in record and _PERHAPS_THE_AGENTS.search(fault or ""):
        rewards = {_REWARD: 0}
    valid = rewards and record.get("reward_valid", not _OUTSIDE_FAULT.search(fault or ""))
    fault = fault and re.sub("(?<=[a-z])(?=[A-Z])", " ", fault.removesuffix("Error")).lower()
    timing = record.get("agent_execution") or {}
    usage = [step.get("agent_result") or {} for step in record.get("step_results") or [record]]
    return {
        "file": file,
        "folder": folder,
        "stages": [step.get("step_name") or "" for step in record.get("step_results") or ()],
        "task_path": None if field(config, "task.git_url") else field(config, "task.path"),
        "dataset": dataset,
        "checksum": label(record.get("task_checksum")),
        "job_id": label(config.get("job_id")),
        "source": source.get("trial_id") or re.split(r"[/\\]", source.get("path") or "")[-1],
        "graded_at": record.get("finished_at") or "",
        "version": None if agent.get("version") == "unknown" else label(agent.get("version")),
        "group": "__".join(filter(None, (agent_name, model, dataset))),  # in the job's result.json
        "model": model or agent_name,
        "agent": model and agent_name,
        "settings": [{"agent": agent_name}, _settings(config, provider)],
        "item_id": record["task_name"].removeprefix(f"{dataset.partition('/')[0]}/"),
        "trial": str(record.get("id") or record["trial_name"]),
        "metrics": {name: number(reward) for name, reward in rewards.items()} if valid else {},
        "finish_reason": UNKNOWN_ERROR if unknown and not any(rewards.values()) else None,
        "failure_mode" if valid else "finish_reason": fault or (None if valid else "no reward"),
        "tokens": total(usage, "n_input_tokens", "n_output_tokens"),
        "cost": total(usage, "cost_usd"),
        "seconds": seconds_between(timing.get("started_at"), timing.get("finished_at")),
    }


def _metrics(rewards: set[str], stated: Record) -> Record:
    """The default first. A verifier may also report counts and times, so among several none is guessed."""
    names, metrics = sorted(rewards, key=lambda name: (name != _REWARD, name)) or [_REWARD], {}
    for name in names:
        headline = stated.get(name, None if names[1:] else stated.get("mean"))
        metrics[name] = {"headline": headline, "figure": f"the mean {name}"}
    if names[1:] and _REWARD not in names:
        metrics[names[0]]["unconfirmed"] = (
            f"has the rewards {listed(names, 10)}, and none is called {quoted(_REWARD)}.",
            f"Name the one that decides a pass, as in --metric {names[0]}.",
        )
    return metrics
