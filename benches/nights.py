"""Times the commands that read bench_runner's result folders."""

from pathlib import Path

from measure import Command, beside, table

LOAD_JSON = """
import json, pathlib, sys
for folder in sys.argv[1:]:
    for path in pathlib.Path(folder).glob("*.json"):
        json.loads(path.read_bytes())
"""


def timings_in(folder: Path) -> Path:
    return next(path for path in folder.glob("*.json") if "-pystats" not in path.name)


def compare(binary: Path, python: str, nights: Path, packages: Path) -> None:
    every = sorted(path for path in nights.iterdir() if path.is_dir())
    pair, earlier = every[-2:], every[-12:-2]

    def beside_loading(name: str, args: Command, folders: list[Path]) -> None:
        beside(name, [binary, *args], [python, "-c", LOAD_JSON, *folders])

    table("Result folders", "Ours", "Python loading their JSON", "Speed-up", "Our memory", "Its memory")
    views = [f"--view {view}" for view in ("summary", "comment", "release-notes", "full")]
    for flag in (*views, "--format html", "--format json"):
        beside_loading(f"Two, `{flag}`", [*pair, *flag.split()], pair)
    beside_loading("One, `--view summary`", [pair[0], "--view", "summary"], pair[:1])
    history = [f"--history={folder}" for folder in earlier]
    beside_loading("Two, with ten as `--history`", [*pair, "--view", "summary", *history], pair + earlier)
    for folders in (every[-7:], every):
        beside_loading(f"`history` of {len(folders)}", ["history", *folders], folders)
    beside_loading(f"`history` of {len(every)} as HTML", ["history", nights, "--format", "html"], every)

    table("Timings", "Ours", "`pyperf compare_to`", "Speed-up", "Our memory", "Its memory")
    files = [timings_in(folder) for folder in pair]
    pyperf: Command = ["env", f"PYTHONPATH={packages}", python, "-m", "pyperf", "compare_to", "--table"]
    beside("Two files", [binary, *files], [*pyperf, *files])
