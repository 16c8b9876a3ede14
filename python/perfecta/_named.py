"""States that have names. Arrays hold their numbers, from 0, and whatever has labels holds the names."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._variables import Variables

if TYPE_CHECKING:
    import pandas as pd


def numbered(model: Variables, cells: NDArray[Any]) -> NDArray[Any]:
    """Put numbers in place of the names in an array whose last axis has the model's variables in order."""
    if not model._state_names:
        return cells
    table = np.array(cells, object).reshape(-1, len(model._labels))
    for column in model._state_names:
        names, places = np.unique(table[:, column].astype(str), return_inverse=True)
        table[:, column] = np.array([model._native.state_value(column, name) for name in names])[places]
    return table.reshape(cells.shape)


def categorical(values: NDArray[Any], names: list[str]) -> "pd.Categorical[Any]":
    """Give a column of numbers the names of its states."""
    import pandas as pd

    if ((values < 0) | (values >= len(names))).any():
        raise InputError(f"the numbers of the states {names} run from 0 to {len(names) - 1}")
    return pd.Categorical.from_codes(values, pd.Index(names))
