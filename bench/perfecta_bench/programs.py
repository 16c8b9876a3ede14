"""Building Perfecta, and timing its library and its command line."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from .inputs import UnavailableError

ROOT = Path(__file__).resolve().parents[2]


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

    def command_line(self, arguments: list[str], folder: Path) -> tuple[float, float]:
        """The CPU seconds and peak megabytes of the whole process, on one thread, writing `.npy`."""
        rows = folder / "rows.npy"
        command = [self._paths["perfecta"], "sample", *arguments, "--threads=1", "-o", str(rows)]
        runs = []
        for _ in range(self.repeats):
            seconds, peak = _output(
                [sys.executable, "-IS", str(Path(__file__).with_name("spawn.py")), *command]
            ).split()
            runs.append((float(seconds), int(peak) / 1e6))
            rows.unlink()
        return min(runs)
