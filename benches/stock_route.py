"""Times a verdict on four benchmarks, beside pyperf's `--hook pystats` and `summarize_stats.py`."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from measure import Command, medians, milliseconds, row, table

BENCHMARKS = ["nqueens", "richards", "deltablue", "json_dumps"]
DUMP_FOLDER = Path("/tmp/py_stats")


def stock_seconds(peer: Command, builds: list[Path], packages: Path, work: Path) -> float:
    """Runs each script with pyperf's defaults. That takes minutes, so it is timed once."""
    scripts = packages / "pyperformance/data-files/benchmarks"
    environment = os.environ | {"PYTHONPATH": str(packages)}
    sides = [work / "stock-base", work / "stock-head"]
    start = time.perf_counter()
    for build, side in zip(builds, sides):
        # This fails if the folder exists, so nobody else's dumps are moved.
        DUMP_FOLDER.mkdir()
        try:
            for name in BENCHMARKS:
                script = scripts / f"bm_{name}/run_benchmark.py"
                command: Command = [build, script, "--hook", "pystats", "--inherit-environ", "PYTHONPATH"]
                subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        finally:
            shutil.move(DUMP_FOLDER, side)
    subprocess.run([*peer, *sides], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def compare(binary: Path, peer: Command, builds: list[Path], packages: Path, work: Path) -> None:
    stock = stock_seconds(peer, builds, packages, work)
    flags = [f"--pyperformance={','.join(BENCHMARKS)}", f"--pyperformance-dir={packages}", f"--cache={work}/cache"]
    base, head = builds
    cases: dict[str, Command] = {
        "A build against itself": [base, base],
        "Two builds": [base, head],
        "Two builds, taking turns": [base, head, "--shared-dump-folder"],
    }
    table("Four benchmarks", "Ours", "The stock route", "Speed-up")
    for name, own in zip(cases, medians(*([binary, "run", *args, *flags] for args in cases.values()))):
        row(name, milliseconds(own), f"{stock:.0f} s", f"{stock / own:.3g}×")
