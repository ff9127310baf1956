"""Test suites, endings, progress and contamination, arranged for their templates."""

from functools import cached_property

from sitegen.analysis.long_tasks import Contamination, LongTaskFigures
from sitegen.analysis.long_tasks.suites import HiddenGap
from sitegen.render.charts.axes import date_axis, share_axis
from sitegen.render.charts.chart import Chart, Point
from sitegen.render.report_part import ReportPart
from sitegen.render.sections.section import Section
from sitegen.render.text_formats import shortened

_LONGEST_MODE = 60

# The labels that the home benchmark writes have names in the catalogues. Any other is shown as it is.
_NAMED_MODES = {
    *("banned", "closing_note", "not_in_digits", "too_long", "too_short", "trap"),
    *("wrong_answer", "wrong_form", "wrong_initial"),
}


class LongTasksSection(Section):
    found: LongTaskFigures
    has_page = True
    grid_limits = (1, 0.99, 0.9, 0.75, 0.5)  # a cell is a shade darker for each that its mean is under
    mode_limits = (0, 0.1, 0.2, 0.4, 0.6)

    def __init__(self, site: ReportPart, name: str) -> None:
        super().__init__(site, name)
        found, suites, modes = self.found, self.found.test_suites, self.found.failure_modes
        self.records, self.progress = (suites.models, suites.progress) if suites else ({}, None)
        gaps = {model: record.hidden_gap for model, record in self.records.items() if record.hidden_gap}
        self.solved = self.listing(self.records, lambda record: (-record.solved, -record.tests_passed))
        self.gaps = self.listing(gaps, lambda hidden: -hidden.gap)
        self.patches = self.listing(found.patches)
        self.stops = self.listing(found.early_stops, lambda stops: -stops.gave_up / max(stops.failures, 1))
        self.modes = self.listing(modes.models if modes else None)
        self.contamination = self.listing(found.contamination, lambda row: -_score_change(row))
        released = self.progress.released if self.progress else {}
        self.dated = self.listing(released, lambda day: -day.toordinal())
        wanted = {
            "solved": suites,
            "grid": suites,
            "hidden": gaps,
            "patches": found.patches,
            "stops": found.early_stops,
            "modes": modes,
            "progress": self.progress,
            "contamination": found.contamination,
        }
        self.parts = [part for part, figures in wanted.items() if figures]
        self.lead = self.parts[0]  # the part that the front page reports

    @property
    def title(self) -> str:
        """Labels of failures or of contamination do not make tasks long."""
        return self.say(f"long.title.{self.lead if self.lead in ('modes', 'contamination') else 'tasks'}")

    @cached_property
    def clear_gaps(self) -> list[tuple[str, HiddenGap]]:
        clear = [(model, hidden) for model, hidden in self.gaps.every if (hidden.gap_low or 0) > 0]
        return sorted(clear, key=lambda row: -row[1].gap)

    @cached_property
    def most_contaminated(self) -> tuple[str, Contamination] | None:
        flagged = [(model, found) for model, found in self.contamination.every if found.contaminated_items]
        return max(flagged, key=lambda row: _score_change(row[1]), default=None)

    @property
    def contamination_cases(self) -> list[int]:
        rows = [found for _, found in self.contamination.rows]
        return [n for row in rows for n in (row.contaminated_items, row.items - row.contaminated_items)]

    def mode_name(self, mode: str) -> str:
        return self.say(f"modes.name.{mode}") if mode in _NAMED_MODES else shortened(mode, _LONGEST_MODE)

    @cached_property
    def progress_chart(self) -> Chart:
        progress, percent = self.progress, self.site.messages.percent
        assert progress

        def place(model: str) -> Point:
            day, solved = progress.released[model], self.records[model].solved
            return self.on_day(day, solved, percent(solved))

        points = self.points(reversed(progress.records), progress.released, place)
        series = self.best_and_others(points, progress.records, "section.records")
        x = date_axis(progress.released.values(), self.say("section.released"))
        y = share_axis(percent, self.say("progress.axis"))
        return Chart(self.say("progress.title"), x, y, series, right_margin=16)


def _score_change(found: Contamination) -> float:
    if not found.contaminated_items:
        return -2
    return -1 if found.score is None or found.clean_score is None else abs(found.clean_score - found.score)


SECTION = LongTasksSection
