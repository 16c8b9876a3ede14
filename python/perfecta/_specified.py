"""Models of the library's kinds."""

import inspect
from typing import Any, ClassVar, Self

from . import _perfecta as native
from ._errors import InputError
from ._graph import Graph
from ._kinds import KINDS, Kind, Specification
from ._labels import EdgeLabels, Labels
from ._model import Model


class SpecifiedModel(Model):
    """A model that the library builds from a kind and its arguments, with its own rules and defaults."""

    _kind: ClassVar[Kind]
    _spec: native.Spec

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            cls._kind = KINDS[kind]

    def _specify(self, given: dict[str, Any]) -> None:
        """Build it from a constructor's variables: the kind's arguments, and any `weight` and `table`."""
        spec = native.Spec(self._kind.name)
        specification = Specification(spec, {}, given.get("weight", "weight"), given.get("table", {}))
        for keyword, argument in self._kind.arguments.items():
            if argument.is_required and given.get(keyword) is None:
                raise InputError(f"{type(self).__name__} needs {keyword}=")
        specification.give(self._kind, given)
        model = specification.spec.build()
        defaults = {keyword: argument.default for keyword, argument in self._kind.arguments.items()}
        self._spec = specification.spec
        self._define(
            model, self._labels_of(model, specification.arguments), **defaults | specification.arguments
        )

    def _labels_of(self, model: native.Model, arguments: dict[str, Any]) -> Labels:
        if model.lattice() is not None or self._kind.variables == "own":
            return Labels(model.labels())
        graph: Graph = arguments["graph"]
        if self._kind.variables == "vertices":
            return graph._labels
        return EdgeLabels(model.labels(), graph._edge_labels())

    def replace(self, **changes: Any) -> Self:
        """Change some of the constructor's arguments. The evidence and the graph's analysis are kept."""
        # New numbers for the same graph need no other argument converted again.
        forms = "real", "per-vertex", "per-edge"
        numbers = [keyword for keyword, argument in self._kind.arguments.items() if argument.form in forms]
        if any(keyword not in numbers or value is None for keyword, value in changes.items()):
            return super().replace(**changes)
        specification = Specification(self._spec, self._arguments, "weight", {})
        specification.give(self._kind, changes)
        if specification.arguments.get("graph") is not self._arguments.get("graph"):
            return super().replace(**changes)
        model = self._with(specification.spec.build().given(self._native.clamps()))
        model._spec = specification.spec
        model._arguments = specification.arguments
        return model


class GraphModel(SpecifiedModel):
    """A model on a graph."""

    @property
    def graph(self) -> Graph:
        """The graph, which other models can share."""
        graph: Graph = self._arguments["graph"]
        return graph

    def _provenance(self) -> list[str]:
        return self.graph._describe_weights() if isinstance(self._arguments.get("coupling"), float) else []


def generated_class(kind: Kind) -> type[SpecifiedModel]:
    """Make the class of a kind that has none written for it, from the library's table."""
    place = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [
        inspect.Parameter(keyword, place, default=inspect.Parameter.empty if argument.is_required else None)
        for keyword, argument in kind.arguments.items()
    ]
    if any(argument.form == "network" for argument in kind.arguments.values()):
        parameters.append(inspect.Parameter("weight", inspect.Parameter.KEYWORD_ONLY, default="weight"))
    signature = inspect.Signature([*parameters, inspect.Parameter("table", inspect.Parameter.VAR_KEYWORD)])

    def initialize(self: SpecifiedModel, *arguments: Any, **keywords: Any) -> None:
        self._specify(signature.bind(*arguments, **keywords).arguments)

    lines = [f"    {keyword}: {argument.help}." for keyword, argument in kind.arguments.items()]
    members = {
        "__doc__": "\n".join([kind.about, "", "Args:", *lines]),
        "__init__": initialize,
        "__module__": "perfecta",
        "__signature__": signature,
    }
    base = GraphModel if "graph" in kind.arguments else SpecifiedModel
    return type(kind.name.title().replace("-", ""), (base,), members, kind=kind.name)
