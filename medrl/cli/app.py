"""The `medrl` command."""

import signal
import sys
from typing import Annotated

import typer

from medrl.cli import modelling, scoring
from medrl.cli.bars import progress_bars
from medrl.cli.options import with_groups
from medrl.errors import MedrlError
from medrl.version import __version__

# Plain help starts faster, and a plain traceback shows no local variables, which hold patients' data.
app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

for command in (
    modelling.demo,
    modelling.init,
    modelling.fit,
    modelling.report,
    scoring.predict,
    scoring.patients,
    scoring.site,
    scoring.validate,
    modelling.compare,
    modelling.paper,
):
    app.command()(with_groups(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"medrl {__version__}")
        raise typer.Exit


@app.callback()
def _introduce(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Logistic regression on a clinical cohort, explained as likelihood ratios. For research use only.

    Start with `medrl demo`. Then, on your own file: init, report, patients.
    """


def main() -> None:
    """Run a command. An expected failure prints one message and exits with status 2."""
    # Being told to stop must unwind like Ctrl-C does, so that unfinished files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with progress_bars():
            app()
    except MedrlError as error:
        print(f"medrl: {error}", file=sys.stderr)
        sys.exit(2)
