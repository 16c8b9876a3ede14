"""Exceptions and warnings. Their words are those of the command line."""

import inspect
import warnings


class PerfectaError(ValueError):
    """The base of all of Perfecta's exceptions."""

    __module__ = "perfecta"


class InputError(PerfectaError):
    """The input is malformed, or past a stated limit."""

    __module__ = "perfecta"


# OSError comes first, since unpicklers such as Dask's call the inherited `__new__`, and only its own is safe.
class FileError(OSError, InputError):
    """A file could not be read or written."""

    __module__ = "perfecta"


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class InfeasibleError(PerfectaError):
    """Every state of the model has weight zero."""

    __module__ = "perfecta"


class OutOfReachError(PerfectaError):
    """No exact method can serve the model within the allowed effort and memory."""

    __module__ = "perfecta"


class InputWarning(UserWarning):
    """Something was done to the input that its owner should know, such as dropping self-loops."""

    __module__ = "perfecta"


def warn(note: str) -> None:
    """Issue an `InputWarning` that points at the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(note, InputWarning, stacklevel=level)
