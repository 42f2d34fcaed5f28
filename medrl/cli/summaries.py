"""What the commands print."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from medrl.cohort.account import Account
    from medrl.evaluation.comparison import Comparison
    from medrl.evaluation.estimates import Estimate
    from medrl.evaluation.external import ExternalAssessment
    from medrl.model.explanation import Explanation
    from medrl.model.model import Model
    from medrl.model.performance import Performance

Line = tuple[str, object]


def show_pairs(*lines: Line) -> None:
    """Headings and values, aligned."""
    width = max(len(heading) for heading, _ in lines)
    for heading, value in lines:
        print(f"  {heading:<{width}}  {_printable(str(value))}")


def show_model(model: "Model") -> None:
    """The cohort, the estimator, performance, and what a reader must know before trusting them."""
    from medrl.model.conventions import flag

    fit, names = model.fit, model.names
    print(_printable(f"{model.name} (model {model.fingerprint})"))
    show_pairs(
        *_outcome_lines(model),
        ("Variables", f"{len(names.variables)}, with {fit.rank - 1} parameters besides the intercept"),
        *_account_lines(model.account),
        ("Estimator", names.estimator(fit)),
        *(("Aliased", sentence) for sentence in names.aliasing(fit)),
        *(_performance_lines(model.performance, model.fit.estimator) if model.performance else []),
    )
    print(flag(model.convention))


def show_predictions(explanation: "Explanation") -> None:
    """How many patients have a risk, and why the first who has none does not."""
    n_incomplete = int((~explanation.ok).sum())
    lines: list[Line] = [("Scored", f"{len(explanation) - n_incomplete} of {len(explanation)} patients")]
    if n_incomplete:
        row = int(explanation.ok.argmin())
        example = f"patient {explanation.patients.ids[row]} ({explanation.note(row)})"
        lines.append(("Incomplete", f"{n_incomplete}, such as {example}"))
    show_pairs(*lines, ("Estimator", explanation.names.estimator(explanation.fit)))
    print(explanation.flag)


def show_external(assessment: "ExternalAssessment") -> None:
    """Performance on another cohort."""
    show_pairs(
        ("Patients", f"{assessment.n} scored, {assessment.n_incomplete} incomplete"),
        ("AUC", _estimate(assessment.measures.auc)),
    )


def show_comparison(comparison: "Comparison") -> None:
    """Each classifier's cross-validated AUC, the highest first."""
    show_pairs(("Classifier", "AUC"), *((entry.name, _estimate(entry.auc)) for entry in comparison.entries))


def show_report(folder: Path, n_concerns: int = 0) -> None:
    """Where to read on."""
    print(f"\nOpen {folder / 'report.html'} or {folder / 'report.pdf'}.")
    if n_concerns:
        print(f"Read the {'warning' if n_concerns == 1 else f'{n_concerns} warnings'} on its first page.")


def command(*arguments: object) -> str:
    """A medrl command line, ready to paste."""
    return shlex.join(["medrl", *map(str, arguments)])


def _outcome_lines(model: "Model") -> Iterator[Line]:
    outcome, counts = model.schema.outcome, model.fit.class_counts
    yield "Patients", model.fit.n_patients
    if len(counts) == 2:
        yield "Event", f"{outcome.column} = {' or '.join(outcome.values[1])}, in {counts[1]} of them"
    else:
        yield (
            "Classes",
            ", ".join(f"{name} (n = {n})" for name, n in zip(outcome.classes, counts, strict=True)),
        )


def _account_lines(account: "Account") -> Iterator[Line]:
    flow = account.flow
    reasons = {
        "without an outcome": flow.n_without_outcome,
        "with an excluded outcome": flow.n_excluded_outcome,
        "with a missing value": flow.n_incomplete,
    }
    if dropped := [f"{count} {reason}" for reason, count in reasons.items() if count]:
        yield "Rows dropped", ", ".join(dropped)
    if left_out := [
        f"{found.column} ({found.reason})" for found in account.left_out if found.reason != "excluded"
    ]:
        yield "Left out", ", ".join(left_out)
    warnings = {
        "gives the outcome away": [leak.variable for leak in account.leaks],
        "being missing predicts the outcome": [found.variable for found in account.informative_missingness],
        "values seem to be in two units": [found.variable for found in account.two_scales],
    }
    for warning, variables in warnings.items():
        if variables:
            yield "Warning", f"{', '.join(variables)}: {warning}"
    if account.n_repeated_ids:
        yield "Warning", f"ids that occur more than once: {account.n_repeated_ids}"


def _performance_lines(performance: "Performance", estimator: str) -> Iterator[Line]:
    from medrl.evaluation.concerns import of_validation

    apparent, validation = f"{performance.apparent.auc:.3f} apparent", performance.validation
    if validation is None:
        yield "AUC", f"{apparent}, not corrected for overfitting"
        return
    interval = f"95% CI {validation.auc_low:.3f} to {validation.auc_high:.3f}"
    yield "AUC", f"{validation.corrected.auc:.3f} corrected by {validation.leading} ({interval}); {apparent}"
    if validation.corrected.slope is not None:
        yield (
            "Calibration",
            f"corrected slope {validation.corrected.slope:.2f} (1 is ideal; less is overfitted)",
        )
    if validation.auc_low <= 0.5:
        yield "Warning", "the model is not shown to do better than chance"
    if any(concern.kind == "overfitted" and concern.serious for concern in of_validation(performance)):
        yield (
            "Warning",
            "badly overfitted: use fewer variables" + ("" if estimator == "ridge" else ", or --ridge"),
        )


def _estimate(estimate: "Estimate") -> str:
    return f"{estimate.value:.3f} (95% CI {estimate.low:.3f} to {estimate.high:.3f})"


def _printable(text: str) -> str:
    """A label from a file must not move the cursor or recolour the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
