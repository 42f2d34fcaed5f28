"""Progress bars on standard error, for a command that turns out to take a while."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer

from medrl import progress

_DELAY_SECONDS = 1.0


@contextmanager
def progress_bars() -> Iterator[None]:
    """Show the enclosed work's steps, if standard error is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return

    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    bars = Progress(
        *Progress.get_default_columns(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )

    @contextmanager
    def display(description: str, total: int | None) -> Iterator[progress.Advance]:
        task = bars.add_task(description, total=total)
        try:
            yield lambda n_done: bars.advance(task, n_done)
        finally:
            bars.remove_task(task)

    timer = Timer(_DELAY_SECONDS, bars.start)
    timer.start()
    try:
        with progress.shown_by(display), progress.step("Working"):
            yield
    finally:
        timer.cancel()
        timer.join()
        if bars.live.is_started:
            bars.stop()
