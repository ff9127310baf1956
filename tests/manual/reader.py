"""Someone who follows a page of the manual: types each command, and compares what it prints."""

import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from tests.commands.test_serve import Serving, get
from tests.manual.pages import DOCS, rows, section, tokens
from tests.support.cli import ROOT, sitegen

# Every other command in the manual is run.
NOT_RUN = {
    r"git push .*": "needs GitHub",
    r"lm_eval .*": "needs that harness and a model",
    r"SITEGEN_TEST_GGUF=.*": "needs llama.cpp and a model",
    r"pip install (\.|'\.\[bench\]')": "downloads packages; test_install.py installs without them",
    r"python3 \.ci/go\.py (build|lint|test)": "downloads packages; the workflows run it",
    r"python -m tests\.manual\.pictures .*": "the tutorial's test calls it, with the shared browser",
    r"python (-m )?benchmarks[/.](?!suspect_accuracy).*": "measures for minutes",
}
_COMMAND = re.compile(r"^.*<<'END'\n(?:.*\n)*?END$|^.+", re.M)
_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{role}_{part}": "test@example.org" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
}


def is_excused(command):
    return any(re.fullmatch(f"{pattern}( +#.*)?", command) for pattern in NOT_RUN)


class Reader:
    def __init__(self, folder, **variables):
        self.folder, self.printed = folder, ""
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.env |= _GIT | variables | {"PYTHONPATH": str(ROOT)}
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def follow(self, page, at_picture=lambda name: None):
        for token in tokens(page):
            if token.type == "image":
                at_picture(Path(token.attrs["src"]).name)
            elif token.info == "sh":
                self.printed = "".join(map(self.type, _COMMAND.findall(token.content)))
            elif token.info == "python":
                with chdir(self.folder):
                    exec(token.content, {})
            elif token.info == "text":
                for piece in re.split("[…\n]", token.content):
                    assert piece.strip() in self.printed, f"{piece!r} is not in:\n{self.printed}"
            elif token.info == "toml" and page == DOCS / "tutorial.md":
                with (self.folder / "sitegen.toml").open("a", encoding="utf-8") as settings:
                    settings.write(token.content)

    def type(self, command):
        if is_excused(command):
            return ""
        if command.startswith("cd "):
            self.folder = (self.folder / command.removeprefix("cd ")).resolve()
            return ""
        if command == "sitegen serve":
            return self._preview()
        if command.startswith("sitegen "):
            # The shell expands the words, and the command runs in this process, which is quicker.
            words = self.shell(f"printf '%s\\0' {command}").stdout.split("\0")[1:-1]
            done = sitegen(*words, cwd=self.folder, typed=_decisions() if words == ["review"] else "")
        else:
            done = self.shell(command)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        return done.stdout + done.stderr

    def shell(self, script):
        return subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, env=self.env, capture_output=True, encoding="utf-8"
        )

    def _preview(self):
        preview = Serving(self.folder, self.folder.parent)
        try:
            status, page, _ = get(preview.wait_for("Serving").split()[2])
        finally:
            preview.process.terminate()
            preview.process.wait()
        assert status == 200 and 'id="leaderboard"' in page
        return ""


def _decisions():
    """What the tutorial says to type in `review`. Its first row stands for four questions."""
    first, *rest = (row["type"].split("`")[1] for row in rows(section("tutorial.md", "4. Check the grading")))
    return "".join(f"{line}\n" for line in [first] * 4 + rest)
