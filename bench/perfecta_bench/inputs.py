"""Input files, made from fixed seeds. Each function writes into a folder and returns model arguments."""

import itertools
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
STRIP = (12, 200)


class UnavailableError(Exception):
    """A figure cannot be measured here. The message says why."""


def _save(folder: Path, name: str, array: Array) -> str:
    np.save(folder / name, array)
    return str(folder / name)


def public_file(*parts: str) -> Path:
    """A file of the public data, which is not part of the repository."""
    path = Path(os.environ.get("PERFECTA_DATA", ""), *parts)
    if not path.is_file():
        raise UnavailableError(f"skipped: PERFECTA_DATA does not name a folder with {'/'.join(parts)}")
    return path


def power_grid(_: Path) -> list[str]:
    """The Western US power grid of Watts and Strogatz."""
    return ["--graph", str(public_file("gml", "power.gml"))]


def uai_edges(path: Path) -> list[tuple[int, int]]:
    """The scopes of a UAI model that hold two variables."""
    words = iter(path.read_text().split()[1:])
    lists = ([int(next(words)) for _ in range(int(next(words)))] for _ in itertools.count())
    next(lists)
    scopes = itertools.islice(lists, int(next(words)))
    return [(scope[0], scope[1]) for scope in scopes if len(scope) == 2]


def noisy_bands(folder: Path) -> list[str]:
    """The log-likelihoods of three classes in an image of three bands, with noise of s = 0.5."""
    side, noise = 128, 0.5
    image = np.arange(side) * 3 // side + np.random.default_rng(1).normal(0, noise, (side, side))
    field = -((image[..., None] - np.arange(3)) ** 2) / (2 * noise**2)
    return ["--field", _save(folder, "bands.npy", field)]


def network_terms(size: int, density: float) -> tuple[Array, Array]:
    """The upper triangle of the couplings, and fields that make 0 and 1 equally likely."""
    random = np.random.default_rng(size)
    upper = np.triu((random.random((size, size)) < density) * random.uniform(0.2, 1, (size, size)), 1)
    return upper, -(upper + upper.T).sum(axis=1) / 2


def network(size: int, density: float, folder: Path) -> list[str]:
    """A symptom network on a random graph."""
    upper, field = network_terms(size, density)
    return ["--matrix", _save(folder, "network.npy", upper), "--field", _save(folder, "field.npy", field)]


def strip_couplings() -> dict[tuple[int, int], float]:
    """Couplings of 0.8 with random signs on a grid in row-major order."""
    height, width = STRIP
    edges = [(v, v + 1) for v in range(height * width) if (v + 1) % width]
    edges += [(v, v + width) for v in range((height - 1) * width)]
    return dict(zip(edges, np.random.default_rng(1).choice([-0.8, 0.8], len(edges)).tolist(), strict=True))


def strip(folder: Path) -> list[str]:
    """A spin glass on a strip, as an edge list that does not show its shape."""
    path = folder / "strip.txt"
    path.write_text("".join(f"{u} {v} {weight}\n" for (u, v), weight in strip_couplings().items()))
    return ["--graph", str(path)]


def glass(folder: Path) -> list[str]:
    """The Sherrington-Kirkpatrick model at high temperature."""
    size = 200
    upper = np.triu(np.random.default_rng(1).normal(0, 0.2 / size**0.5, (size, size)), 1)
    return ["--matrix", _save(folder, "glass.npy", upper)]


def rbm(folder: Path) -> list[str]:
    """A restricted Boltzmann machine whose weights have the largest singular value 0.25."""
    units = 500
    weights = np.random.default_rng(1).normal(size=(units, units))
    upper = np.zeros((2 * units, 2 * units))
    upper[:units, units:] = weights * 0.25 / np.linalg.norm(weights, 2)
    return ["--matrix", _save(folder, "rbm.npy", upper)]


def fields(size: int, folder: Path) -> list[str]:
    """A field of its own at each vertex."""
    return ["--field", _save(folder, "field.npy", np.random.default_rng(size).uniform(-0.5, 0.5, size))]


def precolored(size: int, colors: int, folder: Path) -> list[str]:
    """Random colours for every 20th vertex. On a 61 x 67 torus no two of those are adjacent."""
    vertices = range(0, size, 20)
    given = np.random.default_rng(size).integers(colors, size=len(vertices))
    path = folder / "given.evid"
    path.write_text(
        f"{len(vertices)} " + " ".join(f"{v} {color}" for v, color in zip(vertices, given, strict=True))
    )
    return ["--evidence", str(path)]


def hubs(size: int, folder: Path) -> list[str]:
    """An edge list of a graph grown by preferential attachment, two edges a vertex."""
    random, ends = np.random.default_rng(size), [0, 1]
    for v in range(2, size):
        for u in {ends[place] for place in random.integers(len(ends), size=2)}:
            ends += [u, v]
    path = folder / "hubs.txt"
    np.savetxt(path, np.reshape(ends, (-1, 2)), "%d")
    return ["--graph", str(path)]


def gaussian_couplings(side: int) -> tuple[NDArray[np.int_], Array]:
    """The edges of a square torus in row-major order, and a standard normal coupling for each."""
    sites = np.arange(side * side).reshape(side, side)
    edges = np.concatenate(
        [np.stack([sites, np.roll(sites, -1, axis)], -1).reshape(-1, 2) for axis in (0, 1)]
    )
    return edges, np.random.default_rng(side).normal(size=len(edges))


def planar(law: str, lattice: str, side: int, folder: Path) -> list[str]:
    """A glass as an edge list, with `normal` couplings or `signs`, on a `grid` or a `torus`."""
    edges, couplings = gaussian_couplings(side)
    table = np.column_stack([edges, couplings if law == "normal" else np.sign(couplings)])
    path = folder / "planar.txt"
    np.savetxt(path, table if lattice == "torus" else table[edges[:, 0] < edges[:, 1]], "%d %d %.17g")
    return ["--graph", str(path)]
