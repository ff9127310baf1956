"""Names that can be published. A harness calls a local model by its path, and a server by its address."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sitegen.errors import quoted
from sitegen.importers.job import Job

_ADDRESS = re.compile(r"(?:https?|wss?)://", re.IGNORECASE)
_PATH = re.compile(r"^(?:[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\])|//|:\s*(?:\S+\s+)?(?:/|~|\.\.?/)")
_SNAPSHOT = re.compile(r"models--([^/\\]+?)--([^/\\]+)[/\\]snapshots")  # in the Hugging Face cache
_PLAIN_ARGUMENT = re.compile(
    r"(?!.*(?:key|token|secret|password|url|host)|\w*(?:credentials?|passwd|pwd|(?:db|user)_pass|auth|cookie)=)"
    r"\w+=[\w.-]{1,40}",
    re.IGNORECASE,
)
_SECRET_PAIR = re.compile(
    r"\w*(key|token|secret|password|passwd|pwd|credentials?|auth|cookie)=", re.IGNORECASE
)
# A provider may be named by its command line.
_SECRET_ARGUMENT = re.compile(
    r"""(?:\s--?[\w-]*(?i:key|token|secret|password)[=\s]+|\s?\b[A-Z_]*(?:KEY|TOKEN|SECRET|PASSWORD)=)"""
    r"""(?:"[^"]*"|'[^']*'|\S+)"""
)


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:8]


def public_names(names: Iterable[str], job: Job) -> dict[str, str]:
    """Of a path only the last part is kept. Different names stay different."""
    short = {name: _shortened(name) for name in sorted(set(names))}
    uses = Counter(short.values())
    public = {}
    for name, shown in short.items():
        public[name] = f"{shown} ({fingerprint(name)})" if uses[shown] > 1 and shown != name else shown
        if shown != name:
            job.note(
                quoted(public[name]),
                "named so to keep a path, an address or a key off the site. --model, or a name under "
                "[models] in sitegen.toml, gives another.",
            )
    return public


def is_plain_argument(pair: str) -> bool:
    return bool(_PLAIN_ARGUMENT.fullmatch(pair))


def is_secret_argument(pair: str) -> bool:
    return bool(_SECRET_PAIR.match(pair))


def distinct_tasks(runs: Sequence[tuple[str, str, Mapping[str, Any]]]) -> list[str]:
    """A task's name for each (model, task, arguments).

    Where one model ran a task with different arguments, those are not reruns, and the name says which.
    """
    varied: dict[str, set[str]] = defaultdict(set)
    first: dict[tuple[str, str], Mapping[str, Any]] = {}
    for model, task, arguments in runs:
        other = first.setdefault((model, task), arguments)
        varied[task] |= {key for key in {*other, *arguments} if other.get(key) != arguments.get(key)}
    names = []
    for _, task, arguments in runs:
        pairs = [f"{key}={arguments[key]}" for key in sorted(varied[task]) if arguments.get(key) is not None]
        plain = all(map(is_plain_argument, pairs))
        names.append(f"{task} ({', '.join(pairs) if plain else fingerprint(pairs)})" if pairs else task)
    return names


def _shortened(name: str) -> str:
    if _ADDRESS.search(name):
        return f"server {fingerprint(name)}"
    name = _SECRET_ARGUMENT.sub("", name)
    if cached := _SNAPSHOT.search(name):
        return f"{cached[1]}/{cached[2]}"
    if _PATH.search(name):
        return re.split(r"[/\\]", name.rstrip("/\\"))[-1] or "model"
    return name
