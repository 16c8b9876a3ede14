"""Ground truth: partition functions, marginals, and audits of other samplers."""

import decimal
import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from . import _perfecta as native
from ._convert import PATHS, Floats, floats, optional_whole, real
from ._draws import index
from ._errors import InputError
from ._model import Model, check_model
from ._perfecta import Figure
from ._reading import keywords
from ._report import Report
from ._states import Samples, States, as_samples
from ._work import RunOptions, Work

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
        width: The width of elimination's order.
        rows: The exact rows that an estimate took.
        seed: Their seed.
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
    model: Model, *, error: float = 0.1, confidence: float = 0.99, **options: Unpack[RunOptions]
) -> Count:
    """Find ln Z: exactly where elimination fits, and otherwise to within `error` with the given `confidence`.

    `seed`, `threads`, `progress` and the keywords about methods are as for `sample`.
    """
    accuracy = real("the error", error), real("the confidence", confidence)
    with Work(**options) as work:
        return Count(native.count(check_model(model), *accuracy, work.means))


class Pair(NamedTuple):
    """The joint law of two variables.

    Attributes:
        probabilities: A row for each value of the first, and a column for each value of the second.
        agreement: The chance that the two have the same value.
        moment: The mean of the product of their values.
        correlation: Pearson's correlation of their values, unless one is constant.
        errors: For an estimate, how far each probability can be from the truth. `agreement_error`,
            `moment_error` and `correlation_error` say the same of the other figures.
    """

    probabilities: Floats
    errors: Floats | None
    agreement: float
    moment: float
    correlation: float | None
    agreement_error: float | None = None
    moment_error: float | None = None
    correlation_error: float | None = None


class Marginals(Report):
    """The law of each variable. `marginals[label]` maps its values or named states to their probabilities.

    Attributes:
        labels: The variables, in column order.
        values: The values of each variable.
        names: If any variable has named states, the names of each variable's values, or `None`.
        probabilities: The probability of each value.
        exact: Whether only rounding separates them from the truth.
        errors: For an estimate, how far each probability can be from the truth.
        ln_z: The logarithm of the partition function, or `None` if an estimate of it would take much longer.
        energy: The mean energy, or `None` if the edges have too many pairs of values for an exact one.
        ln_z_error: For an estimate, how far `ln_z` can be from the truth.
        energy_error: The same for `energy`.
        confidence: The least chance that all error bars hold at once.
        pairs: The joint laws that were asked for, by their two labels.
        rows: The exact rows of an estimate.
        seed: Their seed.
    """

    labels: list[Hashable]
    values: list[list[int]]
    probabilities: list[list[float]]
    exact: bool
    errors: list[list[float]] | None = None
    names: list[list[str] | None] | None = None
    ln_z: float | None = None
    ln_z_error: float | None = None
    energy: float | None = None
    energy_error: float | None = None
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
            bars = {key: bar for key, bar in pair.items() if key.endswith("_error")}
            joint = Pair(np.array(pair["probabilities"]), errors, *summaries, **bars)
            self.pairs[own[first], own[second]] = joint

    def __getitem__(self, label: Hashable) -> dict[Any, float]:
        return self._law(self._labels.column(label))

    def _law(self, column: int) -> dict[Any, float]:
        states = (self.names and self.names[column]) or self.values[column]
        return dict(zip(states, self.probabilities[column], strict=True))

    @property
    def means(self) -> Floats:
        """The mean value of each variable."""
        return np.array([np.dot(*law) for law in zip(self.values, self.probabilities, strict=True)])

    def to_pandas(self) -> "pd.DataFrame":
        """Make a frame of probabilities, with a row per variable and a column per value."""
        import pandas as pd

        laws = list(map(self._law, range(len(self.labels))))
        frame = pd.DataFrame(laws, index=index(self.labels)).fillna(0.0)
        return frame if self.names else frame.sort_index(axis=1)

    def to_mar(self) -> str:
        """Give the contents of a UAI `MAR` file."""
        return self._native().mar() or ""


def marginals(
    model: Model,
    *,
    pairs: bool | Iterable[tuple[Hashable, Hashable]] = False,
    error: float = 0.01,
    confidence: float = 0.99,
    **options: Unpack[RunOptions],
) -> Marginals:
    """Find the law of each variable: exactly where elimination fits, and otherwise from exact rows.

    Args:
        model: The model. For evidence, use `Model.given`.
        pairs: Pairs of labels whose joint laws are wanted, or `True` for all that interact.
        error: The widest error bar of an estimate.
        confidence: The least chance that all error bars hold at once.
        options: `seed`, `threads`, `progress` and the keywords about methods, as for `sample`.
    """
    inner = check_model(model)
    accuracy = real("the error", error), real("the confidence", confidence)
    columns = None if pairs is True else [[*map(model._labels.column, pair)] for pair in pairs or ()]
    if any(len(pair) != 2 for pair in columns or ()):
        raise InputError("each of the pairs must hold two labels")
    with Work(**options) as work:
        return Marginals(native.marginals(inner, columns, *accuracy, work.means), model)


class Audit(Report):
    """Someone's samples, tested against exact rows. It is true if they passed.

    Attributes:
        passed: Whether every check passed.
        false_alarm: The largest chance that independent exact rows fail.
        rows: The number of audited rows.
        exact_rows: The number of exact rows that they were compared with.
        seed: The seed of those.
        checks: Each check's `name`, `passed`, `p_value`, `finding`, and the bias that could go `unseen`.
        weighted_rows: If the rows had weights, how many there were. The audited ones were drawn from them.
        reverse_kl: With `log_q`, the `estimate`, `low` and `high` of the mean of ln q - ln p, unless ln Z is
            out of reach.
        ess: The same for the effective sample size of the weights p / q, in rows.
        mass: The same for the probability of the states that the sampler reaches.
        normalizer: With `log_q`, the count that went into these figures.
    """

    passed: bool
    false_alarm: float
    rows: int
    exact_rows: int
    seed: int
    checks: list[dict[str, Any]]
    weighted_rows: int | None = None
    reverse_kl: dict[str, float] | None = None
    ess: dict[str, float] | None = None
    mass: dict[str, float] | None = None

    def __init__(self, report: native.Report) -> None:
        super().__init__(report)
        # The numbers behind the chart would hide the method that draws it.
        del vars(self)["plot"]
        if self.reverse_kl is not None and None in self.reverse_kl.values():
            # JSON has no infinity.
            self.reverse_kl = dict.fromkeys(self.reverse_kl, math.inf)

    def __bool__(self) -> bool:
        return self.passed

    def plot(self) -> Figure:
        """Chart the samples beside the exact rows."""
        return self._figure()


def _per_row(name: str, numbers: Any, samples: Samples) -> list[float] | None:
    """Convert a number for each row, or find the column that it names."""
    if numbers is None:
        return None
    if isinstance(numbers, str):
        if numbers not in samples.vectors:
            raise InputError(f"the samples have no column {numbers!r} beside the variables")
        numbers = samples.vectors[numbers]
    array = floats(name, numbers)
    rows = len(np.atleast_2d(samples.cells))
    if array.shape not in ((rows,), (rows, 1)):
        raise InputError(f"{name} has the shape {array.shape}, but there are {rows} rows")
    listed: list[float] = array.ravel().tolist()
    return listed


def audit(
    model: Model,
    samples: States,
    *,
    log_q: Any = None,
    row_weights: Any = None,
    false_alarm: float = 0.001,
    exact_rows: int | None = None,
    ordered: bool | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    **options: Unpack[RunOptions],
) -> Audit:
    """Test whether samples are independent draws from a model.

    Args:
        model: The law that they should have.
        samples: An array, a frame, a dimod sample set, `Draws` or a file. Columns with labels are matched by
            them.
        log_q: The natural logarithm of the probability with which the sampler draws each row's state, or the
            name of that column in a frame, a sample set or a file. It adds `reverse_kl`, `ess` and `mass`.
        row_weights: The importance weight of each row, or the name of that column. The checks then take each
            row with a chance in proportion to its weight.
        false_alarm: The largest chance that independent exact rows fail.
        exact_rows: How many exact rows to compare with. The default is four times the samples, and at least
            1000.
        ordered: Whether the rows are in the order in which they were drawn, so that neighbours can be tested
            for dependence. The default is yes, except for a sample set or its frame that is sorted by
            energy. Rows with a `num_occurrences` other than 1 are never in order.
        delimiter: What separates the cells of a file, if that is in doubt.
        header: Whether a file's first row names the columns, if that is in doubt.
        options: `seed`, `threads`, `progress` and the keywords about methods, as for `sample`.

    Raises:
        InputError: No check failed, but the samples are too few for that to mean anything.
    """
    inner = check_model(model)
    table = keywords({"delimiter": delimiter, "header": header})
    columns = row_weights if isinstance(row_weights, str) else None, log_q if isinstance(log_q, str) else None
    cells = samples
    numbers: tuple[list[int] | None, list[float] | None, list[float] | None] = None, None, None
    if isinstance(samples, PATHS):
        if any(own is not None and not isinstance(own, str) for own in (row_weights, log_q)):
            raise InputError("for a file of samples, log_q and row_weights must name its columns")
    else:
        given = as_samples(model, samples, asked=[name for name in columns if name is not None])
        cells = given.cells.ravel()
        numbers = given.counts, _per_row("row_weights", row_weights, given), _per_row("log_q", log_q, given)
        ordered = not given.is_sorted if ordered is None else ordered
    ordered = ordered is None or bool(ordered)
    rate, size = real("false_alarm", false_alarm), optional_whole("exact_rows", exact_rows)
    with Work(**options) as work:
        return Audit(native.audit(inner, cells, numbers, columns, rate, size, ordered, work.means, table))
