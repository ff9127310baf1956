"""Where the results came from: the files' hashes, and what the files say about themselves."""

import dataclasses
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from sitegen.config import Config, FamilyFacts
from sitegen.errors import SitegenError
from sitegen.results.metadata import FileFacts
from sitegen.results.source import Source
from sitegen.results.table import InputFile


def hash_inputs(sources: Sequence[Source]) -> tuple[InputFile, ...]:
    """Names are relative to the folder that holds them all: they are published."""
    paths = sorted({Path(os.path.normpath(path.absolute())) for source in sources for path in source.origins})
    if not paths:
        return ()
    try:
        root = Path(os.path.commonpath([path.parent for path in paths]))
    except ValueError:  # different drives
        root = None
    hashed = []
    for path in paths:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        below = path.relative_to(root).parts[-3:] if root else (path.name,)
        # Harnesses spell a model's path or arguments into a name, as in __home__ann__model.
        below = tuple("…" if part.count("__") > 1 else part for part in below)
        hashed.append(
            InputFile(os.fsencode("/".join(below)).decode(errors="replace"), digest, path.stat().st_size)
        )
    return tuple(hashed)


def merge_file_facts(sources: Sequence[Source], facts: Sequence[FileFacts]) -> FileFacts:
    by_kind = {file.simulated: source.name for source, file in zip(sources, facts, strict=True)}
    if len(by_kind) > 1:
        raise SitegenError(
            f"{by_kind[True]} holds simulated results and {by_kind[False]} holds real ones.",
            fix="Keep them in separate folders, or delete the sample and its sitegen.toml.",
        )
    by_bank = {file.bank: source.name for source, file in zip(sources, facts, strict=True) if file.bank}
    if len(by_bank) > 1:
        first, second, *_ = by_bank.values()
        raise SitegenError(
            f"{first} and {second} answer different banks, so the same id means different questions.",
            fix="Keep each bank's results in a folder of its own.",
        )
    rules = [file.lenient_rule for file in facts if file.lenient_rule]
    return FileFacts(
        simulated=True in by_kind,
        bank=next(iter(by_bank), ""),
        lenient_rule=rules[0] if all(rule == rules[0] for rule in rules) and rules else "",
        families={name: family for file in facts for name, family in file.families.items()},
        run_settings={model: settings for file in facts for model, settings in file.run_settings.items()},
    ).choosing(*(choice for file in facts for choice in file.choices))


def with_file_facts(config: Config, facts: FileFacts) -> Config:
    """The author's settings win, but nothing can unsay that results are simulated."""
    families = {}
    for name in facts.families | config.families:
        stored, stated = facts.families.get(name, FamilyFacts()), config.families.get(name, FamilyFacts())
        families[name] = dataclasses.replace(
            stated, name=stated.name or stored.name, description=stated.description or stored.description
        )
    return dataclasses.replace(
        config,
        simulated=config.simulated or facts.simulated,
        lenient_rule=config.lenient_rule or facts.lenient_rule,
        families=families,
    )
