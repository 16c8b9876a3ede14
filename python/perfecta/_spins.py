"""Models given by an energy."""

from collections.abc import Iterable
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _perfecta as native
from ._convert import Floats, integers, real, whole
from ._errors import InputError
from ._graph import Graph, GraphLike, Reading, as_graph, is_matrix, with_field
from ._labels import Labels
from ._layers import layers
from ._model import GraphModel, Model
from ._parameters import InEdgeOrder, Numbers, per_edge, per_value, per_vertex
from ._reading import TableOptions

#: `"pm1"` or `"01"`, or the two values themselves in either order.
Spins: TypeAlias = str | Iterable[int]


def _coding(spins: Any) -> str:
    if isinstance(spins, str):
        coding = spins.lower()
    else:
        values = sorted(spins) if isinstance(spins, Iterable) else None
        coding = "pm1" if values == [-1, 1] else "01" if values == [0, 1] else ""
    if coding not in ("pm1", "01"):
        raise InputError(f'spins must be "pm1" or "01", not {spins!r}')
    return coding


def _bonds(graph: Graph, coupling: float | InEdgeOrder) -> tuple[native.Graph, float]:
    """Give a weighted graph, and the number that multiplies its weights."""
    if isinstance(coupling, float):
        return graph._native, coupling
    return graph._with_weights(coupling.numbers)._native, 1.0


def _terms(
    graph: Graph,
    coupling: float | InEdgeOrder,
    field: float | Floats,
    diagonal: str | None,
    coding: str | None,
) -> tuple[native.Graph, float, float | Floats]:
    """Give the bonds, their multiplier, and the field with what the graph's diagonal adds to it."""
    bonds, scale = _bonds(graph, coupling)
    return bonds, scale, graph._native.add_diagonal(field, scale, diagonal, coding)


class Ising(GraphModel):
    """The weight `exp(beta * (coupling * sum of w x x' over edges + sum of field * x))`, each edge once.

    Args:
        graph: A generator such as `"torus:64x64"`, a path, a NetworkX graph, a `Graph`, or a symmetric or
            triangular matrix of weights w: NumPy, SciPy sparse, or a labelled pandas frame.
        coupling: A number, positive for a ferromagnet. Or one per edge, in place of the graph's weights: a
            mapping from pairs, or an array that follows `Graph.edges`.
        field: A number, or one per vertex: an array, a mapping or a series by label, or a file.
        beta: The inverse temperature.
        spins: `"pm1"` for -1 and 1, or `"01"`. The default is `"pm1"`, but an array or a frame needs it
            said, and so does a file or a `Graph` of a matrix with weights other than 1.
        weight: The attribute or the column that holds an edge's w, or `None` to make every w 1.
        diagonal: What a weighted self-loop or a diagonal cell means: `"field"` adds it to the field, times
            `coupling`, and `"ignore"` drops it.
        table: `delimiter` and `header`, for a file that could be read in two ways.
    """

    def __init__(
        self,
        graph: GraphLike,
        coupling: Numbers = 1.0,
        field: Numbers = 0.0,
        beta: float = 1.0,
        spins: Spins | None = None,
        weight: str | None = "weight",
        *,
        diagonal: str | None = None,
        **table: Unpack[TableOptions],
    ) -> None:
        coding, source = "pm1" if spins is None else _coding(spins), graph
        graph = as_graph(source, Reading.ANY_DIAGONAL, weight, table, diagonal)
        if spins is None and (is_matrix(source) or graph._is_weighted_matrix):
            raise InputError(
                'a matrix needs spins="pm1" or spins="01", since networks are fitted in both codings'
            )
        graph, field = with_field(graph, field, table)
        coupling, beta = per_edge("the coupling", coupling, graph), real("beta", beta)
        field = per_vertex("the field", field, graph, 0.0)
        model = native.Model.ising(*_terms(graph, coupling, field, diagonal, coding), beta, coding)
        self._define(
            model,
            graph._labels,
            graph=graph,
            coupling=coupling,
            field=field,
            beta=beta,
            spins=coding,
            diagonal=diagonal,
        )


class Potts(GraphModel):
    """The weight `exp(beta * (coupling * sum of w [x = x'] over edges + sum of field[v, x]))`.

    The values are 0 to q - 1. `field` is an array of n x q or height x width x q, a frame or a mapping by
    label, or a file. The other arguments are as for `Ising`.
    """

    def __init__(
        self,
        graph: GraphLike,
        q: int,
        coupling: Numbers,
        field: Any = None,
        beta: float = 1.0,
        weight: str | None = "weight",
        **table: Unpack[TableOptions],
    ) -> None:
        graph, q, beta = (
            as_graph(graph, Reading.ANY_DIAGONAL, weight, table),
            whole("q", q, 1, native.MAX_VALUES),
            real("beta", beta),
        )
        graph, field = with_field(graph, field, table, q)
        coupling = per_edge("the coupling", coupling, graph)
        bonds, scale = _bonds(graph, coupling)
        if field is not None:
            field = per_value("the field", field, graph, q)
        model = native.Model.potts(bonds, q, scale, None if field is None else field.ravel(), beta)
        self._define(model, graph._labels, graph=graph, q=q, coupling=coupling, field=field, beta=beta)


class BlumeCapel(GraphModel):
    """The weight `exp(coupling * sum of w x x' over edges + sum of field * x + sum of quadratic * x**2)`.

    `values` are the whole numbers that every variable can take. `quadratic` is given like `field`, and the
    other arguments are as for `Ising`.
    """

    def __init__(
        self,
        graph: GraphLike,
        values: Iterable[int],
        field: Numbers = 0.0,
        quadratic: Numbers = 0.0,
        coupling: Numbers = 1.0,
        weight: str | None = "weight",
        *,
        diagonal: str | None = None,
        **table: Unpack[TableOptions],
    ) -> None:
        graph = as_graph(graph, Reading.ZERO_DIAGONAL, weight, table, diagonal)
        graph, field = with_field(graph, field, table)
        graph, quadratic = with_field(graph, quadratic, table)
        if not isinstance(values, Iterable):
            raise InputError(f"values must list the values of a variable, such as [-1, 0, 1], not {values!r}")
        own = integers("the values", list(values)).ravel().tolist()
        coupling = per_edge("the coupling", coupling, graph)
        field, quadratic = (
            per_vertex("the field", field, graph, 0.0),
            per_vertex("quadratic", quadratic, graph, 0.0),
        )
        bonds, scale, linear = _terms(graph, coupling, field, diagonal, None)
        model = native.Model.blume_capel(bonds, scale, own, linear, quadratic)
        self._define(
            model,
            graph._labels,
            graph=graph,
            values=own,
            field=field,
            quadratic=quadratic,
            coupling=coupling,
            diagonal=diagonal,
        )


class RBM(Model):
    """A restricted Boltzmann machine: `exp(beta * (v @ weights @ h + v @ visible_bias + h @ hidden_bias))`.

    It is an Ising model on the visible units `"v0"`, `"v1"`, ... and then the hidden `"h0"`, ...

    Args:
        weights: An array or a frame of visible x hidden.
        visible_bias: A number, or one per visible unit. A series is matched to the labels of the weights, or
            if those have none, to the units' labels or numbers.
        hidden_bias: The same for the hidden units.
        spins: `"01"` for 0 and 1, as in scikit-learn, or `"pm1"` for -1 and 1. It is required, since the same
            numbers give different laws in the two codings.
        beta: The inverse temperature.
    """

    def __init__(
        self,
        weights: ArrayLike,
        visible_bias: ArrayLike = 0.0,
        hidden_bias: ArrayLike = 0.0,
        *,
        spins: Spins | None = None,
        beta: float = 1.0,
    ) -> None:
        if spins is None:
            raise InputError(
                'an RBM needs spins="01" or spins="pm1", since machines are fitted in both codings'
            )
        spins = _coding(spins)
        beta = real("beta", beta)
        weights, visible, hidden = layers(weights)
        biases = {
            "visible_bias": visible.bias("visible_bias", visible_bias),
            "hidden_bias": hidden.bias("hidden_bias", hidden_bias),
        }
        weights = weights[np.ix_(visible.order, hidden.order)]
        labels = Labels.of([*visible.units, *hidden.units])
        rows, columns = (index.astype(np.uint32) for index in weights.nonzero())
        matrix = native.Matrix.sparse(
            labels.native, rows, columns + np.uint32(len(weights)), weights[rows, columns]
        )
        model = native.Model.ising(matrix.couplings(), 1.0, np.concatenate([*biases.values()]), beta, spins)
        self._define(model, labels, weights=weights, **biases, spins=spins, beta=beta)
