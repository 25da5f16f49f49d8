"""The picture of one game."""

from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..board import Board, engines_of
from . import canvas
from .canvas import GREY, INK, LADDER, PLAYER_COLOURS, SNAKE
from .story import happenings, story

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_SHIELD = np.array(
    [(0, 1), (0.85, 0.7), (0.75, -0.3), (0, -1.1), (-0.75, -0.3), (-0.85, 0.7), (0, 1)]
)
STYLES: dict[str, dict[str, Any]] = {  # Each kind has its own marker, so can do without its colour.
    "ladder": {"color": LADDER, "marker": "^"},
    "snake": {"color": SNAKE, "marker": "v"},
    "chance": {"color": canvas.VIOLET, "marker": "D", "linestyle": "--", "markersize": 7},
    "choice": {"color": canvas.GREEN, "marker": "P", "linestyle": "--", "markersize": 10},
    "missed turn": {"color": canvas.RED, "marker": "8", "markerfacecolor": "white"},
    "shield gained": {"color": LADDER, "marker": _SHIELD, "markersize": 12},
    "shield used": {"color": LADDER, "marker": _SHIELD, "markersize": 12, "markerfacecolor": "w"},
    "penalty": {"color": GREY, "marker": "s", "linestyle": ":"},
    "jump or penalty": {"color": GREY, "marker": "d", "linestyle": ":"},
    "captured": {"color": GREY, "marker": "X", "linestyle": ":"},
}
_USUAL_STYLE = {"markersize": 8, "markeredgewidth": 1.5, "linewidth": 2.2, "zorder": 3}
_LANE = 0.06  # Of the height of the axes, for each die.


def game(rolls: pd.DataFrame, board: Board | None = None, *, ax: "Axes | None" = None) -> "Axes":
    """Draw one game, square against turn, with a mark for all that happened beside the rolls.

    Parameters
    ----------
    rolls : DataFrame
        From `Board.replay`, `Board.play` or `Board.shortest_game`. Several rolls in a turn share
        its width. A chain of jumps is drawn as one, up or down.
    board : Board, optional
        The board that it was played on. The goal is then marked, and a penalty is always told
        from a jump; without it, the few moves that could be either are labelled so.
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
    moves = story(rolls, board)
    events, colours = happenings(moves), colours_of(moves["player"])
    ax, several = canvas.chart(ax, "Turn", "Square"), len(colours) > 1
    canvas.whole_ticks(ax.yaxis)
    if board is not None:
        goal = engines_of(board).rules.goal
        ax.axhline(goal, color=GREY, linewidth=1, linestyle="--", gid="finish")
    for player, colour in colours.items():
        _draw_rolls(ax, moves[moves["player"] == player], colour, f"Player {player}")
        for kind, some in events[events["player"] == player].groupby("kind"):
            turns, squares = _apart(some, "time", "time"), _apart(some, "start", "end")
            style = style_of(str(kind), colour if several else None)
            ax.plot(turns, squares, markevery=(1, 3), gid=str(kind).capitalize(), **style)
    top = _draw_dice(ax, moves, colours) if "die" in moves else 1
    canvas.legend_above(ax, legend_keys(colours, set(events["kind"])), top)
    return ax


def colours_of(players: Any) -> dict[int, str]:
    """The colour of each player. One who plays alone is drawn in ink."""
    numbers = sorted(set(players))
    return dict(zip(numbers, cycle(PLAYER_COLOURS if len(numbers) > 1 else [INK]), strict=False))


def style_of(kind: str, colour: str | None, **changes: Any) -> dict[str, Any]:
    """How to draw this kind of event: in a player's colour, or else in its own."""
    return _USUAL_STYLE | STYLES[kind] | ({"color": colour} if colour else {}) | changes


def legend_keys(colours: dict[int, str], kinds: set[str]) -> "list[Artist]":
    """A key for each player, and for each of these kinds of event."""
    from matplotlib.lines import Line2D

    keys: list[Artist] = []
    if 1 < len(colours) <= len(PLAYER_COLOURS):  # Past that, colours repeat and name nobody.
        keys += [Line2D([], [], color=each, label=f"Player {n}") for n, each in colours.items()]
    for kind in filter(kinds.__contains__, STYLES):
        style = style_of(kind, GREY if len(colours) > 1 else None, linestyle="")
        keys.append(Line2D([], [], label=kind.capitalize(), **style))
    return keys


def _draw_rolls(ax: "Axes", rolls: pd.DataFrame, colour: str, name: str) -> None:
    turns, squares = _apart(rolls, "began", "time"), _apart(rolls, "from_square", "landed")
    marker = "o" if len(rolls) <= 150 else ""
    ax.plot(turns, squares, color=colour, linewidth=1.5, marker=marker, markersize=3, gid=name)


def _draw_dice(ax: "Axes", moves: pd.DataFrame, colours: dict[int, str]) -> float:
    """A lane above the axes for each die, with a dot for each roll of it. Return their top."""
    rolled = moves.dropna(subset="die")
    lane, names = pd.factorize(rolled["die"], sort=True)
    height = min(_LANE * len(names), 0.4)
    strip = ax.inset_axes((0, 1.02, 1, height), sharex=ax, gid="dice")
    strip.scatter(rolled["time"], lane, s=16, c=rolled["player"].map(colours), linewidths=0)
    strip.set_yticks(range(len(names)), [canvas.literal(name) for name in names])
    strip.set_ylim(-0.5, len(names) - 0.5)
    strip.tick_params(length=0, labelbottom=False)
    strip.spines[:].set_visible(False)
    strip.grid(axis="y", color=GREY, alpha=0.2)
    return 1.02 + height


def _apart(rows: pd.DataFrame, start: str, end: str) -> Any:
    """Coordinates for a separate stroke in each row, as one line that NaN breaks."""
    return np.column_stack([rows[start], rows[end], np.full(len(rows), np.nan)]).ravel()
