"""The two layers of a restricted Boltzmann machine, with the labels that its weights and biases may bring."""

from typing import Any

import numpy as np

from ._convert import Floats, floats
from ._errors import InputError
from ._frames import Axis, is_unlabelled, labelled
from ._labels import Labels
from ._parameters import as_series


class Layer:
    """The units along one axis of the weights, which may have labels of its own."""

    def __init__(self, letter: str, count: int, axis: Axis) -> None:
        self.units = [f"{letter}{unit}" for unit in range(count)]
        self._axis: Axis = None if is_unlabelled(axis) else axis
        own = self._named_by(self._axis)
        #: The place of each unit along the axis.
        self.order = np.arange(count)[slice(None) if own is None else own.order("the weights", axis)]

    def _named_by(self, axis: Axis) -> Labels | None:
        """Give the units' labels or their numbers, if the axis holds just those."""
        if axis is None:
            return None
        forms = Labels.of(self.units), Labels.numbered(len(self.units))
        return next((form for form in forms if set(map(str, axis)) == set(form.native.texts())), None)

    def bias(self, name: str, value: Any) -> Floats:
        """Convert a number, or one per unit. An array follows the weights."""
        series, count = as_series(value), len(self.units)
        bias = floats(name, value if series is None else series.cells)
        if bias.shape not in ((), (count,)):
            raise InputError(f"{name} has the shape {bias.shape}, but the weights have {count} such units")
        if series is not None and self._axis is None:
            bias = bias[(self._named_by(series.axes[0]) or Labels.of(self.units)).order(name, series.axes[0])]
        elif series is not None:
            bias = bias[Labels.of(self._axis).order(name, series.axes[0])]
        return np.full(count, bias)[self.order]


def layers(weights: Any) -> tuple[Floats, Layer, Layer]:
    """Convert weights of visible x hidden, and describe their two axes."""
    frame = labelled(weights)
    frame = frame and frame.indexed()
    cells = floats("the weights", weights if frame is None else frame.cells)
    if cells.ndim != 2:
        raise InputError(f"the weights have the shape {cells.shape}, but visible x hidden is needed")
    rows, columns = frame.axes if frame else (None, None)
    if (rows is not None and "h0" in rows) or (columns is not None and "v0" in columns):
        raise InputError("the labels of the weights say hidden x visible, but visible x hidden is needed")
    return cells, Layer("v", len(cells), rows), Layer("h", cells.shape[1], columns)
