"""Ctrl-C and SIGTERM: they unwind, which removes temporary files, but wait while a site is swapped in."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    def leave(number: int, frame: FrameType | None) -> None:
        raise SystemExit(128 + number)

    unhandled = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    with _handled([signal.SIGTERM] if unhandled else [], leave):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    received: list[int] = []
    try:
        with _handled([signal.SIGINT, signal.SIGTERM], lambda number, frame: received.append(number)):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextmanager
def _handled(numbers: Iterable[int], handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():  # no other thread may set a handler
            for number in numbers:
                if signal.getsignal(number) is not None:  # one set outside Python could not be put back
                    restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
