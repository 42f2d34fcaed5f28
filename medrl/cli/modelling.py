"""Commands that learn from a cohort."""

from pathlib import Path
from typing import Annotated

from typer import Option

import medrl
from medrl.cli import summaries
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
    result = medrl.demo(out=out, presentation=look.presentation())
    summaries.show_model(result.model)
    print("\nOpen:")
    summaries.show_pairs(
        ("Model report", result.report),
        ("A patient's page", result.patient),
        ("Review site", result.site),
    )


def init(data: DataFile, *, out: OutFile = Path("study.toml"), question: Question, reading: Reading) -> None:
    """Draft a commented study file from the data."""
    medrl.draft_study(reading.table(data), out, **question.options())
    print(f"Wrote {out}. Check its labels, units and cut-points, then run:")
    print(f"  {summaries.command('report', data, *reading.arguments(), '--study', out, '--out', 'report')}")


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
    summaries.show_model(medrl.fit(reading.table(data), study, out=out, **options))
    print(f"\nWrote {out}.")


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
    result = medrl.write_report(
        reading.table(data), study, out=out, presentation=look.presentation(), **options
    )
    summaries.show_model(result.model)
    summaries.show_report(out, len(result.assessment.concerns))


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
    summaries.show_comparison(result.comparison)
    summaries.show_report(out)


def paper(*, out: OutFolder, seed: Seed = None, look: Look) -> None:
    """Compute the figures and numbers of the paper behind the method."""
    found = medrl.write_paper(out=out, seed=seed or 0, presentation=look.presentation()).reproduction
    print(
        f"Two members of the family, {found.distance:.1f} apart, score within {found.score_gap:.0e} of each other."
    )
    summaries.show_report(out)
