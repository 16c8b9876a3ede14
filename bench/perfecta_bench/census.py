"""Models that people have: whether each is served at the default options, by which method, and how fast."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from . import hard_inputs, inputs
from .columns import figure
from .inputs import UnavailableError
from .programs import Programs
from .workloads import NETWORK, SPINS, Workload

HEADER = ["Kind", "Model", "Rows", "Method", "CPU s", "Peak MB"]
ROWS = 1000
PLANAR_ROWS = 100


def _generated(model: str, rows: int = ROWS) -> Workload:
    return Workload(f"`{model.replace('--graph ', '')}`", model, rows)


def _fitted(name: str) -> Workload:
    model = "ordinal" if "ordinal" in name else NETWORK
    return Workload(f"`{name}`", model, ROWS, partial(hard_inputs.fitted, name))


def _network(name: str) -> Workload:
    return Workload(f"`{name}`", "file", ROWS, partial(hard_inputs.uai, name))


def _spins(name: str, beta: float, files: Callable[[Path], list[str]]) -> Workload:
    return Workload(f"{name}, β = {beta}", f"{SPINS} --beta {beta}", ROWS, files)


def _dense(size: int, beta: float) -> Workload:
    return _spins(f"Sherrington-Kirkpatrick, {size} spins", beta, partial(hard_inputs.dense_glass, size))


def _torus(sides: tuple[int, ...], couplings: str, deviation: float, beta: float) -> Workload:
    fields = f", fields of deviation {deviation}" if deviation else ""
    name = f"{' x '.join(map(str, sides))} torus, {COUPLINGS[couplings]}{fields}"
    return _spins(name, beta, partial(hard_inputs.lattice, hard_inputs.torus(*sides), couplings, deviation))


def _planar(couplings: str, lattice: str, side: int) -> Workload:
    name = f"{side} x {side} {lattice}, {COUPLINGS[couplings]}, β = 3"
    return Workload(name, "ising --beta 3", PLANAR_ROWS, partial(inputs.planar, couplings, lattice, side))


def _annealer(side: int, beta: float) -> Workload:
    return _spins(f"Chimera C{side}, ±1 couplings", beta, partial(hard_inputs.annealer, side))


def _machine(hidden: int, beta: float) -> Workload:
    return _spins(f"784 x {hidden} units", beta, partial(hard_inputs.machine, 784, hidden))


COUPLINGS = {"normal": "normal couplings", "signs": "±1 couplings", "ones": "J = 1"}

CENSUS = {
    "Fitted binary network": [
        _fitted(name) for name in ("msqneg29-dense", "epi57-dense", "msq67-dense", "spi135", "spi135-dense")
    ],
    "Fitted ordinal network": [
        _fitted(name)
        for name in ("wenchuan17-ordinal", "bfi25-ordinal", "msq67-ordinal-sparse", "msq67-ordinal")
    ],
    "UAI network": [
        _network(name)
        for name in ("DBN_13", "ObjectDetection_13", "linkage_11", "linkage_14", "linkage_18", "linkage_20")
    ],
    "Dense glass": [_dense(30, 100), _dense(50, 2), _dense(64, 1), _dense(200, 1)],
    "Planar glass": [
        _planar("normal", "grid", 64),
        _planar("signs", "torus", 64),
        _planar("normal", "torus", 128),
        _generated("ising --graph triangular:33x33 --coupling -2", PLANAR_ROWS),
    ],
    "Lattice with fields": [
        _torus((side, side), couplings, deviation, 1)
        for side in (32, 64)
        for couplings, deviation in [("normal", 0.3), ("ones", 1)]
    ],
    "Cubic glass": [_torus((side,) * 3, "signs", 0, beta) for side, beta in [(6, 0.9), (8, 0.5)]],
    "Annealer": [_annealer(5, 100), _annealer(8, 0.3), _annealer(8, 1)],
    "Boltzmann machine": [_machine(20, 1), _machine(20, 10), _machine(25, 1)],
    "Image": [
        Workload(
            "Posterior of 128 x 128 noisy pixels, 3 classes",
            "potts --graph grid:128x128 -q 3 --coupling 1",
            ROWS,
            inputs.noisy_bands,
        )
    ],
    "Constraints": [
        _generated("coloring --graph grid:16x16 -q 3"),
        _generated("coloring --graph regular:1000,6 -q 5"),
        _generated("hardcore --graph torus:32x32 --fugacity 5"),
        _generated("hardcore --graph torus:16x16x16 --fugacity 3"),
        _generated("dimers --graph grid:64x64", PLANAR_ROWS),
        _generated("dimers --graph aztec:50", PLANAR_ROWS),
    ],
    "Potts at its transition": [
        _generated("potts --graph grid:512x512 -q 4 --coupling 1.0986123", 1),
        _generated("potts --graph torus:100x100 -q 10 --coupling 1.426"),
    ],
}


def _cells(workload: Workload, programs: Programs) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        try:
            outcome = programs.outcome(workload.arguments(Path(name)), Path(name))
        except UnavailableError as error:
            return [str(error), "", ""]
    methods = ", ".join(f"`{method}`" for method in outcome.methods)
    return [methods or "**refused**", figure(outcome.seconds), figure(outcome.megabytes)]


def table(programs: Programs) -> Iterator[list[str]]:
    """A row for each model, from one run."""
    for kind, workloads in CENSUS.items():
        for place, workload in enumerate(workloads):
            yield [kind if place == 0 else "", workload.name, str(workload.rows), *_cells(workload, programs)]
