import numpy as np
import pytest
from scipy import stats

from reportgen.stats.ranks import friedman, rank_sum, shift_bounds, signed_rank, walsh_bounds
from reportgen.stats.resampling import Replicates, bootstrap_means, permutation_p, sign_flip_p


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.mark.parametrize(("n", "method"), [(6, "exact"), (30, "exact"), (120, "asymptotic")])
def test_signed_rank_agrees_with_scipy(rng, n, method):
    differences = rng.normal(0.3, 1, n)
    assert signed_rank(differences).p == pytest.approx(stats.wilcoxon(differences, method=method).pvalue)


@pytest.mark.parametrize(("n", "method"), [(8, stats.PermutationMethod(n_resamples=np.inf)), (150, "asymptotic")])
def test_signed_rank_treats_ties_and_zeros_as_pratt_does(rng, n, method):
    differences = rng.integers(-2, 4, n).astype(float)
    oracle = stats.wilcoxon(differences, zero_method="pratt", method=method)
    assert signed_rank(differences).p == pytest.approx(oracle.pvalue)


@pytest.mark.parametrize(("sizes", "method"), [((5, 8), "exact"), ((40, 45), "asymptotic")])
def test_rank_sum_agrees_with_scipy(rng, sizes, method):
    a, b = rng.normal(0.5, 1, sizes[0]), rng.normal(0, 1, sizes[1])
    assert rank_sum(a, b).p == pytest.approx(stats.mannwhitneyu(a, b, method=method).pvalue)


def test_hodges_lehmann_ends_are_where_the_tests_begin_to_reject(rng):
    a, b = rng.normal(1, 1, 11), rng.normal(0, 1, 7)
    low, high = walsh_bounds(a, 0.05)
    assert stats.wilcoxon(a - low + 1e-9).pvalue < 0.05 < stats.wilcoxon(a - low - 1e-9).pvalue
    assert stats.wilcoxon(a - high - 1e-9).pvalue < 0.05 < stats.wilcoxon(a - high + 1e-9).pvalue
    low, _ = shift_bounds(a, b, 0.05)
    assert stats.mannwhitneyu(a - low + 1e-9, b).pvalue < 0.05 < stats.mannwhitneyu(a - low - 1e-9, b).pvalue


def test_five_pairs_reach_90_percent_but_not_95():
    differences = np.arange(1.0, 6.0)
    assert walsh_bounds(differences, 0.05) is None
    assert walsh_bounds(differences, 0.1) == (1, 5)


def test_friedman_agrees_with_scipy(rng):
    scores = rng.integers(4, size=(15, 5))
    assert friedman(stats.rankdata(scores, axis=1)) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))


def test_exact_permutation_tests_agree_with_scipy(rng):
    a, b = np.round(rng.normal(0.5, 1, 8), 1), np.round(rng.normal(0, 1, 5), 1)
    flips = stats.permutation_test((a,), np.mean, permutation_type="samples", n_resamples=np.inf)
    shuffles = stats.permutation_test((a, b), lambda x, y: x.mean() - y.mean(), n_resamples=np.inf)
    assert sign_flip_p(a, 100, rng) == pytest.approx(flips.pvalue)
    assert permutation_p(a, b, 100, rng) == pytest.approx(shuffles.pvalue)


def test_sampled_permutation_tests_come_close_to_the_t_test(rng):
    a, b = rng.normal(0.2, 1, 60), rng.normal(0, 1, 60)
    assert sign_flip_p(a, 20_000, rng) == pytest.approx(stats.ttest_1samp(a, 0).pvalue, abs=0.025)
    assert permutation_p(a, b, 20_000, rng) == pytest.approx(stats.ttest_ind(a, b).pvalue, abs=0.025)


def test_bootstrap_agrees_with_scipy_and_its_p_is_never_zero(rng):
    values = rng.normal(5, 1, 40)
    replicates = Replicates(bootstrap_means(values, 20_000, rng))
    oracle = stats.bootstrap((values,), np.mean, method="percentile", n_resamples=20_000, rng=rng)
    assert replicates.bounds(0.05) == pytest.approx(tuple(oracle.confidence_interval), abs=0.02)
    assert replicates.p == 2 / 20_001
