"""The classifiers that `medrl compare` sets side by side, and what each sees of a training fold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np
from sklearn.base import BaseEstimator

from medrl.arrays import Booleans, Floats, Integers
from medrl.classifiers.bayes import BayesClassifier, JointDensityClassifier
from medrl.classifiers.densities import GaussianDensity, TableDensity
from medrl.classifiers.naive import HistogramNaiveBayes, ParzenNaiveBayes
from medrl.classifiers.plain import PlainLogisticRegression
from medrl.classifiers.regression import ParzenRegressor, RegressionClassifier
from medrl.classifiers.scaling import Scaling
from medrl.cohort.cohort import Binned, Cohort
from medrl.evaluation.comparators import UNBINNED_RIDGE
from medrl.evaluation.resampling import Learner, levels_under
from medrl.evaluation.unbinned import unbinned_values
from medrl.model.model import sample_of
from medrl.model.regression import fit_regression

MOST_KERNELS = 10_000
"""Parzen methods visit every pair of patients, so in a larger training fold they learn from a sample."""

Name = Literal[
    "sufficient",
    "sufficient-ridge",
    "histogram-naive-bayes",
    "table-bayes",
    "plain-logistic",
    "least-squares",
    "gaussian-bayes",
    "parzen-naive-bayes",
    "parzen-bayes",
    "parzen-joint",
    "parzen-regression",
]


@dataclass(frozen=True, eq=False)
class Fold:
    """Patients to score, and the `training` patients who alone give the cuts, medians and scales."""

    cohort: Cohort
    logged: tuple[int, ...]
    training: Booleans
    scored: Booleans

    @cached_property
    def levels(self) -> Binned:
        """All patients' levels."""
        return levels_under(self.cohort, self.training.astype(float))

    @cached_property
    def numbers(self) -> Floats:
        """All patients' numbers (n, p), without gaps and standardised."""
        values = unbinned_values(self.cohort, self.training, self.logged)
        return Scaling.of(values[self.training]).apply(values)

    @cached_property
    def kernel_rows(self) -> Integers:
        """The training patients, or about MOST_KERNELS of them, drawn in proportion from every class."""
        generator = np.random.default_rng(self.cohort.study.analysis.seed)
        rows = generator.permutation(np.flatnonzero(self.training))
        outcome = self.cohort.outcome[rows]
        quotas = np.ceil(np.bincount(outcome) * MOST_KERNELS / len(rows)).astype(int)
        return np.concatenate([rows[outcome == c][:quota] for c, quota in enumerate(quotas)])


@dataclass(frozen=True)
class Scored:
    """A classifier's outputs (K, n_scored) on one fold."""

    scores: Floats
    estimator: str | None = None
    """The sufficient regression's, which it chooses anew in each fold, or "failed"."""


@dataclass(frozen=True)
class Contender:
    """A classifier, as a way from a fold to its scores."""

    name: Name
    sees: Literal["levels", "numbers"]
    score: Callable[[Fold], Scored]
    gives_probabilities: bool = True


def contenders(cohort: Cohort) -> list[Contender]:
    """The study's own regression first, then its rivals. Ridge is among them unless the study asks for it."""
    ridge = cohort.study.analysis.ridge
    return [
        _regression("sufficient", cohort, ridge),
        *([] if ridge else [_regression("sufficient-ridge", cohort, ridge=True)]),
        Contender("histogram-naive-bayes", "levels", _histograms),
        Contender("table-bayes", "levels", _table),
        _on_numbers("plain-logistic", PlainLogisticRegression(ridge=UNBINNED_RIDGE)),
        _on_numbers("least-squares", RegressionClassifier()),
        _on_numbers("gaussian-bayes", BayesClassifier(GaussianDensity())),
        _on_numbers("parzen-naive-bayes", ParzenNaiveBayes(), parzen=True),
        _on_numbers("parzen-bayes", BayesClassifier(), parzen=True),
        _on_numbers("parzen-joint", JointDensityClassifier(), parzen=True),
        _on_numbers("parzen-regression", RegressionClassifier(ParzenRegressor()), parzen=True),
    ]


def _regression(name: Name, cohort: Cohort, ridge: bool | float) -> Contender:
    learner = Learner(cohort, fit_regression(sample_of(cohort), ridge=ridge))
    return Contender(name, "levels", partial(_relearn, learner))


def _relearn(learner: Learner, fold: Fold) -> Scored:
    relearnt = learner(fold.training[None].astype(float))
    estimator = relearnt.estimators[0] if relearnt.converged[0] else "failed"
    return Scored(relearnt.predictions.take(fold.scored).risk[:, 0], estimator)


def _histograms(fold: Fold) -> Scored:
    return _scored(HistogramNaiveBayes(n_levels=fold.levels.n_levels), fold, fold.levels.codes, fold.training)


def _table(fold: Fold) -> Scored:
    return _scored(BayesClassifier(TableDensity()), fold, fold.levels.codes, fold.training)


def _on_numbers(name: Name, classifier: BaseEstimator, *, parzen: bool = False) -> Contender:
    def score(fold: Fold) -> Scored:
        return _scored(classifier, fold, fold.numbers, fold.kernel_rows if parzen else fold.training)

    return Contender(name, "numbers", score, gives_probabilities=hasattr(classifier, "predict_proba"))


def _scored(classifier: BaseEstimator, fold: Fold, X: Floats | Integers, rows: Booleans | Integers) -> Scored:
    return Scored(classifier.fit(X[rows], fold.cohort.outcome[rows]).predict_scores(X[fold.scored]).T)
