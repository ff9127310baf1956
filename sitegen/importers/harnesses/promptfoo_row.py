"""One row of promptfoo's output: what was asked and answered, and whether it was graded at all."""

import json
import re
from typing import Any

from sitegen.importers import conversation
from sitegen.importers.values import Record, field, number, text
from sitegen.results.messages import last_words, turns_of
from sitegen.results.schema import CACHED, GRADER_ERROR, UNKNOWN_ERROR

_ERROR = 2  # of failureReason; `error` itself is set on wrong answers too
_VARIABLE = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")
_KEYED = ("equals", "contains", "icontains", "starts-with", "similar", "levenshtein", "factuality")
_STRIPPED = ("[prompt stripped]", "[output stripped]")
_ANTHROPICS_CALL = re.compile(r'^\{"type":"tool_use",.*\}$', re.MULTILINE)
# promptfoo counts these as failed assertions, and only its recent versions mark some with `graderError`.
_CRASH = re.compile(
    r"Custom function threw error|(Python|Ruby) code execution failed|(Moderation )?API (call )?error(:| \d)"
    r"|Webhook error:|Invalid regex pattern|Could not (perform remote grading|extract JSON from)"
    r"|Error parsing output|Search rubric evaluation failed|Unknown error fetching|No embedding$|No output$"
    r"|[\w-]+ produced malformed response"
)
# An assertion's code that trips over the response. The second kind may also be a fault of the code.
_THREW = r"(?s)(Custom function threw error|(Python|Ruby) code execution failed).*"
_NOT_JSON = re.compile(
    rf"{_THREW}(not valid JSON|JSON at position|end of JSON|JSONDecodeError|JSON::ParserError)"
)
_LACKS_A_PART = re.compile(rf"{_THREW}(Cannot read propert|\b(Key|Index|Value)Error\b|'NoneType' object)")
# These give a figure and its threshold as their reason, or else their judge's error.
_MEASURES = ("context-faithfulness", "context-recall", "context-relevance", "answer-relevance")


def variables(row: Record) -> Record:
    given = field(row, "testCase.vars") or row.get("vars") or {}
    return {key: value for key, value in given.items() if key[:1] != "_" and key != "sessionId"}


def prompt_of(row: Record) -> Any:
    return _unless_stripped(field(row, "prompt.raw"))


def describe(row: Record) -> Record:
    response = row.get("response") or {}
    cached = response.get("cached")  # the time and the zero cost of the cache are not the model's
    latency, cost = number(row.get("latencyMs")), row.get("cost", response.get("cost"))
    return {
        **_texts(row),
        "expected": _expected(row),
        "reason": field(row, "gradingResult.reason"),
        "finish_reason": response.get("finishReason"),
        "cost": None if cached and not cost else cost,
        CACHED: bool(cached) or None,
        "tokens": field(response, "tokenUsage.total"),
        "seconds": None if cached or latency is None else latency / 1000,
    }


def _texts(row: Record) -> Record:
    output = _unless_stripped(field(row, "response.output"))
    cells = conversation.given(prompt_of(row)) | {"response": output}
    chat = field(row, "response.metadata.messages")  # with a simulated user or an attacker
    if output and prompt_of(row) and (said := last_words(turns_of(chat))):
        is_transcript = str(output).startswith(("User: ", "Assistant: "))
        prompt = conversation.prompt_text(prompt_of(row))
        return {"prompt": prompt, "messages": chat, "response": said if is_transcript else output}
    reply = _calling(output)
    return conversation.with_reply(cells, reply) if reply.get("tool_calls") else cells


def _calling(output: Any) -> Record:
    """A provider gives the calls as its output, or the whole message, or text with a paragraph for each."""
    if isinstance(output, str):
        calls = [json.loads(call) for call in _ANTHROPICS_CALL.findall(output) if _is_json(call)]
        return {"content": _ANTHROPICS_CALL.sub("", output).strip(), "tool_calls": calls}
    if field(output, "role") == "assistant":
        return dict(output)
    parts = [part for part in (output if isinstance(output, list) else [output]) if isinstance(part, dict)]
    calls = [part.get("functionCall", part) for part in parts if "functionCall" in part or _is_call(part)]
    return {"content": [part for part in parts if "text" in part], "tool_calls": calls}


def _is_call(part: Record) -> bool:
    return bool(field(part, "function.name")) or part.keys() == {"name", "arguments"}


def faults(row: Record) -> tuple[Record, Record]:
    """The cells that an error overrides, where all assertions must pass and where a score decides.

    An assertion that truly failed stands beside one that crashed.
    """
    ungraded = row.get("error") and not row.get("gradingResult")
    if row.get("failureReason", _ERROR if ungraded else None) == _ERROR:
        error = {"unfinished": "error"} | ({"response": None} if field(row, "response.error") else {})
        return error, error
    failed = [check for check in _checks(row.get("gradingResult") or {}) if not check.get("pass")]
    if ungraded:
        failed = [{"reason": row["error"]}]
    if not any(map(_crashed, failed)):
        return {}, {}
    found = [_failure(check, row) for check in failed]
    sound = sorted(filter(None, found), key=lambda cells: "finish_reason" not in cells)
    otherwise = sound[-1] if all(found) else {"unfinished": GRADER_ERROR}
    if row["success"]:
        return {"reason": None}, otherwise
    return sound[-1] if sound and not _has_slack(row) else otherwise, otherwise


def _failure(check: Record, row: Record) -> Record | None:
    """The cells of an assertion that failed, or None if that is its grader's fault."""
    reason = str(check.get("reason"))
    if not _crashed(check):
        return {"reason": check.get("reason")}
    if _NOT_JSON.match(reason) and not _is_json(field(row, "response.output")):
        return {"reason": "The response is not valid JSON."}
    if _LACKS_A_PART.match(reason) and not _NOT_JSON.match(reason):
        return {"reason": None, "finish_reason": UNKNOWN_ERROR}
    return None


def _is_json(output: Any) -> bool:
    try:
        json.loads(output if isinstance(output, str) else "{}")
    except (ValueError, RecursionError):
        return False
    return True


def _checks(result: Record) -> list[Record]:
    if parts := result.get("componentResults"):
        return [check for part in parts if part for check in _checks(part)]
    return [result] if result else []


def _crashed(check: Record) -> bool:
    reason, metadata = str(check.get("reason")), check.get("metadata") or {}
    if field(check, "assertion.type") in _MEASURES and check.get("score") == 0:
        return not re.search(r"\b[01]\.00 is ", reason)
    judged = "renderedGradingPrompt" in metadata  # the reason is then in the judge's own words
    return bool(metadata.get("graderError") or (_CRASH.match(reason) and not judged))


def _has_slack(row: Record) -> bool:
    """With a threshold on their mean, the crashed assertion might have made up for the failed one."""
    test = row.get("testCase") or {}
    sets = [check for check in test.get("assert") or () if check.get("type") == "assert-set"]
    return any(check.get("threshold") is not None for check in (test, *sets))


def _unless_stripped(said: Any) -> Any:
    return None if said in _STRIPPED else said


def _expected(row: Record) -> str | None:
    """The value of the test's one assertion that compares with a key, with its variables filled in."""
    components = field(row, "gradingResult.componentResults") or ()
    checks = field(row, "testCase.assert") or [check.get("assertion") or {} for check in components]
    keys = [text(check.get("value")) for check in checks if check.get("type") in _KEYED]
    if len(keys) != 1 or not keys[0] or keys[0].startswith("file://"):
        return None
    given = variables(row)
    key = _VARIABLE.sub(lambda found: text(field(given, found[1])) or found[0], keys[0])
    return None if "{{" in key else key
