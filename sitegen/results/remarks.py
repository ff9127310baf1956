"""What the reader has to tell the author about results that it accepted."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from sitegen.config import CONFIG_NAME, Config, ModelFacts
from sitegen.config.models import MODEL_TABLE
from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.results.schema import BENCH_FOLDER
from sitegen.support.notices import Notice


def said_once(notices: Iterable[tuple[str, Notice]]) -> Iterator[Notice]:
    """Each notice comes with what it is about. The same words about several files or tasks are joined."""
    subjects: dict[Notice, dict[str, None]] = {}
    for about, notice in notices:
        subjects.setdefault(notice, {})[about] = None
    for notice, names in subjects.items():
        yield Notice(f"{listed(names, 3, str)}: {notice.text}", notice.warning)


def unsaved_answers(folders: Iterable[Path]) -> Iterator[Notice]:
    for folder in folders:
        if any((folder / BENCH_FOLDER).glob("*.jsonl")):
            text = f"A bench run in {folder} is under way or was killed, so its newest answers are left out."
            yield Notice(f"{text} Let it finish, or run it again.", warning=True)


def unmatched_settings(
    config: Config, models: Collection[str], families: Collection[str]
) -> Iterator[Notice]:
    refuse_same_names("model", {name: config.models.get(name, ModelFacts()).name for name in models})
    # A privacy file may be about other results too, so there only a near miss is taken for a slip.
    kept = [name for name in config.families if not config.privacy_file or did_you_mean(name, families)]
    yield from unmatched("models", dict.fromkeys(config.models), models)
    yield from unmatched("families", {name: config.families[name].publish_text for name in kept}, families)


def refuse_same_names(kind: str, shown: Mapping[str, str]) -> None:
    """`shown` has what the settings call each, if anything."""
    owners: dict[str, str] = {}
    for name, title in shown.items():
        if (owner := owners.setdefault(title or name, name)) != name:
            cause = f"{quoted(owner)} and {quoted(name)} would both be shown as {quoted(title or name)}."
            raise SitegenError(cause, fix=f"Give each {kind} a name of its own.", file=CONFIG_NAME)


def unmatched(table: str, described: Mapping[str, bool | None], known: Collection[str]) -> Iterator[Notice]:
    """`described` has the `publish_text` of each name in that table of the settings."""
    if not (absent := [name for name in described if name not in known]):
        return
    private = [name for name in absent if described[name] is False]
    hint = f"{did_you_mean((private or absent)[0], known)}The {table} are {listed(known, 12)}."
    if private:  # going on would publish the very text that was meant
        cause = f"publish_text = false is set for {table} that the results do not have: {listed(private)}."
        raise SitegenError(cause, fix=hint, file=CONFIG_NAME)
    where = f"{CONFIG_NAME} or {MODEL_TABLE}" if table == "models" else CONFIG_NAME
    yield Notice(f"{where} describes {table} that the results do not have: {listed(absent)}. {hint}", True)
