"""The variables of a model, which is all that states and draws need to know of it."""

from functools import cached_property

from . import _perfecta as native
from ._labels import Labels


class Variables:
    """The base of `Model`."""

    _native: native.Model
    _labels: Labels

    @cached_property
    def _state_names(self) -> dict[int, list[str]]:
        """The names of the states of each column that has them."""
        return dict(self._native.state_names())

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The side lengths, if the variables form a lattice in row-major order."""
        shape = self._native.shape()
        return None if shape is None else tuple(shape)
