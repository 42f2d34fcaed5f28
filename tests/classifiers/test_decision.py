import numpy as np
import pytest
from sklearn.base import clone

from medrl.classifiers.bayes import BayesClassifier, JointDensityClassifier
from medrl.classifiers.decision import decide
from medrl.classifiers.naive import HistogramNaiveBayes, ParzenNaiveBayes
from medrl.classifiers.plain import PlainLogisticRegression
from medrl.classifiers.regression import RegressionClassifier
from medrl.errors import InputError

each_classifier = pytest.mark.parametrize(
    "classifier",
    [
        HistogramNaiveBayes(),
        ParzenNaiveBayes(),
        BayesClassifier(),
        JointDensityClassifier(),
        RegressionClassifier(),
        PlainLogisticRegression(),
    ],
    ids=repr,
)


def test_decisions_worked_by_hand():
    scores = np.array([[0.9, 0.1], [0.7, 0.3], [0.5, 0.5], [0.2, 0.8]])
    assert decide(scores).tolist() == [0, 0, 0, 1]
    assert decide(scores, 0.5).tolist() == [0, 0, 0, 1]
    assert decide(scores, 0.1).tolist() == [0, 1, 1, 1]
    assert decide(np.array([[0.2, 0.3, 0.5], [-0.1, 1.2, -0.1]])).tolist() == [2, 1]


@each_classifier
def test_a_threshold_is_applied_to_the_second_class(classifier):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = np.where(X[:, 0] + rng.normal(size=200) > 0, "ill", "healthy")
    cautious = clone(classifier).set_params(threshold=0.2).fit(X, y)
    called_ill = cautious.predict(X) == "ill"
    np.testing.assert_array_equal(called_ill, cautious.predict_scores(X)[:, 1] > 0.2)
    assert called_ill.sum() > (clone(classifier).fit(X, y).predict(X) == "ill").sum()


@each_classifier
@pytest.mark.parametrize(
    ("threshold", "y", "message"),
    [
        (0.5, [0, 1, 2, 0], "the outcome has 3"),
        (20, [0, 1, 1, 0], "between 0 and 1, not 20"),
        (float("nan"), [0, 1, 1, 0], "between 0 and 1"),
        (None, [1, 1, 1, 1], "one class"),
    ],
)
def test_what_cannot_be_decided_is_refused_when_fitting(classifier, threshold, y, message):
    with pytest.raises(InputError, match=message):
        clone(classifier).set_params(threshold=threshold).fit([[0], [1], [2], [3]], y)
