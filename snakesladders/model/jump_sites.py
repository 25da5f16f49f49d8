"""Where in a move table the jump on a square acts, and what another jump there would do."""

from collections.abc import Iterator

import numpy as np

from .._util.array_types import Ints
from ..rules.jumps import Jumps
from .arrivals import rides
from .move_table import MoveTable


def jump_ends(table: MoveTable, jumps: Jumps) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Where the first jump of each move leads, then the second, and so on.

    Each item holds the flat indices of the moves that take so many jumps, the square that each
    has then reached, and how many jumps it has yet to take.
    """
    moves, end = table.moves, rides(table.size, jumps, chained=False).end
    taken = moves.ladders + moves.snakes
    cells = np.flatnonzero(taken)
    landed, sent_to, left = (each.take(cells) for each in (moves.landed, moves.sent_to, taken))
    square = np.where(sent_to == landed, end[landed], sent_to)
    while len(cells):
        left = left - 1
        yield cells, square, left
        more = left > 0
        cells, square, left = cells[more], end[square[more]], left[more]
