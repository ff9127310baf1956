"""promptfoo's --output file: JSON of version 2 or 3, or JSON Lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sitegen.importers import conversation
from sitegen.importers.files.file import File
from sitegen.importers.harnesses.promptfoo_row import describe, faults, prompt_of, variables
from sitegen.importers.harnesses.reading import below, is_given, note, opened, outline, records, warning
from sitegen.importers.harnesses.settings import answer_settings
from sitegen.importers.values import Record, field, fingerprint, label, text, total
from sitegen.results.schema import GRADER_ERROR

NAME = "promptfoo"

_ALL_ASSERTIONS = "success"
_MEAN_OF_ASSERTIONS = "score"
_LONGEST_NAME = 40

_Column = tuple[str, str, Any]  # a provider, a prompt, and their number in promptfoo's table
_Test = tuple[str, Any]  # an id and a number


def recognise(path: Path) -> bool:
    start = outline(path)
    body = start["results"] if isinstance(start.get("results"), dict) else start
    prompts = body["prompts"] if isinstance(body.get("prompts"), list) else []
    marked = "evalId" in start or any(field(prompt, "provider") for prompt in prompts)
    if marked and {"version", "timestamp"} <= body.keys():
        return True
    row = body["results"][0] if isinstance(body.get("results"), list) and body["results"] else start
    return isinstance(field(row, "provider"), dict) and {"success", "vars"} <= row.keys()


def read(path: Path) -> Iterator[Record]:
    twins = (path.with_name(opened(path).stem + ending) for ending in (".json", ".json.gz"))
    has_twin = any(is_given(twin) and "results" in outline(twin) and recognise(twin) for twin in twins)
    if "results" not in outline(file := opened(path)) and has_twin:
        yield note(file, "skipped for the JSON file of the same name, which also has the settings.")
        return
    header: Record = dict.fromkeys(("timestamp", "stats", "config", "prompts"))
    metrics: Record = {_ALL_ASSERTIONS: {"verdicts": True}, _MEAN_OF_ASSERTIONS: {}}
    columns: dict[_Column, Record] = {}  # with their first rows
    # Tests without variables: what each column asked, and the group of their repeats.
    bare: dict[_Test, dict[Any, tuple[str | None, Any]]] = defaultdict(dict)
    for row in _rows(file, header):
        columns.setdefault(_column(row), row)
        metrics |= {name: {} for name in row.get("namedScores") or () if name not in metrics}
        if not variables(row):
            prompt = conversation.prompt_text(prompt_of(row))
            asked = bare[_item_id(row), row.get("testIdx")]
            asked[row.get("promptIdx") or 0] = prompt and fingerprint(prompt), row.get("repeatGroupId")
    stats = header["stats"] or {}
    if "successes" in stats and (count := total([stats], "successes", "failures", "errors")):
        metrics[_ALL_ASSERTIONS]["headline"] = stats["successes"] / count
    time, family = str(header["timestamp"] or ""), field(header, "config.description")
    yield {"run": {"files": [file], "time": time, "metrics": metrics, "family_in_fields": True}}
    competitors, crashes, unchecked = _competitors(columns, header), Counter[str](), 0
    stripped = _stripped_ids(bare, templated=any("{{" in prompt for _, prompt, _ in columns))
    if not all(any(asked[min(asked)]) for asked in bare.values()):
        yield warning(file, "has neither variables nor prompts, so each repeat counts as an item.")
    for row in _rows(file, header):
        cells, item, grades = describe(row), _item_id(row), _grades(row, metrics)
        crashes.update(name for name, grade in grades.items() if grade.get("unfinished") == GRADER_ERROR)
        unchecked += grades[_ALL_ASSERTIONS].get("reason", cells["reason"]) == "No assertions"
        metadata = field(row, "testCase.metadata") or row.get("metadata") or {}
        cells |= {"item_id": stripped.get((item, row.get("testIdx")), item), "family": family}
        yield cells | competitors[_column(row)] | {"fields": variables(row) | metadata, "metrics": grades}
    for name, count in crashes.items():
        said = f"{count:,} rows are unfinished, as their grader crashed. promptfoo counts them as failures."
        metrics[name]["notices"] = [warning(file, said)]
    if unchecked:
        yield warning(file, f"{unchecked:,} rows pass only because their test has no assertions.")
    if not columns:
        yield warning(file, "has no results.")


def _rows(file: File, header: Record) -> Iterator[Record]:
    if "results" not in outline(file):
        return records(file, share=0.5)
    depth = 2 if isinstance(outline(file)["results"], dict) else 1
    return below(file, *["results"] * depth, rest=header, share=0.5)


def _grades(row: Record, metrics: Iterable[str]) -> Record:
    """Only `success` comes with a verdict."""
    scores = dict.fromkeys((_ALL_ASSERTIONS, _MEAN_OF_ASSERTIONS), row.get("score"))
    scores |= row.get("namedScores") or {}
    strictly, otherwise = faults(row)
    grades = {name: {"score": scores.get(name)} | otherwise for name in metrics}
    return grades | {_ALL_ASSERTIONS: {"passed": row["success"], "score": scores[_ALL_ASSERTIONS]} | strictly}


def _column(row: Record) -> _Column:
    provider, prompt = row["provider"], row.get("prompt") or {}
    title = text(prompt.get("label") or prompt.get("display") or row.get("promptId"))
    return str(label(provider.get("label") or provider["id"])), title or "", row.get("promptIdx")


def _item_id(row: Record) -> str:
    """Repeats get new test numbers, so a test is known by its variables and what it asserts."""
    description = label(field(row, "testCase.description"))
    checks = [[check.get("type"), check.get("value")] for check in field(row, "testCase.assert") or ()]
    # Ids are published even where text is not, so they hold none of the variables.
    return f"{(description or 'test')[: 2 * _LONGEST_NAME]} #{fingerprint([variables(row), checks])}"


def _stripped_ids(bare: dict[_Test, Any], *, templated: bool) -> dict[_Test, str]:
    """Where promptfoo was told to leave the variables out, the prompt that they filled tells tests apart."""
    marks = {}
    for (item, number), asked in bare.items():
        prompt, group = asked[min(asked)]
        marks[item, number] = prompt or fingerprint(group or number)
    uses = Counter(item for item, _ in {(item, mark) for (item, _), mark in marks.items()})
    return {test: f"{test[0]}-{mark}" for test, mark in marks.items() if templated or uses[test[0]] > 1}


def _prompt_name(title: str) -> str:
    """A prompt without a label goes by its whole template, which is too long and may be private."""
    is_label = 0 < len(title) <= _LONGEST_NAME and not re.search(r"[{\n/\\]", title)
    return title if is_label else f"prompt {fingerprint(title)[:6]}"


def _competitors(columns: dict[_Column, Record], header: Record) -> dict[_Column, Record]:
    """The columns of one provider and prompt differ in their config, or else go by their order."""
    twins, competitors = defaultdict(list), {}
    for column in sorted(columns, key=lambda column: column[2] or 0):
        twins[column[:2]].append(column)
    for (provider, prompt), group in twins.items():
        configs = _provider_configs(header, provider)
        configs = configs if len(configs) == len(group) else [None] * len(group)
        settings = [_settings(header, columns[column], configs[at]) for at, column in enumerate(group)]
        alike = len({fingerprint(answer_settings(*tables)) for tables in settings}) < len(group)
        for at, column in enumerate(group):
            competitors[column] = {
                "model": provider,
                "variant": f" · {_prompt_name(prompt)}",
                "suffix": f" #{at + 1}" if alike else "",
                "settings": settings[at],
            }
    return competitors


def _provider_configs(header: Record, name: str) -> list[Any]:
    """A provider is given as an id, as a table with an id, or as a table under its id."""
    given = field(header, "config.providers")
    configs = []
    for entry in given if isinstance(given, list) else [given]:
        provider = entry if isinstance(entry, dict) else {"id": entry}
        if "id" not in provider and len(provider) == 1:
            [(key, inner)] = provider.items()
            provider = {"id": key} | (inner if isinstance(inner, dict) else {})
        if label(provider.get("label") or provider.get("id")) == name:
            configs.append(provider.get("config"))
    return configs


def _settings(header: Record, row: Record, config: Any) -> list[Any]:
    prompts, column = header["prompts"] or (), row.get("promptIdx")
    template = prompts[column].get("raw") if isinstance(column, int) and column < len(prompts) else None
    # A test's options are merged into its prompt's config, and may name the grader.
    options = field(row, "testCase.options") or {}
    given = field(row, "prompt.config") or {}
    asked = {name: value for name, value in given.items() if name not in options}
    provider = row["provider"]
    return [config, provider.get("config"), asked, {"id": provider.get("id"), "prompt": template}]
