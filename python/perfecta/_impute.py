"""Tables with missing cells, completed by exact draws."""

import itertools
import json
import sys
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _perfecta as native
from ._convert import PATHS, is_a, plain, whole
from ._errors import InputError
from ._frames import computed, is_unlabelled, labelled
from ._model import Model, check_model
from ._named import categorical
from ._work import RunOptions, Work


def impute(model: Model, data: Any, m: int = 1, **options: Unpack[RunOptions]) -> Any:
    """Complete each row of a table `m` times, by independent exact draws given that row's answers.

    Args:
        model: The law of a complete row.
        data: A frame, whose columns are matched by label in any order and may include others, such as an id.
            Or an array of rows x variables, or of lattices. A cell is missing if it is NaN, `None`, masked,
            empty, or text such as `"NA"`.
        m: The number of completions of each row.
        options: `seed`, `threads`, `progress` and the keywords about methods, as for `sample`.

    Returns:
        A table in which rows `i * m` to `i * m + m - 1` complete row `i`. A frame of pandas, Polars or Arrow
        gives one of the same kind, with its other columns as they were. That of pandas repeats the index, and
        has the receipt in `attrs["receipt"]`. Any other labelled table gives a pandas frame, and an array
        gives one of `int64`.

    Raises:
        InputError: A cell holds no value of its variable, or a variable has no column.
        InfeasibleError: A row's answers have probability zero. The message names the row.
        OutOfReachError: No exact method can serve a row. The message names it.
    """
    check_model(model)
    m = whole("m", m)
    with Work(**options) as work:
        table = _table(model, data)
        answers = (*_plain_cells(table.answers, table.named), table.name)
        cells, receipt = native.impute(model._native, answers, m, work.means)
    values = cells.reshape(-1, len(model._labels))
    return table.completed(values, np.repeat(np.arange(len(table.answers)), m), receipt)


class _Array:
    """Rows in the model's column order."""

    def __init__(self, model: Model, data: Any) -> None:
        try:
            cells = plain(data)
        except ValueError as error:
            raise InputError(f"the data must be a table: {error}") from None
        width = len(model._labels)
        shapes = ((width,), model.shape)
        if cells.shape[1:] not in shapes and cells.shape not in shapes:
            raise InputError(f"the data have the shape {cells.shape}, but the model has {width} variables")
        self._shape = cells.shape[1:] if cells.shape[1:] in shapes else cells.shape
        self.answers = cells.reshape(-1, width)
        self.named: Mapping[int, list[str]] = {}

    def name(self, row: int) -> str:
        return f"row {row}"

    def completed(self, values: NDArray[Any], rows: NDArray[np.intp], receipt: str) -> Any:
        return values.astype(np.int64).reshape(-1, *self._shape)


class _Frame:
    """A frame of pandas, Polars or Arrow."""

    def __init__(self, model: Model, frame: Any) -> None:
        self._frame = frame
        #: The variables whose cells are the names of states, with those.
        self.named: Mapping[int, list[str]] = model._state_names
        self._is_pandas = is_a(frame, "pandas", "DataFrame")
        self._is_polars = is_a(frame, "polars", "DataFrame")
        self._names = frame.columns if self._is_pandas or self._is_polars else frame.column_names
        self._places = _places(model, self._names)
        if self._is_pandas:
            columns = [plain(frame.iloc[:, place]) for place in self._places]
        else:
            columns = [np.asarray(frame[self._names[place]]) for place in self._places]
        is_numeric = not self.named and all(column.dtype.kind in "biuf" for column in columns)
        self.answers = np.stack([own.astype(float if is_numeric else object) for own in columns], axis=1)

    def name(self, row: int) -> str:
        if self._is_pandas and not is_unlabelled(self._frame.index):
            return f"row {row}, whose index is {self._frame.index[row]}"
        return f"row {row}"

    def _spelled(self, variable: int, values: NDArray[Any]) -> Any:
        if variable not in self.named:
            return values
        names = self.named[variable]
        return categorical(values, names) if self._is_pandas else np.array(names)[values]

    def completed(self, values: NDArray[Any], rows: NDArray[np.intp], receipt: str) -> Any:
        spelled = map(self._spelled, itertools.count(), values.T.astype(np.int64, order="C"))
        columns = zip(self._places, spelled, strict=True)
        if self._is_polars:
            series = sys.modules["polars"].Series
            return self._frame[rows].with_columns(series(self._names[place], own) for place, own in columns)
        frame = self._frame.take(rows)
        if not self._is_pandas:
            for place, column in columns:
                frame = frame.set_column(place, self._names[place], [column])
            return frame
        # Setting columns one by one would leave the frame in as many fragments.
        parts = {
            place: frame.iloc[:, place].array for place in set(range(frame.shape[1])) - set(self._places)
        }
        parts.update(columns)
        completed = sys.modules["pandas"].DataFrame(dict(sorted(parts.items())), index=frame.index)
        completed.columns = frame.columns
        completed.attrs = {**frame.attrs, "receipt": json.loads(receipt)}
        return completed


def _table(model: Model, data: Any) -> _Array | _Frame:
    if isinstance(data, PATHS):
        raise InputError("the data must be a frame or an array; for a file, give pandas.read_csv(path)")
    data = computed(data)
    if (
        is_a(data, "pandas", "DataFrame")
        or is_a(data, "polars", "DataFrame")
        or is_a(data, "pyarrow", "Table")
    ):
        return _Frame(model, data)
    is_records = isinstance(data, list) and bool(data) and isinstance(data[0], Mapping)
    frame = labelled(data)
    if not is_records and not isinstance(data, Mapping) and (frame is None or frame.axes[-1] is None):
        return _Array(model, data if frame is None else frame.cells)
    import pandas as pd

    if frame is None:
        is_one_row = not is_records and all(np.ndim(cell) == 0 for cell in data.values())
        return _Frame(model, pd.DataFrame([data] if is_one_row else data))
    if frame.cells.ndim > 2:
        raise InputError(f"labelled data must have rows and columns, not the shape {frame.cells.shape}")
    index = frame.axes[0] if frame.cells.ndim == 2 else None
    return _Frame(model, pd.DataFrame(np.atleast_2d(frame.cells), index, frame.axes[-1]).infer_objects())


def _places(model: Model, names: Sequence[Hashable]) -> list[int]:
    """Find the column of each variable."""
    labels = model._labels
    texts = list(map(labels.text, names))
    try:
        return native.answer_columns(labels.native, texts)
    except InputError as error:
        if is_unlabelled(names) and len(names) == len(labels):
            return list(range(len(labels)))
        raise InputError(f"among the columns of the data, {error}") from None


def _plain_cells(
    answers: NDArray[Any], named: Collection[int]
) -> tuple[NDArray[np.float64], list[tuple[int, list[str]]]]:
    """Give the cells as numbers row by row, and the columns that the library must read as text instead."""
    if answers.dtype.kind in "biuf":
        return np.array(answers, float, order="C").ravel(), []
    if answers.dtype.kind not in "OU":
        raise InputError(f"the data must be made of numbers, not of values of type {answers.dtype.name}")
    cells = np.zeros(answers.shape)
    texts = []
    for variable, column in enumerate(answers.T):
        if variable in named:
            texts.append((variable, ["" if cell is None or cell != cell else str(cell) for cell in column]))
            continue
        try:
            cells[:, variable] = column
        except (TypeError, ValueError, OverflowError):
            texts.append((variable, list(map(str, column))))
    return cells.ravel(), texts
