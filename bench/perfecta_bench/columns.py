"""The columns of the report. A new one is a function of a `Trial`, and an entry in `COLUMNS`."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import package, workloads
from .inputs import UnavailableError
from .programs import Programs, Timing
from .workloads import Workload


@dataclass
class Trial:
    """One workload being measured. Columns share the figures that are kept here."""

    workload: Workload
    programs: Programs
    folder: Path
    yardstick: float

    @cached_property
    def arguments(self) -> list[str]:
        """What follows `perfecta sample`."""
        return self.workload.arguments(self.folder)

    @cached_property
    def library(self) -> Timing:
        """The library on one thread."""
        return self.programs.library(self.arguments)

    @cached_property
    def command_line(self) -> tuple[float, float]:
        """The program's CPU seconds and peak megabytes."""
        return self.programs.command_line(self.arguments, self.folder)


def figure(value: float) -> str:
    """A number to three digits or more."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def judged(value: float, unit: str = "", *, most: float | None = None, least: float | None = None) -> str:
    """A figure, in bold if it misses its goal."""
    is_missed = (most is not None and value > most) or (least is not None and value < least)
    return f"**{figure(value)}{unit}**" if is_missed else f"{figure(value)}{unit}"


def goal(trial: Trial) -> str:
    """The workload's own goals."""
    own = trial.workload
    goals = [
        ("cost <= {}", own.max_cost),
        ("step <= {}", own.max_step_cost),
        ("{}x the peer", own.min_speedup),
        ("{} MB", own.max_megabytes),
    ]
    return "; ".join(text.format(value) for text, value in goals if value is not None)


def cost(trial: Trial) -> str:
    """Yardsticks per variable and row, or per step where that is the goal."""
    own, library = trial.workload, trial.library
    per_row = library.cpu / own.rows / trial.yardstick
    if own.max_step_cost is None:
        return judged(per_row / library.variables, most=own.max_cost)
    if not library.steps:
        raise UnavailableError("the receipt gives no steps")
    return judged(per_row / library.steps, " a step", most=own.max_step_cost)


def against_peer(trial: Trial) -> str:
    """How many times faster than the best exact peer."""
    own = trial.workload
    if own.peer is None:
        return ""
    per_row = min(own.peer.seconds_per_row(own.rows) for _ in range(trial.programs.repeats))
    return f"{judged(per_row * own.rows / trial.library.cpu, 'x', least=own.min_speedup)} {own.peer.name}"


def command_line(trial: Trial) -> str:
    """The whole process, with starting and writing, against the library's reading, planning and drawing."""
    library = trial.library.reading + trial.library.cpu
    return judged(trial.command_line[0] / library, "x", most=workloads.MAX_FRONT_END_RATIO)


def avx2(trial: Trial) -> str:
    """How much longer the library takes with 256-bit words."""
    try:
        return figure(trial.programs.library(trial.arguments, simd="avx2").cpu / trial.library.cpu) + "x"
    except UnavailableError:
        return ""


def python(trial: Trial) -> str:
    """`pf.sample`, which keeps all rows in memory, against the library."""
    seconds = min(package.sample_seconds(trial.arguments) for _ in range(trial.programs.repeats))
    return judged(seconds / trial.library.cpu, "x", most=workloads.MAX_FRONT_END_RATIO)


def r(trial: Trial) -> str:
    """`pf_sample`, which keeps all rows in memory at four bytes a value, against the library."""
    if not shutil.which("Rscript"):
        return ""
    return judged(
        trial.programs.r(trial.arguments) / trial.library.cpu, "x", most=workloads.MAX_FRONT_END_RATIO
    )


def two_threads(trial: Trial) -> str:
    """The speed-up in wall time."""
    speedup = trial.library.wall / trial.programs.library(trial.arguments, threads=2).wall
    return judged(speedup, "x", least=workloads.MIN_TWO_THREAD_SPEEDUP)


def against_forced(trial: Trial) -> str:
    """The time of `auto` against the fastest forced method, and each method's seconds."""
    if {"--method", "--chain"} & set(trial.arguments):
        return ""
    times, words = [], []
    for method in trial.programs.methods():
        try:
            timing = trial.programs.library(
                [*trial.arguments, f"--method={method}"], timeout=5 + 5 * trial.library.wall
            )
        except UnavailableError as error:
            words.append(f"{method} {'too slow' if str(error) == 'too slow' else 'refuses'}")
        else:
            times.append(timing.cpu)
            words.append(f"{method} {figure(timing.cpu)} s")
    ratio = judged(trial.library.cpu / min(times), "x", most=workloads.MAX_AUTO_RATIO) if times else ""
    return f"{ratio} ({', '.join(words)})"


def growth(trial: Trial) -> str:
    """How much longer ten times the variables take, with the method held fixed."""
    if trial.workload.growth is None:
        return ""
    times = []
    for graph in trial.workload.growth:
        arguments = [*trial.arguments, f"--method={trial.library.methods[0]}"]
        arguments[arguments.index("--graph") + 1] = graph
        arguments[arguments.index("-n") + 1] = str(min(trial.workload.rows, 512))
        times.append(trial.programs.library(arguments).cpu)
    return judged(times[1] / times[0], "x", most=workloads.MAX_GROWTH)


Column = Callable[[Trial], str]

COLUMNS: dict[str, Column] = {
    "Goal": goal,
    "Method": lambda trial: ", ".join(trial.library.methods),
    "Read ms": lambda trial: figure(1000 * trial.library.reading),
    "Plan ms": lambda trial: figure(1000 * trial.library.planning),
    "Draw ms": lambda trial: figure(1000 * (trial.library.cpu - trial.library.planning)),
    "Cost": cost,
    "AVX2": avx2,
    "Against the peer": against_peer,
    f"Command line (<= {workloads.MAX_FRONT_END_RATIO}x)": command_line,
    f"Python (<= {workloads.MAX_FRONT_END_RATIO}x)": python,
    f"R (<= {workloads.MAX_FRONT_END_RATIO}x)": r,
    "Peak MB": lambda trial: judged(trial.command_line[1], most=trial.workload.max_megabytes),
    f"Two threads (>= {workloads.MIN_TWO_THREAD_SPEEDUP}x)": two_threads,
}
METHOD_COLUMNS: dict[str, Column] = {f"Auto / best forced (<= {workloads.MAX_AUTO_RATIO}x)": against_forced}
GROWTH_COLUMNS: dict[str, Column] = {f"Ten times larger (<= {workloads.MAX_GROWTH}x)": growth}
SCALE_COLUMNS: dict[str, Column] = {
    "Command line, CPU s": lambda trial: figure(trial.command_line[0]),
    "Peak MB": COLUMNS["Peak MB"],
}
