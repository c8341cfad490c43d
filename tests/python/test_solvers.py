import pickle
import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd
import pytest
import scipy.optimize
from numpy.testing import assert_allclose

import hypercircle
from hypercircle import HypercircleRegressor, HypercircleRidge, SolverError


def scipy_minimize(objective, method="L-BFGS-B"):
    """SciPy's minimisers."""
    start = np.zeros(objective.dimension)
    return scipy.optimize.minimize(
        objective.value_and_gradient, start, jac=True, method=method, tol=1e-12
    )


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(hypercircle.solvers, "_registered", {})
    hypercircle.register_solver("scipy", scipy_minimize)


@pytest.mark.parametrize("solver", ["spectral", "newton", "socp", "ceres", "nlopt", "scipy"])
def test_every_solver_finds_the_same_intervals(model, queries, solver):
    expected = model.predict_interval(queries)
    bounds = model.set_params(solver=solver).bound(queries)
    assert_allclose([bounds.lower, bounds.upper], expected, atol=2e-6)
    assert bounds.ok.all()


def test_options_reach_a_solver(model, queries):
    counts = [
        model.set_params(solver=scipy_minimize, solver_options={"method": method})
        .bound(queries[:1])
        .evaluations
        for method in ("CG", "BFGS")
    ]
    assert counts[0] != counts[1]
    with pytest.raises(ValueError, match="method.*speed"):
        model.set_params(solver_options={"speed": 1}).predict(queries)


@pytest.mark.parametrize("value", [0, np.nan, 1e300, -1e18])
def test_a_lying_solver_gives_valid_loose_intervals(model, queries, value):
    lower, upper = model.predict_interval(queries)
    model.set_params(solver=lambda objective: np.full(objective.dimension, value))
    bounds = model.bound(queries)
    assert np.all((bounds.lower <= lower) & (upper <= bounds.upper))
    assert set(bounds.status) == {"loose"}
    assert bounds.claimed.all()


@pytest.mark.parametrize(
    ("solver", "cause"),
    [
        (lambda objective: 1 / 0, "ZeroDivisionError"),
        (lambda objective: None, "result"),
        (lambda objective: np.zeros(2), "2 entries"),
        (lambda objective: objective.value(np.zeros(2)), "2 entries"),
    ],
)
def test_a_failing_solver_is_an_error_with_its_cause(model, queries, solver, cause):
    with pytest.raises(SolverError, match=cause):
        model.set_params(solver=solver).predict(queries)


def test_an_objective_kept_too_long_is_refused(model, queries):
    kept = []
    model.set_params(solver=lambda f: kept.append(f) or np.zeros(f.dimension)).predict(queries)
    with pytest.raises(RuntimeError, match="only the call"):
        kept[0].should_stop()


def test_names_and_files_are_checked(tmp_path):
    with pytest.raises(ValueError, match="taken"):
        hypercircle.register_solver("newton", scipy_minimize)
    with pytest.raises(ValueError, match="absent.so"):
        hypercircle.load_plugin(tmp_path / "absent.so")


def test_a_plugin_loads_from_its_file():
    file = {solver.name: solver.origin for solver in hypercircle.available_solvers()}["nlopt"]
    assert hypercircle.load_plugin(file) == ["nlopt"]


def test_a_pickled_request_carries_a_registered_solver(model):
    solving = model.set_params(solver="scipy")._solving()
    assert pickle.loads(pickle.dumps(solving)).solver is scipy_minimize


def test_a_python_solver_appears_in_a_comparison(model, queries, tmp_path):
    hypercircle.register_solver("<broken>", lambda objective: 1 / 0)
    comparison = hypercircle.compare(model, queries[:2])
    scores = pd.DataFrame(comparison.scores()).set_index("solver")
    assert set(scores.index) == {
        "spectral",
        "newton",
        "socp",
        "ceres",
        "nlopt",
        "scipy",
        "<broken>",
    }
    assert (scores.solved["scipy"], scores.solved["<broken>"]) == (1, 0)
    assert "ZeroDivisionError" in scores.failure["<broken>"]
    assert {row["query"] for row in comparison.intervals()} == {1, 2}
    comparison.report().save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "scipy" in page
    assert "<broken>" not in page


def test_conformance_tells_a_solver_from_a_guess():
    assert all(check.passed for check in hypercircle.check_solver("newton"))
    guess = hypercircle.check_solver(lambda objective: np.zeros(objective.dimension))
    assert not all(check.passed for check in guess)


def test_pictures_are_labelled_from_the_columns():
    x, y = pd.DataFrame({"a<b": [1.0, 2, 3]}), pd.Series([1.0, 0, 1], name="load")
    grid = pd.DataFrame({"a<b": np.linspace(1, 3, 20)})
    for estimator in (HypercircleRegressor("gaussian(1)", 9, 0.1), HypercircleRidge()):
        labels = set(ElementTree.fromstring(estimator.fit(x, y).plot(grid)).itertext())
        assert {"a<b", "load"} <= labels


def test_a_cone_program_is_for_one_query(model, queries):
    assert "OBJSENSE\nMIN" in model.export(queries[:1])
    assert "OBJSENSE\nMAX" in model.export(queries[:1], end="lower")
    with pytest.raises(ValueError, match="one"):
        model.export(queries)
    with pytest.raises(FileNotFoundError):
        model.export(queries[:1]).save("absent/folder/upper.cbf")


def test_an_experiment_takes_the_commands_options():
    def loose(**options):
        rows = hypercircle.experiment("rational", "ceres", threads=1, **options).rows
        return sum(row["loose"] for row in rows)

    assert loose(tolerance=1e-3) == 0 < loose(tolerance=1e-3, assist="none") < loose(assist="none")
    with pytest.raises(ValueError, match="basis"):
        loose(basis="other")


def test_an_experiment_has_the_same_figures_with_any_solver():
    default, newton = (hypercircle.experiment("rational", name) for name in ("auto", "newton"))
    figures = [
        pd.DataFrame(one.rows).drop(columns=["loose", "claimed"]) for one in (default, newton)
    ]
    pd.testing.assert_frame_equal(*figures, rtol=1e-4)
    assert ElementTree.fromstring(default.picture).tag.endswith("svg")
