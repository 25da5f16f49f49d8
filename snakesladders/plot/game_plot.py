"""The picture of one game."""

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..board import Board, as_board
from . import canvas
from .canvas import GREY, INK, LADDER, SNAKE
from .story import leaps, timed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PLAYERS = (canvas.BLUE, canvas.ORANGE, canvas.GREEN, canvas.PURPLE, INK, canvas.SKY, SNAKE)
_LEAPS = {  # Each kind has its own marker, and so can do without its colour.
    "Ladder": (LADDER, "^", "-"),
    "Snake": (SNAKE, "v", "-"),
    "Penalty": (GREY, "s", ":"),
    "Jump or penalty": (GREY, "D", ":"),
    "Captured": (GREY, "X", ":"),
}


def game(rolls: pd.DataFrame, board: Board | None = None, *, ax: "Axes | None" = None) -> "Axes":
    """Draw one game, square against turn, with its ladders, snakes, penalties and captures.

    Parameters
    ----------
    rolls : DataFrame
        From `Board.replay`, `Board.play` or `Board.shortest_game`. Several rolls in a turn share
        its width. A chain of jumps is drawn as one, up or down.
    board : Board, optional
        The board that it was played on. The last square is then marked, and a penalty is always
        told from a jump; without it, the few moves that could be either are labelled so.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> board = sl.Board.classic()
    >>> ax = sl.plot.game(board.replay(0, seed=1, players=2), board)
    >>> plt.close(ax.figure)
    """
    canvas.require_matplotlib()
    rolls = timed(rolls)
    jumps = leaps(rolls, None if board is None else as_board(board))
    ax, several = canvas.chart(ax, "Turn", "Square"), rolls["player"].nunique() > 1
    canvas.whole_ticks(ax.yaxis)
    if board is not None:
        ax.axhline(board.size, color=GREY, linewidth=1, linestyle="--", gid="finish")
    for (player, own), colour in zip(rolls.groupby("player"), cycle(_PLAYERS), strict=False):
        _draw_rolls(ax, own, colour if several else INK, f"Player {player}")
        for kind, some in jumps[jumps["player"] == player].groupby("kind"):
            _draw_leaps(ax, some, str(kind), colour if several else None)
    _add_legend(ax, rolls["player"].unique(), set(jumps["kind"]))
    return ax


def _draw_rolls(ax: "Axes", rolls: pd.DataFrame, colour: str, name: str) -> None:
    turns, squares = _apart(rolls, "began", "time"), _apart(rolls, "from_square", "landed")
    marker = "o" if len(rolls) <= 150 else ""
    ax.plot(turns, squares, color=colour, linewidth=1.5, marker=marker, markersize=3, gid=name)


def _draw_leaps(ax: "Axes", leaps: pd.DataFrame, kind: str, colour: str | None) -> None:
    usual, marker, line = _LEAPS[kind]
    turns, squares = _apart(leaps, "time", "time"), _apart(leaps, "start", "end")
    style: dict[str, Any] = {"color": colour or usual, "marker": marker, "linestyle": line}
    ax.plot(
        turns, squares, linewidth=2.2, markevery=(1, 3), markersize=8, gid=kind, zorder=3, **style
    )


def _apart(rows: pd.DataFrame, start: str, end: str) -> Any:
    """Coordinates for a separate stroke in each row, as one line that NaN breaks."""
    return np.column_stack([rows[start], rows[end], np.full(len(rows), np.nan)]).ravel()


def _add_legend(ax: "Axes", players: Any, kinds: set[str]) -> None:
    from matplotlib.lines import Line2D

    several, keys = len(players) > 1, []
    if 1 < len(players) <= len(_PLAYERS):  # Past that, colours repeat and name nobody.
        named = zip(sorted(players), _PLAYERS, strict=False)
        keys += [Line2D([], [], color=colour, label=f"Player {n}") for n, colour in named]
    for kind, (colour, marker, _) in _LEAPS.items():
        if kind in kinds:
            style: dict[str, Any] = {"color": GREY if several else colour, "marker": marker}
            keys.append(Line2D([], [], linestyle="", markersize=8, label=kind, **style))
    if keys:
        place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
        columns = len(keys) if len(keys) <= 5 else 4
        ax.legend(handles=keys, ncols=columns, frameon=False, handletextpad=0.4, **place)
