"""Three pictures of how long a game lasts."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.legend import Legend

from ..._util.arguments import counted, switch
from ..._util.array_types import Floats, Ints
from ...board import Board
from ...checking.observed import Games, Observed
from ...rules.players import ONE
from ..canvas import BLUE, GREEN, INK, ORANGE, PURPLE, SKY, VERMILION, chart, whole_ticks
from ..lettering import font_for, literal
from .length_sources import Exact, known_edges, read_sources, running_total, smoothed

_DISTINCT_BARS, _DISTINCT_DOTS = 100, 500  # Any more run together across a figure.
_FEW_TURNS = 30  # A curve over so few has a dot on each.
_GAMES_FOR_DOTS = 10  # At the curve's peak. With fewer, the dots would fall in a few level rows.
_LEGEND_WIDTH, _LEGEND_HEIGHT = 0.7, 0.6  # The most of the axes that a legend should take.
_LEGEND_STYLE: dict[str, Any] = {"edgecolor": "none", "handlelength": 1.5}
_SPARE_COLOURS = (VERMILION, BLUE, GREEN, PURPLE, ORANGE, INK, SKY)


def histogram(
    board: Board | Games | None = None,
    games: Board | Games | None = None,
    *,
    width: int | None = None,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
    label: str | None = None,
    color: Any = None,
    ax: Axes | None = None,
) -> Axes:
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
    until : {"first", "last"} or int
        Whether a game ends when the first player finishes, or the last, or when so many have.
    to_move : int
        The player who moves first, in a game in progress.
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
    sources = read_sources(board, games, max_turns, players, starts, until, to_move)
    exact, seen, edges = sources.exact, sources.seen, sources.bin_edges(width)
    per_bin = f" per {edges[1] - edges[0]:,} turns" if edges[1] - edges[0] > 1 else ""
    ax = chart(ax, sources.axis_label, f"Games{per_bin}" if seen else f"Chance{per_bin} (%)")
    if seen:
        counts = np.diff(running_total(seen.finished, edges))
        _bars(ax, counts, edges, _games_entry(seen, edges, label, _colour(ax, color, SKY)))
        whole_ticks(ax.yaxis)
    if exact:
        chances = np.diff(running_total(exact.pmf(int(edges[-1])), edges))
        entry = _exact_entry(exact, label, _colour(ax, color, VERMILION if seen else SKY))
        if seen:
            style = {"color": entry.color, "linewidth": 1.8, "zorder": 3, "label": entry.label()}
            ax.stairs(seen.games * chances, edges + 0.5, baseline=None, **style)
        else:
            _bars(ax, 100 * chances, edges, entry)
    return _fit_and_add_legend(ax, edges)


def density(
    board: Board | Games | None = None,
    games: Board | Games | None = None,
    *,
    smooth: bool = True,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
    label: str | None = None,
    color: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the per cent chance that the game is won at each length, and mark the likeliest.

    Parameters
    ----------
    board, games, max_turns, players, starts, until, to_move, label, color, ax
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
    sources = read_sources(board, games, max_turns, players, starts, until, to_move)
    exact, seen, edges = sources.exact, sources.seen, sources.curve_edges()
    smooth, ending = switch(smooth, "smooth"), "ending" if sources.until > 1 else "winning"
    ax = chart(ax, sources.axis_label, f"Chance of {ending} on that turn (%)")
    if seen:
        pmf, known = seen.finished / seen.games, known_edges(seen, edges)
        entry = _games_entry(seen, edges, label, _colour(ax, color, BLUE))
        curve = pmf
        smooth = smooth and bool(np.count_nonzero(pmf) > 1)  # One length has no spread.
        if smooth:
            curve, entry = smoothed(seen), entry._replace(name=f"{entry.name}, smoothed")
        _density_curve(ax, curve, known, int(curve.argmax()) + 1 if pmf.any() else math.nan, entry)
        # A dot at over twice the curve's height would flatten it.
        has_dots = smooth and curve.max() >= max(_GAMES_FOR_DOTS / seen.games, pmf.max() / 2)
        if has_dots and len(known) <= _DISTINCT_DOTS:
            style = {"color": entry.color, "alpha": 0.45, "markeredgewidth": 0, "zorder": 1.9}
            ax.plot(*_per_turn(pmf, known), ".", label="The games, unsmoothed", **style)
    if exact:
        pmf, (_, mode) = exact.pmf(int(edges[-1])), exact.median_and_mode()
        entry = _exact_entry(exact, label, _colour(ax, color, VERMILION))
        _density_curve(ax, pmf, edges, mode, entry, overlaid=bool(seen))
    return _fit_and_add_legend(ax, edges)


def cdf(
    board: Board | Games | None = None,
    games: Board | Games | None = None,
    *,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
    label: str | None = None,
    color: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the per cent of games that are over by each turn, and mark the median.

    The curve levels off below 100 if some games never finish.

    Parameters
    ----------
    board, games, max_turns, players, starts, until, to_move, label, color, ax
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
    sources = read_sources(board, games, max_turns, players, starts, until, to_move)
    exact, seen, edges = sources.exact, sources.seen, sources.curve_edges()
    ax = chart(ax, sources.axis_label, "Games finished (%)")
    if seen:
        pmf, known = seen.finished / seen.games, known_edges(seen, edges)
        half = int(seen.finished.cumsum().searchsorted(seen.games / 2))
        entry = _games_entry(seen, edges, label, _colour(ax, color, SKY if exact else BLUE))
        median = half + 1 if half < len(pmf) else math.nan
        _step_curve(ax, pmf, known, median, entry, beneath=bool(exact))
    if exact:
        pmf, (median, _) = exact.pmf(int(edges[-1])), exact.median_and_mode()
        entry = _exact_entry(exact, label, _colour(ax, color, VERMILION))
        _step_curve(ax, pmf, edges, median, entry)
    ax.set_ylim(0, 102)
    return _fit_and_add_legend(ax, edges, rising=True)


class LegendEntry(NamedTuple):
    """How a board or some games appear in the legend. `left_out` counts what is not drawn."""

    name: str
    left_out: list[str]
    color: Any

    def label(self, landmark: str = "", turn: float = math.nan) -> str:
        """The entry's text, with the turn of a landmark such as the mode, if there is one."""
        text = self.name + (f": {landmark} {turn:,.0f}" if math.isfinite(turn) else "")
        return text + (f"\n({', '.join(self.left_out)})" if self.left_out else "")


def _exact_entry(exact: Exact, label: str | None, color: Any) -> LegendEntry:
    """The legend entry for a board's curve."""
    players, until = len(exact.race.starts), exact.race.until
    usual = f"Exact, {players:,} players" if players > 1 else "Exact"
    if until > 1:
        usual = f"Exact, {'last' if until == players else f'first {until:,}'} of {players:,}"
    name = usual if label in (None, "") else literal(label)
    per_cent = f"{100 * exact.finish_probability:.3g}%"
    share = "not quite all" if per_cent == "100%" else per_cent
    return LegendEntry(name, [] if exact.race.sure else [f"{share} ever finish"], color)


def _games_entry(seen: Observed, edges: Ints, label: str | None, color: Any) -> LegendEntry:
    """The legend entry for some games, with a count of those that are not in the picture."""
    hidden = {
        "shorter than shown": seen.finished[: edges[0]].sum(),
        "longer than shown": seen.finished[edges[-1] :].sum(),
        "unfinished": seen.unfinished,
    }
    name = ("" if label in (None, "") else f"{literal(label)}, ") + counted(seen.games, "game")
    return LegendEntry(name, [f"{games:,} {why}" for why, games in hidden.items() if games], color)


def _colour(ax: Axes, given: Any, usual: str) -> Any:
    """The user's colour; or else the `usual` one, or a spare if something on `ax` has that."""
    if given is not None:
        return given
    drawn = [line.get_color() for line in ax.lines]
    drawn += [
        each.get_facecolor() if each.get_fill() else each.get_edgecolor() for each in ax.patches
    ]
    taken = {to_hex(colour) for colour in drawn}
    return next((each for each in (usual, *_SPARE_COLOURS) if to_hex(each) not in taken), usual)


def _bars(ax: Axes, heights: Floats, edges: Ints, entry: LegendEntry) -> None:
    """Filled bins, parted by white lines if they are few."""
    ax.stairs(heights, edges + 0.5, fill=True, color=entry.color, alpha=0.8, label=entry.label())
    if len(heights) <= _DISTINCT_BARS:
        ax.vlines(edges[1:-1] + 0.5, 0, np.minimum(heights[:-1], heights[1:]), "white", lw=0.8)


def _density_curve(
    ax: Axes, pmf: Floats, edges: Ints, mode: float, entry: LegendEntry, overlaid: bool = False
) -> None:
    """The per cent at each length: filled, or dashed if it lies over another."""
    turns, per_cent = _per_turn(pmf, edges)
    line = ("." if len(turns) <= _FEW_TURNS else "") + ("--" if overlaid else "-")
    ax.plot(turns, per_cent, line, color=entry.color, linewidth=2, label=entry.label("mode", mode))
    if not overlaid:
        ax.fill_between(turns, per_cent, color=entry.color, alpha=0.12, linewidth=0)
    if mode <= edges.max(initial=0):
        _mark_turn(ax, mode, 100 * pmf[int(mode) - 1], entry)


def _step_curve(
    ax: Axes, pmf: Floats, edges: Ints, median: float, entry: LegendEntry, beneath: bool = False
) -> None:
    """The per cent finished by each turn: thick, if another will lie over it."""
    style = {"color": entry.color, "linewidth": 4.5 if beneath else 1.8}
    per_cent = 100 * running_total(pmf, edges)
    ax.step(edges, per_cent, where="post", label=entry.label("median", median), **style)
    if median <= edges.max(initial=0):
        _mark_turn(ax, median, 100 * pmf[: int(median)].sum(), entry)


def _fit_and_add_legend(ax: Axes, edges: Ints, rising: bool = False) -> Axes:
    """Fit the axes to these turns and to any drawn before, and add the legend in a free corner."""
    ax.update_datalim([(edges[0], 0), (edges[-1] + 0.5, 0)], updatey=False)
    ax.margins(x=0)
    if ax.get_yscale() == "linear":
        ax.set_ylim(bottom=0, auto=None)
    font = font_for(ax.get_legend_handles_labels()[1])
    for size in "large", "medium", "small":
        font.set_size(size)
        legend = ax.legend(loc="best" if rising else "upper right", prop=font, **_LEGEND_STYLE)
        if legend.get_window_extent().width <= _LEGEND_WIDTH * ax.bbox.width:
            break
    if not rising and ax.get_yscale() == "linear":
        _make_room_for(legend, ax)
    return ax


def _make_room_for(legend: Legend, ax: Axes) -> None:
    """Raise the top of the axes until all that is drawn passes under the legend."""
    left, right = ax.get_xlim()
    corner = legend.get_window_extent().transformed(ax.transAxes.inverted())
    drawn: list[Any] = [*ax.lines, *ax.patches]
    paths = (each.get_path() for each in drawn if each.get_transform() == ax.transData)
    turns, heights = np.concatenate([path.vertices for path in paths]).T
    before = turns[turns <= left + corner.x0 * (right - left)].max(initial=left)
    tallest = np.nanmax(heights[turns >= before], initial=0)
    ax.update_datalim([(left, tallest / max(corner.y0, 1 - _LEGEND_HEIGHT))], updatex=False)
    ax.autoscale_view(scalex=False)
    ax.set_ylim(bottom=0, auto=None)


def _per_turn(pmf: Floats, edges: Ints) -> tuple[Floats, Floats]:
    """The middle of each bin, and the mean per cent for a turn in it."""
    middles = (edges[:-1] + 1 + edges[1:]) / 2
    return middles, 100 * np.diff(running_total(pmf, edges)) / np.diff(edges)


def _mark_turn(ax: Axes, turn: float, height: float, entry: LegendEntry) -> None:
    """A dot on a curve at its mode or median, with a dotted line down to the axis."""
    style = {"color": entry.color, "linewidth": 1.2, "markeredgecolor": "white", "markersize": 8}
    ax.plot([turn, turn], [0, height], ":o", markevery=[1], gid="landmark", zorder=4, **style)
