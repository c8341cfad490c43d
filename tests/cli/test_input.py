"""Files and options as people give them: the clean result, or a message that names the cause."""

import json
import re
from xml.etree import ElementTree

import pytest

FIT = "--kernel 'gaussian(1)' --delta 9 --epsilon 0.1"
CLEAN = "a,b,y\n0,1.5,1\n1,0.5,2\n2,2.5,1.5\n"
QUERIES = "a,b\n0.5,1\n1.5,2\n"


def answers(result):
    return [line.split(",")[-5:] for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    ("data", "queries", "options"),
    [
        ("\ufeffa;b;y\r\n0;1,5;1\r\n1;0,5;2\r\n2;2,5;1,5\r\n", QUERIES, ""),
        (",a,b,y,note\n0,0,1.5,1,good\n1,1,0.5,2,\n2,2,2.5,1.5,run 3\n", QUERIES, ""),
        ("y,b,unused,a\n1,1.5,7,0\n2,0.5,NaN,1\n1.5,2.5,,2\n", QUERIES, "--x A,b --y Y"),
        ("y,a,b\n1,0,1.5\n2,1,0.5\n1.5,2,2.5\n", QUERIES, "--y 1"),
        (CLEAN.replace("a,b", '"a, m",b'), QUERIES.replace("a,b", '"a, m",b'), "--x 'a, m' --x b"),
        (CLEAN[6:], QUERIES, ""),
        (CLEAN, QUERIES[4:], ""),
        (CLEAN, "# new points, from the lab\n" + QUERIES[4:], ""),
        (CLEAN, "# b,a\n1,0.5\n2,1.5\n", ""),
        (CLEAN, "id\tB\tA\tother\nfirst\t1\t0.5\t7\nsecond\t2\t1.5\t8\n", ""),
    ],
)
def test_other_ways_of_saving_give_the_clean_result(hc, data, queries, options):
    for name, text in {"clean": CLEAN, "points": QUERIES, "d.csv": data, "q.csv": queries}.items():
        hc.write(name, text)
    expected = answers(hc(f"bound clean {FIT} --at points"))
    assert answers(hc(f"bound d.csv {FIT} --at q.csv {options}")) == expected


def test_either_file_may_be_standard_input(hc):
    hc.write("d.csv", CLEAN)
    hc.write("q.csv", QUERIES)
    expected = hc(f"bound d.csv {FIT} --at q.csv").stdout
    assert hc(f"bound - {FIT} --at q.csv", stdin=CLEAN).stdout == expected
    assert hc(f"bound d.csv {FIT} --at - --output -", stdin=QUERIES).stdout == expected


def test_dates_count_in_days_and_are_written_as_dates(hc):
    hc.write("dates.csv", "t,y\n2024-02-28,1\n2024-02-29T13:00+01:00,2\n2024-03-02,1\n")
    hc.write("days.csv", "t,y\n0,1\n1.5,2\n3,1\n")
    dated = hc(f"bound dates.csv {FIT} --derivative t --grid 2024-02-28T12:00:2024-03-01:2")
    counted = hc(f"bound days.csv {FIT} --derivative t --grid 0.5:2:2")
    assert [row["t"] for row in dated.rows] == ["2024-02-28T12:00:00Z", "2024-03-01T00:00:00Z"]
    assert dated.column("upper") == pytest.approx(counted.column("upper"))
    assert "its unit is the day" in dated.stderr
    assert "must hold ISO dates" in hc(f"bound dates.csv {FIT} --at days.csv", code=2).stderr


def test_column_names_stay_text_in_every_output(hc):
    name = '=1+<b>&"é\x1b'
    hc.write("d.csv", '"=1+<b>&""é\x1b",y\n0,1\n1,2\n')
    job = f"bound d.csv {FIT} --grid 3"
    assert next(iter(hc(f"{job} --plot p.svg").rows[0])) == "'" + name
    assert name in json.loads(hc(f"{job} --format json").stdout)[0]
    assert any(name[:-1] in text for text in ElementTree.fromstring(hc.read("p.svg")).itertext())
    shown = hc(f"{job} --format table")
    assert "\x1b" not in shown.stdout + shown.stderr


def test_names_pass_through_as_bytes_and_never_hide_a_result(hc):
    hc.write("d.csv", b"\xb5m,lower,y\n0,0,1\n")
    header = hc(f"bound d.csv {FIT} --grid 1").stdout.encode(errors="surrogateescape")
    assert header.startswith(b"\xb5m,lower_input,lower,")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("x,y\n1,2\n2,abc\n", "", "d.csv, line 3, column 2 (y): 'abc' is not a number"),
        ("x,y\n1,abc\n", "", "d.csv, line 2, column 2 (y): 'abc' is not a number"),
        ("x,y\n1,2\nnan,3\n", "", "d.csv, line 3, column 1 (x): 'nan' is not a finite number"),
        ("x,y\n1,2\n3\n", "", "d.csv, line 3: '3' has 1 field, but the header has 2"),
        ("", "", "d.csv is empty"),
        ("x\n1\n", "", "d.csv needs a column for an input and one for the response"),
        ("x,y\n1,2\n".encode("utf-16"), "", "d.csv is UTF-16"),
        ("x,x,y\n1,2,3\n", "", "d.csv: two columns are named 'x'"),
        ("y,t\n1,2024-01-01\n", "", "column 't' holds dates, which can only be an input"),
        ("x,y\n1,2\n", "--y z", "--y 'z': d.csv has no column 'z'. Its columns are 'x', 'y'"),
        ("x,y\n1,2\n", "--x y --y y", "--x 'y': column 'y' is already in use"),
        ("x,y,s\n1,2,1\n\n2,2,-1\n", "--sigma s", "d.csv, line 4: "),
        ("x,y\n1,2\n# note\n-1,2\n", "--log x", "d.csv, line 4: "),
    ],
)
def test_bad_samples_are_refused(hc, data, options, message):
    hc.write("d.csv", data)
    assert message in hc(f"bound d.csv {FIT} --grid 3 {options}", code=2).stderr


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("a,c\n1,2\n", "--at f.csv", "f.csv has no column 'b', which is an input"),
        ("# b,c\n1,2\n", "--at f.csv", "f.csv has no column 'a', which is an input"),
        ("1,2,3\n", "--at f.csv", "f.csv has 3 columns of values, but the inputs are 'a', 'b'"),
        ("a,b\n", "--at f.csv", "f.csv has a header but no rows"),
        ("a,b\n1,2\n1,inf\n", "--at f.csv", "f.csv, line 3, column 2 (b): 'inf'"),
        (QUERIES, "--at f.csv --weights w", "--weights 'w': f.csv has no column 'w'"),
        (QUERIES, "--at f.csv --weights a", "--weights 'a': that column is an input"),
        ("", "--at absent.csv", "cannot read absent.csv: No such file"),
        ("1,0\n0,1\n", "--grid 2 --covariance f.csv", "--covariance 'f.csv': needs 3 rows of 3"),
        ("1,2,0\n2,1,0\n0,0,1\n", "--grid 2 --covariance f.csv", "positive definite"),
        ("", "", "--at FILE, --grid LO:HI:N"),
        ("", "--grid 0:1:5", "--grid '0:1:5': give one range LO:HI:N for each input"),
        ("", "--grid 0:1:5,0:x:5", "the range of 'b' is LO:HI:N"),
        ("", "--grid 0:1:0,0:1:5", "N is a whole number from 1"),
        ("", "--grid 0:1:1e5,0:1:1e5", "more than the limit of 100000000 points"),
        ("", "--grid 2 --at f.csv", "--at and --grid cannot be used together"),
        ("", "--grid 2 --derivative y", "--derivative 'y': is not an input"),
        ("", "--grid 2 --solver nwton", "newton"),
        ("", "--grid 2 --solver spectral --noise linf", "'spectral' does not take linf"),
        ("", "--grid 2 --plugin absent.so", "absent.so"),
        ("", "--grid 2 --option nothing=1", "--option 'nothing=1'"),
        ("", "--grid 2 --noise l1", "--noise 'l1': must be one of l2, linf"),
        ("", "--grid 2 --tolerance 0", "--tolerance '0': must be positive"),
        ("", "--grid 2 --threads 1.5", "--threads '1.5': must be a whole number"),
        ("", "--grid 2 --max-memory 4", "--max-memory '4': must be a size"),
        ("", "--grid 2 --rho 1 --alpha 2", "--rho and --delta cannot be used together"),
        ("", "--grid 2 --delta 3", "--delta is given twice"),
        ("", "--grid 2 --epsilom 3", "'--epsilom'"),
        ("", "--%canonical_option%", "unknown option '--%canonical_option%'"),
        ("", "--grid", "'--grid' needs a value"),
        ("", "--grid 2 --quiet=1", "'--quiet' takes no value"),
        ("", "--grid 2 extra", "unexpected argument 'extra'"),
        ("", "--grid 2 --plot p.png", "--plot 'p.png': pictures are SVG"),
        ("", "--grid 2 --output ./d.csv", "--output './d.csv': that would replace an input"),
        ("", "--grid 2 --output o --witness ./o", "another output goes there too"),
    ],
)
def test_bad_queries_and_options_are_refused(hc, file, options, message):
    hc.write("d.csv", CLEAN)
    hc.write("f.csv", file)
    result = hc(f"bound d.csv {FIT} {options}", code=2)
    assert message in result.stderr
    assert (result.stdout, hc.files(), hc.read("d.csv")) == ("", ["d.csv", "f.csv"], CLEAN)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--kernel linear --delta -1 --epsilon 1", "--delta '-1': must not be negative"),
        ("--kernel linear --delta 1 --epsilon nan", "--epsilon 'nan': must be a finite number"),
        ("--kernel linear --delta 1", "--epsilon is missing"),
        ("--kernel linear --rho 1", "--rho and --alpha must be given together"),
        ("--delta 1 --epsilon 1", "--kernel is missing"),
        ("--kernel 'gausian(1)' --delta 1 --epsilon 1", "--kernel 'gausian\\(1\\)': .*matern52"),
        (f"--kernel '{'(' * 5000}linear{')' * 5000}' --delta 1 --epsilon 1", "--kernel .*deep"),
        ("--kernel rational --delta 9 --epsilon 1", "d.csv, line 3: .*rational"),
        ("--kernel 'matern12(1)' --delta 9 --epsilon 1 --derivative x", "matern12"),
    ],
    ids=lambda text: text[:50],
)
def test_bad_kernels_and_assumptions_are_refused(hc, options, message):
    hc.write("d.csv", "x,y\n0.5,1\n1.5,2\n")
    assert re.search(message, hc(f"bound d.csv --grid 3 {options}", code=2).stderr)


def test_a_query_outside_the_domain_is_traced_to_its_line_in_a_long_file(hc):
    hc.write("d.csv", "x,y\n0.5,1\n")
    hc.write("q.csv", "x\n\n" + "0.25\n" * 40_000 + "2\n")
    job = "bound d.csv --kernel rational --delta 9 --epsilon 1 --at q.csv -o out.csv"
    assert "q.csv, line 40003: " in hc(job, code=2).stderr


def test_a_wrong_command_lists_the_real_ones(hc):
    assert "bound, ridge" in hc("bonud", code=2).stderr
    assert "bound needs DATA" in hc("bound", code=2).stderr
    assert "Commands:" in hc("", code=2).stderr


@pytest.mark.parametrize("noise", ["l2", "linf"])
def test_the_values_suggested_for_infeasible_assumptions_work_when_pasted(hc, wave, noise):
    job = f"bound wave.csv --kernel 'matern52(1.5)' --noise {noise} --grid 5"
    message = hc(f"{job} --delta 0.5 --epsilon 0.05", code=3).stderr
    delta, epsilon = (float(re.search(f"--{key} (.*)", message)[1]) for key in ("delta", "epsilon"))
    hc(f"{job} --delta {delta} --epsilon 0.05")
    hc(f"{job} --delta 0.5 --epsilon {epsilon}")
    hc(f"{job} --delta {0.98 * delta} --epsilon 0.05", code=3)
    hc(f"{job} --delta 0.5 --epsilon {0.98 * epsilon}", code=3)


def test_repeated_inputs_that_disagree_need_epsilon_and_no_delta_helps(hc):
    hc.write("d.csv", "x,y\n1,0.9\n1,1.1\n")
    job = "bound d.csv --kernel 'gaussian(1)' --delta 5 --grid 1:1:1"
    message = hc(f"{job} --epsilon 0.1414", code=3).stderr
    assert "--delta" not in message
    epsilon = float(re.search("--epsilon (.*)", message)[1])
    assert 0.02**0.5 <= epsilon <= 0.143
    assert hc(f"{job} --epsilon {epsilon}").column("midpoint") == pytest.approx([1])


def test_a_plot_of_three_varying_inputs_is_refused_before_any_row_is_printed(hc):
    hc.write("d.csv", "a,b,c,y\n0,0,0,1\n1,1,1,2\n")
    result = hc(f"bound d.csv {FIT} --grid 2 --plot p.svg", code=2)
    assert "one or two inputs" in result.stderr
    assert (result.stdout, hc.files()) == ("", ["d.csv"])
