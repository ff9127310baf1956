"""How long work reports its progress without printing: the caller supplies the display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

Advance = Callable[[int], object]


class Progress(Protocol):
    """Use as `with progress("Reading", total=9, unit="file") as advance: advance(1)`."""

    def __call__(self, label: str, total: int, unit: str) -> AbstractContextManager[Advance]: ...


@contextmanager
def silent(label: str, total: int, unit: str) -> Iterator[Advance]:
    yield lambda done: None


def checked(progress: Progress, checkpoint: Callable[[], None]) -> Progress:
    """The same display, for work that can be stopped at each of its steps."""

    @contextmanager
    def display(label: str, total: int, unit: str) -> Iterator[Advance]:
        with progress(label, total, unit) as advance:

            def step(done: int) -> None:
                checkpoint()
                advance(done)

            yield step

    return display
