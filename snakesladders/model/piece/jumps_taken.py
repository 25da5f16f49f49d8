"""Which jumps each move takes. The table holds only their number, and where the first begins."""

from collections.abc import Iterator

import numpy as np

from ..._util.array_types import Ints, Mask
from ...rules.jumps import Jumps
from .move_table import Moves


def jump_ends(moves: Moves, jumps: Jumps) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Where the first jump of each move leads, then the second, and so on.

    Each item holds the flat indices of the moves that take so many jumps, the square that each
    has then reached, and how many jumps it has yet to take.
    """

    def end_of(starts: Ints) -> Ints:
        return jumps.ends[jumps.starts.searchsorted(starts)]

    taken = moves.ladders + moves.snakes
    cells = np.flatnonzero(taken)
    landed, square, left = (each.take(cells) for each in (moves.landed, moves.sent_to, taken))
    is_plain = square == landed  # No chance or choice sent the piece anywhere.
    square[is_plain] = end_of(landed[is_plain])
    while len(cells):
        left = left - 1
        yield cells, square, left
        more = left > 0
        cells, square, left = cells[more], end_of(square[more]), left[more]


def taking(jumps: Jumps, start: int, moves: Moves) -> Mask:
    """The moves that take the plain jump from this square, on landing or later in a chain."""
    takes: Mask = (moves.landed == start) & (moves.ladders + moves.snakes > 0)
    for cells, square, left in jump_ends(moves, jumps):
        takes.put(cells[(square == start) & (left > 0)], True)
    return takes
