"""Squares coloured by a value, and the colour bar beside them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Colormap, Normalize

from .._util.array_types import Mask
from .canvas import literal
from .grid import Grid
from .lettering import Lettering

UNSHADED = "#F1E7D0"
_LUMINANCE = (0.3, 0.59, 0.11)  # Of red, green and blue.


class Shading(NamedTuple):
    """Values for some squares, and how to show them."""

    values: Mapping[Any, float]
    colours: Colormap
    scale: Normalize | None = None
    name: str | None = None
    """The label of the colour bar, or None for no bar."""


def shade(
    ax: Axes, grid: Grid, squares: PolyCollection, numbers: range, goal: int, shading: Shading
) -> None:
    """Colour `squares`, which have these `numbers`, and write out each value that is off scale."""
    values = np.array([shading.values.get(square, np.nan) for square in numbers])
    shown = np.ma.masked_invalid(values)
    written = {n for n in shading.values if n in numbers and not np.isfinite(shading.values[n])}
    if shading.scale is None and _dwarfs_the_rest(shown, numbers.index(goal)):
        shown[numbers.index(goal)] = np.ma.masked
        written.add(goal)
    scale = shading.scale if shown.count() else Normalize(0, 1)
    colours = shading.colours.with_extremes(bad=UNSHADED)
    squares.set(array=shown, cmap=colours, norm=scale, facecolor=None)
    if shown.count() and shading.name is not None:
        ax.set_anchor("W")  # Any spare width goes to the bar's labels.
        beside = ax.inset_axes((grid.columns - 0.2, -0.5, 0.3, grid.rows), transform=ax.transData)
        ax.figure.colorbar(squares, cax=beside).set_label(literal(shading.name), fontsize="large")
    squares.update_scalarmappable()
    for square in written:
        text = _written(shading.values[square])
        height = 0.36 if text.endswith("\N{INFINITY}") else 0.24
        at = grid.centre(square) + 0.46 - 0.32j
        ax.add_artist(Lettering(at, text, height, "white", ha="right", gid="value"))


def is_dark(colours: Any) -> Mask:
    """Which of these RGBA colours need white text."""
    return np.asarray(np.asarray(colours)[..., :3] @ _LUMINANCE < 0.5)


def _dwarfs_the_rest(values: Any, place: int) -> bool:
    """Whether the value in this place would more than double the range of the others."""
    rest = np.delete(values.filled(np.nan), place)
    rest = rest[~np.isnan(rest)]
    return len(rest) > 1 and bool(np.ptp(values.compressed()) > 2 * np.ptp(rest) > 0)


def _written(value: float) -> str:
    if np.isnan(value):
        return "n/a"
    return f"{value:.3g}".replace("inf", "\N{INFINITY}").replace("-", "\N{MINUS SIGN}")
