"""sitegen card, from a folder, an address and results."""

import json
import socket
import threading

import pytest

from sitegen import SitegenError
from sitegen.api.sources import matching
from sitegen.output import read as published
from sitegen.output.read import ModelEntry, open_site
from tests.support.cli import ROOT, read_report, sitegen
from tests.support.tables import grid

OTTER = "models/brackwater--otter-2/"


def test_an_address_a_folder_and_results_give_the_same_card(sample_site, serve):
    sources = (serve(sample_site) + OTTER + "index.html#downloads", sample_site, ROOT / "results")
    cards = [
        json.loads(sitegen("card", "OTTER", "--from", s, "--format", "json", "--all").stdout) for s in sources
    ]
    assert cards[0] == cards[1] == cards[2]
    report, failures = read_report(sample_site), cards[0].pop("failures")
    assert cards[0] == json.loads((sample_site / OTTER / "card.json").read_bytes())
    assert cards[0]["card"]["item_id"] == report["cards"]["brackwater/otter-2"]["item_id"]
    assert len(failures) == report["failure_counts"]["brackwater/otter-2"]["candidates"]
    markdown = sitegen("card", "otter", "--from", sample_site, "--format", "md").stdout
    assert markdown == (sample_site / OTTER / "card.md").read_text("utf-8")


def test_a_vendors_name_gives_all_its_models_in_the_sites_language(built):
    settings = 'language = "zh"\n[models.one]\nvendor = "通义"\n[models.two]\nvendor = "通义"'
    site = built(grid(one="P F/FFF", two="F/FFF P", three="P P"), settings)
    printed = sitegen("card", "通义", "--from", site).stdout
    assert printed.count("它最简单的错题") == 2 and "three ·" not in printed


MODELS = [
    ModelEntry("lab/m-1", "First", ""),
    ModelEntry("lab/m-1-mini", "lab/m-1-mini", ""),
    ModelEntry("other/lab-tuned", "other/lab-tuned", "Acme"),
]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("lab/m-1", [0]),
        ("M-1", [0]),
        ("first", [0]),
        ("lab", [0, 1]),
        ("acme", [2]),
        ("m-", [0, 1]),
        ("mini", [1]),
    ],
)
def test_the_closest_kind_of_match_wins(wanted, found):
    assert matching(wanted, MODELS) == [MODELS[at].model for at in found]


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(SitegenError, match="Did you mean 'lab-tuned'"):
        matching("lab-tunde", MODELS)


def test_a_missing_site_is_named(tmp_path, serve):
    address = serve(tmp_path)
    message = sitegen("card", "a", "--from", address, ok=False).stderr
    assert f"{address}data/report.json: was not found (HTTP 404)" in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"schema_version": 2}', "newer .*\n.*upgrade sitegen"),
        ("<html>Sign in</html>", "not as sitegen writes it"),
        ("[]", "not as sitegen writes it"),
        (
            '{"schema_version": 1, "leaderboard": [{"model": "a"}], "pages": {"a": "../../"},'
            ' "models": {"a": {"name": "a", "vendor": null}}}',
            "not under models/",
        ),
    ],
)
def test_a_report_that_cannot_be_understood_is_refused(tmp_path, serve, content, cause):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/report.json").write_text(content)
    for source in (serve(tmp_path), str(tmp_path)):
        with pytest.raises(SitegenError, match=cause):
            open_site(source)


def test_a_server_that_stays_silent_or_stops_half_way(monkeypatch):
    monkeypatch.setattr(published, "TIMEOUT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(SitegenError, match="timed out"):
        open_site(f"http://127.0.0.1:{silent.getsockname()[1]}/")

    def answer_half():
        with server.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n{")

    monkeypatch.undo()
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer_half, daemon=True).start()
        with pytest.raises(SitegenError, match="could not be fetched"):
            open_site(f"http://127.0.0.1:{server.getsockname()[1]}/")


def test_a_password_in_an_address_is_refused_and_not_repeated(tmp_path, serve):
    with pytest.raises(SitegenError, match="without a password") as raised:
        open_site(serve(tmp_path).replace("//", "//ann:hunter2@", 1))
    assert "hunter2" not in str(raised.value)
