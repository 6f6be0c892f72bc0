"""Our statistics against scipy's and statsmodels'. `.ci/evals` installs them."""

import random

import pytest
from scipy.stats import binomtest
from statsmodels.stats import inter_rater, proportion

from emptyhanded.evals.results.statistics import cohens_kappa, mcnemar, wilson


def pairs(seed):
    rng = random.Random(seed)
    yield from ((count, n) for n in range(1, 25) for count in range(n + 1))
    for n in (100, 1023, 1024, 5000, 100_000):
        yield from ((count, n) for count in (0, n // 2, n, *rng.sample(range(n), 5)))


def test_wilson():
    for count, n in pairs(1):
        expected = proportion.proportion_confint(count, n, method="wilson")
        assert wilson(count, n) == pytest.approx(expected, abs=1e-12)


def test_mcnemar():
    for worse, n in pairs(2):
        expected = binomtest(worse, n, alternative="greater").pvalue
        assert mcnemar(worse, n - worse) == pytest.approx(expected, rel=1e-8, abs=1e-300)


def test_cohens_kappa():
    rng = random.Random(3)
    for _ in range(200):
        first = [0, 1, 2, *rng.choices(range(3), k=rng.randrange(60))]
        second = [label if rng.random() < 0.6 else rng.randrange(3) for label in first]
        table, _ = inter_rater.to_table(list(zip(first, second, strict=True)))
        expected = inter_rater.cohens_kappa(table, return_results=False)
        assert cohens_kappa(first, second) == pytest.approx(expected, abs=1e-12)
