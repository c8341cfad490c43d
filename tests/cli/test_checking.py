"""What lets others check an interval: exported cone programs, and witnesses."""

import clarabel
import numpy as np
import pandas as pd
import pytest
from scipy import sparse


def solve_cbf(text):
    """The optimum of a CBF file with free variables, by Clarabel."""
    blocks = [block.splitlines() for block in text.split("\n\n") if not block.startswith("#")]
    section = {lines[0]: [line.split() for line in lines[1:]] for lines in blocks}
    (variables, _), (rows, cone_count) = (map(int, section[key][0]) for key in ("VAR", "CON"))

    def dense(keyword, *shape):
        (count,), *entries = section.get(keyword, [["0"]])
        assert len(entries) == int(count)
        values = np.zeros(shape)
        for *position, value in entries:
            values[tuple(map(int, position))] = float(value)
        return values

    kinds = {"L+": clarabel.NonnegativeConeT, "Q": clarabel.SecondOrderConeT}
    cones = [kinds[kind](int(size)) for kind, size in section["CON"][1:]]
    assert len(cones) == cone_count
    sign = {"MIN": 1, "MAX": -1}[section["OBJSENSE"][0][0]]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    # CBF asks that Ax + b be in the cones, and Clarabel that b - Ax be.
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix((variables, variables)),
        sign * dense("OBJACOORD", variables),
        sparse.csc_matrix(-dense("ACOORD", rows, variables)),
        dense("BCOORD", rows),
        cones,
        settings,
    ).solve()
    assert solution.status == clarabel.SolverStatus.Solved
    return sign * solution.obj_val + float(section.get("OBJBCOORD", [[0]])[0][0])


@pytest.mark.parametrize("noise", ["l2", "l2 --basis sample", "linf"])
@pytest.mark.parametrize("question", ["", "--offset 0.5", "--derivative x"])
def test_an_outside_solver_finds_the_same_ends(hc, wave, noise, question):
    problem = f"{wave} --noise {noise} --grid 2.3:2.3:1 {question}"
    interval = hc(f"bound {problem}")
    for end in ("lower", "upper"):
        optimum = solve_cbf(hc(f"export {problem} --end {end}").stdout)
        assert optimum == pytest.approx(interval.column(end)[0], abs=1e-6)


def test_export_takes_one_query(hc, wave):
    assert "one query" in hc(f"export {wave} --grid 2", code=2).stderr


def gaussian_gram(terms):
    """The inner products of values and slopes under exp(-(a - b)²/2)."""
    r = terms.x.to_numpy()[:, None] - terms.x.to_numpy()
    left = (terms.term == "derivative").to_numpy()[:, None]
    factor = np.select([left & left.T, left & ~left.T, ~left & left.T], [1 - r**2, -r, r], 1.0)
    return factor * np.exp(-(r**2) / 2)


@pytest.mark.parametrize(("noise", "order"), [("l2", 2), ("linf", np.inf)])
@pytest.mark.parametrize("question", ["", "--derivative x", "--weights w"])
def test_witnesses_fit_the_assumptions_and_attain_the_ends(hc, noise, order, question):
    x, y = np.array([0, 1, 1, 2.5, 4]), np.array([1, 2, 2.05, 1.5, 0.5])
    weights = np.array([0.25, -1, 2])
    hc.save("d.csv", x=x, y=y)
    hc.save("q.csv", x=[0.5, 3, 6], w=weights)
    options = f"--kernel 'gaussian(1)' --offset 1 --delta 3 --epsilon 0.1 --noise {noise}"
    intervals = hc(f"bound d.csv {options} --at q.csv {question} --witness w.csv").rows
    groups = pd.read_csv(hc.folder / "w.csv").groupby(["query", "end"])
    assert len(groups) == 2 * len(intervals)
    for (query, end), terms in groups:
        values = gaussian_gram(terms) @ terms.coefficient.to_numpy()
        assert np.sqrt(values @ terms.coefficient) <= 3 + 1e-9
        assert np.linalg.norm(1 + values[: len(x)] - y, order) <= 0.1 + 1e-9
        asked = values[len(x) :] + (0 if "derivative" in question else 1)
        attained = weights @ asked if "weights" in question else asked.item()
        assert attained == pytest.approx(float(intervals[query - 1][end]), abs=1e-5)


def test_a_linf_witness_proves_that_the_interval_holds(hc):
    y = np.array([1, 2, 1.5, 0.5])
    hc.save("d.csv", x=[0, 1, 2.5, 4], y=y)
    options = "--kernel 'gaussian(1)' --delta 3 --epsilon 0.1 --noise linf --grid 0.3:5:4"
    intervals = hc(f"bound d.csv {options} --witness w.csv").rows
    for (query, end), terms in pd.read_csv(hc.folder / "w.csv").groupby(["query", "end"]):
        w = terms.coefficient.to_numpy() / terms.coefficient.iloc[-1]
        reach = 3 * np.sqrt(w @ gaussian_gram(terms) @ w) + 0.1 * np.abs(w[:-1]).sum()
        proven = -w[:-1] @ y + (reach if end == "upper" else -reach)
        assert proven == pytest.approx(float(intervals[query - 1][end]), abs=1e-5)


@pytest.mark.parametrize("basis", ["", "--basis sample"])
@pytest.mark.parametrize("trend", ["none", "linear"])
def test_an_outside_solver_finds_the_half_width_under_normal_noise(hc, wave, trend, basis):
    problem = f"{wave} --noise normal --confidence 0.9 --trend {trend} --grid 2.2:2.2:1"
    result = hc(f"bound {problem}")
    half_width = (result.column("upper") - result.column("lower")) / 2
    assert [solve_cbf(hc(f"export {problem} {basis}").stdout)] == pytest.approx(
        half_width, abs=1e-5
    )


@pytest.mark.parametrize("end", ["lower", "upper"])
@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_an_outside_solver_finds_the_ends_under_a_curvature(hc, wave, noise, end):
    problem = f"wave.csv --curvature 2 --epsilon 0.1 --noise {noise} --grid 2.2:2.2:1"
    optimum = solve_cbf(hc(f"export {problem} --end {end}").stdout)
    assert [optimum] == pytest.approx(hc(f"bound {problem}").column(end), abs=1e-5)
