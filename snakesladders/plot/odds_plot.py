"""The picture of who was winning."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .._util.arguments import whole
from ..board import Board, as_board
from ..rules.players import ONE
from . import canvas
from .canvas import GREY, INK
from .game_plot import colours_of, legend_keys, style_of
from .story import happenings, story

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAMED_BY_ENDS = ("ladder", "snake", "chance", "choice", "penalty")
_LEAST_SWING = 5  # Per cent.


def odds(
    board: Board,
    game: pd.DataFrame,
    *,
    swings: int = 4,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw each player's chance of winning through one game, with the jumps that turned it.

    Parameters
    ----------
    board : Board
    game : DataFrame
        From `Board.replay` or `Board.play`, with several players.
    swings : int
        Name up to so many events: those that changed a player's chance most.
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
    canvas.require_matplotlib()
    swings = whole(swings, "swings")
    per_cent = 100 * as_board(board).odds(game, players=players, starts=starts).to_numpy(float)
    if per_cent.shape[1] < 2:
        raise ValueError("this game has one player, so no odds; replay one with players=2")
    moves = story(game, board, players, starts)
    times = np.append(moves["began"].iloc[0], moves["time"])
    colours = colours_of(range(1, per_cent.shape[1] + 1))
    events = _with_swings(moves, per_cent)

    ax = canvas.chart(ax, "Turn", "Chance of winning (%)")
    ax.axhline(100 / len(colours), color=GREY, linewidth=1, linestyle="--", gid="even")
    for (player, colour), chances in zip(colours.items(), per_cent.T, strict=True):
        ax.plot(times, chances, color=colour, linewidth=2, gid=f"Player {player}")
        for kind, some in events[events["player"] == player].groupby("kind"):
            style = style_of(str(kind), colour, linestyle="", clip_on=False)
            ax.plot(some["time"], some["chance"], gid=str(kind).capitalize(), **style)
    ax.set_ylim(-2, 102)
    turning = events[events["swing"].abs() >= _LEAST_SWING]
    _name(ax, turning.sort_values("swing", key=abs, ascending=False).head(swings), colours)
    canvas.legend_above(ax, legend_keys(colours, set(events["kind"])))
    return ax


def _with_swings(moves: pd.DataFrame, per_cent: Any) -> pd.DataFrame:
    """What happened, with the player's ``chance`` afterwards and its ``swing`` on that move."""
    events = happenings(moves).query("kind != 'missed turn'")  # The odds knew of it already.
    # A capture is listed under its victim's latest move, and happened on the next that captures.
    capturing = np.flatnonzero(moves["event"].str.contains("capture"))
    move, captured = events.index.to_numpy(copy=True), (events["kind"] == "captured").to_numpy()
    move[captured] = [
        next(m for m in capturing if m > latest and moves["to_square"][m] == square)
        for latest, square in zip(move[captured], events["start"][captured], strict=True)
    ]
    before, after = (per_cent[move + step, events["player"] - 1] for step in (0, 1))
    times = moves["time"].to_numpy()[move]
    return events.assign(time=times, chance=after, swing=after - before).set_index(move)


def _name(ax: "Axes", events: pd.DataFrame, colours: dict[int, str]) -> None:
    """Label each event in turn, in the first place about it that is inside the axes and free."""
    taken: list[Any] = []
    for event in events[~events.index.duplicated()].to_dict("records"):
        words = event["kind"].capitalize()
        if event["kind"] in _NAMED_BY_ENDS:
            words += f" {event['start']:.0f} \N{RIGHTWARDS ARROW} {event['end']:.0f}"
        edge = colours[event["player"]]
        label = ax.annotate(
            words, (event["time"], event["chance"]), (0, 0), textcoords="offset points",
            ha="center", va="center", color=INK, size="small", zorder=5, in_layout=False,
            bbox={"boxstyle": "round,pad=0.25", "fc": "white", "ec": edge},
            arrowprops={"arrowstyle": "-", "color": edge, "shrinkB": 4}, gid="swing",
        )  # fmt: skip
        taken.append(_place(ax, label, np.sign(event["swing"]), taken))


def _place(ax: "Axes", label: Any, upward: float, taken: list[Any]) -> Any:
    """Move a label to where it is inside the axes and covers least. Return its extent."""
    from matplotlib.text import Text

    def extent_at(offset: tuple[float, float]) -> Any:
        label.set_position(offset)
        label.update_positions(None)
        return Text.get_window_extent(label).padded(5)

    def fault(offset: tuple[float, float]) -> tuple[bool, int, int]:
        box = extent_at(offset)
        outside = not all(ax.bbox.contains(*corner) for corner in box.corners())
        return outside, box.count_overlaps(taken), sum(p.intersects_bbox(box, False) for p in lines)

    lines = [line.get_transform().transform_path(line.get_path()) for line in ax.lines]
    rises = [upward * rise for rise in (20, 0, 38, -20, -38, 60, -60)]
    offsets = [(x, y) for y in rises for x in (0, -52, 52) if (x, y) != (0, 0)]
    return extent_at(min(offsets, key=fault))
