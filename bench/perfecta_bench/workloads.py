"""The workloads and their goals. A new benchmark is a new row of `WORKLOADS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import hard_inputs, inputs, peers


@dataclass(frozen=True)
class Peer:
    """The best other exact sampler for a workload."""

    name: str
    seconds_per_row: Callable[[int], float]


@dataclass(frozen=True)
class Workload:
    """A call of `perfecta sample`, with its goals.

    The cost of a row is its time divided by the variables and by the yardstick: the number of the
    yardstick's sweeps that it is worth.
    """

    name: str
    model: str
    rows: int
    files: Callable[[Path], list[str]] | None = None
    peer: Peer | None = None
    max_cost: float | None = None
    max_step_cost: float | None = None
    min_speedup: float | None = None
    max_megabytes: float | None = None
    #: Two graphs, the second with ten times the vertices, where the time should be near-linear.
    growth: tuple[str, str] | None = None

    def arguments(self, folder: Path) -> list[str]:
        """What follows `perfecta sample`. The files that it names are made in the folder."""
        files = self.files(folder) if self.files else []
        return [*self.model.split(), *files, "-n", str(self.rows), "--seed", "1"]


REGULAR = ("regular:10000,4", "regular:100000,4")
TORI = ("torus:64x64", "torus:202x202")
ODD = "ising --graph torus:61x67"
CRITICAL = "--coupling 0.4406868"
NETWORK = "ising --spins 01"
SPINS = "ising --spins pm1"

WORKLOADS = [
    Workload("coloring", "coloring --graph regular:10000,4 -q 9", 2048, max_cost=1.3, growth=REGULAR),
    Workload(
        "coloring-13",
        "coloring --graph regular:1000,4 -q 13",
        16384,
        peer=Peer("parkol", peers.parkol_coloring),
        max_cost=0.7,
    ),
    Workload(
        "coloring-one",
        "coloring --graph regular:1000000,4 -q 9",
        1,
        max_cost=40,
        max_megabytes=300,
        growth=("regular:100000,4", "regular:1000000,4"),
    ),
    Workload("coloring-hubs", "coloring -q 24", 2048, inputs.power_grid, max_cost=2),
    Workload("ising", "ising --graph torus:64x64 --coupling 0.3", 16384, max_cost=0.35, growth=TORI),
    Workload(
        "ising-one",
        "ising --graph torus:2048x2048 --coupling 0.3",
        1,
        max_cost=5,
        max_megabytes=400,
        growth=("torus:648x648", "torus:2048x2048"),
    ),
    Workload("hardcore", "hardcore --graph regular:10000,4 --fugacity 1", 8192, max_cost=0.6, growth=REGULAR),
    Workload("critical", f"ising --graph torus:64x64 {CRITICAL}", 256, max_cost=25),
    Workload("critical-256", f"ising --graph torus:256x256 {CRITICAL}", 8, max_cost=70),
    Workload("potts", "potts --graph torus:64x64 -q 3 --coupling 0.8", 256, max_cost=9, growth=TORI),
    Workload(
        "hidden-potts", "potts --graph grid:128x128 -q 3 --coupling 1", 256, inputs.noisy_bands, max_cost=6
    ),
    Workload(
        "network-20",
        "ising --spins 01",
        100_000,
        partial(inputs.network, 20, 0.3),
        Peer("dwave tree", peers.tree_network),
        min_speedup=20,
    ),
    Workload("network-100", "ising --spins 01", 100_000, partial(inputs.network, 100, 0.05), max_cost=1),
    Workload("strip", "ising", 5000, inputs.strip, Peer("dwave tree", peers.tree_strip), min_speedup=20),
    Workload("glass", "ising --spins pm1", 256, inputs.glass, max_cost=300),
    Workload("rbm", "ising --spins pm1", 1024, inputs.rbm, max_cost=30),
    Workload("flip", "coloring --graph regular:1000,4 -q 8 --chain flip", 4, max_step_cost=0.5),
    Workload(
        "bhandari-chakraborty",
        "coloring --graph regular:1000,4 -q 13 --method bhandari-chakraborty",
        256,
        peer=Peer("parkol", peers.parkol_coloring),
        min_speedup=200,
    ),
    Workload(
        "wenchuan17", "ordinal", 100_000, partial(hard_inputs.fitted, "wenchuan17-ordinal"), max_cost=20
    ),
    Workload("msqneg29", NETWORK, 100_000, partial(hard_inputs.fitted, "msqneg29-dense"), max_cost=5),
    Workload("bfi25", "ordinal", 100_000, partial(hard_inputs.fitted, "bfi25-ordinal"), max_cost=100),
    Workload("epi57", NETWORK, 100_000, partial(hard_inputs.fitted, "epi57-dense"), max_cost=20),
    Workload(
        "triangular",
        "ising --graph triangular:9x9 --coupling -0.5",
        1000,
        peer=Peer("dwave tree", peers.tree_triangular),
        min_speedup=10,
    ),
    Workload(
        "chimera",
        SPINS,
        1000,
        partial(hard_inputs.annealer, 5),
        Peer("dwave tree", peers.tree_chimera),
        min_speedup=10,
    ),
    Workload("planar-glass", "ising", 100, partial(inputs.planar, "normal", "torus", 64), max_cost=3000),
    # These have no goal of their own. They show what inputs off the beaten track cost.
    Workload("planar-cold", "ising --beta 3", 20, partial(inputs.planar, "normal", "torus", 64)),
    Workload("planar-128", "ising", 10, partial(inputs.planar, "normal", "torus", 128)),
    Workload("aztec", "dimers --graph aztec:50", 100),
    Workload("critical-one", f"ising --graph torus:512x512 {CRITICAL}", 1),
    Workload("cubic-wide", "ising --graph torus:47x47x46 --coupling 0.15", 1024),
    Workload("envelope-one", NETWORK, 1, partial(hard_inputs.fitted, "msq67-dense")),
    Workload("ordinal-one", "ordinal", 1, partial(hard_inputs.fitted, "bfi25-ordinal")),
    Workload("ordinal-million", "ordinal", 1_000_000, partial(hard_inputs.fitted, "wenchuan17-ordinal")),
    Workload("planar-one", "ising --beta 2", 1, partial(inputs.planar, "signs", "grid", 47)),
    Workload("planar-many", "dimers --graph grid:6x8 --method planar", 10_000),
    Workload("compile-one", "file", 1, partial(hard_inputs.formula, "fiasco")),
    Workload("compile-million", "file", 1_000_000, partial(hard_inputs.formula, "s510_15_7")),
    Workload("odd-sides", f"{ODD} --coupling 0.3", 1000),
    Workload("small-one", f"{ODD} --coupling 0.3", 1),
    Workload("ten-rows", "ising --graph torus:999x1001 --coupling 0.3", 10),
    Workload("million-rows", "ising --graph torus:7x9 --coupling 0.3", 1_000_000),
    Workload("cubic", "ising --graph torus:17x19x21 --coupling 0.15", 1000),
    Workload("cubic-one", "ising --graph torus:101x101x101 --coupling 0.15", 1),
    Workload("fields", f"{ODD} --coupling 0.3", 1000, partial(inputs.fields, 61 * 67)),
    Workload(
        "fields-one", "ising --graph torus:999x1001 --coupling 0.3", 1, partial(inputs.fields, 999 * 1001)
    ),
    Workload("clamps", "coloring --graph torus:61x67 -q 10", 1000, partial(inputs.precolored, 61 * 67, 10)),
    Workload("hubs", "ising --coupling 0.05", 256, partial(inputs.hubs, 100_000)),
    Workload("hub-matchings", "matching --fugacity 1", 256, partial(inputs.hubs, 5000)),
    Workload("components", "ising --graph gnp:100000,0.000008 --coupling 0.5", 1000),
    Workload("coloring-300", "coloring --graph regular:2000,50 -q 300", 1000),
    Workload("potts-200", "potts --graph torus:61x67 -q 200 --coupling 1", 100),
]

HUGE = "ising --graph torus:3163x3163 --coupling 0.3"
TINY = "ising --graph torus:3x4 --coupling 0.3"

#: Ten million variables and a hundred million rows, beside runs with fewer rows.
SCALE = [
    Workload("10^7 spins, 1 row", HUGE, 1),
    Workload("10^7 spins, 4 rows", HUGE, 4),
    Workload("10^7 spins, 40 rows", HUGE, 40),
    Workload("10^7 spins with fields, 1 row", HUGE, 1, partial(inputs.fields, 3163**2)),
    Workload("10^7 colours, 1 row", "coloring --graph regular:10000000,4 -q 9", 1),
    Workload("12 spins, 10^6 rows", TINY, 10**6),
    Workload("12 spins, 10^8 rows", TINY, 10**8),
]

# The goals that every workload shares.
MAX_FRONT_END_RATIO = 1.3
MIN_TWO_THREAD_SPEEDUP = 1.7
MAX_AUTO_RATIO = 1.5
MAX_GROWTH = 15
