"""The variables of a model, which is all that states and draws need to know of it."""

from . import _perfecta as native
from ._labels import Labels


class Variables:
    """The base of `Model`."""

    _native: native.Model
    _labels: Labels

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The side lengths, if the variables form a lattice in row-major order."""
        shape = self._native.shape()
        return None if shape is None else tuple(shape)
