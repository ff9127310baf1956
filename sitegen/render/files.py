"""Every file of a site, one at a time."""

import json
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from sitegen.render import pages
from sitegen.render.cards import CardReader, Cards
from sitegen.render.ceiling import introduce_ceiling
from sitegen.render.compare import compare_files
from sitegen.render.data import data_files
from sitegen.render.explorer import Explorer, ExplorerPlan, explorer_files
from sitegen.render.families import choose_ladders, family_files, ladder_items
from sitegen.render.site import Site
from sitegen.render.sweep import sweep
from sitegen.render.vendor.failure_text import FailureTextReader, ModelText, vendors_budget
from sitegen.render.vendor.files import vendor_files
from sitegen.sitefile import SiteFile


def site_files(site: Site, scratch: Path) -> Generator[SiteFile, None, None]:
    """Large files are written in `scratch`. Close the generator before that is removed."""
    ladders, ceiling, abandoned = choose_ladders(site), introduce_ceiling(site), threading.Event()
    # Text is decoded and packed outside the interpreter, which leaves that free to fill in templates.
    with ThreadPoolExecutor(1) as pool, ExitStack() as on_leaving:
        on_leaving.callback(abandoned.set)
        reading = pool.submit(_read_text, site, ladder_items(ladders), abandoned)
        figures = json.dumps(
            site.report.to_dict(), ensure_ascii=False, allow_nan=False, separators=(",", ":")
        )
        yield (figures_file := SiteFile("data/report.json", figures.encode()))
        yield from pages.reference_pages(site)
        yield from ceiling.pages()
        yield from family_files(site, ladders)
        yield from data_files(site, figures_file, scratch)
        cards, explorer, failure_text = reading.result()
    yield from explorer_files(site, explorer)
    yield from compare_files(site, explorer)
    del reading, explorer
    yield pages.front_page(site, cards)
    yield from cards.files()
    yield from vendor_files(site, cards, failure_text, scratch)
    yield from pages.hosting_files(site)
    yield from site.theme.files(site.uses_plotly)


def _read_text(
    site: Site, on_ladders: list[int], abandoned: threading.Event
) -> tuple[Cards, Explorer, dict[int, ModelText]]:
    cards = CardReader(site)
    explorer = ExplorerPlan(site, [*cards.items, *on_ladders])
    failures = FailureTextReader(site, range(len(site.report.models)), vendors_budget(site.config))
    sweep(site, [cards.request, *explorer.requests, failures.request], abandoned)
    return cards.finished(), explorer.finished(), failures.finished()
