"""Frames and series of any library, as cells with the labels of their axes. No library is imported for it."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._convert import is_a, plain
from ._errors import InputError

#: A list or a pandas index, or `None` for an axis without labels.
Axis = Any
#: An object with one of these may have named columns, which `np.asarray` would drop.
_FRAME_MARKS = ("columns", "column_names", "__dataframe__", "__narwhals_dataframe__")


class Labelled(NamedTuple):
    """An array with labels along some of its axes."""

    cells: NDArray[Any]
    axes: tuple[Axis, ...]
    #: What each axis is called, if anything: pandas calls those of a cross-tabulation by its two variables.
    names: tuple[Hashable, ...]

    def indexed(self) -> "Labelled":
        """Take a first column of text as the labels of the rows, as a frame without an index has them."""
        if self.cells.ndim != 2 or not self.cells.size or not is_unlabelled(self.axes[0]):
            return self
        first, columns = self.cells[:, 0].tolist(), self.axes[1]
        if columns is None or not all(isinstance(cell, str) for cell in first):
            return self
        return Labelled(self.cells[:, 1:], (first, columns[1:]), (columns[0], self.names[1]))

    def transposed(self, order: Sequence[int]) -> "Labelled":
        """Put the axes in this order."""
        axes = tuple(self.axes[axis] for axis in order)
        return Labelled(self.cells.transpose(order), axes, tuple(self.names[axis] for axis in order))


def is_unlabelled(axis: Axis) -> bool:
    """Tell whether an axis has no labels, or only the numbers that pandas gives to one without."""
    return axis is None or (is_a(axis, "pandas", "RangeIndex") and (axis.start, axis.step) == (0, 1))


def computed(value: Any) -> Any:
    """Compute a lazy frame or array of Dask or Polars. Anything else stays as it is."""
    if hasattr(type(value), "__dask_graph__") and value.__dask_graph__() is not None:
        return value.compute()
    return value.collect() if is_a(value, "polars", "LazyFrame") else value


def labelled(value: Any) -> Labelled | None:
    """Take a frame, a series or a labelled array apart. Anything without labels gives `None`."""
    value = computed(value)
    # Frames make attributes of their columns, so only the class tells what they can do.
    kind = type(value)
    if is_a(value, "xarray", "DataArray"):
        return Labelled(value.to_numpy(), tuple(map(value.indexes.get, value.dims)), value.dims)
    if hasattr(kind, "iloc") and hasattr(kind, "axes"):
        return Labelled(plain(value), tuple(value.axes), tuple(axis.name for axis in value.axes))
    if isinstance(value, np.ndarray):
        return _by_columns(value, value.dtype.names) if value.dtype.names else None
    if not any(hasattr(kind, mark) for mark in _FRAME_MARKS):
        return None
    try:
        return _by_columns(value, value.column_names if hasattr(kind, "column_names") else value.columns)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"cannot read the columns of this {kind.__name__}; convert it to pandas") from error


def _by_columns(frame: Any, names: Sequence[str]) -> Labelled:
    columns = [np.asarray(frame[name]) for name in names]
    if any(column.ndim != 1 for column in columns):
        raise InputError("each column of a frame must hold one value per row")
    if any(column.dtype.kind not in "biuf" for column in columns):
        columns = [column.astype(object) for column in columns]
    cells = np.stack(columns, axis=1) if columns else np.empty((0, 0))
    # Polars makes these names up for an array.
    is_made_up = all(name == f"column_{number}" for number, name in enumerate(names))
    return Labelled(cells, (None, None if is_made_up else list(names)), (None, None))
