"""Jumps placed at random."""

import numpy as np

from ..errors import BoardError
from .jumps import Jumps


def scatter_jumps(
    size: int, start: int, ladders: int, snakes: int, max_span: int, rng: np.random.Generator
) -> Jumps:
    """Start the jumps on distinct squares, and end each where none starts, if there is room."""
    room = size - 1 - (start > 0)
    if ladders + snakes > room:
        raise BoardError(
            f"{ladders:,} ladders and {snakes:,} snakes do not fit the {room:,} squares that can "
            "hold one; ask for fewer, or a larger size"
        )
    starts = rng.choice(room, ladders + snakes, replace=False) + 1
    starts += (starts >= start) & (start > 0)
    rises = np.arange(len(starts)) < ladders
    low = np.where(rises, starts + 1, np.maximum(starts - max_span, 0))
    high = np.where(rises, np.minimum(starts + max_span, size), starts - 1)

    free = np.delete(np.arange(size + 1), starts)
    first, last = free.searchsorted(low), free.searchsorted(high, side="right")
    on_free = free.take(rng.integers(first, np.maximum(last, first + 1)), mode="clip")
    return Jumps(starts, np.where(last > first, on_free, rng.integers(low, high + 1)))
