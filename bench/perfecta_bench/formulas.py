"""Uniform solutions of public formulas, beside d4 for compiling and ddnnife for drawing."""

import contextlib
import os
import statistics
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from .columns import figure, judged
from .inputs import UnavailableError, public_file
from .package import cpu_seconds
from .programs import Programs

FORMULAS = [
    "ecos-icse11",
    "fiasco",
    "busybox-1.18.0",
    "s510_15_7",
    "s953a_3_2",
    "s1238a_7_4",
    "111.sk_2_36",
    "55.sk_3_46",
    "LoginService2.sk_23_36",
    "blasted_TR_b14_1_linear",
]
#: The peer finishes neither of these, so it is not run on them.
BEYOND_THE_PEER = ["coreboot", "s5378a_3_2"]
HEADER = ["Formula", "Variables", "Same count as d4", "Perfecta s", "d4 and ddnnife s", "Speed"]
ROWS = 1000
MIN_SPEEDUP, MIN_MEAN_SPEEDUP = 0.5, 2


def read_clauses(path: Path) -> tuple[int, list[list[int]]]:
    """The number of variables, and the clauses without tautologies or repeats, which d4 cannot take."""
    lines = [line.split() for line in path.read_text().splitlines() if line.strip() and line[0] != "c"]
    variables = next(int(words[2]) for words in lines if words[0] == "p")
    clauses = ({int(word) for word in words} - {0} for words in lines if words[0] != "p")
    return variables, [sorted(clause) for clause in clauses if all(-each not in clause for each in clause)]


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Keeps what native code prints out of the table."""
    kept = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def peer(variables: int, clauses: list[list[int]], folder: Path) -> tuple[float, int]:
    """The peer's CPU seconds for compiling and drawing, and its count. Parsing the formula is not timed."""
    d4: Any = import_module("py_d4")
    ddnnife: Any = import_module("ddnnife")
    circuits = []

    def draw() -> object:
        path = folder / "formula.nnf"
        path.write_text(d4.Solver(clauses, variables).compile().getNNFString())
        circuits.append(ddnnife.Ddnnf.from_file(str(path), variables))
        return circuits[0].as_mut().random([], ROWS, 1)

    with _silenced():
        seconds = cpu_seconds(draw)
    return seconds, int(circuits[0].rc())


def table(programs: Programs) -> Iterator[list[str]]:
    """A row for each formula, over all its variables, and one for the geometric mean."""
    speedups = []
    for name in FORMULAS + BEYOND_THE_PEER:
        try:
            path = public_file("cnf", f"{name}.cnf")
            model = ["file", str(path), "--all-variables"]
            variables, clauses = read_clauses(path)
            with tempfile.TemporaryDirectory() as folder:
                seconds, _ = programs.command_line([*model, "-n", str(ROWS), "--seed", "1"], Path(folder))
                cells = ["", figure(seconds), "", ""]
                if name in FORMULAS:
                    peer_seconds, count = peer(variables, clauses, Path(folder))
                    speedups.append(peer_seconds / seconds)
                    agrees = "yes" if programs.count(model) == count else "**no**"
                    speed = judged(speedups[-1], "x", least=MIN_SPEEDUP)
                    cells = [agrees, figure(seconds), figure(peer_seconds), speed]
            yield [f"`{name}`", str(variables), *cells]
        except UnavailableError as error:
            yield [f"`{name}`", "", "", str(error), "", ""]
    if len(speedups) == len(FORMULAS):
        mean = judged(statistics.geometric_mean(speedups), "x", least=MIN_MEAN_SPEEDUP)
        yield ["Geometric mean", "", "", "", "", mean]
