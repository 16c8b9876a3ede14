"""Other samplers. Each function prepares its model, and times the sampling alone."""

from importlib import import_module
from typing import Any

import numpy as np

from . import hard_inputs, inputs
from .package import cpu_seconds

# The peers ship partial types or none.
dimod: Any = import_module("dimod")
dwave: Any = import_module("dwave.samplers")
ferrotherm: Any = import_module("ferrotherm")
networkx: Any = import_module("networkx")
parkol: Any = import_module("parkol")

SIDE, COUPLING, SWEEPS = 64, 0.3, 2000


def yardstick() -> float:
    """Seconds per Gibbs update of dwave-samplers on the Ising torus, without the cost of setting it up."""
    edges = networkx.grid_2d_graph(SIDE, SIDE, periodic=True).edges
    couplings = {(a * SIDE + b, c * SIDE + d): -COUPLING for (a, b), (c, d) in edges}
    model = dimod.BinaryQuadraticModel(dict.fromkeys(range(SIDE**2), 0.0), couplings, 0.0, "SPIN")

    def anneal(sweeps: int) -> object:
        return dwave.SimulatedAnnealingSampler().sample(
            model,
            num_reads=1,
            seed=1,
            beta_schedule_type="custom",
            beta_schedule=np.ones(sweeps),
            proposal_acceptance_criteria="Gibbs",
        )

    setup = min(cpu_seconds(lambda: anneal(1)) for _ in range(3))
    return (cpu_seconds(lambda: anneal(SWEEPS + 1)) - setup) / (SWEEPS * SIDE**2)


def ferrotherm_update() -> float:
    """Seconds per Gibbs update of ferrotherm on the same torus, as a check on the yardstick."""
    simulation = ferrotherm.lattice2d(SIDE, j=COUPLING, beta=1.0, seed=1)
    return cpu_seconds(lambda: simulation.sweep(SWEEPS)) / (SWEEPS * SIDE**2)


def parkol_coloring(_rows: int) -> float:
    """Seconds per exact 13-colouring of a random 4-regular graph on 1000 vertices, from one row."""
    graph = networkx.random_regular_graph(4, 1000, seed=1)
    return cpu_seconds(lambda: parkol.sample_coloring(graph, 13, seed=1))


def tree(model: Any, rows: int, order: list[int] | None, marginals: bool = False) -> float:
    """Seconds per row of dwave's tree decomposition."""
    sampler = dwave.TreeDecompositionSampler()
    options = {"num_reads": rows, "elimination_order": order, "marginals": marginals, "seed": 1}
    return cpu_seconds(lambda: sampler.sample(model, **options)) / rows


def tree_network(rows: int) -> float:
    """Seconds per row of dwave's tree decomposition on the network of 20 nodes."""
    upper, field = inputs.network_terms(20, 0.3)
    couplings = {(u, v): -weight for (u, v), weight in np.ndenumerate(upper) if weight}
    return tree(dimod.BinaryQuadraticModel(dict(enumerate(-field)), couplings, 0.0, "BINARY"), rows, None)


def strip_model() -> tuple[Any, list[int]]:
    """The strip for dimod, and the order that goes column by column."""
    height, width = inputs.STRIP
    couplings = {edge: -weight for edge, weight in inputs.strip_couplings().items()}
    order = [row * width + column for column in range(width) for row in range(height)]
    return dimod.BinaryQuadraticModel.from_ising({}, couplings), order


def tree_strip(rows: int) -> float:
    """Seconds per row of dwave's tree decomposition on the strip."""
    model, order = strip_model()
    return tree(model, rows, order)


def tree_triangular(rows: int) -> float:
    """Seconds per row of dwave's tree decomposition on the triangular antiferromagnet, row by row."""
    side = 9
    cells = np.arange(side * side).reshape(side, side)
    shifted = (np.roll(cells, shift, (0, 1)) for shift in [(0, 1), (1, 0), (1, 1)])
    couplings = {
        (int(u), int(v)): 0.5 for other in shifted for u, v in zip(cells.flat, other.flat, strict=True)
    }
    return tree(dimod.BinaryQuadraticModel.from_ising({}, couplings), rows, list(range(side * side)))


def tree_chimera(rows: int) -> float:
    """Seconds per row of dwave's tree decomposition on Chimera C5, in the order of width 20."""
    side = 5
    upper, _ = hard_inputs.lattice_terms(hard_inputs.chimera(side), "signs", 0)
    couplings = {(u, v): -weight for (u, v), weight in np.ndenumerate(upper) if weight}
    qubits = np.arange(8 * side * side).reshape(side, side, 2, 4)
    order = [*qubits[:, :, 1].flat, *qubits[:, :, 0].flat]
    return tree(dimod.BinaryQuadraticModel.from_ising({}, couplings), rows, list(map(int, order)))
