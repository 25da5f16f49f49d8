"""Three pictures of how long a game lasts."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..board import Board
from ..checking.observed import Games
from ..rules.players import ONE
from . import marks
from .canvas import BLUE, SKY, VERMILION, chart, require_matplotlib, whole_ticks
from .smoothing import smoothed
from .sources import gather, last_known_turn, running_total

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def histogram(
    board: Board | Games | None = None,
    games: Board | Games | None = None,
    *,
    width: int | None = None,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str = "first",
    label: str | None = None,
    color: Any = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw game lengths in the bins of `sl.histogram`, which fall on whole turns.

    Games are counted in bars, under an outline of the counts that a board expects. A board alone
    gives per cent. The legend counts the games that are unfinished or off the picture.

    Parameters
    ----------
    board, games
        A `Board`, some games, or both in either order. Games are a frame from either simulator,
        or any sequence of lengths.
    width : int, optional
        The turns in each bin: by default a round number that makes at most 60 bins.
    max_turns : int, optional
        Show the turns up to this. By default, those in which 99.9% of finished games end.
    players, starts
        How many play on `board`, or the square on which each begins.
    until : {"first", "last"}
        Whether a game ends when the first player finishes, or the last.
    label : str, optional
        A name for the legend, to tell apart several calls on one `ax`.
    color : optional
        A matplotlib colour. By default, one that is not yet on `ax`.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> board = sl.Board.classic()
    >>> ax = sl.plot.histogram(board, board.simulate(10_000, seed=1), width=5)
    >>> plt.close(ax.figure)
    """
    require_matplotlib()
    exact, seen, *_ = sources = gather(board, games, players, starts, until, max_turns)
    edges = sources.bin_edges(width)
    per_bin = f" per {edges[1] - edges[0]:,} turns" if edges[1] - edges[0] > 1 else ""
    ax = chart(ax, sources.axis_label, f"Games{per_bin}" if seen else f"Chance{per_bin} (%)")
    if seen:
        counts = np.diff(running_total(seen.finished, edges))
        key = marks.of_games(seen, edges, label, color or marks.unused(ax, SKY))
        marks.bars(ax, counts, edges, key)
        whole_ticks(ax.yaxis)
    if exact:
        chances = np.diff(running_total(exact.pmf(int(edges[-1])), edges))
        key = marks.of_exact(exact, label, color or marks.unused(ax, VERMILION if seen else SKY))
        if seen:
            marks.outline(ax, seen.games * chances, edges, key)
        else:
            marks.bars(ax, 100 * chances, edges, key)
    return marks.finish(ax, edges)


def density(
    board: Board | Games | None = None,
    games: Board | Games | None = None,
    *,
    smooth: bool = True,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str = "first",
    label: str | None = None,
    color: Any = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the per cent chance that the game is won at each length, and mark the likeliest.

    Parameters
    ----------
    board, games, max_turns, players, starts, until, label, color, ax
        As for `histogram`.
    smooth : bool
        Draw games as a smooth curve, through dots for their raw shares if there are enough games.
        A board is never smoothed.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> ax = sl.plot.density(sl.Board.classic())
    >>> ax.get_legend_handles_labels()[1]
    ['Exact: mode 20']
    >>> plt.close(ax.figure)
    """
    require_matplotlib()
    exact, seen, *_ = sources = gather(board, games, players, starts, until, max_turns)
    edges = sources.curve_edges()
    ending = "ending" if sources.until_last else "winning"
    ax = chart(ax, sources.axis_label, f"Chance of {ending} on that turn (%)")
    if seen:
        pmf, known = seen.finished / seen.games, edges[edges <= last_known_turn(seen)]
        key = marks.of_games(seen, edges, label, color or marks.unused(ax, BLUE))
        if smooth and np.count_nonzero(pmf) > 1:  # One length has no spread to smooth by.
            raw, pmf = pmf, smoothed(seen)
            key = key._replace(name=f"{key.name}, smoothed")
            if pmf.max(initial=0) * seen.games >= 10 and raw.max() <= 2 * pmf.max():
                # Fewer games make rows of dots, and a spike would dwarf the curve.
                marks.dots(ax, raw, known, key)
        marks.hill(ax, pmf, known, int(pmf.argmax()) + 1 if pmf.any() else math.nan, key)
    if exact:
        pmf, (_, mode) = exact.pmf(int(edges[-1])), exact.median_and_mode()
        key = marks.of_exact(exact, label, color or marks.unused(ax, VERMILION))
        marks.hill(ax, pmf, edges, mode, key, overlaid=bool(seen))
    return marks.finish(ax, edges)


def cdf(
    board: Board | Games | None = None,
    games: Board | Games | None = None,
    *,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str = "first",
    label: str | None = None,
    color: Any = None,
    ax: "Axes | None" = None,
) -> "Axes":
    """Draw the per cent of games that are over by each turn, and mark the median.

    The curve levels off below 100 if some games never finish.

    Parameters
    ----------
    board, games, max_turns, players, starts, until, label, color, ax
        As for `histogram`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> ax = sl.plot.cdf(sl.Board.classic(overshoot="exact"))
    >>> ax.get_legend_handles_labels()[1]
    ['Exact: median 32']
    >>> plt.close(ax.figure)
    """
    require_matplotlib()
    exact, seen, *_ = sources = gather(board, games, players, starts, until, max_turns)
    edges = sources.curve_edges()
    ax = chart(ax, sources.axis_label, "Games finished (%)")
    if seen:
        pmf, known = seen.finished / seen.games, edges[edges <= last_known_turn(seen)]
        half = int(seen.finished.cumsum().searchsorted(seen.games / 2))
        key = marks.of_games(seen, edges, label, color or marks.unused(ax, SKY if exact else BLUE))
        median = half + 1 if half < len(pmf) else math.nan
        marks.staircase(ax, pmf, known, median, key, beneath=bool(exact))
    if exact:
        pmf, (median, _) = exact.pmf(int(edges[-1])), exact.median_and_mode()
        key = marks.of_exact(exact, label, color or marks.unused(ax, VERMILION))
        marks.staircase(ax, pmf, edges, median, key)
    ax.set_ylim(0, 102)
    return marks.finish(ax, edges, rising=True)
