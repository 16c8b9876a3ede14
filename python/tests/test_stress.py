"""Little memory, Ctrl-C outside a run, and labels that a terminal would obey."""

import os
import subprocess
import sys

import networkx as nx
import pytest

import perfecta as pf

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs limits, timers and terminals")
LABEL = "a\x1b[2J\x9b"


def printed_by(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True, timeout=100)


def test_a_model_that_does_not_fit_in_memory_raises_and_spares_the_interpreter():
    script = """
import pathlib, resource, numpy as np, perfecta as pf
lattice = pf.Graph("torus:1000x1000")
couplings = np.random.default_rng(1).random(2_000_000)
used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200_000_000, resource.RLIM_INFINITY))
for call in [
    lambda: pf.Ising("complete:20000"),
    lambda: pf.Ising(lattice, couplings),
    lambda: pf.sample(pf.Ising("torus:2000x2000", 0.1)),
    lambda: pf.count(pf.Ising("torus:2000x2000", 0.1)),
    lambda: pf.mcmc(pf.Ising("torus:2000x2000", 0.1), sweeps=1),
]:
    try:
        call()
    except pf.InputError as error:
        print(error)
print(pf.count(pf.Coloring("petersen", 3)).count)
"""
    *errors, count = printed_by(script).splitlines()
    assert ["fit in memory" in error for error in errors] == [True] * 5
    assert count == "120"


def test_ctrl_c_stops_the_making_of_a_graph():
    # The timer and the clock count processor time, which is the same on a busy machine.
    script = """
import signal, time, perfecta as pf
make = pf.Graph
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
start = time.process_time()
try:
    make("regular:3000,1500")
except KeyboardInterrupt:
    print(time.process_time() - start)
"""
    assert float(printed_by(script)) < 2


def test_reports_and_errors_show_control_characters_as_escapes():
    model = pf.Ising(nx.path_graph([LABEL, "b"]))
    with pytest.raises(pf.InputError) as caught:
        model.given({LABEL: 5})
    report = pf.marginals(model)
    for text in repr(report), str(pf.audit(model, [[1, -1], [1, 1]] * 50, seed=1)), str(caught.value):
        assert "\x1b" not in text
        assert "\x9b" not in text
        assert "[2J" in text
    assert report.labels[0] == LABEL


@pytest.mark.parametrize("options", [[], ["--format", "jsonl"], ["-o", "/dev/stdout"]])
def test_rows_on_a_terminal_show_control_characters_as_escapes(options, tmp_path):
    (tmp_path / "g.txt").write_text(f"{LABEL} b\nb c\n", encoding="utf-8")
    command = [sys.executable, "-m", "perfecta", "sample", "ising", "--graph", tmp_path / "g.txt", *options]
    screen, terminal = os.openpty()
    try:
        subprocess.run(command, stdout=terminal, check=True)
        shown = os.read(screen, 4096).decode()
    finally:
        os.close(screen)
        os.close(terminal)
    assert "\x1b" not in shown
    assert "[2J\\u{9b}" in shown
    assert "\x9b" in subprocess.check_output(command, encoding="utf-8")
