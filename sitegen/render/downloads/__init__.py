"""data/: the figures, the verdicts, the tables, and the page that lists them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from sitegen import routes
from sitegen.analysis.tables import MOST_PAIRED
from sitegen.render.downloads import verdicts
from sitegen.render.exports import export_files
from sitegen.render.markup import compact_json
from sitegen.render.matrix import Matrix
from sitegen.render.report_part import ReportPart
from sitegen.render.site_part import SitePart
from sitegen.render.spreadsheet import csv_bytes
from sitegen.support.site_file import SiteFile


def data_files(site: ReportPart, matrix: Matrix, scratch: Path) -> Iterator[SiteFile]:
    report_json = SiteFile(routes.REPORT_JSON, compact_json(site.report.to_dict()).encode())
    files = [report_json, *verdicts.verdict_files(site.report, scratch), *export_files(site, matrix)]
    rows = {Path(routes.VERDICTS).name: site.report.verdicts.height}
    yield from with_data_page(site, "data.html", files, site.report.tables(), rows)


def with_data_page(
    site: SitePart,
    template: str,
    files: list[SiteFile],
    tables: Iterable[tuple[str, pl.DataFrame]],
    rows: dict[str, int],
) -> Iterator[SiteFile]:
    """The files, the tables as CSV, and the page. `rows` counts those of the files that have any."""
    for name, table in tables:
        files.append(SiteFile(routes.data_file(f"{name}.csv"), csv_bytes(table, site.config.simulated)))
        rows[f"{name}.csv"] = table.height
    sizes = {Path(file.path).name: file.size for file in files}
    yield from files
    yield site.page(
        routes.DATA,
        template,
        title=site.messages.text("nav.data"),
        description=site.messages.text("data.lead"),
        sizes=sizes,
        rows=rows,
        most_paired=MOST_PAIRED,
    )
