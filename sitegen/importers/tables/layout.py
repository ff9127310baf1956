"""Which of a table's columns is which: by the author's word, else by usual names whose values fit."""

import re
from dataclasses import dataclass, field

import polars as pl

from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers.job import Job
from sitegen.importers.tables.contents import counts, groups_items, partly_verdicts, readable_share
from sitegen.importers.tables.names import (
    QUESTION_NAMES,
    asked_columns,
    candidates,
    find,
    fold,
    is_remark,
    meaning,
)
from sitegen.importers.tables.raw import missing_columns
from sitegen.importers.tables.tallies import as_attempts, find_tally
from sitegen.results import cells
from sitegen.results.columns import RawTable
from sitegen.results.metadata import Choice
from sitegen.results.schema import COLUMNS

_ABOUT_THE_ITEM = (
    "item_id",
    "family",
    "level",
    "prompt",
    "expected",
    "trap_answer",
    "human_minutes",
    "attempt",
    "phase",
)
_PER_MODEL = ("passed", "score", "passed_lenient", "response", "answer", "finish_reason", "cost", "tokens")
_GRADES = ("passed", "score")
_GAP = r"[_ .:(\[（-]+"
_ABOUT_ONE_MODEL = {"model", "passed", "score", "response"}  # so a table with one of these is not wide
# A name can have several words, as "Agent + Model 3.5 Large" does.
_SENTENCE = r"(?i)(\S+\s+){9}\S|\byou\s|[.!。！]\s*$"
_FEW_ITEMS = 10
_MOST_LOOKED_AT = 20  # columns, for a hint: each takes a pass over the table
_MOSTLY = 0.5  # a column with a few unreadable cells is still that column, and those cells are errors


@dataclass
class Layout:
    table: RawTable  # with a row for each attempt, if it came as counts
    shared: dict[str, str] = field(default_factory=dict)  # ours -> theirs
    by_model: dict[str, dict[str, str]] = field(default_factory=dict)  # in a wide table
    unused: list[str] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    vague_answer: bool = False  # its `answer` may be the key, which `settle_answers` decides


def lay_out(table: RawTable, job: Job) -> Layout:
    choices = []
    if tally := find_tally(table, job):
        table, choice = as_attempts(table, *tally, job)
        choices.append(choice)
    names = table.columns
    shared, left_out, wide_names = _asked(table, job)
    for ours in COLUMNS:
        own = [name for name in names if fold(name) == fold(ours) and name not in shared.values()]
        if ours not in shared and ours not in left_out and own:
            if len(own) > 1:
                cause = f"has {listed(own)}, and either could be {ours}."
                raise SitegenError(cause, fix=f"Choose one with --column {ours}=NAME.", file=table.name)
            shared[ours] = own[0]
    # The benchmark is no family, unless ids are to be prefixed: those need one.
    splitting = job.split_by and not job.settings.prefix_ids and find(job.split_by, names)
    reserved = [*wide_names, splitting] if splitting else wide_names
    for ours in COLUMNS:
        if ours not in shared and ours not in left_out and (theirs := _guess(table, ours, shared, reserved)):
            shared[ours] = theirs
    if "prompt" not in {*shared, *left_out} and meaning(shared.get("item_id", ""), ["prompt"]):
        shared["prompt"] = shared["item_id"]
    _settle_verdict(table, shared)
    stated = "answer" in job.settings.columns or "expected" in {*shared, *left_out}
    vague_answer = not stated and fold(shared.get("answer", "")) in ("answer", "答案")
    if vague_answer and not {*_GRADES} & shared.keys():  # in a wide table it belongs to no model
        shared["expected"] = shared.pop("answer")

    layout = Layout(table, shared)
    if "item_id" in shared and (wide_names or not _ABOUT_ONE_MODEL & shared.keys()):
        layout = _wide(table, shared, wide_names, job) or layout
    if "item_id" not in shared or not (layout.by_model or {"passed", "score"} & shared.keys()):
        has = shared.keys() | ({"passed"} if "score" in shared else set())
        absent = [ours for ours in ("model", "item_id", "passed") if ours not in has]
        remark = _of_verdicts(table, shared, long=absent == ["passed"]) if "item_id" in shared else ""
        raise missing_columns(absent, names, table.name, near=len(absent) == 1, remark=remark)
    used = {name for columns in (layout.shared, *layout.by_model.values()) for name in columns.values()}
    layout.unused = [name for name in names if name not in used]
    layout.choices, layout.vague_answer = choices, vague_answer and "answer" in layout.shared
    return layout


def _of_verdicts(table: RawTable, shared: dict[str, str], *, long: bool) -> str:
    """Why the columns that look like verdicts were passed over, and which others would do."""
    free = [name for name in table.columns if name not in shared.values()]
    said, near = [], [name for name in free[:_MOST_LOOKED_AT] if partly_verdicts(counts(table, name))]
    for name in dict.fromkeys((*candidates("passed", free), *candidates("score", free), *near[:3])):
        found = counts(table, name)
        odd = sorted(cell for cell in found if readable_share({cell: 1}, cells.score) == 0)
        if odd:
            said.append(f"{quoted(name)} holds {listed(odd, 3)}, and a verdict is such as 1 or 0.")
    looked_at = free[:_MOST_LOOKED_AT] if long else []
    if fit := [name for name in looked_at if readable_share(counts(table, name), cells.verdict) == 1]:
        said.append(f"The cells of {listed(fit)} could be verdicts, if 1 or true means a pass there.")
    return " ".join(said)


def _asked(table: RawTable, job: Job) -> tuple[dict[str, str], set[str], list[str]]:
    """The mapped columns, ours that are to stay empty, and a wide table's models if they were listed."""
    names, shared, left_out, wide_names = table.columns, {}, set(), []
    for ours, (flag, wanted) in asked_columns(job.settings).items():
        if not wanted:
            left_out.add(ours)
            continue
        theirs = find(wanted, names)
        several = [_of_model(part, names) for part in wanted.split(",")] if ours == "model" else [[]]
        if theirs:
            shared[ours] = theirs
        elif all(several):
            wide_names = [name for own in several for name in own]
        job.looked_for(flag, wanted, names, found=bool(theirs) or all(several))
    if "score" in shared and "passed" not in shared:
        left_out.add("passed")
    return shared, left_out, wide_names


def _of_model(wanted: str, names: list[str]) -> list[str]:
    """A wide table's model is listed by its column, or by its name: `alpha` for `alpha_correct`."""
    if name := find(wanted, names):
        return [name]
    parts = {name: _split(name) for name in names}
    return [name for name, (model, ours) in parts.items() if fold(model) == fold(wanted) and ours in _GRADES]


def _guess(table: RawTable, ours: str, shared: dict[str, str], reserved: list[str]) -> str | None:
    taken = {name for name in shared.values() if not (ours == "prompt" and fold(name) in QUESTION_NAMES)}
    options = candidates(ours, (name for name in table.columns if name not in taken and name not in reserved))
    if ours == "item_id" and len(options) > 1 and "model" in shared:
        options.sort(key=lambda name: _numbers_rows(table, name, shared["model"]))
    if ours == "family" and "item_id" in shared:
        options = [name for name in options if _could_be_family(table, name, shared)]
    options = [name for name in options if not _means_otherwise(table, name, shared)]
    if COLUMNS[ours] == pl.String or ours == "highlight":
        return next(iter(options), None)
    # Nothing hangs on an optional column, so it is taken only if all of it fits.
    needed = ours == "passed" or (ours == "score" and "passed" not in shared)
    for name in options:
        share = readable_share(counts(table, name), cells.READERS["score" if needed else ours])
        if share is not None and (share > _MOSTLY if needed else share == 1):
            return name
    return None


def _means_otherwise(table: RawTable, name: str, shared: dict[str, str]) -> bool:
    """`system` is as often a system prompt as a model, and `label` as often a grade as the key."""
    if fold(name) == "system":
        return bool(table.cells.select(table.text(name).str.contains(_SENTENCE).any()).collect().item())
    if fold(name) == "label" and "item_id" in shared:
        item = [table.text(shared[ours]).alias(ours) for ours in ("item_id", "family") if ours in shared]
        values = table.cells.group_by(item).agg(values=table.text(name).drop_nulls().n_unique())
        varies = values.select(pl.col("values").max() > 1).collect().item()
        return bool(varies) and readable_share(counts(table, name), cells.verdict) == 1
    return False


def _numbers_rows(table: RawTable, name: str, model: str) -> bool:
    """An `id` that no two models share counts rows, not items."""
    ids, models = table.text(name), table.text(model)
    return bool(table.cells.select((ids.n_unique() == pl.len()) & (models.n_unique() > 1)).collect().item())


def _could_be_family(table: RawTable, name: str, shared: dict[str, str]) -> bool:
    """Ids may restart in each family. What varies only from model to model describes the attempt."""
    model = table.text(shared["model"]) if "model" in shared else pl.lit("")
    every = table.cells.select(
        family=table.text(name).str.slice(0, 200), item=table.text(shared["item_id"]), model=model
    )
    rows = every.drop_nulls().unique().collect()
    pairs = rows.drop("model").unique()
    torn, restarts = pairs["item"].is_duplicated().any(), rows.drop("family").is_duplicated().any()
    if torn and not restarts and pairs.height < rows.height:  # with no pair in common, they may still restart
        return False
    return pairs.height < _FEW_ITEMS or groups_items(pairs["family"])


def _holds_scores(counted: dict[str, int]) -> bool:
    return (readable_share(counted, cells.score) or 0) > (readable_share(counted, cells.verdict) or 0)


def _settle_verdict(table: RawTable, shared: dict[str, str]) -> None:
    """Under any name but ours, a column of verdicts that holds other numbers is a score."""
    theirs = shared.get("passed")
    if theirs and fold(theirs) != "passed" and _holds_scores(counts(table, theirs)):
        shared["score"] = shared.pop("passed")


def _wide(table: RawTable, shared: dict[str, str], listed_names: list[str], job: Job) -> Layout | None:
    shared = {ours: theirs for ours, theirs in shared.items() if ours in _ABOUT_THE_ITEM}
    by_model: dict[str, dict[str, str]] = {}
    others = [name for name in table.columns if name not in (*shared.values(), *listed_names)]
    graded = [model for model, ours in map(_split, others) if ours in _GRADES]
    for name in (*listed_names, *others):
        model, ours = _split(name)
        if name not in listed_names:
            if meaning(name, COLUMNS) or is_remark(name) or (listed_names and ours in (None, *_GRADES)):
                continue
            # Beside `alpha_correct`, `alpha_time` says something of alpha, and is no other model.
            if not ours and name not in graded and _extends(name, graded):
                continue
        if ours in (None, *_GRADES):
            counted = counts(table, name)
            if not (name in listed_names or _grades(counted, job.threshold, named=ours is not None)):
                continue
            ours = "score" if _holds_scores(counted) or ours == "score" else "passed"
        by_model.setdefault(model, {}).setdefault(str(ours), name)
    by_model = {model: own for model, own in by_model.items() if {"passed", "score"} & own.keys()}
    if not listed_names:
        keys = [
            table.text(shared[ours]).alias(ours)
            for ours in ("item_id", "family", "attempt", "phase")
            if ours in shared
        ]
        named_rows = table.cells.select(keys).drop_nulls("item_id")
        # Repeated ids mean a long table whose model column has an unusual name.
        if len(by_model) < 2 or named_rows.collect().is_duplicated().any():
            return None
    return Layout(table, shared, by_model)


def _extends(name: str, models: list[str]) -> bool:
    return any(name[: gap.start()] in models for gap in re.finditer(_GAP, name))


def _split(name: str) -> tuple[str, str | None]:
    """`alpha_response` and `alpha (response)` are the response of alpha."""
    for gap in re.finditer(_GAP, name):
        rest = name[gap.end() :]
        if gap.start() and (ours := meaning(rest, _PER_MODEL) or meaning(rest.rstrip(")]）"), _PER_MODEL)):
            return name[: gap.start()], ours
    return name, None


def _grades(counted: dict[str, int], threshold: float, *, named: bool) -> bool:
    """Numbers beyond 1 are years or lengths, unless the name or a threshold says that they are scores."""

    def grade(cell: str) -> float | None:
        found = cells.score(cell)
        if found is not None and threshold <= 1 and not named and not 0 <= found <= 1:
            raise ValueError(cell)
        return found

    return (readable_share(counted, grade) or 0) > _MOSTLY
