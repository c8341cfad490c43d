import json
import shlex

import numpy as np
import pytest


def paste(hc, command):
    program, *words = shlex.split(command)
    assert program == hc.command("")[0]
    return hc(shlex.join(words))


def test_the_printed_command_runs_as_pasted(hc, copper):
    report = hc("tune copper.csv").stdout
    assert "estimates" in report
    assert "not refuted" in report
    assert "--log temperature" in report
    band = paste(hc, report.splitlines()[-1])
    assert np.median(band.column("upper") - band.column("lower")) < 0.5
    assert "temperature" in hc.read("band.svg")


@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_columns_with_awkward_names_are_carried_over(hc, noise):
    rng = np.random.default_rng(0)
    a, b, c, unused = rng.uniform(-2, -1, (4, 60))
    scale = rng.uniform(0.01, 0.03, 60)
    values = np.sin(3 * a) + b * c - 9 + scale * rng.uniform(-1, 1, 60)
    hc.save("my data.csv", **{"it's": a, "y": values, "b $x": b, "c": c, "s": scale, "z": unused})
    options = f"""--x "it's,b $x,c" --y y --sigma s --noise {noise}"""
    found = json.loads(hc(f"tune 'my data.csv' {options} --format json").stdout)
    band = paste(hc, found["command"])
    truth = np.sin(3 * band.column("it's")) + band.column("b $x") * band.column("c") - 9
    assert np.all((band.column("lower") < truth) & (truth < band.column("upper")))


def test_given_values_are_kept(hc, copper):
    given = "--kernel '36*matern52(160)' --epsilon 1.3 --offset 14"
    found = json.loads(hc(f"tune copper.csv {given} --format json").stdout)
    assert (found["kernel"], found["epsilon"], found["offset"]) == ("36*matern52(160)", 1.3, 14)
    assert found["log"] == []
    assert hc(f"tune copper.csv {given} --format csv").column("delta") == found["delta"]


def test_bound_takes_the_same_values_on_any_number_of_threads(hc, copper):
    command = hc("tune copper.csv --threads 1").stdout.splitlines()[-1]
    tuned = hc("bound copper.csv --tune --grid 400 --threads 2")
    assert "estimates" in tuned.stderr
    assert tuned.stdout == paste(hc, command).stdout


def test_no_logarithm_is_taken_that_a_query_forbids(hc, copper):
    assert "--log" not in hc("bound copper.csv --tune --grid 0:800:3").stderr


def test_an_outlier_is_traced_to_its_line(hc):
    x = np.linspace(0, 5, 80)
    y = np.sin(x) + np.random.default_rng(0).normal(0, 0.01, 80)
    y[40] += 0.3
    hc.save("data.csv", x=x, y=y)
    report = hc("tune data.csv").stdout
    assert "line 42" in next(line for line in report.splitlines() if "residuals" in line)
    assert "outlier" in report


def test_an_epsilon_below_the_scatter_of_repeats_is_infeasible(hc, copper):
    assert "--epsilon 0.081" in hc("tune copper.csv --epsilon 0.01", code=3).stderr


def test_constant_values_are_refused(hc):
    hc.write("flat.csv", "x,y\n1,2\n2,2\n3,2\n4,2\n")
    assert "every value is 2" in hc("tune flat.csv", code=2).stderr
