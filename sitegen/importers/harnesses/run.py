"""Collecting what a reader yields into runs. Readers never see this."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import polars as pl

from sitegen.errors import SitegenError, quoted
from sitegen.importers import conversation
from sitegen.importers.files.limits import MAX_CELL, too_long
from sitegen.importers.harnesses.metrics import LENIENT_SCORE, ChosenMetrics
from sitegen.importers.harnesses.placing import FIELD_FAMILY, ItemFields
from sitegen.importers.harnesses.reading import mismatch, opened
from sitegen.importers.harnesses.settings import answer_settings, harmless_settings
from sitegen.importers.job import TASK, Job
from sitegen.importers.spool import Spool
from sitegen.importers.values import Record, field, fingerprint, label, score, verdict
from sitegen.results.cells import READERS
from sitegen.results.error_text import ENDED_IN_ERROR, ENDED_IN_GRADER
from sitegen.results.grading import Metric, lower_is_better
from sitegen.results.metadata import Choice, FileFacts
from sitegen.results.schema import CACHED, COLUMNS

_STACK_TRACE = re.compile(r"Traceback \(most recent call last\)|^\s+at .+:\d+:\d+\)?$", re.MULTILINE)
_TYPES = COLUMNS | {LENIENT_SCORE: pl.Float64(), CACHED: pl.Boolean()}
_READ = READERS | {LENIENT_SCORE: score, CACHED: verdict, "trial": fingerprint}
_ALWAYS = ("model", "item_id", "phase", "passed", "score", "family", "level", "prompt", "expected")
# The reason of an unfinished attempt is an error's text, which can hold keys and paths.
_UNGRADED = dict.fromkeys(("passed", "passed_lenient", "score", LENIENT_SCORE, "reason"))


class Entrant(NamedTuple):
    """Who made an attempt, as the reader says it."""

    model: str
    agent: str
    variant: str
    suffix: str
    settings: dict[str, str]


def tell(notice: Record, job: Job) -> None:
    job.note(notice["about"], notice.get("warning") or notice["note"], warning="warning" in notice)


class Run:
    """The rows of a task have it for their family, unless their fields name a better one.

    Their ids are the task, a mark and the harness's id. Each harness has a mark of its own, because
    two of them number one data set differently.
    """

    def __init__(self, job: Job, harness: str, stated: Record) -> None:
        self.job, self.harness, self.stated = job, harness, stated
        self.file = opened(stated["files"][0])
        self.task: str = stated.get("task", "")
        self.rows = 0
        self.entrants: dict[str, Entrant] = {}  # by what the rows have for a model, until they are named
        self.competitors: dict[str, tuple[str, Mapping[str, str]]] = {}  # a model and settings, by handle
        self.names: dict[str, str] = {}  # the same, as they are published once all runs are known
        self.trials: dict[str, list[str]] = {}  # as in FileFacts; whole runs that have them are pooled
        self.questions: dict[str, tuple[int, int]] = {}  # by item, hashes of its question and its detail
        self.renumbered = bool(stated.get("renumbered"))  # its items do not have the harness's ids
        self.refusal: SitegenError | None = None  # why its scores are no verdicts
        self.metrics: dict[str, Metric] = {}  # of score and LENIENT_SCORE, where a threshold grades them
        self.metric_guessed = False  # another would grade otherwise, and the author was warned
        self.choices: list[Choice] = []  # how it was graded, where `metrics` does not say
        self.fields = ItemFields(job, self.file, guess_family=bool(stated.get("family_in_fields")))
        self._chosen = ChosenMetrics(stated["metrics"], job) if stated.get("metrics") else None
        self._spool = Spool(job.scratch_path(), _TYPES)
        self._spool.columns += [*_ALWAYS, LENIENT_SCORE, FIELD_FAMILY]
        self._handles: dict[str, str] = {}
        self._recorded: set[object] = set()
        self._copies, self._lenient_rule = 0, ""

    @property
    def subject(self) -> str:
        """What a notice is about."""
        return self.task or str(self.file)

    @property
    def prefix(self) -> str:
        return self.task and self.task + str(self.stated.get("mark", "/"))

    def add(self, attempt: Record) -> None:
        if "metrics" in attempt and not self._chosen:
            self._chosen = ChosenMetrics({name: {} for name in attempt["metrics"]}, self.job)
        # The harness's own figure counts copies, so they are graded first.
        rows = self._chosen.rows(attempt) if self._chosen and "metrics" in attempt else [attempt]
        if not rows:
            return
        if (record := attempt.get("record")) is not None:
            if record in self._recorded:
                self._copies += 1
                return
            self._recorded.add(record)
        if (item := label(attempt["item_id"])) is None:
            raise KeyError("an item's id")
        if attempt.get("question") is not None and item not in self.questions:
            self.questions[item] = hash(repr(attempt["question"])), hash(repr(attempt.get("detail")))
        place = {"model": self._handle(attempt), "item_id": item}
        place |= self.fields.of(attempt.get("fields"), item)
        names = self.job.pictures.names(attempt.get("image"), self.file.path)
        names = names or self.job.pictures.in_messages(attempt.get("messages"), self.file.path)
        for cells in rows:
            cells = cells | conversation.texts(cells) | {"image": names or None}
            if why := cells.get("unfinished"):
                cells |= _UNGRADED | {"finish_reason": why}
                if re.search(ENDED_IN_ERROR, str(why)) and not re.search(ENDED_IN_GRADER, str(why)):
                    cells["messages"] = None  # any turn may have the error's text
            row: Record = {k: _READ[k](cell) for k, cell in cells.items() if cell is not None and k in _READ}
            if _STACK_TRACE.search(row.get("reason") or ""):
                del row["reason"]
            self._write({"phase": "main"} | row | place)

    def _handle(self, attempt: Record) -> str:
        """An attempt's model and settings, or else its run's."""
        model, agent, variant, suffix, settings = stated = [
            attempt[key] if key in attempt else self.stated.get(key) for key in Entrant._fields
        ]
        key = repr(stated if "settings" in attempt else stated[:-1])
        if key not in self._handles:
            if (name := label(model)) is None:
                raise KeyError("a model's name")
            self._handles[key] = handle = str(len(self._handles))
            tables = settings if isinstance(settings, list) else [settings]
            if self.job.settings.model:  # the author says which model these jobs ran
                tables = [table for table in tables if not field(table, "job_id")]
            self.entrants[handle] = Entrant(
                name, agent or "", variant or "", suffix or "", answer_settings(*tables)
            )
        return self._handles[key]

    def _write(self, row: Record) -> None:
        lengths = [len(cell) for cell in row.values() if type(cell) is str]
        if max(lengths) > MAX_CELL:
            raise too_long(f"a text of item {quoted(row['item_id'])}", MAX_CELL, self.file)
        columns = self._spool.columns
        columns += sorted(row.keys() - columns)
        self._spool.add(list(map(row.get, columns)), sum(lengths))
        self.rows += 1

    def close(self) -> None:
        """Until now the reader may have added to what it stated."""
        self.origins = [opened(file) for file in self.stated["files"] if file]
        self.time: str | None = self.stated.get("time")  # a run without one is never taken for a repeat
        if not (self.rows or self._chosen):
            return
        self.fields.report()
        if self._copies:
            self.job.note(self.file, f"{self._copies:,} records repeat an item of the run, and are left out.")
        self._spool.flush()
        self.table = self._spool.scan()
        if self._chosen:
            self._take_metrics(self._chosen)
            return
        passed, scored = self.table.select(pl.col("passed", "score").mean()).collect().row(0)
        if passed is None and scored is not None:
            self.metrics["score"] = Metric("score")
        mean = scored if passed is None else passed
        if differs := mismatch(self.harness, "the mean", mean, self.stated.get("headline")):
            self.job.warn(self.file, differs)

    def _take_metrics(self, chosen: ChosenMetrics) -> None:
        facts = chosen.offered[chosen.strict]
        for column, name in (("score", chosen.strict), (LENIENT_SCORE, chosen.lenient)):
            if name and not (offer := chosen.offered[name]).get("verdicts"):
                falling = bool(offer.get("falling", lower_is_better(name)))
                self.metrics[column] = Metric(str(offer.get("label") or name), falling)
        if facts.get("verdicts") and facts.get("label"):
            self.choices.append(Choice("metric", facts["label"]))
        if chosen.lenient:
            rule = chosen.offered[chosen.lenient].get("rule") or f"{self.harness}'s {chosen.lenient}"
            self._lenient_rule = f"An answer passes leniently if it passes {rule}."
        if refusal := facts.get("refusal") or (not chosen.confirmed and facts.get("unconfirmed")):
            self.refusal = SitegenError(refusal[0], fix=refusal[1], file=self.file)
            return
        if facts.get("doubt") and not chosen.confirmed:
            self.metric_guessed = True
            self.job.warn(self.subject, facts["doubt"])
        for notice in chosen.notices(self.harness, self.subject, self.file):
            tell(notice, self.job)
        self.revise(**{name: pl.lit(None, _TYPES[name]) for name in facts.get("blank", ())})
        self.revise(**{name: pl.col(name).fill_null(cell) for name, cell in facts.get("fill", {}).items()})

    def take_names(self, task: str, competitors: Mapping[str, tuple[str, Mapping[str, str]]]) -> None:
        """`competitors` has a model and its settings for each of `entrants`."""
        self.task = task
        self.job = self.job.for_benchmark(task or self.harness) if self.job.split_by == TASK else self.job
        self.questions = {self.prefix + item: hashes for item, hashes in self.questions.items()}
        handles = {key: f"{model}\n{fingerprint(settings)}" for key, (model, settings) in competitors.items()}
        self.competitors = {handles[key]: competitor for key, competitor in competitors.items()}
        self.revise(
            model=pl.col("model").replace(handles),
            item_id=pl.lit(self.prefix) + pl.col("item_id"),
            family=pl.col("family").fill_null(pl.lit(label(task), pl.String)),
        )
        if "cost" in self._spool.columns:  # a harness that does not know a model's price writes 0
            paid = self.table.filter(pl.col("cost") != 0).select("model").unique().collect()["model"]
            self.revise(cost=pl.when(pl.col("model").is_in(paid.to_list())).then("cost"))

    def table_for_many_queries(self) -> pl.LazyFrame:
        """A small one is read once, as opening its file is most of the work of each query."""
        return self.table.collect().lazy() if self._spool.is_small else self.table

    def revise(self, **columns: pl.Expr) -> None:
        if columns:
            self.table = self.table.with_columns(**columns)

    def renumber(self, ids: Mapping[str, str]) -> None:
        self.revise(item_id=pl.col("item_id").replace(ids))
        self.renumbered = True

    def facts(self) -> FileFacts:
        competitors: dict[str, dict[str, Any]] = {}
        for handle, name in self.names.items():
            model, settings = self.competitors[handle]
            competitors.setdefault(model, {})[name] = dict(settings)
        shown = harmless_settings(*self.stated.get("shown_settings", ()))
        replay = {"seed": shown.get("seed")} | self.stated.get("replay", {})
        return FileFacts(
            source=self.harness,
            task=self.task,
            renumbered=self.renumbered or None,
            replay={name: str(value) for name, value in replay.items() if value is not None} or None,
            lenient_rule=self._lenient_rule,
            choices=tuple(self.choices),
            run_settings=dict.fromkeys(sorted(self.names.values()), shown) if shown else {},
            competitors=None if self.job.reruns else competitors,
            trials=self.trials or None,
        )


def by_task(runs: Iterable[Run]) -> list[list[Run]]:
    """The runs that share their items."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.harness, run.task].append(run)
    return list(groups.values())
