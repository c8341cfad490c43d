"""Dates, durations and long numbers reach the kernel as they are."""

import datetime
import pickle
from fractions import Fraction
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hypercircle import HypercircleRegressor, HypercircleRidge, compare, kernel_matrix, tune

FIXTURES = Path(__file__).parent / "fixtures"
DAYS = np.arange("2024-02-27", "2024-03-04", dtype="datetime64[D]")
VALUES = np.arange(6.0)


def pinned(kernel="matern12(1)"):
    """Its interval at a sample is that sample's value, to 1e-3."""
    return HypercircleRegressor(kernel, 100, 1e-3, noise="linf")


def zoned(days):
    return pd.DatetimeIndex(days).tz_localize("UTC").tz_convert("Asia/Kathmandu")


WRITINGS = {
    **{u: lambda d, u=u: d.astype(f"M8[{u}]")[:, None] for u in ["D", "h", "s", "ns", "10ms"]},
    "big-endian": lambda d: d.astype(">M8[s]")[:, None],
    "dates": lambda d: [[day] for day in d.tolist()],
    "datetimes": lambda d: [[day] for day in d.astype("M8[s]").tolist()],
    "zoned datetimes": lambda d: [[day] for day in zoned(d).to_pydatetime()],
    "timestamps": lambda d: np.array(list(zoned(d)), dtype=object)[:, None],
    "scalars": lambda d: [[day.astype("M8[ns]" if i % 2 else "M8[h]")] for i, day in enumerate(d)],
    "frame": lambda d: pd.DataFrame(d),
    "zoned frame": lambda d: pd.DataFrame(zoned(d)),
    "periods": lambda d: pd.DataFrame(pd.DatetimeIndex(d).to_period("D")),
    "categories": lambda d: pd.DataFrame(d).astype("category"),
}


@pytest.mark.parametrize("write", WRITINGS.values(), ids=WRITINGS)
def test_a_date_is_days_since_1970_however_it_is_written(write):
    numbers = 19780.0 + np.arange(6)[:, None]
    assert_allclose(pinned().fit(write(DAYS), VALUES).predict(numbers), VALUES, atol=1e-6)
    assert_allclose(pinned().fit(DAYS[:, None], VALUES).predict(write(DAYS)), VALUES, atol=1e-6)


def test_months_weeks_and_dask_arrays_are_days_too():
    model = pinned().fit(DAYS[:, None], VALUES)
    for day, value in [(np.datetime64("2024-03"), 3), (np.datetime64("2024-02-29", "W"), 2)]:
        assert model.predict(np.array([[day]])) == pytest.approx(value, abs=1e-6)
    hours = da.from_array(DAYS.astype("M8[h]")[:, None], chunks=2)
    assert_allclose(model.predict(hours).compute(scheduler="sync"), VALUES, atol=1e-6)


def test_durations_are_days():
    model = pinned().fit(np.array([[12], [36]], "m8[h]"), [1, 2])
    for asked in ([[1.5]], [[datetime.timedelta(hours=36)]], pd.DataFrame([pd.Timedelta("36h")])):
        assert model.predict(asked) == pytest.approx(2, abs=1e-6)


def test_a_date_may_stand_beside_a_number():
    frame = pd.DataFrame({"day": DAYS, "wait": pd.Timedelta("1h"), "load": 3})
    model = pinned().fit(frame, VALUES)
    assert_allclose(model.predict(frame.astype({"day": "M8[ns]"})), VALUES, atol=1e-6)
    rows = [[np.timedelta64(24, "h"), 3], [np.timedelta64(48, "h"), 5]]
    assert_allclose(pinned().fit(rows, [1, 2]).predict([[1, 3], [2, 5]]), [1, 2], atol=1e-6)
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["load", "wait", "day"]])


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.array([["2024-01-01"], ["NaT"]], "M8[s]"), "NaT"),
        (np.array([[1], ["NaT"]], "m8[s]"), "NaT"),
        (pd.DataFrame(pd.to_datetime(["2024-01-01", None], utc=True)), "NaT"),
        ([[pd.Timestamp("2024-01-01")], [pd.NaT]], "NaT"),
        ([[datetime.date(2024, 1, 1)], [None]], "missing"),
        ([[datetime.date(2024, 1, 1)], [3]], "mixes dates with numbers"),
        (np.array([[1], [2]], "m8[M]"), "no fixed number of days"),
    ],
)
def test_a_time_without_a_value_is_refused(X, cause):
    with pytest.raises(ValueError, match=cause):
        pinned().fit(X, [1, 2])
    with pytest.raises(ValueError, match=cause):
        pinned().fit(DAYS[:, None], VALUES).predict(X)


@pytest.mark.parametrize("unit", ["h", "s", "us", "ns", "ps", "as", "7ms"])
def test_the_two_parts_of_a_time_are_correctly_rounded(unit):
    from hypercircle._internal import exact

    rng = np.random.default_rng(0)
    counts = rng.integers(-(2**63) + 1, 2**63, 2000) >> rng.integers(0, 63, 2000)
    times = counts.astype(f"m8[{unit}]")
    per_second = {"h": Fraction(1, 3600), "s": 1, "us": 10**6, "ns": 10**9, "ps": 10**12}
    per_day = 86400 * (per_second | {"as": 10**18, "7ms": Fraction(1000, 7)})[unit]
    for count, high, low in zip(counts.tolist(), *exact.split_days(times), strict=True):
        days = Fraction(count) / per_day
        assert (high, low) == (float(days), float(days - Fraction(high)))


@pytest.mark.parametrize(
    ("write", "scale"),
    [
        (lambda i: np.datetime64("2024-05-01", "ns") + i, 1 / 86400e9),
        (lambda i: 2**62 + i, 1),
        (lambda i: -(2**62) + i, 1),
        (lambda i: np.uint64(2**64 - 9) + i.astype(np.uint64), 1),
        (lambda i: [[2**60 + int(j), 0.5] for j in i[:, 0]], 1),
        (lambda i: pd.DataFrame({0: 2**60 + i[:, 0], 1: 0.5}), 1),
        (lambda i: np.longdouble(2**60) + i, 1),
    ],
)
def test_inputs_that_round_to_one_double_stay_apart(write, scale):
    kernel, at, asked = f"matern32({scale!r})", np.array([[0], [2], [5]]), np.arange(7)[:, None]
    expected = pinned("matern32(1)").fit(at, [1, 2, 3]).predict_interval(asked)
    model = pinned(kernel).fit(write(at), [1, 2, 3])
    for same in (model, pickle.loads(pickle.dumps(model)), model.with_assumptions()):
        assert_allclose(same.predict_interval(write(asked)), expected, atol=2e-4)
    ridge = HypercircleRidge(kernel, 0).fit(write(at), [1, 2, 3])
    assert_allclose(ridge.predict(write(at)), [1, 2, 3], atol=1e-9)
    tuned = HypercircleRegressor(kernel, "tune", 1e-3, noise="linf")
    tuned = tune(write(at), [1, 2, 3], **tuned.get_params()).model
    assert_allclose(tuned.predict(write(at)), [1, 2, 3], atol=1e-3)


def test_values_that_a_double_would_round_are_refused():
    with pytest.raises(ValueError, match="baseline"):
        HypercircleRidge().fit([[0], [1]], [2**60, 2**60 + 1])


def test_tune_compare_and_kernel_matrix_take_dates():
    days = np.arange("2024-01-01", "2024-02-10", dtype="M8[D]")[:, None]
    numbers, y = days.astype(float), np.sin(np.arange(40) / 5)
    hours = days.astype("M8[h]")
    model = tune(hours, y, log=None).model
    assert model.kernel_ == tune(numbers, y, log=None).model.kernel_
    ends = [
        [row["upper"] for row in compare(model, X[:2], solvers=["spectral"]).intervals()]
        for X in (hours, numbers)
    ]
    assert ends[0] == ends[1] != []
    assert_array_equal(kernel_matrix("linear", hours, days), 1 + numbers * numbers.T)


def test_a_model_of_raw_ticks_refuses_dates_and_still_answers_in_ticks():
    # Format 1 of pinned("matern12(24)"), fitted to DAYS as datetime64[h], which it kept as hours.
    model = pickle.loads((FIXTURES / "format-1-ticks.pickle").read_bytes())
    hours = DAYS.astype("M8[h]")[:, None]
    for same in (model, pickle.loads(pickle.dumps(model))):
        with pytest.raises(ValueError, match="fit again on dates"):
            same.predict(hours)
        assert_allclose(same.predict(hours.astype(np.int64)), VALUES, atol=1e-6)


def test_reads_a_pickle_of_format_2():
    # pinned("matern32(1e-14)"), fitted to two times that are a nanosecond apart.
    model = pickle.loads((FIXTURES / "format-2.pickle").read_bytes())
    times = np.datetime64("2024-05-01", "ns") + np.array([[0], [1]])
    assert_allclose(model.predict_interval(times), [[0.999, 1.999], [1.001, 2.001]], atol=1e-6)
    with pytest.raises(ValueError, match="holds durations, but the model holds dates"):
        model.predict(times - times)
