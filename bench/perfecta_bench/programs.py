"""Building Perfecta, and timing its library and its command line."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .inputs import UnavailableError

ROOT = Path(__file__).resolve().parents[2]
OUT_OF_REACH = 3
#: The CPU seconds after which a run of the census is stopped.
LONGEST_RUN = 120


@dataclass(frozen=True)
class Timing:
    """Planning and drawing in the library, in seconds, with the chain's steps per row.

    Reading comes before `cpu`, and planning is part of it.
    """

    reading: float
    planning: float
    cpu: float
    wall: float
    variables: int
    methods: list[str]
    steps: float


@dataclass(frozen=True)
class Outcome:
    """One run of the command line. A refusal has no methods."""

    methods: list[str]
    seconds: float
    megabytes: float


def _limit_cpu() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (LONGEST_RUN, LONGEST_RUN + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _output(command: list[str], timeout: float | None = None, simd: str | None = None) -> str:
    environment = os.environ | ({"PERFECTA_SIMD": simd} if simd else {})
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=timeout, check=False, env=environment
        )
    except subprocess.TimeoutExpired:
        raise UnavailableError("too slow") from None
    if done.returncode:
        raise UnavailableError(done.stderr.partition("\n")[0] or f"exit status {done.returncode}")
    return done.stdout


class Programs:
    """A release build, and the number of runs that each figure is the best of."""

    def __init__(self, repeats: int) -> None:
        build = ["cargo", "build", "--release", "--package=perfecta-cli", "--bins", "--example=library_time"]
        build.append("--message-format=json-render-diagnostics")
        lines = subprocess.run(build, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
        built = [json.loads(line).get("executable") for line in lines.splitlines()]
        self._paths: dict[str, str] = {Path(path).stem: path for path in built if path}
        self.repeats = repeats

    def methods(self) -> list[str]:
        """The methods that the program lists in its help."""
        listed = re.findall(
            r"The exact method: ([^\[]*)", _output([self._paths["perfecta"], "sample", "--help"])
        )
        return [name.strip() for name in listed[0].split(",")]

    def library(
        self, arguments: list[str], threads: int = 1, timeout: float | None = None, simd: str | None = None
    ) -> Timing:
        """The run of least CPU time on one thread, or of least wall time on more."""
        command = [self._paths["library_time"], *arguments, f"--threads={threads}"]
        runs = [Timing(**json.loads(_output(command, timeout, simd))) for _ in range(self.repeats)]
        return min(runs, key=lambda run: run.cpu if threads == 1 else run.wall)

    def count(self, model: list[str]) -> int:
        """The model's number of states, to the last digit."""
        return int(json.loads(_output([self._paths["perfecta"], "count", *model, "--json"]))["count"])

    def _measured(self, arguments: list[str], rows: Path) -> list[str]:
        """The command that draws on one thread, and prints its CPU seconds and peak bytes."""
        spawn = [sys.executable, "-IS", str(Path(__file__).with_name("spawn.py"))]
        return [*spawn, self._paths["perfecta"], "sample", *arguments, "--threads=1", "-o", str(rows)]

    def r(self, arguments: list[str]) -> float:
        """The CPU seconds of the R package's `pf_sample`."""
        script = str(Path(__file__).with_name("sample.R"))
        return float(_output(["Rscript", script, str(self.repeats), *arguments]))

    def command_line(self, arguments: list[str], folder: Path) -> tuple[float, float]:
        """The CPU seconds and peak megabytes of the whole process, on one thread, writing `.npy`."""
        rows = folder / "rows.npy"
        runs = []
        for _ in range(self.repeats):
            seconds, peak = _output(self._measured(arguments, rows)).split()
            runs.append((float(seconds), int(peak) / 1e6))
            rows.unlink()
        return min(runs)

    def outcome(self, arguments: list[str], folder: Path) -> Outcome:
        """One such run, of a model that may be refused."""
        receipt = folder / "receipt.json"
        command = self._measured([*arguments, "--receipt", str(receipt)], folder / "rows.npy")
        done = subprocess.run(command, capture_output=True, text=True, check=False, preexec_fn=_limit_cpu)
        if done.returncode == -signal.SIGXCPU % 256:
            raise UnavailableError(f"**over {LONGEST_RUN} s**")
        if done.returncode not in (0, OUT_OF_REACH):
            raise UnavailableError(done.stderr.partition("\n")[0] or f"exit status {done.returncode}")
        parts = json.loads(receipt.read_text())["parts"] if done.returncode == 0 else []
        seconds, peak = done.stdout.split()
        return Outcome(sorted({part["method"] for part in parts}), float(seconds), int(peak) / 1e6)
