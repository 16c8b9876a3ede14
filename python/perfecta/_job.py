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
    if isinstance(model, Model) and model._lattice is not None:
        if window is None or only is not None:
            instead = "" if only is None else ", and not by only="
            raise InputError(f"{model._lattice} is sampled by window=, such as (64, 64){instead}")
        corner = () if offset is None else _coordinates("offset", offset, -(2**63))
        return Window(model._lattice, _coordinates("window", window, 0), corner)
    check_model(model)
    if window is not None or offset is not None:
        raise InputError('window= and offset= belong to an infinite lattice, such as "infinite:2"; use only=')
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

    def plan(self, work: PackedWork) -> native.Plan:
        """Make its plan, which may say that it is out of reach."""
        model, piece, rows, options = self
        if piece is None:
            return native.Plan.whole(model._native, rows, options, work)
        if isinstance(piece, Only):
            return native.Plan.only(model._native, piece.columns, rows, options, work)
        return native.Plan.window(model._native, piece, rows, options, work)
