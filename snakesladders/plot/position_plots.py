"""Pictures of where the piece is as the turns go by."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import counted, is_number, listed, whole
from ..board import Board
from .canvas import COLOUR_BAR_INCHES, require_matplotlib

if TYPE_CHECKING:
    from matplotlib.colors import Colormap, Normalize
    from matplotlib.figure import Figure

    from .board_drawing import BoardPicture
    from .film import Film

_USUAL_PANELS = 6
_PANEL_INCHES = 3.6
_TICKS = (0.1, 0.5, 1, 2, 5, 10, 15, 25, 50, 100)
_BAR_NAME = "Chance of being here (%)"


@overload
def positions(
    board: Board, turns: int | Iterable[int], *, animate: Literal[False] = False, **style: Any
) -> "Figure": ...
@overload
def positions(
    board: Board, turns: int | Iterable[int], *, animate: Literal[True], **style: Any
) -> "Film": ...
def positions(  # type: ignore[misc]
    board: Board,
    turns: int | Iterable[int],
    *,
    animate: bool = False,
    cmap: "str | Colormap" = "Purples",
    norm: "Normalize | None" = None,
    columns: int | None = None,
) -> "Figure | Film":
    """Draw where one piece may be after each of some turns: side by side, or as an animation.

    All the turns share one scale, of per cent. The goal is left off it, and each title gives the
    share of games that have finished.

    Parameters
    ----------
    board : Board
    turns : int or sequence of int
        The turns to show. One number means up to that turn: each in an animation, or else six.
    animate : bool
    cmap, norm, columns : optional
        As for `board`. By default the scale is stretched at its foot, so that small chances show.

    Returns
    -------
    Figure or matplotlib.animation.FuncAnimation
        The animation plays at the end of a notebook's cell, and ``.save("name.gif")`` keeps it.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> figure = sl.plot.positions(sl.Board.classic(), [1, 5, 20])
    >>> figure.axes[2].get_title()
    'After 20 turns: 27% finished'
    >>> plt.close(figure)
    """
    require_matplotlib()
    from matplotlib import colormaps
    from matplotlib.colors import PowerNorm

    from .board_drawing import BoardPicture

    picture, shown = BoardPicture(board, columns), _turns_to_show(turns, animate)
    per_cent = 100 * board.position_distribution(max(shown)).loc[shown]
    titles = list(map(_title, shown, per_cent[picture.goal]))
    per_cent = per_cent.drop(columns=picture.goal)
    # The certainty of turn 0 would take the whole scale.
    highest = per_cent[per_cent.index > 0].to_numpy().max(initial=0) or 100
    draw = _animation if animate else _panels
    return draw(
        picture, per_cent, titles, colormaps.get_cmap(cmap), norm or PowerNorm(0.4, 0, highest)
    )


def _turns_to_show(turns: Any, animate: bool) -> list[int]:
    limit = limits.FRAMES if animate else limits.PANELS
    if is_number(turns):
        last = whole(turns, "turns")
        if not animate:  # Closer together at first, when the picture changes fastest.
            spread = np.geomspace(1, max(last, 1), _USUAL_PANELS).round()
            return sorted({min(max(int(t), n), last) for n, t in enumerate(spread, 1)})
        turns = range(last + 1)
    shown = listed(turns, limit.most + 1)
    limit.check(len(shown), "the beginning of turns", "list fewer, such as range(0, 1000, 50)")
    if not shown:
        raise ValueError("turns is empty; give a number of turns, or a list of them")
    return [whole(turn, "a turn") for turn in shown]


def _title(turn: int, finished: float) -> str:
    after = f"After {counted(turn, 'turn')}"
    if finished == 0:
        return after
    share = (
        "under 1%" if finished < 1 else "over 99%" if 99 < finished < 100 else f"{finished:.0f}%"
    )
    return f"{after}: {share} finished"


def _panels(
    picture: "BoardPicture",
    per_cent: pd.DataFrame,
    titles: list[str],
    colours: "Colormap",
    scale: "Normalize",
) -> "Figure":
    from matplotlib import pyplot

    from .shading import Shading

    count, (width, height) = len(titles), picture.inches
    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down, zoom = math.ceil(count / across), max(_PANEL_INCHES / max(width, height), 0.55)
    inches = across * zoom * width + 1, down * (zoom * height + 0.3)
    figure = pyplot.figure(figsize=inches, layout="constrained")
    for place, title in enumerate(titles):
        ax = figure.add_subplot(down, across, place + 1)
        squares = picture.draw(ax, Shading(per_cent.iloc[place].to_dict(), colours, scale))
        ax.set_title(title)
    bar = figure.colorbar(squares, ax=figure.axes, shrink=0.8, aspect=20 * down, pad=0.02)
    bar.set_label(_BAR_NAME, fontsize="large")
    _tick_the_foot(bar)
    return figure


def _animation(
    picture: "BoardPicture",
    per_cent: pd.DataFrame,
    titles: list[str],
    colours: "Colormap",
    scale: "Normalize",
) -> "Film":
    from matplotlib import pyplot

    from .film import Film
    from .shading import Shading

    width, height = picture.inches
    # A layout engine would measure the whole picture again for each frame.
    figure = pyplot.figure(figsize=(width + COLOUR_BAR_INCHES, height + 0.5), layout="none")
    ax = figure.add_axes((0.01, 0.02, width / figure.get_figwidth(), height / (height + 0.7)))
    # The numbers are drawn once, for pale squares. Their halo sets them off from dark ones.
    squares = picture.draw(
        ax, Shading(dict.fromkeys(per_cent.columns, 0.0), colours, scale, _BAR_NAME)
    )
    _tick_the_foot(squares.colorbar)
    frames = np.ma.masked_invalid(per_cent.reindex(columns=picture.numbers).to_numpy())
    return Film(ax, squares, frames, titles)


def _tick_the_foot(bar: Any) -> None:
    """Spread the ticks of a colour bar over the small chances as well as the large."""
    shown = [tick for tick in _TICKS if max(bar.vmin, bar.vmax / 300) < tick <= bar.vmax]
    if len(shown) > 2:
        bar.set_ticks([bar.vmin, *shown], labels=[f"{tick:g}" for tick in (bar.vmin, *shown)])
