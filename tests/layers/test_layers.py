"""The build refuses an include that crosses the layers the wrong way."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = json.loads(
    (Path(os.environ["HYPERCIRCLE_BUILD_DIR"]) / "compile_commands.json").read_text()
)


def a_header_of(folder):
    return str(min((ROOT / folder).glob("*.h")).relative_to(ROOT))


def include(header, folder, tmp_path):
    """Preprocesses one include with the flags of a source file in the folder."""
    entry = next(one for one in COMMANDS if Path(one["file"]).is_relative_to(ROOT / folder))
    probe = tmp_path / "probe.cc"
    probe.write_text(f'#include "{header}"\n')
    command = f"{entry['command'].rsplit(' -o ', 1)[0]} -M '{probe}'"
    return subprocess.run(
        command, shell=True, cwd=entry["directory"], capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("header", "allowed", "forbidden"),
    [
        ("core/linalg/dense.h", "core/linalg", "core/support"),
        ("core/linalg/dense.h", "solvers", "apps/tune"),
        ("core/support/parallel.h", "core/linalg", "apps/cli"),
        ("core/support/parallel.h", "solvers", "plugins/host"),
        (a_header_of("core/problem"), "core/problem", "solvers"),
        ("hypercircle/solvers.h", "plugins/host", "core/problem"),
        ("hypercircle/hypercircle.h", "apps/cli", "apps/compare"),
        ("plugins/host/search.h", "plugins/host", "apps/compare"),
        ("plugins/host/search.h", "plugins/host", "plugins/nlopt"),
        ("apps/plot/chart.h", "apps/compare", "apps/table"),
        ("apps/compare/trial.h", "apps/compare", "apps/cli"),
    ],
)
def test_only_a_layers_users_can_include_it(header, allowed, forbidden, tmp_path):
    accepted = include(header, allowed, tmp_path)
    assert accepted.returncode == 0, accepted.stderr
    refused = include(header, forbidden, tmp_path)
    assert refused.returncode != 0
    assert re.search(f"{header}(: No such file|' file not found)", refused.stderr)


def test_no_include_climbs_out_of_its_folder():
    sources = [
        file
        for folder in ("core", "solvers", "plugins", "apps")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".h", ".c", ".cc")
    ]
    assert sources
    assert [file for file in sources if re.search(r"#include.*\.\./", file.read_text())] == []


def test_a_cycle_is_refused(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(cycle LANGUAGES NONE)
        include("{ROOT}/cmake/Layers.cmake")
        hypercircle_layer(hen FOLDER hen USES egg)
        hypercircle_layer(egg FOLDER egg USES hen)
    """)
    done = subprocess.run(
        ["cmake", "-S", tmp_path, "-B", tmp_path / "build"], capture_output=True, text=True
    )
    assert done.returncode != 0
    assert "hen needs egg, which is not declared before it" in done.stderr
