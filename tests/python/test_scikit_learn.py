import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.gaussian_process.kernels import Matern
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hypercircle import (
    Covariance,
    HypercircleRegressor,
    HypercircleRidge,
    InfeasibleError,
    TuningWarning,
    tune,
)


@pytest.mark.parametrize(
    "estimator", [HypercircleRegressor("tune", "tune", "tune"), HypercircleRidge()], ids=repr
)
def test_passes_every_estimator_check(estimator):
    results = check_estimator(estimator)
    assert {result["status"] for result in results} == {"passed"}


def test_works_in_a_pipeline_under_a_grid_search(samples, queries):
    pipeline = make_pipeline(StandardScaler(), HypercircleRegressor(delta="tune", epsilon="tune"))
    grid = {"hypercircleregressor__kernel": ["gaussian(0.01)", "gaussian(2)"]}
    best = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(*samples).best_estimator_
    assert best[-1].kernel_ == "gaussian(2)"
    _, lower, upper = best.predict(queries, return_interval=True)
    truth = np.sin(3 * queries[:, 0]) * queries[:, 1]
    assert np.all((lower < truth) & (truth < upper))


def test_a_covariance_is_split_with_its_rows(model, samples):
    x, y = samples
    matrix = 4 * Matern(0.1)(x) + np.diag(np.linspace(1, 3, 30))
    folds = KFold(3, shuffle=True, random_state=0)
    expected = [
        model.fit(x[kept], y[kept], covariance=matrix[np.ix_(kept, kept)]).score(x[out], y[out])
        for kept, out in folds.split(x)
    ]
    scores = cross_val_score(model, x, y, cv=folds, params={"covariance": Covariance(matrix)})
    assert_array_equal(scores, expected)
    with pytest.raises(ValueError, match=r"pass hypercircle.Covariance\(matrix\)"):
        cross_val_score(model, x, y, params={"covariance": matrix})


def test_a_request_for_deviations_points_to_intervals(model, queries):
    with pytest.raises(TypeError, match="return_interval=True"):
        model.predict(queries, return_std=True)
    assert_array_equal(model.predict(queries, return_std=False), model.predict(queries))
    for method in (model.predict, model.predict_interval, model.witnesses):
        with pytest.raises(TypeError, match="unknown keyword 'weight'"):
            method(queries, weight=1)


def test_fit_gives_the_warnings_of_tune():
    x = np.linspace(0, 3, 80)[:, None]
    y = np.sin(2 * x[:, 0]) + np.random.default_rng(0).normal(0, 0.01, 80)
    y[40] += 1
    with pytest.warns(TuningWarning) as caught:
        HypercircleRegressor("tune", "tune", "tune").fit(x, y)
    assert [str(warning.message) for warning in caught] == tune(x, y, log=None).warnings
    assert any("outlier" in str(warning.message) for warning in caught)


def test_columns_in_another_order_are_refused(model, samples):
    frame = pd.DataFrame(samples[0], columns=["a", "b"])
    with pytest.raises(ValueError, match="feature names"):
        model.fit(frame, samples[1]).predict(frame[["b", "a"]])


def test_nothing_is_guessed_silently(samples):
    with pytest.warns(TuningWarning, match="^delta: not given"):
        HypercircleRegressor("gaussian(1)", epsilon=0.1).fit(*samples)


def test_a_gram_matrix_is_tuned_as_its_kernel_is(samples):
    x, y = samples
    points = HypercircleRegressor("matern52(0.8)", "tune", "tune").fit(x, y)
    gram = HypercircleRegressor("precomputed", "tune", "tune").fit(Matern(0.8, nu=2.5)(x), y)
    assert (gram.delta_, gram.epsilon_) == (points.delta_, points.epsilon_)


def test_tune_returns_a_model_whose_parameters_are_the_estimates():
    x = pd.DataFrame({"dose": np.geomspace(0.01, 100, 60)})
    y = np.sin(np.log(x.dose)) + np.random.default_rng(0).uniform(-0.02, 0.02, 60)
    found = tune(x, y, noise="linf", epsilon=0.02)
    assert (found.model.log, found.model.epsilon) == ([0], 0.02)
    assert not found.held_out.refuted
    expected = found.model.predict_interval(x)
    refitted = HypercircleRegressor(**found.model.get_params()).fit(x, y)
    assert_allclose(refitted.predict_interval(x), expected, atol=1e-7)
    assert HypercircleRegressor("tune", "tune", "tune").fit(x, y).log_ == []


def test_a_model_does_not_follow_changes_to_its_arrays(model, samples, queries):
    expected = model.predict(queries)
    for array in samples:
        array += 1
    for same in (model, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert_array_equal(same.predict(queries), expected)


def test_reads_a_pickle_of_format_1():
    # HypercircleRegressor("gaussian(1)", 10, 0.1, noise="linf", offset=5, log="dose"), fitted to
    # the doses 1 and 1e40, the values 7 and 3, and sigma 1 and 4.
    model = pickle.loads((Path(__file__).parent / "fixtures" / "format-1.pickle").read_bytes())
    bounds = model.predict_interval(pd.DataFrame({"dose": [1, 1e40, 1e20]}))
    far = np.sqrt(10**2 - 1.9**2 - 1.6**2)
    assert_allclose(bounds, [[6.9, 2.6, 5 - far], [7.1, 3.4, 5 + far]], rtol=1e-5)
    assert model.get_params().keys() == HypercircleRegressor().get_params().keys()


def test_refuses_a_pickle_of_a_later_format(model):
    with pytest.raises(ValueError, match="format 3.*upgrade"):
        HypercircleRegressor().__setstate__({**model.__getstate__(), "format": 3})


def test_infeasibility_crosses_processes():
    error = pickle.loads(pickle.dumps(InfeasibleError(2.0, 0.5, (1.9, 2.0), (0.4, 0.5), [7])))
    assert (error.delta_needed.low, error.epsilon_needed.low, error.rows) == (1.9, 0.4, [7])
    assert (error.smallest_delta, error.smallest_epsilon) == (2.0, 0.5)
