"""Times whole processes, and prints markdown tables."""

import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

SECONDS_A_CASE = 10
LEAST_ROUNDS, MOST_ROUNDS = 9, 100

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


def beside(name: str, ours: Command, theirs: Command) -> None:
    own, other = medians(ours, theirs)
    memory = f"{megabytes(ours):.0f} MB", f"{megabytes(theirs):.0f} MB"
    row(name, milliseconds(own), milliseconds(other), f"{other / own:.3g}×", *memory)
