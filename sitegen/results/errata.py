"""Applying the author's corrections."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

import numpy as np
import polars as pl

from sitegen.config import CONFIG_NAME, Erratum
from sitegen.errors import SitegenError, counted, did_you_mean, listed, quoted
from sitegen.results.schema import EMPTY_RESPONSE, PHASES, REQUEST_ERROR
from sitegen.results.table import AppliedErratum
from sitegen.results.text import Keys, TextStore
from sitegen.support.notices import Notice

_OUTAGES = [REQUEST_ERROR, EMPTY_RESPONSE]


def apply_errata(
    table: pl.DataFrame,
    items: pl.DataFrame,
    models: Sequence[str],
    errata: Sequence[Erratum],
    benchmark: str,
    text: TextStore,
) -> tuple[pl.DataFrame, pl.DataFrame, tuple[AppliedErratum, ...]]:
    """The corrected table, the remaining items, and what each erratum did that covers anything."""
    if not errata:
        return table, items, ()
    item_numbers = dict(
        items.filter(pl.col("item_id").is_in([e.item_id for e in errata]))["item_id", "item"].rows()
    )
    named = table.with_row_index("position").filter(pl.col("item").is_in(list(item_numbers.values())))
    by_item = named.partition_by("item", as_dict=True)
    read = [item_numbers.get(erratum.item_id) for erratum in errata if erratum.answers]
    hashes = _hashes(text, named.filter(pl.col("item").is_in(read))["row"]) if read else {}
    verdicts: dict[int, bool] = {}
    dropped = np.zeros(items.height, dtype=np.bool_)
    applied = []
    for number, erratum in numbered(errata):
        if (erratum.benchmark or "") != benchmark:
            continue
        if erratum.item_id not in item_numbers:
            if erratum.answers:
                continue
            hint = did_you_mean(erratum.item_id, items["item_id"][:20_000])
            raise unmatched(erratum, number, f"there is no item {quoted(erratum.item_id)}", hint)
        rows = by_item[(item_numbers[erratum.item_id],)]
        if erratum.answers:
            gave = [not set(erratum.answers).isdisjoint(hashes[row]) for row in rows["row"]]
            rows = rows.filter(gave)
        if erratum.model is not None:
            rows = _attempts(rows, erratum, number, models)
        if rows.is_empty():
            continue
        if erratum.action == "drop":
            dropped[item_numbers[erratum.item_id]] = True
            applied.append(AppliedErratum(erratum, rows.height))
        elif erratum.action == "uphold":
            upheld = () if erratum.upholds_key else tuple(rows["row"])
            applied.append(AppliedErratum(erratum, 0, upheld=upheld))
        else:
            verdicts |= dict.fromkeys(rows["position"], erratum.action == "pass")
            applied.append(AppliedErratum(erratum, rows.height, overturned=tuple(rows["row"])))
    if verdicts:
        at = sorted(verdicts)
        new = [verdicts[position] for position in at]
        table = table.with_columns(
            *(table[name].clone().scatter(at, new) for name in ("passed", "passed_lenient")),
            table["finished"].clone().scatter(at, True),
        )
        table = table.with_columns(
            pl.when(~pl.col("finished") | ~pl.col("finish_reason").is_in(_OUTAGES)).then("finish_reason")
        )
    if dropped.all():
        raise SitegenError("the errata drop every item.", fix="Keep at least one.", file=file_of(errata[-1]))
    if dropped.any():
        renumbered = pl.Series(np.cumsum(~dropped) - ~dropped, dtype=pl.UInt32)
        table, items = (part.filter(~dropped[part["item"].to_numpy()]) for part in (table, items))
        table, items = (part.with_columns(item=renumbered.gather(part["item"])) for part in (table, items))
    return table, items, tuple(applied)


def outdated_errata(
    errata: Sequence[Erratum], applied: Sequence[AppliedErratum], benchmark: str
) -> Iterator[Notice]:
    """By number, since an id may be a private question."""
    used, numbers = {id(entry.erratum) for entry in applied}, defaultdict(list)
    for number, erratum in numbered(errata):
        if (erratum.benchmark or "") == benchmark and id(erratum) not in used:
            numbers[file_of(erratum)].append(f"errata[{number}]")
    for file, entries in numbers.items():
        yield Notice(
            f"{file}: {counted(len(entries), 'erratum covers', 'errata cover')} no attempt any more: "
            f"{listed(entries, 12, str)}. The attempts have changed or are unfinished, so nothing was "
            "corrected. Remove each, and decide afresh with `sitegen review`.",
            warning=True,
        )


def answer_hashes(text: TextStore, rows: Keys, by_answer: Container[int] = ()) -> dict[int, str]:
    """For an erratum's `answers`, by row. In those `by_answer`, the extracted answer alone was judged."""
    return {row: both[row in by_answer] for row, both in _hashes(text, rows).items()}


def _hashes(text: TextStore, rows: Keys) -> dict[int, tuple[str, str]]:
    """Of each attempt's whole output, and of its extracted answer if it has one.

    They take in the question and its key, since an answer is right for those alone. That also keeps a short
    private answer from being guessed by its hash.
    """

    def digest(*parts: str) -> str:
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

    hashes = {}
    for batch in text.as_stored().batches(rows, ["prompt", "expected", "answer", "response"]):
        for row, *parts in batch.iter_rows():
            prompt, key, answer, response = ((part or "").replace("\r\n", "\n").strip() for part in parts)
            whole = digest(prompt, key, answer, response)
            hashes[row] = whole, digest(prompt, key, answer) if answer else whole
    return hashes


def numbered(errata: Sequence[Erratum]) -> Iterator[tuple[int, Erratum]]:
    """Each with its number in its own file."""
    counts = Counter[object]()
    for erratum in errata:
        counts[erratum.file] += 1
        yield counts[erratum.file], erratum


def file_of(erratum: Erratum) -> object:
    return erratum.file or CONFIG_NAME


def _attempts(rows: pl.DataFrame, erratum: Erratum, number: int, models: Sequence[str]) -> pl.DataFrame:
    """To match none is an error, unless the results may have changed since the erratum was written."""
    if erratum.model not in models:
        if erratum.answers:
            return rows.clear()
        hint = did_you_mean(erratum.model or "", models)
        raise unmatched(erratum, number, f"there is no model {quoted(erratum.model)}", hint)
    rows = theirs = rows.filter(model=models.index(erratum.model))
    if erratum.phase is not None:
        rows = rows.filter(phase=PHASES.index(erratum.phase))
    if erratum.attempt is not None:
        rows = rows.filter(attempt=erratum.attempt)
    # An author who passed an empty response, or one like an error, took it for an answer.
    was_answer = pl.col("finish_reason").is_in(_OUTAGES).fill_null(False) & (erratum.action == "pass")
    covered = rows.filter(pl.col("finished") | was_answer)
    if erratum.action != "uphold":
        covered = covered.filter(passed=erratum.action == "fail")
    may_be_copy = rows.is_empty() and not theirs.is_empty()
    if covered.is_empty() and rows["finished"].all() and not (erratum.answers or may_be_copy):
        had = {"pass": "failed", "fail": "passed"}.get(erratum.action, "finished")
        why = f"{quoted(erratum.model)} has no such {had} attempt at {quoted(erratum.item_id)}"
        raise unmatched(erratum, number, why, "")
    return covered


def unmatched(erratum: Erratum, number: int, why: str, hint: str) -> SitegenError:
    cause = f"errata[{number}] matches nothing: {why}."
    return SitegenError(cause, fix=f"{hint}Correct or remove it.", file=file_of(erratum))
