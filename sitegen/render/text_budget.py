"""Which text a site has room for. It is decided here, once and from sizes, so only what fits is ever read.

The explorer gives an item every model's response or none, so that they can be compared. The downloads are
shared out by model, so that every vendor gets some text.
"""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Counts, Flags, Floats, flags_of
from sitegen.analysis.report import Report
from sitegen.render.inlays import DEPENDS_ON, MOST_GROWTH, growth
from sitegen.render.questions import PARTS
from sitegen.render.report_part import ReportPart
from sitegen.results.public_text import PublicText, Sizes

_EXPLORER_SHARE = 1 / 3  # the rest is for the downloads
# The characters of a text that are kept while its middle does not fit, when there is little room and much.
_CLIPPED = (3_000, 24_000)
WHOLE = 1_000_000  # and those that are kept when it does, which a browser can still show
_LONGER_PARTS = {"prompt": 4, "messages": 4}  # they keep so many times as much
_RECORD_BYTES, _GIST_BYTES = 48, 100  # in the explorer, for any attempt and for a failed one
_CELL_BYTES = 16  # what any value takes in memory, so that many short texts are bounded too
# Memory and time go by a text's full size, so however well it compresses, it costs so many of its bytes in
# full, and at least this share of the rest.
_FULL_BYTES, _LEAST_PACKING = 300, 0.25
_SAMPLES, _SAMPLE_ROWS, _SAMPLE_LETTERS = 4, 16, 32_000


class ExplorerRoom(NamedTuple):
    fits: Flags  # by item
    whole: Flags  # its long texts keep their middles
    longest: int  # characters, of a text that does not


class DownloadRoom(NamedTuple):
    rows: Counts  # the keys of a model's first failures; the others lose their text
    sizes: Counts  # of their text
    total: float  # the bytes that its files may take


def benchmark_shares(reports: Mapping[str, Report], texts: Mapping[str, PublicText]) -> dict[str, float]:
    """Half of the budget goes equally to the benchmarks with text to publish, and half by their attempts."""
    rows = {
        name: int(text.items[reports[name].verdicts["item"].to_numpy()].sum())
        for name, text in texts.items()
        if text.columns or text.extra_columns
    }
    total = max(sum(rows.values()), 1)
    return {name: (1 / len(rows) + rows[name] / total) / 2 if name in rows else 0 for name in texts}


def allot(site: ReportPart, first_items: list[int]) -> tuple[ExplorerRoom, list[DownloadRoom]]:
    """`first_items` are those that pages show, which keep their text before any other."""
    report, text, budget = site.report, site.text, site.text_budget
    sizes, order = text.sizes(), _by_interest(report, first_items)
    if sizes.pop("image", None) is not None:  # pictures may take half, or all that the text leaves
        needed = sum(int(of_part.sum()) for of_part in sizes.values()) / _EXPLORER_SHARE
        site.gallery.add(_pictures(report, text, order), max(budget / 2, budget - needed), site.progress)
        budget -= site.gallery.size
    return (
        _explorer_room(report, text, sizes, int(budget * _EXPLORER_SHARE), order[text.items[order]]),
        _download_rooms(report, text, sizes, budget * (1 - _EXPLORER_SHARE)),
    )


def _pictures(report: Report, text: PublicText, order: Counts) -> pl.Series:
    rows = report.verdicts.select("row", "item")
    batches = (batch.join(rows, "row") for batch in text.batches(rows["row"], ["image"]))
    named = pl.concat(batch.select("item", "image").unique() for batch in batches)
    turn = pl.lit(np.argsort(order)).gather(pl.col("item"))
    return named.sort(turn, pl.col("image").list.join(""))["image"].explode().drop_nulls()


def fitting(sizes: Counts | Floats, room: float) -> int:
    """How many of the first sizes fit together."""
    return int(np.searchsorted(np.cumsum(sizes), room, side="right"))


def equal_cap(needs: Counts, room: float) -> float:
    """The most that any one may take, if all are to fit."""
    rising = np.sort(needs)
    caps = (room - (np.cumsum(rising) - rising)) / np.arange(len(rising), 0, -1)
    return float(next(iter(caps[rising > caps]), np.inf))


def _download_rooms(
    report: Report, text: PublicText, sizes: Mapping[str, Sizes], budget: float
) -> list[DownloadRoom]:
    """Models that need less than an equal share keep all their text. The others share the rest equally."""
    failures = report.failures
    rows, public = failures.table["row"].to_numpy(), text.items[failures.table["item"].to_numpy()]
    costs = public * np.int64(_CELL_BYTES * len((*text.columns, *text.extra_columns)))
    for of_column in sizes.values():
        costs += of_column[rows]
    by_model = np.split(costs, failures.starts[1:-1])
    needs = np.array([of_model.sum() for of_model in by_model])
    cap = equal_cap(needs, budget)
    spare = (budget - np.minimum(needs, cap).sum()) / max(np.count_nonzero(np.diff(failures.starts)), 1)
    rooms = []
    for start, of_model in zip(failures.starts[:-1], by_model, strict=True):
        kept = of_model[: fitting(of_model, cap)]
        rooms.append(DownloadRoom(rows[start : start + len(kept)], kept, kept.sum() + spare))
    return rooms


def _explorer_room(
    report: Report, text: PublicText, sizes: Mapping[str, Sizes], budget: int, order: Counts
) -> ExplorerRoom:
    """As many items as fit get clipped text, and what is left goes, in the same order, to the middles."""
    n_items = report.items.height
    attempts = np.bincount(report.verdicts["item"].to_numpy(), minlength=n_items)
    longest = int(np.clip(2 * budget // max(attempts[order].sum(), 1), *_CLIPPED))
    if set(sizes) - set(PARTS):
        order = order[: fitting(attempts[order] * _RECORD_BYTES, budget)]
    hopeful = flags_of(order, n_items)[report.verdicts["item"].to_numpy()]
    verdicts = report.verdicts.select("row", "item", "passed").filter(hopeful)
    rows = verdicts["row"].to_numpy()
    sizes = {part: of_part[rows] for part, of_part in sizes.items() if part != "trap_answer"}

    whole = _item_costs(report, verdicts, sizes, WHOLE, 1, dict.fromkeys(DEPENDS_ON, MOST_GROWTH))
    clipped = whole
    if order.size and whole.sum() > budget:
        packing, letter_bytes, grown = _sampled(text, rows, sizes)
        whole = _item_costs(report, verdicts, sizes, int(WHOLE * letter_bytes), packing, grown)
        clipped = _item_costs(report, verdicts, sizes, int(longest * letter_bytes), packing, grown)
    paid = fitting(np.concatenate([clipped[order], (whole - clipped)[order]]), budget) if budget else 0
    middles = order[: max(paid - len(order), 0)]
    return ExplorerRoom(flags_of(order[:paid], n_items), flags_of(middles, n_items), longest)


def _item_costs(
    report: Report,
    verdicts: pl.DataFrame,
    sizes: Mapping[str, Sizes],
    longest: int,
    packing: float,
    grown: Mapping[str, float],
) -> Floats:
    """By item, about what the explorer's files take for these attempts."""
    n_items, item = report.items.height, verdicts["item"].to_numpy()
    of_items, of_attempts = np.zeros(n_items), np.zeros(len(item))
    for part, of_part in sizes.items():
        kept = np.minimum(of_part, clipped_length(part, longest))
        if part in PARTS:  # stored once for the item, unless its attempts differ
            np.maximum.at(usual := np.zeros(n_items, dtype=kept.dtype), item, kept)
            differs = report.cautions.varied_prompts & (part == "prompt")
            of_items += usual * ~differs * float(grown.get(part, 1))
            kept *= differs[item] | (kept != usual[item])
        of_attempts += kept * float(grown.get(part, 1))

    def weights(size: Floats) -> Floats:
        size = size + _RECORD_BYTES * (size > 0)
        return size - (1 - packing) * np.maximum(size - _FULL_BYTES, 0)

    gists = np.minimum(of_attempts, _GIST_BYTES) * ~verdicts["passed"].fill_null(True).to_numpy()
    return weights(of_items) + np.bincount(item, weights(of_attempts) + gists, n_items)


def _sampled(
    text: PublicText, rows: Counts, sizes: Mapping[str, Sizes]
) -> tuple[float, float, dict[str, float]]:
    """What share of its bytes the text takes in the explorer, a character's bytes, and its parts' growth."""
    before = np.cumsum(sum(sizes.values()), dtype=np.int64)
    samples, frames = [], []
    for start in np.searchsorted(before, before[-1] * (np.arange(_SAMPLES) + 0.5) / _SAMPLES):
        frames.append(text.read(rows[start : start + _SAMPLE_ROWS], list(sizes)).drop("row"))
        cells = frames[-1].rows()
        samples.append("".join(cell[:_SAMPLE_LETTERS] for row in cells for cell in row if type(cell) is str))
    sample = "".join(letters[:_SAMPLE_LETTERS] for letters in samples) or " "
    encoded = sample.encode()
    packing = 4 / 3 * len(zlib.compress(encoded, 1)) / len(encoded)  # as base64
    grown = {part: growth(part, pl.concat(frames)) for part in DEPENDS_ON if part in sizes}
    return float(np.clip(packing, _LEAST_PACKING, 1)), len(encoded) / len(sample), grown


def clipped_length(part: str, longest: int) -> int:
    return longest * _LONGER_PARTS.get(part, 1)


def _by_interest(report: Report, first_items: list[int]) -> Counts:
    """Each model's shallowest published failure, then each one's next, and so on; then the other items."""
    turn = np.full(report.items.height, 2 * report.items.height)
    for failures in map(report.failures.of, range(len(report.models))):
        items = failures["item"].to_numpy()[np.argsort(~failures["published"].to_numpy(), kind="stable")]
        turn[items] = np.minimum(turn[items], np.arange(len(items)))
    turn[first_items] = -1
    return report.easiest_first[np.argsort(turn[report.easiest_first], kind="stable")]
