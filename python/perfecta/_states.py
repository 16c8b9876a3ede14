"""States that users hand in, to be scored, audited or started from."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._convert import integers, is_a
from ._draws import Draws
from ._errors import InputError

if TYPE_CHECKING:
    from ._model import Model

#: `Draws`, an array of rows x variables or of lattices, a pandas frame or a dimod sample set. One state may
#: also be a flat array, a lattice, a mapping or a pandas series.
States: TypeAlias = Any
Cells: TypeAlias = NDArray[np.int8 | np.int32]


def as_states(model: "Model", states: States, name: str = "the samples") -> Cells:
    """Convert to the model's column order: a flat array for one state, and otherwise a row for each."""
    labels: Any = None
    if isinstance(states, Draws):
        if states.observed:
            raise InputError(f"{name} hold observables, not states")
        is_alike = states.model._labels is model._labels and not (states._job and states._job.piece)
        labels, states = None if is_alike else states.labels, states.values
    elif is_a(states, "dimod", "SampleSet"):
        labels, states = list(states.variables), states.record.sample
    elif is_a(states, "pandas", "DataFrame"):
        labels, states = states.columns, states.to_numpy()
    elif is_a(states, "pandas", "Series"):
        labels, states = states.index, states.to_numpy()
    elif isinstance(states, Mapping):
        labels, states = list(states), list(states.values())
    cells, width, lattice = integers(name, states), len(model._labels), model.shape
    if labels is not None:
        cells = np.ascontiguousarray(cells[..., model._labels.order(name, labels)])
    if cells.shape[1:] in ((width,), lattice):
        return cells.reshape(-1, width)
    if cells.shape in ((width,), lattice):
        return cells.reshape(width)
    raise InputError(f"{name} have the shape {cells.shape}, but the model has {width} variables")


def as_state(model: "Model", state: States, name: str) -> list[int]:
    """Convert exactly one state."""
    cells = as_states(model, state, f"the values of {name}")
    if cells.size != len(model._labels):
        raise InputError(f"{name} must be one state, not {len(cells)}")
    values: list[int] = cells.ravel().tolist()
    return values
