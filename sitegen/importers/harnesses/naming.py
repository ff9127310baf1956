"""The names of models and tasks. They depend on all of a harness's runs, and must be fit to publish."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from sitegen.errors import quoted
from sitegen.importers.files.file import name_text
from sitegen.importers.harnesses.run import Entrant, Run
from sitegen.importers.harnesses.settings import task_settings
from sitegen.importers.job import Job
from sitegen.importers.values import Record, fingerprint, label
from sitegen.results.secrets import LONG_WORD, SECRET_OPTION, is_harmless_pair, is_plain

_ADDRESS = re.compile(r"(?:https?|wss?)://", re.IGNORECASE)
_PATH = re.compile(r"^(?:[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\])|//|:\s*(?:\S+\s+)?(?:/|~|\.\.?/)")
_SNAPSHOT = re.compile(r"models--([^/\\]+?)--([^/\\]+)[/\\]snapshots")  # in the Hugging Face cache
# An argument's value, in a provider that is named by its command line.
_VALUE = re.compile(r"""(\w=|\s--?[\w-]+\s+)(?!-)("[^"]*"|'[^']*'|[^\s,)\]]+)""")
# Arguments of a task that say how a model is asked, and not what.
_HOW_TO_ASK = re.compile(
    r"solver|^agent$|(^|_)cot($|_)|chain_of_thought|system_(prompt|message)|temperature|effort|thinking"
    r"|^max_(tokens|messages|turns|attempts)$"
)
_OTHER_NAME = "--model, or a name under [models] in sitegen.toml, gives another."
_MOST_VARIED = 5  # arguments in the name of a task whose rerun is recognised


def name_runs(runs: Sequence[Run], job: Job) -> None:
    """Of one harness. An agent does part of the work, so where there are several, each name says which."""
    _name_by_paths([run for run in runs if run.stated.get("named_by_path")], job)
    entrants = [entrant for run in runs for entrant in run.entrants.values()]
    public, varied = _public_names((entrant.model for entrant in entrants), job), _varied(runs)
    agents = {entrant.agent for entrant in entrants} - {""}

    def named(entrant: Entrant) -> str:
        agent = f" with {entrant.agent}" if entrant.agent and len(agents) > 1 else ""
        return public[entrant.model] + agent + entrant.variant * (entrant.model in varied) + entrant.suffix

    for model in sorted(varied):
        job.note(quoted(public[model]), "answered an item in several ways, and each is one competitor.")
    for run, (task, asking) in zip(runs, _tasks(runs, job), strict=True):
        run.take_names(task, {key: (named(who), asking | who.settings) for key, who in run.entrants.items()})


def _name_by_paths(runs: Sequence[Run], job: Job) -> None:
    """Nothing shows that two such runs are of one model, so namesakes get a part of their paths."""
    namesakes = defaultdict(list)
    for run in runs:
        namesakes[str(label(run.stated.get("model"))), run.task, label(run.stated.get("dataset"))].append(run)
    for (model, _, _), group in namesakes.items():
        for run, difference in zip(group, _differences(group), strict=True):
            name = run.stated["model"] = f"{model} ({label(difference)})" if difference else model
            run.entrants = {key: who._replace(model=name) for key, who in run.entrants.items()}
            job.note(quoted(name), f"named after a file or a folder. {_OTHER_NAME}")


def _differences(runs: Sequence[Run]) -> list[str]:
    """As few of the paths' last parts as will do, since the first ones may be a home folder."""
    paths = [[*map(name_text, run.file.folder.parts), run.file.name] for run in runs]
    common = set.intersection(*map(set, paths))
    for depth in range(1, max(map(len, paths)) + 1):
        endings = ["/".join(part for part in parts[-depth:] if part not in common) for parts in paths]
        if len(set(endings)) == len(runs):
            return endings
    return [str(number + 1) for number in range(len(runs))]


def _varied(runs: Sequence[Run]) -> set[str]:
    """The models that answered one item in several variants."""
    variants: dict[tuple[str, str], set[str]] = defaultdict(set)
    for run in runs:
        if any(entrant.variant for entrant in run.entrants.values()):
            for key, item in run.table.select("model", "item_id").unique().collect().iter_rows():
                variants[run.entrants[key].model, item].add(run.entrants[key].variant)
    return {model for (model, _), used in variants.items() if len(used) > 1}


def _tasks(runs: Sequence[Run], job: Job) -> list[tuple[str, dict[str, str]]]:
    """Each run's task, and those of its arguments that make another competitor rather than another task.

    Items that earlier releases stored under another name of their task keep their ids.
    """
    for run in runs:
        if (former := run.stated.get("former_task")) and _is_stored(run, former, job):
            run.task = former
    spelled = _spelled(runs, {run: run.stated.get("former_arguments", {}) for run in runs}, job)
    if any(task != run.task and _is_stored(run, task, job) for run, task in spelled.items()):
        return [(task, {}) for task in spelled.values()]
    if job.reruns:
        return [_first_task(run, job) for run in runs]
    arguments = {run: dict(run.stated.get("arguments", {})) for run in runs}
    groups, asking = defaultdict(list), {}
    for run, task in _spelled(runs, arguments, job).items():
        if "arguments" in run.stated and (task == run.task or not _is_stored(run, task, job)):
            groups[run.stated.get("model"), run.task].append(run)
    for group in groups.values():
        same_items = len({run.stated.get("first_question") for run in group}) == 1
        settings = {fingerprint([who.settings for who in run.entrants.values()]) for run in group}
        all_ask = same_items and len(settings) > 1
        for run in group:
            moved = [key for key in arguments[run] if all_ask or _HOW_TO_ASK.search(key)]
            asking[run] = task_settings({key: arguments[run].pop(key) for key in moved})
    return [(task, asking.get(run, {})) for run, task in _spelled(runs, arguments, job).items()]


def _first_task(run: Run, job: Job) -> tuple[str, dict[str, str]]:
    """The same for a rerun. Only the first runs showed which arguments vary, so the stored names decide."""
    given, stored = run.stated.get("arguments", {}), [facts for facts, _ in job.stored(run.harness)]
    tasks = {facts.task for facts in stored} - {run.task}
    subsets = (subset for size in range(_MOST_VARIED, 0, -1) for subset in combinations(given, size))
    names = (name for subset in subsets for name in _names(run, given, subset))
    task = next((name for name in names if name in tasks), run.task)
    asked = {
        setting
        for facts in stored
        if facts.task == task
        for settings in (facts.competitors or {}).get(run.stated.get("model", ""), {}).values()
        for setting in settings
    }
    moved = (
        key for key in given if _HOW_TO_ASK.search(key) or asked & task_settings({key: given[key]}).keys()
    )
    return task, task_settings({key: given[key] for key in moved})


def _is_stored(run: Run, task: str, job: Job) -> bool:
    return job.has_stored_task(run.harness, [task + run.stated.get("mark", "/")])


def _spelled(runs: Sequence[Run], arguments: dict[Run, Record], job: Job) -> dict[Run, str]:
    """Where one model ran a task with different arguments, those are not reruns, and the name says which."""
    varied: dict[str, set[str]] = defaultdict(set)
    first: dict[tuple[object, str], Record] = {}
    for run, given in arguments.items():
        other = first.setdefault((run.stated.get("model"), run.task), given)
        varied[run.task] |= {key for key in {*other, *given} if other.get(key) != given.get(key)}
    names = {}
    for run in runs:
        task, public = _names(run, arguments[run], varied[run.task])
        names[run] = task if task == public or _is_stored(run, task, job) else public
    return names


def _names(run: Run, arguments: Record, keys: Iterable[str]) -> tuple[str, str]:
    """A task with these of its arguments spelled out, and as it may be published."""
    pairs = [f"{key}={arguments[key]}" for key in sorted(keys) if arguments.get(key) is not None]
    task = f"{run.task} ({', '.join(pairs)})" if pairs else run.task
    plain = all(is_plain(pair.partition("=")[2]) and is_harmless_pair(pair) for pair in pairs)
    return task, task if plain else f"{run.task} ({fingerprint(pairs)})"


def _public_names(names: Iterable[str], job: Job) -> dict[str, str]:
    """A harness calls a local model by its path, and a server by its address. Different names stay so."""
    short = {name: _shortened(name) for name in sorted(set(names))}
    stored = job.stored_models()
    short = {name: shown if shown in stored else _with_plain_values(shown) for name, shown in short.items()}
    uses = Counter(short.values())
    public = {}
    for name, shown in short.items():
        public[name] = f"{shown} ({fingerprint(name)})" if uses[shown] > 1 and shown != name else shown
        if shown != name:
            said = "named so to keep a path, an address or a key off the site."
            job.note(quoted(public[name]), f"{said} {_OTHER_NAME}")
    return public


def _with_plain_values(name: str) -> str:
    def plain(found: re.Match[str]) -> str:
        return found[0] if is_plain(found[2], LONG_WORD) else f"{found[1]}#{fingerprint(found[2])[:6]}"

    return _VALUE.sub(plain, name)


def _shortened(name: str) -> str:
    if _ADDRESS.search(name):
        return f"server {fingerprint(name)}"
    name = SECRET_OPTION.sub("", name)
    if cached := _SNAPSHOT.search(name):
        return f"{cached[1]}/{cached[2]}"
    if _PATH.search(name):
        return re.split(r"[/\\]", name.rstrip("/\\"))[-1] or "model"
    return name
