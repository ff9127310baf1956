"""What a reader may use: the files of the import, and the records that are no attempts."""

import math
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from sitegen.importers.files import json_stream
from sitegen.importers.files.file import File
from sitegen.importers.values import Record as Record

_ROUNDING = 6e-5  # some harnesses print four decimals


@dataclass
class GivenFiles:
    """Readers are given plain paths. This keeps twelve of them from each decoding the same file."""

    files: dict[Path, File]
    outline: Callable[[File], Record]
    sheet: Callable[[File], pl.LazyFrame | None]
    last_read: File | None = None
    matches: dict[re.Pattern[str], list[File]] = field(default_factory=dict)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = GIVEN_FILES.set(self)
        try:
            yield
        finally:
            GIVEN_FILES.reset(token)


GIVEN_FILES = ContextVar[GivenFiles]("inputs")


def opened(path: Path | File) -> File:
    """The file at a path. If the reader now trips over a value, the error names this file."""
    inputs = GIVEN_FILES.get()
    inputs.last_read = path if isinstance(path, File) else inputs.files.get(path) or File(path, path)
    return inputs.last_read


def is_given(path: Path) -> bool:
    return path in GIVEN_FILES.get().files


def given_like(stem: re.Pattern[str]) -> list[File]:
    inputs = GIVEN_FILES.get()
    if stem not in inputs.matches:
        inputs.matches[stem] = [file for file in inputs.files.values() if stem.search(file.stem)]
    return inputs.matches[stem]


def outline(path: Path | File) -> Record:
    """The first object of a JSON file, with only the first element of its lists. Empty for other files."""
    return GIVEN_FILES.get().outline(opened(path))


def document(path: Path | File) -> Any:
    return json_stream.document(opened(path))


def records(path: Path | File, share: float = 1) -> Generator[Any]:
    """The values of JSON Lines or of an array. `share` is this reading's part of the progress."""
    return json_stream.records(opened(path), share)


def below(path: Path | File, *keys: str, rest: Record | None = None, share: float = 1) -> Iterator[Any]:
    """The elements of the array under these keys. Other values go in `rest`, if it has their key."""
    with json_stream.open_json(opened(path), share) as stream:
        yield from stream.below(keys, rest)
        stream.finish()


def sheet(path: Path | File) -> pl.LazyFrame | None:
    """The cells, as text, of a file that holds one table."""
    return GIVEN_FILES.get().sheet(opened(path))


def note(about: object, text: str) -> Record:
    return {"note": text, "about": str(about)}


def warning(about: object, text: str) -> Record:
    return {"warning": text, "about": str(about)}


def ungraded(path: Path | File) -> Record:
    return warning(path, "skipped, as none of its metrics grades single items.")


def mismatch(source: str, what: str, ours: float | None, theirs: object, why: str = "") -> str | None:
    """What to say if the rows do not give the source's own figure."""
    if ours is None or not isinstance(theirs, int | float) or math.isnan(theirs):
        return None
    said = f"the rows give {ours:.4g} for {what}, but {source} reports {theirs:.4g}."
    return f"{said} {why or 'The report uses the rows.'}" if abs(ours - theirs) > _ROUNDING else None
