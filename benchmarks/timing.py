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


def run_medrl(*arguments: object) -> None:
    """Run the installed command in a new process."""
    command = [str(Path(sys.executable).with_name("medrl")), *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
