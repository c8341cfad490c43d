"""compare, experiment and solvers --check, with plugins that behave and some that do not."""

import csv
import io
import json
import os
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

import pytest


@pytest.fixture
def plugin(hc):
    return lambda name: f"--plugin '{hc.build}/tests/plugins/built/{name}.so'"


def by_solver(result):
    return {row["solver"]: row for row in result.rows}


def test_every_solver_that_accepts_the_problem_gets_a_row(hc, wave):
    result = hc(f"compare {wave} --grid 7 --raw raw.json")
    assert list(by_solver(result)) == ["spectral", "newton", "socp", "ceres", "nlopt"]
    assert all(result.column("solved") == 1)
    assert all(result.column("midpoint_error") < 1e-6)
    assert all(result.column("seconds") > 0)
    assert float(by_solver(result)["ceres"]["evaluations"]) > 0
    raw = json.loads(hc.read("raw.json"))
    assert len(raw) == 5 * 3 * 7
    ours = [row["upper"] for row in raw if (row["solver"], row["tolerance"]) == ("socp", 1e-6)]
    assert ours == list(hc(f"bound {wave} --grid 7 --solver socp").column("upper"))


def test_the_basis_and_the_noise_decide_who_enters(hc, wave):
    assert "spectral" not in by_solver(hc(f"compare {wave} --grid 3 --basis sample"))
    assert "active-set" in by_solver(hc(f"compare {wave} --grid 3 --noise linf"))


def test_a_solver_may_enter_with_several_sets_of_options(hc, wave):
    solvers = "--solver ceres:max_iterations=1,ceres --solver spectral --option memory=5"
    rows = by_solver(hc(f"compare {wave} --grid 7 {solvers}"))
    assert list(rows) == ["ceres:max_iterations=1", "ceres", "spectral"]
    assert rows["ceres:max_iterations=1"]["midpoint_error"] != rows["ceres"]["midpoint_error"]


def test_faulty_solvers_are_rows_and_spoil_no_file(hc, wave, plugin):
    hc(f"compare {wave} --grid 3 {plugin('behaviour')} --timeout 2 -o out.csv --report r.html")
    text = (hc.folder / "out.csv").read_text(errors="replace")
    rows = {row["solver"]: row for row in csv.DictReader(io.StringIO(text))}
    assert "crashed" in rows["crashing"]["failure"]
    assert "timed out" in rows["hanging"]["failure"]
    assert (rows["liar"]["claimed"], rows["liar"]["solved"]) == ("1", "0")
    assert rows["ceres"]["solved"] == "1"
    assert hc.files() == ["out.csv", "r.html", "wave.csv"]

    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(hc.read("r.html"))
    assert "svg" in tags
    assert not tags & {"script", "img", "link", "a"}


def test_what_a_solver_prints_stays_out_of_the_results(hc, wave, plugin):
    result = hc(f"compare {wave} --grid 1:1:1 {plugin('behaviour')} --solver chatty --format json")
    assert [row["solver"] for row in json.loads(result.stdout)] == ["chatty"]
    assert "chatter" in result.stderr


def test_the_suite_has_every_kind_of_noise(hc):
    rows = hc("compare --solver newton --assist full --samples 20 --by noise").rows
    assert [(row["noise"], row["solved"]) for row in rows] == [
        ("l2", "1"),
        ("linf", "1"),
        ("normal", "1"),
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("compare --delta 1", "needs DATA"),
        ("compare --solver cerse", "nlopt"),
        ("compare --solver ceres:bfgs", "KEY=VALUE"),
        ("compare --solver ceres:method=cg", "lbfgs, bfgs"),
        ("compare --option speed=1", "memory (ceres)"),
        ("compare --noise linf --solver spectral", "does not accept"),
        ("compare {wave} --grid 100001", "100000"),
        ("compare {wave} --grid 90000000", "100000"),
        ("compare {wave} --grid 3 --seed 1", "without DATA"),
        ("compare --samples many", "--samples"),
        ("compare --repeats 0", "--repeats"),
        ("compare --solver ceres:assist=both", "full or none"),
        ("compare --solver spectral --assist none", "assist=none"),
        ("bound {wave} --grid 3 --solver spectral --assist none", "assist=none"),
        ("bound {wave} --grid 3 --basis spectral --assist none", "no spectral basis"),
        ("bound {wave} --grid 3 --solver ceres:assist=none --assist full", "says otherwise"),
        ("experiment cubic", "gaussian, rational and primer"),
        ("solvers --check cerse", "ceres"),
        ("solvers --plugin absent.so", "No such file"),
    ],
)
def test_a_bad_call_names_its_cause(hc, wave, words, cause):
    assert cause in hc(words.format(wave=wave), code=2).stderr


def test_check_passes_a_good_solver_and_fails_a_liar(hc, plugin):
    good = hc(f"solvers {plugin('conjugate')} --check conjugate")
    assert {row["result"] for row in good.rows} == {"ok"}
    bad = hc(f"solvers {plugin('behaviour')} --check liar", code=1)
    assert "claimed convergence" in bad.stdout


def test_a_plugin_that_throws_fails_the_command_and_keeps_the_old_file(hc, wave, plugin):
    hc.write("out.csv", "old")
    result = hc(f"bound {wave} --grid 3 {plugin('throwing')} --solver throwing -o out.csv", code=1)
    assert "out of ideas" in result.stderr
    assert hc.read("out.csv") == "old"


def test_a_broken_file_on_the_path_is_a_warning(hc):
    path = f"{hc.build}/tests/plugins/built/wrong_version.so"
    result = hc("solvers", env={**os.environ, "HYPERCIRCLE_PLUGIN_PATH": path})
    assert "version 99" in result.stderr
    assert "ceres" in result.stdout


@pytest.mark.parametrize(("name", "rows"), [("gaussian", 8), ("rational", 8), ("primer", 7)])
def test_an_experiment_gives_a_table_and_a_picture(hc, name, rows):
    assert len(hc(f"experiment {name} --plot p.svg").rows) == rows
    assert ET.parse(hc.folder / "p.svg").getroot().tag.endswith("svg")


def test_the_suite_enters_general_solvers_both_ways_and_says_what_that_means(hc):
    words = "compare --problem rough --solver spectral,newton,socp:assist=none --repeats 2"
    rows = by_solver(hc(words))
    assert list(rows) == ["spectral", "newton", "newton:assist=none", "socp:assist=none"]
    for row in rows.values():
        parts = float(row["solver_seconds"]), float(row["core_seconds"])
        assert min(parts) > 0
        assert sum(parts) == pytest.approx(float(row["seconds"]))
        assert (float(row["spread"]) > 0, row["slowest_problem"]) == (True, "rough")
    assert "The assistant" in hc(f"{words} --format table").stdout
    unassisted = by_solver(hc("compare --problem rough --assist none --repeats 1"))
    assert list(unassisted) == [f"{s}:assist=none" for s in ("newton", "socp", "ceres", "nlopt")]


def test_unassisted_intervals_hold_the_exact_ones_under_either_spelling(hc, wave):
    exact = hc(f"bound {wave} --grid 5 --tolerance 1e-9")
    plain = hc(f"bound {wave} --grid 5 --solver ceres --assist none")
    assert hc(f"bound {wave} --grid 5 --solver ceres:assist=none").stdout == plain.stdout
    assert hc(f"bound {wave} --grid 5 --solver ceres").stdout != plain.stdout
    for found in (plain, hc(f"bound {wave} --grid 5 --assist none")):
        assert all(found.column("upper") >= exact.column("upper") - exact.column("gap"))
        assert all(found.column("lower") <= exact.column("lower") + exact.column("gap"))


def test_a_paper_gets_traces_sizes_figures_and_the_machine(hc):
    suite = "--problem box-rough --samples 8 --samples 12 --seed 3"
    files = "--trace trace.json --raw raw.json --figures figures --format json"
    (score,) = json.loads(hc(f"compare {suite} --solver socp --assist full {files}").stdout)
    assert score["processor"]
    assert hc("--version").stdout.split()[-1] in score["hypercircle"]
    raw = json.loads(hc.read("raw.json"))
    assert {(row["noise"], row["samples"]) for row in raw} == {("linf", 8), ("linf", 12)}
    trace = json.loads(hc.read("trace.json"))
    last = {(row["samples"], row["end"]): row["gap"] / row["width"] for row in trace}
    assert len(last) == 4
    assert max(last.values()) <= 1e-6
    figures = list((hc.folder / "figures").iterdir())
    assert figures
    assert all(ET.parse(file).getroot().tag.endswith("svg") for file in figures)
    hc(f"compare {suite} --export suite")
    assert hc.read("suite/problems.csv").count("\n") == 3


def test_help_gives_the_true_default_of_threads(hc):
    assert "N threads (default: 1)" in hc("compare --help").stdout
    assert "N threads (default: the cores allowed)" in hc("bound --help").stdout


def test_check_runs_unassisted(hc, plugin):
    result = hc(f"solvers {plugin('one_step')} --check one-step --assist none", code=1)
    outcomes = {row["check"]: row["result"] for row in result.rows}
    assert outcomes["l2: solves a well-conditioned problem"] == "FAILED"
