"""sitegen init starts a report that builds, and whose workflow installs this sitegen and no other."""

import dataclasses
import json
import os
import re
import shutil
import subprocess
import tomllib

import pytest
import yaml

from sitegen.config import Config, Erratum, FamilyFacts, ModelFacts, read_config
from sitegen.config.importing import ImportSettings
from sitegen.errors import SitegenError
from sitegen.support import install_address
from tests.support.cli import ROOT, files_of, sitegen
from tests.support.tables import grid

SOURCE = "git+https://example.org/team/sitegen@v1"
WORKFLOW = ".github/workflows/pages.yml"
SUBMISSION = ".github/workflows/submission.yml"


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("init") / "my reports" / "报告"
    sitegen("init", folder, "--source", SOURCE)
    return folder


def keys_of(settings):
    return {field.metadata.get("key", field.name) for field in dataclasses.fields(settings)} - {None}


def test_a_new_report_has_its_files_and_the_default_settings(started):
    assert set(files_of(started)) == {
        WORKFLOW,
        SUBMISSION,
        "CONTRIBUTING.md",
        ".gitignore",
        "results/.gitkeep",
        "sitegen.toml",
    }
    assert read_config(started / "sitegen.toml") == Config()
    assert yaml.safe_load((started / WORKFLOW).read_bytes())["env"] == {"SITEGEN_SOURCE": SOURCE}


def test_every_setting_is_shown_and_valid_when_uncommented(started, tmp_path):
    text = (started / "sitegen.toml").read_text("utf-8")
    blocks = [re.sub(r"(?m)^# ", "", block) for block in text.split("\n\n")]
    for uncommented in [*blocks, "\n".join(blocks)]:
        (tmp_path / "sitegen.toml").write_text(uncommented, "utf-8")
        read_config(tmp_path / "sitegen.toml")

    shown = tomllib.loads("\n".join(blocks))
    assert set(shown) == keys_of(Config)
    assert set(shown["import"]) == keys_of(ImportSettings)
    assert set().union(*shown["models"].values()) == keys_of(ModelFacts)
    assert set().union(*shown["families"].values()) == keys_of(FamilyFacts)
    assert set().union(*shown["errata"]) == keys_of(Erratum)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint on PATH")
def test_the_workflows_pass_actionlint(started):
    subprocess.run(["actionlint", started / WORKFLOW, started / SUBMISSION], check=True)


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_a_workflow_without_a_source_says_what_to_fill_in():
    workflow = yaml.safe_load((ROOT / "templates/starter/pages.yml").read_bytes())
    [script] = [step["run"] for step in workflow["jobs"]["build"]["steps"] if "uvx" in step.get("run", "")]
    done = subprocess.run(["/bin/sh", "-ec", script], env=workflow["env"] | {"PATH": ""}, capture_output=True)
    assert done.returncode != 0
    assert b"SITEGEN_SOURCE: fill it in" in done.stderr


def test_nothing_is_overwritten(tmp_path):
    mine = {"sitegen.toml": b"mine", ".gitignore": b"*.log", WORKFLOW: b"mine"}
    mine |= {SUBMISSION: b"mine", "CONTRIBUTING.md": b"mine"}
    for name, content in mine.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    said = sitegen("init", "--source", SOURCE, cwd=tmp_path).stdout
    assert files_of(tmp_path) == mine | {"results/.gitkeep": b""}
    for advice in ("Kept sitegen.toml", "Add /site/", f"Set SITEGEN_SOURCE there to {SOURCE}"):
        assert advice in said


def test_a_file_in_the_way_stops_it_before_it_writes(tmp_path):
    (tmp_path / "results").write_bytes(b"mine")
    assert "results: is not a folder" in sitegen("init", tmp_path, ok=False).stderr
    assert files_of(tmp_path) == {"results": b"mine"}


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("https://example.org/team/sitegen", "git+https://example.org/team/sitegen"),
        ("https://example.org/sitegen-1-py3-none-any.whl", "https://example.org/sitegen-1-py3-none-any.whl"),
        ("./vendor/sitegen", "./vendor/sitegen"),
    ],
)
def test_a_given_source(given, address):
    assert install_address.given_address(given) == address


@pytest.mark.parametrize(
    "given",
    [
        "sitegen",
        "sitegen==0.1.0",
        "",
        "/home/me/sitegen",
        "git+https://me:secret@example.org/sitegen",
        "https://example.org/sitegen.whl?token=secret",
        "git+https://example.org/${{ github.token }}",
    ],
)
def test_a_source_that_is_a_strangers_local_or_secret_is_refused(given):
    with pytest.raises(SitegenError, match="not a public address") as refusal:
        install_address.given_address(given)
    assert "secret" not in str(refusal.value)


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Lay the record that an installer leaves, ahead of the real one, and say what is made of it."""
    info = tmp_path / "packages" / "sitegen-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: sitegen\nVersion: 1\n", "utf-8")
    monkeypatch.syspath_prepend(info.parent)

    def lay(url, **more):
        (info / "direct_url.json").write_text(json.dumps({"url": url, **more}), "utf-8")
        return install_address.installed_address()

    return lay


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org/team/sitegen.git",
        "https://me:p@ss@example.org/team/sitegen.git",
        "ssh://git@example.org:2222/team/sitegen.git",
        "git@example.org:team/sitegen.git",
    ],
)
def test_a_copy_from_git_names_its_commit_without_credentials(installed_from, url):
    found = installed_from(url, vcs_info={"vcs": "git", "commit_id": "abc123"})
    assert found == "git+https://example.org/team/sitegen.git@abc123"


def test_a_copy_from_a_wheel_has_an_address_only_if_the_wheel_had(installed_from, tmp_path):
    assert installed_from("https://example.org/sitegen.whl") == "https://example.org/sitegen.whl"
    assert installed_from("https://example.org/sitegen.whl?token=secret") == ""
    assert installed_from((tmp_path / "sitegen.whl").as_uri()) == ""


def test_a_site_does_not_say_where_sitegen_came_from(installed_from, built):
    assert installed_from("ssh://git@inside.example.org/sitegen", vcs_info={"commit_id": "abc123"})
    assert not any(b"inside.example" in content for content in files_of(built(grid(a="P F"))).values())
