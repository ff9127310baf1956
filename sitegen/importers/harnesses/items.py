"""Which item is which, where a harness's id is only a position: the question decides."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

import polars as pl

from sitegen.importers.harnesses.run import Run, by_task
from sitegen.importers.job import Job
from sitegen.importers.values import fingerprint
from sitegen.results import prompt_form
from sitegen.results.upgrade import stored_forms


def pair_items(runs: Sequence[Run], job: Job) -> None:
    """Runs that number a task's questions in other orders get the ids of its first full run."""
    for group in by_task(runs):
        group.sort(key=lambda run: (-len(run.questions), run.time or ""))
        uses = (Counter(asked for asked, _ in run.questions.values()) for run in group)
        shared = {asked for counts in uses for asked, count in counts.items() if count > 1}
        known: dict[Hashable, dict[str, None]] = defaultdict(dict)
        for run in group:
            contents = {item: pair if pair[0] in shared else pair[0] for item, pair in run.questions.items()}
            if moved := _renumbering(contents, known):
                run.renumber(moved)
                job.note(run.subject, "its runs number the items differently, so they are paired by content.")
            for item, content in contents.items():
                known[content][moved.get(item, item)] = None


def pair_with_stored(runs: Sequence[Run], job: Job) -> None:
    """Items that are stored keep their ids. Nothing but their text is left to know them by."""
    for group in by_task(run for run in runs if run.questions):
        stored = job.stored_rows(group[0].harness, "prompt", "expected")
        known: dict[Hashable, set[str]] = defaultdict(set)
        for item, asked, key in _texts(stored.filter(pl.col("item_id").str.starts_with(group[0].prefix))):
            known[hash((asked, key))].add(item)
        if not known:
            continue
        contents: dict[str, Hashable] = {}
        for item, asked, key in _texts(pl.concat([run.table for run in group], how="diagonal")):
            forms = [hash((text, key)) for text in stored_forms(asked)]
            if contents.get(item) not in known or item in known.get(forms[0], ()):
                contents[item] = next((form for form in forms if form in known), forms[0])
        if moved := _renumbering(contents, known):
            job.note(group[0].subject, "is numbered otherwise than the stored results, whose ids it takes.")
            for run in group:
                run.renumber(moved)


def _texts(table: pl.LazyFrame) -> Iterator[tuple[str, str, str]]:
    """Each id with its question and its key."""
    for batch in table.select("item_id", "prompt", "expected").drop_nulls("prompt").collect_batches():
        for item, prompt, expected in batch.iter_rows():
            yield item, prompt_form.question(prompt), prompt_form.key_in_words(expected or "", prompt)


def _renumbering(
    contents: Mapping[str, Hashable], known: Mapping[Hashable, Collection[str]]
) -> dict[str, str]:
    """New ids for items, by their content and the ids that each content has so far.

    Ids stand until one question is seen under two of them: other text alone may be another template.
    """
    uses = Counter(contents.values())
    sure = (item for item, content in contents.items() if uses[content] == 1 == len(known.get(content, ())))
    if all(item in known[contents[item]] for item in sure):
        return {}
    staying = {item for item, content in contents.items() if item in known.get(content, ())}
    taken = {item for items in known.values() for item in items}
    free = {content: iter(sorted(set(known.get(content, ())) - staying)) for content in uses}
    moved = {}
    for item in sorted(contents.keys() - staying):
        new = item
        while new in taken or (new != item and new in contents):
            new = f"{item}-{fingerprint(new)[:4]}"
        moved[item] = next(free[contents[item]], new)
    return moved
