"""Whatever stops a run, no partial file replaces a good one."""

import os
import pty
import resource
import signal
import subprocess
import time

import pytest

ENDLESS = "--grid 0:6:1e8"


@pytest.fixture
def earlier(hc, wave):
    """Options that name earlier outputs, which must be all that is there afterwards."""
    names = ["out.csv", "plot.svg", "witness.csv"]
    for name in names:
        hc.write(name, "good")
    yield "--output out.csv --plot plot.svg --witness witness.csv"
    assert hc.files() == sorted([*names, "wave.csv"])
    assert [hc.read(name) for name in names] == ["good"] * 3


def test_a_late_bad_query_leaves_the_outputs(hc, wave, earlier):
    hc(f"bound {wave} --at - {earlier}", code=2, stdin="x\n" + "1\n" * 33_000 + "oops\n")


def test_infeasible_assumptions_leave_the_outputs(hc, earlier):
    hc(f"bound wave.csv --kernel linear --delta 1 --epsilon 0.1 --grid 9 {earlier}", code=3)


def test_a_full_disk_leaves_the_outputs(hc, wave, earlier):
    # The results fit within this size, and the witnesses do not.
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    result = hc(f"bound {wave} --grid 200 {earlier}", code=1, preexec_fn=limit)
    assert "cannot write witness.csv" in result.stderr


def test_a_full_standard_output_is_a_failure(hc, wave):
    with open("/dev/full", "w") as full:
        process = hc.start(f"bound {wave} --grid 3", stdout=full, stderr=subprocess.PIPE)
    assert b"cannot write standard output: No space left" in process.communicate()[1]
    assert process.returncode == 1


def test_a_missing_folder_is_reported_before_the_work(hc, wave):
    assert "cannot write no/out.csv" in hc(f"bound {wave} {ENDLESS} -o no/out.csv", code=1).stderr


@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_leaves_the_outputs(hc, wave, earlier, cause):
    def listen():
        signal.signal(cause, signal.SIG_DFL)

    with hc.start(f"bound {wave} {ENDLESS} {earlier}", preexec_fn=listen) as process:
        while not any(path.stat().st_size for path in hc.folder.glob(".hypercircle-*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(cause)
    assert process.returncode == -cause


def test_a_closed_pipe_ends_the_run_quietly(hc, wave, earlier):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with hc.start(f"bound {wave} {ENDLESS} --plot plot.svg", **pipes) as process:
        assert process.stdout.readline() == b"x,lower,midpoint,upper,gap,status\n"
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


def test_output_to_a_redirected_dev_stdout_appends(hc, wave):
    hc.write("log", "before\n")
    with open(hc.folder / "log", "a") as log:
        assert hc.start(f"bound {wave} --grid 1 -q -o /dev/stdout", stdout=log).wait() == 0
    assert hc.read("log").startswith("before\nx,lower")


def test_an_endless_line_is_refused_at_the_limit(hc):
    with subprocess.Popen("yes 1 | tr -d '\n'", shell=True, stdout=subprocess.PIPE) as endless:
        process = hc.start("bound - --tune --grid 3", stdin=endless.stdout, stderr=subprocess.PIPE)
        assert b"line 1: the line is longer than the limit" in process.communicate()[1]


def test_ten_times_the_queries_take_no_more_memory(hc, wave):
    def peak_after(rows, process):
        for _ in range(rows):
            process.stdout.readline()
        with open(f"/proc/{process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))

    # The address sanitizer would otherwise hold on to freed memory.
    env = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0"}
    with hc.start(f"bound {wave} {ENDLESS} --plot p.svg", stdout=subprocess.PIPE, env=env) as run:
        early, late = peak_after(100_000, run), peak_after(900_000, run)
    assert late <= early + 4096  # KiB; keeping the results would add 35,000


def watch_terminal(hc, words, stream, until):
    master, slave = pty.openpty()
    with hc.start(words, **{stream: slave}) as process:
        os.close(slave)
        shown = b""
        while until not in shown:
            shown += os.read(master, 4096)
        process.terminate()
    os.close(master)
    return shown


def test_a_terminal_gets_a_table(hc, wave):
    shown = watch_terminal(hc, f"bound {wave} --grid 3 -q", "stdout", until=b"ok")
    assert shown.split()[:3] == [b"x", b"lower", b"midpoint"]


def test_a_terminal_gets_a_progress_bar_for_long_work(hc, wave):
    shown = watch_terminal(hc, f"bound {wave} {ENDLESS} -o /dev/null", "stderr", until=b"s left")
    assert shown.startswith(b"\r[")
