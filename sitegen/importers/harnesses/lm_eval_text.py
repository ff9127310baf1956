"""What a row of lm-evaluation-harness asked, expected and got, in words that a card can show."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress
from os.path import commonprefix
from typing import Any
from warnings import catch_warnings

from sitegen.importers import conversation
from sitegen.importers.values import Record, alternatives, field, first, text

TIE = "Several options were the most likely, and the harness took the first."

_NOTHING_EXTRACTED = "[invalid]"
_BEFORE_FINAL_ANSWER = "#### "
_ROUNDING = 1e-3
_POSITIONS = re.compile(r"\[\d+(, \d+)*\]")

# What each metric divides an option's log-probability by.
_LENGTHS: dict[str, Callable[[str], int]] = {
    "acc": lambda option: 1,
    "acc_norm": len,
    "acc_bytes": lambda option: len(option.encode(errors="replace")),
}


def describe(row: Record, config: Record) -> Record:
    """What is the same under every metric and filter."""
    arguments = _requests(row)
    if not arguments:
        return {"expected": _target(row, config)}
    if all(map(_is_likelihood, row.get("filtered_resps") or [None])):
        return {}
    prompt, *others = arguments[0]
    wrapped = isinstance(prompt, list) and len(prompt) == 1 and isinstance(prompt[0], str)
    return conversation.given(prompt[0] if wrapped else prompt) | {
        "has_picture": any(field(other, "visual") for other in others),
        "expected": _target(row, config),
    }


def grade(row: Record, metric: str, steps: str, config: Record) -> Record:
    """`steps` are those of the row's filter."""
    filtered, cells = row.get("filtered_resps") or [None], {"score": row.get(metric)}
    if all(map(_is_likelihood, filtered)) and (arguments := _requests(row)):
        return cells | _multiple_choice(row, arguments, metric, config.get("target_delimiter", " "))
    response, answer = first(row["resps"]), first(filtered)
    extracts = answer == _NOTHING_EXTRACTED or "regex" in steps
    cells |= _written(response, answer, answer != _NOTHING_EXTRACTED if extracts else None)
    if "majority_vote" in steps:  # no one response gave the answer
        cells["response"] = None
    return cells | _instructions(row, metric)


def _requests(row: Record) -> list[Any]:
    arguments = row.get("arguments") or []
    if isinstance(arguments, dict):
        return [list(request.values()) for request in arguments.values()]
    return list(arguments)


def attempts(row: Record, share: float | None, key: str | None) -> list[Record]:
    """The cells of each sample, where `share` of several passed. Empty where that does not come out even."""
    answers, responses = (next(iter(row.get(name) or ()), None) for name in ("filtered_resps", "resps"))
    if share is None or not (isinstance(answers, list) and isinstance(responses, list) and answers[1:]):
        return []
    passes = round(share * len(answers))
    if abs(passes - share * len(answers)) > _ROUNDING or not 0 <= share <= 1:
        return []
    verdicts = [key is not None and str(answer).strip() == key.strip() for answer in answers]
    if sum(verdicts) != passes:
        verdicts = [at < passes for at in range(len(answers))]
        if 0 < passes < len(answers):  # the log does not say which passed, so none is shown as a failure
            answers = responses = [None] * len(answers)
    rows = enumerate(zip(verdicts, responses[: len(answers)], answers, strict=True))
    return [{"attempt": at, "score": float(passed)} | _written(*texts) for at, (passed, *texts) in rows]


def _written(response: Any, answer: Any, format_ok: bool | None = None) -> Record:
    answer = None if answer in (_NOTHING_EXTRACTED, response) else answer
    return {"response": response, "answer": answer, "format_ok": format_ok}


def _unquoted(target: Any) -> Any:
    """The harness writes a list of accepted answers as Python prints it."""
    if isinstance(target, str) and target.startswith(("['", '["')):
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError), catch_warnings(action="ignore"):
            return ast.literal_eval(target)
    return target


def _target(row: Record, config: Record) -> str | None:
    if isinstance(config.get("doc_to_target"), int):  # a placeholder in tasks that grade by their own code
        return None
    target = alternatives(_unquoted(row.get("target")))
    if (choices := config.get("doc_to_choice")) and target and target.isdecimal():
        choices = field(row.get("doc"), choices) if isinstance(choices, str) else choices
        known = isinstance(choices, list) and int(target) < len(choices)
        return text(choices[int(target)]) if known else None  # the target is an option's position
    ignored = (regex for m in config.get("metric_list") or () for regex in m.get("regexes_to_ignore") or ())
    if target and any(regex.endswith(f".*{_BEFORE_FINAL_ANSWER}") for regex in ignored):
        return target.rpartition(_BEFORE_FINAL_ANSWER)[2]  # the grader skips the worked solution too
    return target


def _instructions(row: Record, metric: str) -> Record:
    """Tasks that check instructions have no key, but say which instruction was broken."""
    names = field(row, "doc.instruction_id_list")
    followed = row.get(metric.replace("prompt_level", "inst_level"))
    if not (isinstance(names, list) and isinstance(followed, list)):
        return {}
    broken = ", ".join(str(name) for name, kept in zip(names, followed, strict=False) if not kept)
    return {"expected": None, "reason": f"Not followed: {broken}" if broken else None}


def _is_likelihood(response: Any) -> bool:
    return isinstance(response, list) and len(response) == 2 and str(response[1]) in ("True", "False")


def _multiple_choice(row: Record, arguments: list[Any], metric: str, delimiter: str) -> Record:
    """The model wrote nothing: its answer is the option that it found most likely."""
    pairs = zip(arguments, row["filtered_resps"], strict=True)
    scored = [(str(asked[0]), str(asked[1]), float(result[0])) for asked, result in pairs]
    scored = [request for request in scored if request[0]] or scored  # the rest are unconditional twins
    contexts, options, likelihoods = map(list, zip(*scored, strict=True))
    prompt = contexts[0]
    if len(scored) == 1:
        return {"prompt": prompt, "expected": options[0].strip()}
    if len(set(contexts)) > 1:  # the options fill a gap, and the continuation is shared
        shared = commonprefix(contexts)  # noqa: RUF071 (these are not paths)
        shared = shared[: shared.rfind(" ") + 1] or shared
        prompt = f"{shared}___ {options[0].strip()}"
        options = [context[len(shared) :] for context in contexts]
        if metric != "acc":  # the lengths that it divides by are not in the log
            return {"prompt": prompt}
    if metric not in _LENGTHS or row.get(metric) not in (0, 1):
        return {"prompt": prompt}
    lengths = [max(_LENGTHS[metric](option.removeprefix(delimiter)), 1) for option in options]
    ranked = [likelihood / length for likelihood, length in zip(likelihoods, lengths, strict=True)]
    options = [option.strip() for option in options]
    chosen = options[ranked.index(max(ranked))]
    key = chosen if row[metric] else _missed_option(row.get("target"), options, chosen)
    cells = {"prompt": prompt, "response": chosen, "expected": key}
    likeliest = {option for option, rank in zip(options, ranked, strict=True) if rank == max(ranked)}
    if len(likeliest) > 1:
        response = None if likeliest == set(options) else chosen
        return cells | {"response": response, "reason": TIE, "format_ok": False}
    return cells | {"answer": chosen}


def _missed_option(target: Any, options: list[str], chosen: str) -> str | None:
    """The target is an option's position or its text. Where both readings fit, no key is claimed."""
    target = str(target).strip()
    if target not in options and _POSITIONS.fullmatch(target):
        positions = re.findall(r"\d+", target)
        return alternatives([option for at, option in enumerate(options) if str(at) in positions])
    readings = {option for at, option in enumerate(options) if target in (str(at), option)}
    possible = (readings or set(options)) - {chosen}
    return possible.pop() if len(possible) == 1 else None
