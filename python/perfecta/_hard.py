"""Models given by constraints and plain weights."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from . import _perfecta as native
from ._convert import PATHS, Path, real, whole
from ._errors import InputError
from ._graph import Graph, GraphLike, as_unweighted, with_field
from ._labels import EdgeLabels, Labels
from ._model import GraphModel
from ._parameters import InEdgeOrder, Numbers, per_edge, per_vertex
from ._reading import TableOptions


class Coloring(GraphModel):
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
        graph, q = as_unweighted(graph, table), whole("q", q)
        own = None if lists is None else _lists(lists, graph)
        self._define(native.Model.coloring(graph._native, q, own), graph._labels, graph=graph, q=q, lists=own)


def _lists(lists: Any, graph: Graph) -> list[list[int] | None]:
    if isinstance(lists, PATHS):
        return graph._labels.native.read_lists(lists)
    if hasattr(lists, "items"):
        named = {graph._labels.column(label): colors for label, colors in lists.items()}
        lists = map(named.get, range(len(graph._labels)))
    try:
        return [
            None if colors is None else [whole("a colour", color) for color in colors] for colors in lists
        ]
    except TypeError as error:
        raise InputError(f"lists must hold a collection of colours per vertex: {error}") from None


class HardCore(GraphModel):
    """Independent sets, weighted by the product of their members' fugacities. The values are 0 and 1.

    Args:
        graph: As for `Coloring`.
        fugacity: A number, or one per vertex: an array, a mapping or a series by label, or a file.
    """

    def __init__(self, graph: GraphLike, fugacity: Numbers, **table: Unpack[TableOptions]) -> None:
        graph = as_unweighted(graph, table)
        graph, fugacity = with_field(graph, fugacity, table)
        fugacity = per_vertex("the fugacity", fugacity, graph)
        self._define(
            native.Model.hard_core(graph._native, fugacity), graph._labels, graph=graph, fugacity=fugacity
        )


class TwoSpin(GraphModel):
    """Values 0 and 1, with weight `beta` per 1-1 edge, `gamma` per 0-0 edge and `lam` per 1.

    `graph` is as for `Coloring`. `lam` is a number, or one per vertex.
    """

    def __init__(
        self, graph: GraphLike, beta: float, gamma: float, lam: Numbers, **table: Unpack[TableOptions]
    ) -> None:
        graph, beta, gamma = as_unweighted(graph, table), real("beta", beta), real("gamma", gamma)
        graph, lam = with_field(graph, lam, table)
        lam = per_vertex("lam", lam, graph)
        model = native.Model.two_spin(graph._native, beta, gamma, lam)
        self._define(model, graph._labels, graph=graph, beta=beta, gamma=gamma, lam=lam)


class Matching(GraphModel):
    """Matchings, weighted by the product of their edges' fugacities. The labels are pairs `(u, v)`.

    Args:
        graph: As for `Coloring`.
        fugacity: A number, or one per edge: a mapping from pairs, an array that follows `Graph.edges`, or a
            file.
    """

    def __init__(self, graph: GraphLike, fugacity: Numbers, **table: Unpack[TableOptions]) -> None:
        graph = as_unweighted(graph, table)
        if isinstance(fugacity, PATHS):
            # A file names the edges by the labels that the model gives them.
            read = native.Model.matching(graph._native, 1.0).labels().read_numbers(fugacity, None)
            fugacity = read if isinstance(read, float) else InEdgeOrder(read)
        fugacity = per_edge("the fugacity", fugacity, graph)
        model = native.Model.matching(
            graph._native, fugacity if isinstance(fugacity, float) else fugacity.numbers
        )
        self._define(model, EdgeLabels(model.labels(), graph._edge_labels()), graph=graph, fugacity=fugacity)


class SinkFree(GraphModel):
    """Uniform orientations in which an edge leaves every vertex.

    The labels are pairs `(u, v)`, and the value 1 means that the edge points from `u` to `v`. `graph` is as
    for `Coloring`.
    """

    def __init__(self, graph: GraphLike, **table: Unpack[TableOptions]) -> None:
        graph = as_unweighted(graph, table)
        edges, model = graph._edge_labels(), native.Model.sink_free(graph._native)
        self._define(model, Labels(model.labels(), edges), graph=graph)
