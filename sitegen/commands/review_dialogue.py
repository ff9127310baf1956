"""Asking the author each open question, and recording the decisions."""

import sys
from collections import defaultdict
from typing import Literal

import polars as pl

from sitegen.advice.errata_file import ErrataFile
from sitegen.advice.questions import Decision, Question, decisions, errata_for, read_attempts
from sitegen.api.reviewing import UnderReview
from sitegen.commands.import_options import as_typed
from sitegen.commands.review_screen import meaning, screen
from sitegen.commands.terminal import printable, say
from sitegen.errors import SitegenError, counted, quoted

_OTHER_KEYS = "n next, without deciding   m more of the text   u undo   q quit"
_WORDS = {"skip": "n", "next": "n", "more": "m", "undo": "u", "quit": "q"}
_NO_FAULT = "No fault was found in the item or its grading."

Step = tuple[Decision, str] | Literal["skip", "undo"]


class Quit(Exception):
    pass


class Dialogue:
    def __init__(self, file: ErrataFile) -> None:
        self._file, self.decided = file, 0
        self._skipped: set[tuple[str, Question]] = set()
        self._reasons: dict[str, dict[Decision, str]] = defaultdict(dict)  # the last, by family

    def what_was_saved(self) -> str:
        saved = f"Saved {counted(self.decided, 'decision')} in {self._file.path}."
        return saved if self.decided else "No decision was made."

    def go_through(self, review: UnderReview) -> None:
        benchmark = review.results.config.benchmark
        before: UnderReview | None = None  # the last decision
        while waiting := [asked for asked in review.questions if (benchmark, asked) not in self._skipped]:
            question = waiting[0]
            attempts = read_attempts(question, review.results, review.summary)
            say(f"\n{screen(question, attempts, review.report)}")
            reasons = self._reasons[review.results.items["family"][question.item]]
            step = _ask(question, attempts, review, len(waiting), reasons)
            if step == "skip":
                self._skipped.add((benchmark, question))
            elif step != "undo":
                errata = errata_for(question, attempts, *step, benchmark)
                try:
                    after = review.after(errata)
                except SitegenError as error:
                    say(f"Not saved: {error.cause}")
                    continue
                self._file.append(errata)
                reasons["right" if step[0] == "all" else step[0]] = step[1]
                before, review, self.decided = review, after, self.decided + 1
            elif before and self._file.undo():
                review, before, self.decided = before, None, self.decided - 1
            else:
                say(f"Only the last decision can be undone. For another, edit {self._file.path}.")


def _ask(
    question: Question,
    attempts: pl.DataFrame,
    review: UnderReview,
    waiting: int,
    reasons: dict[Decision, str],
) -> Step:
    """A family's items tend to share a fault, so its last `reasons` are offered again."""
    offered = {decision[0]: decision for decision in decisions(question, attempts)}
    keys = "   ".join(f"{key} {meaning(decision, question, attempts)}" for key, decision in offered.items())
    words = _WORDS | {decision: key for key, decision in offered.items()}
    while True:
        say(f"{keys}\n{_OTHER_KEYS}")
        word, _, reason = _read(f"{waiting:,} to go> ").partition(" ")
        key = words.get(word.lower(), word.lower())
        if key in offered:
            usual = reasons.get(offered["r" if key == "a" else key], _NO_FAULT if key == "s" else "")
            prompt = f"Reason, which the report prints [Enter: {printable(usual) or 'go back'}]: "
            if reason := reason.strip() or _read(prompt) or usual:
                return offered[key], reason
        elif key == "m":
            say(screen(question, attempts, review.report, whole=True))
        elif key in ("n", "u"):
            return "skip" if key == "n" else "undo"
        elif key == "q":
            raise Quit
        elif word:
            say(f"{quoted(word)} is not a choice here. Type one of these letters:")


def _read(prompt: str) -> str:
    line = as_typed(input(prompt)).strip()
    if not sys.stdin.isatty():  # a terminal shows what was typed
        say(line)
    return line
