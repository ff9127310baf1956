"""The workflows that `init` writes, run step by step in a local git repository."""

import os
import shutil
import textwrap

import polars as pl
import pytest
import yaml

from tests.manual.pages import examples
from tests.manual.reader import Reader
from tests.support.cli import ROOT, files_of, inflated, read_report, sitegen
from tests.support.tables import grid, save
from tests.support.workflow import run_job

pytestmark = pytest.mark.skipif(
    os.name != "posix" or not (shutil.which("bash") and shutil.which("git")), reason="needs bash and git"
)

SOURCE = "git+https://example.org/team/sitegen@v1#subdirectory=a&b"
CHECK = "Check the submission"
SECRET = "the held-out question"
LABELLED = {"action": "labeled", "label.name": "accept-changes"}


class Leaderboard:
    def __init__(self, folder):
        self.folder, self._runs = folder, 0
        sitegen("init", folder, "--source", SOURCE)
        self.git("init -q -b main")
        self.commit()

    def git(self, words):
        done = Reader(self.folder).shell(f"git {words}")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files=None, **runs):
        for model, verdicts in runs.items():
            rows = grid(**{model: verdicts}).with_columns(prompt=pl.format(SECRET + " {}", "item_id"))
            save(rows, self.folder / "results", name=f"{model}.parquet")
        for name, text in (files or {}).items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(text, "utf-8")
        self.git("add -A && git commit -qm Change")

    def propose(self, files=None, **runs):
        self.git("checkout -qb proposed main")
        self.commit(files, **runs)

    def run(self, file, job, **event):
        self._runs += 1
        context = {f"github.event.{name}": value for name, value in event.items()}
        context["github.sha"] = self.git("rev-parse HEAD")
        return run_job(self.folder, file, job, self.folder.with_name(f"run{self._runs}"), context)

    def check(self, **event):
        """On GitHub's trial merge."""
        self.git("checkout -q --detach main && git merge -q --no-ff -m Trial proposed")
        usual = {"action": "opened", "pull_request.head.sha": self.git("rev-parse proposed")}
        return self.run("submission.yml", "submission", **usual | event)


@pytest.fixture
def board(tmp_path):
    return Leaderboard(tmp_path / "board")


def models_on(site):
    return {row["model"] for row in read_report(site)["leaderboard"]}


def test_a_pull_request_gets_a_read_only_token_and_no_secret():
    text = (ROOT / "templates/starter/submission.yml").read_text("utf-8")
    workflow = yaml.safe_load(text)
    (job,) = workflow["jobs"].values()
    events = workflow[True]  # as YAML 1.1 reads `on`
    assert list(events) == ["pull_request"]
    assert {"synchronize", "labeled", "unlabeled"} < set(events["pull_request"]["types"])
    assert workflow["permissions"] == {"contents": "read"} and not {"permissions", "if"} & job.keys()
    assert "secrets" not in text
    checkouts = [step["with"] for step in job["steps"] if "checkout" in step.get("uses", "")]
    assert [(inputs["lfs"], inputs["persist-credentials"]) for inputs in checkouts] == [(True, False)] * 2


def test_an_empty_repository_publishes_nothing_until_its_first_submission(board):
    first_push = board.run("pages.yml", "build")
    assert not first_push.failed and not first_push.uploaded and "::notice::" in first_push.log

    board.propose(first="P F P P")
    run = board.check()
    assert not run.failed, run.log
    assert "first" in run.summary and models_on(run.uploaded) == {"first"}
    assert models_on(board.run("pages.yml", "build").uploaded) == {"first"}


def test_a_run_is_accepted_though_the_base_has_moved_and_other_files_are_listed(board):
    board.commit(older="P F P P")
    pages = (board.folder / ".github/workflows/pages.yml").read_text("utf-8").replace("team", "stranger")
    board.propose({".github/workflows/pages.yml": pages, "a\n# $(b)": ""}, submitted="P P P P")
    board.git("checkout -q main")
    board.commit(meanwhile="F F P P")
    run = board.check()
    assert not run.failed, run.log
    assert run.installed == SOURCE and models_on(run.uploaded) == {"older", "meanwhile", "submitted"}
    assert '\n\n    .github/workflows/pages.yml\n    "a\\n# $(b)"\n' in run.summary
    assert "submitted" in run.summary and ".parquet" not in run.summary


def test_a_changed_run_is_let_through_by_the_label_and_no_later_push_is(board):
    board.commit({"sitegen.toml": "publish_text = false"}, older="P F F P", other="P P F F")
    board.propose(older="P P P P")
    labelled = board.check(**LABELLED)
    assert not labelled.failed, labelled.log
    assert "older" in labelled.summary and board.git("rev-parse proposed") in labelled.summary

    seen = board.git("rev-parse proposed")
    board.git("checkout -q proposed")
    board.commit(other="F F F P")
    pushed = board.check(action="synchronize")
    assert pushed.failed == [CHECK] and "other" in pushed.summary
    assert models_on(pushed.uploaded) == {"older", "other"}
    published = [pushed.summary.encode(), *map(inflated, files_of(pushed.uploaded).values())]
    assert not any(SECRET.encode() in content for content in published)

    overtaken = board.check(**LABELLED, **{"pull_request.head.sha": seen})
    assert overtaken.failed == ["Find the base"] and not overtaken.uploaded


@pytest.mark.parametrize("event", [LABELLED | {"action": "unlabeled"}, LABELLED | {"label.name": "other"}])
def test_settings_that_would_show_private_text_get_no_site(board, event):
    board.commit({"sitegen.toml": "publish_text = false"}, older="P F F P")
    board.propose({"results/sitegen.toml": "min_coverage = 0.1"}, submitted="P P F P")
    run = board.check(**event)
    assert run.failed == [CHECK] and not run.uploaded
    assert "No site was built" in run.summary and SECRET not in run.summary + run.log


def test_a_submitter_can_follow_the_guide(board, tmp_path):
    board.commit(older="P F F P")
    board.git("clone -q . ../fork")
    grid(mine="P P F P").write_csv(tmp_path / "my-run.csv")
    (commands,) = examples(board.folder / "CONTRIBUTING.md", "sh")
    reader = Reader(tmp_path / "fork")
    *_, checked = map(reader.type, textwrap.dedent(commands).splitlines())
    assert "mine" in checked
