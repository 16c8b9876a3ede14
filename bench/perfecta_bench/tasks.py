"""Goals for calls other than one `sample`, timed from Python. A new one is a row of `TASKS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from . import inputs, peers
from .package import cpu_seconds, pf


@dataclass(frozen=True)
class Task:
    """Two timings in seconds, ours and another, whose ratio has a goal."""

    name: str
    timed: str
    against: str
    least_ratio: float
    ours: Callable[[], float]
    other: Callable[[], float]


GRID = pf.Graph("grid:10x10")
REDRAWS = 2000


def _redraw_parameters() -> list[tuple[float, inputs.Array]]:
    random = np.random.default_rng(1)
    return [(random.uniform(0.1, 0.4), random.normal(0, 0.3, 100)) for _ in range(REDRAWS)]


def redraw() -> float:
    """One call with new parameters on a known graph."""
    model, parameters = pf.Ising(GRID), _redraw_parameters()

    def calls() -> None:
        for seed, (coupling, field) in enumerate(parameters):
            pf.sample(model.replace(coupling=coupling, field=field), 1, seed=seed)

    return cpu_seconds(calls) / REDRAWS


def tree_redraw() -> float:
    """The same by dwave's tree decomposition, which is given the order."""
    edges, parameters = [(int(u), int(v)) for u, v in GRID.edges], _redraw_parameters()[:20]

    def calls() -> None:
        for coupling, field in parameters:
            model = peers.dimod.BinaryQuadraticModel.from_ising(
                dict(enumerate(-field)), dict.fromkeys(edges, -coupling)
            )
            peers.tree(model, 1, list(range(100)))

    return cpu_seconds(calls) / len(parameters)


SMALL_GRID = "grid:9x11"


def new_model() -> float:
    """One row of a new model, on a graph that is named again."""
    parameters = [(coupling, field[:99]) for coupling, field in _redraw_parameters()]

    def calls() -> None:
        for seed, (coupling, field) in enumerate(parameters):
            pf.sample(pf.Ising(SMALL_GRID, coupling, field), 1, seed=seed)

    return cpu_seconds(calls) / REDRAWS


def _edge_couplings() -> inputs.Array:
    return np.random.default_rng(1).uniform(0.1, 0.4, (REDRAWS, len(pf.Graph(SMALL_GRID).edges)))


def new_couplings() -> float:
    """One row after `replace` with a coupling per edge."""
    model, couplings = pf.Ising(SMALL_GRID), _edge_couplings()

    def calls() -> None:
        for seed, coupling in enumerate(couplings):
            pf.sample(model.replace(coupling=coupling), 1, seed=seed)

    return cpu_seconds(calls) / REDRAWS


def tree_small_grid() -> float:
    """One row of a new model on that grid by dwave's tree decomposition, which is given the order."""
    edges, couplings = list(map(tuple, pf.Graph(SMALL_GRID).edges.tolist())), _edge_couplings()[:20]

    def calls() -> None:
        for coupling in couplings:
            quadratic = dict(zip(edges, -coupling, strict=True))
            peers.tree(peers.dimod.BinaryQuadraticModel.from_ising({}, quadratic), 1, list(range(99)))

    return cpu_seconds(calls) / len(couplings)


RESPONDENTS, INTERVENTIONS = 10_000, 800


def _questionnaire() -> Any:
    weights, thresholds = (
        inputs.public_file("fitted", f"epi57.{part}.csv") for part in ("weights", "thresholds")
    )
    return pf.Ising(weights, field=thresholds, spins="01")


def impute() -> float:
    """One respondent who has left out 30% of the answers at random."""
    model = _questionnaire()
    answers = pf.sample(model, RESPONDENTS, seed=1).values.astype(float)
    answers[np.random.default_rng(1).random(answers.shape) < 0.3] = np.nan
    return cpu_seconds(lambda: pf.impute(model, answers, seed=1, threads=1)) / RESPONDENTS


def interventions(is_one_call: bool) -> float:
    """Ten rows of one model in a list, by `sample_many` or by a loop over `sample`."""
    model = pf.Ising(GRID)
    models = [model.replace(coupling=J, field=field) for J, field in _redraw_parameters()[:INTERVENTIONS]]
    if is_one_call:
        return cpu_seconds(lambda: pf.sample_many(models, 10, seed=1, threads=1)) / INTERVENTIONS
    return cpu_seconds(lambda: [pf.sample(own, 10, seed=1, threads=1) for own in models]) / INTERVENTIONS


def audit(has_log_q: bool) -> float:
    """An audit of 20,000 rows, with or without their sampler's log-probabilities."""
    model, sampler = pf.Ising(GRID, 0.3), pf.Ising(GRID, 0.29)
    rows = pf.sample(sampler, 20_000, seed=1)
    log_q = sampler.log_prob(rows) if has_log_q else None
    return cpu_seconds(lambda: pf.audit(model, rows, log_q=log_q, seed=1, threads=1))


def mcmc_update() -> float:
    """One update of an approximate run."""
    model = pf.Ising("torus:64x64", 0.3)
    return cpu_seconds(lambda: pf.mcmc(model, 2048, sweeps=1000, seed=1, threads=1)) / (2048 * 1000 * 64**2)


def _dense_chain() -> inputs.Array:
    states = np.arange(2000)
    weights = np.random.default_rng(1).uniform(0.5, 1.5, (2000, 2000)) * np.exp(
        -abs(states - states[:, None]) / 100
    )
    chain: inputs.Array = weights / weights.sum(axis=1, keepdims=True)
    return chain


def mixing() -> float:
    """The whole report on a dense chain."""
    chain = _dense_chain()
    return cpu_seconds(lambda: pf.mixing(chain, threads=1))


def numpy_mixing() -> float:
    """The mixing time alone, by repeated squaring and bisection."""
    chain = _dense_chain()

    def search() -> int:
        balance = np.vstack([(chain.T - np.eye(len(chain)))[:-1], np.ones(len(chain))])
        law = np.linalg.solve(balance, np.eye(len(chain))[-1])
        powers = [chain]
        while abs(powers[-1] - law).sum(axis=1).max() > 0.5:
            powers.append(powers[-1] @ powers[-1])
        steps, reached = 2 ** (len(powers) - 2), powers[-2]
        for exponent in reversed(range(len(powers) - 2)):
            further = reached @ powers[exponent]
            if abs(further - law).sum(axis=1).max() > 0.5:
                steps, reached = steps + 2**exponent, further
        return int(steps) + 1

    return cpu_seconds(search)


def _binary_model(name: str) -> tuple[Any, Any, list[int]]:
    """A model for Perfecta and for dwave, with the best order that we know for dwave."""
    if name == "strip":
        quadratic, order = peers.strip_model()
        return pf.dimod.QuadraticModel(quadratic, 1.0), quadratic, order
    path = inputs.public_file("uai", f"{name}.uai")
    model = pf.load(path)
    # The energy is quadratic, so its values at the states with at most two ones determine it.
    units, edges = np.eye(len(model.labels), dtype=np.int8), inputs.uai_edges(path)
    base = model.log_weight(0 * units[:1])[0]
    linear = base - model.log_weight(units)
    pairs = base - model.log_weight(np.array([units[u] + units[v] for u, v in edges]))
    couplings = {(u, v): energy - linear[u] - linear[v] for (u, v), energy in zip(edges, pairs, strict=True)}
    quadratic = peers.dimod.BinaryQuadraticModel(dict(enumerate(linear)), couplings, 0.0, "BINARY")
    return model, quadratic, list(range(len(units)))


def exact(call: str, name: str) -> float:
    """Exact ln Z or marginals."""
    model = _binary_model(name)[0]
    return cpu_seconds(lambda: getattr(pf, call)(model, threads=1))


def tree_exact(call: str, name: str) -> float:
    """The same by dwave's tree decomposition."""
    _, quadratic, order = _binary_model(name)
    return peers.tree(quadratic, 1, order, marginals=call == "marginals")


def planar_count() -> float:
    """The enclosed ln Z of a Gaussian glass, for each spin."""
    model = pf.Ising(pf.Graph.from_edges(*inputs.gaussian_couplings(64)))
    return cpu_seconds(lambda: pf.count(model, threads=1)) / 64**2


def lattice_row(graph: str, **window: tuple[int, int]) -> float:
    """One row of 256 x 256 spins."""
    return cpu_seconds(lambda: pf.sample(pf.Ising(graph, 0.28), 1, seed=1, threads=1, **window))


TASKS = [
    Task("redraw", "a call with new weights on a 10 x 10 grid", "dwave tree", 50, redraw, tree_redraw),
    Task(
        "new-model", "a new `Ising` on a 9 x 11 grid, and a row", "dwave tree", 60, new_model, tree_small_grid
    ),
    Task(
        "new-couplings",
        "`replace` with a coupling per edge, and a row",
        "dwave tree",
        100,
        new_couplings,
        tree_small_grid,
    ),
    Task(
        "impute",
        "a respondent of `epi57` with 30% missing",
        "the yardstick",
        1 / 2000,
        impute,
        peers.yardstick,
    ),
    Task(
        "many",
        "ten rows of one of 800 models in a list",
        "a loop",
        1,
        partial(interventions, True),
        partial(interventions, False),
    ),
    Task(
        "log-q",
        "an audit of 20,000 rows with their log-probabilities",
        "a plain audit",
        1 / 1.5,
        partial(audit, True),
        partial(audit, False),
    ),
    Task(
        "mcmc",
        "an update in 2,048 approximate rows of `ising`",
        "the yardstick",
        200,
        mcmc_update,
        peers.yardstick,
    ),
    Task("mixing", "the report on a dense chain of 2,000 states", "NumPy", 2, mixing, numpy_mixing),
    *(
        Task(
            f"{call}-{name}",
            timed,
            "dwave tree",
            2,
            partial(exact, call, name),
            partial(tree_exact, call, name),
        )
        for call, timed in (("count", "exact ln Z"), ("marginals", "all exact marginals"))
        for name in ("strip", "Grids_11", "Grids_12", "Grids_15")
    ),
    Task(
        "count-planar",
        "a spin of the enclosed ln Z of `planar-glass`",
        "the yardstick",
        1 / 13_000,
        planar_count,
        peers.yardstick,
    ),
    Task(
        "window",
        "256 x 256 spins of the infinite lattice",
        "a torus",
        1 / 20,
        partial(lattice_row, "infinite:2", window=(256, 256)),
        partial(lattice_row, "torus:256x256"),
    ),
]
