"""The keywords that long calls share: the seed, how to plan, the threads and the progress."""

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
Means: TypeAlias = tuple[int, PackedOptions, PackedWork]


class Options(TypedDict, total=False):
    """The keywords that determine a plan. `sample` describes them."""

    method: str | None
    chain: str | None
    epsilon: float | str | None
    memory: int | str | None
    effort: float


class RunOptions(Options, total=False):
    """Those, and the other keywords of every call that draws exact rows. `sample` describes them too."""

    seed: int | None
    threads: int | None
    progress: Progress


def plan_options(**options: object) -> PackedOptions:
    """Write the keywords that determine a plan as text, which the library reads."""
    for name in options.keys() - Options.__annotations__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    return [(name, str(value)) for name, value in options.items() if value is not None]


class Work:
    """The checked `RunOptions` of one call. As a context, it ends the progress when the call ends."""

    def __init__(
        self,
        seed: int | None = None,
        threads: int | None = None,
        progress: Progress = None,
        **options: object,
    ) -> None:
        self.seed = native.fresh_seed() if seed is None else whole("the seed", seed)
        self.options = plan_options(**options)
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise InputError(f"progress must be True, False, None or a function, not {progress!r}")
        self.threads = 0 if threads is None else whole("threads", threads, high=2**31)
        self._progress = progress
        self._start = time.monotonic()
        self._width = 0

    @property
    def packed(self) -> PackedWork:
        """The threads, and a function that the extension tells the progress about ten times a second."""
        return self.threads, None if self._progress is False else self.advance

    @property
    def means(self) -> Means:
        """All of it, for a function of the extension that both plans and draws."""
        return self.seed, self.options, self.packed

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
