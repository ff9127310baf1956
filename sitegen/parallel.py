"""Using a second core for work that releases the interpreter, such as decoding Parquet."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

# Each one holds a batch in memory, and polars already spreads a large read over the other cores.
_WORKERS = 2
# Each spends much of its time in handing work to polars and getting the interpreter back.
_EAGER_WORKERS = 4


def ahead(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Generator[Outcome, None, None]:
    """`map`, in order, with the next outcomes already under way."""
    with ThreadPoolExecutor(_WORKERS) as pool:
        running: deque[Future[Outcome]] = deque()
        for task in tasks:
            running.append(pool.submit(work, task))
            if len(running) > _WORKERS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@contextmanager
def all_beside(work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Iterator[Outcome]]:
    """`map`, in order, for small outcomes: it starts at once, and no task outlives the block."""
    pool = ThreadPoolExecutor(_EAGER_WORKERS)
    try:
        yield pool.map(work, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def beside(work: Callable[[], Outcome]) -> Future[Outcome]:
    """Start work that writes nothing. If its outcome is never asked for, it does not hold up the exit."""
    outcome: Future[Outcome] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome
