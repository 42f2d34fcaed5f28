import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import BayesianRidge, RidgeClassifier
from statsmodels.nonparametric.kernel_regression import KernelReg

from medrl.classifiers.regression import ParzenRegressor, RegressionClassifier


def test_vector_targets_equal_one_statsmodels_regression_each(blobs):
    X, y, new = blobs
    targets = np.column_stack([y, np.sin(X[:, 0])])
    peers = (KernelReg(target, X, "ccc", "lc", bw=0.5 * X.std(axis=0), rng=0) for target in targets.T)
    expected = np.column_stack([peer.fit(new)[0] for peer in peers])
    assert_allclose(ParzenRegressor(bandwidth=0.5).fit(X, targets).predict(new), expected, atol=1e-10)


def test_far_from_the_data_the_nearest_target_is_predicted():
    fitted = ParzenRegressor(bandwidth=0.1).fit([[0], [1], [2]], [5, 6, 7])
    assert_allclose(fitted.predict([[-1e4], [1e4]]), [5, 7])


def test_the_default_width_has_the_least_leave_one_out_error():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 300)
    y = np.sin(2 * x) + rng.normal(0, 0.4, 300)

    def error(bandwidth):
        kernels = np.exp(-0.5 * ((x[:, None] - x) / (bandwidth * x.std())) ** 2) * (1 - np.eye(300))
        return np.mean((kernels @ y / kernels.sum(axis=1) - y) ** 2)

    chosen = ParzenRegressor().fit(x[:, None], y).bandwidth_
    assert error(chosen) < min(error(chosen * np.sqrt(2)), error(chosen / np.sqrt(2)))


def test_least_squares_decides_as_an_unpenalised_ridge_classifier(blobs):
    X, y, new = blobs
    peer = RidgeClassifier(alpha=0, solver="svd").fit(X, y)
    np.testing.assert_array_equal(RegressionClassifier().fit(X, y).predict(new), peer.predict(new))


def test_least_squares_outputs_are_not_passed_off_as_probabilities():
    fitted = RegressionClassifier().fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    assert_allclose(fitted.predict_scores([[0], [3]]), [[1.1, -0.1], [-0.1, 1.1]])
    assert not fitted.gives_probabilities
    with pytest.raises(AttributeError) as refusal:
        fitted.predict_proba([[0]])
    assert "not probabilities" in str(refusal.value.__cause__)


def test_a_regressor_of_single_targets_is_fitted_for_each_class(blobs):
    X, y, new = blobs
    expected = np.column_stack([BayesianRidge().fit(X, y == c).predict(new) for c in np.unique(y)])
    assert_allclose(RegressionClassifier(BayesianRidge()).fit(X, y).predict_scores(new), expected)
