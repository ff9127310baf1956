"""The lists of pages, from which a site's files, its navigation and its sitemap follow."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sitegen import routes
from sitegen.analysis.suite import Suite
from sitegen.render import front
from sitegen.render.cards import Cards, read_cards
from sitegen.render.downloads import data_files
from sitegen.render.families import family_files
from sitegen.render.language.catalogue import Messages
from sitegen.render.matrix import arrange_matrix
from sitegen.render.models.files import card_files
from sitegen.render.overview import Overview
from sitegen.render.report_part import ReportPart
from sitegen.render.sections import open_sections, section_pages
from sitegen.render.site_part import SitePart
from sitegen.render.text_budget import benchmark_shares
from sitegen.render.text_files import write_text_files
from sitegen.render.theme import Theme
from sitegen.results.public_text import PublicText
from sitegen.support.notices import Notice
from sitegen.support.progress import Progress, labelled
from sitegen.support.site_file import SiteFile

if TYPE_CHECKING:
    from sitegen.render.editions.words import EditionWords


class Pages(NamedTuple):
    files: Iterable[SiteFile]  # made only as they are asked for, by when the navigation is known
    label: str = ""  # for a place in the navigation: its message, after "nav."
    path: str = ""  # and where that leads


def report_pages(
    site: ReportPart, cards: Cards, scratch: Path, notify: Callable[[Notice], None]
) -> list[Pages]:
    sections, matrix = open_sections(site), arrange_matrix(site)
    explorer, compare, models = write_text_files(site, cards, sections, scratch)
    return [
        Pages(front.front_page(site, cards, sections, matrix), "report", routes.FRONT),
        Pages(front.models_page(site), "models", routes.MODELS),
        Pages(front.health_page(site)),
        Pages(section_pages(site, sections)),
        Pages(family_files(site)),
        Pages(cards.files()),
        Pages(site.gallery.files(notify)),
        Pages(card_files(site, cards, notify)),
        Pages(explorer, "failures", routes.FAILURES),
        Pages(compare, "compare", routes.COMPARE),
        Pages(models),
        Pages(front.method_page(site), "method", routes.METHOD),
        Pages(data_files(site, matrix, scratch), "data", routes.DATA),
    ]


def overview_pages(overview: Overview) -> list[Pages]:
    return [
        Pages(overview.front_page(), "overview", routes.FRONT),
        Pages(overview.model_pages(), "models", routes.MODELS),
        Pages(overview.method_page(), "method", routes.METHOD),
        Pages(overview.data_files(), "data", routes.DATA),
    ]


def site_files(
    suite: Suite,
    texts: Mapping[str, PublicText],
    theme: Theme,
    messages: Messages,
    progress: Progress,
    editions: "EditionWords | None",
    scratch: Path,
    notify: Callable[[Notice], None],
) -> Generator[SiteFile, None, None]:
    """Only its own ReportPart reads a report's text, so what is private there is so everywhere."""
    shares, named = benchmark_shares(suite.reports, texts), list(filter(None, suite.reports))
    overview = Overview(suite, theme, messages, editions) if named else None
    sitemap: list[str] = []
    for number, (name, report) in enumerate(suite.reports.items()):
        site = ReportPart(
            report, texts[name], theme, messages, labelled(progress, name), named, shares[name], editions
        )
        cards, folder = read_cards(site), scratch / f"benchmark-{number}"
        folder.mkdir()
        yield from _files_of(site, report_pages(site, cards, folder, notify), sitemap)
        if overview:
            overview.summarise(site, cards)
    if overview:
        yield from _files_of(overview, overview_pages(overview), sitemap)
    root = overview or site
    if editions:
        from sitegen.render.editions.pages import edition_files

        yield from _files_of(root, [Pages(edition_files(root, editions))], sitemap)
    yield SiteFile(".nojekyll", b"")
    yield root.file(routes.NOT_FOUND, "404.html")
    if suite.config.base_url:
        yield root.file(routes.SITEMAP, "sitemap.xml", addresses=sitemap)
    yield from theme.files()


def _files_of(part: SitePart, entries: list[Pages], sitemap: list[str]) -> Iterator[SiteFile]:
    """The entries' files, under the part's prefix. They add to its navigation, and to `sitemap`."""
    part.navigation |= {entry.label: entry.path for entry in entries if entry.label}
    for entry in entries:
        for file in entry.files:
            if file.path.endswith(".html"):
                sitemap.append(part.absolute(file.path))
            yield SiteFile(part.prefix + file.path, file.content)
