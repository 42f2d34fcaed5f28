import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer

from medrl.classifiers.naive import HistogramNaiveBayes, ParzenNaiveBayes
from medrl.errors import InputError

each_kind = pytest.mark.parametrize("kind", [HistogramNaiveBayes, ParzenNaiveBayes])


@pytest.mark.parametrize("seed", range(10))
def test_histograms_equal_categorical_naive_bayes(seed):
    rng = np.random.default_rng(seed)
    n_levels, alpha = rng.integers(2, 9, rng.integers(1, 7)), rng.uniform(0.1, 2)
    X, y = rng.integers(n_levels, size=(300, len(n_levels))), rng.integers(2 + seed % 4, size=300)
    expected = CategoricalNB(alpha=alpha).fit(X, y).predict_proba(X)
    assert_allclose(HistogramNaiveBayes(alpha=alpha).fit(X, y).predict_proba(X), expected, atol=1e-13)

    declared = n_levels + 150 * (seed % 2) + 1
    new = rng.integers(declared, size=(50, len(declared)))
    expected = CategoricalNB(alpha=alpha, min_categories=declared).fit(X, y).predict_proba(new)
    ours = HistogramNaiveBayes(n_levels=declared, alpha=alpha).fit(X, y)
    assert_allclose(ours.predict_proba(new), expected, atol=1e-13)


@pytest.mark.parametrize("n_bins", [6, 128, 129])
def test_numbers_are_cut_into_bins_of_equal_width(blobs, n_bins):
    X, y, new = blobs
    peer = make_pipeline(KBinsDiscretizer(n_bins, encode="ordinal", strategy="uniform"), CategoricalNB())
    ours = HistogramNaiveBayes(n_bins=n_bins).fit(X, y)
    assert_allclose(ours.predict_proba(new), peer.fit(X, y).predict_proba(new), atol=1e-13)


def test_likelihood_ratios_of_a_table_worked_by_hand():
    X = [[1]] * 7 + [[0]] + [[1]] * 3 + [[0]] * 15
    fitted = HistogramNaiveBayes().fit(X, [1] * 8 + [0] * 18)
    assert_allclose(np.exp(fitted.log_likelihood_ratios([[1], [0]])).ravel(), [0.8 / 0.2, 0.2 / 0.8])
    assert_allclose(np.exp(fitted.prior_log_odds_), [8 / 18])


@each_kind
def test_prior_and_ratios_add_up_to_the_log_odds(kind, blobs):
    X, y, new = blobs
    fitted = kind().fit(X, y)
    log_odds = fitted.prior_log_odds_[:, None] + fitted.log_likelihood_ratios(new).sum(axis=2)
    probabilities = fitted.predict_proba(new).T
    assert_allclose(log_odds, np.log(probabilities[1:] / probabilities[0]), atol=1e-10)


@each_kind
def test_a_gap_is_no_evidence_and_trains_nothing(kind, blobs):
    X, y, new = blobs
    X[:100, 0], new[0, 0] = np.nan, np.nan
    ratios = kind().fit(X, y).log_likelihood_ratios(new)
    assert (ratios[:, 0, 0] == 0).all()
    assert_allclose(ratios[..., 0], kind().fit(X[100:], y[100:]).log_likelihood_ratios(new)[..., 0])


@each_kind
def test_an_empty_or_constant_variable_changes_nothing(kind, blobs):
    X, y, _ = blobs
    padded = np.column_stack([X, np.full(len(X), np.nan), np.full(len(X), 0.1)])
    assert_allclose(kind().fit(padded, y).predict_proba(padded), kind().fit(X, y).predict_proba(X))


def test_parzen_equals_its_definition_with_repeated_values(blobs):
    X, y, new = blobs
    X[:, 0], new[:, 0] = X[:, 0].round(1), new[:, 0].round(1)
    kernels = np.exp(-0.5 * ((new[:, None] - X) / (0.4 * X.std(axis=0))) ** 2)
    densities = np.stack([kernels[:, y == c].mean(axis=1) + 2 / len(y) for c in np.unique(y)], axis=1)
    expected = softmax(np.log(densities).sum(axis=2) + np.log(np.bincount(y)), axis=1)
    assert_allclose(
        ParzenNaiveBayes(bandwidth=0.4, alpha=2).fit(X, y).predict_proba(new), expected, atol=1e-11
    )


def test_parzen_recovers_a_known_risk_and_is_neutral_far_from_the_data():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=40_000)
    fitted = ParzenNaiveBayes().fit(rng.normal(y)[:, None], y)
    grid = np.linspace(-1, 2, 7)
    assert_allclose(fitted.predict_proba(grid[:, None])[:, 1], expit(grid - 0.5), atol=0.02)
    assert fitted.log_likelihood_ratios([[1e6]]) == 0


def test_a_variable_never_measured_in_a_class_is_no_evidence_about_it():
    fitted = ParzenNaiveBayes().fit([[1.0], [2.0], [4.0], [np.nan], [np.nan]], [0, 0, 0, 1, 1])
    assert_allclose(fitted.log_likelihood_ratios([[2.0]]), 0, atol=1e-15)


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"n_levels": [2]}, [[0], [2]], "Column 0 of X has a code outside"),
        ({"n_levels": [2]}, [[0], [0.5]], "integer codes"),
        ({"n_levels": [2, 2]}, [[0], [1]], "2 entries for 1 variables"),
        ({"n_bins": 1}, [[0], [1]], "n_bins"),
        ({"alpha": 0}, [[0], [1]], "alpha must be a positive number"),
    ],
)
def test_unusable_settings_are_named(settings, X, message):
    with pytest.raises(InputError, match=message):
        HistogramNaiveBayes(**settings).fit(X, [0, 1])
