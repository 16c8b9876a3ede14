"""The options that long calls share: how to plan, on how many threads, and how to show progress."""

import sys
import time
from collections.abc import Callable
from typing import TypeAlias, TypedDict

from . import _perfecta as native
from ._convert import whole
from ._errors import InputError

#: `None` for a bar on a terminal or in a notebook once a call has taken a second, `True` for a bar in any
#: case, `False` for none, or a function that is told the share that is done, from 0 to 1.
Progress: TypeAlias = bool | Callable[[float], object] | None
PackedOptions: TypeAlias = list[tuple[str, str]]
PackedWork: TypeAlias = tuple[int, Callable[[float], object] | None]


class Options(TypedDict, total=False):
    """The keywords that determine a plan. `sample` describes them."""

    method: str | None
    chain: str | None
    epsilon: float | str | None
    memory: int | str | None
    effort: float


def plan_options(**options: object) -> PackedOptions:
    """Write the keywords that determine a plan as text, which the library reads."""
    for name in options.keys() - Options.__annotations__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    return [(name, str(value)) for name, value in options.items() if value is not None]


def seed_or_fresh(seed: int | None) -> int:
    """Check a seed, or take one from the operating system."""
    return native.fresh_seed() if seed is None else whole("the seed", seed)


class Work:
    """The threads and the progress of one call. As a context, it ends the progress when the call ends."""

    def __init__(self, threads: int | None, progress: Progress) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise InputError(f"progress must be True, False, None or a function, not {progress!r}")
        self.threads = 0 if threads is None else whole("threads", threads, high=2**31)
        self._progress = progress
        self._start = time.monotonic()
        self._width = 0

    @property
    def packed(self) -> PackedWork:
        """The form that the extension takes. It calls the function about ten times a second."""
        return self.threads, None if self._progress is False else self.advance

    def advance(self, share: float) -> None:
        """Report the share that is done."""
        if callable(self._progress):
            self._progress(share)
        elif self._progress or (self._progress is None and self._is_watched()):
            line = f"[{'#' * int(30 * share):.<30}] {share:4.0%} {time.monotonic() - self._start:.0f} s"
            self._width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def _is_watched(self) -> bool:
        if time.monotonic() - self._start < 1 or sys.stderr is None:
            return False
        return "ipykernel" in sys.modules or sys.stderr.isatty()

    def __enter__(self) -> "Work":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._progress and failure is None:
            self.advance(1.0)
        if self._width:
            # A bar that was asked for stays, and one that came by itself leaves no trace.
            print("\n" if self._progress else f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)
