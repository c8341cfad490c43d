"""Races the whole program, files included, against what a user could run in memory instead."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cvxpy
import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from workloads import LEVEL, Array, Noise, Workload, time_program

from hypercircle import kernel_matrix

Peer = Callable[[Workload, Array], float]

SHAPES: dict[str, tuple[str, int, int, int, Noise]] = {
    "small": ("matern52(0.3)", 200, 2, 100_000, "l2"),
    "dense": ("matern52(0.8)", 2_000, 5, 10_000, "l2"),
    "smooth": ("gaussian(0.3)", 5_000, 2, 10_000, "l2"),
    "million": ("gaussian(0.3)", 1_000_000, 2, 100_000, "l2"),
    "box-small": ("gaussian(0.25)", 100, 2, 10_000, "linf"),
    "box-large": ("matern52(0.5)", 1_000, 2, 10_000, "linf"),
}


def gaussian_process(work: Workload, _widths: Array) -> float:
    """Seconds for a fit with fixed hyperparameters, and a deviation at each query."""
    family, scale = work.kernel.rstrip(")").split("(")
    kernel = (
        kernels.Matern(float(scale), nu=2.5) if family == "matern52" else kernels.RBF(float(scale))
    )

    def seconds(block: int) -> float:
        start = time.perf_counter()
        process = GaussianProcessRegressor(kernel, alpha=LEVEL**2 / 3, optimizer=None)
        process.fit(work.x, work.y)
        for first in range(0, work.count, block):
            process.predict(work.queries[first : first + block], return_std=True)
        return time.perf_counter() - start

    # With few samples, it is faster on blocks of queries that stay in the cache.
    blocks = [work.count, 2_000] if work.samples < 1_000 else [work.count]
    return min(map(seconds, blocks))


def cone_solver(work: Workload, widths: Array) -> float:
    """Seconds for every query, from ECOS on the first ten. It must find the same widths."""
    values, vectors = np.linalg.eigh(kernel_matrix(work.kernel, work.x, work.x))
    kept = values > 1e-14 * values.max()
    roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
    function, query = cvxpy.Variable(len(roots) + 1), cvxpy.Parameter(len(roots) + 1)
    misfit = cvxpy.norm_inf((vectors * roots) @ function[1:] - work.y)
    limits = [cvxpy.norm2(function) <= work.delta, misfit <= work.epsilon]
    program = cvxpy.Problem(cvxpy.Maximize(query @ function), limits)
    seconds = 0.0
    for k, width in zip(
        kernel_matrix(work.kernel, work.queries[:10], work.x), widths, strict=False
    ):
        inside = k @ vectors / roots
        found = 0.0
        for sign in (1, -1):
            query.value = sign * np.append(np.sqrt(abs(1 - inside @ inside)), inside)
            found += program.solve(solver="ECOS")
            seconds += program.solver_stats.solve_time
        if abs(found - width) > 1e-3 * width:
            raise RuntimeError(f"ECOS finds a width of {found}, not {width}")
    return seconds * work.count / 10


def race(name: str, seed: int, rounds: int) -> str:
    work = Workload(*SHAPES[name], seed=seed)
    theirs = Workload(*SHAPES["smooth"], seed=seed) if name == "million" else work
    peer: Peer = cone_solver if name == "box-small" else gaussian_process
    ours = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        words = [
            "bound",
            "data.csv",
            "--at",
            "queries.csv",
            "--output",
            "out.csv",
            *work.save(folder),
        ]
        time.sleep(0.3)  # lets the last peer's BLAS threads stop spinning
        for _ in range(rounds):
            ours.append(time_program(words, folder))
            out = np.genfromtxt(folder / "out.csv", delimiter=",", names=True, dtype=None)
            holds = (out["lower"] <= work.truth) & (work.truth <= out["upper"])
            if not np.all(holds & (out["status"] == "ok")):
                raise RuntimeError(f"{name}: an interval is loose, or misses the function")
    # Each side's rounds follow one another, since a virtual machine's idle memory is slow.
    others = [peer(theirs, out["upper"] - out["lower"]) for _ in range(rounds)]
    ratio = min(others) / min(ours)
    label = "ECOS" if peer is cone_solver else "scikit-learn"
    label += "" if theirs is work else f" on {theirs.samples:,} samples"
    cells = [
        name,
        f"`{work.kernel}`, {work.noise}",
        f"{work.samples:,} × {work.inputs}",
        f"{work.count:,}",
    ]
    cells += [
        f"{min(ours):.3g} s",
        f"{label}, {min(others):.3g} s",
        f"{ratio:,.{0 if ratio >= 10 else 2}f}×",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(SHAPES), help=", ".join(SHAPES))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print("| workload | problem | samples × inputs | queries | hypercircle | peer | speed-up |")
    print("|---|---|---|---|---|---|---|")
    for name in arguments.workloads:
        print(race(name, arguments.seed, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
