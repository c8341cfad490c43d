"""Files that could be read in two ways, and outputs that could cost a file."""

import os
import subprocess

import pytest

RIDGE = "--kernel linear --rho 1"


@pytest.mark.parametrize(
    ("text", "line", "hashed"),
    [
        ("sample,x,y\n#1,0.5,1\n#2,0.7,2\nC3,0.2,3\nC4,0.9,4\n", 2, 2),
        ("sample;x;y\nC1;0,5;1\nC2;0,7;2\nC3;0,2;3\n# 4;0,9;4\n", 5, 1),
        ("#1 0.5 1\nC2 0.7 2\nC3 0.2 3\nC4 0.9 4\n", 1, 1),
        ("sample,x,y\n#1,0.5,1\n#2,0.7,2\n#3,0.2,3\n#4,0.9,4\n", 2, 4),
    ],
)
def test_a_label_that_starts_with_a_hash_is_not_taken_for_a_comment(hc, text, line, hashed):
    hc.write("d.csv", text)
    hc.write("clean.csv", "x,y\n0.5,1\n0.7,2\n0.2,3\n0.9,4\n")
    refusal = hc(f"ridge d.csv {RIDGE}", code=2).stderr
    assert f"d.csv, line {line}" in refusal
    assert "--hash-rows" in refusal
    read = hc(f"ridge d.csv {RIDGE} --hash-rows read")
    assert list(read.column("fit")) == list(hc(f"ridge clean.csv {RIDGE}").column("fit"))
    if hashed < 4:
        skipped = hc(f"ridge d.csv {RIDGE} --hash-rows skip")
        assert len(skipped.rows) == 4 - hashed
        assert f"skipped {hashed} row" in skipped.stderr


def test_queries_may_have_such_labels_too(hc, wave):
    hc.write("q.csv", "site,x\n#1,1\nB,2\n")
    assert "q.csv, line 2" in hc(f"bound {wave} --at q.csv", code=2).stderr
    assert list(hc(f"bound {wave} --at q.csv --hash-rows read").column("x")) == [1, 2]
    assert "skipped 1 row" in hc(f"bound {wave} --at q.csv --hash-rows skip").stderr


def test_rows_that_are_plainly_commented_out_are_skipped_and_counted(hc):
    hc.write("d.csv", "x,y\n# a note\n1,2\n#2,9\n3,4\n")
    assert "skipped 1 row" in hc(f"ridge d.csv {RIDGE}").stderr
    hc.write("d.csv", "site,x,y\nA,1,2\nB,3,4\n#Total,4,6\n")
    assert len(hc(f"ridge d.csv {RIDGE}").rows) == 2


@pytest.mark.parametrize(
    "header",
    ["x,y,sigma", "x,y,y_err", "x,Std. dev. (mm),y", "id,x,y", "SampleID,x,y", "x,y,Row no"],
)
def test_an_uncertainty_or_identifier_gets_no_role_by_default(hc, header):
    hc.write("d.csv", f"{header}\n1,2,3\n2,3,5\n3,5,6\n")
    assert "--x and --y" in hc(f"ridge d.csv {RIDGE}", code=2).stderr
    assert "of 'y' against 'x'\n" in hc(f"ridge d.csv {RIDGE} --x x --y y").stderr


@pytest.mark.parametrize(
    "text", ["step,error\n1,2\n2,1\n", "refractive index,width,y\n1,2,3\n2,1,1\n"]
)
def test_names_that_leave_no_doubt_are_accepted(hc, text):
    assert len(hc(f"ridge - {RIDGE}", stdin=text).rows) == 2


def test_a_headerless_query_may_not_have_a_spare_column(hc):
    hc.write("d.csv", "0,1.5,1\n1,0.5,2\n2,2.5,1.5\n")
    assert "3 columns" in hc(f"ridge d.csv {RIDGE} --at -", code=2, stdin="0.5,1,9\n").stderr


@pytest.mark.parametrize(
    ("words", "stream", "mode"), [("- -o wave.csv", "stdin", "r"), ("wave.csv", "stdout", "a")]
)
def test_an_input_is_safe_behind_a_redirection(hc, wave, words, stream, mode):
    before = hc.read("wave.csv")
    with (hc.folder / "wave.csv").open(mode) as file:
        assert hc.start(f"ridge {words} {RIDGE}", **{stream: file}).wait() == 2
    assert hc.read("wave.csv") == before


def test_a_dangling_link_is_followed_and_kept(hc, wave):
    (hc.folder / "link.csv").symlink_to("real.csv")
    hc(f"bound {wave} --grid 3 -o link.csv --witness real.csv", code=2)
    hc(f"bound {wave} --grid 3 -o link.csv")
    assert (hc.folder / "link.csv").is_symlink()
    assert hc.read("real.csv").startswith("x,lower")


def test_an_old_file_stays_unless_the_new_one_reached_the_disk(hc, wave):
    hc.write("full.c", "#include <errno.h>\nint fsync(int file) { errno = ENOSPC; return -1; }\n")
    subprocess.run(["cc", "-shared", "-fPIC", "full.c", "-o", "full.so"], cwd=hc.folder, check=True)
    hc.write("out.csv", "old")
    env = os.environ | {"LD_PRELOAD": "./full.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert "No space" in hc(f"bound {wave} --grid 3 -o out.csv", code=1, env=env).stderr
    assert hc.read("out.csv") == "old"
