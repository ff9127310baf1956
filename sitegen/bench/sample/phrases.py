"""The shape of the sentences that made-up models write with.

In a template, `[a|b]` offers a choice. The first choice of each never holds a word that an item may ban.
"""

import re
from dataclasses import dataclass
from functools import cache
from itertools import product


@dataclass(frozen=True)
class SampleWording:
    places: dict[str, str]  # sentences, of which the first can be a clause
    settings: dict[str, str]  # by weather: a template around {clause}, for a first sentence of any length
    moods: dict[str, str]  # sentences by weather, season and time of day
    anywhere: tuple[str, ...]
    verse_openings: dict[str, str]  # by initial
    verse_endings: tuple[str, ...]


@cache
def forms(template: str) -> list[str]:
    """Every way to read a template."""
    parts = re.split(r"\[(.*?)\]", template)
    return ["".join(chosen) for chosen in product(*(part.split("|") for part in parts))]
