"""A run split over the workers of an executor.

Every process makes the whole run's plan, which depends on nothing but the job, and each task draws its own
blocks of it. So a task gives the same rows wherever it runs, and however often.
"""

import math
import os
import pickle
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _perfecta as native
from ._convert import whole
from ._errors import InputError
from ._job import Job
from ._work import PackedWork, Work

#: A `concurrent.futures.Executor` or a Dask client.
ExecutorLike: TypeAlias = Any
Shard: TypeAlias = tuple[NDArray[Any], str]
#: The name of a run, its pickled job and seed, the observables, and the threads.
_Task: TypeAlias = tuple[uuid.UUID, bytes, list[str], PackedWork]
Result = TypeVar("Result")

#: By default there are this many tasks, or enough that none has more seconds of work or more cells than this.
_TASKS, _TASK_SECONDS, _TASK_CELLS = 16, 10.0, 2**27
_MOST_TASKS = 100_000


def check_version(version: str) -> None:
    """Refuse a task that comes from another version."""
    if version != native.VERSION:
        raise InputError(f"a worker has Perfecta {native.VERSION}, whose rows may differ from {version}'s")


def count_tasks(shards: int | None, least: float = 0) -> int:
    """Check the most tasks that a user allows. The default is at least `least`."""
    default = min(_MOST_TASKS, math.ceil(max(_TASKS, least)))
    return whole("shards", default if shards is None else shards, 1, _MOST_TASKS)


def run_tasks(
    executor: ExecutorLike,
    task: Callable[..., Result],
    arguments: Iterable[tuple[Any, ...]],
    take: Callable[[Result], object],
) -> None:
    """Run a task on this version and each of the arguments, and take the results in order."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    if not hasattr(executor, "submit"):
        raise InputError(f"expected an executor or a Dask client, not this {type(executor).__name__}")
    pending: deque[Future[Result]] = deque()
    try:
        pending.extend(executor.submit(task, native.VERSION, *own) for own in arguments)
        while pending:
            take(pending[0].result())
            pending.popleft()
    finally:
        for future in pending:
            future.cancel()


class _SharedRun:
    """The plan and the tables of a job, which its first task in a process makes for all the others."""

    def __init__(self, plan: native.Plan | None = None) -> None:
        #: The process of the caller, who has the plan already. A forked worker inherits both.
        self.caller = None if plan is None else os.getpid()
        self._plan = plan
        self._run: native.Run | None = None
        self._lock = threading.Lock()

    def get(self, pickled: bytes, work: PackedWork) -> native.Run:
        with self._lock:
            if self._run is None:
                job, seed = pickle.loads(pickled)
                self._run = (self._plan or job.plan(work)).start(seed, work)
            return self._run


#: The runs that this process waits for, and the last other one of which it drew a shard. A worker cannot tell
#: when a run has ended, so it keeps the tables until its next run. No lock guards this, since a fork could
#: copy one while it is held.
_runs: dict[uuid.UUID, _SharedRun] = {}


def _shared_run(name: uuid.UUID) -> _SharedRun:
    for other, run in _runs.copy().items():
        if other != name and run.caller != os.getpid():
            _runs.pop(other, None)
    return _runs.setdefault(name, _SharedRun())


def draw_shard(version: str, task: _Task, index: int, count: int) -> Shard:
    """Draw one shard of a job. Its four arguments stay, so that a worker of any version gets to the check."""
    check_version(version)
    name, pickled, observed, work = task
    return _shared_run(name).get(pickled, work).draw_shard(index, count, observed, work)


def scatter(job: Job, observed: list[str], executor: ExecutorLike, shards: int | None, work: Work) -> Shard:
    """Draw all rows of a job on an executor."""
    plan, width = job.plan(work.packed), len(observed) or job.width
    plan.check_reach()
    count = count_tasks(shards, max(plan.seconds() / _TASK_SECONDS, job.rows * width / _TASK_CELLS))
    every = {index: plan.shard(index, count) for index in range(count)}
    ranges = {index: (start, end) for index, (start, end) in every.items() if start < end} or {0: (0, 0)}
    try:
        cells = np.empty(job.rows * width, np.float64 if observed else job.request().no_rows().dtype)
    except (MemoryError, ValueError):
        raise InputError(
            f"{job.rows} rows of {width} values do not fit in memory; take them in batches"
        ) from None

    receipts: list[str] = []
    awaited = iter(ranges.values())

    def take(shard: Shard) -> None:
        start, end = next(awaited)
        cells[start * width : end * width], receipt = shard
        receipts.append(receipt)
        work.advance(end / max(job.rows, 1))

    name = uuid.uuid4()
    task = name, pickle.dumps((job, work.seed)), observed, (work.threads or 1, None)
    _runs[name] = _SharedRun(plan)
    try:
        run_tasks(executor, draw_shard, ((task, index, count) for index in ranges), take)
    finally:
        del _runs[name]
    return cells, native.merge_receipts(receipts)
