"""A user's kernel values are trusted as far as their type and kernel_ulps allow."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, cross_val_score

from hypercircle import HypercircleRegressor, HypercircleRidge

K = Matern(1, nu=2.5)
X, Q = np.linspace(0, 1, 11)[:, None], np.linspace(0, 1, 101)[:, None]
Y = K(X, [[0.33]])[:, 0]


def single(values):
    return values.astype(np.float32)


def assert_holds_the_truth(lower, upper):
    exact = HypercircleRegressor("matern52(1)", 2, 0).fit(X, Y).bound(Q)
    assert np.all(lower <= exact.lower + exact.gap)
    assert np.all(upper >= exact.upper - exact.gap)
    assert np.median(upper - lower) < 2  # half of what delta alone allows


@pytest.mark.parametrize(
    "narrow",
    [single, lambda a: a.astype(np.float16), lambda a: pd.DataFrame(single(a))],
    ids=["float32", "float16", "frame"],
)
@pytest.mark.parametrize("side", ["gram", "sections", "both"])
def test_accuracy_follows_the_type(narrow, side):
    gram = K(X) if side == "sections" else narrow(K(X))
    sections = K(Q, X) if side == "gram" else narrow(K(Q, X))
    model = HypercircleRegressor("precomputed", 2, 0, kernel_ulps=1).fit(gram, Y)
    model = pickle.loads(pickle.dumps(model))
    assert_holds_the_truth(*model.predict_interval(sections, k00=np.ones(101)))


def test_accuracy_follows_the_type_of_a_dask_array():
    model = HypercircleRegressor("precomputed", 2, 0).fit(K(X), Y)
    ends = model.predict_interval(da.from_array(single(K(Q, X)), chunks=60), k00=np.ones(101))
    assert_holds_the_truth(*da.compute(*ends, scheduler="sync"))


def test_accuracy_follows_kernel_ulps():
    model = HypercircleRegressor("precomputed", 2, 0, kernel_ulps=2**29)
    model.fit(single(K(X)).astype(float), Y)
    assert_holds_the_truth(*model.predict_interval(single(K(Q, X)).astype(float), k00=np.ones(101)))


def test_accuracy_follows_the_type_of_a_functions_result():
    model = HypercircleRegressor(lambda a, b: single(K(a, b)), 2, 0).fit(X, Y)
    assert_holds_the_truth(*model.predict_interval(Q))
    with pytest.raises(ValueError, match="narrower type"):
        model.set_params(kernel=lambda a, b: K(a, b) if len(b) == 1 else single(K(a, b))).fit(X, Y)


def test_values_with_no_digits_to_spare_are_refused():
    with pytest.raises(ValueError, match="wider type"):
        HypercircleRegressor("precomputed", 1e4, 0.1).fit((1e-6 * K(X)).astype(np.float16), Y)


def test_a_narrow_gram_matrix_may_have_a_zero_row():
    ridge = HypercircleRidge("precomputed", 1).fit(single(np.diag([0, 1])), [0, 4])
    assert ridge.predict(single(np.array([[0, 1]]))) == pytest.approx(2, rel=1e-4)


def test_ridge_on_a_gram_matrix_cross_validates_as_scikit_learns_does(samples):
    gram, y = K(samples[0]), samples[1]
    scores = cross_val_score(HypercircleRidge("precomputed", 0.01), gram, y)
    assert_allclose(scores, cross_val_score(KernelRidge(0.01, kernel="precomputed"), gram, y))


@pytest.mark.parametrize(("noise", "epsilon"), [("l2", 0.05), ("linf", 0.02), ("l2", 0)])
def test_without_k00_the_prediction_is_the_smallest_function_that_fits(samples, noise, epsilon):
    gram, y = K(samples[0]), samples[1]
    model = HypercircleRegressor("precomputed", 50, epsilon, noise=noise, offset=0.5).fit(gram, y)
    values = model.predict(gram)
    assert np.linalg.norm(values - y, 2 if noise == "l2" else np.inf) <= epsilon + 1e-8
    norm = np.sqrt((values - 0.5) @ np.linalg.solve(gram, values - 0.5))
    assert norm == pytest.approx(model.smallest_delta_, rel=1e-3)


def test_a_grid_search_over_a_gram_matrix_finds_the_best_value(samples):
    model = HypercircleRegressor("precomputed", 50)
    search = GridSearchCV(model, {"epsilon": [1.5, 0.05]}, cv=3).fit(K(samples[0]), samples[1])
    assert search.best_params_ == {"epsilon": 0.05}
    assert search.best_score_ > 0.95
