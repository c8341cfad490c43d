import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

# The work would take minutes, so each test passes only if it is cut short.
SCRIPT = """
import sys
import numpy as np
from hypercircle import HypercircleRegressor
x = np.random.default_rng(0).random((9000, 6))
model = HypercircleRegressor("matern32(0.5)", 100, 1).fit(x[:300], x[:300, 0])
def endless(objective):
    while True:
        pass
for work in (
    lambda: model.with_assumptions().set_params(solver=endless).predict(x[-1:]),
    lambda: model.set_params(solver="socp").predict(np.broadcast_to(x[-1], (5_000_000, 6))),
    lambda: HypercircleRegressor("matern32(0.5)", 100, 1).fit(x, x[:, 0]),
):
    try:
        print("working", flush=True)
        work()
    except KeyboardInterrupt:
        print(len(model.predict(x[:2])), "still usable", flush=True)
sys.exit(7)
"""


def test_ctrl_c_stops_solvers_queries_and_factorisations():
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        deadline = threading.Timer(60, child.kill)
        deadline.start()
        try:
            for _ in range(3):
                assert child.stdout.readline() == "working\n"
                with pytest.raises(subprocess.TimeoutExpired):
                    child.wait(0.7)
                child.send_signal(signal.SIGINT)
                assert child.stdout.readline() == "2 still usable\n"
            assert child.wait() == 7
        finally:
            deadline.cancel()
            child.kill()


def test_other_threads_run_during_a_call(model):
    queries = np.random.default_rng(0).random((100_000, 2))
    previous = sys.getswitchinterval()
    # With no forced switches, start() can return before the call ends only if it frees the GIL.
    sys.setswitchinterval(100)
    try:
        results = []
        thread = threading.Thread(target=lambda: results.append(model.predict(queries)))
        thread.start()
        assert not results
        thread.join()
    finally:
        sys.setswitchinterval(previous)
    assert len(results[0]) == len(queries)
