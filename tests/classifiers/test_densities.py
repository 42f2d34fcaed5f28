import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import gaussian_kde, multivariate_normal, norm

from medrl.classifiers.densities import GaussianDensity, ParzenDensity, TableDensity
from medrl.errors import InputError


def test_parzen_equals_scipy_in_one_dimension():
    x = np.random.default_rng(0).gamma(2, 50, 3000)
    grid = np.linspace(-20, 700, 101)
    # SciPy measures the spread with n − 1.
    expected = gaussian_kde(x, bw_method=3000**-0.2 * np.sqrt(2999 / 3000)).logpdf(grid)
    assert_allclose(ParzenDensity().fit(x[:, None]).score_samples(grid[:, None]), expected, rtol=1e-10)


def test_parzen_equals_its_definition_even_far_from_every_point(blobs):
    X, _, new = blobs
    new = np.vstack([new, X.mean(axis=0) + 500 * X.std(axis=0)])
    kernels = norm.logpdf(new[:, None], X, 0.3 * X.std(axis=0)).sum(axis=2)
    expected = logsumexp(kernels, axis=1) - np.log(len(X))
    assert_allclose(ParzenDensity(bandwidth=0.3).fit(X).score_samples(new), expected, rtol=1e-10)


def test_parzen_never_holds_all_pairs():
    X = np.random.default_rng(0).normal(size=(5000, 2))
    tracemalloc.start()
    ParzenDensity().fit(X).score_samples(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 50


@pytest.mark.parametrize("shrinkage", [0, 0.4, 1])
def test_gaussian_equals_scipy(shrinkage):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(80, 3)) @ rng.normal(size=(3, 3)) * [1, 20, 0.1]
    covariance = np.cov(X.T, bias=True)
    covariance = (1 - shrinkage) * covariance + shrinkage * np.diag(covariance.diagonal())
    expected = multivariate_normal(X.mean(axis=0), covariance).logpdf(X)
    assert_allclose(GaussianDensity(shrinkage=shrinkage).fit(X).score_samples(X), expected, atol=1e-7)


@pytest.mark.parametrize("density", [GaussianDensity(), ParzenDensity()], ids=repr)
@pytest.mark.parametrize("n_rows", [1, 2, 7])
def test_a_small_class_with_a_constant_variable_has_a_moderate_density(density, n_rows):
    X = np.random.default_rng(2).normal(size=(n_rows + 1, 12))
    X[1:, 0] = 0.1
    assert -1e6 < density.fit(X[1:]).score_samples(X[:1])[0] < 0


def test_the_table_holds_relative_frequencies():
    table = TableDensity().fit([[0, 1], [0, 1], [1, 0], [0, 0]])
    assert_allclose(np.exp(table.score_samples([[0, 1], [1, 0], [1, 1], [-0.0, 0]])), [0.5, 0.25, 0, 0.25])


@pytest.mark.parametrize("density", [ParzenDensity(bandwidth=0), GaussianDensity(shrinkage=2)], ids=repr)
def test_an_impossible_setting_is_named(density):
    with pytest.raises(InputError, match=next(iter(density.get_params()))):
        density.fit([[0.0], [1.0]])
