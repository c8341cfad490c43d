"""Runs the built program, as a user would, in a folder of the test's own."""

import csv
import io
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HYPERCIRCLE_BUILD_DIR", ROOT / "build"))


@dataclass
class Result:
    stdout: str
    stderr: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.stdout)))

    def column(self, name):
        return np.array([float(row[name]) for row in self.rows])


class Program:
    root = ROOT
    build = BUILD

    def __init__(self, folder):
        self.folder = folder

    def command(self, words):
        return [str(BUILD / "bin" / "hypercircle"), *shlex.split(words)]

    def __call__(self, words, code=0, stdin="", **options):
        done = subprocess.run(
            self.command(words),
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=600,
            **options,
        )
        assert done.returncode == code, done.stderr
        return Result(done.stdout, done.stderr)

    def start(self, words, **options):
        return subprocess.Popen(self.command(words), cwd=self.folder, **options)

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def save(self, name, **columns):
        values = np.column_stack(list(columns.values()))
        np.savetxt(self.folder / name, values, "%.17g", ",", header=",".join(columns), comments="")

    def read(self, name):
        return (self.folder / name).read_text()

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def hc(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def wave(hc):
    """Writes wave.csv, twelve noisy samples of a sine, and returns options that fit it."""
    x = np.linspace(0.5, 5, 12)
    hc.save("wave.csv", x=x, y=np.sin(x) + 0.02 * np.cos(40 * x))
    return "wave.csv --kernel 'matern52(1.5)' --delta 4 --epsilon 0.1"


@pytest.fixture
def copper(hc):
    """Copies the demo's data, and returns the demo's options."""
    shutil.copy(ROOT / "examples" / "copper.csv", hc.folder)
    return "copper.csv --kernel '36*matern52(160)' --offset 14 --delta 10 --epsilon 1.3"
