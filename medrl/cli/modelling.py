"""Commands that learn from a cohort."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

import medrl
from medrl.api.summaries import of_model
from medrl.cli.options import (
    Bootstrap,
    DataFile,
    Estimation,
    Look,
    OutFile,
    OutFolder,
    Question,
    Reading,
    Scoring,
    Seed,
    StudyFile,
)


def demo(*, out: OutFolder = Path("medrl-demo"), look: Look) -> None:
    """Run the whole job on the bundled Mayo PBC cohort."""
    print(medrl.demo(out=out, presentation=look.presentation()))


def init(data: DataFile, *, out: OutFile = Path("study.toml"), question: Question, reading: Reading) -> None:
    """Draft a commented study file from the data."""
    medrl.draft_study(reading.table(data), out, **question.options())
    print(f"Wrote {out}. In it, exclude whatever defines the outcome or is known only after it.")
    print("Check its labels, units and cut-points, then run:")
    words = ["medrl", "report", str(data), *reading.arguments(), "--study", str(out), "--out", "report"]
    print(f"  {shlex.join(words)}")


def fit(
    data: DataFile,
    *,
    out: OutFile = Path("model.json"),
    study: StudyFile = None,
    question: Question,
    bootstrap: Bootstrap = None,
    estimation: Estimation,
    scoring: Scoring,
    reading: Reading,
) -> None:
    """Fit and internally validate a model, and save it."""
    options = question.options() | estimation.options() | scoring.options()
    options["bootstrap"] = bootstrap
    print(of_model(medrl.fit(reading.table(data), study, out=out, **options)).adding(f"Wrote {out}."))


def report(
    data: DataFile,
    *,
    out: OutFolder,
    study: StudyFile = None,
    question: Question,
    bootstrap: Bootstrap = None,
    estimation: Estimation,
    scoring: Scoring,
    look: Look,
    reading: Reading,
) -> None:
    """Fit a model and write its report, in HTML and PDF."""
    options = question.options() | estimation.options() | scoring.options()
    options["bootstrap"] = bootstrap
    print(
        medrl.write_report(reading.table(data), study, out=out, presentation=look.presentation(), **options)
    )


def compare(
    data: DataFile,
    *,
    out: OutFolder,
    study: StudyFile = None,
    question: Question,
    folds: Annotated[int, Option(metavar="N", help="Folds of the cross-validation.")] = 5,
    repeats: Annotated[
        int | None, Option(metavar="N", help="Times that it is repeated.  [default: 10, or fewer if large]")
    ] = None,
    estimation: Estimation,
    look: Look,
    reading: Reading,
) -> None:
    """Cross-validate the regression beside the Bayes classifiers."""
    result = medrl.compare(
        reading.table(data),
        study,
        out=out,
        n_folds=folds,
        n_repeats=repeats,
        presentation=look.presentation(),
        **(question.options() | estimation.options()),
    )
    print(result)


def paper(*, out: OutFolder, seed: Seed = None, look: Look) -> None:
    """Compute the figures and numbers of the paper behind the method."""
    print(medrl.write_paper(out=out, seed=seed or 0, presentation=look.presentation()))
