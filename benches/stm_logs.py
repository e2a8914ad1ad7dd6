"""Writes large PyPy STM logs, in the final C8 layout, for the benchmark."""

import heapq
import itertools
import random
import struct
from collections.abc import Iterator
from pathlib import Path

START, COMMIT, ABORT, DETACH, REATTACH, BECOME_INEVITABLE, WRITE_READ = range(7)
SYNCING, SYNC_PAUSE, OTHER_INEVITABLE, WAIT_DONE = range(8, 12)
MINOR_START, MINOR_DONE, MAJOR_START, MAJOR_DONE = range(12, 16)

THREADS = 8
MARKERS = [
    f'File "app/part{n % 20}.py", line {10 + 7 * n}, in step{n // 3} (#{6 * (n % 3)})'.encode()
    for n in range(200)
]
FIXED_PART = struct.Struct("<IIIBB")

# The typical nanoseconds since the thread's last record, the event and its marker.
Step = tuple[int, int, bytes]
# The time, the thread, the event and its marker.
Record = tuple[int, int, int, bytes]


def transaction(rng: random.Random) -> Iterator[Step]:
    """One transaction, with about the mix of events in golden/logs/stm/c8-contended.log."""
    marker = MARKERS[int(len(MARKERS) * rng.random() ** 4)]
    chance = rng.random()
    yield 2_000, START, b""
    if chance < 0.09:
        yield 100_000, BECOME_INEVITABLE, marker
        if chance < 0.01:
            yield 200, OTHER_INEVITABLE, b""
            yield 500_000, WAIT_DONE, b""
    elif chance < 0.12:
        yield 100_000, BECOME_INEVITABLE, b""
        yield 200, DETACH, b""
        yield 50_000, REATTACH, b""
    elif chance < 0.13:
        yield 50_000, SYNC_PAUSE, b""
        yield 100_000, WAIT_DONE, b""
    yield 200_000, MINOR_START, b""
    yield 400, MINOR_DONE, b""
    if 0.13 <= chance < 0.133:
        yield 200, MAJOR_START, b""
        yield 200, SYNCING, b""
        yield 30_000, WAIT_DONE, b""
        yield 100_000, MAJOR_DONE, b""
    if chance > 0.95:
        yield 200, OTHER_INEVITABLE, b""
        yield 500_000, WAIT_DONE, b""
    if chance > 0.82:
        yield 1_000, WRITE_READ, marker
        yield 3_000, ABORT, b""
    else:
        yield 1_000, COMMIT, b""


def thread_records(thread: int) -> Iterator[Record]:
    rng = random.Random(thread)
    now = 2_000 * 10**9
    while True:
        for typical, event, marker in transaction(rng):
            now += int(typical * (0.5 + rng.random()))
            yield now, thread, event, marker


def write_log(path: Path, megabytes: int) -> None:
    """Writes at least `megabytes` million bytes. The same size gives the same bytes."""
    records = heapq.merge(*map(thread_records, range(1, THREADS + 1)))
    with path.open("wb") as log:
        log.write(b"STMGC-C8-PROF01\n")
        while log.tell() < megabytes * 10**6:
            log.writelines(
                FIXED_PART.pack(*divmod(now, 10**9), thread, event, len(marker)) + marker
                for now, thread, event, marker in itertools.islice(records, 1_000)
            )
