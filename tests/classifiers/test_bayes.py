import numpy as np
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KernelDensity
from sklearn.preprocessing import StandardScaler

from medrl.classifiers.bayes import BayesClassifier, JointDensityClassifier
from medrl.classifiers.densities import GaussianDensity, ParzenDensity, TableDensity
from medrl.classifiers.regression import ParzenRegressor, RegressionClassifier


def standardised(blobs):
    X, y, new = blobs
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), y, scaler.transform(new)


def test_gaussian_densities_give_quadratic_discriminant_analysis(blobs):
    X, y, new = standardised(blobs)
    expected = QuadraticDiscriminantAnalysis().fit(X, y).predict_proba(new)
    for density in (GaussianDensity(shrinkage=0), GaussianMixture(reg_covar=0)):
        assert_allclose(BayesClassifier(density).fit(X, y).predict_proba(new), expected, atol=1e-9)


def test_fully_shrunk_gaussians_give_gaussian_naive_bayes(blobs):
    X, y, new = blobs
    ours = BayesClassifier(GaussianDensity(shrinkage=1)).fit(X, y)
    assert_allclose(
        ours.predict_log_proba(new), GaussianNB(var_smoothing=0).fit(X, y).predict_log_proba(new), atol=1e-8
    )


def test_parzen_densities_of_one_width_give_parzen_regression(blobs):
    X, y, new = standardised(blobs)
    regression = RegressionClassifier(ParzenRegressor(bandwidth=0.6)).fit(X, y)
    bayes = BayesClassifier(KernelDensity(bandwidth=0.6)).fit(X, y)
    assert_allclose(bayes.predict_proba(new), regression.predict_proba(new), atol=1e-9)


def test_the_full_table_learns_exclusive_or_and_gives_the_prior_to_an_unseen_patient():
    X = [[0, 0]] * 4 + [[0, 1]] * 2 + [[1, 0]] * 2 + [[1, 1]] * 2
    y = [0, 0, 0, 1, 1, 1, 1, 1, 0, 1]
    for classifier in (BayesClassifier(TableDensity()), JointDensityClassifier(TableDensity())):
        risks = classifier.fit(X, y).predict_proba([[0, 0], [0, 1], [1, 0], [1, 1], [2, 2]])[:, 1]
        assert_allclose(risks, [0.25, 1, 1, 0.5, 0.6])


def test_the_joint_density_is_normalised_over_the_classes(blobs):
    X, y, new = blobs
    one_hot = np.eye(y.max() + 1)
    in_x = norm.pdf(new[:, None], X, 1.5 * X.std(axis=0)).prod(axis=2)
    in_y = norm.pdf(one_hot[:, None], one_hot[y], 1.5 * one_hot[y].std(axis=0)).prod(axis=2)
    joint = in_x @ in_y.T
    ours = JointDensityClassifier(ParzenDensity(bandwidth=1.5)).fit(X, y)
    assert_allclose(ours.predict_proba(new), joint / joint.sum(axis=1, keepdims=True), atol=1e-10)


def test_units_do_not_matter(blobs):
    X, y, new = blobs
    scaled, _, scaled_new = standardised(blobs)
    for classifier in (BayesClassifier(), BayesClassifier(GaussianDensity()), JointDensityClassifier()):
        expected = classifier.fit(scaled, y).predict_proba(scaled_new)
        assert_allclose(classifier.fit(X, y).predict_proba(new), expected, atol=1e-9)
