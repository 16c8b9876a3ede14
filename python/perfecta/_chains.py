"""Mixing times and couplings of Markov chains."""

from collections.abc import Hashable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _perfecta as native
from ._convert import PATHS, Floats, floats, optional_real, optional_whole, real, whole
from ._errors import InputError
from ._graph import as_matrix
from ._labels import Labels
from ._model import Model, check_model
from ._perfecta import Figure
from ._reading import TableOptions, keywords
from ._report import Report
from ._states import States, as_state
from ._work import Work


class Coupling(Report):
    """Independent runs of two coupled copies of a chain.

    Attributes:
        times: Evenly spaced times, from 0.
        hamming: The mean Hamming distance at each of them.
        not_coalesced: The share of the runs that had not met at each of them.
        coalescence_times: When each run met, or `None` if it gave up.
        coupling_time: The first time at which that share was at most `tv`.
        contraction: The exact worst expected distance one step after two states that differ at one variable.
        bound: A proved bound on the chain's distance, with its `source`, `rate` and `mixing_time`.
        notes: Remarks.
    """

    chain: str
    coupling: str
    seed: int
    runs: int
    tv: float
    times: list[int]
    hamming: list[float]
    not_coalesced: list[float]
    coalescence_times: list[int | None]
    coupling_time: int | None
    contraction: float | None
    bound: dict[str, Any] | None
    notes: list[str]

    def plot(self) -> Figure:
        """Chart the coupling's estimate of the distance, with the truth and the bound where known."""
        return self._figure()


class Mixing(Report):
    """The structure and the speed of a chain.

    Attributes:
        states: The number of states.
        labels: The label of each. A model's state is the tuple of its values.
        irreducible: Whether every state can reach every other.
        period: The least common multiple of the periods of the closed classes.
        reversible: Whether every stationary law is in detailed balance.
        classes: The communicating classes, each with its `states`, its `period` and whether it is `closed`.
        stationary: The stationary law of each closed class, as a row over all states.
        return_times: The expected time to return to each state, or `None` where it is infinite.
        absorption: For each transient `state`, the `probabilities` of the closed classes and the
            `expected_steps`.
        spectral_gap: One minus the second largest modulus of an eigenvalue.
        spectral_gap_error: An estimate of the gap's absolute error.
        mixing_time: The first time at which the distance is at most `tv`, if there is one.
        distance: The total variation distance from the limiting law at times 0, 1, and so on.
        distance_later: Pairs of a time and a distance, where the curve is too long to list step by step.
        bound: For a model's chain, a proved bound on the distance, if one applies.
        notes: What was left out or is in doubt.
    """

    states: int
    labels: list[Hashable]
    irreducible: bool
    period: int
    reversible: bool
    classes: list[dict[str, Any]]
    stationary: Floats
    return_times: list[float | None]
    absorption: list[dict[str, Any]]
    spectral_gap: float
    tv: float
    mixing_time: int | None
    distance: Floats
    bound: dict[str, Any] | None
    notes: list[str]

    def __init__(self, report: native.Report, labels: Labels | None) -> None:
        super().__init__(report)
        self.stationary, self.distance = np.array(self.stationary), np.array(self.distance)
        if labels is None:
            self.labels = [tuple(map(int, str(text).split(","))) for text in self.labels]
        else:
            self.labels = list(labels.objects)

    def plot(self, coupling: Coupling | None = None) -> Figure:
        """Chart the true distance, with any proved bound, and a coupling's estimate if given."""
        return self._figure(coupling)


def mixing(
    source: Any,
    *,
    chain: str | None = None,
    tv: float = 0.25,
    start: Any = None,
    floor: float | None = None,
    steps: int = 0,
    threads: int | None = None,
    weight: str = "weight",
    **table: Unpack[TableOptions],
) -> Mixing:
    """Find a chain's classes, stationary laws, spectral gap, distance curve and mixing time.

    Args:
        source: A small model, or a transition matrix: NumPy, SciPy sparse, a labelled frame or a file.
        chain: For a model, `"sweep"`, `"glauber"`, `"metropolis"`, `"flip"`, `"carlson-vigoda"`, `"star"`,
            `"drag"` or `"jerrum-sinclair"`. The default is Metropolis for colourings and Glauber otherwise.
        tv: The total variation distance that defines the mixing time.
        start: A state to start from in place of the worst: a matrix's label, or a model's values.
        floor: Follow the curve past the mixing time until it is at most this. 0.01 suits a chart.
        steps: Follow the curve for at least this many steps.
        threads: The default is one per core.
        weight: For a file with a row per step, the column of its chance, if several hold numbers.
        table: `delimiter` and `header`, for a file that could be read in two ways.
    """
    packed = keywords(table, weight)
    work = Work(threads=threads, progress=False).packed
    tv = real("tv", tv)
    steps = whole("steps", steps)
    floor = optional_real("floor", floor)
    if isinstance(source, Model):
        inner = check_model(source)
        first = None if start is None else ",".join(map(str, as_state(source, start, "the start")))
        return Mixing(native.mixing(inner, chain, (tv, first, floor, steps), work), None)
    if chain is not None:
        raise InputError("a matrix is its own chain, so it takes no chain=")
    if isinstance(source, PATHS):
        matrix = native.Matrix.read_transitions(source, packed)
        labels = Labels(matrix.labels())
    else:
        matrix, labels = as_matrix(source)
    first = None if start is None else labels.text(start)
    return Mixing(native.matrix_mixing(matrix, (tv, first, floor, steps), work), labels)


def couple(
    model: Model,
    *,
    chain: str | None = None,
    coupling: str | None = None,
    runs: int | None = None,
    steps: int | None = None,
    starts: tuple[States, States] | None = None,
    tv: float = 0.25,
    true_distance: bool = False,
    seed: int | None = None,
    threads: int | None = None,
) -> Coupling:
    """Run two copies of a model's chain on shared randomness, and check path coupling if the model is small.

    Args:
        model: The model, of any size.
        chain: `"metropolis"`, `"glauber"` or `"sweep"`, with the default of `mixing`.
        coupling: `"swap"`, `"identity"` or `"optimal"`. The default is the one that suits the chain.
        runs: The number of independent runs. The default is 1000, or fewer on a large model.
        steps: The steps after which a run gives up.
        starts: The two first states. The default is two that are far apart.
        tv: The tolerance of the reported times.
        true_distance: Whether to add the true distance curve, if the model is small enough.
        seed: As for `sample`.
        threads: The default is one per core.
    """
    inner, states = check_model(model), None
    if starts is not None:
        if len(starts) != 2:
            raise InputError(f"starts must hold two states, not {len(starts)}")
        states = [as_state(model, start, "a start") for start in starts]
    runs, steps = optional_whole("runs", runs), optional_whole("steps", steps)
    options = chain, coupling, runs, steps, states, real("tv", tv), bool(true_distance)
    work = Work(seed, threads, progress=False)
    return Coupling(native.couple(inner, options, work.seed, work.packed))


def _laws(first: ArrayLike, second: ArrayLike) -> tuple[Floats, Floats]:
    if hasattr(first, "keys") or hasattr(second, "keys"):
        raise InputError("the laws must be arrays over the same states, in the same order, without labels")
    laws = floats("the first law", first), floats("the second law", second)
    if laws[0].ndim != 1 or laws[1].ndim != 1:
        raise InputError(
            f"the laws have the shapes {laws[0].shape} and {laws[1].shape}, but they must be flat"
        )
    return laws


def total_variation(first: ArrayLike, second: ArrayLike) -> float:
    """Find the largest difference between the chances that two laws give to one event."""
    return native.total_variation(*_laws(first, second))


def optimal_coupling(first: ArrayLike, second: ArrayLike) -> dict[tuple[int, int], float]:
    """Find a joint law with these marginals whose two sides differ with chance `total_variation`.

    It maps pairs of positions to their probabilities, and leaves out those that are zero.
    """
    return {(x, y): chance for x, y, chance in native.optimal_coupling(*_laws(first, second))}
