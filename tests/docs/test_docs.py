"""Runs the examples in the manual against an installed copy of the build.

A page's blocks run in order, in one folder that starts with a copy of examples/:
  ```sh                  runs in bash, and every command must succeed
  ```python              runs with the names that the page's earlier blocks left
  ```cpp                 is compiled and run, if it has a main()
  ```any title="NAME"    is saved as that file, for later blocks, and not run
Other blocks, such as ```text and ```console, are only shown.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r'^( *)```(\w*)(?: title="([^"]+)")?\n(.*?)^\1```$', re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]+)[^)]*\)")


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=600)
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout[-2000:]}\n{done.stderr[-4000:]}"


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", os.environ["HYPERCIRCLE_BUILD_DIR"], "--prefix", folder)
    return folder


def run_cpp(code, prefix):
    Path("example.cc").write_text(code)
    library = next(prefix.rglob("libhypercircle.so"))
    includes = [f"-I{prefix}/include", f"-I{os.environ['EIGEN_INCLUDE_DIR']}"]
    link = [library, f"-Wl,-rpath,{library.parent}"]
    run("c++", "-std=c++20", *includes, "example.cc", *link, "-o", "example")
    run("./example")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, prefix, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("CMAKE_PREFIX_PATH", str(prefix))
    names = {"__name__": "__main__"}
    for indent, language, title, text in BLOCK.findall(page.read_text()):
        code = re.sub(f"^{indent}", "", text, flags=re.MULTILINE)
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(code)
        elif language == "sh":
            run("bash", "-euo", "pipefail", "-c", code)
        elif language == "python":
            exec(compile(code, f"a block of {page.name}", "exec"), names)
        elif language == "cpp" and "main(" in code:
            run_cpp(code, prefix)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text())
    assert [link for link in LINK.findall(prose) if not (page.parent / link).exists()] == []
