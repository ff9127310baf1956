"""Which of a table's columns is which: by the author's word, else by usual names whose values fit."""

import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from sitegen.errors import listed
from sitegen.importers.job import Job
from sitegen.importers.tables.attempts import spread_attempts
from sitegen.importers.tables.computed import add_computed
from sitegen.importers.tables.contents import (
    counts,
    groups_items,
    holds_verdicts,
    partly_verdicts,
    readable_share,
)
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.names import (
    GRADES,
    KEY_OR_ANSWER,
    OF_AN_ITEM,
    QUESTION_NAMES,
    candidates,
    find,
    flag_of,
    fold,
    is_remark,
    meaning,
)
from sitegen.importers.tables.raw import missing_columns
from sitegen.results import cells
from sitegen.results.columns import RawTable
from sitegen.results.metadata import Choice
from sitegen.results.schema import COLUMNS
from sitegen.results.source import Source

_PER_MODEL = (*GRADES, "passed_lenient", "response", "answer", "finish_reason", "cost", "tokens")
_PER_ROW = ("item_id", "family", "attempt", "phase")
_PER_ITEM = (*_PER_ROW, *OF_AN_ITEM)
_GAP = r"[_ .:(\[（-]+"
# A name can have several words, as "Agent + Model 3.5 Large" does.
_SENTENCE = r"(?i)(\S+\s+){9}\S|\byou\s|[.!。！]\s*$"
_A_QUESTION = r"[?？]|.{25}"
_FEW_ITEMS = 10
_SLIPS = 0.05  # of the rows that repeat an item
_MOSTLY = 0.5  # a column with a few unreadable cells is still that column, and those cells are errors


def lay_out(table: RawTable, origins: Sequence[Path], job: Job, file: Source | None = None) -> Layout:
    """Raises NotResults unless the table has items and verdicts."""
    layout = Layout(table, job, origins, file)
    add_computed(layout)
    if table.name in job.read_by_rows:
        layout.choices.append(Choice("rows", str(job.settings.rows)))
    spread_attempts(layout)
    table, shared = layout.table, layout.shared
    open_columns, listed_models = _map_asked(layout)
    for ours in open_columns:
        if len(named := layout.unused_named([fold(ours)])) > 1:
            cause = f"has {listed(named)}, and either could be {ours}."
            raise layout.refusal(cause, f"Choose one with --column {ours}=NAME.")
        if named:
            shared[ours] = named[0]
    # The benchmark is no family, unless ids are to be prefixed: those need one.
    reserved = [*listed_models, "" if job.settings.prefix_ids else find(job.split_by, table.columns)]
    free = [name for name in layout.unused if name not in reserved]
    for ours in open_columns:
        if ours not in shared and (theirs := first_fit(layout, ours, candidates(ours, free))):
            shared[ours] = theirs
    if "item_id" not in shared and "prompt" in shared and _prompts_name_items(layout):
        shared["item_id"] = shared["prompt"]
    if "prompt" in open_columns and meaning(shared.get("item_id", ""), ["prompt"]):
        shared.setdefault("prompt", shared["item_id"])
    # Under any name but ours, a column of verdicts that holds other numbers is a score.
    if fold(shared.get("passed", "passed")) != "passed" and _holds_scores(counts(table, shared["passed"])):
        shared["score"] = shared.pop("passed")

    if "item_id" in shared and (listed_models or not {"model", "response", *GRADES} & shared.keys()):
        _map_models(layout, listed_models)
    if "item_id" not in shared or not (layout.by_model or {*GRADES} & shared.keys()):
        found = {"passed" if ours == "score" else ours for ours in shared}
        raise missing_columns(found, table.columns, table.name, near=True)
    return layout


def _map_asked(layout: Layout) -> tuple[list[str], list[str]]:
    """Returns our columns that the author left open, and a wide table's models if they are listed."""
    names, job, listed_models = layout.table.columns, layout.job, list[str]()
    for ours, wanted in job.asked.items():
        several = [_of_model(part, names) for part in wanted.split(",")] if ours == "model" else [[]]
        if wanted and all(several) and not find(wanted, names):
            listed_models = [name for columns in several for name in columns]
            job.looked_for("--column", wanted, names, found=True)
        else:
            take_asked(layout, ours)
    closed = {*layout.shared, *(ours for ours, wanted in job.asked.items() if not wanted)}
    closed |= {"passed"} if "score" in layout.shared else set()
    return [ours for ours in COLUMNS if ours not in closed], listed_models


def take_asked(layout: Layout, ours: str) -> None:
    names, job = layout.table.columns, layout.job
    if wanted := job.asked.get(ours):
        if theirs := find(wanted, names):
            layout.shared[ours] = theirs
        job.looked_for(flag_of(ours, job.settings), wanted, names, found=bool(theirs))


def first_fit(layout: Layout, ours: str, options: list[str]) -> str | None:
    table, shared = layout.table, layout.shared
    taken = {name for name in shared.values() if not (ours == "prompt" and fold(name) in QUESTION_NAMES)}
    if ours not in ("model", "item_id", *GRADES):  # the author has said that these are columns of their own
        taken |= set(layout.job.config.publish_columns)
    options = [name for name in options if name not in taken]
    if ours == "item_id" and len(options) > 1:  # an `id` that no two models share counts rows
        several = layout.text("model").n_unique() > 1
        options.sort(key=lambda name: table.holds(several & (table.text(name).n_unique() == pl.len())))
    return next((name for name in options if _fits(layout, ours, name)), None)


def _fits(layout: Layout, ours: str, name: str) -> bool:
    table, cell = layout.table, layout.table.text(name)
    if ours == "family" and "item_id" in layout.shared:
        rows = table.cells.select(layout.text("model"), layout.text("item_id"), family=cell)
        return not table.holds(cell.n_unique() > 1) or could_be_family(rows)
    if fold(name) == "system":  # as often a system prompt as a model
        return not table.holds(cell.str.contains(_SENTENCE))
    if fold(name) == "label":  # as often a grade as the key
        varies = cell.drop_nulls().n_unique().over(layout.text("item_id"), layout.text("family")) > 1
        return not (holds_verdicts(table, name) and table.holds(varies))
    if COLUMNS[ours] == pl.String or COLUMNS[ours] == pl.List:
        return True
    if ours in GRADES and "passed" not in layout.shared:
        return (readable_share(counts(table, name), cells.score) or 0) > _MOSTLY
    # Nothing hangs on an optional column, so it is taken only if all of it fits.
    return readable_share(counts(table, name), cells.READERS[ours]) == 1


def _prompts_name_items(layout: Layout) -> bool:
    """Unless they repeat like a template's name, or beside ids that go by an unusual name."""
    prompt = layout.text("prompt")
    repeat = layout.table.holds(pl.struct(layout.text("model"), prompt).is_duplicated())
    has_ids = any(fold(name).endswith("id") for name in layout.unused)
    return not repeat or not (has_ids or layout.table.holds(~prompt.str.contains(_A_QUESTION).any()))


def could_be_family(table: pl.LazyFrame) -> bool:
    """What often varies from model to model describes the attempt. A slip is refused later, by its row."""
    spelling = pl.col("family").str.slice(0, 200).str.normalize("NFKC").str.to_lowercase()
    rows = table.drop_nulls().unique().with_columns(spelling.str.strip_chars(" .")).unique().collect()
    pairs, items = rows.drop("model").unique(), rows["item_id"].n_unique()
    # Ids may restart in each family, also where no two models show it by sharing a pair.
    restarts = rows.drop("family").is_duplicated().any() or pairs.height == rows.height
    if not restarts and pairs.height - items > _SLIPS * (rows.height - items):
        return False
    return pairs.height < _FEW_ITEMS or groups_items(pairs["family"])


def _holds_scores(counted: dict[str, int]) -> bool:
    return (readable_share(counted, cells.score) or 0) > (readable_share(counted, cells.verdict) or 0)


def _map_models(layout: Layout, listed_models: list[str]) -> None:
    """If the table is wide."""
    table, shared = layout.table, dict(layout.shared)
    if "expected" not in shared and fold(shared.get("answer", "")) in KEY_OR_ANSWER:  # of no model
        shared["expected"] = shared["answer"]
    shared = {ours: theirs for ours, theirs in shared.items() if ours in _PER_ITEM}
    others = [name for name in table.columns if name not in (*shared.values(), *listed_models)]
    graded = [model for model, ours in map(_split, others) if ours in GRADES]
    by_model: dict[str, dict[str, str]] = {}
    unknown = [name for name in others if not (meaning(name, COLUMNS) or is_remark(name))]
    for name in (*listed_models, *unknown):
        model, ours = _split(name)
        if ours is None or ours in GRADES:
            # Beside `alpha_correct`, `alpha_time` says something of alpha, and is no other model.
            of_another = any(name[: gap.start()] in graded for gap in re.finditer(_GAP, name))
            aside = of_another and not ours and name not in graded
            if name not in listed_models and (listed_models or aside):
                continue
            counted, any_scale = counts(table, name), bool(ours) or layout.job.threshold > 1
            if name not in listed_models and not _holds_grades(counted, any_scale=any_scale):
                continue
            ours = "score" if _holds_scores(counted) or ours == "score" else "passed"
        by_model.setdefault(model, {}).setdefault(ours, name)
    by_model = {model: columns for model, columns in by_model.items() if {*GRADES} & columns.keys()}
    # Repeated ids mean a long table whose model column has an unusual name.
    repeated = pl.struct(map(layout.text, _PER_ROW)).is_duplicated() & layout.text("item_id").is_not_null()
    if listed_models or (len(by_model) > 1 and not table.holds(repeated)):
        layout.shared, layout.by_model = shared, by_model


def _of_model(wanted: str, names: list[str]) -> list[str]:
    """A wide table's model is listed by its column, or by its name: `alpha` for `alpha_correct`."""
    if name := find(wanted, names):
        return [name]
    parts = {name: _split(name) for name in names}
    return [name for name, (model, ours) in parts.items() if fold(model) == fold(wanted) and ours in GRADES]


def _split(name: str) -> tuple[str, str | None]:
    """`alpha_response` and `alpha (response)` are the response of alpha."""
    for gap in re.finditer(_GAP, name):
        rest = name[gap.end() :]
        if gap.start() and (ours := meaning(rest, _PER_MODEL) or meaning(rest.rstrip(")]）"), _PER_MODEL)):
            return name[: gap.start()], ours
    return name, None


def _holds_grades(counted: dict[str, int], *, any_scale: bool) -> bool:
    """Numbers beyond 1 are years or lengths, unless the name or a threshold says that they are scores."""

    def grade(cell: str) -> float | None:
        found = cells.score(cell)
        if found is not None and not any_scale and not 0 <= found <= 1:
            raise ValueError(cell)
        return found

    return (readable_share(counted, grade) or 0) > _MOSTLY or partly_verdicts(counted)
