import numpy as np
import pytest
from scipy import stats

from oraclemem.runs.statistics import bootstrap_interval, mean, sign_flip_p_value


def test_too_few_values_give_no_figure():
    assert (mean([]), bootstrap_interval([0.4]), sign_flip_p_value([0.4])) == (None, None, None)


def test_the_interval_agrees_with_scipy_and_repeats():
    values = np.random.default_rng(1).exponential(size=40)
    reference = stats.bootstrap((values,), np.mean, method="percentile", random_state=2)
    assert bootstrap_interval(values) == pytest.approx(reference.confidence_interval, abs=0.02)
    assert bootstrap_interval(values) == bootstrap_interval(values)


@pytest.mark.parametrize(("size", "tolerance"), [(8, 1e-9), (30, 0.02)])
def test_the_p_value_agrees_with_scipy(size, tolerance):
    values = np.random.default_rng(size).normal(0.3, size=size)
    reference = stats.permutation_test(
        (values,), np.mean, permutation_type="samples", random_state=0
    )
    assert sign_flip_p_value(values) == pytest.approx(reference.pvalue, abs=tolerance)
