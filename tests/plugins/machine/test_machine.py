"""The program on a machine that seems to have sixteen cores, under limits."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("HYPERCIRCLE_BUILD_DIR", ROOT / "build"))
BOUND = (
    "bound examples/copper.csv --kernel '36*matern52(160)' --offset 14 --delta 10 --epsilon 1.3 -q"
)


def run(words, before=":", preload="sixteen_cores"):
    environment = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    environment["LD_PRELOAD"] = str(BUILD / f"tests/plugins/preloaded/{preload}.so")
    return subprocess.run(
        ["bash", "-c", f'{before}; exec "$0" {words}', BUILD / "bin/hypercircle"],
        cwd=ROOT,
        env=environment,
        capture_output=True,
        text=True,
        timeout=60,
    )


def threads_started(words, before=":"):
    done = run(words, before)
    assert done.returncode == 0, done.stderr
    return done.stderr.count("[thread]")


@pytest.mark.parametrize("limit", ["-v 150000", "-d 100000"])
def test_no_room_for_a_buffer_is_an_error(limit):
    done = run(f"{BOUND} --grid 400", f"ulimit {limit}")
    assert done.returncode == 1
    assert "ulimit -v" in done.stderr


@pytest.mark.parametrize("limit", ["-v 300000", "-v 1000000", "-d 1000000"])
@pytest.mark.parametrize("threads", ["", "--threads 16"])
def test_little_room_means_fewer_threads(limit, threads):
    done = run(f"{BOUND} --grid 20000 {threads}", f"ulimit {limit}")
    assert done.returncode == 0, done.stderr
    assert done.stdout == run(f"{BOUND} --grid 20000").stdout


def test_listing_and_using_plugins_starts_no_threads():
    assert threads_started("solvers") == 0
    assert "ceres" in run("solvers", "ulimit -v 150000").stdout
    for solver in ("ceres", "nlopt"):
        assert threads_started(f"{BOUND} --grid 3 --threads 1 --solver {solver}") == 0


def test_omp_num_threads_sets_the_default():
    words = f"{BOUND} --grid 20000"
    assert threads_started(words, "export OMP_NUM_THREADS=1") == 0
    assert threads_started(words, "export OMP_NUM_THREADS=3,1") in (1, 2)
    assert threads_started(words, "export OMP_NUM_THREADS=many") > 0
    assert threads_started(f"{words} --threads 2", "export OMP_NUM_THREADS=1") == 1


@pytest.mark.parametrize("words", [f"{BOUND} --grid 3 --solver nlopt", "tune examples/copper.csv"])
def test_a_refusal_by_nlopt_is_an_error(words):
    done = run(words, preload="refusing_nlopt")
    assert done.returncode == 1
    assert "NLopt refused" in done.stderr
