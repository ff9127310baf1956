"""What a results folder already holds, and what may be added to it."""

import re
from collections.abc import Iterable
from pathlib import Path

from sitegen.bench.bank import Bank
from sitegen.bench.rows import Slot
from sitegen.config import CONFIG_NAME, find_config, read_config
from sitegen.errors import SitegenError, quoted
from sitegen.results.discover import files_under, parquet_source
from sitegen.results.source import Source

_LONGEST_STEM = 80
_NEEDED = {*Slot._fields, "prompt", "response", "finish_reason"}
_OR_ELSEWHERE = "or name another folder with --out."
_ONE_BANK = "Results of two banks are never mixed. Name its bank with --bank, or another folder with --out."


def survey(folder: Path) -> dict[Path, Source]:
    if not folder.exists():
        return {}
    if not folder.is_dir():
        raise SitegenError("is a file.", fix="Name a folder for the results with --out.", file=folder)
    files = (file for file in files_under(folder) if file.suffix.lower() == ".parquet")
    return {file: parquet_source(file, file) for file in files}


def files_by_model(folder: Path, bank: Bank) -> dict[str, Path]:
    """Refuses a file that does not hold one model's real answers to this bank."""
    files: dict[str, Path] = {}
    for file, source in survey(folder).items():
        facts = source.facts()
        if facts.simulated:
            cause = "holds simulated results, which are never mixed with real ones."
            sample = f"the Parquet files and {CONFIG_NAME} in {file.parent}"
            raise SitegenError(cause, fix=f"Delete the sample ({sample}), {_OR_ELSEWHERE}", file=file)
        check_bank(file, facts.bank, bank)
        with source.reading():
            # The rows speak for themselves, since saving the file with another program drops its metadata.
            if _NEEDED.difference(source.scan().collect_schema()):
                fix = f"Move it out of the results folder, {_OR_ELSEWHERE}"
                raise SitegenError("does not hold results of the bench.", fix=fix, file=file)
            asked = source.scan().select("model", "item_id", "prompt").unique().collect()
        for model, item_id, prompt in asked.iter_rows():
            if item_id not in bank.items or bank.items[item_id].prompt != prompt:
                raise SitegenError("answers items that are not in this bank.", fix=_ONE_BANK, file=file)
            if files.setdefault(model, file) != file:
                cause = f"{files[model]} and {file} both hold answers of {quoted(model)}."
                raise SitegenError(cause, fix="Move one of them out of the results folder.")
        if asked["model"].n_unique() > 1:
            raise SitegenError("holds several models.", fix="Keep each in a file of its own.", file=file)
    return files


def check_bank(file: Path, identity: str, bank: Bank) -> None:
    if identity and identity != bank.identity:
        cause = f"answers bank {identity}, and this is bank {bank.identity}."
        raise SitegenError(cause, fix=_ONE_BANK, file=file)


def check_not_called_simulated(folder: Path) -> None:
    config = find_config([folder if folder.is_dir() else folder / "results.parquet"])
    if config and read_config(config).simulated:
        fix = "If it is the sample's, delete it. Else remove `simulated = true`, or use another --out."
        raise SitegenError("would label these real results as simulated.", fix=fix, file=config)


def file_for(model: str, folder: Path, taken: Iterable[Path] = ()) -> Path:
    """A name that is legal everywhere, and differs from the taken ones in more than letter case."""
    stem = "bench-" + re.sub(r"[^a-z0-9.]+", "-", model.lower())[:_LONGEST_STEM].strip("-.")
    names, name, copy = {path.name.lower() for path in taken}, f"{stem}.parquet", 1
    while name in names:
        copy += 1
        name = f"{stem}-{copy}.parquet"
    return folder / name
