"""Options that might read records which sitegen refused. They are only ever shown, and never applied."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

import polars as pl

from sitegen.errors import did_you_mean, listed
from sitegen.importers.tables.computed import columns_in
from sitegen.importers.tables.contents import readable_share
from sitegen.importers.tables.names import QUESTION_NAMES, candidates, fold, is_remark, meaning
from sitegen.results import cells
from sitegen.results.number_spelling import loosely
from sitegen.results.schema import COLUMNS

PATH = "sitegen.path"
PLACES = ("file", "folder")  # which only --compute sees
_POSITION = "ROW_NUMBER() OVER ()"

VERDICT_NAME = r"correct|pass|true|right|valid|match|succe|solved|verdict|(\b|_)(ok|hit|acc|win|good)(\b|_)"
_GRADE_NAME = re.compile(rf"{VERDICT_NAME}|score|grade|mark|rating|point|reward|judg|eval|^value$", re.I)
_NO_GRADE = re.compile(
    r"incorrect|invalid|mismatch|unsolved|wrong|fail|error|(\b|_)(not|max|count|num)(\b|_)", re.I
)
_FLAG = re.compile(r"[\d.]+|true|false|t|f|yes|no|y|n|是|否", re.I)
_ID_NAME = re.compile(r"(?i:(\b|_)(\w{0,2}ids?|idx|no|nr|num|number|case|test)$)|[a-z]I[dD]$")
MODEL_NAME = re.compile(
    r"^(?!.*(judge|grade|user|prompt|answer|output|response))"
    r".*(model|llm|system|agent|candidate|engine|checkpoint|(\b|_)name$)",
    re.I,
)
_ATTEMPT_NAME = re.compile(r"^(run|seed|sample|rep|try|iter|round|trial|attempt|key\d)", re.I)
_KEY = re.compile(r"key\d")
_UNGRADED = re.compile(r"^error$|(judge|grader|api|request).?(error|fail)|skip|pending|ungraded", re.I)
_OTHER_NUMBER = re.compile(
    r"token|time|count|length|(raw|output|answer|response|(\b|_)\w{0,2}id)$|^key\d$", re.I
)
_TOTAL = re.compile(r"accuracy|(\b|_)(acc|mean|avg|average|rate|total|overall)(\b|_)|pass@|\d\.", re.I)
_FEW_WORDS = 8
_FEW = 50  # values of a column that tells a model's runs apart


@dataclass
class Proposal:
    columns: dict[str, str] = field(default_factory=dict)
    compute: dict[str, str] = field(default_factory=dict)
    prefix_ids: bool = False
    pass_threshold: float | None = None
    premise: str = ""  # what the author has to confirm

    def read(self, ours: str, theirs: str) -> None:
        if theirs in (*PLACES, _POSITION):
            self.compute[ours] = theirs
        elif theirs != ours:
            self.columns[ours] = theirs


def proposals(records: pl.DataFrame) -> Iterator[tuple[Proposal, pl.DataFrame]]:
    """The likeliest first, each with the records that it should read. All columns are text."""
    grades = {name: how for name in _of_items(records) if (how := _as_grade(records[name]))}
    for name in sorted(grades, key=lambda name: ("score" in grades[name].columns, not _is_named(name))):
        graded = records.filter(pl.col(name).is_not_null().any().over(PATH))
        graded = graded.with_columns(pl.int_range(pl.len()).over(PATH).cast(pl.String).alias(_POSITION))
        proposal = grades[name]
        if not (place := _identify(graded.drop(grades), proposal)):
            continue
        # What is the same for every model may be the key, or a fact about the item.
        varies = graded.select((pl.col(name).n_unique().over(place[1:]) > 1).any()).item()
        if varies or _is_named(name) or not all(map(_FLAG.fullmatch, graded[name].drop_nulls().unique())):
            if rivals := [other for other in grades if other != name and _is_named(other)]:
                proposal.premise += f" (and not {' or '.join(map(repr, rivals[:3]))})"
            for ours, theirs in list(proposal.columns.items()):  # what is found anyway needs no option
                rivals = candidates("score", graded.columns) if ours == "passed" else []
                if ours != "score" and candidates(ours, graded.columns) + rivals == [theirs]:
                    del proposal.columns[ours]
            yield proposal, graded
    ids = [name for name in records.columns if _ID_NAME.search(name) and records[name].is_unique().all()]
    if len(grades) > 1 and ids:
        yield Proposal({"item_id": ids[0]}, premise="each model has a column of verdicts"), records


def may_be_graded(records: pl.DataFrame) -> bool:
    """Whether any column could be a grade, whatever it is called."""
    for column in records.select(_of_items(records)):
        counted = dict.fromkeys(column.drop_nulls().unique().head(1000), 1)
        if _is_something_else(column.name) or _OTHER_NUMBER.search(column.name) or [*counted] == ["false"]:
            continue
        if 2 * column.count() > len(records) and readable_share(counted, cells.score) == 1:
            return records.width > len(PLACES) + 2  # it takes another column to name the items
    return False


def _of_items(records: pl.DataFrame) -> list[str]:
    """The columns. A file with one record may sum up a run, or hold all of its items as fields."""
    whole = records[PATH].is_unique().all()
    names = [name for name in records.columns if name not in (PATH, *PLACES)]
    return [name for name in names if not (whole and _TOTAL.search(name))]


def _is_something_else(name: str) -> bool:
    ours = meaning(name, (ours for ours in COLUMNS if ours not in ("passed", "score")))
    return bool(ours and fold(name) != "label") or (is_remark(name) and not _is_named(name))


def sql_name(name: str) -> str:
    return name if columns_in(name) == [name] else '"{}"'.format(name.replace('"', '""'))


def _is_named(name: str) -> bool:
    return bool(_GRADE_NAME.search(name) or meaning(name, ["passed", "score"]))


def _as_grade(column: pl.Series) -> Proposal | None:
    """Only a column that tells passes from failures: some formats list nothing but their failures."""
    name, values = column.name, column.drop_nulls().unique().sort().to_list()
    if len(values) < 2 or _KEY.fullmatch(name) or _NO_GRADE.search(name) or _is_something_else(name):
        return None
    counted, verdict = dict.fromkeys(values[:1000], 1), f"{name!r} is the verdict"
    listing = all(re.fullmatch(r"\[((true|false|0|1),? ?)*\]", value) for value in counted)
    if listing or readable_share(counted, cells.verdict) == 1:
        mixed = listing or {True, False} <= {cells.verdict(loosely(value)) for value in counted}
        return Proposal({"passed": name}, premise=verdict) if mixed else None
    if _is_named(name) and readable_share(counted, cells.number) == 1:
        top = max(filter(None, map(cells.number, map(loosely, counted))), default=0)
        premise = f"{name!r} is the score, and it takes {max(top, 1):g} to pass"
        return Proposal({"score": name}, pass_threshold=top if top > 1 else None, premise=premise)
    return _from_words(name, values) if len(values) <= _FEW_WORDS else None


def _from_words(name: str, values: list[str]) -> Proposal | None:
    meant = {value: _first_word(value) for value in values}
    passing = [value for value in values if meant[value]]
    unknown = [value for value in values if meant[value] is None]
    if len(passing) != 1 or False not in meant.values() or any(did_you_mean(v, passing) for v in unknown):
        return None
    cell, premise = sql_name(name), f"{passing[0]!r} is a pass and any other {name!r} a failure"
    if ungraded := [value for value in unknown if cells.is_missing(value) or _UNGRADED.search(value)]:
        premise += f" (but {listed(ungraded)} is no grade)"
    for value in ungraded:
        cell = f"NULLIF({cell}, {_sql_text(value)})"
    return Proposal(compute={"passed": f"{cell} = {_sql_text(passing[0])}"}, premise=premise)


def _sql_text(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


def _first_word(value: str) -> bool | None:
    """What a label such as "Wrong Answer" says."""
    word, *rest = re.split(r"[\s_-]+", cells.keyword(value))
    if len(rest) > 2 or _FLAG.fullmatch(word):
        return None
    try:
        return cells.verdict({"accepted": "pass", "not": "fail"}.get(word, word))
    except ValueError:
        return None


def _identify(records: pl.DataFrame, proposal: Proposal) -> list[str]:
    """Finds the columns that make a grid of models and items. Returns the model's, and then the item's."""
    names = [column.name for column in records.drop(PATH, _POSITION) if not column.has_nulls()]
    sizes = {name: records[name].n_unique() for name in records.columns}
    places = sorted(PLACES, key=lambda name: (sizes[name] == 1, records[name].str.len_chars().sum()))
    # Of two levels of keys, the items are numbered, or else there are more of them.
    keys = sorted(
        [*filter(_KEY.fullmatch, names), *places],
        key=lambda name: (records[name].str.replace_all(r"\d+", "").n_unique() < sizes[name], sizes[name]),
        reverse=True,
    )
    usual = candidates("item_id", names)
    questions = [name for name in usual if fold(name) in QUESTION_NAMES]
    ids = [*(name for name in usual if name not in questions), *filter(_ID_NAME.search, names)]
    stated = candidates("model", names)[:1]
    models = stated or [*filter(MODEL_NAME.search, names), *filter(_KEY.fullmatch, names), *places]
    unknown = [name for name in names if not meaning(name, set(COLUMNS) - {"family"}) and name not in ids]
    extras = [name for name in unknown if 1 < sizes[name] <= _FEW]
    attempt = candidates("attempt", names)[:1]
    if not (ids or questions) and records[PATH].unique_counts().n_unique() == 1:
        unknown.append(_POSITION)

    def count(*columns: str) -> int:
        return records.select(*set(columns)).n_unique()

    for extra, item, model in product([None, *extras], [*ids, *questions, *keys, *unknown], models):
        place = [model, item, *filter(None, [extra])]
        if len(set(place)) < len(place) or sizes[item] < 2 or count(*place, *attempt) < len(records):
            continue
        # Only a column that is named like an id may serve with nothing to bear it out.
        if item not in (*ids, *questions) and (sizes[item] <= sizes[model] or (extra and item not in keys)):
            continue
        if item in unknown and item not in keys and count(model, item) == sizes[item]:
            continue
        # Models share their items. Files of one model's subjects do not.
        if not stated and 2 * count(model, item) <= sizes[model] * sizes[item]:
            continue
        restarts = count(item, *questions[:1]) > sizes[item]
        if not stated and restarts and count(*place[1:], questions[0]) > count(*place[1:]):
            continue
        if extra and _run_prefix(records[model]):
            continue
        proposal.read("item_id", item)
        proposal.read("model", model)
        if item == _POSITION:
            proposal.premise += ", and the files list the same items in the same order"
        if extra:
            _tell_apart(model, records[extra], restarts, proposal)
        return place if proposal.prefix_ids else place[:2]
    return []


def _run_prefix(column: pl.Series) -> str | None:
    """What stands before the numbers, if the cells number attempts: `seed` in seed1 and seed2."""
    prefixes = column.str.extract(r"^(\D*)\d+$").unique().to_list()
    numbered = len(prefixes) == 1 and prefixes[0] is not None
    return str(prefixes[0]) if numbered and _ATTEMPT_NAME.search(prefixes[0] or column.name) else None


def _tell_apart(model: str, extra: pl.Series, other_items: bool, proposal: Proposal) -> None:
    """A model has several records of one id: they are other items, more attempts, or other setups."""
    name = sql_name(extra.name)
    if other_items or meaning(extra.name, ["family"]):
        proposal.read("family", extra.name)
        proposal.prefix_ids = True
    elif (prefix := _run_prefix(extra)) is not None:
        proposal.compute["attempt"] = f"REPLACE({name}, {_sql_text(prefix)}, '')" if prefix else name
    else:
        proposal.columns.pop("model", None)
        proposal.compute["model"] = f"{sql_name(model)} || ' ' || {name}"
        proposal.premise += f", and each {extra.name!r} of a model is another competitor"
