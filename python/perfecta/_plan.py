"""How a model would be sampled."""

import json
from collections.abc import Hashable, Iterable
from typing import Any, Unpack

from . import _html
from . import _perfecta as native
from ._convert import whole
from ._job import Job, Sides, piece
from ._model import Model, check_model
from ._work import Options, Work, plan_options

#: The most parts in a notebook's table, besides one that is out of reach. A graph can have thousands.
_SHOWN_PARTS = 8


class Plan:
    """Which method draws which part of a model, at what cost, and why not the others.

    Attributes:
        in_reach: Whether every part has a method.
        seconds: A rough time for the run on one core, or `None` if it is out of reach.
        parts: For each part, its `method`, its number of `variables`, and what all `methods` said.
        comparison: If it was asked for, each `method` with its measured `rows_per_second`, the fastest first.
    """

    def __init__(self, text: str, fields: dict[str, Any]) -> None:
        self._text, self._fields = text, fields
        self.in_reach: bool = fields["in_reach"]
        self.seconds: float | None = fields["seconds"]
        self.parts: list[dict[str, Any]] = fields["parts"]
        self.comparison: list[dict[str, Any]] | None = fields.get("comparison")

    def to_dict(self) -> dict[str, Any]:
        """Give what `perfecta plan --json` prints."""
        return self._fields

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        rows = []
        for number, part in enumerate(self.parts, 1):
            if number > _SHOWN_PARTS and part["method"] is not None:
                continue
            place = [f"{number} of {len(self.parts)}", part["variables"]]
            for said in part["methods"]:
                seconds = "" if said["seconds"] is None else f"{said['seconds']:.2g}"
                rows.append(
                    [*place, said["method"], "✓" * (said["method"] == part["method"]), seconds, said["note"]]
                )
                place = ["", ""]
            rows += [["", "", "", "", "", f"What would work: {advice}"] for advice in part.get("advice", ())]
        caption = "; ".join(self._text.partition("\n\n")[0].splitlines())
        html = _html.table(caption, ["part", "variables", "method", "chosen", "seconds", "note"], rows)
        if self.comparison is None:
            return html
        rates = [
            [own["method"], f"{own['rows_per_second'] or 0:.3g}", own["note"]] for own in self.comparison
        ]
        return html + _html.table("Measured on one core", ["method", "rows a second", "note"], rates)


def plan(
    model: Model,
    n: int = 1,
    *,
    compare: bool = False,
    only: Iterable[Hashable] | None = None,
    window: Sides | None = None,
    offset: Sides | None = None,
    **options: Unpack[Options],
) -> Plan:
    """Say how `sample` would draw `n` rows with these keywords, or why it would refuse.

    With `compare`, every method that applies to the whole model is also timed for a moment on this machine.
    """
    job = Job(model, piece(model, only, window, offset), whole("n", n), plan_options(**options))
    work = Work(progress=False).packed
    text, record = job.plan(work).forms()
    fields = json.loads(record)
    if compare:
        timings, record = native.compare(check_model(model), job.options, work)
        text, fields["comparison"] = f"{text}\n{timings}", json.loads(record)["methods"]
    return Plan(text, fields)
