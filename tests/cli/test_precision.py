"""Inputs and coefficients that have more digits than a double holds."""

import csv
import io
import json
import shutil
from decimal import Decimal, localcontext
from itertools import groupby

import numpy as np
import pandas as pd
import pytest

STEPS = [0, 1, 2, 4, 5, 7]
VALUES = [0.1, 0.5, 0.9, 0.2, -0.4, -0.1]
# How the k-th tick is written, and a tick's length in the input's unit.
CLOCKS = {
    "milliseconds": (lambda k: f"2024-03-01T12:00:00.{k + 1:03}Z", 1e-3 / 86400),
    "nanoseconds": (lambda k: f"2024-03-01T12:00:00.{k + 1:09}Z", 1e-9 / 86400),
    "integers": (lambda k: str(1700000000000000001 + k), 1),
    "decimals": (lambda k: f"1700000000.12345678{k + 1}", 1e-9),
}


def table(header, *columns):
    return "\n".join([header, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("queries", ["--grid 8", "--grid {0}:{7}:8", "--at q.csv"])
@pytest.mark.parametrize(
    ("command", "column"), [("bound --delta 3 --epsilon 0.01", "upper"), ("ridge --rho 0.1", "fit")]
)
def test_a_far_origin_changes_nothing(hc, clock, queries, command, column):
    spell, tick = CLOCKS[clock]
    times = [spell(k) for k in range(8)]
    hc.write("near.csv", table("t,y", STEPS, VALUES))
    hc.write("far.csv", table("t,y", map(spell, STEPS), VALUES))
    hc.write("q.csv", table("t", times))
    near = hc(f"{command} near.csv --kernel 'matern52(2)' --grid 8")
    far = hc(f"{command} far.csv --kernel 'matern52({2 * tick!r})' {queries.format(*times)}")
    assert [row["t"] for row in far.rows] == times
    assert far.column(column) == pytest.approx(near.column(column), abs=1e-6)


@pytest.mark.parametrize("clock", ["nanoseconds", "integers"])
def test_tuning_sees_every_digit(hc, clock):
    k = np.arange(60)
    y = np.sin(k / 6) + np.random.default_rng(0).normal(0, 0.01, 60)
    hc.write("far.csv", table("t,y", map(CLOCKS[clock][0], k.tolist()), y))
    found = json.loads(hc("tune far.csv --format json").stdout)
    assert 0.007 < found["deviation"] < 0.015
    assert found["held_out"] == "not refuted"


def test_a_function_of_norm_one_fits_its_own_milliseconds(hc):
    shutil.copy(hc.root / "tests/cli/data/milliseconds.csv", hc.folder)
    fit = "--kernel 'gaussian(5e-8)' --delta 2 --noise linf --epsilon 1e-6"
    band = hc(f"bound milliseconds.csv {fit} --at milliseconds.csv")
    y = pd.read_csv(hc.folder / "milliseconds.csv").y
    assert np.all((band.column("lower") <= y) & (y <= band.column("upper")))


@pytest.mark.parametrize("source", ["q.csv", "-"])
def test_a_column_of_times_has_one_form_however_late_its_first_time_comes(hc, source):
    times = ["2024-03-01"] * 33000 + ["2024-03-02T01:00:00.5+01:00"]
    hc.write("d.csv", "t,y\n2024-03-01,1\n2024-03-03,2\n")
    hc.write("q.csv", table("t", times))
    fit = hc(f"ridge d.csv --kernel 'matern52(2)' --rho 1 --at {source}", stdin=hc.read("q.csv"))
    read = pd.to_datetime(pd.read_csv(io.StringIO(fit.stdout)).t)
    assert read.iloc[0] == pd.Timestamp("2024-03-01", tz="UTC")
    assert read.iloc[-1] == pd.Timestamp("2024-03-02 00:00:00.5", tz="UTC")


@pytest.mark.parametrize(
    ("count", "second"),
    [
        (2, "2024-03-03"),
        (3, "2024-03-02"),
        (5, "2024-03-01T12:00:00Z"),
        (8, "2024-03-01T06:51:25.714Z"),
    ],
)
def test_a_grid_of_dates_has_one_form(hc, count, second):
    hc.write("d.csv", "t,y\n2024-03-01,1\n2024-03-03,2\n")
    rows = hc(f"ridge d.csv --kernel 'matern52(2)' --rho 1 --grid {count}").rows
    assert rows[1]["t"] == second
    assert {len(row["t"]) for row in rows} == {len(second)}


def test_a_witness_with_huge_coefficients_fits_in_high_precision(hc):
    shutil.copy(hc.root / "tests/cli/data/quiet.csv", hc.folder)
    fit = "--kernel 'gaussian(0.3)' --delta 5 --epsilon 1e-8"
    band = hc(f"bound quiet.csv {fit} --grid 0.51:1.3:2 --witness w.csv")
    y = [Decimal(float(row["y"])) for row in csv.DictReader(io.StringIO(hc.read("quiet.csv")))]
    rows = csv.DictReader(io.StringIO(hc.read("w.csv")))
    witnesses = groupby(rows, lambda row: (int(row["query"]), row["end"]))
    checked = 0
    with localcontext(prec=60):
        width = 2 * Decimal(float("0.3")) ** 2
        for (query, end), group in witnesses:
            terms = [(Decimal(float(row["x"])), Decimal(row["coefficient"])) for row in group]
            f = [sum(a * (-((x - t) ** 2) / width).exp() for t, a in terms) for x, _ in terms]
            misfit = sum((value - seen) ** 2 for value, seen in zip(f[:-1], y, strict=True)).sqrt()
            norm = sum(a * value for (_, a), value in zip(terms, f, strict=True)).sqrt()
            assert misfit <= 1e-8 * (1 + 1e-6)
            assert norm <= 5 * (1 + 1e-6)
            gap = band.column("gap")[query - 1]
            assert float(f[-1]) == pytest.approx(band.column(end)[query - 1], abs=2 * gap + 1e-12)
            checked += 1
    assert checked == 4
    assert pd.read_csv(hc.folder / "w.csv").coefficient.dtype == float
