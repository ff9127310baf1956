"""The refusal of files in an unknown layout: the records that they hold, and a command that reads them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from sitegen.config import Config
from sitegen.config.options import with_options
from sitegen.errors import SitegenError, as_command, counted, listed, quoted
from sitegen.importers.files.file import File
from sitegen.importers.folders import files_in
from sitegen.importers.harnesses.user_readers import PROTOCOL
from sitegen.importers.job import Job
from sitegen.importers.proposal import MODEL_NAME, PATH, PLACES, Proposal, may_be_graded, proposals, sql_name
from sitegen.importers.recognise import look_into, tables_in
from sitegen.importers.tables.computed import add_computed
from sitegen.importers.tables.json_records import find_records
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.names import find
from sitegen.importers.tables.raw import NotResults
from sitegen.results.benchmarks import read_benchmarks
from sitegen.results.columns import RawTable
from sitegen.results.discover import parquet_source
from sitegen.results.secrets import SECRET_NAME, is_harmless_pair, is_plain
from sitegen.results.source import Source
from sitegen.support.progress import silent

Trial = Callable[[Sequence[Path], Config], Sequence[Source]]

_MOST = 3  # places to look at in a file, kinds of records to show, and proposals to try
_MOST_COLUMNS, _LONGEST_CELL, _LONGEST_SAMPLE = 20, 300, 40
_BAD_VERDICT = "a verdict"  # in the refusal of cells that a column of verdicts should not hold
_NO_VERDICTS = (
    "No columns were found that name the items and grade them. If they are not graded, do that first."
)
_WRITE_A_READER = f"If the results have to be pieced together, write a reader for --reader: see {PROTOCOL}."


def taught(error: SitegenError, paths: Sequence[Path], job: Job, trial: Trial) -> SitegenError:
    """`error` with better advice, if there is any. No command is advised that `trial` has not run."""
    unknown, named = isinstance(error, NotResults), (error.file or "").partition(" (sheet ")[0]
    teachable = unknown or _BAD_VERDICT in error.cause
    files = {str(file): file for file in files_in(paths, job)} if teachable else {}
    if not (refused := files.get(named)):
        return error
    found: dict[str, list[pl.DataFrame]] = defaultdict(list)
    for file in (file for file in files.values() if file.suffix == refused.suffix):
        for place, records in _records(file, job):
            found[place].append(records)
    places = sorted(found, key=lambda place: -sum(map(len, found[place])))
    joined = ((place, pl.concat(found[place], how="diagonal")) for place in places[: 2 * _MOST])
    ideas = ((place, *idea) for place, records in joined for idea in proposals(records))
    ideas = (idea for idea in ideas if unknown or "passed" in idea[1].compute)
    for place, proposal, records in islice(ideas, _MOST):
        inputs = list(dict.fromkeys(files[path].root for path in records[PATH].unique(maintain_order=True)))
        added = _options(place, proposal, job)
        # On a command line, the author's options stay beside these.
        every = added | {name: getattr(job.settings, name) | added[name] for name in ("columns", "compute")}
        if refused.root in inputs and (gives := _tried(inputs, every, len(records), job, trial)):
            cause = "keeps its records where sitegen does not look by itself." if place else error.cause
            cause = f"{cause}\n{_shown(place, records, job)}"
            fix = f"{'' if unknown else error.fix} If {proposal.premise}, this reads {gives}:".lstrip()
            if set(inputs) == set(paths):
                return SitegenError(cause, fix=fix, file=error.file, options=_words(added))
            command = as_command(["sitegen", "import", *map(str, inputs), *_words(every | {"rows": place})])
            return SitegenError(cause, fix=f"{fix}\n  {command}", file=error.file)
    if not (unknown and "--column" in error.fix):  # any other advice is about something else
        return error
    return _without_command(error, {place: found[place] for place in places}, job)


def _without_command(error: SitegenError, found: dict[str, list[pl.DataFrame]], job: Job) -> SitegenError:
    alike = defaultdict(list)
    for place, of_files in found.items():
        for records in of_files:
            alike[place, records.columns[0]].append(records)
    kinds = [(place, pl.concat(parts, how="diagonal")) for (place, _), parts in alike.items()]
    graded = [kind for kind in kinds if may_be_graded(kind[1])]
    if not graded:
        fix = _NO_VERDICTS if kinds else error.fix.partition(" Choose with")[0]
    elif place := graded[0][0]:
        fix = f"Give {as_command(['--rows', place])}, and name the columns with --column OURS=THEIRS."
    else:
        fix = error.fix
    shown = [_shown(*kind, job) for kind in (graded or kinds)[:_MOST]]
    return SitegenError("\n".join([error.cause, *shown]), fix=f"{fix} {_WRITE_A_READER}", file=error.file)


def _records(file: File, job: Job) -> Iterator[tuple[str, pl.DataFrame]]:
    """By the value of --rows that gives them: what that would read, with the author's options applied."""
    start = look_into(file)[0]
    held = [] if start is None else find_records(file)
    fields = held[0].columns.values() if held and held[0].count == 1 else ()
    marks = len(fields) > _MOST and all(type(cell) is bool for cell in fields)
    for place in ["*"] if marks else [found.path for found in held[:_MOST]] or [""]:
        around = (found for found in held if found.path != place and place.startswith(found.path))
        outer = [sql_name(name) for found in around for name in found.columns if MODEL_NAME.search(name)]
        # A computed id spares a table the need for one, and brings in the outer fields that it names.
        compute = {**job.settings.compute, "item_id": f"CONCAT({', '.join(['file', *outer])})"}
        reading = job.with_settings(rows=place or None, compute=compute)
        with suppress(SitegenError, pl.exceptions.PolarsError):
            stored = file.is_parquet and RawTable(str(file), parquet_source(file.path, file.root).scan())
            for table in [stored] if stored else tables_in(file, start, reading)[0]:
                if len(records := _as_text(table, file, job)):
                    yield place, records


def _as_text(table: RawTable, file: File, job: Job) -> pl.DataFrame:
    add_computed(layout := Layout(table, job, [file.path]))
    table = layout.table
    asked = {find(theirs, table.columns): ours for ours, theirs in job.asked.items()}
    columns = {asked.get(name, name): table.text(name).str.head(_LONGEST_CELL) for name in table.columns}
    supplied = file.places | {PATH: str(file)}
    absent = {name: pl.lit(value) for name, value in supplied.items() if name not in columns}
    return table.cells.select(**columns).with_columns(**absent).collect()


def _options(place: str, proposal: Proposal, job: Job) -> dict[str, Any]:
    """As the Python API takes them."""
    left_out = ["model"] if job.settings.model else []
    return {
        "rows": place if place and place != job.settings.rows else None,
        "columns": {k: v for k, v in proposal.columns.items() if k not in left_out},
        "compute": {k: v for k, v in proposal.compute.items() if k not in left_out},
        "prefix_ids": proposal.prefix_ids or None,
        "pass_threshold": proposal.pass_threshold if job.threshold == 1 else None,
    }


def _words(options: dict[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = "--column" if name == "columns" else f"--{name.replace('_', '-')}"
        if isinstance(value, dict):
            words += [word for ours, theirs in value.items() for word in (flag, f"{ours}={theirs}")]
        elif value:
            words += [flag] if value is True else [flag, f"{value:g}" if isinstance(value, float) else value]
    return words


def _tried(inputs: Sequence[Path], options: dict[str, Any], count: int, job: Job, trial: Trial) -> str:
    """What the options give, if that is at least `count` attempts."""
    with suppress(SitegenError):
        config = with_options(job.config, options)
        parts = read_benchmarks(trial(inputs, config), config, silent).benchmarks.values()
        if sum(len(part.verdicts) for part in parts) >= count:
            models = sorted({model for part in parts for model in part.models})
            return f"{counted(sum(len(part.items) for part in parts), 'item')} of {listed(models, 4)}"
    return ""


def _shown(place: str, records: pl.DataFrame, job: Job) -> str:
    """Without samples of private text, since a build's log may be public."""
    paths = records[PATH].unique(maintain_order=True)
    names = [name for name in records.columns if name not in (PATH, *PLACES) and records[name].count()]
    where = f" under {quoted(place)}" if place else ""
    lines = [f"Found {counted(len(records), 'record')}{where} in {listed(paths, 1, str)}, with the columns:"]
    for name in names[:_MOST_COLUMNS]:
        sample = "" if job.has_private_text else _sample(name, records[name].drop_nulls()[0])
        lines.append(f"  {quoted(name, _LONGEST_SAMPLE):<24} {sample}".rstrip())
    return "\n".join(lines + [f"  and {len(names) - _MOST_COLUMNS:,} more"] * (len(names) > _MOST_COLUMNS))


def _sample(name: str, cell: str) -> str:
    """Only plain words, as anything else may be a secret."""
    parts = re.sub(r"^key\d$", "place", re.sub(r"(?<=[a-z])(?=[A-Z])|[^\w.]", "_", name).lower()).split(".")
    hidden = any(SECRET_NAME.search(p) or not is_harmless_pair(f"{p}=0") or "env" in p for p in parts)
    words = re.findall(r"[\w+-]+", cell[: 2 * _LONGEST_SAMPLE])
    plain = all(map(is_plain, words)) and not re.search(r"://|@|(?i:key|token|secret|passw|bearer)", cell)
    return quoted(cell, _LONGEST_SAMPLE) if plain and not hidden else "(not shown)"
