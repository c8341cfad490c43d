import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from flint import arb, ctx
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge

from hypercircle import HypercircleRegressor, HypercircleRidge, InfeasibleError, kernel_matrix

CASES = sorted((Path(__file__).parents[1] / "reference").glob("l*/"))
MATERN = Matern(0.8, nu=2.5)


def test_every_reference_case_is_found():
    assert len(CASES) == 42


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_reference_intervals_are_valid_and_tight(case):
    data, expected = (
        pd.DataFrame(np.genfromtxt(case / name, delimiter=",", names=True, ndmin=1))
        for name in ("data.csv", "expected.csv")
    )
    inputs = list(data.columns[:-1])
    model = HypercircleRegressor(**json.loads((case / "case.json").read_text()))
    bounds = model.fit(data[inputs], data.y).bound(expected[inputs])
    outside = np.array([expected.lower - bounds.lower, bounds.upper - expected.upper])
    assert np.all(outside >= 0)
    assert np.all(outside <= bounds.gap)
    assert np.all(outside <= 1e-6 * (expected.upper - expected.lower).to_numpy())
    assert set(bounds.status) == {"ok"}


@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_a_sample_is_bounded_by_its_own_scale(noise):
    model = HypercircleRegressor("gaussian(1)", 10, 0.1, noise=noise, offset=5)
    model.fit([[0], [100]], [7, 3], sigma=[1, 4])
    assert_allclose(model.predict_interval([[0], [100]]), [[6.9, 2.6], [7.1, 3.4]], rtol=1e-6)


def test_a_difference_of_correlated_readings_is_more_certain():
    model = HypercircleRegressor("gaussian(1)", 100, 1)
    model.fit([[0], [100]], [7, 3], covariance=[[1, 0.98], [0.98, 1]])
    # The deviation of the difference is sqrt(2 − 2·0.98).
    assert_allclose(model.predict_interval([[0], [100]], weights=[1, -1]), [[3.8], [4.2]], 1e-6)


def test_a_derivative_is_the_limit_of_differences(samples):
    frame = pd.DataFrame(samples[0], columns=["a", "b"])
    model = HypercircleRegressor("gaussian(0.7)", 4, 0.05).fit(frame, samples[1])
    pair = pd.DataFrame({"a": 0.4, "b": [0.499, 0.501]})
    assert_allclose(
        model.predict_interval(pd.DataFrame({"a": [0.4], "b": [0.5]}), derivative="b"),
        model.predict_interval(pair, weights=[-500, 500]),
        rtol=1e-4,
    )


def test_the_kernel_sees_a_logarithm(model, samples, queries):
    x, y = samples
    logged = clone(model).set_params(log=[0, 1]).fit(np.exp(x), y)
    assert_allclose(logged.predict(np.exp(queries)), model.predict(queries), atol=1e-6)


@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_a_function_or_a_gram_matrix_gives_the_same_intervals(model, samples, queries, noise):
    x, y = samples
    model = model.with_assumptions(noise=noise)
    expected = model.predict_interval(queries)
    function = clone(model).set_params(kernel=MATERN).fit(x, y)
    assert_allclose(function.predict_interval(queries), expected, atol=1e-6)
    gram = clone(model).set_params(kernel="precomputed").fit(MATERN(x), y)
    assert_allclose(gram.predict_interval(MATERN(queries, x), k00=np.ones(12)), expected, atol=1e-6)
    with pytest.raises(ValueError, match="k00"):
        gram.predict_interval(MATERN(queries, x))


def test_a_kernel_function_fails_with_its_own_error(samples):
    with pytest.raises(ZeroDivisionError):
        HypercircleRegressor(lambda a, b: 1 / 0, 1, 1).fit(*samples)
    with pytest.raises(ValueError, match="shape"):
        HypercircleRegressor(lambda a, b: np.ones((2, 99)), 1, 1).fit(*samples)


def test_other_assumptions_need_no_more_kernel_values(model, samples, queries):
    calls = []
    first = clone(model).set_params(kernel=lambda a, b: calls.append(1) or MATERN(a, b))
    first.fit(*samples)
    calls.clear()
    second = first.with_assumptions(delta=6, epsilon=0.2)
    assert not calls
    assert (first.delta_, second.delta_, second.epsilon) == (4, 6, 0.2)
    fresh = clone(model).set_params(delta=6, epsilon=0.2).fit(*samples)
    assert_allclose(second.predict_interval(queries), fresh.predict_interval(queries), atol=1e-6)


def test_witnesses_fit_the_assumptions_and_attain_the_ends(model, samples, queries):
    x, y = samples
    for witness, ends in zip(
        model.witnesses(queries), model.predict_interval(queries), strict=True
    ):
        for j, query in enumerate(queries):
            gram, c = MATERN(np.vstack([x, query])), np.append(witness.samples[j], witness.query[j])
            values = gram @ c
            assert c @ values <= 4**2 * (1 + 1e-9)
            assert np.linalg.norm(values[:-1] - y) <= 0.05 * (1 + 1e-9)
            assert_allclose([values[-1], witness.value[j]], ends[j], atol=1e-6)


def test_infeasibility_carries_values_that_work(model, samples):
    with pytest.raises(InfeasibleError) as caught:
        model.with_assumptions(delta=0.1)
    error = caught.value
    assert isinstance(error, ValueError)
    assert error.smallest_delta == pytest.approx(model.smallest_delta_, rel=0.02)
    assert model.with_assumptions(delta=error.smallest_delta).delta_ == error.smallest_delta
    assert model.with_assumptions(0.1, error.smallest_epsilon).smallest_delta_ <= 0.1


def test_infeasibility_names_the_row_at_fault():
    x = np.linspace(0, 1, 60)[:, None]
    y = np.sin(3 * x[:, 0]) + 0.5 * (np.arange(60) == 23)
    with pytest.raises(InfeasibleError, match=r"rows \[23") as caught:
        HypercircleRegressor("gaussian(0.25)", 3, 0.02, noise="linf").fit(x, y)
    assert caught.value.rows[0] == 23


def test_a_factorisation_cut_short_brackets_the_delta_needed():
    # The samples are too far apart to see each other, so the least norm is |y| − epsilon.
    x, y = 100.0 * np.arange(2500)[:, None], np.ones(2500)
    model = HypercircleRegressor("gaussian(1)", 30, 1, max_memory=2**22).fit(x, y)
    assert model.delta_needed_.low <= 49 <= model.delta_needed_.high == model.smallest_delta_


@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_a_scale_of_zero_is_an_exact_reading(noise):
    model = HypercircleRegressor("gaussian(1)", 10, 0.1, noise=noise)
    model.fit([[0], [100]], [7, 3], sigma=[0, 4])
    assert_allclose(model.predict_interval([[0], [100]]), [[7, 2.6], [7, 3.4]], atol=1e-6)


def test_a_witness_with_huge_coefficients_fits_in_high_precision():
    x = np.linspace(0, 1, 25)
    model = HypercircleRegressor("gaussian(0.3)", 5, 1e-8).fit(x[:, None], np.sin(3 * x))
    for end in model.witnesses([[0.51]]):
        high, low = np.append(end.samples, end.query), np.append(end.samples_low, end.query_low)
        with ctx.workprec(300):
            terms = [(arb(a) + b, arb(t)) for a, b, t in zip(high, low, [*x, 0.51], strict=True)]
            values = [
                sum(c * (-(t - s) * (t - s) / 2 / 0.3 / 0.3).exp() for c, t in terms) for s in x
            ]
        assert np.linalg.norm(np.array(values, dtype=float) - np.sin(3 * x)) <= 1e-8 * (1 + 1e-6)


def unaligned(array):
    packed = np.zeros(array.shape, dtype=[("pad", "i1"), ("value", "f8")])
    packed["value"] = array
    return packed["value"]


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda a: np.repeat(a, 2, axis=0)[::2],
        lambda a: a[::-1].copy()[::-1],
        lambda a: a.astype(np.float32),
        lambda a: a.astype(np.float16),
        lambda a: a.astype(np.longdouble),
        lambda a: a.astype(">f8"),
        unaligned,
        np.ndarray.tolist,
    ],
)
def test_layout_and_type_do_not_matter(model, samples, queries, arrange):
    x, y, queries = (np.round(256 * array) / 256 for array in (*samples, queries))
    expected = model.fit(x, y).predict(queries)
    assert_array_equal(model.fit(arrange(x), arrange(y)).predict(arrange(queries)), expected)


def test_no_queries_or_repeated_ones(model, queries):
    assert model.predict(queries[:0]).shape == (0,)
    assert_allclose(
        model.predict(np.broadcast_to(queries[0], (3, 2))), model.predict(queries)[0], 1e-6
    )


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"delta": -1}, "delta"),
        ({"delta": "big"}, "delta"),
        ({"epsilon": np.nan}, "epsilon"),
        ({"kernel": "gausian(1)"}, "gaussian"),
        ({"kernel": 3}, "kernel"),
        ({"noise": "l1"}, "linf"),
        ({"solver": "newtn"}, "newton"),
        ({"solver_options": {"speed": 1}}, "speed"),
        ({"basis": "x"}, "spectral"),
        ({"log": 2}, "from 0 to 1"),
        ({"threads": 1.5}, "threads"),
        ({"tolerance": -1}, "tolerance"),
    ],
)
def test_a_bad_parameter_is_a_value_error_that_names_it(model, samples, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        model.set_params(**parameters).fit(*samples).predict(samples[0])


def test_bad_arrays_are_value_errors(model, samples, queries):
    for query, cause in [({"weights": [1]}, "weight"), ({"derivative": "z"}, "derivative")]:
        with pytest.raises(ValueError, match=cause):
            model.bound(queries, **query)
    with pytest.raises(ValueError, match="masked"):
        model.predict(np.ma.masked_less(queries, 0.5))
    for sigma in ([], [1], -np.ones(30)):
        with pytest.raises(ValueError, match="sigma|scale"):
            model.fit(*samples, sigma=sigma)


def test_ridge_agrees_with_scikit_learn(samples, queries):
    x, y = samples
    assert_allclose(kernel_matrix("matern52(0.8)", queries, x), MATERN(queries, x), 1e-12)
    ridge = HypercircleRidge("matern52(0.8)", rho=0.1).fit(x, y)
    peer = KernelRidge(alpha=0.1, kernel="precomputed").fit(MATERN(x), y)
    assert_allclose(ridge.predict(queries), peer.predict(MATERN(queries, x)), atol=1e-10)
    fit = peer.predict(MATERN(x))
    assert ridge.assumptions(3) == pytest.approx(
        {
            "delta": 3 * np.sqrt(peer.dual_coef_ @ fit),
            "epsilon": np.linalg.norm(fit - y),
            "noise": "l2",
        }
    )
