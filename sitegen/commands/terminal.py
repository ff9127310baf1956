"""All printing goes through here, so that users' text cannot steer the terminal."""

import re
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sitegen.support.notices import Notice
from sitegen.support.progress import Advance
from sitegen.support.workflow_commands import disarmed

_PLAIN_LINE_SECONDS = 10

# Control characters but for newline and tab, and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def complain(text: str) -> None:
    print(disarmed(printable(text)), file=sys.stderr, flush=True)


def say_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        say(f"{'Warning' if notice.warning else 'Note'}: {notice.text}")


@contextmanager
def progress_bar(label: str, total: int, unit: str) -> Iterator[Advance]:
    """On standard error: a bar on a terminal, and elsewhere a plain line now and then."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        scaled = unit == "B" or total >= 100_000
        with tqdm(
            desc=printable(label), total=total, unit=unit, unit_scale=scaled, leave=False, delay=1
        ) as bar:
            yield bar.update
        return
    said, done = time.monotonic(), 0

    def advance(more: int) -> None:
        nonlocal said, done
        done += more
        if time.monotonic() - said >= _PLAIN_LINE_SECONDS:
            said = time.monotonic()
            complain(f"{label}: {done / total:.0%} done" if total else label)

    yield advance
