import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from reportgen.stats.proportions import Discordance, Proportion, fisher_p, newcombe


@pytest.mark.parametrize(("hits", "n"), [(0, 5), (5, 5), (1, 3), (29, 30), (700, 1000), (3, 10**7)])
@pytest.mark.parametrize("alpha", [0.05, 0.001])
def test_intervals_match_statsmodels(hits, n, alpha):
    rate = Proportion(hits, n)
    assert rate.wilson(alpha) == pytest.approx(proportion_confint(hits, n, alpha, "wilson"), abs=1e-14)
    assert rate.clopper_pearson(alpha) == pytest.approx(proportion_confint(hits, n, alpha, "beta"), abs=1e-14)
    assert rate.se > 0


@pytest.mark.parametrize(("first", "second"), [(0, 6), (3, 12), (12, 3), (149, 17), (5000, 5200)])
def test_mcnemar_matches_the_binomial(first, second):
    pairs, fewer, n = Discordance(first, second, 20_000), min(first, second), first + second
    assert pairs.exact_p == pytest.approx(mcnemar([[1, first], [second, 1]]).pvalue, rel=1e-9)
    assert pairs.mid_p == pytest.approx(2 * stats.binom.cdf(fewer, n, 0.5) - stats.binom.pmf(fewer, n, 0.5), rel=1e-9)


@pytest.mark.parametrize("each", [0, 7])
def test_balanced_discordance_is_no_evidence(each):
    pairs = Discordance(each, each, 50)
    low, high = pairs.agresti_min(0.05)
    assert pairs.mid_p == pairs.exact_p == 1
    assert low == -high < 0


def test_agresti_min_is_a_wald_interval_on_the_padded_table():
    differences = np.repeat([1, -1, 0], [2 * 12 + 1, 2 * 3 + 1, 2 * 35 + 2])
    half = stats.norm.ppf(0.975) * differences.std() / np.sqrt(52)
    assert Discordance(12, 3, 50).agresti_min(0.05) == pytest.approx(differences.mean() + np.array([-half, half]))


@pytest.mark.parametrize("table", [(8, 12, 289, 322), (0, 5, 5, 5), (5, 10, 5, 10), (50_500, 10**5, 500_000, 10**6)])
def test_two_rates_match_scipy_and_statsmodels(table):
    a, b = Proportion(*table[:2]), Proportion(*table[2:])
    expected = stats.fisher_exact([[a.hits, a.n - a.hits], [b.hits, b.n - b.hits]]).pvalue
    assert fisher_p(a, b) == pytest.approx(expected, rel=1e-6)
    assert newcombe(a, b, 0.05) == pytest.approx(confint_proportions_2indep(*table, method="newcomb"))


def test_fisher_beyond_the_least_float_is_zero():
    assert fisher_p(Proportion(0, 10**6), Proportion(10**6, 10**6)) == 0
