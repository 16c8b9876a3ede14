"""Exact rows of many models in one call."""

import pickle
from collections.abc import Hashable, Iterable
from typing import Unpack

from . import _perfecta as native
from ._convert import whole
from ._draws import Draws
from ._errors import InputError
from ._job import Job, Sides, observables, piece
from ._model import Model
from ._shards import ExecutorLike, Shard, check_version, count_tasks, run_tasks
from ._work import Means, RunOptions, Work


def sample_many(
    models: Iterable[Model],
    n: int | Iterable[int] = 1,
    *,
    observe: str | Iterable[str] | None = None,
    only: Iterable[Hashable] | None = None,
    window: Sides | None = None,
    offset: Sides | None = None,
    executor: ExecutorLike = None,
    shards: int | None = None,
    **options: Unpack[RunOptions],
) -> list[Draws]:
    """Draw `n` rows of each model, or a number of its own. Threads or an executor's tasks share the models.

    All rows are independent, also those of equal models. A model's rows depend on the seed and on its place
    in the list, which its receipt records as `item`, and not on the other models. The keywords are those of
    `sample`, and an error names the place of its model.
    """
    if not isinstance(models, Iterable):
        raise InputError(f"expected a list of models, not this {type(models).__name__}")
    listed = list(models)
    counts = list(n) if isinstance(n, Iterable) else [n] * len(listed)
    if len(counts) != len(listed):
        raise InputError(f"n has {len(counts)} numbers, but there are {len(listed)} models")
    if isinstance(only, Iterable) and iter(only) is only:
        only = list(only)
    work = Work(**options)
    jobs = []
    for item, (model, count) in enumerate(zip(listed, counts, strict=True)):
        try:
            jobs.append(Job(model, piece(model, only, window, offset), whole("n", count), work.options))
        except InputError as error:
            raise InputError(f"models[{item}]: {error}") from None
    observed = observables(observe)
    with work:
        if executor is None:
            results = _draw(jobs, 0, observed, work.means)
        else:
            results = _scatter(jobs, observed, executor, count_tasks(shards), work)
    return [Draws(job.model, *result, observed, job) for job, result in zip(jobs, results, strict=True)]


def _draw(jobs: list[Job], first: int, observed: list[str], means: Means) -> list[Shard]:
    """Draw the items from number `first` on."""
    return native.sample_many([job.request() for job in jobs], first, observed, means)


def draw_items(version: str, pickled: bytes) -> list[Shard]:
    """Draw some items of a list. This is the task that workers run."""
    check_version(version)
    return _draw(*pickle.loads(pickled))


def _scatter(
    jobs: list[Job], observed: list[str], executor: ExecutorLike, tasks: int, work: Work
) -> list[Shard]:
    size = max(1, -(-len(jobs) // tasks))
    means = work.seed, work.options, (work.threads or 1, None)
    results: list[Shard] = []

    def pack(first: int) -> tuple[bytes]:
        return (pickle.dumps((jobs[first : first + size], first, observed, means)),)

    def take(more: list[Shard]) -> None:
        results.extend(more)
        work.advance(len(results) / len(jobs))

    run_tasks(executor, draw_items, map(pack, range(0, len(jobs), size)), take)
    return results
