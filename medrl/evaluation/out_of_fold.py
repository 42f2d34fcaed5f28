"""One classifier's scores for patients that it never saw, and the measures of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from medrl.arrays import Booleans, Floats, Integers
from medrl.cohort.cohort import Cohort
from medrl.evaluation.calibration import CalibrationCurve, calibration_curve
from medrl.evaluation.contenders import Contender, Fold
from medrl.evaluation.discrimination import Concordance, RocCurve, concordance, roc_curve, weighted_sum
from medrl.evaluation.estimates import Estimate, wald, wilson
from medrl.evaluation.measures import Predictions
from medrl.progress import step

LEAST_PROBABILITY = 1e-15
"""The floor under a probability in the log loss, which one zero would make infinite."""


@dataclass(frozen=True, eq=False)
class Scores:
    """Rows of one classifier's outputs for the same patients: one row for each repeat."""

    outputs: Floats
    """(K, rows, n)."""
    outcome: Integers
    are_probabilities: bool

    @cached_property
    def class_aucs(self) -> list[Concordance]:
        """The event's AUC, or each of several classes' against the rest."""
        return [concordance(self._rank_by(k), self.outcome != k, self.outcome == k) for k in self._targets]

    @cached_property
    def auc(self) -> Concordance:
        """Their mean."""
        return weighted_sum(self.class_aucs, [1 / len(self.class_aucs)] * len(self.class_aucs))

    def log_loss(self) -> Estimate | None:
        """The mean of −log(probability given to the true class)."""
        if not self.are_probabilities:
            return None
        given = np.take_along_axis(self.outputs, self.outcome[None, None], axis=0)[0]
        return _mean(-np.log(np.maximum(given, LEAST_PROBABILITY))).clipped(0, np.inf)

    def brier(self) -> Estimate | None:
        """The event's mean squared error, or the sum of several classes'."""
        if not self.are_probabilities:
            return None
        return _mean(self._predictions.squared_errors()).clipped(0, 1 if len(self.outputs) == 2 else 2)

    def accuracy(self) -> Estimate:
        """The share of patients whose class has the highest output."""
        return wilson(self._correct.sum(axis=1).mean(), len(self.outcome))

    def share_improper(self) -> float:
        """The share of patients with an output below 0 or above 1."""
        return float((np.abs(self.outputs - 0.5) > 0.5 + 1e-9).any(axis=0).mean())

    def roc(self) -> RocCurve | None:
        """For two classes only."""
        return roc_curve(self._rank_by(1), self.outcome == 1) if len(self.outputs) == 2 else None

    def calibration(self) -> CalibrationCurve | None:
        """Of the event's probability or, with several classes, of the chosen class's."""
        if not self.are_probabilities:
            return None
        if len(self.outputs) == 2:
            return calibration_curve(self.outputs[1], self.outcome == 1)
        return calibration_curve(self.outputs.max(axis=0).reshape(1, -1), self._correct.ravel())

    @property
    def _targets(self) -> range:
        return range(1, 2) if len(self.outputs) == 2 else range(len(self.outputs))

    @property
    def _correct(self) -> Booleans:
        return np.asarray(self.outputs.argmax(axis=0) == self.outcome)

    @cached_property
    def _predictions(self) -> Predictions:
        return Predictions.from_risk(self.outputs, self.outcome)

    def _rank_by(self, target: int) -> Floats:
        """Log odds where there are any: they keep apart the probabilities that round to one."""
        return self._predictions.against_rest(target) if self.are_probabilities else self.outputs[target]


@dataclass(frozen=True, eq=False)
class Run:
    """One classifier, trained in every fold and once on all patients."""

    contender: Contender
    out_of_fold: Scores
    apparent: Scores
    estimators: Counter[str]
    """Folds by the estimator that they used. Empty but for the sufficient regression."""


def cross_validate(
    cohort: Cohort, contenders: Sequence[Contender], folds: Integers, logged: tuple[int, ...]
) -> list[Run]:
    """Train every classifier on the same `folds` (repeats, n)."""
    outcome, n_folds = cohort.outcome, int(folds.max()) + 1
    outputs = np.empty((len(contenders), len(cohort.schema.outcome.classes), *folds.shape))
    estimators: list[Counter[str]] = [Counter() for _ in contenders]
    with step("Comparing classifiers", len(folds) * n_folds + 1) as advance:
        for repeat, number in np.ndindex(len(folds), n_folds):
            held_out = folds[repeat] == number
            fold = Fold(cohort, logged, ~held_out, held_out)
            for contender, kept, used in zip(contenders, outputs, estimators, strict=True):
                scored = contender.score(fold)
                kept[:, repeat, held_out] = scored.scores
                used.update([scored.estimator] if scored.estimator else [])
            advance(1)
        everyone = np.ones(len(outcome), dtype=bool)
        whole = Fold(cohort, logged, everyone, everyone)
        apparent = [contender.score(whole).scores[:, None] for contender in contenders]
        advance(1)
    return [
        Run(
            contender,
            Scores(kept, outcome, contender.gives_probabilities),
            Scores(own, outcome, contender.gives_probabilities),
            used,
        )
        for contender, kept, own, used in zip(contenders, outputs, apparent, estimators, strict=True)
    ]


def _mean(losses: Floats) -> Estimate:
    """Repeats reuse the same patients, so the interval is that of one repeat."""
    return wald(losses.mean(), losses.var(axis=1, ddof=1).mean() / losses.shape[1])
