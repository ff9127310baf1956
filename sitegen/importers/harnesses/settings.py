"""Which of a run's settings can change its answers, and what may be said of them in public."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sitegen.importers.values import field, fingerprint, text
from sitegen.results.secrets import LONG_WORD, SECRET_NAME, SHORT_WORD, is_harmless_pair, is_plain

# The only run settings that are stored: the others can hold keys, paths and addresses.
_HARMLESS = (
    *("temperature", "top_p", "top_k", "seed", "do_sample"),
    *("max_tokens", "max_gen_toks", "max_new_tokens", "reasoning_tokens"),
    *("num_fewshot", "max_train_instances", "epochs", "token_limit", "message_limit", "time_limit"),
)

# Where, how fast and how often a model is asked. Any other setting may change answers: keeping two runs
# apart without need loses nothing, and taking them for one loses a run.
_OPERATIONAL = re.compile(
    rf"{SECRET_NAME.pattern}|(^|_)(url|host|port|endpoint|base|proxy|region"
    r"|organization|seed|timeout|retry|retries|connections|concurrent|concurrency|stream|verbose|dir|folder"
    r"|logprobs|envar|epochs|repeats|trials)$"
    r"|^(cache|use_cache|device|gpu|batch|max_batch|log_|retry_|rate_limit|max_memory|max_num_|swap_space)"
    r"|^(trust_remote_code|enforce_eager|parallelize|tokenized_requests|tokenizer_backend|delay|custom_outputs)$"
    r"|_parallel_size$"
)
# An environment is where secrets are kept, under any name, so only what is known to change answers is read.
_ENVIRONMENT = re.compile(r"(^|_)(envs?|environ|(env|environment)_(vars|variables))$")
_OF_AN_ENVIRONMENT = re.compile(
    r"(^|_)((thinking|reasoning|output|max)_tokens|thinking(_budget|_level)?|effort(_level)?|temperature)$"
)
_ONE_WORD_VALUES = re.compile(
    r"(solver|agent|scaffold|method|effort|verbosity|dtype|deployment)(_(name|version|type|level|id))?$"
    r"|quant|^(backend|provider|(reasoning_)?mode|thinking_level|dataset_version|type|stop|job|user_model)$"
)
_FREE_TEXT = re.compile(r"message|instruction|prompt$|template$")
_WORD = re.compile(r"[\w.+-]+(/[\w.+-]+)?")
_NUMBER = re.compile(r"-?\d{1,7}(\.\d+)?")


def harmless_settings(*tables: Any) -> dict[str, str]:
    found = ((name, field(table, name)) for table in tables for name in _HARMLESS)
    return {name: str(text(value)) for name, value in found if isinstance(value, int | float)}


def answer_settings(*tables: Any) -> dict[str, str]:
    """By dotted name, in the form in which runs are compared. A later table overrides an earlier one."""
    return {name: _comparable(name, value) for table in tables for name, value in _flattened(table)}


def task_settings(arguments: Mapping[str, Any]) -> dict[str, str]:
    """The same for a task's arguments, where a word names a variant, as it does in a task's name."""
    plain = {name: value for name, value in _flattened(arguments) if is_harmless_pair(f"{name}={value}")}
    words = {name: v for name, v in plain.items() if isinstance(v, str) and not _FREE_TEXT.search(name)}
    return answer_settings(arguments) | words


def unnamed_model(job: str, job_id: Any) -> dict[str, Any]:
    """The settings of a job that names no model. Nothing shows that another job ran the same one."""
    return {"job": re.sub(r"[\W_]+", "-", job), "job_id": [job_id]}


def plain_settings(settings: Mapping[str, str]) -> dict[str, str]:
    """As a name may show them. It is a step of its own, since it also applies to those that are stored."""

    def is_shown(name: str, value: str) -> bool:
        holds_name = _ONE_WORD_VALUES.search(name.rpartition(".")[2])
        return is_hashed(value) or is_plain(value, LONG_WORD if holds_name else SHORT_WORD)

    return {name: value if is_shown(name, value) else _hashed(value) for name, value in settings.items()}


def is_hashed(value: str) -> bool:
    return value.startswith("#")


def _flattened(table: Any) -> Iterator[tuple[str, Any]]:
    for key, value in table.items() if isinstance(table, Mapping) else ():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", str(key)).lower()
        if _OPERATIONAL.search(name) or value in (None, "", [], {}):
            continue
        if isinstance(value, Mapping):
            for inner, leaf in _flattened(value):
                if not _ENVIRONMENT.search(name) or _OF_AN_ENVIRONMENT.search(inner):
                    yield f"{name}.{inner}", leaf
        else:
            yield name, value


def _comparable(name: str, value: Any) -> str:
    if isinstance(value, bool) or value in ("true", "True", "false", "False"):
        return str(value).lower()
    if isinstance(value, int | float) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
        return f"{float(value):.12g}"
    named = isinstance(value, str) and _ONE_WORD_VALUES.search(name.rpartition(".")[2])
    if named and len(value) <= LONG_WORD and _WORD.fullmatch(value):
        return str(value)
    return _hashed(value)


def _hashed(value: Any) -> str:
    return f"#{fingerprint(value)[:6]}"
