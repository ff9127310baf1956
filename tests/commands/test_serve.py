"""sitegen serve shows the latest good report to this machine, and leaves nothing behind."""

import json
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import polars as pl
import pytest

from sitegen import api
from sitegen.api.previewing import Preview
from sitegen.commands.preview_server import serving
from sitegen.config import Config, FamilyFacts, ModelFacts
from sitegen.support.progress import silent
from tests.support.cli import files_of, sitegen
from tests.support.tables import grid, save


def get(address, path="/", **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=30)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as answer:
        return answer.status, answer.read().decode(), answer.headers


def save_whole(table, file):
    """Or a slow machine's serve would find half a file."""
    table.write_parquet(draft := file.parent.with_name(".draft"))
    draft.replace(file)


def write_results(file, *models):
    rows = [(model, f"q{item}", item % (n + 2) > 0) for n, model in enumerate(models) for item in range(20)]
    file.parent.mkdir(exist_ok=True)
    save_whole(pl.DataFrame(rows, schema=["model", "item_id", "passed"], orient="row"), file)


class Serving:
    def __init__(self, folder, scratch, *arguments, program=("-m", "sitegen")):
        self.process = subprocess.Popen(
            [sys.executable, *program, "serve", "--port", "0", *arguments],
            cwd=folder,
            env=os.environ | {"TMPDIR": str(scratch)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.lines = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in self.process.stdout:
            self.lines.put(line)
        self.lines.put(None)

    def wait_for(self, start):
        said = []
        while (line := self.lines.get(timeout=120)) is not None:
            if line.startswith(start):
                return line
            said.append(line)
        pytest.fail("sitegen serve ended:\n" + "".join(said))


@pytest.fixture
def project(tmp_path):
    for name in ("project", "scratch"):
        (tmp_path / name).mkdir()
    write_results(tmp_path / "project" / "results" / "first.parquet", "alder", "birch")
    return tmp_path / "project"


@pytest.fixture
def launch(project, tmp_path):
    if os.name != "posix":
        pytest.skip("needs POSIX signals")
    previews = []

    def launch(*arguments, **options):
        previews.append(Serving(project, tmp_path / "scratch", *arguments, **options))
        return previews[-1]

    yield launch
    for preview in previews:
        preview.process.kill()
        preview.process.wait()


@pytest.fixture
def start(launch):
    def start(*arguments):
        preview = launch(*arguments)
        return preview, preview.wait_for("Serving").split()[2]

    return start


def test_it_follows_each_kind_of_change_and_outlives_mistakes(project, start):
    preview, address = start()
    assert urlsplit(address).hostname == "127.0.0.1"
    assert "birch" in get(address)[1]

    def save(name, text, then="Rebuilt"):
        (project / name).parent.mkdir(exist_ok=True)
        (project / ".draft").write_text(text, "utf-8")
        (project / ".draft").replace(project / name)
        return preview.wait_for(then)

    write_results(project / "results" / "second.parquet", "cedar")
    preview.wait_for("Rebuilt")
    assert "cedar" in get(address)[1]

    save("sitegen.toml", 'title = "A first title"')
    assert "Did you mean 'title'" in save("sitegen.toml", 'titel = "x"', then="Fix")
    assert "A first title" in get(address)[1]
    save("sitegen.toml", 'title = "A second title"')
    assert "A second title" in get(address)[1]

    assert "errata.toml" in save("errata.toml", "[[errata]]", then="Error")
    save("errata.toml", "")

    save("templates/404.html", "Our own page")
    assert "404.html" in save("templates/404.html", "{% if %}", then="Error")
    assert get(address, "/no/such/page")[:2] == (404, "Our own page")
    save("templates/404.html", "Our next page")
    assert get(address, "/no/such/page")[1] == "Our next page"

    save("assets/custom.css", "/* Our own style */")
    assert get(address, "/assets/site.css")[1].endswith("/* Our own style */")

    sitegen("edition", "spring", cwd=project)
    preview.wait_for("Rebuilt")
    assert "Edition spring" in get(address, "/editions/spring/")[1]


def test_it_follows_the_files_that_go_with_the_settings(project, start):
    def save(name, text, then="Rebuilt"):
        (project / ".draft").write_text(text, "utf-8")
        (project / ".draft").replace(project / name)
        return preview.wait_for(then)

    (project / "models.csv").write_text("model,name\nalder,Alder One", "utf-8")
    (project / "sitegen.toml").write_text("", "utf-8")
    preview, address = start()
    save("sitegen.toml", 'title = "Another title"')
    assert "Alder One" in get(address)[1]
    save("models.csv", "model,name,input_price\nalder,Alder Two,3")
    alder = json.loads(get(address, "/data/report.json")[1])["models"]["alder"]
    assert (alder["name"], alder["input_price"]) == ("Alder Two", 3)

    assert "mark.svg" in save("sitegen.toml", 'logo = "mark.svg"', then="Error")
    for picture in ("<svg/>", "<svg></svg>"):
        save("mark.svg", picture)
        assert get(address, "/assets/site-logo.svg")[1] == picture

    assert "items.csv" in save("sitegen.toml", 'import.items = "items.csv"', then="Error")
    item = pl.read_parquet(project / "results" / "first.parquet")["item_id"][0]
    for family in ("sums", "words"):
        save("items.csv", f"id,family\n{item},{family}")
        assert family in pl.read_csv(get(address, "/data/items.csv")[1].encode())["family"]


def test_the_open_page_follows_from_an_empty_folder_through_mistakes(project, start, visit):
    results = project / "results" / "first.parquet"
    results.unlink()
    tab = visit(start()[1])
    page = tab.open()
    assert "Waiting for results" in page.inner_text("[role=alert]")
    save_whole(pl.DataFrame({"model": ["<b>"]}), results)
    page.wait_for_selector("[role=alert]:has-text('first.parquet')")
    write_results(results, "alder", "birch")
    page.wait_for_selector("#leaderboard")
    (project / "sitegen.toml").write_text('"<b>" = 1', "utf-8")
    page.wait_for_selector("[role=alert]:has-text('<b>')")
    assert "birch" in page.inner_text("#leaderboard")
    (project / "sitegen.toml").write_text('title = "Mended"', "utf-8")
    page.wait_for_selector("h1:has-text('Mended')")
    assert page.locator("[role=alert]").count() == 0
    tab.problems[:] = [problem for problem in tab.problems if "503" not in problem]


def test_a_rebuild_reads_the_results_only_if_it_must_and_equals_a_build(tmp_path):
    table = grid(a="F/FFF P F", b="P P F").with_columns(
        family=pl.lit("sums"), prompt="item_id", response="model"
    )
    results, preview = save(table, tmp_path / "results"), Preview([tmp_path / "results"], tmp_path, silent)
    first = Config(resamples=200)
    named = {"models": {"a": ModelFacts(name="Ash")}, "families": {"sums": FamilyFacts(name="Adding")}}
    reworded = replace(first, title="New", **named)
    preview.build(first, "files")
    results.rename(tmp_path / "away")
    preview.build(reworded, "files")
    (tmp_path / "away").rename(results)
    assert files_of(preview.site) == files_of(api.build(results, out=tmp_path / "whole", config=reworded).out)
    for settings in (replace(reworded, language="zh"), replace(reworded, publish_text=False)):
        preview.build(settings, "files")
        assert files_of(preview.site) == files_of(
            api.build(results, out=tmp_path / "whole", config=settings).out
        )


@pytest.mark.parametrize(("signal_name", "code"), [("SIGINT", 0), ("SIGTERM", 143)])
def test_it_stops_cleanly_and_leaves_no_files(project, tmp_path, start, signal_name, code):
    before = files_of(tmp_path)
    preview, address = start("--lang", "zh")
    assert 'lang="zh' in get(address)[1]
    preview.process.send_signal(getattr(signal, signal_name))
    assert preview.process.wait(60) == code
    assert files_of(tmp_path) == before


SIGNAL_IN_A_FINALIZER = """
import os, signal, sys
from sitegen.commands import main

sent = []

def watch(event, arguments):
    if not sent and event == 'shutil.rmtree' and os.path.dirname(arguments[0]) == os.environ['TMPDIR']:
        sent.append(event)
        signal.raise_signal(signal.{signal_name})

sys.addaudithook(watch)
main()
"""


@pytest.mark.parametrize(("signal_name", "codes"), [("SIGINT", (0, 130)), ("SIGTERM", (143,))])
def test_a_signal_that_lands_while_converted_logs_are_removed_is_not_lost(
    project, tmp_path, launch, signal_name, codes
):
    script = SIGNAL_IN_A_FINALIZER.format(signal_name=signal_name)
    preview = launch(program=("-c", script))
    preview.wait_for("Serving")
    write_results(project / "results" / "second.parquet", "cedar")
    assert preview.process.wait(60) in codes
    assert "Traceback" not in "".join(iter(preview.lines.get, None))
    assert not list((tmp_path / "scratch").iterdir())


SIGNAL_IN_POLARS = """
import signal, sys, threading
import polars as pl
from sitegen.commands import main

make_list = pl.List.__init__

def signalling(self, inner):  # polars calls this from Rust while it reads a file's columns
    caller = sys._getframe(1).f_code.co_name
    if threading.current_thread() is threading.main_thread() and caller == "collect_schema":
        signal.raise_signal(signal.{signal_name})
    make_list(self, inner)

pl.List.__init__ = signalling
main()
"""


@pytest.mark.parametrize(("signal_name", "code"), [("SIGINT", 0), ("SIGTERM", 143)])
def test_a_signal_that_lands_in_polars_is_not_taken_for_a_damaged_file(project, launch, signal_name, code):
    preview = launch(program=("-c", SIGNAL_IN_POLARS.format(signal_name=signal_name)))
    preview.wait_for("Serving")
    rows = pl.DataFrame({"model": "cedar", "item_id": ["q0"], "passed": True, "tags": [["a list"]]})
    save_whole(rows, project / "results" / "second.parquet")
    assert preview.process.wait(60) == code
    assert "damaged" not in "".join(iter(preview.lines.get, None))


def test_a_busy_port_is_named(project):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        said = sitegen("serve", "--port", port, cwd=project, ok=False).stderr
    assert f"port {port} is in use" in said and "--port 0" in said


def test_a_path_that_does_not_exist_is_refused(tmp_path):
    assert "results: does not exist" in sitegen("serve", "--port", "0", cwd=tmp_path, ok=False).stderr


@pytest.fixture
def address(tmp_path):
    (tmp_path / "site" / "通").mkdir(parents=True)
    (tmp_path / "site" / "data").mkdir()
    for name, text in {"site/通/index.html": "page", "site/404.html": "100% lost", "secret": "x"}.items():
        (tmp_path / name).write_text(text, "utf-8")
    with serving(tmp_path / "site", 0) as server:
        address = server.address
        yield address


def test_nothing_is_cached(address):
    status, text, headers = get(
        address, quote("/通/"), **{"If-Modified-Since": "Fri, 01 Jan 2100 00:00:00 GMT"}
    )
    assert (status, text, headers["Cache-Control"]) == (200, "page", "no-store")


@pytest.mark.parametrize("path", ["/missing", "/data/", "/../secret", "/%2e%2e/secret", "/%00"])
def test_what_is_not_a_page_gets_the_sites_404(address, path):
    assert get(address, path)[:2] == (404, "100% lost")


def test_only_this_machines_names_are_answered(address):
    statuses = [get(address, quote("/通/"), Host=name)[0] for name in ("localhost:8000", "example.org")]
    assert statuses == [200, 403]
