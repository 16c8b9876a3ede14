"""Threads, forks, executors and Ctrl-C. None of them may change a row."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from typing import ClassVar

import networkx as nx
import numpy as np
import pytest

import perfecta as pf
from perfecta._job import Job

MODEL = pf.Ising(nx.grid_2d_graph(24, 24), 0.3, {(3, 3): 0.5}).given({(0, 0): 1})
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def rows(seed, **options):
    return pf.sample(MODEL, 5000, seed=seed, **options).values


def test_python_threads_sample_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert all(
            map(np.array_equal, pool.map(rows, range(4)), (rows(seed, threads=1) for seed in range(4)))
        )


def test_other_threads_run_during_a_draw():
    entered, answered = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: entered.wait() and answered.set())
    other.start()

    def look(_):
        # Nothing in here waits, so the other thread can only have run between two calls.
        if answered.is_set():
            raise InterruptedError
        entered.set()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with pytest.raises(InterruptedError):
            pf.sample(MODEL, 10**7, observe="energy", progress=look)
    finally:
        sys.setswitchinterval(interval)
        other.join()


@posix_only
def test_a_forked_child_samples_on_threads_after_its_parent_has():
    expected = rows(1, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply(rows, [1], {"threads": 2}), expected)


@pytest.mark.parametrize("options", [{}, {"observe": "energy,magnetization", "shards": 3}])
@pytest.mark.parametrize("n", [0, 1, 3000])
def test_an_executor_gives_the_local_rows_and_receipt(n, options):
    local = pf.sample(MODEL, n, seed=1, **options)
    with ThreadPoolExecutor(2) as pool:
        spread = pf.sample(MODEL, n, seed=1, executor=pool, **options)
    np.testing.assert_array_equal(spread.values, local.values, strict=True)
    assert spread.receipt == local.receipt


def test_corrections_add_up_over_processes_and_their_errors_come_back():
    model, options = pf.Ising("path:2", 0.5, 0.3), {"seed": 1, "epsilon": 0.3}
    local = pf.sample(model, 20_000, **options)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        spread = pf.sample(model, 20_000, executor=pool, **options)
        with pytest.raises(pf.InfeasibleError):
            pf.sample(pf.Coloring("cycle:3", 2), executor=pool)
    assert np.array_equal(spread, local)
    assert spread.receipt["corrections"] == local.receipt["corrections"] > 0


class WatchedPlan:
    """A plan that records when it is made and built in this process, and whether it is still held."""

    make = Job.plan
    events: ClassVar[list[str]] = []
    held: ClassVar[weakref.WeakSet] = weakref.WeakSet()

    def __init__(self, job, work):
        self.plan = WatchedPlan.make(job, work)
        self.events.append("plan")
        self.held.add(self)

    def __getattr__(self, name):
        return getattr(self.plan, name)

    def start(self, seed, work):
        self.events.append("build")
        self.draw_shard = self.plan.start(seed, work).draw_shard
        return self


def watch_plans(assign=setattr):
    WatchedPlan.events.clear()
    assign(Job, "plan", lambda job, work: WatchedPlan(job, work))


def watched_plans():
    return WatchedPlan.events, len(WatchedPlan.held)


def tuned_rows(seed, **options):
    return pf.sample(pf.Ising("complete:10", 0.1), 330_000, seed=seed, method="envelope", **options).narrow


def test_threads_share_the_callers_plan_and_one_build(monkeypatch):
    local, shares = tuned_rows(1), []
    watch_plans(monkeypatch.setattr)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(tuned_rows(1, executor=pool, progress=shares.append), local)
    assert len(set(shares)) > 8
    assert watched_plans() == (["plan", "build"], 0)


def test_a_worker_plans_and_builds_each_run_once_and_holds_only_the_last():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), watch_plans) as pool:
        for seed in range(3):
            assert np.array_equal(tuned_rows(seed, executor=pool), tuned_rows(seed))
        assert pool.submit(watched_plans).result() == (["plan", "build"] * 3, 1)


@posix_only
def test_dask_gives_the_local_rows_though_a_worker_is_killed():
    from distributed import Client, LocalCluster

    # The scheduler serves health checks over HTTP even without a dashboard, by default on a fixed port.
    private = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, **private)
    with cluster, Client(cluster) as client:
        workers, tasks_left = client.run(os.getpid), []

        def kill_a_busy_worker(share):
            if share > 0 and not tasks_left:
                address, tasks = max(client.processing().items(), key=lambda item: len(item[1]))
                tasks_left.append(len(tasks))
                os.kill(workers[address], signal.SIGKILL)

        spread = pf.sample(MODEL, 20_000, seed=1, executor=client, shards=32, progress=kill_a_busy_worker)
    assert tasks_left[0] > 0
    assert np.array_equal(spread, pf.sample(MODEL, 20_000, seed=1))


ENDLESS = {
    "serial": "pf.sample(pf.Ising('torus:64x64', 0.3), 10**7, observe='energy', threads=1, progress=tell)",
    "threads": "pf.sample(pf.Ising('torus:64x64', 0.44), 10**8, observe='energy', threads=2, progress=tell)",
    "planning": "pf.sample(pf.Ising('regular:3000,7', -2.0), effort=1e6, progress=tell)",
}


@posix_only
@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_ctrl_c_stops_a_call(call):
    # Processor time keeps the measure the same on a busy machine.
    script = f"""
import signal, time, perfecta as pf
signal.signal(signal.SIGINT, signal.default_int_handler)
visits = [time.process_time()]
def tell(share):
    visits.append(time.process_time())
    if len(visits) == 6:
        print(flush=True)
try:
    {call}
except KeyboardInterrupt:
    print(time.process_time() - visits[5])
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            time.sleep(0.05)
            child.send_signal(signal.SIGINT)
            assert float(child.communicate(timeout=30)[0]) < 1
        finally:
            child.kill()
