"""What all models have in common."""

import reprlib
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self, Unpack

from . import _perfecta as native
from ._convert import PATHS, Floats, Path, real, whole
from ._errors import InputError, warn
from ._graph import Graph
from ._labels import Labels
from ._reading import TableOptions, keywords
from ._states import States, as_samples
from ._variables import Variables
from ._work import RunOptions, Work


class Model(Variables):
    """A law on the states of labelled variables. It never changes: `given` and `replace` make new ones."""

    #: Arguments with which the class's constructor builds the model again, without reading or converting
    #: much.
    _arguments: dict[str, Any]
    _exact_ln_z: float | None = None

    def __init__(self) -> None:
        raise TypeError("build a model with one of its kinds, such as Ising or FactorGraph, or with load")

    def _define(self, model: native.Model, labels: Labels, /, **arguments: Any) -> None:
        self._native, self._labels, self._arguments = model, labels, arguments

    @property
    def labels(self) -> list[Hashable]:
        """The label of each variable, in column order."""
        check_model(self)
        return list(self._labels.objects)

    @property
    def state_names(self) -> dict[Hashable, list[str]]:
        """The names of the states of each variable that has them. In arrays, its values count them from 0."""
        return {self._labels.objects[column]: list(names) for column, names in self._state_names.items()}

    @property
    def evidence(self) -> dict[Hashable, Any]:
        """The values that the model is conditioned on, or the names of those states."""
        names = self._state_names
        return {
            self._labels.objects[column]: names[column][value] if column in names else value
            for column, value in self._native.clamps()
        }

    def given(self, evidence: Mapping[Any, int | str] | Path) -> Self:
        """Condition on the values of some variables: a mapping from labels, or a file of UAI evidence.

        A state that has a name is given by that.
        """
        check_model(self)
        if isinstance(evidence, PATHS):
            return self._with(self._native.read_evidence(evidence))
        if not hasattr(evidence, "items"):
            raise InputError(f"expected a mapping from labels to values, not {reprlib.repr(evidence)}")
        return self._clamped([self._clamp(*item) for item in evidence.items()])

    def _clamp(self, label: Hashable, value: Any) -> tuple[int, int]:
        column = self._labels.column(label)
        if column in self._state_names:
            return column, self._native.state_value(column, str(value))
        return column, whole(f"the value of {label!r}", value, -(2**31), 2**31 - 1)

    def _clamped(self, clamps: list[tuple[int, int]]) -> Self:
        return self._with(self._native.given(clamps)) if clamps else self

    def _with(self, conditioned: native.Model) -> Self:
        model = object.__new__(type(self))
        vars(model).update(vars(self), _native=conditioned, _exact_ln_z=None)
        return model

    def replace(self, **changes: Any) -> Self:
        """Change some of the constructor's arguments. The evidence and the graph's analysis are kept."""
        model = type(self)(**self._arguments | changes)
        if model._labels is not self._labels and model.labels != self.labels:
            raise InputError("replace keeps the variables and their order; for others, build a new model")
        return model._clamped(self._native.clamps())

    def log_weight(self, states: States, **table: Unpack[TableOptions]) -> Any:
        """Compute the logarithm of each state's weight, or minus infinity where it is infeasible.

        `states` is `Draws`, an array, a frame, a dimod sample set or a file, and gives an array with a number
        per row. A single state, as a flat array, a lattice or a mapping, gives a float. `table` is
        `delimiter` and `header`, for a file that could be read in two ways.
        """
        return self._observe(states, "log-weight", table)

    def log_prob(
        self,
        states: States,
        *,
        error: float = 0.1,
        confidence: float = 0.99,
        delimiter: str | None = None,
        header: bool | None = None,
        **options: Unpack[RunOptions],
    ) -> Any:
        """Compute the logarithm of each state's probability given the evidence: `log_weight` less ln Z.

        An exact ln Z is kept for later calls. If it can only be estimated, an `InputWarning` says by how much
        all the numbers may be off, which is one amount for all. The keywords are those of `log_weight` and of
        `count`.
        """
        log_weights = self._observe(states, "log-weight", {"delimiter": delimiter, "header": header})
        accuracy = real("the error", error), real("the confidence", confidence)
        if self._exact_ln_z is not None:
            return log_weights - self._exact_ln_z
        with Work(**options) as work:
            ln_z, caveat = native.normalizer(self._native, *accuracy, work.means)
        if caveat is None:
            self._exact_ln_z = ln_z
        else:
            warn(caveat)
        return log_weights - ln_z

    def energy(self, states: States, **table: Unpack[TableOptions]) -> Any:
        """Compute minus the log-weight at beta = 1, for the same inputs as `log_weight`."""
        return self._observe(states, "energy", table)

    def magnetization(self, states: States, **table: Unpack[TableOptions]) -> Any:
        """Compute the mean value, or for Potts models and colourings the lead of the commonest one."""
        return self._observe(states, "magnetization", table)

    def _observe(self, states: States, observable: str, table: TableOptions) -> Floats | float:
        check_model(self)
        packed = keywords(table)
        if isinstance(states, PATHS):
            return self._native.observe(states, [observable], packed)
        cells = as_samples(self, states).cells
        numbers = self._native.observe(cells.ravel(), [observable], packed)
        return float(numbers[0]) if cells.ndim == 1 else numbers

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self._arguments, self._native.clamps())

    def __repr__(self) -> str:
        size = self._native.describe().partition(": ")[2]
        size = ", ".join([size, *self._provenance()])
        return f"<{type(self).__name__}: {'; '.join(filter(None, [size, ', '.join(self._settings())]))}>"

    def _provenance(self) -> list[str]:
        """Say what was read that the settings do not show."""
        return []

    def _settings(self) -> Iterable[str]:
        for name, value in self._arguments.items():
            if isinstance(value, (int, float, str)):
                yield f"{name}={value!r}"
            elif value is not None and not isinstance(value, Graph):
                yield f"{name}=..."


def _restore(kind: type[Any], arguments: dict[str, Any], clamps: list[tuple[int, int]]) -> Any:
    return kind(**arguments)._clamped(clamps)


def check_model(model: Model, is_finite: bool = True) -> native.Model:
    """Give the extension's form of an argument that must be a model, and by default a finite one."""
    if not isinstance(model, Model):
        raise InputError(f"expected a model, such as Ising(graph), not this {type(model).__name__}")
    if is_finite:
        model._native.check_finite()
    return model._native
