"""GitHub's runner obeys commands in whatever a step prints, so users' text must spell none."""

import re

_OPENING = re.compile(r"(?m)^[^\S\n]*(?=::)|##(?=\[)")


def disarmed(text: str) -> str:
    return _OPENING.sub("\\g<0>\u2060", text)
