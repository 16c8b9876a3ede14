"""Prints each speed goal beside its measurement, as a Markdown table."""

import argparse
import os
import platform
import tempfile
from collections.abc import Iterable
from pathlib import Path

from . import census, formulas, peers
from .columns import COLUMNS, GROWTH_COLUMNS, METHOD_COLUMNS, SCALE_COLUMNS, Column, Trial, figure, judged
from .inputs import UnavailableError
from .programs import Programs
from .tasks import TASKS, Task
from .workloads import SCALE, WORKLOADS, Workload


def _options() -> argparse.Namespace:
    names = [workload.name for workload in WORKLOADS] + [task.name for task in TASKS]
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(names)} (default: all)")
    parser.add_argument(
        "--repeats", type=int, default=3, help="runs that each figure is the best of (default: 3)"
    )
    parser.add_argument("--methods", action="store_true", help="compare auto with each forced method")
    parser.add_argument("--growth", action="store_true", help="compare with ten times the variables")
    parser.add_argument("--scale", action="store_true", help="measure huge models and long runs instead")
    parser.add_argument("--formulas", action="store_true", help="measure CNF formulas beside d4 instead")
    parser.add_argument("--census", action="store_true", help="list which real models are served instead")
    options = parser.parse_args()
    if unknown := [name for name in options.workloads if name not in names]:
        parser.error(f"there is no workload {unknown[0]}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def _print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _cells(trial: Trial, columns: list[Column]) -> list[str]:
    """The cells up to the first that cannot be measured, which says why."""
    cells = []
    try:
        for column in columns:
            cells.append(column(trial))
    except UnavailableError as error:
        cells.append(str(error))
    return cells + [""] * (len(columns) - len(cells))


def _print_table(
    workloads: list[Workload], columns: dict[str, Column], programs: Programs, yardstick: float
) -> None:
    _print_row(["Workload", *columns])
    _print_row(["---"] * (len(columns) + 1))
    for workload in workloads:
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(workload, programs, Path(folder), yardstick)
            _print_row([f"`{workload.name}`", *_cells(trial, list(columns.values()))])


def _task_cells(task: Task, repeats: int) -> list[str]:
    goal = f"{task.least_ratio:g}x the speed of {task.against}"
    try:
        ours, other = (min(timing() for _ in range(repeats)) for timing in (task.ours, task.other))
    except UnavailableError as error:
        return [task.timed, goal, str(error), ""]
    return [task.timed, goal, figure(ours), judged(other / ours, "x", least=task.least_ratio)]


def main() -> None:
    """Runs the workloads that the command line names."""
    options = _options()
    programs = Programs(options.repeats)
    if options.formulas or options.census:
        report = formulas if options.formulas else census
        _print_row(report.HEADER)
        _print_row(["---"] * len(report.HEADER))
        for cells in report.table(programs):
            _print_row(cells)
        return
    yardstick = min(peers.yardstick() for _ in range(options.repeats))
    check = min(peers.ferrotherm_update() for _ in range(options.repeats))
    print(
        f"{platform.machine()}, {os.cpu_count()} cores. "
        f"CPU time on one thread, best of {options.repeats}.\n"
        f"The yardstick is one Gibbs update of dwave-samplers: {yardstick * 1e9:.1f} ns "
        f"(ferrotherm: {check * 1e9:.1f} ns).\n"
        "Cost is the time of a row in yardsticks per variable. A figure in bold misses its goal.\n"
    )
    if options.scale:
        _print_table(SCALE, SCALE_COLUMNS, programs, yardstick)
        return
    columns = (
        COLUMNS | (METHOD_COLUMNS if options.methods else {}) | (GROWTH_COLUMNS if options.growth else {})
    )
    chosen = [
        workload for workload in WORKLOADS if not options.workloads or workload.name in options.workloads
    ]
    _print_table(chosen, columns, programs, yardstick)
    print()
    _print_row(["Task", "What is timed", "Goal", "CPU s", "Speed"])
    _print_row(["---"] * 5)
    for task in TASKS:
        if not options.workloads or task.name in options.workloads:
            _print_row([f"`{task.name}`", *_task_cells(task, options.repeats)])


if __name__ == "__main__":
    main()
