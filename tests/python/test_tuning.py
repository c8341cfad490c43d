import numpy as np
import pytest

import hypercircle

X = np.linspace(0, 4, 80)[:, None]
TRUTH = np.sin(2 * X[:, 0])
NOISE = np.random.default_rng(0).normal(size=80)


def test_l2_also_gives_the_values_and_width_for_normal_noise():
    y = TRUTH + 0.1 * NOISE
    found, normal = hypercircle.tune(X, y), hypercircle.tune(X, y, noise="normal")
    assert found.normal_width == normal.median_width < found.median_width / 2
    switched = found.model.set_params(**found.if_normal).fit(X, y)
    np.testing.assert_array_equal(switched.predict_interval(X), normal.model.predict_interval(X))
    assert normal.if_normal is None
    assert normal.normal_width is None


@pytest.mark.parametrize("trend", [None, "linear"])
@pytest.mark.parametrize("kind", ["scales", "exact rows", "covariance"])
def test_a_deviation_is_in_units_of_the_scales_or_the_covariance(kind, trend):
    root = np.diag(np.linspace(0.01, 0.1, 80))
    if kind == "exact rows":
        root[::30] = 0
    if kind == "covariance":
        root += 0.5 * np.eye(80, k=-1) @ root
    given = {"covariance": root @ root.T} if kind == "covariance" else {"sigma": np.diag(root)}
    y = TRUTH + root @ NOISE
    found = hypercircle.tune(X, y, noise="normal", scope="all", trend=trend, **given)
    assert 0.95 < found.model.epsilon < 1.35
    between = (X[1:] + X[:-1]) / 2
    lower, upper = found.model.predict_interval(between)
    truth = np.sin(2 * between[:, 0])
    assert np.all((lower <= truth) & (truth <= upper))


@pytest.mark.parametrize("noise", ["l2", "linf", "normal"])
def test_values_that_a_trend_explains_exactly_are_held(noise):
    found = hypercircle.tune(X, 3 * X[:, 0] ** 2 - 7, noise=noise, trend="quadratic")
    lower, upper = found.model.predict_interval([[5.0]])
    assert 68 - 1e-8 < lower[0] <= 68 <= upper[0] < 68 + 1e-8


def test_a_trend_needs_rows_of_its_own():
    with pytest.raises(ValueError, match="at least 6 samples"):
        hypercircle.tune(X[:5], NOISE[:5], trend="quadratic")


@pytest.mark.parametrize("seed", range(4))
def test_a_plane_that_is_rounded_can_be_called_exact(seed):
    x = 1e4 + 100 * np.random.default_rng(seed).random((70, 2))
    found = hypercircle.tune(x, 1e3 + (x - 1e4).sum(axis=1) / 97, epsilon=0)
    assert found.model.predict([[10050, 10047]])[0] == pytest.approx(1001, abs=1e-3)
