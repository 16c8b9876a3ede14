"""States that users hand in, to be scored, audited or started from."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._convert import Floats, floats, integers, is_a
from ._errors import InputError
from ._frames import Axis, is_unlabelled, labelled
from ._labels import Labels
from ._named import numbered
from ._variables import Variables

#: `Draws`, an array of rows x variables or of lattices, a frame of any library or a dimod sample set. One
#: state may also be a flat array, a lattice, a mapping or a series.
States: TypeAlias = Any
Cells: TypeAlias = NDArray[np.int8 | np.int32]

_COUNT, _ENERGY = "num_occurrences", "energy"


class Samples(NamedTuple):
    """States, with what a sample set or its frame says about each."""

    #: In the model's column order: a flat array for one state, and otherwise a row for each.
    cells: Cells
    #: How often each row occurred.
    counts: list[int] | None = None
    energies: Floats | None = None
    #: The columns beside the variables, by their names.
    vectors: Mapping[str, Any] = {}

    @property
    def is_sorted(self) -> bool:
        """Whether the rows ascend in energy, and so are not in the order in which they were drawn."""
        steps = np.diff([] if self.energies is None else self.energies)
        return bool((steps >= 0).all() and (steps > 0).any())


def as_samples(
    model: Variables, states: States, name: str = "the samples", asked: Collection[str] = ()
) -> Samples:
    """Convert states, and match their columns to the model's by label if they have any.

    A frame may also have the columns that are `asked` for.
    """
    labels: Axis = None
    vectors: Mapping[str, Any] = {}
    holds_names = False
    if hasattr(type(states), "_labelled_cells"):
        labels, states = states._labelled_cells(name, model._labels)
    elif is_a(states, "dimod", "SampleSet"):
        labels, vectors, states = list(states.variables), states.data_vectors, states.record.sample
    elif isinstance(states, Mapping):
        holds_names = bool(model._state_names)
        cells = list(states.values())
        labels, states = list(states), np.array(cells, object) if holds_names else integers(name, cells)
        # A mapping to whole columns has its labels along the first axis.
        states = states.T
    elif (frame := labelled(states)) is not None:
        labels, states, vectors = _split_off_vectors(model._labels, frame.axes[-1], frame.cells, asked)
        holds_names = bool(model._state_names) and not is_unlabelled(labels)
    if holds_names:
        states = numbered(model, states[..., model._labels.order(name, labels)])
        labels = None
    counts = _counts(vectors[_COUNT]) if _COUNT in vectors else None
    energies = floats("the energies", vectors[_ENERGY]) if _ENERGY in vectors else None
    return Samples(_arranged(model, name, integers(name, states), labels), counts, energies, vectors)


def _split_off_vectors(
    variables: Labels, labels: Axis, cells: NDArray[Any], asked: Collection[str]
) -> tuple[Axis, NDArray[Any], dict[str, Any]]:
    """Set aside the columns that are asked for, those that dimod writes, and a stored pandas index."""
    if labels is None:
        return labels, cells, {}
    others = {label: place for place, label in enumerate(labels) if variables.find(label) is None}
    # A sampler may add any vectors of its own to dimod's two.
    if not (_COUNT in others and _ENERGY in others):
        others = {
            label: others[label]
            for label in (_COUNT, _ENERGY, "__index_level_0__", *asked)
            if label in others
        }
    if not others:
        return labels, cells, {}
    kept = [place for place, label in enumerate(labels) if label not in others]
    vectors = {label: cells[..., place].reshape(-1) for label, place in others.items()}
    return [labels[place] for place in kept], cells[..., kept], vectors


def _counts(column: Any) -> list[int]:
    counts = integers(_COUNT, column)
    if (counts < 0).any():
        raise InputError(f"{_COUNT} must not be negative, as {counts.min()} is")
    listed: list[int] = counts.tolist()
    return listed


def _arranged(model: Variables, name: str, cells: Cells, labels: Axis) -> Cells:
    width, lattice = len(model._labels), model.shape
    if labels is not None:
        cells = np.ascontiguousarray(cells[..., model._labels.order(name, labels)])
    if cells.shape[1:] in ((width,), lattice):
        return cells.reshape(-1, width)
    if cells.shape in ((width,), lattice):
        return cells.reshape(width)
    raise InputError(f"{name} have the shape {cells.shape}, but the model has {width} variables")


def as_state(model: Variables, state: States, name: str) -> list[int]:
    """Convert exactly one state."""
    cells = as_samples(model, state, f"the values of {name}").cells
    if cells.size != len(model._labels):
        raise InputError(f"{name} must be one state, not {len(cells)}")
    values: list[int] = cells.ravel().tolist()
    return values
