"""Runs one pyperformance script with fixed loops, and counts only the parts that pyperf would time.

Usage: count.py SCRIPT LOOPS[,LOOPS...] [OPTION...]

The script's `import pyperf` gets the stand-in below. The real module takes longer to import than
many benchmarks take to run, and would fill the heap that the collector walks.
"""

from __future__ import annotations

import argparse
import builtins
import gc
import os
import sys
import time
import types
from collections.abc import Awaitable, Callable

script, loop_list, *options = sys.argv[1:]
# One for each part of the benchmark. The last also serves any further parts.
loop_counts = [int(loops) for loops in loop_list.split(",")]


def count(run: Callable[[int], object]) -> None:
    loops = loop_counts.pop(0) if len(loop_counts) > 1 else loop_counts[0]
    # Imports, caches and the first specializations are done with before counting starts.
    run(max(1, loops // 4))
    # Collections then fall at the same points, whatever the set-up allocated.
    gc.collect()
    sys._stats_on()
    run(loops)
    sys._stats_off()


def stop_the_clock_of_logging() -> None:
    """Otherwise a log record allocates more or fewer integers, depending on the millisecond."""
    import logging
    from itertools import repeat

    nanoseconds = 1_700_000_000_500_000_000
    stopped = types.ModuleType("time")
    vars(stopped).update(vars(time), time_ns=repeat(nanoseconds).__next__, time=repeat(nanoseconds / 1e9).__next__)
    vars(logging).update(time=stopped)


class Runner:
    """What pyperformance's scripts use of `pyperf.Runner`."""

    def __init__(self, **_settings: object) -> None:
        self.metadata: dict[str, object] = {}
        self.argparser = argparse.ArgumentParser()
        self.argparser.set_defaults(worker=True)

    @property
    def args(self) -> argparse.Namespace:
        return self.parse_args()

    def parse_args(self) -> argparse.Namespace:
        return self.argparser.parse_args(options)

    def bench_time_func(
        self, _name: str, function: Callable[..., object], *args: object, **_settings: object
    ) -> None:
        count(lambda loops: function(loops, *args))

    def bench_func(
        self, _name: str, function: Callable[..., object], *args: object, **_settings: object
    ) -> None:
        def run(loops: int) -> None:
            for _ in range(loops):
                function(*args)

        count(run)

    def bench_async_func(
        self, _name: str, function: Callable[..., Awaitable[object]], *args: object, **_settings: object
    ) -> None:
        import asyncio

        async def run(loops: int) -> None:
            for _ in range(loops):
                await function(*args)

        with asyncio.Runner() as runner:
            count(lambda loops: runner.run(run(loops)))


pyperf = sys.modules["pyperf"] = types.ModuleType("pyperf")
vars(pyperf).update(
    Runner=Runner,
    perf_counter=time.perf_counter,
    python_implementation=lambda: "cpython",
)

sys._stats_off()
sys._stats_clear()
sys.argv = [script, *options]
sys.path[0] = os.path.dirname(script)
# Pickling looks classes up in `__main__`. The functions above keep this module's globals alive.
main = sys.modules["__main__"] = types.ModuleType("__main__")
vars(main).update(__file__=script, __builtins__=builtins)
with open(script, "rb") as file:
    source = file.read()
if b"import decimal" in source or b"from decimal import" in source:
    # A build without libmpdec would quietly run Python code in its place, and seem to do far more work.
    import _decimal
if b"import logging" in source:
    stop_the_clock_of_logging()
exec(compile(source, script, "exec"), vars(main))
