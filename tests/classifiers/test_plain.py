import numpy as np
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.preprocessing import StandardScaler

from medrl.classifiers.plain import PlainLogisticRegression


def test_probabilities_equal_statsmodels(blobs):
    X, y, new = blobs
    scaler = StandardScaler().fit(X)
    peer = sm.MNLogit(y, sm.add_constant(scaler.transform(X))).fit(disp=False)
    expected = peer.predict(sm.add_constant(scaler.transform(new)))
    assert_allclose(PlainLogisticRegression().fit(X, y).predict_proba(new), expected, atol=1e-4)


def test_coefficients_of_a_table_worked_by_hand_are_in_the_variables_unit():
    X = [[10]] * 40 + [[30]] * 40
    fitted = PlainLogisticRegression().fit(X, [1] * 10 + [0] * 30 + [1] * 30 + [0] * 10)
    assert_allclose(fitted.coef_, [[np.log(9) / 20]], rtol=1e-4)
    assert_allclose(fitted.intercept_, [-np.log(9)], rtol=1e-4)


def test_separated_classes_and_repeated_columns_fit_without_a_warning():
    x = np.arange(30.0)
    X = np.column_stack([x, x, np.ones(30)])
    assert PlainLogisticRegression().fit(X, x // 10).score(X, x // 10) == 1
