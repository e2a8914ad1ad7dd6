"""A large GIMP performance log, and the command that GIMP's own tools run on it."""

import math
import re
import shlex
from pathlib import Path

SAMPLE = Path(__file__).resolve().parent.parent / "golden/logs/gimp/gaussian.log"
STAGES = ("close-tags", "progressive-coalesce", "expand", "coalesce", "deduce")
RECORD = re.compile(r'<(sample|marker) id="(\d+)" t="(\d+)"')


def write_log(path: Path, times: int) -> None:
    """Write a log at least `times` the sample's size, by repeating its recording.

    Ids and the clock run on. The first sample lists every variable and thread in full, so it
    can follow the last. The address map is written once.
    """
    opening, rest = SAMPLE.read_text(encoding="utf-8").split("<samples>\n")
    body, closing = rest.split("</samples>")
    records = RECORD.findall(body)
    counts = {tag: sum(own == tag for own, _, _ in records) for tag in ("sample", "marker")}
    length = int(records[-1][2])
    laps = 1 + math.ceil((times - 1) * SAMPLE.stat().st_size / len(body))

    def shifted(lap: int) -> str:
        def shift(record: re.Match[str]) -> str:
            tag, number, time = record.groups()
            return f'<{tag} id="{int(number) + lap * counts[tag]}" t="{int(time) + lap * length}"'

        return RECORD.sub(shift, body)

    with path.open("w", encoding="utf-8", newline="\n") as log:
        log.write(opening + "<samples>\n")
        log.writelines(map(shifted, range(laps)))
        log.write("</samples>" + closing)


def pipeline(tools: Path, log: Path) -> str:
    """The shell command that prepares `log` for GIMP's viewer, and writes it to stdout.

    `tools` is the folder of that name in GIMP's source.
    """
    scripts = (tools / f"performance-log-{stage}.py" for stage in STAGES)
    first, *rest = (f"python3 {shlex.quote(str(script))}" for script in scripts)
    return " | ".join([f"{first} < {shlex.quote(str(log))}", *rest])
