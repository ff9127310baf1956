"""Reading a chat completion, whichever server wrote it, and telling what a failed request calls for."""

import json
import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any

from sitegen.bench.grading import without_thinking
from sitegen.bench.rows import BROKEN_OFF, EMPTY, ERROR, FILTERED, Reply

_LONGEST_MESSAGE = 300

_CHECK_KEY = "Check the key in OPENAI_API_KEY, or in the variable that --key-env names."
_ADD_CREDIT = "Add credit to the account, then run the same command."
_NO_TEMPERATURE = """Leave the temperature out with --extra-body '{"temperature": null}'."""
_FLAGGED = re.compile(
    r"flagged_input|input was flagged|moderation|content[ _](?:policy|filter)|guardrail", re.I
)
# The error codes of Azure and OpenAI, which gateways pass on inside messages of their own.
_BLOCKED = re.compile(
    r"\b(?:content_filter|invalid_prompt|content_policy_violation)\b|ContentPolicyViolation"
)
_HOPELESS = {
    401: _CHECK_KEY,
    402: _ADD_CREDIT,
    403: _CHECK_KEY,
    404: "Check the model's name, and --base-url, which usually ends in /v1.",
    405: "Check --base-url, which usually ends in /v1.",
}


@dataclass(eq=False)
class Fault(Exception):
    """A request that brought no answer. One with a `fix` stops the run: the next would fare no better."""

    message: str
    finish_reason: str = ERROR
    retry: bool = True
    throttled: bool = False
    wait: float | None = None
    fix: str = ""


def status_fault(status: int, body: str, headers: Mapping[str, str]) -> Fault:
    """`body` must already be free of the key: cutting it short could leave half of one."""
    message = f"HTTP {status}: {_message(body)}".removesuffix(": ")
    if status < 400:
        return Fault(f"HTTP {status}, a redirect", fix="Give the address that it leads to with --base-url.")
    # OpenRouter's 403 is about one prompt. Others answer so to a key that may not use the model.
    if _BLOCKED.search(body) or (status == 403 and _FLAGGED.search(body)):
        return Fault(message, finish_reason=FILTERED, retry=False)
    if "insufficient_quota" in body:
        return Fault(message, fix=_ADD_CREDIT)
    # Some providers answer a bad key with 400.
    if status == 400 and re.search(r"\bapi[ _-]?key", message, re.I):
        return Fault(message, fix=_CHECK_KEY)
    if status == 400 and re.search(r"unsupported \w+: 'temperature'", message, re.I):
        return Fault(message, fix=_NO_TEMPERATURE)
    return Fault(
        message,
        retry=status in (408, 409, 425, 429) or status >= 500,
        throttled=status == 429,
        wait=_wait(headers),
        fix=_HOPELESS.get(status, ""),
    )


def read_completion(body: str, without_key: Callable[[str], str]) -> Reply:
    try:
        completion = _read_json(body)
    except (ValueError, RecursionError) as error:
        raise Fault(f"a reply that is not JSON: {_message(without_key(body))}") from error
    choices = completion.get("choices")
    choice = _table(choices[0]) if isinstance(choices, list) and choices else {}
    # Gateways send their status line before the model answers, so a failure can come inside a 200.
    if problem := completion.get("error") or choice.get("error"):
        code, said = str(_table(problem).get("code")), without_key(json.dumps({"error": problem}))
        raise status_fault(int(code) if code in map(str, range(400, 600)) else 500, said, {})
    if not isinstance(message := choice.get("message"), dict):
        raise Fault("a reply with no choices")

    def text(*values: object) -> str | None:
        found = next((value for value in values if isinstance(value, str)), None)
        # JSON can carry half of a surrogate pair, which Parquet cannot.
        return found and without_key(found).encode("utf-8", "replace").decode("utf-8")

    content, apart = message.get("content"), None
    if isinstance(content, list):
        apart = _joined(content, "thinking") or None
        content = _joined(content, "text")
    response = text(content or message.get("refusal"), content)
    finish_reason = text(choice.get("finish_reason"))
    if finish_reason in BROKEN_OFF:
        raise Fault(f"a reply that the server broke off ({finish_reason})", finish_reason=finish_reason)
    usage = _table(completion.get("usage"))
    reply = Reply(
        response,
        finish_reason,
        reasoning=text(message.get("reasoning_content") or message.get("reasoning"), apart),
        tokens=_written_tokens(usage),
        prompt_tokens=_number(usage.get("prompt_tokens")),
        cost=_number(usage.get("cost")),
    )
    # Saying nothing at all is nearly always the server's doing, so it is not held against the model.
    silent = reply.finished and not without_thinking(response or "")
    return replace(reply, finish_reason=EMPTY) if silent else reply


def _written_tokens(usage: dict[str, Any]) -> float | None:
    """With the reasoning, which xAI and Gemini count in the total but not in `completion_tokens`."""
    stated, total, prompt = (
        _number(usage.get(f"{kind}_tokens")) for kind in ("completion", "total", "prompt")
    )
    if total and prompt:
        return max(stated or 0, total - prompt)
    reasoning = _number(_table(usage.get("completion_tokens_details")).get("reasoning_tokens"))
    return stated + reasoning if stated is not None and reasoning and reasoning > stated else stated


def _read_json(body: str) -> dict[str, Any]:
    """Gemini puts an error in a list."""
    value = json.loads(body)
    return _table(value[0] if isinstance(value, list) and value else value)


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value < 1e15 else None


def _joined(parts: list[object], kind: str) -> str:
    """The text of one kind in content that comes as a list of parts."""
    held = [_table(part).get(kind) for part in parts if _table(part).get("type") == kind]
    return "".join(_joined(part, "text") if isinstance(part, list) else str(part or "") for part in held)


def _message(body: str) -> str:
    with suppress(ValueError, RecursionError):
        stated = _read_json(body)
        problem = stated.get("error") or stated
        body = str(_table(problem).get("message") or problem or body)
    return " ".join(body.split())[:_LONGEST_MESSAGE].removesuffix(".")


def _wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks for: in milliseconds, in seconds, or as a date."""
    readings: list[Callable[[], float]] = [
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    ]
    for read in readings:
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := read()):
                return max(0, seconds)
    return None
