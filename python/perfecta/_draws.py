"""Rows, with their labels and the record of how they were made."""

import json
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _html
from . import _perfecta as native
from ._convert import Path, integers
from ._errors import InputError
from ._labels import Labels
from ._named import categorical

if TYPE_CHECKING:
    import pandas as pd

    from ._job import Job
    from ._model import Model

#: The most rows and columns of a notebook's table, and the most sites of its picture.
_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_SITES = 9, 20, 2**22


def index(labels: Iterable[Hashable]) -> "pd.Index[Any]":
    """Make a pandas index in which a tuple stays one label."""
    import pandas as pd

    return pd.Index(list(labels), tupleize_cols=False)


class Draws:
    """The rows of a run. `np.asarray`, `len`, indexing, iteration, `shape` and `mean` act on `values`.

    Attributes:
        narrow: The rows in the narrowest signed integer type, usually `int8`, without a copy. NumPy's
            products overflow in that type without a warning, so it is for storing rows, not for arithmetic.
        model: The model that they were drawn from.
        observed: The names of the observables that take the place of the states, if any.
    """

    def __init__(
        self,
        model: "Model",
        cells: NDArray[Any],
        receipt: str,
        observed: Sequence[str],
        job: "Job | None" = None,
    ) -> None:
        self.narrow: NDArray[Any] = cells.reshape(
            -1, len(observed) or (job.width if job else len(model._labels))
        )
        self.model = model
        self.observed = observed
        self._receipt = receipt
        self._job = job

    @cached_property
    def values(self) -> NDArray[Any]:
        """An array of rows x variables as `int64`, or of rows x observables. It is made on first use."""
        values: NDArray[Any] = self._widened(self.narrow)
        return values

    @property
    def _cells(self) -> NDArray[Any]:
        """The values without making them. Once they are made, their owner may have changed them."""
        return self.values if "values" in vars(self) else self.narrow

    def _widened(self, cells: Any) -> Any:
        return cells if self.observed else cells.astype(np.int64, copy=False)

    def __getstate__(self) -> dict[str, Any]:
        is_changed = self._cells is not self.narrow and not np.array_equal(self._cells, self.narrow)
        return {name: value for name, value in vars(self).items() if name != "values" or is_changed}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Release 0.1 stored the narrow array as the values.
        if "narrow" not in state:
            self.narrow = vars(self).pop("values")

    @cached_property
    def labels(self) -> list[Hashable]:
        """The label of each column. Those of a window are coordinates."""
        piece = self._job and self._job.piece
        return list(self.observed) or (piece.labels(self.model) if piece else self.model.labels)

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows and of columns."""
        return self.narrow.shape

    def mean(self, axis: int | tuple[int, ...] | None = None, **options: Any) -> Any:
        """Average all the values, each column with `axis=0`, or each row with `axis=1`, as NumPy does."""
        return self._cells.mean(axis, **options)

    @property
    def _sides(self) -> tuple[int, ...] | None:
        piece = self._job and self._job.piece
        return None if self.observed else piece.sides if piece else self.model.shape

    def _labelled_cells(self, name: str, labels: Labels) -> tuple[list[Hashable] | None, NDArray[Any]]:
        """Give the states with their labels, or with `None` if they are known to have the given ones."""
        if self.observed:
            raise InputError(f"{name} hold observables, not states")
        is_alike = self.model._labels is labels and not (self._job and self._job.piece)
        return None if is_alike else self.labels, self._cells

    def _request(self) -> native.Request:
        return self._job.request() if self._job else native.Request(self.model._native, 0)

    @cached_property
    def receipt(self) -> dict[str, Any]:
        """How the rows were made: `version`, `seed`, `count`, `exact`, `corrections` and `parts`."""
        receipt: dict[str, Any] = json.loads(self._receipt)
        return receipt

    @property
    def grid(self) -> NDArray[Any]:
        """A view of the `values` of a lattice model, as rows x height x width."""
        shape = self._sides
        if shape is None:
            raise InputError("a grid needs the states of a model on a lattice, such as torus:64x64")
        return self.values.reshape(-1, *shape)

    def to_pandas(self) -> "pd.DataFrame":
        """Make a frame with the labels on its columns. It shares the memory of `values`.

        If states have names, it is a copy, with those as categories.
        """
        import pandas as pd

        frame = pd.DataFrame(self.values, columns=index(self.labels), copy=False)
        named = {} if self.observed or not self.model._state_names else self.model.state_names
        if not named:
            return frame
        columns = zip(self.labels, self.values.T, strict=True)
        return pd.DataFrame(
            {label: categorical(own, named[label]) if label in named else own for label, own in columns}
        )

    def picture(self, rows: int | None = None) -> bytes:
        """Draw the states of a lattice model side by side, or the first `rows` of them, as a PNG file."""
        states = self._states()[:rows]
        return self._request().picture(states.ravel(), len(states))

    def save(self, path: Path) -> None:
        """Write the states as `.csv`, `.npy`, `.jsonl`, `.parquet` or `.png`, whole or not at all."""
        self._request().save(self._states().ravel(), len(self), path)

    def _states(self) -> NDArray[Any]:
        if self.observed:
            raise InputError(
                "these draws hold observables, not states; write them through to_pandas or values"
            )
        return integers("the values", self._cells)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        # A caller who names a type is spared the wide copy in between.
        return np.array(
            self.values if dtype is None or copy is False else self._cells, dtype=dtype, copy=copy
        )

    def __len__(self) -> int:
        return len(self.narrow)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return map(self._widened, self._cells)

    def __getitem__(self, key: Any) -> Any:
        return self._widened(self._cells[key])

    def _summary(self) -> str:
        (rows, columns), receipt = self.shape, self.receipt
        methods = " and ".join(dict.fromkeys(part["method"] for part in receipt["parts"]))
        kind = f"{'exact' if receipt['exact'] else 'approximate'} row{'' if rows == 1 else 's'}"
        return f"{rows} {kind} x {columns} columns{methods and ' by '}{methods}, seed {receipt['seed']}"

    def __repr__(self) -> str:
        return f"<Draws: {self._summary()}>"

    def _pictured_rows(self) -> int:
        is_plane = len(self._sides or ()) == 2
        return min(len(self), _SHOWN_ROWS, _SHOWN_SITES // self.shape[1]) if is_plane else 0

    def _repr_png_(self) -> bytes | None:
        return self.picture(self._pictured_rows()) if self._pictured_rows() else None

    def _repr_html_(self) -> str | None:
        # Notebooks prefer a table to a picture when they are offered both.
        if self._pictured_rows():
            return None
        more = ["…"] * (self.shape[1] > _SHOWN_COLUMNS)
        labels = self.labels[:_SHOWN_COLUMNS]
        rows = self._cells[:_SHOWN_ROWS, :_SHOWN_COLUMNS].tolist()
        return _html.table(self._summary(), [*labels, *more], (row + more for row in rows))
