"""Exact samples from colourings, hard-core, Ising, Potts, two-spin systems and factor graphs.

>>> import perfecta as pf
>>> draws = pf.sample(pf.Coloring("petersen", q=7), 1000, seed=1)
>>> draws.values.shape, draws.receipt["exact"]
((1000, 10), True)
"""

import importlib
import typing

if typing.TYPE_CHECKING:
    from . import dimod as dimod
    from ._api import *  # noqa: F403
    from ._api import __all__ as __all__

    __version__: str
else:
    # Names load on first use, so the `perfecta` program starts without NumPy, and dimod stays optional.
    def __getattr__(name):
        if name == "dimod":
            return importlib.import_module(".dimod", __name__)
        # The import system asks for private modules here before it loads them.
        if not name.startswith("_") or name in ("__all__", "__version__"):
            api = importlib.import_module("._api", __name__)
            if name.startswith("_") or name in api.__all__:
                return globals().setdefault(name, getattr(api, name))
        raise AttributeError(f"module 'perfecta' has no attribute {name!r}")

    def __dir__():
        return [*__getattr__("__all__"), "dimod", "__version__"]
