"""The picture of a board, shaded by a user's values."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._util.arguments import is_whole, show
from ..board import Board, as_board
from .canvas import axes, require_matplotlib
from .grid import Grid

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap, Normalize


def board(
    board: Board,
    values: Any = None,
    *,
    cmap: "str | Colormap" = "Purples",
    norm: "Normalize | None" = None,
    columns: int | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw a board, with a counter on its start and a star on its last square.

    Parameters
    ----------
    board : Board
        Of up to 2,500 squares.
    values : Series, mapping, one-column DataFrame or sequence, optional
        Shade the squares by these, and add a colour bar under the Series' name. They are indexed
        by square; a sequence has one for each of ``0..size``. A square that is left out is
        unshaded. So is one whose value is infinite or NaN, and it says so.
    cmap, norm : optional
        The colours for `values`, and their scale, as matplotlib's ``imshow`` takes them.
    columns : int, optional
        The squares in a row. By default the board is as nearly square as suits its size.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> board = sl.Board.classic()
    >>> ax = sl.plot.board(board, values=board.expected_turns()["mean_turns"])
    >>> plt.close(ax.figure)
    """
    require_matplotlib()
    from matplotlib import colormaps

    from .board_drawing import Shading, draw_board

    grid, shading = Grid.of(as_board(board).size, columns), None
    width, height = grid.inches
    if values is not None:
        series = _as_series(values, board.size)
        name = "" if series.name is None else str(series.name)
        shading = Shading(_by_square(series, board.size), name, colormaps.get_cmap(cmap), norm)
        width += 1.6  # For the colour bar.
    ax = axes(ax, (width, height))
    draw_board(ax, grid, board.start, board.jumps, shading)
    return ax


def _as_series(values: Any, size: int) -> "pd.Series[Any]":
    if isinstance(values, pd.DataFrame):
        if values.shape[1] != 1:
            raise ValueError(f"values has columns {show(list(values.columns))}; choose one")
        return values.iloc[:, 0]
    if isinstance(values, pd.Series):
        return values
    if isinstance(values, Mapping):
        return pd.Series(dict(values))
    if np.shape(values) != (size + 1,):
        raise ValueError(
            f"values is {show(values)}; give a Series indexed by square, "
            f"or {size + 1:,} numbers for squares 0 to {size:,}"
        )
    return pd.Series(values)


def _by_square(values: "pd.Series[Any]", size: int) -> dict[int, float]:
    for square in values.index:
        if not is_whole(square) or not 0 <= square <= size:
            raise ValueError(f"values is indexed by {show(square)}; give squares from 0 to {size}")
    for square in values.index[values.index.duplicated()]:
        raise ValueError(f"values has square {square} twice; give one value for each square")
    try:
        shades = values.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise ValueError(f"values holds {show(values.tolist())}; give numbers") from None
    return dict(zip(map(int, values.index), shades.tolist(), strict=True))
