"""Every address of a report, from its front page's folder. All are a promise.

Pages end in index.html so that they also work from disk.
"""

import re
from functools import lru_cache
from urllib.parse import quote

from sitegen.support.slugs import slug

FRONT = "index.html"
MODELS = "models/index.html"
FAMILIES = "families/index.html"
FAILURES = "failures/index.html"
COMPARE = "compare/index.html"
METHOD = "method/index.html"
HEALTH = "health/index.html"
DATA = "data/index.html"
PREVIEW = "preview.png"  # the front page's link preview
REPORT_JSON = "data/report.json"
VERDICTS = "data/verdicts.parquet"
BOARD_PIECES = "leaderboard.js"  # from which the front page saves the board as it is shown

# The files in data/ that go into a paper, by their name and then their suffix.
_AS_TEXT = {"md": "Markdown", "tex": "LaTeX"}
EXPORTS = {"leaderboard": _AS_TEXT | {"svg": "SVG", "png": "PNG"}}
EXPORTS |= dict.fromkeys(("matrix", "pass-rates", "excess-failures", "lenient", "benchmarks"), _AS_TEXT)

# In a model's folder.
CARD_JSON = "card.json"
FAILURES_PARQUET = "failures.parquet"

# What the scripts of the two pages load.
FAILURES_DATA = "failures/data/"
COMPARE_DATA = "compare/data/"

# These are at the root of the site, however many reports it holds.
NOT_FOUND = "404.html"
SITEMAP = "sitemap.xml"
ASSETS = "assets/"
EDITIONS = "editions/index.html"
FEED = "editions/feed.xml"

# With several benchmarks, each report has a folder in this one, and the root has their overview.
BENCHMARKS = "benchmarks/"
SUITE_JSON = "data/suite.json"

_SECTIONS = "ceiling/"
_FILE = re.compile(r"/[^/]+\.(?:html|json|jsonl|md|tex|txt|png|svg|csv|parquet)$")

FOLDERS = tuple(
    path.split("/")[0] for path in (MODELS, FAMILIES, FAILURES, COMPARE, METHOD, HEALTH, _SECTIONS, DATA)
)


def benchmark_folder(benchmark: str) -> str:
    return f"{BENCHMARKS}{slug(benchmark)}/"


def model_file(model: str, name: str = "index.html") -> str:
    return _beside(MODELS, f"{slug(model)}/{name}")


def is_model_folder(path: str) -> bool:
    return bool(re.fullmatch(_beside(MODELS, "[a-z0-9][a-z0-9._-]*/"), path))


def family_file(family: str, name: str = "index.html") -> str:
    return _beside(FAMILIES, f"{slug(family)}/{name}")


def edition_file(edition: str, name: str = "index.html") -> str:
    return _beside(EDITIONS, f"{edition}/{name}")


def data_file(name: str) -> str:
    return _beside(DATA, name)


def picture(name: str, suffix: str) -> str:
    return f"pictures/{name.partition('.')[0]}.{suffix}"


def section_page(section: str) -> str:
    return f"{_SECTIONS}{section}/index.html"


def up_from(path: str) -> str:
    """The way from a file back to the folder that its path starts in."""
    return "../" * path.count("/")


def possible_roots(path: str) -> list[str]:
    """Where the report may be that a page, a download or a folder at this path is part of, nearest first."""
    parts = _FILE.sub("", path).rstrip("/").split("/")
    outer = [parts[:-depth] for depth in (1, 2) if depth < len(parts) and parts[-depth] in FOLDERS]
    return ["/".join(root) for root in (parts, *outer)]


def failures(**filters: object) -> str:
    """The explorer. The filters are the names in its form, and `item`. A switch is on at 1."""
    return _with_query(FAILURES, filters)


def item(item_id: str) -> str:
    return failures(item=item_id)


def compare(a: str | None = None, b: str | None = None) -> str:
    return _with_query(COMPARE, {"a": a, "b": b})


def dispute(repository: str, contact: str, title: str, body: str) -> str:
    """A new issue or an email, filled in; or the author's page; or "" with neither setting."""
    if repository:
        return _new_issue(repository, title, body)
    if not contact or contact.startswith(("https://", "http://")):
        return contact
    return _with_query(f"mailto:{contact.removeprefix('mailto:')}", {"subject": title, "body": body})


def _new_issue(repository: str, title: str, body: str) -> str:
    home = repository.rstrip("/").removesuffix(".git")
    if "gitlab" in home.split("/")[2]:
        return _with_query(f"{home}/-/issues/new", {"issue[title]": title, "issue[description]": body})
    return _with_query(f"{home}/issues/new", {"title": title, "body": body})


def _beside(page: str, name: str) -> str:
    return page.removesuffix("index.html") + name


def _with_query(path: str, query: dict[str, object]) -> str:
    given = "&".join(_parameter(key, str(value)) for key, value in query.items() if value is not None)
    return f"{path}?{given}" if given else path


@lru_cache(maxsize=4096)  # tables link to the same few models and families again and again
def _parameter(key: str, value: str) -> str:
    return f"{quote(key, safe='')}={quote(value, safe='')}"
