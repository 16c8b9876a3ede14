"""Exact samples from a Markov chain of the user's own."""

import json
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _perfecta as native
from ._convert import real, whole
from ._errors import InputError
from ._work import Means

State = TypeVar("State", bound=Hashable)
Rational: TypeAlias = int | Fraction


@dataclass(frozen=True)
class Chain(Generic[State]):
    """A Markov chain whose stationary law is proportional to its weights, for `sample` to draw from.

    The samples are exact only if the bounds on mixing and on the least probability are true. Chances and
    weights are `int` or `Fraction`, since a chain in floats is not quite stationary.

    Attributes:
        start: A state of positive weight. A state is any hashable value.
        transitions: Gives where one step from a state can lead, staying put included, as a mapping or as
            pairs of a state and its chance. The chances sum to 1, or are whole numbers in proportion.
        weight: Gives a state's weight, in any scale.
        least_probability: No state that the chain can reach has a smaller stationary probability.
        mixing_time: From every state, so many steps bring the chain within `distance` of its stationary law.
        distance: The total variation distance of `mixing_time`, below 1/2.
        gap: In place of `mixing_time`, for a reversible chain: every eigenvalue but the first has a modulus
            of at most 1 minus this.
        step: A faster way to take one step. It gets a state and a `Random`, its only source of randomness,
            and returns the next state with exactly the law of `transitions`.
    """

    start: State
    transitions: Callable[[State], Mapping[State, Rational] | Iterable[tuple[State, Rational]]]
    weight: Callable[[State], Rational]
    _: KW_ONLY
    least_probability: Rational | float
    mixing_time: int | None = None
    distance: float = 0.25
    gap: Rational | float | None = None
    step: Callable[[State, native.Random], State] | None = None

    def __post_init__(self) -> None:
        if (self.mixing_time is None) == (self.gap is None):
            raise InputError("a chain needs either mixing_time or gap")
        for name in ("transitions", "weight", "step"):
            if not callable(getattr(self, name)) and (name != "step" or self.step is not None):
                raise InputError(f"{name} must be a function of a state, not {getattr(self, name)!r}")

    def _moves(self, state: State) -> list[tuple[State, Rational]]:
        moves = self.transitions(state)
        pairs: list[Any] = list(moves.items() if isinstance(moves, Mapping) else moves)
        for pair in pairs:
            if not isinstance(pair, (tuple, list)) or len(pair) != 2:
                raise InputError(f"a transition must be a pair of a state and its chance, not {pair!r}")
        return list(map(tuple, pairs))

    def _draw(self, n: int, means: Means) -> "ChainDraws[State]":
        least = self.least_probability
        if isinstance(least, float) and math.isfinite(least):
            # The float of a true bound, such as 0.1, may have been rounded up.
            least = Fraction(math.nextafter(least, 0))
        bounds: tuple[object, int | None, float]
        if self.gap is None:
            bounds = least, whole("mixing_time", self.mixing_time), real("the distance", self.distance)
        else:
            bounds = least, None, real("the gap", self.gap)
        functions = self.start, self._moves, self.weight, self.step
        states, receipt = native.sample_chain(functions, bounds, n, means)
        return ChainDraws(states, json.loads(receipt))


@dataclass(frozen=True, repr=False)
class ChainDraws(Sequence[State]):
    """Independent states of a `Chain`, as a sequence.

    Attributes:
        states: The same as a list.
        receipt: How they were made, and on which bounds their exactness rests.
    """

    states: list[State]
    receipt: dict[str, Any]

    @property
    def values(self) -> NDArray[np.object_]:
        """The states as a flat array of objects."""
        return np.fromiter(self.states, object, len(self))

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, key: Any) -> Any:
        return self.states[key]

    def __repr__(self) -> str:
        return (
            f"<ChainDraws: {len(self)} states, exact if the chain's bounds hold, seed {self.receipt['seed']}>"
        )
