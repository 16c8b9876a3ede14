# /// script
# dependencies = ["matplotlib", "numpy"]
# ///
"""Draws reach.svg from the conditions of the certificates. Run it with `uv run docs/img/reach.py`."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

SWEEPS, CHAIN, FINITE, NOTHING = "#9ecae1", "#f4a950", "#c9b8dc", "#f2f2f2"
# The least q for D = 3, 4, ... at which the triangle-free certificate holds.
TRIANGLE_FREE = [5, 7, 9, 11, 12, 14, 16, 18, 19, 21]


def coloring_cell(degree: int, q: int) -> tuple[str, str]:
    if q > 2 * degree:
        return SWEEPS, ""
    if 6 * q > 11 * degree:
        return CHAIN, "F"
    if (degree, q) in [(3, 5), (4, 7)]:
        return CHAIN, "S"
    if degree >= 6 and 6 * q == 11 * degree:
        return CHAIN, "CV"
    return (FINITE, "T") if q >= TRIANGLE_FREE[degree - 3] else (NOTHING, "")


def colorings(axes: Axes) -> None:
    for degree in range(3, 13):
        for excess in range(-4, 3):
            color, letter = coloring_cell(degree, 2 * degree + excess)
            axes.bar(degree, 1, 1, excess - 0.5, color=color, edgecolor="white")
            axes.text(degree, excess, letter, ha="center", va="center", fontsize=9)
    axes.set_yticks(range(-4, 3), [f"2D{excess:+}".replace("+0", "") for excess in range(-4, 3)])
    axes.set(title="Colourings", ylabel="colours q", xlim=(2.5, 12.5), ylim=(-4.5, 2.5), xticks=range(3, 13))


def hard_core(axes: Axes) -> None:
    degree = np.geomspace(3, 60, 200)
    axes.fill_between(degree, 0.01, (degree - 1) ** (degree - 1) / (degree - 2) ** degree, color=FINITE)
    axes.fill_between(degree, 0.01, 2 / (degree - 2), color=CHAIN)
    axes.fill_between(degree, 0.01, 1 / (degree - 1), color=SWEEPS)
    axes.plot(degree, 1 / (2 * np.sqrt(degree - 1) - 1), "k--", linewidth=1)
    axes.annotate("uniqueness threshold", (3.6, 2.2), (5.5, 2.8), arrowprops={"arrowstyle": "-"})
    axes.annotate(
        "least eigenvalue, on\nrandom regular graphs", (30, 0.103), (11, 0.7), arrowprops={"arrowstyle": "-"}
    )
    axes.text(3.1, 0.62, "drag")
    axes.set(title="Hard-core", ylabel="fugacity", xscale="log", yscale="log", xlim=(3, 60), ylim=(0.01, 5))
    axes.set_xticks([3, 5, 10, 20, 50], ["3", "5", "10", "20", "50"])
    axes.set_xticks([], minor=True)
    axes.set_yticks([0.01, 0.1, 1, 4], ["0.01", "0.1", "1", "4"])


def glasses(axes: Axes) -> None:
    degree = np.geomspace(3, 1000, 200)
    axes.fill_between(degree, 0, np.sqrt(degree / (degree - 1)) / 4, color=CHAIN)
    axes.fill_between(degree, 0, np.sqrt(degree) * np.arctanh(1 / degree), color=SWEEPS)
    axes.text(42, 0.2, "spectral width below 1")
    axes.set(title="Spin glasses on random regular graphs", xscale="log", xlim=(3, 1000), ylim=(0, 0.65))
    axes.set_ylabel("β, for couplings ±β/√D")
    axes.set_xticks([3, 10, 30, 100, 300, 1000], ["3", "10", "30", "100", "300", "1000"])


def main() -> None:
    plt.rcParams.update({"svg.hashsalt": "reach", "svg.fonttype": "none", "axes.facecolor": NOTHING})
    figure, panels = plt.subplots(1, 3, figsize=(12, 4.3), layout="constrained")
    for draw, axes in zip([colorings, hard_core, glasses], panels, strict=True):
        draw(axes)
        axes.set_xlabel("maximum degree D")
    labels = {
        SWEEPS: "sweeps, by the influences",
        CHAIN: "another chain or certificate",
        FINITE: "certified, mostly out of reach",
        NOTHING: "no certificate",
    }
    handles = [Patch(facecolor=color, edgecolor="grey", label=label) for color, label in labels.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=4, frameon=False)
    target = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_suffix(".svg")
    figure.savefig(target, metadata={"Date": None})


if __name__ == "__main__":
    main()
