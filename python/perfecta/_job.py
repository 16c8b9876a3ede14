"""All that defines the rows of an exact run."""

from collections.abc import Hashable, Iterable
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeAlias

from . import _perfecta as native
from ._convert import whole
from ._errors import InputError
from ._model import Model, check_model
from ._work import PackedOptions, PackedWork

#: A number for each dimension.
Sides: TypeAlias = int | Iterable[int]


def observables(observe: str | Iterable[str] | None) -> list[str]:
    """Give the names of the observables, each once."""
    if observe is None:
        return []
    names = observe.split(",") if isinstance(observe, str) else observe
    return list(dict.fromkeys(map(native.observable, names)))


class Window(NamedTuple):
    """A box of an infinite lattice."""

    lattice: str
    sides: tuple[int, ...]
    offset: tuple[int, ...]

    @property
    def width(self) -> int:
        """The number of sites."""
        return prod(self.sides)

    def labels(self, model: Model) -> list[Hashable]:
        """List the coordinates of the sites, in row-major order."""
        corner = self.offset or (0,) * len(self.sides)
        return list(product(*(range(x, x + side) for x, side in zip(corner, self.sides, strict=True))))


class Only(NamedTuple):
    """Some of a model's variables."""

    columns: list[int]

    @property
    def sides(self) -> None:
        """They form no lattice."""

    @property
    def width(self) -> int:
        """The number of variables."""
        return len(self.columns)

    def labels(self, model: Model) -> list[Hashable]:
        """List their labels."""
        return [model._labels.objects[column] for column in self.columns]


def piece(model: Model, only: Any, window: Any, offset: Any) -> Window | Only | None:
    """Say which piece of each sample is wanted, if not all of it."""
    if (window is not None or offset is not None) and only is not None:
        raise InputError("a piece of a sample is named by window=, and not by only= as well")
    if window is not None or offset is not None:
        sides = () if window is None else _coordinates("window", window, 0)
        corner = () if offset is None else _coordinates("offset", offset, -(2**63))
        return Window(check_model(model, is_finite=False).lattice() or "", sides, corner)
    check_model(model, is_finite=only is not None)
    if only is None:
        return None
    is_one = isinstance(only, str) or not isinstance(only, Iterable)
    if is_one or (isinstance(only, tuple) and model._labels.find(only) is not None):
        only = [only]
    return Only([model._labels.column(label) for label in only])


def _coordinates(name: str, numbers: Any, low: int) -> tuple[int, ...]:
    listed = numbers if isinstance(numbers, Iterable) and not isinstance(numbers, str) else [numbers]
    return tuple(whole(f"each number of {name}", number, low, 2**63 - 1) for number in listed)


class Job(NamedTuple):
    """A request for exact rows."""

    model: Model
    piece: Window | Only | None
    rows: int
    options: PackedOptions

    @property
    def width(self) -> int:
        """The number of variables in a row."""
        return len(self.model._labels) if self.piece is None else self.piece.width

    def request(self) -> native.Request:
        """Give the library's form of it, apart from the options."""
        request = native.Request(self.model._native, self.rows)
        if self.piece is None:
            return request
        if isinstance(self.piece, Only):
            return request.only(self.piece.columns)
        request = request.window(self.piece.sides)
        return request.offset(self.piece.offset) if self.piece.offset else request

    def plan(self, work: PackedWork) -> native.Plan:
        """Make its plan, which may say that it is out of reach."""
        return self.request().plan(self.options, work)
