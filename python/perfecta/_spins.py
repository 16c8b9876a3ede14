"""Models given by an energy. An argument that is `None` has the library's default."""

from collections.abc import Iterable
from typing import Any, TypeAlias, Unpack

import numpy as np

from ._graph import GraphLike
from ._layers import layers
from ._parameters import Numbers, NumberTable
from ._reading import TableOptions
from ._specified import GraphModel, SpecifiedModel

#: `"pm1"` or `"01"`, or the two values themselves in either order.
Spins: TypeAlias = str | Iterable[int]


class Ising(GraphModel, kind="ising"):
    """The weight `exp(beta * (coupling * sum of w x x' over edges + sum of field * x))`, each edge once.

    Args:
        graph: A generator such as `"torus:64x64"`, a path, a NetworkX graph, a `Graph`, or a symmetric or
            triangular matrix of weights w: NumPy, SciPy sparse, or a labelled pandas frame.
        coupling: A number, 1 by default and positive for a ferromagnet. Or one per edge, in place of the
            graph's weights: a mapping from pairs, an array that follows `Graph.edges`, or a file.
        field: A number, or one per vertex: an array, a mapping or a series by label, or a file.
        beta: The inverse temperature, 1 by default.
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
        coupling: Numbers = None,
        field: Numbers = None,
        beta: float | None = None,
        spins: Spins | None = None,
        weight: str | None = "weight",
        *,
        diagonal: str | None = None,
        **table: Unpack[TableOptions],
    ) -> None:
        self._specify(locals())


class Potts(GraphModel, kind="potts"):
    """The weight `exp(beta * (coupling * sum of w [x = x'] over edges + sum of field[v, x]))`.

    The values are 0 to q - 1. `field` is an array of n x q or height x width x q, a frame or a mapping by
    label, or a file. `interaction` is a symmetric q x q table of log-weights that takes the place of
    `[x = x']`. The other arguments are as for `Ising`.
    """

    def __init__(
        self,
        graph: GraphLike,
        q: int,
        coupling: Numbers,
        field: Any = None,
        beta: float | None = None,
        weight: str | None = "weight",
        *,
        interaction: Any = None,
        **table: Unpack[TableOptions],
    ) -> None:
        self._specify(locals())


class BlumeCapel(GraphModel, kind="blume-capel"):
    """The weight `exp(coupling * sum of w x x' over edges + sum of field * x + sum of quadratic * x**2)`.

    `values` are the whole numbers that every variable can take. `quadratic` is given like `field`, and the
    other arguments are as for `Ising`.
    """

    def __init__(
        self,
        graph: GraphLike,
        values: Iterable[int],
        field: Numbers = None,
        quadratic: Numbers = None,
        coupling: Numbers = None,
        weight: str | None = "weight",
        *,
        diagonal: str | None = None,
        **table: Unpack[TableOptions],
    ) -> None:
        self._specify(locals())


class Ordinal(GraphModel, kind="ordinal"):
    """The weight `exp(beta * (coupling * sum of w x x' over edges + sum of thresholds[v, x]))`.

    The values are 0, 1, and so on. `thresholds` has a row per item and a column per category from 1, as in
    bgms: an array, a frame, a mapping by label, or a file. NaN or minus infinity is a category that the item
    lacks. The other arguments are as for `Ising`.
    """

    def __init__(
        self,
        graph: GraphLike,
        thresholds: Any,
        coupling: Numbers = None,
        beta: float | None = None,
        weight: str | None = "weight",
        *,
        diagonal: str | None = None,
        **table: Unpack[TableOptions],
    ) -> None:
        self._specify(locals())


class RBM(SpecifiedModel, kind="rbm"):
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
        weights: Any,
        visible_bias: Any = 0.0,
        hidden_bias: Any = 0.0,
        *,
        spins: Spins | None = None,
        beta: float | None = None,
    ) -> None:
        if isinstance(weights, NumberTable):
            weights = weights.cells.reshape(-1, weights.columns)
        weights, visible, hidden = layers(weights)
        weights = weights[np.ix_(visible.order, hidden.order)]
        visible_bias = visible.bias("visible_bias", visible_bias)
        hidden_bias = hidden.bias("hidden_bias", hidden_bias)
        self._specify(locals())
