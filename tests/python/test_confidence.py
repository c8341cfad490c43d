import importlib.util
import pickle
from pathlib import Path
from xml.etree import ElementTree

import dask.array as da
import numpy as np
import pytest
import scipy.optimize
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from hypercircle import HypercircleRegressor, InfeasibleError, TuningWarning, compare

spec = importlib.util.spec_from_file_location(
    "confidence", Path(__file__).parents[1] / "benchmarks" / "confidence.py"
)
simulation = importlib.util.module_from_spec(spec)
spec.loader.exec_module(simulation)


def normal(**parameters):
    return HypercircleRegressor("matern52(0.8)", 4, 0.02, noise="normal", **parameters)


def level(sigma=None, **parameters):
    """Four readings of a constant, whose interval is the textbook's for a mean."""
    model = HypercircleRegressor("constant", 1, 2, noise="normal", trend="constant", **parameters)
    return model.fit(np.arange(4.0)[:, None], [9, 11, 8, 12], sigma=sigma)


@pytest.mark.parametrize("setting", simulation.SETTINGS)
def test_coverage_at_the_worst_function_reaches_the_confidence(setting):
    trials = 40 if setting == "adaptive" else 600
    assert simulation.coverage(simulation.SETTINGS[setting](0.8), trials, seed=1) >= 0.8


def test_the_simulation_sees_a_scope_that_is_misused():
    assert simulation.coverage(simulation.chosen_inputs("each", 0.8), 20, seed=1) < 0.5


@pytest.mark.parametrize("scope", ["each", "all", "adaptive"])
@pytest.mark.parametrize(
    "parameters", [{}, {"basis": "sample"}, {"assist": "none"}, {"trend": "linear"}], ids=str
)
def test_only_the_adaptive_scope_shows_a_solver_the_readings(samples, queries, scope, parameters):
    if scope == "adaptive":
        parameters = parameters | {"trend": None}

    def transcript(y):
        seen = []

        def solver(objective):
            def recorded(x):
                value, gradient = objective.value_and_gradient(x)
                seen.extend([value, *gradient, objective.should_stop()])
                return value, gradient

            cones = objective.cones()
            seen.extend([*cones.cost, cones.constant, *cones.values, *cones.b])
            start, options = np.zeros(objective.dimension), {"maxiter": 20}
            return scipy.optimize.minimize(recorded, start, jac=True, options=options)

        model = normal(scope=scope, solver=solver, threads=1, **parameters)
        model.fit(samples[0], y).bound(queries[:2])
        assert len(seen) > 100
        return seen

    same = transcript(samples[1]) == transcript(0.3 - 0.5 * samples[1])
    assert same == (scope != "adaptive")


@pytest.mark.parametrize(("scope", "chance"), [("each", 0.1), ("all", 0.1 / 3)])
def test_a_mean_and_a_new_reading_have_the_textbook_intervals(scope, chance):
    model, at, z = level(confidence=0.9, scope=scope), np.ones((3, 1)), norm.isf(chance / 2)
    for reading, deviation in ((False, 2 * np.sqrt(1 / 4)), (True, 2 * np.sqrt(1 / 4 + 1))):
        lower, upper = model.predict_interval(at, reading=reading)
        assert_allclose([10 - lower, upper - 10], z * deviation, rtol=1e-6)


@pytest.mark.parametrize("array", [np.asarray, lambda rows: da.from_array(rows, chunks=2)])
@pytest.mark.parametrize("sigma", [3, [0, 1, 2, 3, 4]])
def test_all_counts_every_query_and_each_reading_has_its_scale(array, sigma):
    model = level(sigma=np.ones(4), scope="all")
    _, upper = model.predict_interval(array(np.ones((5, 1))), reading=True, sigma=sigma)
    expected = norm.isf(0.05 / 10) * 2 * np.sqrt(1 / 4 + np.square(sigma))
    assert_allclose(np.asarray(upper) - 10, expected, rtol=1e-6)


def test_all_needs_to_know_how_many_lazy_queries_there_are():
    rows = da.ones((5, 1), chunks=2)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        level(scope="all").bound(rows[rows[:, 0] > 0])


@pytest.mark.parametrize("reading", [False, True])
def test_a_plot_says_what_holds(reading):
    model = level(scope="all", confidence=0.9)
    picture = model.plot(np.linspace(0, 3, 30)[:, None], reading=reading)
    assert "90%" in model.guarantee(reading) != model.guarantee(not reading)
    assert model.guarantee(reading) in " ".join(ElementTree.fromstring(picture).itertext())


def test_an_export_says_that_it_gives_the_half_width():
    assert "half-width" in level().export([[1]])
    for refused, message in (({"end": "lower"}, "half-width"), ({"reading": True}, "f itself")):
        with pytest.raises(ValueError, match=message):
            level().export([[1]], **refused)


def test_a_reading_under_linf_is_wider_by_epsilon(model, queries):
    model = model.with_assumptions(noise="linf")
    lower, upper = model.predict_interval(queries)
    assert_allclose(model.predict_interval(queries, reading=True), [lower - 0.05, upper + 0.05])


@pytest.mark.parametrize(
    ("parameters", "query", "message"),
    [
        ({"confidence": 95}, {}, "between 0 and 1"),
        ({"confidence": "high"}, {}, "confidence must be a number"),
        ({"scope": "every"}, {}, "scope must be one of"),
        ({"noise": "linf", "confidence": 0.9}, {}, "normal noise"),
        ({"scope": "adaptive", "trend": "linear"}, {}, "no trend"),
        ({"trend": "cubic"}, {}, "trend must be one of"),
        ({"noise": "l2", "epsilon": 1}, {"reading": True}, "linf"),
        ({}, {"sigma": 2}, "reading=True"),
        ({}, {"reading": [1, 2]}, "True or False"),
        ({}, {"reading": True, "sigma": [1, 2]}, "scale"),
    ],
)
def test_bad_assumptions_are_named(samples, queries, parameters, query, message):
    with pytest.raises(ValueError, match=message):
        normal().set_params(**parameters).fit(*samples).bound(queries, **query)


def test_readings_that_refute_the_deviation_give_one_that_works(samples):
    with pytest.raises(InfeasibleError, match="deviation") as refusal:
        normal().set_params(delta=0.3).fit(*samples)
    normal().set_params(delta=0.3, epsilon=refusal.value.smallest_epsilon).fit(*samples)
    normal().set_params(delta=refusal.value.smallest_delta).fit(*samples)


def test_copies_and_pickles_keep_the_confidence_scope_and_trend(samples, queries):
    model = normal(confidence=0.99, scope="all", trend="linear").fit(*samples)
    for same in (pickle.loads(pickle.dumps(model)), model.with_assumptions()):
        assert same.get_params() | {"offset": None} == model.get_params()
        assert_array_equal(same.predict_interval(queries), model.predict_interval(queries))
    assert model.with_assumptions(noise="linf").scope == "each"


def test_tuning_keeps_the_confidence_scope_and_trend(samples):
    with pytest.warns(TuningWarning):
        model = HypercircleRegressor(
            noise="normal", confidence=0.99, scope="all", trend="linear"
        ).fit(*samples)
    assert model.trend_ == "linear"
    assert model.guarantee() == normal(confidence=0.99, scope="all").fit(*samples).guarantee()


def test_solvers_are_compared_on_new_readings(samples, queries):
    model = normal(scope="all", trend="linear").fit(*samples)
    rows = compare(model, queries[:3], solvers=["newton"], repeats=1, reading=True).intervals()
    _, upper = model.predict_interval(queries[:3], reading=True)
    assert_allclose([row["upper"] for row in rows[:3]], upper, atol=1e-3)
