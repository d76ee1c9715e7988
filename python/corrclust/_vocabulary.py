"""Ids that are neither all whole numbers nor all text, such as the tuples of a NetworkX grid."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Vocabulary:
    """Gives each object a text to go by in Rust: its `repr`, so that the order of the rows changes nothing."""

    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {}
        self._objects: dict[str, Hashable] = {}

    def names(self, objects: Iterable[Hashable]) -> list[str]:
        """The text of each object. Equal objects share one."""
        return [self._names.get(item) or self._add(item) for item in objects]

    def objects(self, names: NDArray[Any]) -> NDArray[Any]:
        """The object of each text. A text from a file of vertices stands for itself."""
        return np.fromiter(map(self._objects.get, names, names), dtype=object, count=len(names))

    def _add(self, item: Hashable) -> str:
        if item is None or type(item).__name__ == "NAType" or item != item:
            raise ValueError(f"an id is missing: {item!r}")
        name = repr(item.item() if isinstance(item, np.number) else item)
        if name in self._objects:
            raise ValueError(f"two different ids are both written {name}")
        self._names[item], self._objects[name] = name, item
        return name
