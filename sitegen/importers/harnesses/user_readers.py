"""Readers that users wrote: those that --reader names, and those that installed packages offer."""

import inspect
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers.conversation import task
from sitegen.importers.values import Record
from sitegen.results.cells import READERS, label
from sitegen.results.messages import turns_of
from sitegen.results.schema import SMALL_COLUMNS

ENTRY_POINT = "sitegen.readers"
PROTOCOL = "docs/sources/readers.md"

_FIX = f"Mend the reader. {PROTOCOL} says what it has to do."
_OUTCOMES = {"passed", "score", "metrics", "unfinished", "finish_reason"}


class UserReader:
    """Stands in for the module, so that whatever goes wrong in it names its line and the input."""

    def __init__(self, module: Any, name: str) -> None:
        self.NAME = str(getattr(module, "NAME", name))
        self.TOGETHER = getattr(module, "TOGETHER", False)
        self._module, self._file = module, getattr(module, "__file__", name)
        self._yielding: Any = None
        for needed in ("recognise", "read"):
            if not callable(getattr(module, needed, None)):
                raise SitegenError(f"has no function {needed}(path).", fix=_FIX, file=self._file)

    def recognise(self, path: Path) -> bool:
        with _naming_line(self._file, f"was asked about {path}"):
            return bool(self._module.recognise(path))

    def read(self, *paths: Path) -> Iterator[Record]:
        run: Record = {}
        self._yielding = None
        for record in self._records(paths):
            if not isinstance(record, dict):
                raise ValueError(f"a {type(record).__name__} is no dict")
            if "item_id" in record or not record.keys() & {"run", "about"}:
                _check_attempt(record, run)
                if not record.get("prompt") and (turns := turns_of(record.get("messages"))):
                    record = record | {"prompt": task(turns)}
            else:
                run = record.get("run", run)
            yield record

    def _records(self, paths: tuple[Path, ...]) -> Iterator[Any]:
        with _naming_line(self._file, f"read {listed(paths, 3, str)}"):
            self._yielding = self._module.read(*paths)
            if isinstance(self._yielding, dict | str) or not isinstance(self._yielding, Iterable):
                raise self.refusal(TypeError("read() has to yield a dict for each attempt"), paths)
            for record in self._yielding:  # noqa: UP028 (`yield from` would close it, and lose its line)
                yield record

    def refusal(self, error: Exception, paths: Iterable[Path]) -> SitegenError:
        """Of the value that it gave last."""
        frame = getattr(self._yielding, "gi_frame", None)
        code = getattr(inspect.unwrap(self._module.read), "__code__", None)
        line = frame.f_lineno if frame else code and code.co_firstlineno
        detail = error if type(error) is ValueError else f"{type(error).__name__}: {error}"
        cause = f"gave a wrong value as it read {listed(paths, 3, str)}: {detail}."
        return SitegenError(cause, fix=_FIX, file=f"{self._file}, line {line}")


def user_readers(files: Iterable[Path | str]) -> list[UserReader]:
    readers = []
    for path in map(Path, files):
        if not path.is_file():
            raise SitegenError("is not a file.", fix="Give --reader a Python file.", file=path)
        module = ModuleType(f"sitegen_reader_{path.stem}")
        module.__file__ = str(path)
        sys.modules[module.__name__] = module  # where a dataclass looks for its module
        with _naming_line(str(path), "was loaded"):  # not imported, which would leave a __pycache__
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        readers.append(UserReader(module, path.stem))
    for offered in sorted(entry_points(group=ENTRY_POINT), key=lambda offered: offered.name):
        with _naming_line(offered.value, f"was loaded for the entry point {quoted(offered.name)}"):
            readers.append(UserReader(offered.load(), offered.name))
    return readers


@contextmanager
def _naming_line(file: str, doing: str) -> Iterator[None]:
    try:
        yield
    except SitegenError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [(frame.filename, frame.lineno) for frame in frames if frame.filename == file]
        # A package's file is not known until it has loaded.
        places = places or [(frame.filename, frame.lineno) for frame in frames if frame.name == "<module>"]
        if isinstance(error, SyntaxError) and not places:
            places = [(error.filename or file, error.lineno)]
        where = "{}, line {}".format(*places[-1]) if places else file
        cause = f"the reader failed as it {doing}: {type(error).__name__}: {error}"
        raise SitegenError(cause, fix=_FIX, file=where) from error


def _check_attempt(attempt: Record, run: Record) -> None:
    for name, value in ("item_id", attempt.get("item_id")), ("model", attempt.get("model", run.get("model"))):
        if label(value) is None:
            raise ValueError(f"an attempt has no {name}; its keys are {listed(attempt, 20)}")
    if not attempt.keys() & _OUTCOMES:
        raise ValueError(f"an attempt has neither passed nor score; its keys are {listed(attempt, 20)}")
    if (messages := attempt.get("messages")) and not turns_of(messages):
        raise ValueError(f"messages is {quoted(messages)}, which is not a list of dicts with a role")
    for name in attempt.keys() & SMALL_COLUMNS:
        try:
            READERS[name](attempt[name])
        except ValueError as wanted:
            raise ValueError(f"{name} is {quoted(attempt[name])}, which is not {wanted}") from None
