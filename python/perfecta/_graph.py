"""Graphs, from every kind of object that can stand for one."""

import itertools
import math
import numbers
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _perfecta as native
from ._convert import PATHS, Floats, aligned, floats, integers, is_a, whole
from ._errors import InputError
from ._frames import labelled
from ._labels import Labels
from ._reading import TableOptions, keywords

#: A generator such as `torus:64x64`, a path, a NetworkX graph, a square NumPy or SciPy sparse matrix, a
#: labelled pandas frame, or a `Graph`. Most of these classes are optional, so the type cannot name them.
GraphLike: TypeAlias = Any
#: Where the weights came from, why they cannot be used, whether they are the cells of a matrix, whether
#: only the edges name the vertices, and the names of the vertices' attributes.
Origin: TypeAlias = tuple[str | None, str | None, bool, bool, list[str]]


class Graph:
    """A simple undirected graph with labels and edge weights. Models that share one share its analysis.

    Args:
        source: A generator such as `"torus:64x64"`, a path, a NetworkX graph, or an adjacency matrix: NumPy,
            SciPy sparse, or a labelled pandas frame.
        weight: The attribute or the column that holds an edge's weight, or `None` to make every weight 1.
        table: `delimiter` and `header`, for a file that could be read in two ways.
    """

    _native: native.Graph
    #: The generator that makes the graph again, which pickles far smaller than the edges.
    _generator: str | None = None
    #: Whether the user listed the edges in another order than ours, so that "one number per edge" is
    #: ambiguous.
    _is_reordered = False

    def __init__(
        self, source: GraphLike, weight: str | None = "weight", **table: Unpack[TableOptions]
    ) -> None:
        vars(self).update(vars(as_graph(source, weight, table)))

    @classmethod
    def from_edges(
        cls,
        edges: ArrayLike,
        weights: ArrayLike | None = None,
        labels: int | Iterable[Hashable] | None = None,
    ) -> "Graph":
        """Build a graph from an m x 2 array of column numbers.

        `labels` gives each column's label, or only how many there are. The default is as many as the edges
        name.
        """
        ends = integers("the ends of edges", edges)
        if ends.size and (ends.shape[1:] != (2,) or ends.min() < 0):
            raise InputError(f"edges must be an m x 2 array of numbers from 0 up; the shape is {ends.shape}")
        if isinstance(labels, Iterable):
            return _listed(Labels.of(labels), ends, weights)
        count = int(ends.max(initial=-1)) + 1 if labels is None else whole("labels", labels)
        return _listed(Labels.numbered(count), ends, weights)

    @classmethod
    def _wrap(cls, graph: native.Graph, labels: Labels | None = None) -> Self:
        self = object.__new__(cls)
        self._native = graph
        if labels is not None:
            self._labels = labels
        return self

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self._native.labels())

    @property
    def labels(self) -> list[Hashable]:
        """The label of each vertex, in column order."""
        return list(self._labels.objects)

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The side lengths, if the vertices form a lattice in row-major order."""
        shape = self._native.shape()
        return None if shape is None else tuple(shape)

    @property
    def edges(self) -> NDArray[np.intp]:
        """The two columns of each edge, the smaller first, in ascending order."""
        return self._native.ends().astype(np.intp).reshape(-1, 2)

    @property
    def weights(self) -> Floats:
        """The weight of each of `edges`."""
        weights = self._native.weights()
        return np.ones(self._native.edge_count()) if weights is None else weights

    def _edge_labels(self) -> list[Hashable]:
        labels = self._labels.objects
        return [(labels[u], labels[v]) for u, v in self.edges.tolist()]

    def __repr__(self) -> str:
        size = self._native.lattice() or f"{len(self._labels)} vertices, {self._native.edge_count()} edges"
        return f"<Graph: {', '.join([size, *self._describe_weights()])}>"

    def _describe_weights(self) -> list[str]:
        source = self._native.origin()[0]
        return [] if source is None else [f"weights from {source}"]

    def __reduce__(self) -> tuple[Any, ...]:
        if self._generator is not None:
            return Graph, (self._generator,)
        origin, diagonal = self._native.origin(), self._native.diagonal()
        ends = self._native.ends()
        # Weights that cannot be used travel as their fault.
        weights = None if origin[1] else self._native.weights()
        if diagonal:
            vertices, loops = zip(*diagonal, strict=True)
            weights = np.append(np.ones(len(ends) // 2) if weights is None else weights, loops)
            ends = np.append(ends, np.repeat(vertices, 2))
        state = {"_is_reordered": self._is_reordered}
        return _listed, (self._labels, ends, weights, self.shape, origin, False), state

    def __setstate__(self, state: dict[str, bool]) -> None:
        # Pickles of format 1 have no origin, and say here that the graph was a matrix.
        if state.get("_is_weighted_matrix"):
            origin: Origin = "the matrix", None, True, False, []
            self._native = _listed(self._labels, self.edges, self.weights, self.shape, origin)._native
        self._is_reordered = state["_is_reordered"]


def _listed(
    labels: Labels,
    ends: NDArray[Any],
    weights: Any,
    shape: Sequence[int] | None = None,
    origin: Origin | None = None,
    notes_loops: bool = True,
) -> Graph:
    origin = origin or (None if weights is None else "an array", None, False, False, [])
    ends = aligned(ends, np.uint32).reshape(-1, 2)
    if weights is not None and (weights := floats("the edge weights", weights)).shape != (len(ends),):
        raise InputError(f"the edge weights have the shape {weights.shape}, but there are {len(ends)} edges")
    graph = Graph._wrap(
        native.Graph.from_edges(labels.native, ends.ravel(), weights, shape, origin, notes_loops), labels
    )
    graph._is_reordered = not np.array_equal(np.sort(ends).ravel(), graph._native.ends())
    return graph


#: Small graphs by their generator, so that a loop which names one again does not analyse it again.
_generated: dict[str, Graph] = {}
_MOST_REMEMBERED, _MOST_SIZE = 16, 2**16


def _remember(generator: str, graph: Graph) -> None:
    if graph._native.lattice() or len(graph._labels) + graph._native.edge_count() > _MOST_SIZE:
        return
    if len(_generated) >= _MOST_REMEMBERED:
        _generated.clear()
    _generated[generator] = graph


def as_graph(
    source: GraphLike,
    weight: str | None,
    table: TableOptions,
    diagonal: str | None = None,
    is_network: bool = False,
) -> Graph:
    """Make a `Graph` of anything that stands for one. The cells of a network's matrix are couplings."""
    packed = keywords(table, weight, diagonal)
    if is_a(source, "networkx", "Graph"):
        return _from_networkx(source, weight, diagonal)
    if isinstance(source, PATHS):
        if weight == "weight" and isinstance(source, str) and (known := _generated.get(source)):
            return known
        graph = Graph._wrap(native.Graph.read(source, packed))
        if isinstance(source, str) and (native.Graph.is_generator(source) or graph._native.lattice()):
            _check_unnamed(weight)
            graph._generator = source
            _remember(source, graph)
        return graph
    _check_unnamed(weight)
    graph = source if isinstance(source, Graph) else _from_matrix(source, is_network)
    if weight is not None or graph._native.lattice():
        return graph
    unweighted = _listed(graph._labels, graph._native.ends(), None, graph.shape)
    unweighted._is_reordered = graph._is_reordered
    return unweighted


def _check_unnamed(weight: str | None) -> None:
    if weight not in ("weight", None):
        raise InputError(f"only a file or a NetworkX graph has edge attributes such as {weight!r}")


def declaring(graph: Graph, field: Any) -> Graph:
    """Add the isolated vertices that a labelled field declares to the graph of an edge list."""
    if not hasattr(field, "keys") or not graph._native.origin()[3]:
        return graph
    names = field.index if is_a(field, "pandas", "DataFrame") else field.keys()
    return widened(graph, graph._native.declare(list(map(str, names))))


def widened(graph: Graph, wider: native.Graph) -> Graph:
    """Keep a graph, with its labels as objects, unless vertices were added to it."""
    return graph if len(wider.labels()) == len(graph._labels) else Graph._wrap(wider)


def _from_matrix(source: Any, is_network: bool) -> Graph:
    matrix, labels = as_matrix(source)
    return Graph._wrap(matrix.couplings() if is_network else matrix.adjacency(), labels)


def _from_networkx(graph: Any, weight: str | None, diagonal: str | None) -> Graph:
    labels = Labels.of(graph)
    columns = {vertex: column for column, vertex in enumerate(labels.objects)}
    ends = np.fromiter(map(columns.__getitem__, itertools.chain.from_iterable(graph.edges())), np.uint32)
    weights, source, fault = None, None, None
    try:
        if weight is not None and ends.size:
            weights, source = _weights_of(graph, weight)
    except InputError as error:
        if weight != "weight":
            raise
        # Only a model that uses weights will meet this.
        fault = str(error)
    notes_loops = diagonal is None or source is None
    attributes = sorted(map(str, set().union(*(data for _, data in graph.nodes(data=True)))))
    origin = source, fault, False, False, attributes
    return _listed(labels, ends, weights, _sides(labels.objects), origin, notes_loops)


def _weights_of(graph: Any, weight: str) -> tuple[Floats | None, str | None]:
    """Find the weights of a NetworkX graph's edges, and say where they are."""
    edges = list(graph.edges(data=True))
    examples: dict[Any, Any] = {}
    for *_, data in edges:
        examples |= data
    kinds = [
        (str(name), isinstance(value, numbers.Real) and not isinstance(value, bool))
        for name, value in examples.items()
    ]
    place = native.Graph.choose_weight(weight, kinds)
    if place is None:
        return None, None
    name = list(examples)[place]
    for u, v, data in edges:
        if name not in data:
            raise InputError(
                f"the edge {u!r} - {v!r} has no {name!r}, but others have; give it one, or give weight=None"
            )
    return floats("the edge weights", [data[name] for *_, data in edges]), f'the attribute "{name}"'


def _sides(labels: Sequence[Hashable]) -> list[int] | None:
    """Find the side lengths, if the labels are coordinates in row-major order, as NetworkX's grids have."""
    last = labels[-1] if labels else None
    if not isinstance(last, tuple) or not last or not all(isinstance(x, int) and x >= 0 for x in last):
        return None
    shape = [x + 1 for x in last]
    fits = math.prod(shape) == len(labels) and list(itertools.product(*map(range, shape))) == labels
    return shape if fits else None


def as_matrix(source: Any) -> tuple[native.Matrix, Labels]:
    """Convert a dense, sparse or labelled square matrix."""
    frame = labelled(source)
    if frame is not None and frame.cells.ndim == 2 and frame.axes[1] is not None:
        cells, (index, names), _ = frame.indexed()
        if cells.shape[1] == cells.shape[0] + 1:
            raise InputError(
                f"the matrix has the shape {cells.shape}, but it must be square; if its first column holds "
                "the labels, read it with index_col=0"
            )
        rows, columns = Labels.of(names if index is None else index), Labels.of(names)
        matrix = native.Matrix.framed(
            rows.native.texts(), columns.native.texts(), floats("the matrix", cells)
        )
        return matrix, columns if matrix.labels().texts() == columns.native.texts() else rows
    if hasattr(source, "tocoo"):
        labels, cells = _square(source.shape), source.tocoo()
        row, column = cells.row.astype(np.uint32), cells.col.astype(np.uint32)
        return native.Matrix.sparse(labels.native, row, column, floats("the matrix", cells.data)), labels
    # A list of two pairs could be edges as well as a matrix, so tuples count as neither.
    is_nested = isinstance(source, list) and all(isinstance(row, list) for row in source)
    if not is_nested and not hasattr(source, "__array__"):
        raise InputError(
            "expected a generator's name, a path, a NetworkX graph, a square matrix or a frame, "
            f"not this {type(source).__name__}; for a list of edges there is Graph.from_edges"
        )
    cells = floats("the matrix", source)
    labels = _square(cells.shape)
    return native.Matrix.dense(labels.native, cells), labels


def _square(shape: tuple[int, ...]) -> Labels:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"the matrix has the shape {shape}, but it must be square")
    return Labels.numbered(shape[0])
