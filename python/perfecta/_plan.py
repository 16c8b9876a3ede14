"""How a model would be sampled."""

import json
from typing import Any, Unpack

from . import _html
from . import _perfecta as native
from ._convert import whole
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
    """

    def __init__(self, text: str, fields: dict[str, Any]) -> None:
        self._text, self._fields = text, fields
        self.in_reach: bool = fields["in_reach"]
        self.seconds: float | None = fields["seconds"]
        self.parts: list[dict[str, Any]] = fields["parts"]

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
        return _html.table(caption, ["part", "variables", "method", "chosen", "seconds", "note"], rows)


def plan(model: Model, n: int = 1, **options: Unpack[Options]) -> Plan:
    """Say how `sample` would draw `n` rows with these keywords, or why it would refuse."""
    found = native.Plan(check_model(model), whole("n", n), plan_options(**options), Work(None, False).packed)
    return Plan(found.text(), json.loads(found.json()))
