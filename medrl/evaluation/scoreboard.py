"""The metrics that internal validation corrects, for many rows of predictions at once."""

from functools import cached_property

import numpy as np

from medrl.arrays import Floats
from medrl.evaluation.calibration import calibration_intercepts, calibration_slopes
from medrl.evaluation.measures import Predictions
from medrl.evaluation.multiclass import expected_stage, stage_pairs
from medrl.evaluation.ranking import Ranking, area, rank
from medrl.model.performance import Metrics


class Scoreboard:
    """Sorts each row of predictions once, then measures it under any weighting of the patients."""

    def __init__(self, predictions: Predictions, *, ordered: bool) -> None:
        self.predictions = predictions
        self._staged = ordered and predictions.n_classes > 2
        self._events = [predictions.outcome == target for target in predictions.targets]
        self._log_odds = [predictions.against_rest(target) for target in predictions.targets]
        self._errors = predictions.squared_errors()

    @cached_property
    def rankings(self) -> list[Ranking]:
        """One for each target class."""
        return [rank(log_odds) for log_odds in self._log_odds]

    def accuracy(self, weights: Floats | None = None) -> Floats:
        """AUC, Brier score and Obuchowski's measure (NaN unless the classes are stages), (rows, 3)."""
        pairs = zip(self.rankings, self._events, strict=True)
        auc = np.mean([area(*ranking.tally(event, 2, weights)) for ranking, event in pairs], axis=0)
        obuchowski = self._obuchowski(weights) if self._staged else np.full_like(auc, np.nan)
        return np.column_stack([auc, np.average(self._errors, axis=1, weights=weights), obuchowski])

    def calibration(self) -> Floats:
        """Slope (NaN where it has no finite estimate) and intercept, (rows, 2)."""
        by_class = [
            (calibration_slopes(log_odds, event).values, calibration_intercepts(log_odds, event).values)
            for log_odds, event in zip(self._log_odds, self._events, strict=True)
        ]
        return np.asarray(np.mean(by_class, axis=0).T)

    @cached_property
    def _stage_ranking(self) -> Ranking:
        return rank(expected_stage(self.predictions.risk))

    def _obuchowski(self, weights: Floats | None) -> Floats:
        outcome = self.predictions.outcome
        tally = self._stage_ranking.tally(outcome, self.predictions.n_classes, weights)
        losses = [
            pair.weight * pair.penalty * (1 - area(tally[pair.lower], tally[pair.higher]))
            for pair in stage_pairs(outcome)
        ]
        return np.asarray(1 - np.sum(losses, axis=0))


def mean_metrics(accuracy: Floats, calibration: Floats) -> Metrics:
    """The means over the rows of a scoreboard's two results."""
    auc, brier, obuchowski = accuracy.mean(axis=0)
    slopes = calibration[~np.isnan(calibration[:, 0]), 0]
    return Metrics(
        auc=min(auc, 1),
        brier=max(brier, 0),
        slope=slopes.mean() if len(slopes) else None,
        intercept=calibration[:, 1].mean(),
        obuchowski=None if np.isnan(obuchowski) else min(obuchowski, 1),
    )
