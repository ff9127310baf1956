"""Tables in JSON: JSON Lines, an array of objects, an object that holds one, or an object of columns."""

import json
import re
from collections import ChainMap, Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from sitegen.config.importing import ImportSettings
from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers import conversation
from sitegen.importers.files.file import File
from sitegen.importers.files.json_stream import JsonStream, numbered_records, open_json
from sitegen.importers.job import Job
from sitegen.importers.tables.computed import columns_in
from sitegen.importers.tables.names import candidates, fold, meaning, roles
from sitegen.importers.tables.raw import (
    NotResults,
    check_width,
    column_name,
    measured,
    missing_columns,
    new_spool,
)
from sitegen.results.cells import Written, label, text
from sitegen.results.columns import PLACE, RawTable
from sitegen.results.schema import TEXT_COLUMNS

_Records = Iterator[tuple[int, Any]]
_CONTEXT = "sitegen.context"
_SAMPLE, _DEEPEST = 20, 5  # how far to look for records and their columns


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(repeated, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {quoted(repeated)} is given twice")
    return record


_DECODER = json.JSONDecoder(parse_float=Written, object_pairs_hook=_without_repeats)


@dataclass
class Found:
    """Records that `--rows PATH` would read, or that need no option if the path is empty."""

    path: str
    count: int = 0
    columns: dict[str, Any] = field(default_factory=dict)  # each with its first value


def read_json_table(file: File, outline: dict[str, Any], job: Job) -> RawTable:
    settings = job.settings
    if wanted := settings.rows:
        table = _under(wanted, file, job)
        paths = () if table.columns else [found.path for found in find_records(file) if found.path]
        job.looked_for("--rows", wanted, paths, found=bool(table.columns))
        if table.columns:
            job.read_by_rows.add(table.name)
            return table
    if holder := _holder(outline, settings):
        return _under(holder, file, job)
    if not outline and (table := _under("", file, job)).columns:  # lists within a list
        return table
    found = roles([*outline, *_flat(outline)], settings)
    if "item_id" not in found and not _is_split(outline):
        if wanted:
            cause, there = f"has no records under {quoted(wanted)}.", f"There are some under {listed(paths)}."
            raise NotResults(cause, fix=there if paths else "Leave out --rows.", file=file)
        raise missing_columns(found, list(_flat(outline)), file)
    with open_json(file, decoder=_DECODER) as stream:
        nested = all(isinstance(value, list | dict) for value in outline.values())
        # In a table of columns the ids are one of them. In a nested record the id lies deeper.
        if _is_split(outline) or (nested and "item_id" in roles(outline, settings)):
            return _spooled(_from_columns(stream, file), file, "record", job)
        rows = numbered_records(stream)
        if file.suffix == ".json":  # which may be all on one line
            return _spooled(enumerate((record for _, record in rows), 1), file, "record", job)
        return _spooled(rows, file, "line", job)


def find_records(file: File) -> list[Found]:
    """Every place in a JSON file that holds records, those with the most first."""
    places: dict[str, Found] = {}

    def visit(value: Any, path: tuple[str, ...], keys: tuple[str, ...], is_record: bool) -> None:
        if isinstance(value, list) and value and isinstance(value[0], list | dict):
            for element in value:
                visit(element, path, keys, True)
            return
        keyed = isinstance(value, dict) and _is_keyed(value)
        if is_record and not keyed:
            found = places.setdefault(name := ".".join(path), Found(name))
            found.count += 1
            if found.count <= _SAMPLE:
                found.columns |= _flat(_keyed(value, keys)) | found.columns
        if isinstance(value, dict) and len(path) < _DEEPEST:
            for key, inner in value.items():
                if keyed:
                    visit(inner, (*path, "*"), (*keys, key), True)
                elif isinstance(inner, list | dict):
                    visit(inner, (*path, key), keys, False)

    with open_json(file, share=0) as stream, suppress(SitegenError):  # damage is told by whoever reads it
        for _, record in numbered_records(stream):
            visit(record, (), (), True)
    return sorted(places.values(), key=lambda found: -found.count)


def _is_keyed(record: dict[str, Any]) -> bool:
    """Whether its keys are ids or names, and not fields: the same kind of thing stands under each."""
    inner = [value[0] if isinstance(value, list) and value else value for value in record.values()]
    if len(inner) > 1 and all(isinstance(value, dict) for value in inner):
        return all(2 * len(value.keys() & inner[0].keys()) > len(value) for value in inner)
    marks = all(isinstance(value, int | float) for value in inner)
    return len(inner) > 1 and marks and all(re.search(r"\d", key) for key in record)


def _holder(outline: dict[str, Any], settings: ImportSettings) -> str | None:
    """The key of the records, in a document that wraps them with facts about the run."""
    if len(roles(outline, replace(settings, compute={}))) == 3:
        return None
    firsts = {key: value[0] for key, value in outline.items() if isinstance(value, list) and value}
    found = {key: roles(_flat(first), settings) for key, first in firsts.items() if isinstance(first, dict)}
    holders = [key for key in found if {"item_id", "passed"} <= found[key]]
    return holders[0] if len(holders) == 1 else None


def _under(path: str, file: File, job: Job) -> RawTable:
    """From the objects around it, a record takes the model's name and the fields that options name."""
    asked = [theirs for ours, theirs in job.asked.items() if theirs and ours not in job.settings.compute]
    asked += [name for expression in job.settings.compute.values() for name in columns_in(expression)]
    named = set(map(fold, asked))
    outer = {fold(name.partition(".")[0]) for name in asked} | named
    contexts: list[ChainMap[str, Any]] = []  # a field may follow the records, so these are read last

    def walk(rest: str, keys: tuple[str, ...], around: ChainMap[str, Any]) -> Iterator[dict[str, Any]]:
        if stream.peek() == "[":
            for _ in stream.entries("[", "]"):
                yield from walk(rest, keys, around)
        elif not rest:
            if not contexts or contexts[-1] is not around:
                contexts.append(around)
            yield {_CONTEXT: len(contexts) - 1, **_keyed(stream.value(), keys)}
        elif stream.peek() == "{":
            around = around.new_child()
            for key in stream.members():
                if f"{rest}.".startswith("*."):
                    yield from walk(rest[2:], (*keys, key), around)
                elif f"{rest}.".startswith(f"{key}.") and stream.peek() in ("{", "["):
                    yield from walk(rest[len(key) + 1 :], keys, around)
                elif fold(key) in outer:
                    around.update((k, v) for k, v in _flat({key: stream.value()}).items() if fold(k) in named)
                elif meaning(key, ["model"]) and stream.peek() == '"':
                    around[key] = stream.value()
                else:
                    stream.skip()
        else:
            stream.skip()

    with open_json(file, decoder=_DECODER) as stream:
        documents = iter(stream.peek, "")  # JSON Lines may have one for each model
        records = (record for _ in documents for record in walk(path, (), ChainMap()))
        table = _spooled(enumerate(records, 1), file, "record", job)
    inherited = []
    for name in dict.fromkeys(name for context in contexts for name in context):
        cells = pl.Series([_cell(context.get(name)) for context in contexts], dtype=pl.String)
        column = pl.col(_CONTEXT).replace_strict(pl.int_range(len(cells), eager=True).cast(pl.String), cells)
        if name in table.columns:
            inherited.append(pl.coalesce(name, column))
        elif fold(name) in named or not candidates("model", table.columns):
            inherited.append(column.alias(name))
    return table.with_cells(table.cells.with_columns(inherited).drop(_CONTEXT, strict=False))


def _keyed(value: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    record = value if isinstance(value, dict) else {"value": value}
    return record | {f"key{number}": key for number, key in enumerate(keys, 1)}


def _cell(value: Any) -> str | None:
    return conversation.prompt_text(value) if type(value) is list else text(value)


def _is_split(outline: dict[str, Any]) -> bool:
    return isinstance(outline.get("columns"), list) and isinstance(outline.get("data"), list)


def _from_columns(stream: JsonStream, file: File) -> _Records:
    """As pandas writes a table, with a list or an index of cells for each column."""
    table = stream.value()
    stream.finish()
    try:
        if _is_split(table):
            rows = [dict(zip(map(str, table["columns"]), row, strict=True)) for row in table["data"]]
        elif all(isinstance(cells, dict) for cells in table.values()):
            index = dict.fromkeys(key for cells in table.values() for key in cells)
            rows = [{name: cells.get(key) for name, cells in table.items()} for key in index]
        else:
            rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    except (ValueError, TypeError, AttributeError) as error:
        fix = "Write a record for each row."
        raise SitegenError("has columns of different lengths.", fix=fix, file=file) from error
    return enumerate(rows, 1)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"meta": {"topic": x}}` has the column `meta.topic`. An object where text is expected is text."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and value and prefix.count(".") < 2 and not meaning(key, TEXT_COLUMNS):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _spooled(rows: _Records, file: File, unit: str, job: Job) -> RawTable:
    spool, position = new_spool(job), dict[str, int]()
    # Only the conversation stays JSON. Any other list of messages is read as a prompt.
    asked = {fold(theirs): ours for ours, theirs in job.asked.items()}
    whole = None
    for place, record in rows:
        if not isinstance(record, dict):
            cause = f"{unit} {place:,} is {quoted(text(record))}, not an object."
            raise SitegenError(cause, fix="Give an object for each row.", file=file)
        flat = _flat(record)
        for key in flat:
            if key not in position:
                name = column_name(label(key) or "(unnamed)")
                if name not in spool.columns:
                    spool.columns.append(name)
                if asked.get(fold(name), fold(name)) == "messages":
                    whole = key
                position[key] = spool.columns.index(name)
                check_width(len(spool.columns) - 1, file)
        cells: list[Any] = [None] * len(spool.columns)
        for key, value in flat.items():
            cells[position[key]] = text(value) if key == whole else _cell(value)
        size = measured(cells, f"{unit} {place}", file)
        cells[spool.columns.index(PLACE)] = place
        spool.add(cells, size)
    return RawTable(str(file), spool.scan(), unit)
