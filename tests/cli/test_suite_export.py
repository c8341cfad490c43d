"""An exported problem is the one that the comparison runs."""

import csv
import io
import os
import subprocess

import pytest


@pytest.mark.parametrize("problem", ["seasonal", "box-volume", "trend", "normal-trend"])
def test_the_exported_script_gives_the_comparisons_intervals(hc, problem):
    suite = f"compare --problem {problem} --seed 3"
    hc(f"{suite} --export 'my suite'")
    hc(f"{suite} --solver auto --raw raw.csv")
    raw = csv.DictReader(io.StringIO(hc.read("raw.csv")))
    compared = [row for row in raw if float(row["tolerance"]) == 1e-9]
    script = hc.folder / "my suite" / problem / "bound.sh"
    path = f"{hc.build / 'bin'}{os.pathsep}{os.environ['PATH']}"
    output = subprocess.check_output(
        ["sh", script, "--tolerance", "1e-9"], env=os.environ | {"PATH": path}, text=True
    )
    again = list(csv.DictReader(io.StringIO(output)))
    assert len(again) >= 8
    for end in ("lower", "upper"):
        expected = [float(row[end]) for row in compared]
        assert [float(row[end]) for row in again] == pytest.approx(expected, abs=1e-8)
