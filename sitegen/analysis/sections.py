"""The sections that a report has only when its results have their figures.

The module `analysis/<name>` of each has `analyse(results, outcomes, board)`.
It returns a dataclass, and each field of that which is not None is a key of report.json.
"""

from importlib import import_module
from typing import Any

from sitegen.analysis.outcomes import Outcomes
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.results.table import Results

# In the order of the front page. A section that names columns is not even loaded without one of them.
SECTIONS: dict[str, tuple[str, ...]] = {
    "trends": (),  # dates and prices are in the settings
    "time_horizon": ("human_minutes",),
    "cost": (),  # repeated attempts are enough
    "long_tasks": (
        *("tests_visible_passed", "tests_hidden_passed", "tests_kept_passed"),
        *("token_budget", "failure_mode", "contaminated"),
    ),
}


def analyse_sections(results: Results, outcomes: Outcomes, board: Leaderboard) -> dict[str, Any]:
    """The figures of each section that has any."""
    found = {
        name: import_module(f"sitegen.analysis.{name}").analyse(results, outcomes, board)
        for name, columns in SECTIONS.items()
        if not columns or any(map(results.has, columns))
    }
    return {name: figures for name, figures in found.items() if any(vars(figures).values())}
