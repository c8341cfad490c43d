"""What the program prints, against mathematics and outside sources."""

import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

REFERENCE = Path(__file__).resolve().parents[1] / "reference"
CASES = sorted(path.parent for path in REFERENCE.glob("*/case.json"))
# With no data, the constant kernel leaves every constant from -100 to 100.
CONSTANT = "--kernel constant --delta 100 --grid 0:0:1"


def ends(result):
    return np.column_stack([result.column("lower"), result.column("upper")])


def assert_encloses_tightly(result, truth):
    """Never inside the true intervals, and outside them by no more than the gap and tolerance."""
    truth = np.atleast_2d(truth)
    last_place = 2 * np.spacing(np.abs(truth).max(axis=1, keepdims=True))
    excess = (ends(result) - truth) * [-1, 1]
    assert (excess >= -last_place).all()
    assert (excess <= result.column("gap")[:, None] + last_place).all()
    assert (excess <= 1.01e-6 * np.diff(truth) + 1e-12 * np.abs(truth).max()).all()
    assert {row["status"] for row in result.rows} == {"ok"}


def test_all_reference_cases_are_present():
    assert len(CASES) == 71


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_reference_intervals_hold(hc, case):
    settings = json.loads((case / "case.json").read_text())
    options = " ".join(f"--{key} '{value}'" for key, value in settings.items())
    result = hc(f"bound '{case}/data.csv' --at '{case}/queries.csv' {options}")
    expected = np.genfromtxt(case / "expected.csv", delimiter=",", names=True)
    truth = np.column_stack([expected["lower"], expected["upper"]])
    if settings.get("noise") == "normal" and settings.get("scope") != "adaptive":
        # Only the width is certified: a c within the gap moves the centre by about its square root.
        moved = result.column("midpoint") - truth.mean(axis=1)
        assert (abs(moved) <= 3e-3 * np.diff(truth).ravel()).all()
        # The quantile has its own rounding.
        truth = truth + moved[:, None] + 1e-13 * np.diff(truth) * [1, -1]
    assert_encloses_tightly(result, truth)


def test_copper_band_holds_the_certified_curve(hc, copper):
    result = hc(f"bound {copper} --grid 14.13:851.61:1000")
    # NIST's certified model for Hahn1, highest power first.
    above = [-1.4262662514e-06, 4.0863750610e-03, -1.2269296921e-01, 1.0776351733]
    below = [-1.2314450199e-07, 2.4053735503e-04, -5.7609940901e-03, 1]
    kelvin = result.column("temperature")
    certified = np.polyval(above, kelvin) / np.polyval(below, kelvin)
    lower, upper = ends(result).T
    assert ((lower <= certified) & (certified <= upper)).all()
    assert np.median(upper - lower) == pytest.approx(0.75, abs=0.005)


def test_the_demo_bounds_draws_and_compares(hc):
    path = f"{hc.build / 'bin'}{os.pathsep}{os.environ['PATH']}"
    demo = [hc.root / "examples" / "demo.sh", hc.folder / "band.svg"]
    shown = subprocess.check_output(demo, env={**os.environ, "PATH": path}, text=True)
    assert len(re.findall(r"^ +\d+ .* ok$", shown, re.MULTILINE)) == 17
    assert re.search(r"^socp .*^socp:assist=none ", shown, re.MULTILINE | re.DOTALL)
    assert "temperature" in ElementTree.fromstring(hc.read("band.svg")).itertext()


@pytest.mark.parametrize(
    ("options", "truth"),
    [
        # (c - 1)² + (c - 2)² ≤ 1
        ("--y y --x x --epsilon 1", [1, 2]),
        # |c - 1| ≤ 3/4 and |c - 2| ≤ 3/4
        ("--y y --x x --epsilon 0.75 --noise linf", [1.25, 1.75]),
        # |c - 1| ≤ 1/2 and |c - 2| ≤ 1
        ("--sigma s --epsilon 0.5 --noise linf", [1, 1.5]),
        # (c - 1)² + (c - 2)²/4 ≤ 1
        ("--sigma s --epsilon 1", [0.4, 2]),
        # With r = c - y, rᵀC⁻¹r = (2r₁² - 2r₁r₂ + 2r₂²)/3 = (2/3)(c² - 3c + 3) ≤ 2.
        ("--y y --x x --covariance c.csv --epsilon 1.4142135623730951", [0, 3]),
        # |c + 98.5| ≤ 100
        ("--y y --x x --epsilon 1 --offset -98.5", [1, 1.5]),
    ],
)
def test_noise_options_bound_a_constant_as_worked_by_hand(hc, options, truth):
    hc.write("d.csv", "x,y,s\n0,1,1\n1,2,2\n")
    hc.write("c.csv", "2,1\n1,2\n")
    assert ends(hc(f"bound d.csv {CONSTANT} {options}"))[0] == pytest.approx(truth, abs=1e-5)


def test_slopes_and_sums_of_a_line_are_as_worked_by_hand(hc):
    # f(0) is in [-0.1, 0.1] and f(2) in [3.9, 4.1].
    hc.write("d.csv", "t,y\n0,0\n2,4\n")
    hc.write("q.csv", "w,t\n-1,1\n1,4\n")
    line = "bound d.csv --kernel linear --delta 100 --noise linf --epsilon 0.1 --at q.csv"
    assert ends(hc(f"{line} --derivative T")) == pytest.approx(np.array([[1.9, 2.1]] * 2))
    difference = hc(f"{line} --weights w")
    assert list(difference.rows[0]) == ["lower", "midpoint", "upper", "gap", "status"]
    assert ends(difference) == pytest.approx(np.array([[5.7, 6.3]]))


def test_a_logarithm_equals_a_transformed_file(hc):
    x = np.array([1.0, 3, 10, 40])
    hc.save("plain.csv", x=x, y=np.sqrt(x))
    hc.save("logged.csv", x=np.log(x), y=np.sqrt(x))
    options = "--kernel 'gaussian(2)' --delta 30 --epsilon 0.1"
    given = hc(f"bound plain.csv {options} --log x --grid 5:5:1")
    transformed = hc(f"bound logged.csv {options} --grid {np.log(5)}:{np.log(5)}:1")
    assert given.column("x") == [5]
    assert ends(given) == pytest.approx(ends(transformed), rel=1e-6)


def test_ridge_and_the_papers_rule_match_linear_algebra(hc, wave):
    x, y = np.loadtxt(hc.folder / "wave.csv", delimiter=",", skiprows=1).T
    gram = np.exp(-((x[:, None] - x) ** 2) / 2)
    weights = np.linalg.solve(gram + 0.1 * np.eye(len(x)), y)
    misfit, norm = np.linalg.norm(gram @ weights - y), np.sqrt(weights @ gram @ weights)
    problem = "wave.csv --kernel 'gaussian(1)'"

    ridge = hc(f"ridge {problem} --rho 0.1")
    assert ridge.column("fit") == pytest.approx(gram @ weights, abs=1e-10)
    printed = re.search(r"misfit (\S+), norm (\S+),", ridge.stderr).groups()
    assert [float(value) for value in printed] == pytest.approx([misfit, norm])
    ruled = hc(f"bound {problem} --rho 0.1 --alpha 3 --grid 7")
    given = hc(f"bound {problem} --delta {3 * norm} --epsilon {misfit} --grid 7")
    assert ends(ruled) == pytest.approx(ends(given), abs=1e-6)


def test_ridge_without_a_penalty_interpolates(hc):
    hc.write("d.csv", "x,y\n1,2\n3,6\n")
    fit = hc("ridge d.csv --kernel 'sobolev(1)' --rho 0 --grid 1:4:4").column("fit")
    assert fit == pytest.approx([2, 4, 6, 6])


def test_tuned_values_are_called_estimates_and_give_the_same_intervals_when_pasted(hc, copper):
    tuned = hc("bound copper.csv --tune --grid 5")
    assert "estimates" in tuned.stderr
    options = re.search(r"^tuned: (.*)$", tuned.stderr, re.MULTILINE)[1]
    assert ends(hc(f"bound copper.csv {options} --grid 5")) == pytest.approx(ends(tuned), abs=1e-5)


def test_tuning_allows_for_queries_that_have_no_logarithm(hc, copper):
    hc.write("q.csv", "temperature\n100\n-1\n")
    assert len(hc("bound copper.csv --tune --at q.csv").rows) == 2
    assert len(hc("bound copper.csv --tune --grid 0:100:2").rows) == 2


def test_a_grid_has_round_points_and_its_last_input_varies_fastest(hc):
    hc.write("d.csv", "a,b,y\n0,0,1\n1,2,1\n")
    problem = "bound d.csv --kernel constant --delta 2 --epsilon 1"
    points = [(row["a"], row["b"]) for row in hc(f"{problem} --grid -1:0:2,0:1:11").rows]
    assert points == [(a, f"{b / 10:g}") for a in ("-1", "0") for b in range(11)]
    assert list(hc(f"{problem} --grid 2").column("b")) == [0, 2, 0, 2]


def test_formats_agree_and_a_table_rounds_outward(hc, wave):
    job = f"bound {wave} --grid 0:6:61"
    exact = hc(job)
    hc(f"{job} --output out.JSON")
    as_text = [{k: str(v) for k, v in row.items()} for row in json.loads(hc.read("out.JSON"))]
    assert as_text == exact.rows
    table = np.genfromtxt(hc(f"{job} --format table").stdout.splitlines(), names=True)
    excess = (np.column_stack([table["lower"], table["upper"]]) - ends(exact)) * [-1, 1]
    assert 0 <= excess.min() <= excess.max() <= 1e-5
    assert (table["gap"] >= exact.column("gap") + excess.max(axis=1) - 1e-15).all()


def test_a_table_shows_a_narrow_interval_around_a_large_value(hc):
    hc.write("d.csv", "x,y\n0,1000000000\n")
    shown = hc(f"bound d.csv {CONSTANT} --offset 1e9 --epsilon 0.25 --format table").stdout
    lower, _, upper = map(float, shown.split()[7:10])
    assert 0.5 <= upper - lower <= 0.503


@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_any_number_of_threads_writes_the_same_bytes(hc, wave, noise):
    hc.save("q.csv", x=np.random.default_rng(1).uniform(0, 6, 70_000))
    job = f"bound {wave} --noise {noise} --at q.csv"
    results = {hc(f"{job} --threads {threads}").stdout for threads in (1, 2, 5)}
    assert len(results) == 1
    written = np.loadtxt(results.pop().splitlines(), delimiter=",", skiprows=1, usecols=0)
    assert (written == np.loadtxt(hc.folder / "q.csv", skiprows=1)).all()


def test_the_summary_goes_to_standard_error_unless_quiet(hc, wave):
    summary = hc(f"bound {wave} --grid 3").stderr
    for part in ("12 samples", "rank 12", "spectral", "smallest feasible delta", "0 loose"):
        assert part in summary
    assert hc(f"bound {wave} --grid 3 --quiet").stderr == ""


def test_solvers_are_listed(hc):
    names = {solver["name"] for solver in json.loads(hc("solvers --format json").stdout)}
    assert names >= {"spectral", "active-set", "newton", "socp", "ceres", "nlopt"}


def test_every_example_in_the_help_uses_real_options(hc):
    assert re.fullmatch(r"hypercircle \d+\.\d+\.\d+\n", hc("--version").stdout)
    commands = re.findall(r"^  (\w+)  +\w", hc("--help").stdout, re.MULTILINE)
    assert {"bound", "ridge", "solvers", "export"} <= set(commands)
    for command in commands:
        examples = re.findall(r"^  hypercircle (.*)$", hc(f"help {command}").stdout, re.MULTILINE)
        assert examples
        for example in examples:
            assert hc(f"{example} --help").stdout.startswith(f"Usage: hypercircle {command}")
