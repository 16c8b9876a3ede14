"""The workloads' models in the Python package."""

import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

pf: Any = import_module("perfecta")


def cpu_seconds(work: Callable[[], object]) -> float:
    """The CPU time of one call."""
    start = time.process_time()
    work()
    return time.process_time() - start


def _model(kind: str, options: dict[str, str]) -> Any:
    graph = options.get("--graph") or options["--matrix"]
    field = options.get("--field")
    coupling = float(options.get("--coupling", 1))
    match kind:
        case "coloring":
            return pf.Coloring(graph, int(options["-q"]))
        case "hardcore":
            return pf.HardCore(graph, float(options["--fugacity"]))
        case "matching":
            return pf.Matching(graph, float(options["--fugacity"]))
        case "potts":
            return pf.Potts(graph, int(options["-q"]), coupling, field)
        case "ordinal":
            return pf.Ordinal(graph, options["--thresholds"])
        case "dimers":
            return pf.Dimers(graph)
        case _:
            beta = float(options.get("--beta", 1))
            return pf.Ising(graph, coupling, field or 0.0, beta, spins=options.get("--spins"))


def sample_seconds(arguments: list[str]) -> float:
    """The CPU time of `pf.sample` for what would follow `perfecta sample`. Making the model is not timed."""
    is_file = arguments[0] == "file"
    words = arguments[2 if is_file else 1 :]
    options = dict(zip(words[::2], words[1::2], strict=True))
    model = pf.load(arguments[1]) if is_file else _model(arguments[0], options)
    if "--evidence" in options:
        model = model.given(options["--evidence"])
    settings = {
        "seed": int(options["--seed"]),
        "method": options.get("--method"),
        "chain": options.get("--chain"),
    }
    return cpu_seconds(lambda: pf.sample(model, int(options["-n"]), threads=1, **settings))
