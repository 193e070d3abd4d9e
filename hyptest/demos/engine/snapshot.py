"""Notices the changes to an artist that Matplotlib does not mark as stale.

There are many: `set_array`, `set_slope`, an annotation's `xy`, and any edit of an array in place.
"""

from collections.abc import Iterator
from operator import is_not
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import NDArray


class Snapshot:
    """An artist as it was when last drawn.

    >>> label = Artist()
    >>> before = Snapshot(label)
    >>> label.zorder = 5
    >>> before.differs(), Snapshot(label).differs()
    (True, False)
    """

    def __init__(self, artist: Artist) -> None:
        self.artist = artist
        transform = Artist.get_transform(artist)
        self._transform = None if transform is getattr(artist.axes, "transData", 0) else transform
        values = [*vars(artist).values()]
        # An annotation holds its arrow and its box, and a table's cell its text.
        parts = [artist, *(value for value in values if isinstance(value, Patch | Text))]
        self._attributes = [(vars(part), [*vars(part).values()]) for part in parts]
        # A line draws from a copy of its data, so an edit in place would never show.
        self._arrays = [] if isinstance(artist, Line2D) else [*_arrays_in(values)]
        self._numbers = self._read_numbers()

    def _read_numbers(self) -> list[bytes]:
        matrix = [self._transform.get_affine().get_matrix()] if self._transform else []
        return [array.tobytes() for array in self._arrays + matrix]

    def differs(self) -> bool:
        """Whether the artist may now look different."""
        return self._read_numbers() != self._numbers or any(
            len(now) != len(then) or any(map(is_not, now.values(), then))
            for now, then in self._attributes
        )


def _arrays_in(values: list[Any]) -> Iterator[NDArray[Any]]:
    for value in values:
        if isinstance(value, np.ndarray | Path):
            yield np.asarray(value.vertices if isinstance(value, Path) else value)
        elif isinstance(value, list):
            yield from _arrays_in(value)
