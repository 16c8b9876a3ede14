"""Models given term by term, in arrays or in a file."""

import pathlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _perfecta as native
from ._convert import Floats, Path, floats, integers, is_a, optional_real, whole
from ._errors import FileError, InputError, MissingFileError
from ._frames import Labelled, labelled
from ._labels import Labels
from ._model import Model


class FactorGraph(Model):
    """A weight that is the product of tables.

    Args:
        variables: For each label, its values, which are whole numbers, or a count k for 0 to k - 1.
        factors: Pairs of some labels and a table of non-negative weights, with an axis for each of the labels
            that follows its values. A series or a frame is matched to the values by its labels, and to the
            variables by the names of its axes.
    """

    def __init__(
        self,
        variables: Mapping[Any, int | Iterable[int]],
        factors: Iterable[tuple[Sequence[Hashable], ArrayLike]],
    ) -> None:
        if not isinstance(variables, Mapping):
            raise InputError(
                f"variables must map each label to its values, not be a {type(variables).__name__}"
            )
        labels = Labels.of(variables)
        values = [_values(label, own) for label, own in variables.items()]
        tables = [_factor(f"factor {index}", factor, labels, values) for index, factor in enumerate(factors)]
        model = native.Model.factor_graph(
            labels.native, values, [(scope, table.ravel()) for scope, table in tables]
        )
        names = labels.objects
        factors = [([names[column] for column in scope], table) for scope, table in tables]
        self._define(model, labels, variables=dict(zip(names, values, strict=True)), factors=factors)

    def _settings(self) -> Iterable[str]:
        return ()


def _values(label: Hashable, values: int | Iterable[int]) -> list[int]:
    if not isinstance(values, Iterable):
        return list(range(whole(f"the number of values of {label!r}", values, 1, native.MAX_VALUES)))
    own: list[int] = integers(f"the values of {label!r}", list(values)).ravel().tolist()
    return own


def _factor(name: str, factor: Any, labels: Labels, values: list[list[int]]) -> tuple[list[int], Floats]:
    try:
        names, table = factor
        scope = [labels.column(label) for label in ([names] if isinstance(names, str) else names)]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a pair of a list of labels and a table") from None
    name, shape = f"the table of {name}", tuple(len(values[column]) for column in scope)
    frame = labelled(table)
    if frame is not None:
        frame = _along_scope(name, _unstacked(name, frame.indexed()), labels, scope)
    table = floats(name, table if frame is None else frame.cells)
    if table.shape != shape:
        raise InputError(f"{name} has the shape {table.shape}, but its variables need {shape}")
    for axis, own in enumerate(frame.axes if frame else ()):
        order = Labels.of(values[scope[axis]]).order(f"{name}, whose labels must be values", own)
        table = table.take(np.arange(shape[axis])[order], axis)
    return scope, table.copy()


def _unstacked(name: str, frame: Labelled) -> Labelled:
    """Give an axis to each level of a series' index, such as `groupby` makes."""
    if frame.cells.ndim != 1 or not is_a(frame.axes[0], "pandas", "MultiIndex"):
        return frame
    index = frame.axes[0].remove_unused_levels()
    if not index.is_unique or len(index) != np.prod(index.levshape) or np.min(index.codes) < 0:
        raise InputError(f"{name} must list every combination of values once")
    cells = np.empty(index.levshape, frame.cells.dtype)
    cells[tuple(index.codes)] = frame.cells
    return Labelled(cells, tuple(map(list, index.levels)), tuple(index.names))


def _along_scope(name: str, frame: Labelled, labels: Labels, scope: list[int]) -> Labelled:
    """Put the axes that are named after variables where the scope has those. The others keep their order."""
    variables = [None if own is None else labels.find(own) for own in frame.names]
    for own, variable in zip(frame.names, variables, strict=True):
        if variable is not None and variable not in scope:
            raise InputError(f"{name} has an axis for {own!r}, which is not one of its variables")
    named = {variable: axis for axis, variable in enumerate(variables) if variable is not None}
    if len(variables) != len(scope) or len(set(scope)) != len(scope):
        return frame
    others = (axis for axis in range(len(scope)) if axis not in named.values())
    return frame.transposed([named[variable] if variable in named else next(others) for variable in scope])


class FileModel(Model):
    """A model from a file. It keeps the file's bytes, so that a pickle works where the file is not."""

    # A pickle of 0.1 has no `all_variables`, and its model ignored a sampling set.
    def __init__(self, name: str, contents: bytes, beta: float | None, all_variables: bool = True) -> None:
        beta = optional_real("beta", beta)
        model = native.Model.read(name, contents, beta, all_variables)
        name = pathlib.Path(name).name
        labels = Labels(model.labels())
        self._define(model, labels, name=name, contents=contents, beta=beta, all_variables=all_variables)

    def _provenance(self) -> list[str]:
        return list(filter(None, [self._native.coding()]))

    def _settings(self) -> Iterable[str]:
        return [repr(self._arguments["name"])]


def load(
    path: Path,
    *,
    beta: float | None = None,
    evidence: Mapping[Any, int | str] | Path | None = None,
    all_variables: bool = False,
) -> Model:
    """Read a UAI or BIF network, a DIMACS formula, or dimod's JSON or COO text, each also gzipped.

    Args:
        path: The file.
        beta: For a dimod model, the inverse temperature in `exp(-beta * energy)`. The default is 1.
        evidence: What `Model.given` takes.
        all_variables: Ignore a formula's sampling set, which otherwise gives the variables.
    """
    file = pathlib.Path(path)
    try:
        contents = file.read_bytes()
    except OSError as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
        raise kind(f"{file}: {error.strerror}") from None
    model = FileModel(str(file), contents, beta, bool(all_variables))
    return model if evidence is None else model.given(evidence)
