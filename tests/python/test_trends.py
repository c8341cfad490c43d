import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from hypercircle import (
    HypercircleRegressor,
    HypercircleRidge,
    InfeasibleError,
    TuningWarning,
    kernel_matrix,
    tune,
)

ENDS = np.array([[10.0], [14.0]])


@pytest.mark.parametrize("noise", ["l2", "linf", "normal"])
def test_a_polynomial_in_the_readings_only_moves_the_intervals(model, samples, queries, noise):
    def polynomial(x):
        return 100 - 30 * x[:, 0] + 50 * x[:, 0] * x[:, 1]

    x, y = samples
    model = clone(model).set_params(trend="quadratic", noise=noise)
    plain = np.array(model.fit(x, y).predict_interval(queries))
    moved = model.fit(x, y + polynomial(x)).predict_interval(queries)
    assert_allclose(moved, plain + polynomial(queries), atol=1e-4)


def test_a_stiff_ridge_fit_is_the_least_squares_trend(samples, queries):
    x, y = samples
    slopes = np.linalg.lstsq(np.c_[np.ones(30), x], y)[0]
    ridge = HypercircleRidge(rho=1e12, trend="linear").fit(x, y)
    assert_allclose(ridge.predict(queries), np.c_[np.ones(12), queries] @ slopes, atol=1e-8)
    residuals = y - np.c_[np.ones(30), x] @ slopes
    assert ridge.assumptions(2, "normal")["epsilon"] == pytest.approx(residuals.std())


def test_a_gram_matrix_under_normal_noise_predicts_without_k00(samples, queries):
    x, y = samples
    gram, sections = (kernel_matrix("matern52(1)", at, x) for at in (x, queries))
    model = HypercircleRegressor("precomputed", 4, 0.2, noise="normal").fit(gram, y)
    expected = sections @ np.linalg.solve(gram + 0.05**2 * np.eye(30), y)
    assert_allclose(model.predict(sections), expected, atol=1e-8)


# Between two zeros a length L apart, the highest function is a tent for a limit on the slope, and a
# loaded beam for one on the curvature.
@pytest.mark.parametrize(("name", "height"), [("slope", 4 / 2), ("curvature", 4**2 / 48**0.5)])
def test_a_physical_limit_gives_the_known_extreme(name, height):
    model = HypercircleRegressor(epsilon=0, **{name: 3}).fit(ENDS, [0, 0])
    for same in (model, pickle.loads(pickle.dumps(model)), model.with_assumptions()):
        assert_allclose(same.predict_interval([[12]]), [[-3 * height], [3 * height]], rtol=1e-6)
    assert_allclose(model.with_assumptions(**{name: 6}).bound([[12]]).upper, 6 * height, rtol=1e-6)
    assert f"{name} at most 3" in model.plot(np.linspace(10, 14, 30)[:, None])
    with pytest.raises(ValueError, match="range"):
        model.predict([[14.1]])
    with pytest.raises(ValueError, match=f"fitted with {name}"):
        model.with_assumptions(delta=1)


def test_a_slope_that_is_too_small_is_refused_with_one_that_works():
    with pytest.raises(InfeasibleError, match="slope=") as refusal:
        HypercircleRegressor(epsilon=1, noise="linf", slope=1).fit(ENDS, [0, 10])
    error = pickle.loads(pickle.dumps(refusal.value))
    assert "delta" not in str(error)
    assert error.smallest_limit == pytest.approx(8 / 4, rel=1e-4)
    HypercircleRegressor(epsilon=1, noise="linf", slope=error.smallest_limit).fit(ENDS, [0, 10])


def test_a_limit_leaves_only_epsilon_to_tune():
    x = np.linspace(0, 1, 200)[:, None]
    y = x[:, 0] ** 2 + np.random.default_rng(0).normal(0, 0.1, 200)
    with pytest.warns(TuningWarning, match="^epsilon: not given"):
        model = HypercircleRegressor(curvature=3, noise="normal").fit(x, y)
    assert (model.trend_, model.delta_) == ("linear", pytest.approx(3))
    assert 0.08 < model.epsilon_ < 0.15
    assert tune(x + 1, y, curvature=3, noise="normal").model.log_ == []


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"slope": 1, "curvature": 1}, "leave out curvature"),
        ({"slope": 1, "kernel": "linear", "delta": 1}, "leave out kernel, delta"),
        ({"curvature": -1}, "curvature must be finite and not negative"),
        ({"slope": "tune"}, "slope must be a number"),
        ({"kernel": "linear", "delta": 1, "trend": "quadratic"}, "trend"),
    ],
)
def test_bad_limits_and_trends_are_named(parameters, message):
    with pytest.raises(ValueError, match=message):
        HypercircleRegressor(epsilon=1, **parameters).fit(ENDS, [0, 1])


def test_normal_noise_passes_the_checks_of_scikit_learn():
    check_estimator(HypercircleRegressor("tune", "tune", "tune", noise="normal", trend="constant"))
