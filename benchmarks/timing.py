"""What every benchmark shares: a stopwatch and one row of results."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Comparison:
    """One measurement, beside its peer's where there is one. Lower is better for both."""

    case: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    unit: str = "s"
    at_least: float | None = None
    """Target for theirs / ours."""
    at_most: float | None = None
    """Target for ours, in its unit."""


def best_time(call: Callable[[], object], budget: float = 2.0) -> float:
    """The shortest wall time of as many calls as fit in `budget` seconds, and at least one."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


MEDRL = Path(sys.executable).with_name("medrl")
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / megabyte)
"""


def run_medrl(*arguments: object) -> None:
    """Run the installed command in a new process."""
    subprocess.run([MEDRL, *map(str, arguments)], check=True, capture_output=True)


@dataclass(frozen=True)
class Cost:
    """Wall time and peak memory."""

    seconds: float
    megabytes: float


def cost_of(*command: object) -> Cost:
    """Run a command from a small process, since a child starts with its parent's peak memory."""
    measure = [sys.executable, "-c", _MEASURE, *map(str, command)]
    return Cost(*map(float, subprocess.run(measure, check=True, stdout=subprocess.PIPE).stdout.split()))
