"""The package's `perfecta` program, and its agreement with the package."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import data, program

import perfecta as pf

SAME = {
    "coloring --graph regular:50,4 -q 9": lambda: pf.Coloring("regular:50,4", 9),
    "hardcore --graph grid:5x5 --fugacity 2 --given 12=1": lambda: pf.HardCore("grid:5x5", 2).given({12: 1}),
    "ising --graph torus:20x20 --coupling 0.3 --field -0.1": lambda: pf.Ising("torus:20x20", 0.3, -0.1),
    "ising --graph grid:3x4 --beta 0.5": lambda: pf.Ising(nx.grid_2d_graph(3, 4), beta=0.5),
    "ising --graph karate.gml --coupling 0.1": lambda: pf.Ising(nx.karate_club_graph(), 0.1),
    "ising --matrix weights.csv --field field.csv --spins 01": lambda: pf.Ising(
        pd.read_csv("weights.csv", index_col=0), field={"b": -1, "a": 0.5}, spins="01"
    ),
    "potts --graph torus:8x8 -q 3 --coupling 0.8": lambda: pf.Potts("torus:8x8", 3, 0.8),
    "blume-capel --graph cycle:9 --values -1,0,1 --quadratic -1": lambda: pf.BlumeCapel(
        "cycle:9", [-1, 0, 1], 0, -1
    ),
    "two-spin --graph petersen --beta 0.5 --gamma 2 --lambda 3": lambda: pf.TwoSpin("petersen", 0.5, 2, 3),
    "matching --graph grid:4x4 --fugacity 1.5": lambda: pf.Matching("grid:4x4", 1.5),
}


@pytest.mark.parametrize("arguments", SAME)
def test_python_and_the_command_line_give_the_same_rows(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_gml(nx.karate_club_graph(), "karate.gml")
    (tmp_path / "weights.csv").write_text(",a,b\na,0,0.7\nb,0.7,0\n")
    (tmp_path / "field.csv").write_text("b,-1\na,0.5\n")
    done = program(
        "sample", *arguments.split(), "-n", 700, "--seed", 5, "-o", "rows.npy", "--receipt", "rows.json"
    )
    assert done.returncode == 0, done.stderr
    draws = pf.sample(SAME[arguments](), 700, seed=5)
    np.testing.assert_array_equal(np.load("rows.npy"), draws.narrow, strict=True)
    assert json.loads((tmp_path / "rows.json").read_text()) == draws.receipt


def test_a_published_network_gives_the_same_rows_from_frames_and_from_files(tmp_path):
    weights, thresholds = (data(f"ising/Empirical{name}Parameters.txt") for name in ("Weight", "Threshold"))
    files = "--matrix", weights, "--field", thresholds
    program("sample", "ising", *files, "--spins", "01", "-n", 99, "--seed", 1, "-o", tmp_path / "rows.npy")
    frames = pd.read_table(weights), pd.read_table(thresholds, header=None)
    model = pf.Ising(frames[0], field=frames[1], spins="01")
    assert np.array_equal(pf.sample(model, 99, seed=1), np.load(tmp_path / "rows.npy"))


def test_errors_have_the_same_words():
    done = program("sample", "coloring", "--graph", "cycle:3", "-q", 2)
    with pytest.raises(pf.InfeasibleError) as caught:
        pf.sample(pf.Coloring("cycle:3", 2))
    assert (done.returncode, done.stderr) == (2, f"error: {caught.value}\n")


def test_rows_do_not_depend_on_the_hash_seed():
    script = """
import networkx as nx, perfecta as pf
print(pf.sample(pf.Ising(nx.cycle_graph("abcde"), field={"c": 1}), 9, seed=0).values)
"""
    environments = [os.environ | {"PYTHONHASHSEED": seed} for seed in "12"]
    assert (
        len({subprocess.check_output([sys.executable, "-c", script], env=own) for own in environments}) == 1
    )


def test_the_program_starts_without_numpy():
    script = "import sys, perfecta.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", script]) == 0


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_the_installed_program_and_leaves_no_file(tmp_path):
    command = [shutil.which("perfecta", path=sysconfig.get_path("scripts")), "sample", "ising", "-n", "1e9"]
    command += ["--graph", "torus:32x32", "--coupling", "0.3", "--receipt", tmp_path / "receipt.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline().startswith(b"0,1,2")
            child.send_signal(signal.SIGINT)
            assert child.wait(10) == -signal.SIGINT
        finally:
            child.kill()
    assert list(tmp_path.iterdir()) == []
