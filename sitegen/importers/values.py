"""Finding a value in a record of a log. `results.cells` says what the value means."""

import hashlib
import json
import re
from datetime import datetime
from typing import Any

from sitegen.results.cells import keyword, label, level, number, score, text, verdict, whole
from sitegen.results.schema import BETWEEN_ACCEPTED, UNKNOWN_ERROR

__all__ = ["keyword", "label", "level", "number", "score", "text", "verdict", "whole"]

Record = dict[str, Any]

LIKE_A_VERDICT = re.compile(r"acc|exact|^em$|pass|(?<!in)correct|strict|success", re.IGNORECASE)


def alternatives(key: Any) -> str | None:
    """A key that may be a list of accepted answers."""
    return BETWEEN_ACCEPTED.join(filter(None, map(text, key if isinstance(key, list) else [key]))) or None


def field(record: Any, name: str) -> Any:
    """The value under a key, or under a dotted path of keys."""
    if not isinstance(record, dict):
        return None
    if name in record:
        return record[name]
    outer, dot, rest = name.partition(".")
    return field(record.get(outer), rest) if dot else None


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:8]


def first(value: Any) -> Any:
    """Where a log may wrap a value in lists."""
    while isinstance(value, list):
        value = next(iter(value), None)
    return value


def total(records: list[Record], *names: str) -> Any:
    """Of tokens or costs. A harness that does not count them writes 0."""
    return sum(record.get(name) or 0 for record in records for name in names) or None


def seconds_between(start: str | None, end: str | None) -> float | None:
    if not (start and end):
        return None
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def unknown_error(cause: str) -> Record:
    """The cells of an attempt that its source fails for an error that may or may not be the model's."""
    return {"passed": False, "finish_reason": UNKNOWN_ERROR, "failure_mode": cause}
