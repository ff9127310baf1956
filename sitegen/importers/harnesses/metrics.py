"""Choosing, among the metrics that a reader offers, the one that decides a pass and its lenient twin."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from sitegen.errors import listed, quoted
from sitegen.importers.harnesses.reading import mismatch, note, warning
from sitegen.importers.job import Job
from sitegen.importers.values import Record, score

NO_LENIENT = "none"
LENIENT_SCORE = "lenient_score"

# Where a harness grades twice, the second name is the first with one of these replacements.
_RELAXED = (
    ("strict-match", "flexible-extract"),
    ("strict", "loose"),
    ("strict", "lenient"),
    ("exact_match", "quasi_exact_match"),
)


class ChosenMetrics:
    def __init__(self, offered: dict[str, Record], job: Job) -> None:
        """`offered` has the default first. An option may give a whole name, or a part between , or /."""
        self.offered, settings = offered, job.settings
        asked = _asked(job, "--metric", settings.metric, list(offered))
        self.strict = strict = asked or next(iter(offered))
        # What follows the comma is a filter or a split, and does not vouch for the metric.
        self.confirmed = bool(asked) and settings.metric != strict.partition(",")[2]
        self.lenient = None
        if settings.lenient != NO_LENIENT:
            others = sorted(offered, key=lambda name: -len(_parts(name) & _parts(strict)))
            others.remove(strict)
            twins = (offered[strict].get("lenient"), *(strict.replace(*pair) for pair in _RELAXED))
            twin = next((twin for twin in twins if twin in others), None)
            self.lenient = _asked(job, "--lenient", settings.lenient, others) or twin
        self._grades: dict[str, dict[Any, list[float]]] = defaultdict(lambda: defaultdict(list))
        self._with_gaps: set[str] = set()  # the metrics that left an attempt ungraded
        self._lacking, self._instead = Counter[str](), ""
        self._models: dict[str, bool] = {}  # whether any of its attempts has the metric

    def rows(self, attempt: Record) -> list[Record]:
        """An attempt as the chosen metrics see it. A list of grades is that many attempts."""
        grades, model = attempt["metrics"], attempt.get("model", "")
        self._models[model] = self._models.get(model) or self.strict in grades
        if self.strict not in grades:
            self._lacking[self.strict] += 1
            self._instead = next(iter(grades), self._instead)
            return []
        rows = self._counted(self.strict, attempt)
        if self.lenient and self.lenient not in grades:
            self._lacking[self.lenient] += 1
        elif self.lenient:
            lenient = self._counted(self.lenient, attempt)
            graded = any(row.get(key) is not None for row in rows for key in ("passed", "score"))
            if len(rows) == 1 and graded and not lenient[0].get("unfinished"):
                mean = fmean(row["score"] for row in lenient) if lenient[1:] else lenient[0].get("score")
                passed = lenient[0].get("passed") if self.offered[self.lenient].get("verdicts") else None
                return [attempt | rows[0] | {LENIENT_SCORE: mean, "passed_lenient": passed}]
        return [attempt | row for row in rows]

    def _counted(self, name: str, attempt: Record) -> list[Record]:
        grade, facts = attempt["metrics"][name], self.offered[name]
        rows = grade if isinstance(grade, list) else [grade]
        rows = [row if isinstance(row, dict) else {"score": row} for row in rows]
        for row in rows:
            if (value := score(row.get("passed" if facts.get("verdicts") else "score"))) is not None:
                self._grades[name][attempt["item_id"] if facts.get("by_item") else None].append(value)
            else:
                self._with_gaps.add(name)
        return rows

    def notices(self, harness: str, subject: str, file: object) -> Iterator[Record]:
        strict, lenient = self.strict, self.lenient
        said = f"{harness}'s {quoted(strict)} decides a pass"
        said += f", and {quoted(lenient)} a lenient pass." if lenient else "."
        choice = f" --metric and --lenient choose among {listed(self.offered, 6)}."
        yield note(subject, said + choice * (len(self.offered) > 1))
        yield from self.offered[strict].get("notices", ())
        if left_out := self._lacking[strict]:
            other = f" --metric {self._instead} reads those instead." if self._instead else ""
            yield note(subject, f"{left_out:,} attempts have no {quoted(strict)}, and are left out.{other}")
        if lost := sorted(model for model, graded in self._models.items() if model and not graded):
            yield warning(subject, f"{listed(lost)} left out, as {quoted(strict)} has not graded them.")
        if lenient and self._lacking[lenient]:
            yield warning(file, f"{self._lacking[lenient]:,} items have no {lenient}. Was it cut short?")
        for name, groups in self._grades.items():
            facts, mean = self.offered[name], fmean(map(fmean, groups.values()))
            what, why = facts.get("figure", name), facts.get("why", "")
            if name in self._with_gaps:
                why = f"It may count as failures the attempts that are unfinished here. {why}".strip()
            if differs := mismatch(harness, what, mean, facts.get("headline"), why):
                yield warning(file, differs)


def _asked(job: Job, flag: str, wanted: str | None, names: Sequence[str]) -> str | None:
    if not wanted:
        return None
    found = wanted if wanted in names else next((name for name in names if wanted in _parts(name)), None)
    job.looked_for(flag, wanted, names, found=found is not None)
    return found


def _parts(name: str) -> set[str]:
    return set(re.split("[,/]", name))
