"""Everything that is measured on one set of predictions, whether apparent, cross-validated or external."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
from scipy.special import logit

from medrl.arrays import Booleans, Floats, Integers
from medrl.evaluation.calibration import (
    CalibrationCurve,
    calibration_curve,
    calibration_intercepts,
    calibration_slopes,
)
from medrl.evaluation.decision import DecisionCurve, decision_curve
from medrl.evaluation.discrimination import Concordance, RocCurve, concordance, roc_curve, weighted_sum
from medrl.evaluation.estimates import Estimate, wald, wilson
from medrl.evaluation.multiclass import ClassSummary, summarise_classes
from medrl.model.likelihood import probabilities


@dataclass(frozen=True)
class Predictions:
    """Rows of predictions for the same patients, with their outcomes."""

    log_odds: Floats
    """(n_classes − 1, rows, n): each class against class 0."""
    outcome: Integers

    @classmethod
    def from_risk(cls, risk: Floats, outcome: Integers) -> "Predictions":
        """From probabilities (n_classes, rows, n)."""
        log_risk = np.log(np.maximum(risk, np.finfo(float).tiny))
        return cls(log_risk[1:] - log_risk[0], outcome)

    @property
    def n_classes(self) -> int:
        """Classes that the model knows, whether or not these patients have them all."""
        return len(self.log_odds) + 1

    @property
    def targets(self) -> list[int]:
        """The classes to measure against the rest: the event, or each of several that has patients."""
        present: list[int] = np.flatnonzero(np.bincount(self.outcome)).tolist()
        if len(present) < 2:
            return []
        return [1] if self.n_classes == 2 else present

    @cached_property
    def risk(self) -> Floats:
        """(n_classes, rows, n)."""
        return probabilities(self.log_odds)

    def against_rest(self, target: int) -> Floats:
        """The log odds of one class against all the others, (rows, n)."""
        if self.n_classes == 2:
            log_odds: Floats = self.log_odds[0]
            return log_odds
        eps = np.finfo(float).eps
        return np.asarray(logit(np.clip(self.risk[target], eps, 1 - eps)))

    def squared_errors(self) -> Floats:
        """Each patient's Brier score, (rows, n): the event's squared error, or the sum over all classes."""
        classes = [1] if self.n_classes == 2 else range(self.n_classes)
        errors: Floats = np.sum([(self.risk[k] - (self.outcome == k)) ** 2 for k in classes], axis=0)
        return errors

    def auc(self) -> Concordance:
        """The AUC; with several classes, the mean of each one's against the rest."""
        parts = [
            concordance(self.against_rest(k), self.outcome != k, self.outcome == k) for k in self.targets
        ]
        return weighted_sum(parts, [1 / len(parts)] * len(parts))

    def take(self, patients: Booleans) -> "Predictions":
        """The predictions for some of the patients."""
        return Predictions(self.log_odds[:, :, patients], self.outcome[patients])


@dataclass(frozen=True)
class ClassMeasures:
    """Discrimination and calibration for one class against the rest."""

    target: int
    n_events: int
    observed: Estimate
    """The share of patients who have this class."""
    expected: float
    """Their mean risk."""
    auc: Estimate
    slope: Estimate | None
    intercept: Estimate


@dataclass(frozen=True)
class ClassCurves:
    """The figures for one class against the rest."""

    target: int
    roc: RocCurve
    calibration: CalibrationCurve
    decision: DecisionCurve


@dataclass(frozen=True)
class Measures:
    """Performance of one set of predictions. A binary outcome has one entry in `classes` and `curves`."""

    n: int
    auc: Estimate
    brier: Estimate
    null_brier: float
    """The Brier score of giving every patient the prevalence."""
    classes: tuple[ClassMeasures, ...]
    curves: tuple[ClassCurves, ...]
    several: ClassSummary | None
    """None for a binary outcome."""

    @property
    def slope(self) -> float | None:
        """The mean over `classes`; None if any has no finite estimate."""
        slopes = [one.slope.value for one in self.classes if one.slope]
        return fmean(slopes) if len(slopes) == len(self.classes) else None

    @property
    def intercept(self) -> float:
        """The mean over `classes`."""
        return fmean(one.intercept.value for one in self.classes)


def measure(predictions: Predictions, *, ordered: bool = False) -> Measures:
    """Measure predictions for patients of at least two classes."""
    outcome, binary = predictions.outcome, predictions.n_classes == 2
    errors = predictions.squared_errors()
    shares = np.bincount(outcome) / len(outcome)
    return Measures(
        n=len(outcome),
        auc=predictions.auc().estimate,
        brier=wald(errors.mean(), errors.var(axis=1, ddof=1).mean() / len(outcome)).clipped(0, 2 - binary),
        null_brier=float(1 - shares @ shares) / (1 + binary),
        classes=measure_classes(predictions),
        curves=tuple(_curves(predictions, target) for target in predictions.targets),
        several=None if binary else summarise_classes(predictions.risk, outcome, ordered=ordered),
    )


def measure_classes(predictions: Predictions) -> tuple[ClassMeasures, ...]:
    """Measure each target class. The result is empty when all patients have the same outcome."""
    return tuple(_measure_class(predictions, target) for target in predictions.targets)


def _measure_class(predictions: Predictions, target: int) -> ClassMeasures:
    log_odds, event = predictions.against_rest(target), predictions.outcome == target
    intercepts = calibration_intercepts(log_odds, event)
    return ClassMeasures(
        target=target,
        n_events=int(event.sum()),
        observed=wilson(event.sum(), len(event)),
        expected=float(predictions.risk[target].mean()),
        auc=concordance(log_odds, ~event, event).estimate,
        slope=calibration_slopes(log_odds, event).estimate,
        intercept=wald(intercepts.values.mean(), intercepts.variances.mean()),
    )


def _curves(predictions: Predictions, target: int) -> ClassCurves:
    risk, event = predictions.risk[target], predictions.outcome == target
    return ClassCurves(
        target=target,
        roc=roc_curve(predictions.against_rest(target), event),
        calibration=calibration_curve(risk, event),
        decision=decision_curve(risk, event),
    )
