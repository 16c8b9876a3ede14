"""The public names."""

from ._chains import Coupling, Mixing, couple, mixing, optimal_coupling, total_variation
from ._custom import Chain, ChainDraws
from ._draws import Draws
from ._errors import FileError, InfeasibleError, InputError, InputWarning, OutOfReachError, PerfectaError
from ._estimate import Audit, Count, Marginals, audit, count, marginals
from ._factors import FactorGraph, load
from ._graph import Graph
from ._hard import Coloring, Dimers, HardCore, Matching, SinkFree, TwoSpin
from ._impute import impute
from ._kinds import KINDS
from ._many import sample_many
from ._mcmc import mcmc
from ._model import Model
from ._perfecta import VERSION, Figure, Random
from ._plan import Plan, plan
from ._sampling import batches, sample
from ._specified import generated_class
from ._spins import RBM, BlumeCapel, Ising, Ordinal, Potts

__version__ = VERSION

__all__ = [
    "RBM",
    "Audit",
    "BlumeCapel",
    "Chain",
    "ChainDraws",
    "Coloring",
    "Count",
    "Coupling",
    "Dimers",
    "Draws",
    "FactorGraph",
    "Figure",
    "FileError",
    "Graph",
    "HardCore",
    "InfeasibleError",
    "InputError",
    "InputWarning",
    "Ising",
    "Marginals",
    "Matching",
    "Mixing",
    "Model",
    "Ordinal",
    "OutOfReachError",
    "PerfectaError",
    "Plan",
    "Potts",
    "Random",
    "SinkFree",
    "TwoSpin",
    "audit",
    "batches",
    "count",
    "couple",
    "impute",
    "load",
    "marginals",
    "mcmc",
    "mixing",
    "optimal_coupling",
    "plan",
    "sample",
    "sample_many",
    "total_variation",
]

# A kind of the library that has no class above gets one from the library's table.
_WRITTEN = {own._kind.name for own in list(globals().values()) if hasattr(own, "_kind")}
for _class in (generated_class(kind) for kind in KINDS.values() if kind.name not in _WRITTEN):
    globals()[_class.__name__] = _class
    __all__ += [_class.__name__]
