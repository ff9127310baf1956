"""The instructions with which every prompt of a family starts or ends."""

import re
from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from sitegen.render.questions import read_questions
from sitegen.render.report_part import ReportPart

SHORT_PROMPT = 350  # characters; such a prompt is read whole
_FEWEST_FOLDED = 100
_JOINTS = [re.compile(joint) for joint in (r"\n\s*\n", r"\n", r"[.!?:] +|[。！？：]")]  # the best first


class Instructions(NamedTuple):
    opening: str = ""
    ending: str = ""

    def sizes_in(self, prompt: str) -> tuple[int, int]:
        """How many characters can fold at each end, in whole paragraphs, lines or sentences."""
        opening = _common_opening(self.opening, prompt)
        ending = _common_ending(self.ending, prompt[len(opening) :])
        ending = re.split("[?？]", ending)[-1]  # a question stays in view, though every prompt asks it
        before = _last_joint(opening)
        if (folded := opening[:before].rstrip()).endswith(("?", "？")):
            before = _last_joint(folded[:-1])
        after = next((len(ending) - first.end() for joint in _JOINTS if (first := joint.search(ending))), 0)
        if len(prompt) <= SHORT_PROMPT or not prompt[len(opening) :].strip():
            return 0, 0
        return before * (before >= _FEWEST_FOLDED), after * (after >= _FEWEST_FOLDED)


def read_instructions(site: ReportPart, families: Collection[int]) -> dict[int, Instructions]:
    """By the families' numbers."""
    of_item, found = pl.Series("family", site.report.families.of_item), dict[int, Instructions]()
    for batch in read_questions(site, of_item.is_in(list(families)).to_numpy()) if families else ():
        prompts = batch.select("prompt", of_item.gather(batch["item"])).drop_nulls()
        for (family,), of_family in prompts.group_by("family"):
            first = of_family["prompt"][0]
            found[family] = _narrowed(found.get(family, Instructions(first, first)), of_family["prompt"])
    return found


def _last_joint(text: str) -> int:
    return next((found[-1].end() for joint in _JOINTS if (found := list(joint.finditer(text)))), 0)


def _narrowed(known: Instructions, prompts: pl.Series) -> Instructions:
    opening, ending = known
    while len(other := prompts.filter(~prompts.str.starts_with(opening))):
        opening = _common_opening(opening, other[0])
    while len(other := prompts.filter(~prompts.str.ends_with(ending))):
        ending = _common_ending(ending, other[0])
    return Instructions(opening, ending)


def _common_opening(text: str, other: str) -> str:
    return text[: next((at for at, letter in enumerate(text) if other[at : at + 1] != letter), len(text))]


def _common_ending(text: str, other: str) -> str:
    return _common_opening(text[::-1], other[::-1])[::-1]
