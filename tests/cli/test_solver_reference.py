"""The general solvers on the problems whose true intervals are known."""

import json

import numpy as np
import pytest


def solve_cases(hc, solver, kind):
    """Checks soundness. Gives each case's worst excess over its width, and all statuses."""
    excesses, statuses = [], []
    for case in sorted((hc.root / "tests" / "reference").glob(f"{kind}-*")):
        settings = json.loads((case / "case.json").read_text()) | {"solver": solver}
        options = " ".join(f"--{key} '{value}'" for key, value in settings.items())
        result = hc(f"bound '{case}/data.csv' --at '{case}/queries.csv' {options}")
        true = np.genfromtxt(case / "expected.csv", delimiter=",", names=True)
        size = np.maximum(abs(true["lower"]), abs(true["upper"]))
        excess = np.array(
            [true["lower"] - result.column("lower"), result.column("upper") - true["upper"]]
        )
        width = true["upper"] - true["lower"]
        if settings["noise"] == "normal" and settings.get("scope") != "adaptive":
            # Only the width is certified, and the quantile has its own rounding.
            moved = (excess[1] - excess[0]) / 2
            excess = excess.mean(axis=0) + 1e-13 * width
            assert (abs(moved) <= 3 * np.sqrt(np.maximum(excess / width, 1e-6)) * width).all()
        assert (excess >= -2 * np.spacing(size)).all(), case.name
        assert (excess <= result.column("gap") + 2 * np.spacing(size)).all(), case.name
        excesses.append(((excess - 1e-12 * size.max()) / width).max())
        statuses += [row["status"] for row in result.rows]
    return np.array(excesses), statuses


@pytest.mark.parametrize("solver", ["newton", "socp"])
def test_every_linf_end_is_within_the_tolerance(hc, solver):
    excesses, _ = solve_cases(hc, solver, "linf")
    assert (excesses <= 1.01e-6).sum() == 18


@pytest.mark.parametrize("solver", ["newton", "socp", "ceres", "nlopt"])
def test_every_l2_end_is_within_the_tolerance(hc, solver):
    excesses, statuses = solve_cases(hc, solver, "l2")
    assert (excesses <= 1.01e-6).sum() == 20
    assert statuses.count("ok") >= 0.95 * len(statuses)


@pytest.mark.parametrize("solver", ["ceres", "nlopt"])
@pytest.mark.parametrize(("kind", "cases"), [("normal", 14), ("trend", 15)])
def test_normal_noise_and_trends_are_close(hc, solver, kind, cases):
    excesses, _ = solve_cases(hc, solver, kind)
    assert (excesses <= 1e-3).sum() == cases


@pytest.mark.parametrize("solver", ["newton", "socp"])
@pytest.mark.parametrize(("kind", "cases"), [("normal", 14), ("trend", 15)])
def test_normal_noise_and_trends_are_within_the_tolerance(hc, solver, kind, cases):
    excesses, _ = solve_cases(hc, solver, kind)
    assert (excesses <= 1.01e-6).sum() == cases


@pytest.mark.parametrize("solver", ["ceres", "nlopt"])
def test_every_linf_end_is_close(hc, solver):
    excesses, _ = solve_cases(hc, solver, "linf")
    assert (excesses <= 1e-3).sum() == 18
