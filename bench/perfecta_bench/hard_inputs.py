"""Models that are too wide for small tables, or too cold for a chain. They follow the rules of `inputs`."""

import itertools
from pathlib import Path

import numpy as np

from .inputs import Array, _save, public_file

Edges = list[tuple[int, int]]


def fitted(name: str, _: Path) -> list[str]:
    """A network that was fitted to a questionnaire."""
    weights, thresholds = (
        str(public_file("fitted", f"{name}.{part}.csv")) for part in ("weights", "thresholds")
    )
    return ["--matrix", weights, "--thresholds" if "ordinal" in name else "--field", thresholds]


def uai(name: str, _: Path) -> list[str]:
    """A model of the UAI competitions."""
    return [str(public_file("uai", f"{name}.uai"))]


def formula(name: str, _: Path) -> list[str]:
    """A formula in CNF."""
    return [str(public_file("cnf", f"{name}.cnf"))]


def torus(*sides: int) -> Edges:
    """The edges of a periodic lattice."""
    vertices = np.arange(np.prod(sides)).reshape(sides)
    ends = (zip(vertices.flat, np.roll(vertices, -1, axis).flat, strict=True) for axis in range(len(sides)))
    return [(int(u), int(v)) for u, v in itertools.chain(*ends)]


def chimera(side: int) -> Edges:
    """The edges of D-Wave's Chimera graph: a grid of cells, each a complete bipartite graph on 4 + 4."""
    qubits = np.arange(8 * side * side).reshape(side, side, 2, 4)
    cells = qubits.reshape(-1, 2, 4)
    inside = [pair for cell in cells for pair in itertools.product(*cell)]
    down = zip(qubits[:-1, :, 0].flat, qubits[1:, :, 0].flat, strict=True)
    across = zip(qubits[:, :-1, 1].flat, qubits[:, 1:, 1].flat, strict=True)
    return [(int(u), int(v)) for u, v in itertools.chain(inside, down, across)]


def lattice_terms(edges: Edges, couplings: str, deviation: float) -> tuple[Array, Array]:
    """A triangle of couplings that are `normal`, random `signs` or `ones`, and normal fields."""
    random, size = np.random.default_rng(len(edges)), int(np.max(edges)) + 1
    normal = random.normal(size=len(edges))
    upper = np.zeros((size, size))
    upper[tuple(np.sort(edges).T)] = {"normal": normal, "signs": np.sign(normal), "ones": 1}[couplings]
    return upper, random.normal(0, deviation, size)


def lattice(edges: Edges, couplings: str, deviation: float, folder: Path) -> list[str]:
    """The model of `lattice_terms`."""
    upper, field = lattice_terms(edges, couplings, deviation)
    return ["--matrix", _save(folder, "lattice.npy", upper), "--field", _save(folder, "field.npy", field)]


def annealer(side: int, folder: Path) -> list[str]:
    """Random signs on a Chimera graph."""
    return lattice(chimera(side), "signs", 0, folder)


def dense_glass(size: int, folder: Path) -> list[str]:
    """The Sherrington-Kirkpatrick model, whose critical beta is 1."""
    upper = np.triu(np.random.default_rng(size).normal(0, size**-0.5, (size, size)), 1)
    return ["--matrix", _save(folder, "glass.npy", upper)]


def machine(visible: int, hidden: int, folder: Path) -> list[str]:
    """A restricted Boltzmann machine with weights of deviation 0.5, as large as training makes them."""
    random, size = np.random.default_rng(hidden), visible + hidden
    upper = np.zeros((size, size))
    upper[:visible, visible:] = random.normal(0, 0.5, (visible, hidden))
    field = random.normal(size=size)
    return ["--matrix", _save(folder, "machine.npy", upper), "--field", _save(folder, "field.npy", field)]
