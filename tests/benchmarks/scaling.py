"""How the program's time grows with its work, and what its slower paths cost."""

import os
import tempfile
from pathlib import Path

import numpy as np
from workloads import Workload, time_program

ROUNDS = 5
SMALL = ("matern52(0.3)", 200, 2)
SMOOTH = "gaussian(0.3)"


def seconds(work: Workload, *words: str, rounds: int = ROUNDS) -> float:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        call = ["bound", "data.csv", "--at", "queries.csv", *work.save(folder), *words]
        return min(time_program([*call, "-o", f"{i}.csv"], folder) for i in range(rounds))


def show(change: str, before: float, after: float) -> None:
    print(f"| {change} | {before:.3g} s | {after:.3g} s | {after / before:.2f} |", flush=True)


def main() -> None:
    print("| change | before | after | ratio |\n|---|---|---|---|")
    small = Workload(*SMALL, 100_000)
    usual = seconds(small)
    show("100,000 queries to a million", usual, seconds(Workload(*SMALL, 1_000_000)))
    show(
        "100,000 samples to a million",
        *(seconds(Workload(SMOOTH, n, 2, 10_000), rounds=3) for n in (100_000, 1_000_000)),
    )
    for name, work in [("l2", small), ("linf", Workload(*SMALL, 10_000, "linf"))]:
        elsewhere = seconds(work)
        show(f"two threads to one, {name}", elsewhere, seconds(work, "--threads", "1"))
        queries, work.queries = work.queries, np.resize(work.x, work.queries.shape)
        show(f"queries moved onto the samples, {name}", elsewhere, seconds(work))
        work.queries = queries
    noisy = seconds(Workload(SMOOTH, 5_000, 2, 10_000))
    for level in ("1e-4", "1e-7"):
        quiet = seconds(Workload(SMOOTH, 5_000, 2, 10_000, level=float(level)))
        show(f"noise of 1e-2 to {level} on 5,000 samples, which needs double-double", noisy, quiet)
    os.environ |= {"HYPERCIRCLE_VECTORS": "avx2", "OPENBLAS_CORETYPE": "Haswell"}
    show("the widest vectors to AVX2", usual, seconds(small))


if __name__ == "__main__":
    main()
