"""Approximate rows from running a chain."""

from collections.abc import Iterable

from . import _perfecta as native
from ._convert import PATHS, integers, optional_real, optional_whole, whole
from ._draws import Draws
from ._job import observables
from ._model import Model, check_model
from ._states import States, as_state
from ._work import Progress, Work


def mcmc(
    model: Model,
    n: int = 1,
    *,
    tv: float | None = None,
    sweeps: int | None = None,
    steps: int | None = None,
    chain: str | None = None,
    start: States = None,
    thin: int | None = None,
    seed: int | None = None,
    observe: str | Iterable[str] | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Draws:
    """Draw `n` approximate rows by running a chain for one of `tv`, `sweeps` and `steps`.

    The receipt says that they are not exact. With `sweeps` or `steps`, its part has a `tv_estimate` of the
    distance that is left. A large one gives an `InputWarning`, as does a chain that is known not to reach
    every state.

    Args:
        model: The model.
        n: The number of rows.
        tv: Run until provably within this total variation distance of the model, or raise `OutOfReachError`.
        sweeps: Run for this many sweeps.
        steps: Run for this many updates of single sites.
        chain: `"sweep"`, `"glauber"`, `"metropolis"`, `"flip"`, `"carlson-vigoda"`, `"star"`, `"drag"` or
            `"jerrum-sinclair"`. The default is Glauber for `steps`, else sweeps.
        start: The first state, or a file that holds it. The default is the first feasible one.
        thin: Make the rows one trajectory, this many steps or sweeps apart. Without it, each ends a chain of
            its own.
        seed: As for `sample`, like the remaining keywords.
    """
    inner = check_model(model)
    n = whole("n", n)
    observed = observables(observe)
    length = optional_real("tv", tv), optional_whole("sweeps", sweeps), optional_whole("steps", steps)
    if start is not None and not isinstance(start, PATHS):
        start = integers("the start", as_state(model, start, "the start"))
    request = native.Request(inner, n).mcmc(length, chain, start, optional_whole("thin", thin))
    with Work(seed, threads, progress) as work:
        run = request.plan([], work.packed).start(work.seed, work.packed)
        return Draws(model, *run.draw(0, n, observed, work.packed), observed)
