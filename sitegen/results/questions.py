"""Whether each id stands for one question, from one pass over the prompts, pictures and keys."""

from collections import defaultdict

import numpy as np
import numpy.typing as npt
import polars as pl

from sitegen.results import prompt_form
from sitegen.results.pictures import MISSING
from sitegen.results.text import TextStore, UsualText, detached
from sitegen.support.progress import Advance

_MOST_USUAL_BYTES = 100_000_000
_MISSING = "none|null|nan"  # as programs print a missing value
_MOST_PASSES = 1000  # that are read for each family with such keys


def read_questions(
    verdicts: pl.DataFrame, items: pl.DataFrame, text: TextStore, advance: Advance
) -> tuple[pl.DataFrame, dict[str, UsualText]]:
    """The facts have a row per item:
    prompt            a hash of its prompt, pictures and key; null where it has no prompt, or several
    prompt_bytes      the size of its longest
    key_bytes         the size of its longest expected answer
    prompt_varies     it has several, if only in the order of the options or in the model's own turns
    prompt_differs    it has several that ask different things
    reordered         its options stood in several orders, so one letter is not one answer
    has_media         it has a picture or the like that no page can show
    key_differs       it has one prompt and several expected answers
    question_differs  the models may have been asked, or held to, different things
    """
    rows = verdicts["row"].to_numpy()
    # Rows that were dropped belong to one more item, which has no text.
    item_of = np.full(text.height, items.height, dtype=np.uint32)
    item_of[rows] = verdicts["item"].to_numpy()
    prompts, keys = _TextsByItem(items.height + 1), _TextsByItem(items.height + 1)
    both = {"prompt": prompts, "expected": keys}
    stored = {name: texts for name, texts in both.items() if name in text.columns}
    for batch in text.batches(rows, list(stored)) if stored else ():
        row = batch["row"].to_numpy()
        for name, texts in stored.items():
            texts.add(batch[name], row, item_of[row].astype(np.intp))
        advance(batch.height)
    usual = {name: found for name, texts in stored.items() if (found := texts.usual(item_of))}
    if key := usual.get("expected"):
        usual["expected"] = key._replace(by_item=_without_placeholders(key.by_item, verdicts, items, text))

    varies = prompts.differs.copy()
    reordered = _clear_same_questions(verdicts, TextStore(text.keys, usual), prompts, keys)
    pictures, lost = _read_pictures(rows, item_of, items.height + 1, text)
    has_pictures = pictures.sizes > 0
    if shown := pictures.usual(np.where(has_pictures[item_of], item_of, np.uint32(items.height))):
        usual["image"] = shown._replace(by_item=shown.by_item.str.split(" "))
    prompts.differs |= pictures.differs | lost.differs
    content = prompts.hashes + np.where(has_pictures, pictures.hashes, lost.hashes) * np.uint64(5)
    # Where most prompts differ, each model had its own template, and only another key shows another question.
    reworded = prompts.differs & keys.differs if prompts.mostly_differ else prompts.differs
    # Where most keys differ, the column describes each attempt.
    key_differs = keys.differs & ~prompts.differs & (not keys.mostly_differ)
    facts = pl.DataFrame(
        {
            "prompt": content + np.where(keys.differs, 0, keys.hashes) * np.uint64(3),
            "prompt_bytes": prompts.sizes,
            "key_bytes": keys.sizes,
            "prompt_varies": varies | prompts.differs,
            "prompt_differs": prompts.differs,
            "reordered": reordered,
            "has_media": prompts.has_files | (~has_pictures & (prompts.has_media | (lost.sizes > 0))),
            "key_differs": key_differs,
            "question_differs": reworded | key_differs,
        }
    ).with_columns(pl.when(pl.col("prompt_bytes") > 0, ~pl.col("prompt_varies")).then("prompt"))
    return facts.head(items.height), usual


def _read_pictures(
    rows: np.ndarray, item_of: npt.NDArray[np.uint32], n_items: int, text: TextStore
) -> tuple["_TextsByItem", "_TextsByItem"]:
    """The names of those that can be shown, and of the rest. One of each kind may be the same picture."""
    whole, lost = _TextsByItem(n_items), _TextsByItem(n_items)
    for batch in text.batches(rows, ["image"]) if "image" in text.columns else ():
        names, row = batch["image"].list.join(" "), batch["row"].to_numpy()
        is_lost = names.str.contains(MISSING).fill_null(False).to_numpy()
        for texts, kept in ((whole, ~is_lost), (lost, is_lost)):
            texts.add(names.filter(kept), row[kept], item_of[row[kept]].astype(np.intp))
    return whole, lost


def _clear_same_questions(
    verdicts: pl.DataFrame, text: TextStore, prompts: "_TextsByItem", keys: "_TextsByItem"
) -> npt.NDArray[np.bool_]:
    """Unmarks items whose prompts are forms of one question, and says which of them were reordered."""
    reordered = np.zeros_like(prompts.differs)
    # Another order keeps a prompt's size, which spares this slow reading for nearly all other prompts.
    doubted = prompts.differs & (prompts.has_media | prompts.has_own_turns | ~prompts.size_differs)
    rows = verdicts.select("row", "item").filter(doubted[verdicts["item"].to_numpy()])
    if rows.is_empty():
        return reordered
    seen: dict[int, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    columns = [column for column in ("prompt", "expected", "image") if column in text.columns]
    for batch in text.batches(rows["row"], columns):
        for row in batch.join(rows, on="row").drop("row").drop_nulls("prompt").unique().iter_rows(named=True):
            prompt, forms = prompt_form.wording(row["prompt"]), seen[row["item"]]
            forms["questions"].add(hash(prompt_form.question(prompt)))
            forms["orders"].add(hash(prompt_form.opening(prompt)))
            if media := prompt_form.media_hashes(prompt_form.opening(row["prompt"])):
                forms["media"].add(hash(media))
                forms["stored"].add(len(row.get("image") or ()) == len(media))
            if key := prompt_form.key_in_words(row.get("expected") or "", prompt):
                forms["keys"].add(hash(key))
    for item, forms in seen.items():
        # A mark hashes a picture as it was written, so it counts only where the picture is not there.
        if len(forms["questions"]) == 1 and (len(forms["media"]) <= 1 or all(forms["stored"])):
            prompts.differs[item], keys.differs[item] = False, len(forms["keys"]) > 1
            reordered[item] = len(forms["orders"]) > 1
    return reordered


def _without_placeholders(
    keys: pl.Series, verdicts: pl.DataFrame, items: pl.DataFrame, text: TextStore
) -> pl.Series:
    """The word None is no key where a whole family has it and passes with other answers."""
    missing = keys.head(-1).str.contains(rf"(?i)^\s*(?:{_MISSING})\s*$").fill_null(False)
    suspects = items.with_columns(missing=missing).filter(pl.col("missing").all().over("family"))
    if suspects.is_empty():
        return keys
    passes = (
        verdicts.filter("finished", "passed")
        .join(suspects.select("item", "family"), on="item", maintain_order="left")
        .filter(pl.int_range(pl.len()).over("family") < _MOST_PASSES)
    )
    given = text.read(passes["row"], ["answer"])["answer"]
    unextracted = given.is_null().arg_true()
    given.scatter(unextracted, text.read(passes["row"].gather(unextracted), ["response"])["response"])
    says_it = given.str.contains(rf"(?i)\b(?:{_MISSING})\b")
    shares = passes.with_columns(share=says_it).group_by("family").agg(pl.col("share").mean())
    keyless = items["family"].is_in(shares.filter(pl.col("share") < 0.5)["family"].implode())
    return keys.clone().scatter(keyless.arg_true(), None)


class _TextsByItem:
    """Outer spaces and CRLF aside: each item's text as a hash, its size, and whether it varies."""

    def __init__(self, n_items: int) -> None:
        self.hashes, self._exact_hashes = np.zeros((2, n_items), dtype=np.uint64)
        self.sizes, self.differs = np.zeros(n_items, dtype=np.uint32), np.zeros(n_items, dtype=np.bool_)
        self.size_differs, self.has_own_turns = np.zeros((2, n_items), dtype=np.bool_)
        self.has_media, self.has_files = np.zeros((2, n_items), dtype=np.bool_)
        self._firsts: list[pl.DataFrame] = []
        self._unusual_rows: list[np.ndarray] = []

    @property
    def mostly_differ(self) -> bool:
        return bool(2 * self.differs.sum() > max(np.count_nonzero(self.sizes), 2))

    def add(self, text: pl.Series, row: np.ndarray, item: np.ndarray) -> None:
        exact = text.hash().to_numpy()
        unseen = self._exact_hashes[item] != exact
        if not unseen.any():
            return
        text, row, item, exact = text.filter(unseen).fill_null(""), row[unseen], item[unseen], exact[unseen]
        tidy = text.str.strip_chars().str.replace_all("\r\n", "\n", literal=True)
        size, seen = tidy.str.len_bytes().to_numpy(), tidy.hash().to_numpy()
        new = np.flatnonzero((size > 0) & (self.sizes[item] == 0))
        new = new[np.unique(item[new], return_index=True)[1]]
        self.hashes[item[new]], self._exact_hashes[item[new]] = seen[new], exact[new]
        self.differs[item[(size > 0) & (self.hashes[item] != seen)]] = True
        self.sizes[item[new]] = size[new]
        self.size_differs[item[(size > 0) & (self.sizes[item] != size)]] = True
        marked = tidy.str.contains(f"{prompt_form.MEDIA}|{prompt_form.PICTURE_TOKEN}").to_numpy()
        self.has_media[item[marked & ~tidy.str.contains("</image>", literal=True).to_numpy()]] = True
        self.has_files[item[marked][tidy.filter(marked).str.contains(prompt_form.FILE).to_numpy()]] = True
        self.has_own_turns[item[tidy.str.contains(prompt_form.OWN_TURN, literal=True).to_numpy()]] = True
        np.maximum.at(self.sizes, item, size)
        self._unusual_rows.append(row[(size > 0) & (self._exact_hashes[item] != exact)])
        if self.sizes.sum(dtype=np.int64) > _MOST_USUAL_BYTES:
            self._firsts.clear()
        elif len(new):
            self._firsts.append(detached(pl.DataFrame({"item": item[new], "text": text.gather(new)})))

    def usual(self, item_of: npt.NDArray[np.uint32]) -> UsualText | None:
        """A row has its item's usual text if that is its own, or it has none and the item has no other."""
        if not self._firsts:
            return None
        firsts, nowhere = pl.concat(self._firsts), np.uint32(len(self.sizes) - 1)
        by_item = firsts["text"].clear(len(self.sizes)).scatter(firsts["item"], firsts["text"])
        if not len(unusual := np.concatenate(self._unusual_rows)):
            return UsualText(by_item, item_of)
        position = np.where(self.differs[item_of], nowhere, item_of)
        position[unusual] = nowhere
        return UsualText(by_item, position)
