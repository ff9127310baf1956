"""The time of each command that reads results, on simulated results of a small and a large size.

python benchmarks/every_command.py [MODELSxITEMS]...

Each runs once, after a first build. preview_speed.py times `serve`, and bench_rate.py the bench.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from build_speed import HERE, results_for

FIRST = "made-up/model-0000"
SITEGEN = ("-m", "sitegen")
COMMANDS = {
    "`build`": (*SITEGEN, "build"),
    "`check`": (*SITEGEN, "check"),
    "`check --against` results": (*SITEGEN, "check", "--against", "../base/results"),
    "`check --against` a site": (*SITEGEN, "check", "--against", "../base/site"),
    "`review`, to its first question": (*SITEGEN, "review"),
    "`diff` of results": (*SITEGEN, "diff", "../base/results", "results"),
    "`diff` of sites": (*SITEGEN, "diff", "../base/site", "site"),
    "`card` from results": (*SITEGEN, "card", FIRST, "--from", "results"),
    "`card` from a site": (*SITEGEN, "card", FIRST, "--from", "site"),
    "`edition`": (*SITEGEN, "edition", "first"),
    "`import --replace` of one model": (*SITEGEN, "import", "../run.parquet", "--replace"),
    "`analyse(load())`": ("-c", "import sitegen; sitegen.analyse(sitegen.load()).to_dict()"),
}


def timed(arguments, folder):
    start, environment = time.perf_counter(), os.environ | {"PYTHONPATH": str(HERE.parent)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, input="q\n", capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"Failed: {arguments}\n{done.stdout[:500]}{done.stderr[-500:]}")
    return f"{time.perf_counter() - start:.1f} s"


def times(size, scratch):
    """The base lacks one model, which the others submit."""
    simulated = results_for(size, scratch, None)
    (simulated / "sitegen.toml").unlink()  # `import` refuses to add to results that are marked as simulated
    base, new = (shutil.copytree(simulated, scratch / name / "results").parent for name in ("base", "new"))
    (base / "results/0000.parquet").rename(scratch / "run.parquet")
    timed(COMMANDS["`build`"], base)
    return [timed(arguments, new) for arguments in COMMANDS.values()]


def main():
    sizes, columns = sys.argv[1:] or ["7x900", "40x25000"], []
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(times(size, Path(scratch)))
    rows = [["command", *sizes], ["---"] * (len(sizes) + 1), *zip(COMMANDS, *columns, strict=True)]
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
