"""Users' labels, which are any hashable objects, beside the text by which messages and files know them."""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _perfecta as native
from ._errors import InputError
from ._frames import Axis, is_unlabelled

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")


class Labels:
    """One distinct label per column. Without `objects`, they are read off the text."""

    def __init__(self, texts: native.Labels, objects: Sequence[Hashable] | None = None) -> None:
        self.native = texts
        self._objects = objects

    @classmethod
    def numbered(cls, count: int, first: int = 0) -> Self:
        """Make labels that count."""
        return cls(native.Labels.numbered(first, count))

    @classmethod
    def of(cls, labels: Iterable[Hashable]) -> Self:
        """Keep these objects as labels."""
        objects = list(labels)
        if objects == list(range(len(objects))):
            return cls(native.Labels.numbered(0, len(objects)), objects)
        texts = list(map(str, objects))
        # 1 and "1" are two labels.
        if len(set(texts)) < len(set(objects)):
            texts = list(map(repr, objects))
        return cls(native.Labels.named(texts), objects)

    @property
    def objects(self) -> Sequence[Hashable]:
        """The labels in column order. Those of a file are integers if all of them read so."""
        if self._objects is None:
            first = self.native.first_number()
            if first is not None:
                self._objects = range(first, first + len(self))
            else:
                texts = self.native.texts()
                self._objects = list(map(int, texts)) if all(map(_INTEGER.fullmatch, texts)) else texts
        return self._objects

    @cached_property
    def _columns(self) -> dict[Hashable, int]:
        return {label: column for column, label in enumerate(self.objects)}

    def __len__(self) -> int:
        return len(self.native)

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self.objects, range):
            return Labels.numbered, (len(self), self.objects.start)
        return Labels.of, (self.objects,)

    def find(self, label: Hashable) -> int | None:
        """Find the column of a label, or of its text, as a CSV file gives it back."""
        column = None if isinstance(self.objects, range) else self._columns.get(label)
        return self.native.position(str(label)) if column is None else column

    def column(self, label: Hashable) -> int:
        """Find the column of a label that must exist."""
        column = self.find(label)
        if column is None:
            raise InputError(f"no variable has the label {label!r}")
        return column

    def text(self, label: Hashable) -> str:
        """Spell a label as the library knows it, or as it prints if it is none of ours."""
        column = self.find(label)
        return str(label if column is None else self.native.text(column))

    def order(self, name: str, labels: Axis) -> NDArray[np.intp] | slice:
        """Give the index that puts data with these labels, which must be all of ours, into column order."""
        if labels is None:
            return slice(None)
        texts = list(map(self.text, labels))
        try:
            return np.argsort(self.native.arrange(texts))
        except InputError as error:
            if not is_unlabelled(labels):
                raise InputError(f"{name}: {error}") from None
        if len(labels) != len(self):
            raise InputError(f"{name}: there are {len(labels)} values, but {len(self)} are needed")
        return slice(None)


class EdgeLabels(Labels):
    """Pairs of vertex labels, whose order does not matter."""

    def find(self, label: Hashable) -> int | None:
        """Find the column of an edge, from either end."""
        column = super().find(label)
        return super().find(label[::-1]) if column is None and isinstance(label, tuple) else column
