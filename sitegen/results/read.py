"""From sources to one checked table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.config import Config
from sitegen.errors import SitegenError, listed
from sitegen.results import labels, remarks
from sitegen.results.aliases import Aliases
from sitegen.results.attempts import infer_reruns, settle_attempts
from sitegen.results.competitors import identical_models, splitting_columns
from sitegen.results.copies import find_copies
from sitegen.results.errata import apply_errata, outdated_errata
from sitegen.results.finished import unfinished_notices, with_finished
from sitegen.results.private_ids import question_ids, stated_questions, with_hashed_ids, with_stored_ids
from sitegen.results.provenance import hash_inputs, merge_file_facts, with_file_facts
from sitegen.results.public_text import column_notices
from sitegen.results.questions import read_questions
from sitegen.results.redaction import with_private_reasons, with_redacted_labels
from sitegen.results.rowkeys import RowKeys
from sitegen.results.schema import MAIN, MEASURE_COLUMNS, PHASES, SMALL_COLUMNS, VERDICT_COLUMNS
from sitegen.results.source import Source
from sitegen.results.table import Results, is_private
from sitegen.results.text import TextStore
from sitegen.results.verdict_file import read_small_columns
from sitegen.support import limits
from sitegen.support.notices import Notice
from sitegen.support.progress import Progress, silent

_SPLIT = "Split them into several reports."


def read_results(sources: Sequence[Source], config: Config, progress: Progress = silent) -> Results:
    facts = [source.facts() for source in sources]
    stated = merge_file_facts(sources, facts)
    keys = RowKeys(sources)
    text = TextStore(keys)
    table, notices = _read_tables(keys, progress)

    written, as_written = labels.number_names(table["model"])
    aliases = Aliases(written, config)
    models, model = aliases.models, aliases.numbers.gather(as_written)
    ids, item = labels.number_names(table["item_id"])
    limits.refuse_past(limits.MAX_MODELS, len(models), "models", f"Check the model column. {_SPLIT}")
    limits.refuse_past(limits.MAX_CELLS, len(models) * len(ids), "pairs of a model and an item", _SPLIT)
    table = table.with_columns(model=as_written, item=item)
    items = labels.describe_items(table, ids, keys)
    families = items["family"].unique().sort()
    for labelled, kind in ((models, "model names"), (ids, "item ids"), (families, "families")):
        notices += labels.near_twins(labelled, kind)
    if not config.benchmark:  # or else the settings are held against all benchmarks at once
        notices += remarks.unmatched_settings(config, models.to_list(), families.to_list())
    if uncarried := listed(text.uncarried_columns):
        notices.append(Notice(f"Left out of the downloads, for their raw bytes or their names: {uncarried}."))

    graded_twice = set(models.gather(model.filter(table["passed_lenient"].is_not_null()).unique()))
    phase = table["phase"].cast(pl.Enum(PHASES)).to_physical()
    undecided = _without_phase(phase, model, len(models), keys)
    table = table.drop("item_id", "family", "level").with_columns(
        pl.col("passed_lenient").fill_null(pl.col("passed")),
        phase=phase.fill_null(MAIN),
    )
    file = pl.Series(np.repeat(np.arange(len(sources), dtype=np.uint32), np.diff(keys.starts)))
    # A harness's reader knows its copies, and a harness may time a quick answer alike twice.
    from_log = pl.Series([bool(fact.source or fact.settled) for fact in facts]).gather(file)
    family = items["family"].cast(pl.Categorical(pl.Categories.random())).gather(item)
    private = is_private(items, config)
    origins = pl.DataFrame({"file": file, "from_log": from_log, "family": family, "private": private[item]})
    with progress("Finding failed requests", table.height, "row") as advance:
        table, guesses, response_bytes = with_finished(table, origins, text, config, advance)
    table, duplicates, settled = settle_attempts(table, text, written, ids)
    table, merges = aliases.merge(table, text, ids)
    notices += [*settled, *merges]
    if len(copies := find_copies(table, ~from_log, text)):
        table = table.filter(~pl.col("row").is_in(copies.implode()))
        what = "Copies, which are cached or repeat a call's id, time or duration"
        notices.append(Notice(f"{what}, left out: {len(copies):,}."))
    notices += [*guesses, *unfinished_notices(table, config)]

    # Reruns were taken on what failed at the time, so they are told apart before any verdict is overturned.
    names = tuple(models)
    table, inferred = infer_reruns(table, undecided, config.repeats, items, names, keys)
    stated_ids = stated_questions(sources)
    private_ids = question_ids(items, table, text, config, stated_ids)
    notices += identical_models(table, names, text)
    splitting = list(splitting_columns(table, names, text))
    notices += [notice for _, notice in splitting]
    corrections = with_stored_ids(aliases.errata(config.errata), ids)
    private_rows = table["row"].filter(private[table["item"]]) if corrections else ()
    table, items, errata = apply_errata(table, items, names, corrections, config.benchmark, text)
    notices += outdated_errata(corrections, errata, config.benchmark)
    if errata and len(left := table["model"].unique().sort()) < len(names):
        names = tuple(models.gather(left))  # as they would be if the results were read again
        gone = listed(name for name in models if name not in names)
        notices.append(Notice(f"The errata drop every row of {gone}, which the report leaves out."))
        table = _without_empty_measures(table.with_columns(pl.col("model").rank("dense") - 1))
    if inferred:
        said = f"With no phase column, the repeats of {listed(inferred)} were read as reruns of failures."
        notices.append(Notice(said))
    with progress("Reading prompts", table.height, "row") as advance:
        questions, usual = read_questions(table, items, text, advance)
    results = Results(
        config=with_file_facts(config, stated),
        models=names,
        items=items,
        verdicts=table.rechunk(),
        text=TextStore(keys, usual, response_bytes),
        questions=questions,
        has_lenient=not graded_twice.isdisjoint(names),
        strict_only=tuple(name for name in names if name not in graded_twice),
        inputs=hash_inputs(sources),
        errata=errata,
        copied_rows=duplicates + len(copies),
        inferred_reruns=tuple(name for name in inferred if name in names),
        bank=stated.bank,
        harnesses=tuple(sorted({fact.source for fact in facts if fact.source})),
        run_settings=aliases.run_settings(stated.run_settings, names),
        stated_questions=stated_ids,
        choices=stated.choosing(*(choice for choice, _ in splitting)).choices,
        notices=tuple(notices),
    )
    results = replace(results, notices=(*results.notices, *column_notices(results)))
    results = with_hashed_ids(results, private_ids)
    return with_redacted_labels(with_private_reasons(results, private_rows))


def _read_tables(keys: RowKeys, progress: Progress) -> tuple[pl.DataFrame, list[Notice]]:
    """All sources as one table with every verdict column. A row's position is its key."""
    if not keys.starts[-1]:
        names = listed((source.name for source in keys.sources), 3)
        raise SitegenError(f"there are no rows in {names}.", fix="Give results with at least one attempt.")
    limits.refuse_past(limits.MAX_ROWS, keys.starts[-1], "rows", _SPLIT)
    labels = [name for name, kind in SMALL_COLUMNS.items() if kind == pl.String]
    kinds = SMALL_COLUMNS | {name: pl.Categorical(pl.Categories.random()) for name in labels}
    kinds |= {"attempt": pl.Int32(), "level": pl.Int32()}
    tables = [pl.DataFrame(schema={name: kinds[name] for name in VERDICT_COLUMNS})]
    heights = dict(zip(keys.sources, np.diff(keys.starts).tolist(), strict=True))
    said = []
    with progress("Reading", keys.starts[-1], "row") as advance:
        for source, height in heights.items():
            if not height:
                said.append((source.name, Notice("has no rows.", warning=True)))
                continue
            cells, notices = read_small_columns(source, kinds)
            tables.append(cells.cast(pl.Schema({name: kinds[name] for name in cells.columns})))
            said += [(source.name, notice) for notice in notices]
            advance(height)
    table = pl.concat(tables, how="diagonal", rechunk=True).with_row_index("row")
    return _without_empty_measures(table), list(remarks.said_once(said))


def _without_empty_measures(table: pl.DataFrame) -> pl.DataFrame:
    return table.drop(name for name in MEASURE_COLUMNS if name in table and not table[name].count())


def _without_phase(phase: pl.Series, model: pl.Series, n_models: int, keys: RowKeys) -> npt.NDArray[np.bool_]:
    """Which models appear in no file that states a phase."""
    undecided = np.ones(n_models, dtype=np.bool_)
    for start, end in zip(keys.starts, keys.starts[1:], strict=False):
        if phase[start:end].null_count() < end - start:
            undecided[model[start:end].to_numpy()] = False
    return undecided
