"""Which run is which: runs with other settings are other competitors, and of repeats the fullest counts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import polars as pl

from sitegen.errors import listed, quoted
from sitegen.importers.harnesses.run import Run
from sitegen.importers.harnesses.settings import is_hashed, plain_settings
from sitegen.importers.job import Job
from sitegen.results.metadata import Choice

# These make another competitor even on another task. A limit or a solver often belongs to the task.
_OF_THE_MODEL = re.compile(r"effort|reasoning_tokens|thinking|quant|load_in_\dbit|^job(_id)?$")
_EFFORT = ("reasoning_effort", "effort")  # their value is name enough
_MOST_IN_A_NAME = 3
_WHOLE = 0.9  # of the fullest run's items; a smaller run is a trial, or retries what failed


@dataclass(frozen=True, eq=False)
class _Part:
    """One competitor's part of one run, or of one stored file."""

    model: str
    settings: Mapping[str, str]
    task: str
    items: pl.Series


@dataclass(frozen=True, eq=False)
class _Entry(_Part):
    run: Run
    handle: str
    graded: pl.Series  # the item of each graded row


def settle_competitors(runs: Sequence[Run], job: Job) -> list[Run]:
    """Gives each row its competitor's name, and returns the runs that are not wholly replaced."""
    by_model = defaultdict(list)
    for run in runs:
        for entry in _entries(run):
            by_model[run.harness, entry.model].append(entry)
    repeats = defaultdict(list)
    for entries in by_model.values():
        for entry, name in zip(entries, _names(entries, job), strict=True):
            entry.run.names[entry.handle] = name
            if entry.run.time is not None and not job.reruns:
                repeats[entry.run.harness, entry.run.task, name].append(entry)
    replaced_by = {
        run: best for entries in repeats.values() if entries[1:] for run, best in _drop_repeated(entries)
    }
    kept = []
    for run in runs:
        run.revise(model=pl.col("model").replace(run.names))
        if best := replaced_by.get(run):
            left = run.table.select(pl.len()).collect().item()
            why = f"for the newest run among the fullest with these settings, {best.file}."
            ours, theirs = ({asked for asked, _ in side.questions.values()} for side in (run, best))
            if other := bool(ours and theirs and ours.isdisjoint(theirs)):
                why += " That one asks other questions under these ids. To keep both, name their tasks apart."
            if not left:
                job.forget(run.file)
                job.note(run.file, f"skipped {why}", warning=other)
                continue
            job.note(run.file, f"{run.rows - left:,} rows are skipped {why}", warning=other)
        kept.append(run)
    return kept


def _entries(run: Run) -> Iterator[_Entry]:
    graded = pl.col("passed").is_not_null() | pl.col("score").is_not_null()
    rows = run.table.select("model", "item_id", graded=graded).collect()
    for (handle,), part in rows.partition_by("model", as_dict=True).items():
        model, settings = run.competitors[handle]
        run.competitors[handle] = model, (settings := plain_settings(settings))
        items, graded_items = part["item_id"].unique(), part.filter("graded")["item_id"]
        yield _Entry(model, settings, run.task, items, run, handle, graded_items)


def _stored_parts(entries: Sequence[_Entry], job: Job) -> Iterator[_Part]:
    """Of the same model, each under the name that it was stored with."""
    for facts, source in () if job.settings.model else job.stored(entries[0].run.harness):
        for name, stored in (facts.competitors or {}).get(entries[0].model, {}).items():
            settings = plain_settings(stored)
            # A rerun may have other settings than its first run, and is no other competitor for that.
            if not job.reruns or any(settings == entry.settings for entry in entries):
                items = source.scan().filter(model=name).select("item_id").unique().collect().to_series()
                yield _Part(name, settings, facts.task, items)


def _names(entries: Sequence[_Entry], job: Job) -> list[str]:
    model, stored = entries[0].model, list(_stored_parts(entries, job))
    # The model's only run gives way to one with any settings, unless some of its tasks would stay.
    if job.replacing and {part.model for part in stored} == {model} and not _telling_settings(entries):
        tasks = {"", *(entry.task for entry in entries)}
        stored = [] if all(part.task in tasks for part in stored) else stored
    telling = _telling_settings([*entries, *stored])
    short = {name: name.removesuffix(".template").rpartition(".")[2] for name in telling}
    if len(set(short.values())) < len(short):
        short = {name: name for name in telling}

    def named(settings: Mapping[str, str]) -> str:
        pairs = ((short[name], settings[name]) for name in telling if name in settings)
        said = ", ".join(value if name in _EFFORT else f"{name}={value}" for name, value in pairs)
        return f"{model} ({said})" if said else model

    known, names = {named(part.settings): part.model for part in stored}, []
    for entry in entries:
        name = named(entry.settings)
        if name not in known and name in known.values():
            known[name] = f"{model} ({', '.join(f'{short[key]}=unset' for key in telling)})"
        names.append(known.get(name, name))
        entry.run.choices += [Choice("apart", ", ".join(short.values()))] if telling else []
    if not telling:
        return names
    earlier = job.stored_rows(entries[0].run.harness, "model").filter(model=model)
    if not stored and model not in names and earlier.head(1).collect().height:
        job.former_names[model] = names[0]
        if not job.replacing:
            said = "is also stored under that bare name. If that is one of these runs, add --replace."
            job.warn(quoted(model), said)
    job.note(
        quoted(model),
        f"its runs differ in {listed(telling)}, so they are kept apart as "
        f"{listed(sorted({*names, *known.values()}))}. A name under [models] in sitegen.toml gives another.",
    )
    return names


def _telling_settings(entries: Sequence[_Part]) -> list[str]:
    """Enough of the settings that differ to tell the runs apart, the readable ones first."""
    every = dict.fromkeys(name for entry in entries for name in entry.settings)
    lasting = {name for name in every if _OF_THE_MODEL.search(name)}
    differences = set()
    for first, other in combinations(entries, 2):
        if first.settings != other.settings:
            names = every if _same_task(first, other) else lasting
            differences.add(frozenset(n for n in names if first.settings.get(n) != other.settings.get(n)))
    varied = [name for name in every if any(name in difference for difference in differences)]
    hashed = {name for entry in entries for name in varied if is_hashed(entry.settings.get(name, ""))}
    telling: list[str] = []
    for name in sorted(varied, key=lambda name: name in hashed):
        needed = any(name in difference and difference.isdisjoint(telling) for difference in differences)
        informative = name not in hashed and "." not in name and len(telling) < _MOST_IN_A_NAME
        if needed or informative:
            telling.append(name)
    return telling


def _same_task(first: _Part, other: _Part) -> bool:
    if first.task or other.task:
        return first.task == other.task
    return first.items.is_in(other.items.implode()).any()


def _fullness(entry: _Entry) -> tuple[int, int, bool, str | None]:
    return entry.graded.n_unique(), len(entry.graded), entry.run.stated.get("complete", True), entry.run.time


def _drop_repeated(entries: Sequence[_Entry]) -> Iterator[tuple[Run, Run]]:
    """An item stays in the best run that graded it, so parts and retries complete each other.

    Yields each run that lost rows, with the best of the others.
    """
    ranked = sorted(entries, key=_fullness, reverse=True)
    owners: dict[str, _Entry] = {}
    for entry, items in (*((e, e.graded) for e in ranked), *((e, e.items) for e in ranked)):
        for item in items:
            owners.setdefault(item, entry)
    for entry in ranked:
        if entry.run.trials and len(entry.items) >= _WHOLE * len(ranked[0].items):
            continue
        if lost := [item for item in entry.items if owners[item] is not entry]:
            entry.run.table = entry.run.table.remove(pl.col("item_id").is_in(lost), model=entry.handle)
            yield entry.run, owners[min(lost)].run
