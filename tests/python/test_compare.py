"""compare and assist take what the command line takes."""

import os
import pickle
import signal
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import hypercircle


def by_solver(comparison):
    return {row["solver"]: row for row in comparison.scores()}


def test_unassisted_a_solver_is_called_once_for_each_end_with_a_variable_for_each_sample():
    calls = []

    def idle(objective):
        calls.append((objective.dimension, objective.assisted))
        return np.zeros(objective.dimension)

    x = np.arange(6.0)[:, None]
    model = hypercircle.HypercircleRegressor("gaussian(1)", 3, 0.1, solver=idle, assist="none")
    lower, upper = model.fit(x, np.sin(x[:, 0])).predict_interval([[2.5]])
    assert calls == [(6, False)] * 2
    # V(0) is delta·sqrt(K(q, q)).
    assert (lower[0], upper[0]) == pytest.approx((-3, 3))
    with pytest.raises(ValueError, match="spectral.*assist"):
        model.set_params(solver="spectral").predict([[2.5]])


def test_a_pickle_from_before_assist_is_assisted():
    model = pickle.loads((Path(__file__).parent / "fixtures" / "format-1.pickle").read_bytes())
    assert clone(model).get_params()["assist"] == "full"


def test_the_suite_can_be_picked_sized_seeded_and_exported(tmp_path):
    suite = {"problem": "rough", "samples": [8, 12], "seed": 1}
    solvers = ["spectral", "ceres", "ceres:method=bfgs:assist=none", ("socp", {"assist": "full"})]
    found = hypercircle.compare(solvers=solvers, repeats=2, tolerance=1e-3, **suite)
    names = ["spectral", "ceres", "ceres:assist=none", "ceres:method=bfgs:assist=none", "socp"]
    assert list(by_solver(found)) == names
    assert by_solver(found)["socp"]["tolerance"] == 1e-3
    assert {row["samples"] for row in found.intervals()} == {8, 12}
    assert {row["solver"] for row in found.trace()} == set(names)
    assert all("<svg" in figure for figure in found.figures().values())
    other = hypercircle.compare(solvers="spectral", **suite | {"seed": 2})
    assert other.intervals()[0]["upper"] != pytest.approx(found.intervals()[0]["upper"])
    hypercircle.export_suite(tmp_path, **suite)
    assert (tmp_path / "rough-8" / "data.csv").read_text().count("\n") == 1 + 8


def test_a_timeout_contains_solvers_that_hang_or_die(model, queries):
    def hangs(objective):
        time.sleep(600)

    def dies(objective):
        os.kill(os.getpid(), signal.SIGKILL)

    def idle(objective):
        return np.zeros(objective.dimension)

    model.predict(np.repeat(queries, 200, axis=0))  # which starts the library's threads
    model.predict(queries[:1])
    solvers = [hangs, dies, idle, "spectral"]
    rows = by_solver(hypercircle.compare(model, queries[:2], solvers=solvers, timeout=2))
    assert "timed out" in rows["hangs"]["failure"]
    assert "crashed" in rows["dies"]["failure"]
    assert (rows["idle"]["failure"], rows["spectral"]["solved"]) == (None, 1)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"assist": "half"}, "'both'"),
        ({"repeats": 0}, "repeats must be from 1"),
        ({"problem": "ruogh"}, "rough"),
        ({"options": {"speed": 1}}, "memory"),
        ({"solvers": ["spectral:assist=none"]}, "assist"),
    ],
)
def test_a_bad_call_names_its_cause(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        hypercircle.compare(**{"problem": "rough"} | keywords)
