"""Running a workflow's job as GitHub would, in a local repository.

Its `run` steps and its expressions are the file's own. Of its actions, a checkout clones and an upload is
noted. `uvx` stands for the sitegen under test.
"""

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.manual.reader import Reader

_UVX = 'uvx() { echo "$2" > "$INSTALLED"; shift 2; python -m "$@"; }\n'


@dataclass
class Run:
    context: dict[str, object]  # by dotted name
    failed: list[str] = field(default_factory=list)  # the steps' names
    log: str = ""
    summary: str = ""
    installed: str = ""
    uploaded: Path | None = None

    def evaluate(self, expression):
        code = expression.replace("!cancelled()", "True").replace("&&", "and")
        names = r"\b(?:github|steps|needs)\.[\w.]+"
        return eval(re.sub(names, lambda name: repr(self.context.get(name[0], "")), code))

    def filled(self, text):
        def value(found):
            result = self.evaluate(found[1])
            return str(result).lower() if isinstance(result, bool) else result

        return re.sub(r"\$\{\{ (.*?) }}", value, str(text))

    def reaches(self, step):
        condition = step.get("if", "True").removeprefix("${{ ").removesuffix(" }}")
        return (not self.failed or "!cancelled()" in condition) and self.evaluate(condition)


def run_job(repository, file, job, workspace, context):
    """`context` needs `github.sha`, the commit that is checked out in `repository`."""
    workflow = yaml.safe_load((repository / ".github/workflows" / file).read_bytes())
    run, job = Run(dict(context)), workflow["jobs"][job]
    workspace.mkdir()
    names = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_STEP_SUMMARY", "INSTALLED")
    files = {name: workspace.with_name(f"{workspace.name}.{name}") for name in names}
    stated = workflow.get("env", {}) | job.get("env", {})
    env = Reader(workspace).env | files | {name: run.filled(value) for name, value in stated.items()}
    for step in filter(run.reaches, job["steps"]):
        inputs = {name: run.filled(value) for name, value in step.get("with", {}).items()}
        script = step.get("run", "")
        assert "${{" not in script, "GitHub pastes an expression into the script, where it would run"
        if step.get("uses", "").startswith("actions/checkout@"):
            script = (
                f"git init -q {inputs.get('path', '.')}; cd {inputs.get('path', '.')}\n"
                f"git fetch -q --depth {inputs.get('fetch-depth', 1)} '{repository}' "
                f"{inputs.get('ref', context['github.sha'])}; git checkout -q FETCH_HEAD"
            )
        elif step.get("uses", "").startswith("actions/upload-"):
            run.uploaded = workspace / inputs["path"]
        if not script or script.startswith("sudo apt-get"):
            continue
        for path in files.values():
            path.write_text("")
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", _UVX + script],
            cwd=workspace / step.get("working-directory", "."),
            env=env,
            capture_output=True,
            encoding="utf-8",
        )
        outputs, variables, summary, installed = (path.read_text("utf-8") for path in files.values())
        run.log += done.stdout + done.stderr
        run.summary += summary
        run.installed = installed.strip() or run.installed
        run.failed += [step.get("name")] if done.returncode else []
        env |= dict(line.split("=", 1) for line in variables.splitlines())
        run.context[f"steps.{step.get('id')}.outcome"] = "failure" if done.returncode else "success"
        for name, value in (line.split("=", 1) for line in outputs.splitlines()):
            run.context[f"steps.{step['id']}.outputs.{name}"] = value
    return run
