"""Summaries, refusals and pictures claim no more than is known."""

import json
import re
import shutil

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _data(hc):
    shutil.copytree(hc.root / "tests/cli/data", hc.folder, dirs_exist_ok=True)


def drawn_upper_end(svg):
    path = max(re.findall(r'class="band" d="([^"]*)"', svg), key=len)
    x, y = np.array(re.findall(r"[ML](\S+) ([-\d.]+)", path), dtype=float).T
    return x[: len(x) // 2], y[: len(x) // 2]


def test_a_band_on_a_logarithmic_axis_does_not_depend_on_the_grid(hc, copper):
    fit = "copper.csv --kernel '216*matern52(3.21)' --offset 14.22 --delta 8.95 --epsilon 1.323"
    hc.save("fine.csv", temperature=np.geomspace(15, 850, 1500))
    hc(f"bound {fit} --log temperature --at fine.csv --plot fine.svg")
    coarse = hc(f"bound {fit} --log temperature --grid 15:850:40 --plot coarse.svg")
    assert len(coarse.rows) == 40
    x, y = drawn_upper_end(hc.read("fine.svg"))
    assert np.interp(x, *drawn_upper_end(hc.read("coarse.svg"))) == pytest.approx(y, abs=0.5)


@pytest.mark.parametrize("estimate", ["--tune", "--kernel 'matern52(1)' --rho 0.1 --alpha 3"])
def test_only_given_assumptions_are_drawn_as_guaranteed(hc, wave, estimate):
    hc(f"bound {wave} --grid 30 --plot given.svg")
    hc(f"bound wave.csv {estimate} --grid 30 --plot estimated.svg")
    assert "guaranteed interval" in hc.read("given.svg")
    assert "guaranteed" not in hc.read("estimated.svg")


def test_bound_gives_the_warnings_of_tune(hc):
    warnings = json.loads(hc("tune one-outlier.csv --format json").stdout)["warnings"]
    summary = hc("bound one-outlier.csv --tune --grid 3").stderr
    assert warnings
    assert all(warning in summary for warning in warnings)


@pytest.mark.parametrize(("epsilon", "doubted"), [(0.1, True), (0.2, True), (0.3, False)])
def test_a_given_epsilon_is_tested(hc, copper, epsilon, doubted):
    report = hc(f"tune copper.csv --noise linf --epsilon {epsilon}").stdout
    assert ("looks too small" in report) == doubted
    assert f"epsilon allows {epsilon}\n" in report
    assert "Give epsilon" not in report


def test_exact_values_are_allowed_no_noise(hc):
    x = np.linspace(0, 3, 30)
    hc.save("d.csv", x=x, y=np.sin(x))
    report = hc("tune d.csv --epsilon 0").stdout
    assert "epsilon allows 0\n" in report
    assert "too small:" not in report


def test_a_summary_has_no_rank_without_a_factorisation(hc, wave):
    assert "rank 0" not in hc(f"bound {wave} --noise linf --grid 3").stderr


@pytest.mark.parametrize("noise", ["l2", "linf"])
@pytest.mark.parametrize("model", ["--kernel 'matern52(1)' --delta 5 --epsilon 6", "--tune"])
def test_a_scale_of_zero_is_an_exact_reading(hc, noise, model):
    fit = f"exact-rows.csv --sigma s {model} --noise {noise}"
    band = hc(f"bound {fit} --at exact-rows.csv --plot band.svg")
    _, scale, y = np.loadtxt(hc.folder / "exact-rows.csv", delimiter=",", skiprows=1).T
    for end in ("lower", "upper"):
        assert band.column(end)[scale == 0] == pytest.approx(y[scale == 0], abs=1e-6)
    assert np.median(band.column("upper") - band.column("lower")) < 1
    assert "nan" not in hc.read("band.svg")


def test_a_refusal_names_the_line_of_a_glitch(hc):
    fit = "--kernel 'gaussian(0.25)' --delta 3 --noise linf --epsilon 0.02 --grid 2"
    refusal = hc(f"bound one-glitch.csv {fit}", code=3).stderr
    assert "whatever its norm" not in refusal
    line = int(re.search(r"one-glitch.csv, line (\d+)", refusal)[1])
    lines = hc.read("one-glitch.csv").splitlines()
    del lines[line - 1]
    hc(f"bound - {fit}", stdin="\n".join(lines))


def test_a_factorisation_cut_short_claims_no_smallest_delta(hc):
    x = np.arange(4000.0)
    hc.save("d.csv", x=x, y=np.sin(x / 30))
    fit = "d.csv --kernel 'matern32(20)' --epsilon 0.5 --max-memory 8M --grid 5:5:1"
    summary = hc(f"bound {fit} --delta 100").stderr
    assert re.search("smallest feasible delta (unknown|at most)", summary)
