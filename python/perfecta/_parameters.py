"""Parameters that belong to vertices or edges.

Each comes back as a copy in column order, so that a model stays the same when its user reuses an array.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._convert import Floats, floats, real, whole
from ._errors import InputError
from ._frames import Axis, Labelled, is_unlabelled, labelled
from ._graph import Graph
from ._labels import EdgeLabels, Labels

#: One number for all, an array in column order or in a lattice's shape, a mapping, a series or a frame
#: by label, or the path of a file.
Numbers: TypeAlias = Any
_SCALARS = (float, int, np.number, type(None))


class InEdgeOrder(NamedTuple):
    """Numbers that are known to follow `Graph.edges`."""

    numbers: Floats


class NumberTable(NamedTuple):
    """Numbers in rows and columns, with the names of the columns if they have any."""

    columns: int
    cells: Floats
    header: list[str] | None


def per_vertex(name: str, value: Numbers, graph: Graph, default: float | None = None) -> float | Floats:
    """Convert one number, or one per vertex. A mapping may leave out the vertices that have the `default`."""
    if isinstance(value, _SCALARS):
        return real(name, value)
    # The case of a loop that redraws with new fields skips the tests for other kinds of input.
    if type(value) is np.ndarray and value.ndim > 0:
        return _flat(name, floats(name, value), graph, ())
    series = as_series(value)
    if series is None and (frame := labelled(value)) is not None:
        value = _in_lattice_order(name, frame)
    numbers = _by_label(name, series or value, graph._labels, (), default)
    return float(numbers) if numbers.ndim == 0 else _flat(name, numbers, graph, ())


def _in_lattice_order(name: str, frame: Labelled) -> Floats:
    """Convert a frame in a lattice's shape, whose labels are coordinates if they are the numbers from 0."""
    numbers = floats(name, frame.cells)
    for axis, labels in enumerate(frame.axes):
        numbers = _in_numbered_order(name, numbers, axis, labels)
    return numbers


def _in_numbered_order(name: str, numbers: Floats, axis: int, labels: Axis) -> Floats:
    """Sort an axis whose labels are the numbers from 0. Other names, such as colours, go by position."""
    count = numbers.shape[axis]
    if labels is None or set(map(str, labels)) != set(map(str, range(count))):
        return numbers
    return numbers.take(np.arange(count)[Labels.numbered(count).order(name, labels)], axis)


def per_value(name: str, value: Any, graph: Graph, q: int) -> Floats:
    """Convert `q` numbers per vertex."""
    frame = labelled(value)
    if frame is None or frame.cells.ndim != 2:
        return _flat(name, _by_label(name, value, graph._labels, (q,), 0.0), graph, (q,))
    cells, (rows, columns), _ = frame.indexed()
    numbers = floats(name, cells)[graph._labels.order(name, rows)]
    return _flat(name, _in_numbered_order(name, numbers, 1, columns), graph, (q,))


def row_per_vertex(name: str, value: Any, graph: Graph) -> NumberTable:
    """Convert a row of numbers for each vertex. Rows that are too short are filled with NaN."""
    if isinstance(value, NumberTable):
        return value._replace(cells=floats(name, value.cells))
    order: Any = slice(None)
    if (frame := labelled(value)) is not None and frame.cells.ndim == 2:
        cells, (rows, columns), _ = frame.indexed()
        header = None if is_unlabelled(columns) else list(map(str, columns))
        return _table(name, floats(name, cells)[graph._labels.order(name, rows)], header)
    if isinstance(value, Mapping):
        order, value = graph._labels.order(name, value), list(value.values())
    if isinstance(value, (list, tuple)):
        ragged = [floats(name, row).ravel() for row in value]
        width = max(map(len, ragged), default=0)
        value = [np.pad(row, (0, width - len(row)), constant_values=np.nan) for row in ragged]
    return _table(name, floats(name, value)[order], None)


def number_table(name: str, value: Any) -> NumberTable:
    """Convert a table. The labels of a frame are places if they are the numbers from 0."""
    if isinstance(value, NumberTable):
        return value._replace(cells=floats(name, value.cells))
    frame = labelled(value)
    return _table(name, floats(name, value) if frame is None else _in_lattice_order(name, frame), None)


def _table(name: str, numbers: Floats, header: list[str] | None) -> NumberTable:
    if numbers.ndim != 2:
        raise InputError(f"{name} must have rows and columns, not the shape {numbers.shape}")
    return NumberTable(numbers.shape[1], numbers.flatten(), header)


def lists(lists: Any, graph: Graph) -> list[list[int] | None]:
    """Convert the values that some vertices may take."""
    if hasattr(lists, "items"):
        named = {graph._labels.column(label): colors for label, colors in lists.items()}
        lists = map(named.get, range(len(graph._labels)))
    try:
        return [
            None if colors is None else [whole("a colour", color) for color in colors] for colors in lists
        ]
    except TypeError as error:
        raise InputError(f"lists must hold a collection of colours per vertex: {error}") from None


def per_edge(name: str, value: Any, graph: Graph) -> float | InEdgeOrder:
    """Convert one number, or one per edge: an array that follows `Graph.edges`, or a mapping from pairs."""
    if isinstance(value, _SCALARS):
        return real(name, value)
    series = as_series(value)
    if series and is_unlabelled(series.axes[0]):
        value = series.cells
        series = None
    if isinstance(value, InEdgeOrder):
        numbers = floats(name, value.numbers)
    elif series or isinstance(value, Mapping):
        numbers = _by_label(name, series or value, EdgeLabels.of(graph._edge_labels()), (), None)
    else:
        numbers = floats(name, value).copy()
        if numbers.ndim == 0:
            return float(numbers)
        if graph._is_reordered:
            raise InputError(
                f"{name} is an array, but the edges were not listed in ascending order of their ends, "
                "so it could follow either order; give a mapping {(u, v): number}"
            )
    edges = graph._native.edge_count()
    if numbers.shape != (edges,):
        raise InputError(f"{name} has the shape {numbers.shape}, but there are {edges} edges")
    return InEdgeOrder(numbers)


def as_series(value: Any) -> Labelled | None:
    """Find numbers along one axis: a series, or a frame of one column or one row."""
    frame = labelled(value)
    if frame is None:
        return None
    frame = frame.indexed()
    if frame.cells.ndim == 2 and 1 in frame.cells.shape:
        axis = 0 if frame.cells.shape[1] == 1 else 1
        frame = Labelled(frame.cells.ravel(), (frame.axes[axis],), (frame.names[axis],))
    return frame if frame.cells.ndim == 1 else None


def _by_label(name: str, value: Any, labels: Labels, each: tuple[int, ...], default: float | None) -> Floats:
    if isinstance(value, Labelled):
        return floats(name, value.cells)[labels.order(name, value.axes[0])]
    if not isinstance(value, Mapping):
        return floats(name, value)
    listed = floats(name, list(value.values()))
    if value and listed.shape[1:] != each:
        raise InputError(f"each entry of {name} must have the shape {each}, not {listed.shape[1:]}")
    if default is None:
        return listed[labels.order(name, value)]
    numbers = np.full((len(labels), *each), default)
    numbers[[labels.column(label) for label in value]] = listed.reshape(-1, *each)
    return numbers


def _flat(name: str, numbers: Floats, graph: Graph, each: tuple[int, ...]) -> Floats:
    flat = (len(graph._labels), *each)
    if numbers.shape != flat:
        shapes = [flat] if graph.shape is None else [flat, (*graph.shape, *each)]
        if numbers.shape not in shapes:
            needed = " or ".join(map(str, dict.fromkeys(shapes)))
            raise InputError(f"{name} has the shape {numbers.shape}, but {needed} is needed")
    return numbers.reshape(flat).copy()
