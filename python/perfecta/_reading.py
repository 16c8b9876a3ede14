"""The keywords that settle how a file is read."""

from typing import TypedDict

import numpy as np

from ._errors import InputError


class TableOptions(TypedDict, total=False):
    """What a table's reader would otherwise work out.

    Attributes:
        delimiter: What separates the cells: a mark such as `";"`, a tab, or a space for any run of blanks.
        header: Whether the first row names the columns.
    """

    delimiter: str | None
    header: bool | None


def keywords(
    table: TableOptions, weight: str | None = "weight", diagonal: str | None = None
) -> tuple[str | None, bool | None, str | None, str | None]:
    """Check the keywords, and pack them for the extension."""
    for name in table.keys() - TableOptions.__annotations__:
        raise TypeError(f"got an unexpected keyword argument {name!r}")
    delimiter, header = table.get("delimiter"), table.get("header")
    # To pandas, header=0 means that there is one.
    if not isinstance(header, (bool, np.bool_, type(None))):
        raise InputError(f"header must be True or False, not {header!r}")
    for name, text in ("delimiter", delimiter), ("weight", weight), ("diagonal", diagonal):
        if not isinstance(text, (str, type(None))):
            raise InputError(f"{name} must be a string or None, not {text!r}")
    return delimiter, None if header is None else bool(header), weight, diagonal
