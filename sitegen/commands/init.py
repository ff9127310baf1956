"""sitegen init"""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from sitegen.commands.terminal import say, say_notices
from sitegen.errors import SitegenError
from sitegen.support.notices import Notice

WORKFLOW = ".github/workflows/pages.yml"
SUBMISSION_WORKFLOW = ".github/workflows/submission.yml"


def run(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", hidden=True)] = Path(),
    source: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Where the workflows install sitegen from. By default, where this copy came from.",
        ),
    ] = None,
) -> None:
    """Start a report: settings, results/, and workflows that publish it and check submissions.

    FOLDER is the current one by default.
    """
    from sitegen.support.install_address import EXAMPLE, given_address, installed_address

    address = installed_address() if source is None else given_address(source)
    files = _starter_files(address)
    _check_folders(folder, list(files))
    created = [name for name, text in files.items() if _create(folder / name, text)]
    for name in files:
        say(f"Created {folder / name}" if name in created else f"Kept {folder / name}, which exists already")

    notices = []
    if ".gitignore" not in created and b"site" not in (folder / ".gitignore").read_bytes():
        notices.append(Notice("Add /site/ to your .gitignore: the workflow builds the site afresh."))
    if WORKFLOW not in created:
        if source is not None or SUBMISSION_WORKFLOW in created:
            advice = f"Set SITEGEN_SOURCE there to {address or 'this release'}: both workflows install that."
            notices.append(Notice(f"{WORKFLOW} was not changed. {advice}", warning=True))
    elif not address:
        advice = f"Fill in SITEGEN_SOURCE in {WORKFLOW}, as in {EXAMPLE}."
        notices.append(Notice(f"This copy of sitegen has no public address. {advice}", warning=True))
    else:
        notices.append(Notice(f"The workflows install sitegen from {address}"))
    say_notices(notices)
    say(f"Next: put your results in {folder / 'results'} and run `sitegen serve` beside that folder.")
    say('To publish, push to GitHub and set Settings > Pages > Source to "GitHub Actions".')
    say("Pages from a private repository needs a paid plan, and the site is still public.")


def _starter_files(address: str) -> dict[str, str]:
    from sitegen.support.packaged import packaged

    def starter(name: str) -> str:
        return (packaged("templates") / "starter" / name).read_text(encoding="utf-8")

    setting = f"SITEGEN_SOURCE: {json.dumps(address, ensure_ascii=False)}"
    return {
        "sitegen.toml": starter("sitegen.toml"),
        "results/.gitkeep": "",
        WORKFLOW: starter("pages.yml").replace('SITEGEN_SOURCE: ""', setting),
        SUBMISSION_WORKFLOW: starter("submission.yml"),
        "CONTRIBUTING.md": starter("CONTRIBUTING.md"),
        ".gitignore": starter("gitignore"),
    }


def _check_folders(folder: Path, names: list[str]) -> None:
    for parent in (parent for name in names for parent in (folder / name).parents):
        if os.path.lexists(parent) and not parent.is_dir():
            raise SitegenError("is not a folder.", fix="Move it, or start in another folder.", file=parent)


def _create(path: Path, text: str) -> bool:
    if os.path.lexists(path):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)
    return True
