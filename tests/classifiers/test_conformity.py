from sklearn.utils.estimator_checks import parametrize_with_checks

from medrl.classifiers.bayes import BayesClassifier, JointDensityClassifier
from medrl.classifiers.densities import GaussianDensity, ParzenDensity, TableDensity
from medrl.classifiers.naive import HistogramNaiveBayes, ParzenNaiveBayes
from medrl.classifiers.plain import PlainLogisticRegression
from medrl.classifiers.regression import ParzenRegressor, RegressionClassifier

ESTIMATORS = [
    HistogramNaiveBayes(),
    ParzenNaiveBayes(),
    BayesClassifier(),
    BayesClassifier(GaussianDensity()),
    BayesClassifier(TableDensity()),
    JointDensityClassifier(),
    RegressionClassifier(),
    RegressionClassifier(ParzenRegressor()),
    PlainLogisticRegression(),
    ParzenRegressor(),
    ParzenDensity(),
    GaussianDensity(),
    TableDensity(),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_accepts_the_estimator(estimator, check):
    check(estimator)
