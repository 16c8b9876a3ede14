"""Models given by constraints and plain weights."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from ._convert import Path
from ._graph import GraphLike
from ._parameters import Numbers
from ._reading import TableOptions
from ._specified import GraphModel


class Coloring(GraphModel, kind="coloring"):
    """Uniform proper colourings with the colours 0 to q - 1.

    Args:
        graph: A generator such as `"torus:64x64"`, a path, a NetworkX graph, a matrix, a frame or a `Graph`.
        q: The number of colours.
        lists: The colours that some vertices may take: a mapping from labels, a file, or a list in column
            order with `None` for a vertex that may take any.
        table: `delimiter` and `header`, for a file that could be read in two ways. Every model takes them.
    """

    def __init__(
        self,
        graph: GraphLike,
        q: int,
        lists: Mapping[Any, Iterable[int]] | Iterable[Iterable[int] | None] | Path | None = None,
        **table: Unpack[TableOptions],
    ) -> None:
        self._specify(locals())


class HardCore(GraphModel, kind="hardcore"):
    """Independent sets, weighted by the product of their members' fugacities. The values are 0 and 1.

    Args:
        graph: As for `Coloring`.
        fugacity: A number, or one per vertex: an array, a mapping or a series by label, or a file.
    """

    def __init__(self, graph: GraphLike, fugacity: Numbers, **table: Unpack[TableOptions]) -> None:
        self._specify(locals())


class TwoSpin(GraphModel, kind="two-spin"):
    """Values 0 and 1, with weight `beta` per 1-1 edge, `gamma` per 0-0 edge and `lam` per 1.

    `graph` is as for `Coloring`. `lam` is a number, or one per vertex.
    """

    def __init__(
        self, graph: GraphLike, beta: float, gamma: float, lam: Numbers, **table: Unpack[TableOptions]
    ) -> None:
        self._specify(locals())


class Matching(GraphModel, kind="matching"):
    """Matchings, weighted by the product of their edges' fugacities. The labels are pairs `(u, v)`.

    Args:
        graph: As for `Coloring`.
        fugacity: A number, or one per edge: a mapping from pairs, an array that follows `Graph.edges`, or a
            file.
    """

    def __init__(self, graph: GraphLike, fugacity: Numbers, **table: Unpack[TableOptions]) -> None:
        self._specify(locals())


class Dimers(GraphModel, kind="dimers"):
    """Perfect matchings, weighted by the product of their edges' weights. The labels are pairs `(u, v)`.

    Args:
        graph: As for `Coloring`. On a lattice or on `"aztec:N"`, a row has a picture as a tiling.
        weight: The column or attribute that holds the weights, or `None` to give every edge 1.
    """

    def __init__(
        self, graph: GraphLike, *, weight: str | None = "weight", **table: Unpack[TableOptions]
    ) -> None:
        self._specify(locals())


class SinkFree(GraphModel, kind="sink-free"):
    """Uniform orientations in which an edge leaves every vertex.

    The labels are pairs `(u, v)`, and the value 1 means that the edge points from `u` to `v`. `graph` is as
    for `Coloring`.
    """

    def __init__(self, graph: GraphLike, **table: Unpack[TableOptions]) -> None:
        self._specify(locals())
