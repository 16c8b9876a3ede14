"""Users' numbers and arrays, in the plain types that the extension takes."""

import os
import reprlib
import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | os.PathLike[str]

#: The classes of a `Path`, for `isinstance`.
PATHS = (str, os.PathLike)
_INT32 = np.iinfo(np.int32)


def is_a(value: object, module: str, name: str) -> bool:
    """Test for a class of an optional package without importing it: whoever has an instance already has."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def whole(name: str, value: Any, low: int = 0, high: int = 2**64 - 1) -> int:
    """Convert a whole number within bounds, which may be written as `1e4`."""
    try:
        number = int(value)
        if number == value and low <= number <= high:
            return number
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} must be a whole number from {low} to {high}, not {reprlib.repr(value)}")


def optional_whole(name: str, value: Any) -> int | None:
    """Convert a count that may be left out."""
    return None if value is None else whole(name, value)


def real(name: str, value: Any) -> float:
    """Convert one real number."""
    if isinstance(value, float):
        return float(value)
    number = floats(name, value)
    if value is None or number.ndim > 0:
        raise InputError(f"{name} must be a number, not {reprlib.repr(value)}")
    return float(number)


def optional_real(name: str, value: Any) -> float | None:
    """Convert a number that may be left out."""
    return None if value is None else real(name, value)


def plain(value: Any) -> NDArray[Any]:
    """Convert to an array, without any labels. Missing values become NaN."""
    if is_a(value, "numpy.ma", "MaskedArray"):
        value = value.astype(object).filled(np.nan)
    elif is_a(value, "pandas", "DataFrame") or is_a(value, "pandas", "Series"):
        value = value.to_numpy()
        if value.dtype == object:
            value = np.where(sys.modules["pandas"].isna(value), np.nan, value)
    return np.asarray(value)


def aligned(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """Give the extension's layout, copying only if needed. An unpickled array can lie at any address."""
    array = np.asarray(array, dtype=dtype, order="C")
    return array if array.flags.aligned else array.copy()


def floats(name: str, value: Any, kind: str = "real") -> Floats:
    """Convert to an aligned array in row-major order, copying only if needed. Missing values become NaN."""
    try:
        if type(value) is not np.ndarray:
            value = plain(value)
        if value.dtype.kind not in "biufO":
            found = "text" if value.dtype.kind in "SU" else f"values of type {value.dtype.name}"
            raise TypeError(f"found {found}")
        return aligned(value, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be made of {kind} numbers: {error}") from None


def integers(name: str, value: Any) -> NDArray[np.int8 | np.int32]:
    """Convert to an array of small whole numbers in row-major order, refusing whatever that would change."""
    is_whole = type(value) is np.ndarray and value.dtype.kind in "biu"
    array = value if is_whole else floats(name, value, "whole")
    if array.dtype.kind == "b" or array.dtype == np.int8:
        return aligned(array, np.int8)
    with np.errstate(invalid="ignore"):
        narrow: NDArray[np.int32] = array.astype(np.int32, order="C")
    changed = array[narrow != array]
    if changed.size:
        raise InputError(f"{name} must be whole numbers from {_INT32.min} to {_INT32.max}, not {changed[0]}")
    return narrow
