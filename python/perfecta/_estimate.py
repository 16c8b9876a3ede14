"""Ground truth: partition functions, marginals, and audits of other samplers."""

import decimal
import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from . import _perfecta as native
from ._convert import PATHS, Floats, optional_whole, real
from ._draws import index
from ._errors import InputError
from ._model import Model, check_model
from ._reading import keywords
from ._report import Figure, Report
from ._states import States, as_samples
from ._work import Options, Progress, Work, plan_options, seed_or_fresh

if TYPE_CHECKING:
    import pandas as pd


class Count(Report):
    """The sum Z of the weights of all states.

    Attributes:
        ln_z: Its logarithm, or minus infinity if no state is feasible.
        ln_z_low: The lower end of an interval that holds ln Z.
        ln_z_high: Its upper end.
        confidence: The least chance that the interval holds, which is 1 if the result is exact.
        exact: Whether the interval accounts for nothing but rounding.
        count: Z itself, if it is a whole number that is known exactly.
        method: How it was found.
    """

    ln_z: float
    ln_z_low: float
    ln_z_high: float
    confidence: float
    exact: bool
    count: int | None = None
    method: str

    def __init__(self, report: native.Report) -> None:
        super().__init__(report)
        if self.count is not None:
            # `int` refuses a text of thousands of digits.
            self.count = int(decimal.Decimal(self.count))
        if self.count == 0:
            self.ln_z = self.ln_z_low = self.ln_z_high = -math.inf


def count(
    model: Model,
    *,
    error: float = 0.1,
    confidence: float = 0.99,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Unpack[Options],
) -> Count:
    """Find ln Z: exactly where elimination fits, and otherwise to within `error` with the given `confidence`.

    The other keywords are those of `sample`.
    """
    accuracy = real("the error", error), real("the confidence", confidence)
    with Work(threads, progress) as work:
        means = seed_or_fresh(seed), plan_options(**options), work.packed
        return Count(native.count(check_model(model), *accuracy, means))


class Pair(NamedTuple):
    """The joint law of two variables."""

    #: A row for each value of the first, and a column for each value of the second.
    probabilities: Floats
    #: For an estimate, how far each probability can be from the truth.
    errors: Floats | None
    #: The chance that the two have the same value.
    agreement: float
    #: The mean of the product of their values.
    moment: float
    #: Pearson's correlation of their values, unless one is constant.
    correlation: float | None


class Marginals(Report):
    """The law of each variable. `marginals[label]` maps its values to their probabilities.

    Attributes:
        labels: The variables, in column order.
        values: The values of each variable.
        probabilities: Their probabilities.
        exact: Whether only rounding separates them from the truth.
        errors: For an estimate, how far each probability can be from the truth.
        confidence: The least chance that all error bars hold at once.
        pairs: The joint laws that were asked for, by their two labels.
    """

    labels: list[Hashable]
    values: list[list[int]]
    probabilities: list[list[float]]
    exact: bool
    errors: list[list[float]] | None = None
    confidence: float
    pairs: dict[tuple[Hashable, Hashable], Pair]

    def __init__(self, report: native.Report, model: Model) -> None:
        super().__init__(report)
        listed: list[dict[str, Any]] = vars(self).get("pairs", [])
        own = dict(zip(self.labels, model.labels, strict=True))
        self.labels, self.pairs, self._labels = model.labels, {}, model._labels
        for pair in listed:
            first, second = pair["labels"]
            errors = np.array(pair["errors"]) if "errors" in pair else None
            summaries = pair["agreement"], pair["moment"], pair["correlation"]
            self.pairs[own[first], own[second]] = Pair(np.array(pair["probabilities"]), errors, *summaries)

    def __getitem__(self, label: Hashable) -> dict[int, float]:
        column = self._labels.column(label)
        return dict(zip(self.values[column], self.probabilities[column], strict=True))

    @property
    def means(self) -> Floats:
        """The mean value of each variable."""
        return np.array([np.dot(*law) for law in zip(self.values, self.probabilities, strict=True)])

    def to_pandas(self) -> "pd.DataFrame":
        """Make a frame of probabilities, with a row per variable and a column per value."""
        import pandas as pd

        laws = [dict(zip(*law, strict=True)) for law in zip(self.values, self.probabilities, strict=True)]
        return pd.DataFrame(laws, index=index(self.labels)).fillna(0.0).sort_index(axis=1)

    def to_mar(self) -> str:
        """Give the contents of a UAI `MAR` file."""
        return self._native().mar() or ""


def marginals(
    model: Model,
    *,
    pairs: bool | Iterable[tuple[Hashable, Hashable]] = False,
    error: float = 0.01,
    confidence: float = 0.99,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Unpack[Options],
) -> Marginals:
    """Find the law of each variable: exactly where elimination fits, and otherwise from exact rows.

    Args:
        model: The model. For evidence, use `Model.given`.
        pairs: Pairs of labels whose joint laws are wanted, or `True` for all that interact.
        error: The widest error bar of an estimate.
        confidence: The least chance that all error bars hold at once.
        seed: As for `sample`, like the remaining keywords.
    """
    inner, accuracy = check_model(model), (real("the error", error), real("the confidence", confidence))
    columns = None if pairs is True else [[*map(model._labels.column, pair)] for pair in pairs or ()]
    if any(len(pair) != 2 for pair in columns or ()):
        raise InputError("each of the pairs must hold two labels")
    with Work(threads, progress) as work:
        means = seed_or_fresh(seed), plan_options(**options), work.packed
        return Marginals(native.marginals(inner, columns, *accuracy, means), model)


class Audit(Report):
    """Someone's samples, tested against exact rows. It is true if they passed.

    Attributes:
        passed: Whether every check passed.
        false_alarm: The largest chance that independent exact rows fail.
        rows: The number of audited rows.
        exact_rows: The number of exact rows that they were compared with.
        seed: The seed of those.
        checks: Each check's `name`, `passed`, `p_value`, `finding`, and the bias that could go `unseen`.
    """

    passed: bool
    false_alarm: float
    rows: int
    exact_rows: int
    seed: int
    checks: list[dict[str, Any]]

    def __init__(self, report: native.Report) -> None:
        super().__init__(report)
        # The numbers behind the chart would hide the method that draws it.
        del vars(self)["plot"]

    def __bool__(self) -> bool:
        return self.passed

    def plot(self) -> Figure:
        """Chart the samples beside the exact rows."""
        return self._figure()


def audit(
    model: Model,
    samples: States,
    *,
    false_alarm: float = 0.001,
    exact_rows: int | None = None,
    ordered: bool | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
    **options: Unpack[Options],
) -> Audit:
    """Test whether samples are independent draws from a model.

    Args:
        model: The law that they should have.
        samples: An array, a frame, a dimod sample set, `Draws` or a file. Columns with labels are matched by
            them.
        false_alarm: The largest chance that independent exact rows fail.
        exact_rows: How many exact rows to compare with. The default is four times the samples, and at least
            1000.
        ordered: Whether the rows are in the order in which they were drawn, so that neighbours can be tested
            for dependence. The default is yes, except for a sample set or its frame that is sorted by
            energy. Rows with a `num_occurrences` other than 1 are never in order.
        delimiter: What separates the cells of a file, if that is in doubt.
        header: Whether a file's first row names the columns, if that is in doubt.
        seed: As for `sample`, like the remaining keywords.

    Raises:
        InputError: No check failed, but the samples are too few for that to mean anything.
    """
    inner = check_model(model)
    table = keywords({"delimiter": delimiter, "header": header})
    cells, counts = samples, None
    if not isinstance(samples, PATHS):
        given = as_samples(model, samples)
        cells, counts = given.cells.ravel(), given.counts
        ordered = not given.is_sorted if ordered is None else ordered
    rate, size = real("false_alarm", false_alarm), optional_whole("exact_rows", exact_rows)
    with Work(threads, progress) as work:
        means = seed_or_fresh(seed), plan_options(**options), work.packed
        return Audit(
            native.audit(inner, cells, counts, rate, size, ordered is None or bool(ordered), means, table)
        )
