"""One of the author's files, opened as text whether or not it is gzipped. The locale has no say."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, cast

from sitegen.errors import SitegenError
from sitegen.importers.files.limits import check_unpacked
from sitegen.support.progress import Advance

DAMAGE_FIX = "Copy or write the file again, or move it out of the results."
_CHUNK = 1 << 18
_COMMONEST = ("GB18030", "Windows-1252")  # a few words fit several encodings about equally well


def name_text(name: str) -> str:
    """A file's name as text, the same in every locale."""
    return os.fsencode(name).decode("utf-8", "replace")


@dataclass(eq=False)
class File:
    path: Path
    root: Path  # the input that it was found under
    stated_encoding: str | None = None
    advance: Advance = lambda done: None
    counted: int = 0

    def __str__(self) -> str:
        return str(self.path)

    @property
    def given_by_name(self) -> bool:
        return self.path == self.root

    @property
    def name(self) -> str:
        """Without `.gz`, so that a gzipped file pairs with its neighbours as the plain one does."""
        name = name_text(self.path.name)
        return name[:-3] if name.lower().endswith(".gz") else name

    @property
    def stem(self) -> str:
        return Path(self.name).stem

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @property
    def folder(self) -> Path:
        return Path(os.path.abspath(self.path)).parent  # noqa: PTH100 (resolving would follow links)

    @property
    def places(self) -> dict[str, str]:
        """The columns that --compute sees beside a table's own."""
        return {"file": self.stem, "folder": name_text(self.folder.name)}

    @cached_property
    def size(self) -> int:
        return self.path.stat().st_size

    @cached_property
    def magic(self) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(4)

    @property
    def gzipped(self) -> bool:
        return self.magic.startswith(b"\x1f\x8b")

    @property
    def zipped(self) -> bool:
        return self.magic in (b"PK\x03\x04", b"PK\x05\x06")

    @property
    def is_parquet(self) -> bool:
        return self.path.suffix.lower() == ".parquet" or self.magic == b"PAR1"

    @cached_property
    def encoding(self) -> str:
        """Unicode shows itself, so the stated encoding is for the files that are not Unicode."""
        with self._bytes(share=0) as stream:
            if isinstance(stream, gzip.GzipFile):
                _check_gzip(stream, self)
            found = _detect_encoding(stream, self)
        return found if found.startswith("utf") else self.stated_encoding or found

    def count(self, size: float) -> None:
        step = min(int(size), self.size - self.counted)
        self.counted += step
        self.advance(step)

    @contextmanager
    def text(self, share: float = 1) -> Iterator[IO[str]]:
        """Line ends come as they are. `share` is how much of the work on this file one reading is."""
        encoding = self.encoding
        try:
            with self._bytes(share) as stream, io.TextIOWrapper(stream, encoding, newline="") as text:
                yield text
        except UnicodeError as error:
            cause = f"is cut off, or is not all in one encoding: it starts as {encoding} ({error})."
            fix = "Save it as UTF-8, or name its encoding, as in --encoding cp1252."
            raise SitegenError(cause, fix=fix, file=self) from error

    def beside(self, folder: Path, name: str) -> "File | None":
        """A file that belongs with this one, even if the author named only this one."""
        for path in (folder / name, folder / f"{name}.gz"):
            if path.is_file():
                shown = path if self.path.is_absolute() else Path(os.path.relpath(path))
                return File(shown, self.root, self.stated_encoding)
        return None

    @contextmanager
    def _bytes(self, share: float) -> Iterator[IO[bytes]]:
        try:
            with io.BufferedReader(_Counted(self, share), 1 << 16) as stream:
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if self.gzipped else stream
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise SitegenError(f"is cut off or damaged ({error}).", fix=DAMAGE_FIX, file=self) from error


def _check_gzip(stream: Any, file: File) -> None:
    """Finds damage and excess at the speed of zlib, not of a parser."""
    lines = 0
    while chunk := stream.read(_CHUNK):
        lines += max(chunk.count(b"\n"), chunk.count(b"\r"))
        check_unpacked(stream.tell(), stream.fileobj.tell(), file, lines)
    stream.rewind()


def _detect_encoding(stream: IO[bytes], file: File) -> str:
    import chardet  # a folder of Parquet does without

    sample = stream.read(_CHUNK)
    wide = b"\0" in sample[:16]
    if not wide:
        # The detector reads only the start of its sample, where ids and repeats would drown a few words.
        while sample and sample.isascii():
            sample = stream.read(_CHUNK)
        words = re.split(rb'[\s,;"]', sample + stream.readline(_CHUNK))
        sample = b" ".join(word for word in dict.fromkeys(words) if not word.isascii())
    fits = chardet.detect_all(sample, True, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    best = max(fits, key=lambda fit: fit["confidence"] * (2 if fit["encoding"] in _COMMONEST else 1))
    encoding = (best["encoding"] or "utf-8").lower()
    if wide and not encoding.startswith(("utf-16", "utf-32")):
        raise SitegenError("is not text, or is damaged.", fix=DAMAGE_FIX, file=file)
    return encoding


class _Counted(io.FileIO):
    def __init__(self, file: File, share: float) -> None:
        super().__init__(file.path)
        self._file, self._share = file, share

    def readinto(self, buffer: Any) -> int | None:
        size = super().readinto(buffer)
        self._file.count((size or 0) * self._share)
        return size
