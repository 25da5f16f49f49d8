"""A board written as a grid of destinations, numbered in a zigzag from the bottom left."""

from typing import Any

import numpy as np

from .._util.arguments import show
from ..errors import BoardError
from .game_rules import as_size
from .jumps import as_jumps


def grid_fields(rows: Any) -> dict[str, Any]:
    """The size, ladders and snakes of a grid whose top row comes first."""
    # Lists are held as objects, so that numpy does not turn True into 1.
    grid = np.asarray(rows) if hasattr(rows, "shape") else np.array(rows, dtype=object)
    if grid.ndim != 2 or not grid.size:
        raise BoardError(
            f"the grid is {show(rows)}; give rows of equal length, such as [[0, 0], [0, 3]]"
        )
    size = as_size(grid.size)
    upwards = grid[::-1].copy()
    upwards[1::2] = upwards[1::2, ::-1]
    squares, ends = np.arange(1, size + 1), upwards.ravel()
    leads_away = (ends != 0) & (ends != -1) & (ends != squares)
    pairs = zip(squares[leads_away].tolist(), ends[leads_away].tolist(), strict=True)
    jumps = as_jumps(pairs, size, goal=0)  # The board checks its own goal, which may be anywhere.
    rises = jumps.ends > jumps.starts
    return {"size": size, "ladders": jumps.where(rises), "snakes": jumps.where(~rises)}
