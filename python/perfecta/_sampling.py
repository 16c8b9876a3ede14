"""Exact rows."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Unpack, overload

import numpy as np

from ._convert import whole
from ._custom import Chain, ChainDraws, State
from ._draws import Draws
from ._errors import InputError
from ._job import Job, Sides, observables, piece
from ._model import Model
from ._shards import ExecutorLike, scatter
from ._work import Options, Progress, RunOptions, Work, plan_options


@overload
def sample(
    model: Model,
    n: int = 1,
    *,
    observe: str | Iterable[str] | None = None,
    only: Iterable[Hashable] | None = None,
    window: Sides | None = None,
    offset: Sides | None = None,
    executor: ExecutorLike = None,
    shards: int | None = None,
    **options: Unpack[RunOptions],
) -> Draws: ...
@overload
def sample(model: Chain[State], n: int = 1, **options: Unpack[RunOptions]) -> ChainDraws[State]: ...
def sample(
    model: Model | Chain[Any],
    n: int = 1,
    *,
    seed: int | None = None,
    observe: str | Iterable[str] | None = None,
    only: Iterable[Hashable] | None = None,
    window: Sides | None = None,
    offset: Sides | None = None,
    threads: int | None = None,
    progress: Progress = None,
    executor: ExecutorLike = None,
    shards: int | None = None,
    **options: Unpack[Options],
) -> Draws | ChainDraws[Any]:
    """Draw `n` independent rows, each with exactly the model's law.

    Of the keywords, `observe`, `threads`, `progress`, `executor` and `shards` never change which rows are
    drawn.

    Args:
        model: A model, or a `Chain`, which takes no keyword about columns or executors.
        n: The number of rows.
        seed: A number below 2**64. The default is a fresh one, which the receipt records.
        method: `"lazy"`, `"cftp"`, `"cluster"`, `"elimination"` or another that `plan` lists. The default is
            the cheapest.
        chain: The lazy sampler's chain.
        epsilon: The lazy sampler's eps: a number between 0 and 1/3, or `"polynomial"`. The default is 2**-64.
        memory: What tables may take, in bytes or as `"4G"`, which is the default.
        effort: Try this many times as long before refusing a model.
        observe: Keep these in place of the states: `"log-weight"`, `"energy"`, `"magnetization"`.
        only: Draw just the variables with these labels, which on a huge model can be far cheaper.
        window: For a model on an infinite lattice such as `"infinite:2"`, the sides of the box to draw.
        offset: The coordinates of that box's first corner. The default is the origin.
        threads: The default is one per core, or one per task of an executor.
        progress: `True` or `False` for a bar, or a function that is told the share that is done. By default,
            a bar appears after a second on a terminal or in a notebook.
        executor: A `concurrent.futures.Executor` or a Dask client to do the work.
        shards: The most tasks to give the executor.

    Raises:
        InputError: The arguments are malformed.
        InfeasibleError: No state has a positive weight.
        OutOfReachError: No exact method can serve the model. The message says why, and what would work.
    """
    n = whole("n", n)
    observed = observables(observe)
    with Work(seed, threads, progress, **options) as work:
        if isinstance(model, Chain):
            if any(keyword is not None for keyword in (observe, only, window, offset, executor)):
                raise InputError("a Chain takes none of observe, only, window, offset and executor")
            return model._draw(n, work.means)
        job = Job(model, piece(model, only, window, offset), n, work.options)
        if executor is None:
            run = job.plan(work.packed).start(work.seed, work.packed)
            cells, receipt = run.draw(0, n, observed, work.packed)
        else:
            cells, receipt = scatter(job, observed, executor, shards, work)
    return Draws(model, cells, receipt, observed, job)


def batches(
    model: Model,
    n: int,
    size: int,
    *,
    seed: int | None = None,
    observe: str | Iterable[str] | None = None,
    only: Iterable[Hashable] | None = None,
    window: Sides | None = None,
    offset: Sides | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Iterator[Draws]:
    """Draw the rows of `sample` in batches of `size`, in memory that does not grow with `n`.

    The last batch may be shorter. The keywords are those of `sample`.
    """
    n = whole("n", n)
    size = whole("size", size, 1)
    observed = observables(observe)
    job = Job(model, piece(model, only, window, offset), n, plan_options(**options))
    work = Work(seed, threads, progress=False)
    plan = job.plan(work.packed)
    run = plan.start(work.seed, work.packed)

    def draw() -> Iterator[Draws]:
        # Rows are drawn in whole blocks, so those past the end of a batch are kept for the next.
        block, drawn, spare = plan.block_rows(), 0, None
        for start in range(0, n, size):
            end = min(n, start + size)
            if spare is None or drawn < end:
                stop = min(n, end + -end % block)
                cells, receipt = run.draw(drawn, stop, observed, work.packed)
                cells = cells.reshape(stop - drawn, -1)
                spare = cells if spare is None or not len(spare) else np.concatenate([spare, cells])
                drawn = stop
            yield Draws(model, spare[: end - start], receipt, observed, job)
            spare = spare[end - start :]

    return draw()
