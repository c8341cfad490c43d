"""Trends, and limits on the slope or the curvature."""

import re

import numpy as np
import pytest

NOISES = ["l2", "linf", "normal"]


@pytest.fixture
def two(hc):
    """Exact readings of 0 at the ends of a range of length 4, far from the origin."""
    hc.save("two.csv", x=[-1003, -999], y=[0, 0])
    return "two.csv --epsilon 0"


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(
    # A tent of slope 3, and the deflection C·L²/√48 of a beam under a load at its middle.
    ("option", "height"),
    [("--slope", 3 * 4 / 2), ("--curvature", 3 * 4**2 / np.sqrt(48))],
)
def test_a_limit_gives_the_closed_form_between_two_readings(hc, two, noise, option, height):
    result = hc(f"bound {two} --noise {noise} {option} 3 --grid -1001:-1001:1")
    assert result.column("upper") == pytest.approx([height], rel=1e-5)
    assert result.column("lower") == pytest.approx([-height], rel=1e-5)


def test_the_summary_and_the_plot_speak_of_the_limit(hc):
    hc.save("line.csv", x=[0, 4], y=[0, 5])
    summary = hc("bound line.csv --slope 2 --epsilon 0 --grid 30 --plot band.svg").stderr
    least = re.search(r"smallest feasible slope ([\d.]+)", summary)
    assert 1.25 <= float(least[1]) <= 1.252
    assert "delta" not in summary
    assert "root mean square slope ≤ 2" in hc.read("band.svg")


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("limit", ["slope", "curvature"])
def test_a_refuted_limit_comes_with_values_that_work(hc, wave, noise, limit):
    command = f"bound wave.csv --noise {noise} --grid 5"
    message = hc(f"{command} --{limit} 0.1 --epsilon 0.01", code=3).stderr
    offers = dict(re.findall(r"^  --(\w+) (\S+)$", message, re.MULTILINE))
    assert "delta" not in message
    hc(f"{command} --{limit} {offers[limit]} --epsilon 0.01")
    hc(f"{command} --{limit} 0.1 --epsilon {offers['epsilon']}")
    hc(f"{command} --{limit} {0.9 * float(offers[limit])} --epsilon 0.01", code=3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--slope 1 --curvature 1", "--slope and --curvature"),
        ("--slope 1 --kernel 'gaussian(1)'", "no --kernel"),
        ("--slope 1 --delta 1", "no --delta"),
        ("--slope 1 --trend linear", "no --trend"),
        ("--curvature 1 --tune", "no --tune"),
        ("--curvature 1 --log x", "--curvature and --log"),
        ("--curvature -1", "must not be negative"),
        ("--curvature 1 --noise normal --scope adaptive", "adaptive"),
        ("--kernel 'gaussian(1)' --delta 1 --trend quadratic", "determine"),
        ("--kernel 'gaussian(1)' --delta 1 --trend cubic", "constant, linear, quadratic"),
        ("--kernel 'gaussian(1)' --delta 1 --trend linear --witness w.csv", "trend"),
    ],
)
def test_a_bad_combination_names_its_cause(hc, two, options, cause):
    result = hc(f"bound {two} {options} --grid 3", code=2)
    assert cause in result.stderr
    assert result.stdout == ""


def test_a_limit_needs_one_input_and_queries_within_the_samples(hc, two):
    assert "line 3" in hc(f"bound {two} --slope 1 --at -", code=2, stdin="x\n-1000\n-998\n").stderr
    hc.save("plane.csv", a=[0, 1, 2], b=[0, 2, 1], y=[0, 0, 0])
    assert "one input" in hc("bound plane.csv --slope 1 --epsilon 1 --grid 2,2", code=2).stderr
    assert "--epsilon" in hc("bound two.csv --slope 1 --grid 2", code=2).stderr


def test_ridge_does_not_penalise_the_trend(hc):
    x = np.linspace(0, 3, 9)
    hc.save("parabola.csv", x=x, y=5 - 2 * x + 3 * x**2)
    result = hc(
        "ridge parabola.csv --kernel 'gaussian(1)' --rho 10 --trend quadratic --grid 10:10:1"
    )
    assert result.column("fit") == pytest.approx([285])
