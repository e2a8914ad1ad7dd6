"""Makes the benchmark's inputs from real dumps. The same seed gives the same files."""

import random
from pathlib import Path

Dump = list[tuple[str, int]]

# Processes of one benchmark differ in which rare paths they take.
RARE = 10
CHANCE_OF_NOT_TAKING = 0.1


def read_dumps(folder: Path) -> list[Dump]:
    def parse(line: str) -> tuple[str, int]:
        key, count = line.split(":")
        return key, int(count)

    paths = sorted(folder.rglob("*.txt"))
    return [[parse(line) for line in path.read_text().splitlines()] for path in paths]


def vary(dump: Dump, rng: random.Random) -> str:
    """Another process of the same benchmark: other counts, and without some rare pairs."""
    scale = rng.uniform(0.5, 2)
    lines = []
    for key, count in dump:
        if "pair_count" in key and count < RARE and rng.random() < CHANCE_OF_NOT_TAKING:
            continue
        lines.append(f"{key}: {count if count < RARE else round(count * scale)}\n")
    return "".join(lines)


def write_dumps(folder: Path, source: Path, files: int, benchmarks: int = 0) -> Path:
    """Writes a flat folder or, with `benchmarks`, that many sub-folders."""
    rng = random.Random(folder.name)
    dumps = read_dumps(source)
    for at in range(files):
        benchmark = at % (benchmarks or len(dumps))
        place = folder / f"benchmark_{benchmark}" if benchmarks else folder
        place.mkdir(parents=True, exist_ok=True)
        text = vary(dumps[benchmark % len(dumps)], rng)
        (place / f"{rng.getrandbits(160):040x}.txt").write_text(text)
    return folder


def write_unknown_keys(path: Path, keys: int) -> Path:
    """Writes numbered, free-form and dotted keys. A fifth of them are on this side only."""
    rng = random.Random(path.name)
    forms = ["Resize list to {}", "Method {:x}y called", "cache.site[f{}].hits", "field.n{}"]
    numbers = rng.sample(range(keys * 5 // 4), keys)
    lines = (f"{forms[n % 4].format(n)}: {rng.randrange(10**6)}\n" for n in numbers)
    path.write_text("".join(lines))
    return path
