"""What the library's reports have in common."""

import json
from typing import Any

from . import _perfecta as native
from ._errors import InputError
from ._perfecta import Figure


class Report:
    """A result that prints in the command line's words, and whose JSON keys are its attributes."""

    def __init__(self, report: native.Report) -> None:
        self._report: native.Report | None = report
        self._text, self._json = report.forms()
        vars(self).update(self.to_dict())

    def _native(self) -> native.Report:
        if self._report is None:
            raise InputError("a report that has been pickled keeps only its numbers and its words")
        return self._report

    def _figure(self, beside: "Report | None" = None) -> Figure:
        return self._native().chart(None if beside is None else beside._native())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_report": None}

    def to_dict(self) -> dict[str, Any]:
        """Give what the command line prints with `--json`."""
        fields: dict[str, Any] = json.loads(self._json)
        return fields

    def __repr__(self) -> str:
        return self._text.rstrip()
