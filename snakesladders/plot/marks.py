"""The bars, curves and legend entries of which the pictures of game lengths are made."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._util.arguments import counted
from .._util.array_types import Floats, Ints
from ..checking.observed import Observed
from .canvas import BLUE, GREEN, INK, ORANGE, PURPLE, SKY, VERMILION, literal
from .sources import Exact, running_total

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.legend import Legend

_DISTINCT_BARS = 100
_DISTINCT_DOTS = 500
_FEW_TURNS = 30
_PLAIN: dict[str, Any] = {"edgecolor": "none", "handlelength": 1.5}
_SPARE_COLOURS = (VERMILION, BLUE, GREEN, PURPLE, ORANGE, INK, SKY)


class Key(NamedTuple):
    """How one source appears in the legend."""

    name: str
    left_out: list[str]
    color: Any

    def label(self, landmark: str = "", turn: float = math.nan) -> str:
        """The entry's text, with the turn of a landmark such as the mode, if there is one."""
        text = self.name + (f": {landmark} {turn:,.0f}" if math.isfinite(turn) else "")
        return text + (f"\n({', '.join(self.left_out)})" if self.left_out else "")


def of_exact(exact: Exact, label: str | None, color: Any) -> Key:
    """The key to a board's curve."""
    players, finish = len(exact.race.starts), 100 * exact.finish_probability
    usual = f"Exact, {players:,} players" if players > 1 else "Exact"
    if players > 1 and exact.race.until_last:
        usual = f"Exact, last of {players:,}"
    name = literal(label) if label else usual
    share = f"{finish:.3g}%" if finish < 99.9 else "not quite all"
    return Key(name, [] if exact.race.sure else [f"{share} ever finish"], color)


def of_games(seen: Observed, edges: Ints, label: str | None, color: Any) -> Key:
    """The key to some games, which owns up to those that are not in the picture."""
    hidden = {
        "shorter than shown": seen.finished[: edges[0]].sum(),
        "longer than shown": seen.finished[edges[-1] :].sum(),
        "unfinished": seen.unfinished,
    }
    name = (f"{literal(label)}, " if label else "") + counted(seen.games, "game")
    return Key(name, [f"{games:,} {why}" for why, games in hidden.items() if games], color)


def unused(ax: "Axes", usual: str) -> str:
    """The `usual` colour, or a spare one if something on `ax` already has it."""
    from matplotlib.colors import to_hex

    drawn = [line.get_color() for line in ax.lines]
    drawn += [
        each.get_facecolor() if each.get_fill() else each.get_edgecolor() for each in ax.patches
    ]
    taken = {to_hex(colour) for colour in drawn}
    return next((each for each in (usual, *_SPARE_COLOURS) if to_hex(each) not in taken), usual)


def bars(ax: "Axes", heights: Floats, edges: Ints, key: Key) -> None:
    """Filled bins, parted by white lines if they are few."""
    ax.stairs(heights, edges + 0.5, fill=True, color=key.color, alpha=0.8, label=key.label())
    if len(heights) <= _DISTINCT_BARS:
        ax.vlines(edges[1:-1] + 0.5, 0, np.minimum(heights[:-1], heights[1:]), "white", lw=0.8)


def outline(ax: "Axes", heights: Floats, edges: Ints, key: Key) -> None:
    """The tops of some bins, to lie over `bars`."""
    style = {"color": key.color, "linewidth": 1.8, "zorder": 3}
    ax.stairs(heights, edges + 0.5, baseline=None, label=key.label(), **style)


def dots(ax: "Axes", pmf: Floats, edges: Ints, key: Key) -> None:
    """The raw per cent at each length, if there is room to see it."""
    if len(edges) <= _DISTINCT_DOTS:
        ax.plot(*_per_turn(pmf, edges), ".", color=key.color, alpha=0.45, markeredgewidth=0)


def hill(
    ax: "Axes", pmf: Floats, edges: Ints, mode: float, key: Key, overlaid: bool = False
) -> None:
    """The per cent at each length: filled, or dashed if it lies over another."""
    turns, per_cent = _per_turn(pmf, edges)
    line = ("." if len(turns) <= _FEW_TURNS else "") + ("--" if overlaid else "-")
    ax.plot(turns, per_cent, line, color=key.color, linewidth=2, label=key.label("mode", mode))
    if not overlaid:
        ax.fill_between(turns, per_cent, color=key.color, alpha=0.12, linewidth=0)
    if mode <= edges.max(initial=0):
        _pin(ax, mode, 100 * pmf[int(mode) - 1], key)


def staircase(
    ax: "Axes", pmf: Floats, edges: Ints, median: float, key: Key, beneath: bool = False
) -> None:
    """The per cent finished by each turn: thick, if another will lie over it."""
    style = {"color": key.color, "linewidth": 4.5 if beneath else 1.8}
    per_cent = 100 * running_total(pmf, edges)
    ax.step(edges, per_cent, where="post", label=key.label("median", median), **style)
    if median <= edges.max(initial=0):
        _pin(ax, median, 100 * pmf[: int(median)].sum(), key)


def finish(ax: "Axes", edges: Ints, rising: bool = False) -> "Axes":
    """Fit the axes to these turns and to any drawn before, and add the legend in a free corner."""
    ax.update_datalim([(edges[0], 0), (edges[-1] + 0.5, 0)], updatey=False)
    ax.margins(x=0)
    if ax.get_yscale() == "linear":
        ax.set_ylim(bottom=0, auto=None)
    for size in "large", "medium", "small":
        legend = ax.legend(loc="best" if rising else "upper right", fontsize=size, **_PLAIN)
        if legend.get_window_extent().width <= 0.7 * ax.bbox.width:
            break
    if not rising and ax.get_yscale() == "linear":
        _make_room_for(legend, ax)
    return ax


def _make_room_for(legend: "Legend", ax: "Axes") -> None:
    """Raise the top of the axes until all that is drawn passes under the legend."""
    left, right = ax.get_xlim()
    corner = legend.get_window_extent().transformed(ax.transAxes.inverted())
    drawn: list[Any] = [*ax.lines, *ax.patches]
    paths = (each.get_path() for each in drawn if each.get_transform() == ax.transData)
    turns, heights = np.concatenate([path.vertices for path in paths]).T
    before = turns[turns <= left + corner.x0 * (right - left)].max(initial=left)
    tallest = np.nanmax(heights[turns >= before], initial=0)
    ax.update_datalim([(left, tallest / max(corner.y0, 0.4))], updatex=False)
    ax.autoscale_view(scalex=False)
    ax.set_ylim(bottom=0, auto=None)


def _per_turn(pmf: Floats, edges: Ints) -> tuple[Floats, Floats]:
    """The middle of each bin, and the mean per cent for a turn in it."""
    middles = (edges[:-1] + 1 + edges[1:]) / 2
    return middles, 100 * np.diff(running_total(pmf, edges)) / np.diff(edges)


def _pin(ax: "Axes", turn: float, height: float, key: Key) -> None:
    style = {"color": key.color, "linewidth": 1.2, "markeredgecolor": "white", "markersize": 8}
    ax.plot([turn, turn], [0, height], ":o", markevery=[1], gid="landmark", zorder=4, **style)
