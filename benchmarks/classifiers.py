"""Each classifier beside the nearest that scikit-learn offers, fitting then predicting; Parzen memory."""

import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KernelDensity, KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import Comparison, best_time
from medrl.arrays import Floats, Integers
from medrl.classifiers.bayes import BayesClassifier, JointDensityClassifier
from medrl.classifiers.densities import GaussianDensity, ParzenDensity, TableDensity
from medrl.classifiers.naive import HistogramNaiveBayes, ParzenNaiveBayes
from medrl.classifiers.plain import PlainLogisticRegression
from medrl.classifiers.regression import ParzenRegressor, RegressionClassifier

N_VARIABLES = 12
BANDWIDTH = 0.5


class MarginalKernelDensity(BaseEstimator):
    """Parzen naive Bayes as one would write it with scikit-learn: a KernelDensity for each variable."""

    def fit(self, X: Floats) -> "MarginalKernelDensity":
        self.marginals_ = [KernelDensity(bandwidth=BANDWIDTH).fit(column[:, None]) for column in X.T]
        return self

    def score_samples(self, X: Floats) -> Floats:
        return sum(marginal.score_samples(X[:, [j]]) for j, marginal in enumerate(self.marginals_))


@dataclass(frozen=True)
class Case:
    name: str
    n_patients: int
    ours: BaseEstimator
    peer: str
    theirs: BaseEstimator
    discrete: bool = False


def cases() -> Iterator[Case]:
    bayes, kernels = HistogramNaiveBayes(), KernelDensity(bandwidth=BANDWIDTH)
    yield Case("Naive Bayes on levels", 500, bayes, "CategoricalNB", CategoricalNB(), discrete=True)
    yield Case("Naive Bayes on levels", 200_000, bayes, "CategoricalNB", CategoricalNB(), discrete=True)
    binned = make_pipeline(KBinsDiscretizer(10, encode="ordinal", strategy="uniform"), CategoricalNB())
    yield Case("Naive Bayes on numbers", 200_000, bayes, "KBinsDiscretizer + CategoricalNB", binned)
    naive, marginals = ParzenNaiveBayes(bandwidth=BANDWIDTH), BayesClassifier(MarginalKernelDensity())
    yield Case("Parzen naive Bayes", 2_000, naive, "KernelDensity by variable", marginals)
    parzen = ParzenDensity(bandwidth=BANDWIDTH)
    yield Case("Parzen Bayes", 5_000, BayesClassifier(parzen), "KernelDensity", BayesClassifier(kernels))
    joint = JointDensityClassifier
    yield Case("Joint Parzen density", 5_000, joint(parzen), "KernelDensity", joint(kernels))
    regression = RegressionClassifier(ParzenRegressor(bandwidth=BANDWIDTH))
    neighbours = KNeighborsClassifier(5_000, weights=lambda d: np.exp(-0.5 * (d / BANDWIDTH) ** 2))
    yield Case("Parzen regression", 5_000, regression, "KNeighborsClassifier, all neighbours", neighbours)
    gaussian, quadratic = BayesClassifier(GaussianDensity()), QuadraticDiscriminantAnalysis()
    yield Case("Gaussian Bayes", 200_000, gaussian, "QuadraticDiscriminantAnalysis", quadratic)
    table, tree = BayesClassifier(TableDensity()), DecisionTreeClassifier(random_state=0)
    yield Case("Full table", 200_000, table, "DecisionTreeClassifier, fully grown", tree, discrete=True)
    yield Case("Least squares", 200_000, RegressionClassifier(), "RidgeClassifier", RidgeClassifier(alpha=0))
    for solver in ("newton-cholesky", "lbfgs"):
        logistic = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf, solver=solver, tol=1e-7))
        yield Case(
            "Plain logistic", 200_000, PlainLogisticRegression(), f"LogisticRegression {solver}", logistic
        )


def simulate(n_patients: int, *, discrete: bool = False) -> tuple[Floats | Integers, Integers]:
    """Correlated variables. No number repeats, which is the worst case for Parzen naive Bayes."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n_patients)
    X = (
        0.3 * y[:, None]
        + 0.6 * rng.normal(size=(n_patients, 1))
        + 0.8 * rng.normal(size=(n_patients, N_VARIABLES))
    )
    return (np.digitize(X, [-0.7, 0, 0.7]) if discrete else X), y


def timed(case: Case) -> Comparison:
    X, y = simulate(case.n_patients, discrete=case.discrete)
    return Comparison(
        f"{case.name}, {case.n_patients:,} × {N_VARIABLES}",
        best_time(lambda: case.ours.fit(X, y).predict(X), budget=1),
        case.peer,
        best_time(lambda: case.theirs.fit(X, y).predict(X), budget=1),
        at_least=2,
    )


def parzen_memory(n_patients: int) -> Comparison:
    X, y = simulate(n_patients)
    tracemalloc.start()
    for classifier in (BayesClassifier(), RegressionClassifier(ParzenRegressor())):
        classifier.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    case = f"Parzen peak memory, {n_patients:,} × {N_VARIABLES}"
    return Comparison(case, peak / 1e6, "one array of all pairs", 8 * n_patients**2 / 1e6, unit="MB")


def run() -> Iterator[Comparison]:
    yield from map(timed, cases())
    yield from map(parzen_memory, (3_000, 30_000))
