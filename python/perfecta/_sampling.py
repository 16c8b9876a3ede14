"""Exact rows."""

from collections.abc import Iterable, Iterator
from typing import Unpack

import numpy as np

from . import _perfecta as native
from ._convert import whole
from ._draws import Draws
from ._model import Model, check_model
from ._shards import ExecutorLike, Job, scatter
from ._work import Options, Progress, Work, plan_options, seed_or_fresh


def observables(observe: str | Iterable[str] | None) -> list[str]:
    """Give the names of the observables, each once."""
    if observe is None:
        return []
    names = observe.split(",") if isinstance(observe, str) else observe
    return list(dict.fromkeys(map(native.observable, names)))


def sample(
    model: Model,
    n: int = 1,
    *,
    seed: int | None = None,
    method: str | None = None,
    chain: str | None = None,
    epsilon: float | str | None = None,
    memory: int | str | None = None,
    effort: float = 1.0,
    observe: str | Iterable[str] | None = None,
    threads: int | None = None,
    progress: Progress = None,
    executor: ExecutorLike = None,
    shards: int | None = None,
) -> Draws:
    """Draw `n` independent rows, each with exactly the model's law.

    The rows depend on the version, the model, `n`, the seed and the five keywords after it, and on nothing
    else.

    Args:
        model: The model.
        n: The number of rows.
        seed: A number below 2**64. The default is a fresh one, which the receipt records.
        method: `"lazy"`, `"cftp"`, `"cluster"`, `"elimination"` or another that `plan` lists. The default is
            the cheapest.
        chain: The lazy sampler's chain.
        epsilon: The lazy sampler's eps: a number between 0 and 1/3, or `"polynomial"`. The default is 2**-64.
        memory: What tables may take, in bytes or as `"4G"`, which is the default.
        effort: Try this many times as long before refusing a model.
        observe: Keep these in place of the states: `"log-weight"`, `"energy"`, `"magnetization"`.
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
    inner, n, seed, observed = check_model(model), whole("n", n), seed_or_fresh(seed), observables(observe)
    options = plan_options(method, chain, epsilon, memory, effort)
    with Work(threads, progress) as work:
        if executor is None:
            packed = work.packed
            cells, receipt = native.Run(inner, n, seed, options, packed).draw(0, n, observed, packed)
        else:
            cells, receipt = scatter(Job(model, n, seed, options, observed), executor, shards, work)
    return Draws(model, cells, receipt, observed)


def batches(
    model: Model,
    n: int,
    size: int,
    *,
    seed: int | None = None,
    observe: str | Iterable[str] | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> Iterator[Draws]:
    """Draw the rows of `sample` in batches of `size`, in memory that does not grow with `n`.

    The last batch may be shorter. The keywords are those of `sample`.
    """
    n, size, observed, work = (
        whole("n", n),
        whole("size", size, 1),
        observables(observe),
        Work(threads, False).packed,
    )
    run = native.Run(check_model(model), n, seed_or_fresh(seed), plan_options(**options), work)

    def draw() -> Iterator[Draws]:
        # Rows are drawn in whole blocks, so those past the end of a batch are kept for the next.
        block, drawn, spare = run.block_rows(), 0, None
        for start in range(0, n, size):
            end = min(n, start + size)
            if spare is None or drawn < end:
                stop = min(n, end + -end % block)
                cells, receipt = run.draw(drawn, stop, observed, work)
                cells = cells.reshape(stop - drawn, -1)
                spare, drawn = (
                    cells if spare is None or not len(spare) else np.concatenate([spare, cells]),
                    stop,
                )
            yield Draws(model, spare[: end - start], receipt, observed)
            spare = spare[end - start :]

    return draw()
