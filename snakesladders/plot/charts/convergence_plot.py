"""The picture of a simulated mean as it approaches the exact one."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import stdtrit

from ..._util.arguments import counted, real
from ..._util.array_types import Floats, Ints
from ..._util.frames import as_pandas
from ...board import Board
from ...checking.observed import Games, observe_some, race_behind
from ...markov.summary import totals
from ...rules.players import ONE
from .. import canvas
from ..canvas import BLUE, SKY, VERMILION

_POINTS = 1_000
_MANY_GAMES = 100  # Enough for a logarithmic axis.
_SETTLED = 10  # Before so many games the band is very wide, and may run off the axis.


def convergence(
    board: Board,
    games: Games,
    *,
    confidence: float = 0.95,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
    ax: Axes | None = None,
) -> Axes:
    """Draw the mean length of the games so far, with its confidence band, and the exact mean.

    The band is Student's interval from those games alone. It holds at each point, not at all at
    once, so a long run may leave it for a while.

    Parameters
    ----------
    board : Board
    games : DataFrame or sequence
        From `Board.simulate`, or any game lengths, in the order played. All must have finished.
    confidence : float
    players, starts, until, to_move, ax
        As for `histogram`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> board = sl.Board.classic()
    >>> ax = sl.plot.convergence(board, board.simulate(10_000, seed=1))
    >>> plt.close(ax.figure)
    """
    confidence, lengths = real(confidence, "confidence", 0, 1), _in_order(games)
    race = race_behind(games, board, players, starts, until, to_move)
    if not race.sure:
        raise ValueError(f"a game on {board} may never end, so has no mean; plot its cdf")
    exact = float(totals(race).mean)
    played, mean, margin = _running_mean(lengths, confidence)

    per_player = " per player" if len(race.starts) > 1 else ""
    ax = canvas.chart(ax, "Games played", f"Mean turns{per_player}")
    if len(lengths) >= _MANY_GAMES:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
    label = f"{counted(len(lengths), 'game')}: {mean[-1]:,.2f}"
    (line,) = ax.plot(played, mean, color=BLUE, linewidth=1.8, label=label, gid="mean")
    label = f"{100 * confidence:g}% confidence"
    band = ax.fill_between(played, mean - margin, mean + margin, color=SKY, label=label)
    band.set(alpha=0.35, linewidth=0, gid="band")
    label = f"Exact: {exact:,.2f}"
    level = ax.axhline(exact, color=VERMILION, linestyle="--", label=label, gid="exact")
    settled = played >= min(_SETTLED, len(lengths))
    reach = 1.1 * (abs(mean - exact) + np.nan_to_num(margin))[settled].max() or 1
    ax.set_ylim(max(exact - reach, 0), exact + reach)
    ax.margins(x=0)
    canvas.legend_above(ax, [line, band, level])
    return ax


def _in_order(games: Any) -> Ints:
    """The length of each game."""
    games = list(games) if isinstance(games, Iterator) else games
    seen = observe_some(games)
    if seen.unfinished:
        raise ValueError(
            f"{seen.unfinished:,} of {seen.games:,} games did not finish, so their mean is "
            "unknown; raise max_turns"
        )
    runs = games if isinstance(games, list | tuple) and np.ndim(games[0]) else [games]
    listed: list[Any] = [
        run.get("turns", []) if isinstance(run, pd.DataFrame) else run
        for run in map(as_pandas, runs)
    ]
    lengths = np.concatenate(listed).astype(np.int64)
    if not np.array_equal(np.bincount(lengths)[1:], seen.finished):
        raise ValueError(
            "games does not list each game's turns in the order played, as a tally cannot; "
            "give a frame from simulate, or a sequence of lengths"
        )
    return lengths


def _running_mean(lengths: Ints, confidence: float) -> tuple[Ints, Floats, Floats]:
    """Some counts of games, and the mean and the half-width of its interval after each."""
    played = np.unique(np.geomspace(1, len(lengths), _POINTS).round().astype(np.int64))
    cuts = np.append(0, played[:-1])
    excess = (lengths - lengths[0]).astype(float)  # The shift keeps the variance accurate.
    total, squares = (np.add.reduceat(each, cuts).cumsum() for each in (excess, excess**2))
    freedom = np.where(played > 1, played - 1, np.nan)
    variance = np.maximum(squares - total**2 / played, 0) / freedom
    margin = stdtrit(freedom, (1 + confidence) / 2) * np.sqrt(variance / played)
    return played, lengths[0] + total / played, margin
