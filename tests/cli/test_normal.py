"""Normal noise and new readings."""

import re
from statistics import NormalDist

import numpy as np
import pytest

# f is any constant, so the interval is the textbook one for the mean of four readings.
MEAN = "four.csv --kernel 'gaussian(1)' --delta 0 --trend constant --epsilon 2"
NORMAL = f"{MEAN} --noise normal"


@pytest.fixture(autouse=True)
def four(hc):
    hc.save("four.csv", x=[1, 2, 3, 4], y=[9, 11, 8, 12])
    hc.save("scaled.csv", x=[1, 2, 3, 4], s=[3, 3, 3, 3], y=[9, 11, 8, 12])


def z(chance):
    return -NormalDist().inv_cdf(chance / 2)


def assert_half_widths(result, expected):
    assert result.column("upper") - 10 == pytest.approx(expected, rel=1e-5)
    assert 10 - result.column("lower") == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(("option", "chance"), [("", 0.05), ("--confidence 0.999", 0.001)])
def test_the_interval_for_a_mean_is_the_textbook_one(hc, option, chance):
    result = hc(f"bound {NORMAL} --grid 3 {option}")
    assert_half_widths(result, z(chance))
    assert f"{100 * (1 - chance):g}%" in result.stderr


@pytest.mark.parametrize("source", ["--grid 40000", "--at many.csv", "--at -"])
def test_all_counts_every_query_of_a_job_that_comes_in_pieces(hc, source):
    hc.save("many.csv", x=np.linspace(1, 4, 40_000))
    result = hc(f"bound {NORMAL} --scope all {source}", stdin=hc.read("many.csv"))
    assert result.column("x") == pytest.approx(np.linspace(1, 4, 40_000))
    assert_half_widths(result, z(0.05 / 40_000))


def test_all_keeps_piped_dates_in_order(hc):
    hc.write("days.csv", "day,y\n2024-01-01,9\n2024-01-02,11\n2024-01-03,8\n2024-01-04,12\n")
    days = ["2024-01-09", "2024-01-02"]
    options = NORMAL.replace("four", "days")
    result = hc(f"bound {options} --scope all --at -", stdin="\n".join(["day", *days]))
    assert [row["day"] for row in result.rows] == days
    assert_half_widths(result, z(0.05 / 2))


def test_a_weighted_sum_is_one_interval_under_all(hc):
    result = hc(f"bound {NORMAL} --scope all --at - --weights w", stdin="x,w\n1,0.5\n2,0.5\n")
    assert_half_widths(result, z(0.05))


def test_a_new_reading_adds_its_own_noise(hc):
    assert_half_widths(hc(f"bound {NORMAL} --grid 3 --reading"), z(0.05) * np.sqrt(1 + 4))
    # The constant is within 2.5 of both 8 and 12.
    linf = MEAN.replace("--epsilon 2", "--epsilon 2.5 --noise linf")
    assert_half_widths(hc(f"bound {linf} --grid 3 --reading"), 0.5 + 2.5)


@pytest.mark.parametrize(
    ("option", "scales"),
    [("", [0, 5]), ("--reading-scale other", [1, 2]), ("--reading-scale 7", [7, 7])],
)
def test_a_readings_scale_comes_from_a_column_or_a_number(hc, option, scales):
    hc.save("at.csv", other=[1, 2], s=[0, 5], x=[1, 2])
    options = NORMAL.replace("four.csv", "scaled.csv --sigma s")
    result = hc(f"bound {options} --at at.csv --reading {option}")
    assert_half_widths(result, z(0.05) * 2 * np.hypot(3 / 2, scales))


def test_a_covariance_gives_the_generalised_mean(hc):
    np.savetxt(hc.folder / "c.csv", np.eye(4) + 1, delimiter=",")
    result = hc(f"bound {NORMAL} --covariance c.csv --grid 2")
    assert_half_widths(result, z(0.05) * 2 * np.sqrt(1 + 1 / 4))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (f"{NORMAL} --confidence 95", "--confidence '95': must lie between 0 and 1"),
        (f"{NORMAL} --confidence 0", "must lie between 0 and 1"),
        (f"{NORMAL} --confidence 1", "must lie between 0 and 1"),
        (f"{MEAN} --confidence 0.9", "needs --noise normal"),
        (f"{MEAN} --noise linf --scope all", "needs --noise normal"),
        ("four.csv --tune --confidence 0.9", "needs --noise normal"),
        (f"{NORMAL} --scope some", "each, all, adaptive"),
        (f"{NORMAL} --scope adaptive", "takes no trend"),
        (f"{MEAN} --reading", "--noise normal or --noise linf"),
        (f"{NORMAL} --reading --derivative x", "--reading and --derivative"),
        (f"{NORMAL} --reading --reading-scale s", "a column needs --at"),
        (f"{NORMAL} --reading-scale 2", "needs --reading"),
        (f"{NORMAL} --reading --reading-scale -1", "must not be negative"),
        (NORMAL.replace("four.csv", "scaled.csv --sigma s") + " --reading", "--reading-scale"),
        (f"{NORMAL} --witness w.csv", "no witness"),
    ],
)
def test_a_bad_combination_names_its_cause_and_prints_no_result(hc, options, cause):
    result = hc(f"bound {options} --grid 3", code=2)
    assert cause in result.stderr
    assert result.stdout == ""
    assert hc.files() == ["four.csv", "scaled.csv"]


def test_a_bad_scale_is_traced_to_its_line(hc):
    hc.write("at.csv", "x,s\n1,1\n2,-1\n")
    result = hc(f"bound {NORMAL} --at at.csv --reading --reading-scale s", code=2)
    assert "at.csv, line 3" in result.stderr


@pytest.mark.parametrize("scope", ["each", "all", "adaptive"])
def test_refuted_assumptions_come_with_values_that_work(hc, scope):
    command = f"bound four.csv --kernel 'matern52(1)' --noise normal --scope {scope} --grid 3"
    given = {"delta": "5", "epsilon": "0.1"}
    message = hc(f"{command} --delta 5 --epsilon 0.1", code=3).stderr
    offers = re.findall(r"^  --(\w+) (\S+)$", message, re.MULTILINE)
    assert "refute" in message
    assert [option for option, _ in offers] == ["delta", "epsilon"]
    for offer in offers:
        hc(command + "".join(f" --{key} {value}" for key, value in (given | dict([offer])).items()))


def test_the_ridge_rule_keeps_the_confidence(hc, copper):
    command = (
        "bound copper.csv --kernel 'matern52(160)' --rho 0.01 --alpha 2 --noise normal --grid 3"
    )
    assert "99%" in hc(f"{command} --confidence 0.99").stderr


def test_a_plot_says_what_holds(hc):
    summary = hc(f"bound {NORMAL} --grid 30 --reading --plot band.svg").stderr
    picture = hc.read("band.svg")
    assert "95% interval for a new reading" in picture
    for text in (summary, picture):
        assert "each interval by itself holds a new reading, with 95% confidence" in text
    assert "guaranteed" not in picture


def bars(picture):
    """How many error bars a picture has, without the legend's."""
    return max(picture.count("h8h-4V") - 1, 0)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--grid 25", 0),
        ("--grid 25 --reading --reading-scale 2", 0),
        ("--grid 25 --scope all", 25),
        ("--grid 400 --scope all", 0),
        ("--at at.csv --reading --reading-scale s", 25),
    ],
)
def test_a_plot_fills_no_gap_that_its_guarantee_does_not_cover(hc, wave, options, expected):
    hc.save("at.csv", x=np.linspace(1, 4, 25), s=np.arange(25))
    hc(f"bound {wave} --noise normal {options} --plot band.svg")
    picture = hc.read("band.svg")
    assert bars(picture) == expected
    assert ("nothing is claimed between them" in picture) == ("--scope all" in options)


def test_an_export_is_the_half_width(hc, wave):
    command = f"export {wave} --noise normal --grid 2:2:1"
    result = hc(command)
    assert "half-width" in result.stdout.splitlines()[0]
    assert "half-width" in hc(f"{command} --end lower", code=2).stderr
    assert "lower end" in hc(f"{command} --scope adaptive --end lower").stdout.splitlines()[0]


def test_a_comparison_keeps_normal_noise_apart(hc):
    suite = "--problem box-trend --problem normal-trend --assist full --solver newton"
    result = hc(f"compare {suite} --by noise --report page.html --figures figures")
    assert [(row["noise"], float(row["solved"])) for row in result.rows] == [
        ("linf", 1),
        ("normal", 1),
    ]
    assert "normal noise: 1 problem" in hc.read("page.html")
    assert "sobolev(2), linear trend" in hc.read("page.html")
    assert (hc.folder / "figures" / "normal-convergence-2.svg").exists()
