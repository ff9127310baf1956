"""`sitegen edition`: the report as it stands, stored beside its results."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from sitegen.analysis.editions.outcomes import compare_outcomes
from sitegen.analysis.editions.privacy import without_questions
from sitegen.api.building import analysed, load
from sitegen.api.editions import as_edition
from sitegen.config import Config, localise
from sitegen.output.editions import check_new, editions_folder, read_editions, write_edition
from sitegen.render.language.catalogue import FALLBACK, Messages
from sitegen.render.theme import Theme
from sitegen.results.private_ids import published_questions
from sitegen.support.notices import Notice
from sitegen.support.packaged import packaged_languages
from sitegen.support.progress import Progress


@dataclass(frozen=True)
class Frozen:
    folder: Path
    verdict: str
    notices: tuple[Notice, ...]


def freeze(
    name: str, inputs: Sequence[Path], settings: Config, note: str, date: datetime.date, progress: Progress
) -> Frozen:
    folder = editions_folder(inputs)
    check_new(folder, name, inputs)
    earlier = read_editions(folder)
    # The site may be built in another language later.
    languages = sorted({settings.language, *packaged_languages()})
    folders = Theme(settings).template_folders
    catalogues = [Messages(language, folders) for language in languages]
    results = load(inputs, config=settings, progress=progress)
    found = analysed(results, progress)

    questions = {question for part in results.benchmarks.values() for question in published_questions(part)}
    edition = replace(without_questions(as_edition(found.suite, catalogues), questions), name=name, note=note)
    if earlier:
        compared = compare_outcomes(earlier[-1], edition)
        figures = structs.replace(edition.figures, since=earlier[-1].digest, comparisons=compared)
        edition = replace(edition, figures=figures)
    warnings = tuple(notice for notice in found.notices if notice.warning)
    return Frozen(write_edition(folder, edition, date), localise(edition.root.verdict[0], FALLBACK), warnings)
