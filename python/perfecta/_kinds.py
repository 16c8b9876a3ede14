"""The library's kinds of model, and the conversion of their arguments by form."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from . import _perfecta as native
from ._convert import PATHS, floats, integers, is_a, real, whole
from ._errors import InputError
from ._graph import Graph, as_graph, declaring, widened
from ._parameters import (
    InEdgeOrder,
    NumberTable,
    lists,
    number_table,
    per_edge,
    per_value,
    per_vertex,
    row_per_vertex,
)
from ._reading import TableOptions, keywords

#: The keywords for the names that Python reserves.
_RENAMED = {"lambda": "lam"}


class Argument(NamedTuple):
    """One argument of a kind, under the library's name."""

    name: str
    form: str
    is_required: bool
    default: float | str | None
    help: str


class Kind(NamedTuple):
    """A kind of model. Its arguments are listed by keyword."""

    name: str
    about: str
    variables: str
    arguments: dict[str, Argument]


def _keyword(name: str) -> str:
    return _RENAMED.get(name, name.replace("-", "_"))


KINDS = {
    name: Kind(name, about, variables, {_keyword(own[0]): Argument(*own) for own in arguments})
    for name, about, variables, arguments in json.loads(native.kinds())
}


class Specification:
    """Converts a user's arguments one by one, in the order of the kind's, and hands them to the library.

    Attributes:
        spec: The library's spec.
        arguments: The converted arguments, from which the same spec can be made again without any file.
    """

    def __init__(
        self, spec: native.Spec, arguments: dict[str, Any], weight: str | None, table: TableOptions
    ) -> None:
        self.spec = spec
        self.arguments = dict(arguments)
        self._weight = weight
        self._table = table

    def give(self, kind: Kind, given: dict[str, Any]) -> None:
        """Take the arguments that are not `None`."""
        for keyword, argument in kind.arguments.items():
            value = given.get(keyword)
            if value is None:
                continue
            if argument.form == "network":
                value = as_graph(value, self._weight, self._table, given.get("diagonal"), is_network=True)
            elif argument.form == "graph":
                # A model that ignores weights takes whatever a NetworkX graph keeps under that name.
                value = as_graph(value, None if is_a(value, "networkx", "Graph") else "weight", self._table)
            elif isinstance(value, PATHS) and argument.form not in ("word", "whole", "real", "integers"):
                value = self._read(argument, value)
            else:
                value = self._convert(keyword, argument, value)
            self._set(keyword, argument.name, value)

    def _set(self, keyword: str, name: str, value: Any) -> None:
        self.arguments[keyword] = value
        self.spec = self.spec.with_value(name, _plain(value))

    def _set_graph(self, graph: Graph) -> None:
        if graph is not self.arguments["graph"]:
            self._set("graph", "graph", graph)

    def _read(self, argument: Argument, path: Any) -> Any:
        value, graph = self.spec.read(argument.name, path, keywords(self._table))
        if graph is not None:
            self._set_graph(widened(self.arguments["graph"], graph))
        if isinstance(value, tuple):
            return NumberTable(*value)
        if argument.form == "per-value":
            return value.reshape(-1, self.arguments["q"])
        return InEdgeOrder(value) if argument.form == "per-edge" and isinstance(value, np.ndarray) else value

    def _convert(self, keyword: str, argument: Argument, value: Any) -> Any:
        name = f"the {keyword}"
        if argument.form in ("per-vertex", "per-value", "row-per-vertex"):
            self._set_graph(declaring(self.arguments["graph"], value))
        graph: Any = self.arguments.get("graph")
        match argument.form:
            case "real":
                return real(keyword, value)
            case "whole":
                return whole(keyword, value)
            case "word":
                return _word(keyword, value)
            case "integers" if isinstance(value, Iterable):
                return integers(name, list(value)).ravel().astype(float)
            case "integers":
                raise InputError(f"{keyword} must list whole numbers, such as [-1, 0, 1], not {value!r}")
            case "per-vertex":
                return per_vertex(name, value, graph, None if argument.is_required else 0.0)
            case "per-edge":
                return per_edge(name, value, graph)
            case "per-value":
                return per_value(name, value, graph, self.arguments["q"])
            case "lists":
                return lists(value, graph)
            case "row-per-vertex":
                return row_per_vertex(name, value, graph)
            case "table":
                return number_table(name, value)
        numbers = floats(name, value)
        return float(numbers) if numbers.ndim == 0 else numbers.copy()


def _word(keyword: str, value: Any) -> str:
    """Convert a word. Spins may also be given as their two values, in either order."""
    if isinstance(value, str):
        return value.lower()
    values = sorted(value) if keyword == "spins" and isinstance(value, Iterable) else None
    if values not in ([-1, 1], [0, 1]):
        choices = '"pm1" or "01"' if keyword == "spins" else "a string"
        raise InputError(f"{keyword} must be {choices}, not {value!r}")
    return "01" if values == [0, 1] else "pm1"


def _plain(value: Any) -> Any:
    if isinstance(value, Graph):
        return value._native
    if isinstance(value, InEdgeOrder):
        return value.numbers
    return value.ravel() if isinstance(value, np.ndarray) else value
