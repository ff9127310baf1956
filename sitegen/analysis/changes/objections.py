"""What a submission does to one benchmark's runs, and what speaks against it. Rows are `fingerprints`."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from sitegen.analysis.editions.stored import EditionErratum
from sitegen.analysis.report import Report
from sitegen.results.fingerprints import ASKED, CELL
from sitegen.results.schema import MAIN, TEXT_COLUMNS

_MOST_MISSING, _MOST_UNFINISHED, _NEARLY_ALL = 1, 5, 90  # in percent
_FEWEST_LONG = 5
_ERRORS, _SLIPS = 3, 2  # chance allows so many standard errors, and so many suspect passes besides


@dataclass(frozen=True)
class Remark:
    """An objection, or a check that could not run. Its `kind` has a sentence in the catalogues."""

    kind: str
    benchmark: str = ""
    model: str | None = None
    items: tuple[str, ...] = ()
    names: tuple[str, ...] = ()  # of other models, or of settings
    count: int = 0
    of: int = 0
    waivable: bool = False  # by the maintainer


@dataclass
class Scrutiny:
    """`runs` says which are new, replaced, changed, extended or renamed. Renamed ones are in `pairs` too."""

    benchmark: str
    old: pl.DataFrame
    new: pl.DataFrame
    runs: dict[str, str] = field(default_factory=dict)
    pairs: dict[str, str] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    objections: list[Remark] = field(default_factory=list)
    unchecked: list[Remark] = field(default_factory=list)

    def sort_runs(self, replaces: Collection[str], amended: Collection[EditionErratum]) -> None:
        """The `amended` errata came or went, and answer for the rows that they correct."""
        if ids := tuple(sorted({erratum.item_id for erratum in amended})):
            self._object(
                "errata", None, ids, names=sorted({e.model for e in amended if e.model}), waivable=True
            )
        covered = [(erratum.model, erratum.item_id) for erratum in amended if erratum.action != "uphold"]
        corrected = pl.DataFrame(covered, {"model": str, "item_id": str}, orient="row")
        was, now = _by_model(self.old), _by_model(self.new)
        for gone in sorted(was.keys() - now.keys()):
            same = [name for name in now if now[name] == was[gone] and name not in {*was, *self.runs}]
            if same:
                self.pairs[gone], self.runs[same[0]] = same[0], "renamed"
            else:
                self.removed.append(gone)
            if gone not in replaces:
                items = self.old.filter(model=gone)["item_id"]
                self._object("renamed" if same else "removed", gone, items, names=same[:1], waivable=True)
        self.old = self.old.with_columns(pl.col("model").replace(self.pairs))
        dropped = corrected.filter(pl.col("model").is_null())
        old, new = (
            rows.join(corrected, on=["model", "item_id"], how="anti").join(dropped, on="item_id", how="anti")
            for rows in (self.old, self.new)
        )
        changed, added = _changed_cells(old, new), _unmatched(new, old, "verdict").select(CELL).unique()
        if old.height and new.height and bool(old["response"].count()) != bool(new["response"].count()):
            self.unchecked.append(Remark("text", self.benchmark))
        named, known = {self.pairs.get(name, name) for name in replaces}, set(self.old["model"].unique())
        for model in sorted(now):
            if model not in known:
                self.runs[model] = "new"
            elif len(items := changed.filter(model=model)["item_id"]):
                self.runs[model] = "replaced" if model in named else "changed"
                if model not in named:
                    self._object("changed", model, items, waivable=True)
            elif added.filter(model=model).height:
                self.runs[model] = "extended"
        self._touched = pl.concat([changed, added])

    def examine(self, report: Report, required: pl.Series, min_attempts: int) -> None:
        """An existing run answers only for what the submission does to it."""
        suspects = pl.DataFrame(
            [(found.model, found.item_id) for found in report.suspect_passes],
            {"model": str, "item_id": str},
            orient="row",
        ).unique()
        kept = self.new.filter(~pl.col("model").is_in(list(self.runs)))
        known = pl.concat([self.old, kept], how="diagonal")
        for model, state in self.runs.items():
            rows, before = self.new.filter(model=model), self.old.filter(model=model)
            whole = state in ("new", "replaced")
            self._complete(model, rows, None if whole else before, required, min_attempts)
            fresh = rows if whole else rows.join(self._touched, on=CELL, how="semi")
            if fresh.height:
                self._tried_alike(model, fresh)
                self._same_questions(model, fresh, known)
                self._original(model, fresh.join(before, on=["item_id", "long"], how="anti"))
                self._graded_alike(model, fresh, suspects, kept if self.old.height else self.new)

    def _complete(
        self, model: str, rows: pl.DataFrame, before: pl.DataFrame | None, required: pl.Series, least: int
    ) -> None:
        def faults(rows: pl.DataFrame) -> Iterator[tuple[str, pl.Series, int, int]]:
            main = rows.filter(pl.col("item_id").is_in(required.implode()), phase=MAIN)
            missing = required.filter(~required.is_in(main["item_id"].implode()))
            yield "missing", missing, len(required), _MOST_MISSING
            yield "unfinished", main.filter(~pl.col("finished"))["item_id"], main.height, _MOST_UNFINISHED
            yield (
                "attempts",
                main.group_by("item_id").len().filter(pl.col("len") < least)["item_id"],
                least,
                0,
            )

        excused = {} if before is None else {kind: set(items) for kind, items, _, _ in faults(before)}
        for kind, items, of, percent in faults(rows):
            if 100 * len(items) > percent * of and set(items) - excused.get(kind, set()):
                self._object(kind, model, items, count=len(items), of=of)

    def _tried_alike(self, model: str, rows: pl.DataFrame) -> None:
        """Later attempts do as well as the first, unless they were made because it failed."""
        first = pl.col("passed").sort_by("attempt").first()
        by_item = rows.filter("finished", phase=MAIN).group_by("item_id")
        items = by_item.agg(pl.len(), first=first, gain=pl.col("passed").mean() - first)
        failed, passed = (items.filter(first=verdict)["len"].to_numpy() for verdict in (False, True))
        gain = items["gain"].to_numpy()
        more_often = len(failed) * len(passed) and failed.mean() > passed.mean()
        if more_often and gain.sum() > _ERRORS * math.sqrt(gain @ gain):
            self._object("retried", model, items.filter(pl.col("gain") > 0)["item_id"])

    def _same_questions(self, model: str, rows: pl.DataFrame, known: pl.DataFrame) -> None:
        differing, compared = [], set()
        for part in ASKED:
            theirs, ours = (side.select("item_id", part).drop_nulls().unique() for side in (known, rows))
            agreed = theirs.filter(pl.col("item_id").is_unique())
            ours = ours.join(agreed, on="item_id", how="semi")
            # Where most differ already, each model has its own template, or the key describes the attempt.
            if ours.height and 2 * agreed.height >= theirs["item_id"].n_unique():
                compared.add(part)
                differing += ours.join(agreed, on=ours.columns, how="anti")["item_id"].to_list()
        for part in sorted({"question", "key"} - compared):
            self.unchecked.append(Remark(part, self.benchmark, model))
        if differing:
            # The maintainer may correct a question for every run at once.
            everyone = self.new.filter(pl.col("item_id").is_in(differing))
            forms = everyone.group_by("item_id").agg(pl.col(ASKED).drop_nulls().n_unique()).drop("item_id")
            agree = bool(forms.to_numpy().max() <= 1) and self.runs[model] != "new"
            self._object("questions", model, differing, waivable=agree)

    def _original(self, model: str, rows: pl.DataFrame) -> None:
        """An error or a refusal recurs from item to item. A run that is gone may have a new name."""
        long = rows.filter("finished").select("item_id", "long").drop_nulls().unique()
        long = long.filter(pl.col("long").is_unique())
        if long.height < _FEWEST_LONG:
            self.unchecked.append(Remark("copy", self.benchmark, model))
            return
        others = [name for name in self.new["model"].unique() if name != model]
        theirs = pl.concat(side.select("model", "item_id", "long") for side in (self.old, self.new))
        found = theirs.filter(pl.col("model").is_in(others)).join(long, on=long.columns).unique()
        if others and not theirs.filter(pl.col("model").is_in(others))["long"].count():
            self.unchecked.append(Remark("copy", self.benchmark, model))
        if 100 * (count := found.n_unique(long.columns)) >= _NEARLY_ALL * long.height:
            sources = found.group_by("model").len().filter(2 * pl.col("len") >= pl.col("len").max())
            names = sources.sort("len", "model", descending=[True, False])["model"]
            self._object("copied", model, found["item_id"], names=names, count=count, of=long.height)

    def _graded_alike(
        self, model: str, rows: pl.DataFrame, suspects: pl.DataFrame, others: pl.DataFrame
    ) -> None:
        """Against the other run that has most. An item at which several have one tells of the grader."""
        answered = pl.coalesce("answer", "response").is_not_null()
        ours, theirs = (
            side.filter(answered, phase=MAIN).select("model", "item_id").unique()
            for side in (rows, others.filter(pl.col("model") != model))
        )
        keyed = self.new.drop_nulls("key").join(ours, on="item_id", how="semi")
        if not (keyed.height and theirs.height):
            self.unchecked.append(Remark("suspect", self.benchmark, model))
            return
        lone = suspects.join(pl.concat([ours, theirs]), on=ours.columns).filter(pl.col("item_id").is_unique())
        items = lone.filter(model=model)["item_id"]
        sizes = dict(theirs["model"].value_counts().rows())
        allowed = 0.0
        for other, count in lone.filter(pl.col("model") != model)["model"].value_counts().rows():
            scale = ours.height / sizes[other]
            allowed = max(allowed, count * scale + _ERRORS * math.sqrt(count * scale * (1 + scale)))
        if len(items) > allowed + _SLIPS:
            self._object("suspect", model, items, of=int(allowed) + _SLIPS)

    def _object(
        self,
        kind: str,
        model: str | None,
        items: Iterable[str],
        *,
        names: Iterable[str] = (),
        count: int = 0,
        of: int = 0,
        waivable: bool = False,
    ) -> None:
        ids = tuple(sorted(set(items)))
        self.objections.append(
            Remark(kind, self.benchmark, model, ids, tuple(names), count or len(ids), of, waivable)
        )


def _by_model(rows: pl.DataFrame) -> dict[str, int]:
    """One number for all of a run's verdicts."""
    content = pl.struct("item_id", "phase", "verdict").hash() // 2**32
    return dict(rows.group_by("model").agg(content.sum()).sort("model").rows())


def _unmatched(these: pl.DataFrame, those: pl.DataFrame, part: str) -> pl.DataFrame:
    """The cells in which `those` have a value of `these` less often."""
    ours, theirs = (side.group_by(*CELL, part).len() for side in (these.drop_nulls(part), those))
    both = ours.join(theirs, on=[*CELL, part], how="left")
    return both.filter(pl.col("len") > pl.col("len_right").fill_null(0)).select(CELL)


def _changed_cells(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Reruns and new items are additions. More main attempts at an item would outvote the stored ones."""
    outvoting = _unmatched(new, old, "verdict").filter(phase=MAIN).join(old, on=CELL, how="semi")
    cells = [_unmatched(old, new, "verdict"), outvoting]
    for part in TEXT_COLUMNS:
        if old[part].count() and new[part].count():
            # A row may leave it to another to state the question.
            stating = new if part in ("response", "answer", "messages") else new.drop_nulls(part)
            cells.append(_unmatched(old, new, part).join(stating, on=CELL, how="semi"))
    return pl.concat(cells).unique()
