"""Exact Boltzmann samples of dimod's binary quadratic models.

The weight of a state is `exp(-beta * energy)` with dimod's energy, so a positive quadratic bias is
antiferromagnetic. That is the opposite of `perfecta.Ising`.
"""

from typing import Any

import dimod
import numpy as np
from dimod.core.sampler import Sampler

from . import _perfecta as native
from ._convert import floats, real, whole
from ._errors import InputError
from ._labels import Labels
from ._model import Model
from ._sampling import sample
from ._work import RunOptions

__all__ = ["PerfectSampler", "QuadraticModel"]


class QuadraticModel(Model):
    """The weight `exp(-beta * bqm.energy(state))`, on the variables of `bqm` in its order and its vartype."""

    def __init__(self, bqm: dimod.BinaryQuadraticModel, beta: float = 1.0) -> None:
        if not hasattr(bqm, "to_numpy_vectors"):
            raise InputError(f"expected a dimod BinaryQuadraticModel, not this {type(bqm).__name__}")
        labels, beta = Labels.of(bqm.variables), real("beta", beta)
        linear, (heads, tails, biases), offset = bqm.to_numpy_vectors(variable_order=labels.objects)[:3]
        rows, columns = np.minimum(heads, tails).astype(np.uint32), np.maximum(heads, tails).astype(np.uint32)
        graph = native.Matrix.sparse(labels.native, rows, columns, floats("the biases", biases)).couplings()
        spins = "pm1" if bqm.vartype is dimod.SPIN else "01"
        model = native.Model.quadratic(graph, floats("the biases", linear), float(offset), spins, beta)
        self._define(model, labels, bqm=bqm.copy(), beta=beta)

    def __reduce__(self) -> tuple[Any, ...]:
        # dimod's own pickles may reorder the variables, and with them the rows of a seed.
        bqm, labels = self._arguments["bqm"], self.labels
        vectors = tuple(bqm.to_numpy_vectors(variable_order=labels)[:3])
        return _restore, (vectors, bqm.vartype, labels, self._arguments["beta"], self._native.clamps())


def _restore(
    vectors: Any, vartype: dimod.Vartype, labels: list[Any], beta: float, clamps: list[tuple[int, int]]
) -> Model:
    linear, quadratic, offset = vectors
    bqm = dimod.BinaryQuadraticModel.from_numpy_vectors(
        linear, quadratic, offset, vartype, variable_order=labels
    )
    return QuadraticModel(bqm, beta)._clamped(clamps)


class PerfectSampler(Sampler):
    """A dimod sampler whose reads are independent and have exactly the Boltzmann law."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        """The keywords of the sampling methods."""
        return {name: [] for name in ("num_reads", "beta", *RunOptions.__annotations__, "executor", "shards")}

    @property
    def properties(self) -> dict[str, Any]:
        """The version of Perfecta."""
        return {"version": native.VERSION}

    def sample(
        self, bqm: dimod.BinaryQuadraticModel, num_reads: int = 1, beta: float = 1.0, **parameters: Any
    ) -> dimod.SampleSet:
        """Draw `num_reads` states with chances proportional to `exp(-beta * energy)`.

        `seed` and the other keywords are those of `perfecta.sample`. The reads keep their order and are not
        aggregated, and `info` holds `beta` and the `receipt`. As dimod asks of a sampler, any other keyword
        is ignored with a `SamplerUnknownArgWarning`.
        """
        parameters = self.remove_unknown_kwargs(**parameters)
        num_reads = whole("num_reads", num_reads)
        info: dict[str, Any] = {"beta": beta}
        if len(bqm.variables) == 0:
            rows = np.empty((num_reads, 0), np.int8)
        else:
            draws = sample(QuadraticModel(bqm, beta), num_reads, **parameters)
            rows, info["receipt"] = draws.narrow, draws.receipt
        samples = rows, list(bqm.variables)
        reads: dimod.SampleSet = dimod.SampleSet.from_samples_bqm(samples, bqm, info=info, sort_labels=False)
        return reads
