import json
import math
import re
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


def tuned(hc, options="", **columns):
    if columns:
        hc.save("d.csv", **columns)
    return json.loads(hc(f"tune d.csv {options} --format json").stdout)


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


def widths(band):
    return band.column("upper") - band.column("lower")


def holds(band, truth):
    return (band.column("lower") <= truth) & (truth <= band.column("upper"))


def scales(found):
    return [float(word) for word in re.search(r"\(([^)]*)\)", found["kernel"])[1].split(",")]


def test_each_scope_gets_a_deviation_and_a_band_that_holds(hc):
    x = np.linspace(0, 4, 150)
    hc.save("d.csv", x=x, y=np.sin(2 * x) + 0.1 * noise(150))
    medians = []
    for scope in ("each", "all", "adaptive"):
        found = tuned(hc, f"--noise normal --scope {scope} --confidence 0.9")
        assert (found["noise"], found["scope"], found["confidence"]) == ("normal", scope, 0.9)
        assert 0.1 < found["epsilon"] < 0.125
        assert found["warnings"] == []
        band = paste(hc, found["command"])
        assert np.mean(holds(band, np.sin(2 * band.column("x")))) >= (0.9 if scope == "each" else 1)
        assert np.median(widths(band)) == pytest.approx(found["median_width"], rel=0.1)
        options = f"--noise normal --scope {scope} --confidence 0.9 --grid 400"
        assert hc(f"bound d.csv --tune {options}").stdout == band.stdout
        medians.append(found["median_width"])
    assert medians == sorted(medians)


def test_l2_also_shows_the_width_and_command_for_normal_noise(hc, copper):
    found = json.loads(hc("tune copper.csv --format json").stdout)
    normal = json.loads(hc("tune copper.csv --noise normal --format json").stdout)
    assert found["noise"] == "l2"
    assert found["normal_command"] == normal["command"]
    assert found["normal_width"] == normal["median_width"] < found["median_width"] / 2
    assert found["normal_command"] in hc("tune copper.csv").stdout
    assert "--noise normal" not in hc("tune copper.csv --epsilon 2").stdout


def test_readings_are_held_where_the_noise_varies_in_size(hc):
    x = np.linspace(0, 4, 900)
    scale = np.where(x < 1, 0.3, 0.03)
    found = tuned(hc, "--noise normal", x=x, y=np.sin(x) + scale * noise(900))
    # The root mean square is 0.152, and 1.96 of those hold only 92% of such readings.
    chances = [math.erf(1.96 * found["epsilon"] / s / 2**0.5) for s in scale]
    assert 0.945 < np.mean(chances) < 0.98


@pytest.mark.parametrize(("epsilon", "doubted"), [(0.05, True), (0.1, False)])
def test_a_given_deviation_is_tested(hc, epsilon, doubted):
    x = np.linspace(0, 4, 150)
    found = tuned(hc, f"--noise normal --epsilon {epsilon}", x=x, y=np.sin(x) + 0.1 * noise(150))
    assert found["epsilon"] == epsilon
    assert any("looks too small" in warning for warning in found["warnings"]) == doubted


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--confidence 0.9", "needs --noise normal"),
        ("--noise normal --confidence 1", "between 0 and 1"),
        ("--noise normal --scope adaptive --trend linear", "takes no trend"),
        ("--trend quadratic", "do not determine"),
    ],
)
def test_assumptions_that_make_no_sense_are_refused(hc, options, cause):
    hc.save("d.csv", x=np.arange(20) % 2, y=noise(20))
    assert cause in hc(f"tune d.csv {options}", code=2).stderr


def rising_seasons(years):
    angle = 2 * np.pi * years
    drift = 0.5 * np.sin(years * 1.7) + 0.4 * np.sin(years * 0.6 + 1)
    return 315 + 0.8 * years + 0.013 * years**2 + drift + 3 * np.sin(angle) + np.cos(2 * angle)


@pytest.mark.parametrize("kind", ["l2", "linf", "normal"])
def test_a_forecast_follows_a_trend_and_its_season(hc, kind):
    years, ahead = np.arange(0, 24, 1 / 12), np.arange(24, 29, 1 / 12)
    hc.save("d.csv", t=years, y=rising_seasons(years) + 0.3 * noise(len(years)))
    hc.save("ahead.csv", t=ahead)
    band = hc(f"bound d.csv --tune --noise {kind} --at ahead.csv --tolerance 1e-3")
    assert "--trend" in band.stderr
    assert "periodic" in band.stderr
    assert np.sqrt(np.mean((band.column("midpoint") - rising_seasons(ahead)) ** 2)) < 2.5
    assert np.all(holds(band, rising_seasons(ahead)))


def test_a_trend_is_kept_refused_or_left_out_as_asked(hc):
    x = np.linspace(0, 10, 200)
    found = tuned(hc, x=x, y=x**2 + np.sin(3 * x + x**2 / 5) + 0.1 * noise(200))
    assert found["trend"] == "quadratic"
    band = paste(hc, found["command"])
    q = band.column("x")
    assert np.all(holds(band, q**2 + np.sin(3 * q + q**2 / 5)))
    assert tuned(hc, "--trend linear")["trend"] == "linear"
    for options in ("--trend none", "--offset 30", "--delta 5", "--noise normal --scope adaptive"):
        assert tuned(hc, options)["trend"] == "none"
    assert tuned(hc, x=x, y=np.sin(3 * x + x**2 / 5) + 0.1 * noise(200))["trend"] == "none"


@pytest.mark.parametrize("rows", [200, 5000])
def test_a_given_trend_costs_delta_nothing(hc, rows):
    x = np.linspace(0, 10, rows)
    y = np.sin(x) + 0.1 * noise(rows)
    options = "--trend quadratic --kernel 'matern52(3)'"
    flat, steep = tuned(hc, options, x=x, y=y), tuned(hc, options, x=x, y=y + 900 * x * (x - 3))
    assert flat["deviation"] == pytest.approx(0.1, rel=0.15)
    for key in ("delta", "epsilon", "median_width"):
        assert steep[key] == pytest.approx(flat[key], rel=0.02)


@pytest.mark.parametrize("strongest", [1, 2, 3])
def test_a_season_is_found_behind_its_strongest_harmonic(hc, strongest):
    hours = np.arange(240.0)
    angle = 2 * np.pi * hours / 24
    y = 0.3 * np.sin(angle) + np.sin(strongest * angle + 1) + 0.1 * noise(240)
    found = tuned(hc, t=hours, y=y)
    period = re.search(r"periodic\([^,]*,([^)]*)\)", found["kernel"])[1]
    assert float(period) == pytest.approx(24, rel=0.01)
    assert found["deviation"] < 0.12


@pytest.mark.parametrize(
    ("rows", "options"), [(8000, ""), (100_000, ""), (100_000, "--kernel 'gaussian(8)'")]
)
def test_the_noise_is_found_under_detail_that_random_rows_miss(hc, rows, options):
    curve = np.convolve(noise(rows + 100), np.exp(-((np.arange(-50, 51) / 10) ** 2)), "valid")
    y = curve / curve.std() + 0.029 * noise(rows, seed=1)
    found = tuned(hc, options, x=np.arange(rows), y=y)
    assert found["deviation"] == pytest.approx(0.029, rel=0.2)
    assert found["median_width"] < 1


@pytest.mark.parametrize("seed", range(4))
def test_tight_clusters_get_the_scale_of_the_curve(hc, seed):
    x = np.repeat([0, 2.4, 5.1, 7.3, 10], 12) + 0.003 * noise(60, seed)
    found = tuned(hc, x=x, y=np.sin(0.7 * x) + 0.02 * noise(60, seed + 9))
    # The curve turns by a radian in 1.4.
    assert 1.4 < scales(found)[0] < 5
    band = paste(hc, found["command"])
    assert np.all(holds(band, np.sin(0.7 * band.column("x"))))


def test_detail_within_clusters_is_still_found(hc):
    x = np.repeat([0, 3, 7, 10], 40) + np.tile(np.linspace(0, 0.4, 40), 4)
    found = tuned(hc, x=x, y=np.sin(15 * x + x**2) + 0.02 * noise(160))
    assert found["deviation"] < 0.03


@pytest.mark.parametrize("dose", [0.3, 3e20])
def test_a_column_that_varies_by_rounding_counts_as_constant(hc, dose):
    x = np.linspace(0, 3, 31)
    y = np.sin(2 * x) + 0.03 * noise(31)
    rounded = np.where(noise(31, seed=1) > 0, dose, np.nextafter(dose, np.inf))
    nearly, constant = (tuned(hc, x=x, dose=d, y=y) for d in (rounded, np.full(31, dose)))
    assert nearly["kernel"] == constant["kernel"]
    assert nearly["median_width"] == pytest.approx(constant["median_width"], rel=0.01)


@pytest.mark.parametrize("deviation", [1e-7, 1e-10, 1e-13])
def test_faint_noise_is_measured(hc, deviation):
    x = np.linspace(0, 3, 60)
    found = tuned(hc, x=x, y=np.sin(3 * x) + deviation * noise(60))
    assert deviation < found["deviation"] < 5 * deviation
    band = paste(hc, found["command"])
    assert np.all(holds(band, np.sin(3 * band.column("x"))))


def test_a_table_without_noise_is_predicted_closely(hc):
    speed, height, throttle = np.mgrid[0:0.9:7j, 0:13:6j, 0.1:1:8j].reshape(3, -1)
    most = 4e5 * np.exp(-height / 9 - speed / 2) + 3e3 * noise(42).repeat(8)
    columns = {"speed": speed, "height": height, "throttle": throttle, "y": throttle * most}
    held = np.random.default_rng(0).random(336) < 0.2
    hc.save("d.csv", **{name: column[~held] for name, column in columns.items()})
    hc.save("held.csv", **{name: column[held] for name, column in columns.items()})
    band = hc("bound d.csv --tune --at held.csv --tolerance 1e-3")
    assert np.sqrt(np.mean((band.column("midpoint") - columns["y"][held]) ** 2)) < 1
