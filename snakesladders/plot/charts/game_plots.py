"""Two pictures of one game. They draw what its replay records, and know no rule."""

import math
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.path import Path

from ..._util.arguments import whole
from ..._util.array_types import Floats
from ...board import Board, as_board, engines_of
from ...rules.players import ONE
from ...simulation.replays.move_frame import Player
from .. import canvas
from ..canvas import GREY, INK, LADDER, PLAYER_COLOURS, SNAKE
from ..lettering import font_for, literal, width_of
from .replay_events import events_of, events_with_swings, steps_of

_SHIELD = np.array(
    [(0, 1), (0.85, 0.7), (0.75, -0.3), (0, -1.1), (-0.75, -0.3), (-0.85, 0.7), (0, 1)]
)
_BARRIER = np.array([(-1, 0.25), (1, 0.25), (1, -0.25), (-1, -0.25), (-1, 0.25)])
_BARS = Path.make_compound_path(*(Path([(x, -1), (x, 1)]) for x in (-0.7, 0, 0.7)))
_STYLES: dict[str, dict[str, Any]] = {  # The markers differ, so colour can show the player.
    "ladder": {"color": LADDER, "marker": "^"},
    "snake": {"color": SNAKE, "marker": "v"},
    "chance": {"color": canvas.VIOLET, "marker": "D", "linestyle": "--", "markersize": 7},
    "choice": {"color": canvas.GREEN, "marker": "P", "linestyle": "--", "markersize": 10},
    "moved": {"color": canvas.VIOLET, "marker": "*", "linestyle": "--", "markersize": 11},
    "missed turn": {"color": canvas.RED, "marker": "8", "markerfacecolor": "white"},
    "shield gained": {"color": LADDER, "marker": _SHIELD, "markersize": 12},
    "shield used": {"color": LADDER, "marker": _SHIELD, "markersize": 12, "markerfacecolor": "w"},
    "penalty": {"color": GREY, "marker": "s", "linestyle": ":"},
    "blocked": {"color": GREY, "marker": _BARRIER, "markersize": 11},
    "in prison": {"color": INK, "marker": _BARS, "markersize": 9, "markeredgewidth": 1},
}
# For a piece that another's move sends away. The replay gives the name of the rule.
_DISPLACED_STYLE = {"color": GREY, "marker": "X", "markersize": 9, "linestyle": ":"}
_USUAL_STYLE = {"markersize": 8, "markeredgewidth": 1.5, "linewidth": 2.2, "zorder": 3}
_LANE, _ALL_LANES = 16, 110  # The height in points of the row for one die, and of all at most.
_MOST_DOTS = 150  # A player with more rolls has a line alone.
_LEAST_SWING = 5  # Per cent.


def game(rolls: pd.DataFrame, board: Board | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw one game, square against turn, with a mark for all that happened beside the rolls.

    Parameters
    ----------
    rolls : DataFrame
        One game from `Board.replay`, `Board.play` or `Board.shortest_game`. The moves of one turn
        share its width. A chain of jumps is drawn as one, up or down.
    board : Board, optional
        The board that it was played on. The goal is then marked.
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
    goal = None if board is None else engines_of(as_board(board)).rules.goal
    moves = steps_of(rolls, board)
    events, colours = events_of(moves), _colours_of(moves["player"])
    ax, several = canvas.chart(ax, "Turn", "Square"), len(colours) > 1
    canvas.whole_ticks(ax.yaxis)
    if goal is not None:
        ax.axhline(goal, color=GREY, linewidth=1, linestyle="--", gid="finish")
    for player, colour in colours.items():
        own = moves[moves["player"] == player]
        turns, squares = _strokes(own, "began", "time"), _strokes(own, "from_square", "landed")
        dot = "o" if len(own) <= _MOST_DOTS else ""
        ax.plot(turns, squares, color=colour, lw=1.5, marker=dot, ms=3, gid=f"Player {player}")
        for kind, some in events[events["player"] == player].groupby("kind"):
            turns, squares = _strokes(some, "time", "time"), _strokes(some, "start", "end")
            style = _style_of(str(kind), colour if several else None)
            ax.plot(turns, squares, markevery=(1, 3), gid=str(kind).capitalize(), **style)
    gap = _draw_dice(ax, moves, colours) if "die" in moves else 0
    canvas.legend_above(ax, _legend_keys(colours, set(events["kind"])), gap)
    return ax


def _colours_of(players: Any) -> dict[Player, str]:
    """The colour of each player. One who plays alone is drawn in ink."""
    players = sorted(set(players))
    return dict(zip(players, cycle(PLAYER_COLOURS if len(players) > 1 else [INK]), strict=False))


def _name_of(player: Player) -> str:
    return literal(player) if isinstance(player, str) else f"Player {player}"


def _style_of(kind: str, colour: str | None, **changes: Any) -> dict[str, Any]:
    """How to draw this kind of event: in a player's colour, or else in its own."""
    style = _USUAL_STYLE | _STYLES.get(kind, _DISPLACED_STYLE) | changes
    return style | {"color": colour or style["color"]}


def _legend_keys(colours: dict[Player, str], kinds: set[str]) -> list[Artist]:
    """A key for each player, and for each of these kinds of event."""
    keys: list[Artist] = []
    if 1 < len(colours) <= len(PLAYER_COLOURS):  # Past that, colours repeat and name nobody.
        keys += [Line2D([], [], color=each, label=_name_of(who)) for who, each in colours.items()]
    with_own_style = [kind for kind in _STYLES if kind in kinds]
    for kind in with_own_style + sorted(kinds - set(_STYLES)):
        style = _style_of(kind, GREY if len(colours) > 1 else None, linestyle="")
        keys.append(Line2D([], [], label=kind.capitalize(), **style))
    return keys


def _draw_dice(ax: Axes, moves: pd.DataFrame, colours: dict[Player, str]) -> float:
    """A row above the axes for each die, dotted at its rolls. Return their height in points."""
    rolled = moves.dropna(subset="die")
    lane, names = pd.factorize(rolled["die"], sort=True)
    height = min(_LANE * len(names), _ALL_LANES)
    strip = ax.inset_axes((0, 0, 1, height), transform=canvas.points_above(ax), sharex=ax)
    strip.scatter(rolled["time"], lane, s=16, c=rolled["player"].map(colours), linewidths=0)
    strip.set_yticks(range(len(names)), [literal(name) for name in names], font=font_for(names))
    strip.set_ylim(-0.5, len(names) - 0.5)
    strip.tick_params(length=0, labelbottom=False)
    strip.spines[:].set_visible(False)
    strip.grid(axis="y", color=GREY, alpha=0.2)
    return height


def _strokes(rows: pd.DataFrame, start: str, end: str) -> Any:
    """Coordinates for a separate stroke in each row, as one line that NaN breaks."""
    return np.column_stack([rows[start], rows[end], np.full(len(rows), np.nan)]).ravel()


def odds(
    board: Board,
    game: pd.DataFrame,
    *,
    swings: int = 4,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each player's chance of winning through one game, with the jumps that turned it.

    Parameters
    ----------
    board : Board
    game : DataFrame
        From `Board.replay` or `Board.play`, with several players.
    swings : int
        Name up to so many events above the lines: those that changed a player's chance most.
    players, starts
        As for `Board.odds`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> board = sl.Board.classic()
    >>> ax = sl.plot.odds(board, board.replay(0, seed=1, players=2))
    >>> plt.close(ax.figure)
    """
    swings = whole(swings, "swings")
    per_cent = 100 * as_board(board).odds(game, players=players, starts=starts)
    if per_cent.shape[1] < 2:
        raise ValueError("this game has one player, so no odds; replay one with players=2")
    moves = steps_of(game, board, players, starts)
    times = np.append(moves["began"].iloc[0], moves["time"][~moves.index.duplicated()])
    colours = _colours_of(per_cent.columns)
    events = events_with_swings(moves, per_cent)

    ax = canvas.chart(ax, "Turn", "Chance of winning (%)")
    ax.axhline(100 / len(colours), color=GREY, linewidth=1, linestyle="--", gid="even")
    for player, colour in colours.items():
        chances = per_cent[player].to_numpy()
        ax.plot(times, chances, color=colour, linewidth=2, gid=f"Player {player}")
        for kind, some in events[events["player"] == player].groupby("kind"):
            style = _style_of(str(kind), colour, linestyle="", clip_on=False)
            ax.plot(some["time"], some["chance"], gid=str(kind).capitalize(), **style)
    ax.set_ylim(-2, 102)
    turning = events[events["swing"].abs() >= _LEAST_SWING]
    largest = turning.sort_values("swing", key=abs, ascending=False).head(swings)
    gap = _name_above(ax, largest, colours)
    canvas.legend_above(ax, _legend_keys(colours, set(events["kind"])), gap)
    return ax


def _name_above(ax: Axes, events: pd.DataFrame, colours: dict[Player, str]) -> float:
    """Name the events in rows above the axes, each with a line to its mark.

    Return the height of the rows, in points.
    """
    labels = []
    for event in events[~events.index.duplicated()].sort_index().to_dict("records"):
        words, colour = event["kind"].capitalize(), colours[event["player"]]
        if event["start"] != event["end"]:
            words += f" {event['start']:.0f} \N{RIGHTWARDS ARROW} {event['end']:.0f}"
        line = {"arrowstyle": "-", "color": colour, "linewidth": 0.7, "linestyle": ":"}
        labels.append(ax.annotate(
            words, (event["time"], event["chance"]), (0, 0), textcoords=canvas.points_above(ax),
            ha="center", va="center", color=INK, size="small", in_layout=False, gid="swing",
            arrowprops=line | {"relpos": (0.5, 0)},
            bbox={"boxstyle": "round,pad=0.25", "fc": "white", "ec": colour},
        ))  # fmt: skip
    if not labels:
        return 0
    widest = max(width_of(label.get_text(), label.get_fontproperties()) for label in labels)
    size, (left, right) = labels[0].get_fontproperties().get_size_in_points(), ax.get_xlim()
    share = (widest + 1.5) * size * ax.figure.dpi / 72 / ax.bbox.width  # Of a row, for each name.
    rows = math.ceil(len(labels) / max(1, int(1 / share)))
    for row in range(rows):  # Neighbours in time go in different rows.
        some = labels[row::rows]
        wanted = np.array([(label.xy[0] - left) / (right - left) for label in some])
        for label, x in zip(some, _spread(wanted, share), strict=True):
            label.set(position=(x, (2 * row + 1.3) * size), zorder=5 - row / rows)
    return float((2 * rows + 0.3) * size)


def _spread(middles: Floats, width: float) -> Floats:
    """Places near these increasing `middles` where labels of this width fit apart, from 0 to 1."""
    steps = width * np.arange(len(middles))
    first = middles - steps  # The labels are apart if this never decreases.
    # Take the mean of pushing them all to the right, and all to the left.
    first = (np.maximum.accumulate(first) + np.minimum.accumulate(first[::-1])[::-1]) / 2
    return np.asarray(first.clip(width / 2, 1 - width / 2 - steps[-1]) + steps)
