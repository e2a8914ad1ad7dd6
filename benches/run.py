#!/usr/bin/env python3
"""Times whole pystats-diff processes beside the tools that they replace.

Needs Python 3.11, GNU time, gzip, zstd, tar, unzip and md5sum. Prints markdown tables.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import gimp_logs
import inputs
import stm_logs

ROOT = Path(__file__).resolve().parent.parent
GOLDEN = ROOT / "golden"
SECONDS_A_CASE = 3
LEAST_ROUNDS, MOST_ROUNDS = 3, 60

Command = Sequence[str | Path]


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def medians(*commands: Command) -> list[float]:
    """Takes turns, so that a change in the machine's load touches every command alike."""
    one_round = sum(map(seconds, commands))
    rounds = max(LEAST_ROUNDS, min(MOST_ROUNDS, int(SECONDS_A_CASE / one_round)))
    times = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def megabytes(command: Command) -> float:
    timed: Command = ["time", "--format=%M", *command]
    result = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return int(result.stderr.split()[-1]) / 1000


def table(*columns: str) -> None:
    print("\n| " + " | ".join(columns) + " |\n|:--" + "|--:" * (len(columns) - 1) + "|")


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def milliseconds(duration: float) -> str:
    return f"{duration * 1000:,.{1 if duration < 0.1 else 0}f} ms"


@dataclass
class Bench:
    options: argparse.Namespace
    work: Path

    def ours(self, *args: str | Path) -> Command:
        return [self.options.binary, *args]

    def dumps(self, files: int, benchmarks: int = 0) -> list[Path]:
        folders = [self.work / f"{side}-{files}-{benchmarks}" for side in ("base", "head")]
        for folder, source in zip(folders, self.options.dumps):
            if not folder.exists():
                inputs.write_dumps(folder, source, files, benchmarks)
        return folders

    def beside(self, name: str, ours: Command, theirs: Command) -> None:
        own, other = medians(ours, theirs)
        memory = f"{megabytes(ours):.0f} MB", f"{megabytes(theirs):.0f} MB"
        row(name, milliseconds(own), milliseconds(other), f"{other / own:.3g}×", *memory)

    def peer(self) -> None:
        table("Input", "Ours", "summarize_stats.py", "Speed-up", "Our memory", "Its memory")
        cases = [(f"{files:,} dumps a side", self.dumps(files)) for files in (30, 2000, 20_000)]
        for pair in self.options.json or []:
            cases.append((f"JSON, {pair[0].stat().st_size // 1000} kB a side", pair))
        for name, pair in cases:
            self.beside(name, self.ours(*pair), [self.options.python, self.options.peer, *pair])

    def outputs(self) -> None:
        unknown = [self.work / f"unknown-{side}.txt" for side in ("base", "head")]
        cases = {
            "3 dumps": [GOLDEN / "dumps/3.13.5-tier2", GOLDEN / "dumps/3.14.7-tier2"],
            "100 benchmarks": self.dumps(2000, 100),
            "100,000 keys": [inputs.write_unknown_keys(path, 100_000) for path in unknown],
        }
        cases |= {"JSON": pair for pair in (self.options.json or [])[:1]}
        flags = [f"--view {view}" for view in ("summary", "comment", "release-notes")]
        flags += [f"--format {name}" for name in ("terminal", "html", "json", "csv", "diff")]
        flags += ["--format terminal --view full", "--filter *", "--fail-on *>+1000000000000"]
        commands = {flag: flag.split() for flag in flags}
        commands["comment --dry-run"] = ["comment", "--dry-run"]
        columns = []
        for pair in cases.values():
            full, *others = medians(
                self.ours(*pair),
                *(self.ours(*args, *pair, "--assume-same-workload") for args in commands.values()),
                self.ours("explain", "BINARY_OP", *pair),
                self.ours("convert", pair[0]),
            )
            columns.append([milliseconds(full), *(f"{other / full:.2f}×" for other in others)])
        table("Time, against the full view", *cases)
        for name, *cells in zip(["full markdown view", *commands, "explain", "convert"], *columns):
            row(f"`{name}`", *cells)

    def containers(self) -> None:
        table("2,000 dumps as", "Ours", "Unpacking alone", "Speed-up", "Our memory", "Its memory")
        folder = self.dumps(2000)[0]
        for ending, program in (("gz", "gzip"), ("zst", "zstd")):
            archive = self.work / f"dumps.tar.{ending}"
            subprocess.run(["tar", "-caf", archive, "-C", self.work, folder.name], check=True)
            self.beside(f".tar.{ending}", self.ours(archive), [program, "-dc", archive])
        zipped = shutil.make_archive(str(self.work / "dumps"), "zip", folder)
        self.beside(".zip", self.ours(zipped), ["unzip", "-p", zipped])

    def others(self) -> None:
        table("Command", "Time", "Memory")
        snapshots = [self.work / f"{side}.pystats" for side in ("base", "head")]
        for snapshot, folder in zip(snapshots, self.dumps(2000, 100)):
            seconds(self.ours("convert", folder, "-o", snapshot))
        large_log = self.work / "gimp.log"
        gimp_logs.write_log(large_log, 10)
        commands = {
            "Snapshots of 100 benchmarks": self.ours(*snapshots),
            "20,000 dumps a side in 100 benchmarks": self.ours(*self.dumps(20_000, 100)),
            "`explain KEY`": self.ours("explain", "LOAD_ATTR"),
            "`gen-printer`": self.ours("gen-printer", GOLDEN / "headers/pystats.h"),
            "`deduce`, ten times a sample log": self.ours("deduce", large_log),
        }
        for name, command in commands.items():
            row(name, milliseconds(medians(command)[0]), f"{megabytes(command):.0f} MB")

    def logs(self) -> None:
        table("Log", "Ours", "Theirs", "Speed-up", "Our memory", "Their memory")
        for size in (20, 200):
            log = self.work / "stm.log"
            stm_logs.write_log(log, size)
            self.beside(f"STM, {size} MB, beside `md5sum`", self.ours(log), ["md5sum", log])
        for times in (1, 10) if self.options.gimp_tools else ():
            log = self.work / "gimp.log"
            gimp_logs.write_log(log, times)
            pipeline = ["sh", "-c", gimp_logs.pipeline(self.options.gimp_tools, log)]
            self.beside(f"GIMP, {times} × a sample, beside its scripts", self.ours(log), pipeline)


def main() -> None:
    parts = ["peer", "outputs", "containers", "others", "logs"]
    samples = [GOLDEN / "dumps/3.13.5", GOLDEN / "dumps/3.13.5-no-float-multiply"]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("peer", type=Path, help="Tools/scripts/summarize_stats.py in a CPython 3.13 checkout")
    add("--python", default=sys.executable, help="an optimized Python 3.13, to run the peer")
    add("--binary", type=Path, default=ROOT / "target/release/pystats-diff")
    add("--dumps", type=Path, nargs=2, default=samples, help="real 3.13 dumps to vary")
    add("--json", type=Path, nargs=2, action="append", help="a pair of JSON files (repeatable)")
    add("--gimp-tools", type=Path, help="the tools folder of GIMP's source")
    add("--only", choices=parts, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options, Path(work))
        for part in options.only or parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
