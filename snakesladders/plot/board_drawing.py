"""The picture of a board: squares, then jumps, then numbers."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PolyCollection
from matplotlib.colors import Colormap, Normalize
from matplotlib.patheffects import withStroke
from matplotlib.text import Text

from . import shapes
from .canvas import GREEN, INK, ORANGE, PURPLE, SNAKE, literal
from .grid import Grid

_CHEQUERS = ("#F1E7D0", "#FFFCF4")
_SKINS = (SNAKE, GREEN, PURPLE, ORANGE, "#5A4636")
_LUMINANCE = (0.3, 0.59, 0.11)  # Of red, green and blue.
_CORNER = -0.44 + 0.32j
_CLEAR_OF_CORNER = 0.06 - 0.1j


class Shading(NamedTuple):
    """Values for some squares, and how to show them."""

    values: Mapping[int, float]
    name: str
    colours: Colormap
    scale: Normalize | None


def draw_board(
    ax: Axes, grid: Grid, start: int, jumps: Mapping[int, int], shading: Shading | None = None
) -> None:
    """Draw a board. Square 0 appears only if a piece can be there."""
    numbers = range(0 if start == 0 or 0 in jumps.values() else 1, grid.size + 1)
    squares = _draw_squares(ax, grid, numbers)
    if shading:
        _shade(ax, grid, squares, numbers, shading)
    _draw_jumps(ax, grid, jumps)
    _draw_token(ax, "start", _spot(grid, start) + 0.17 * shapes.CIRCLE, INK)
    _draw_token(ax, "finish", _spot(grid, grid.size) + 0.3 * shapes.STAR, ORANGE)
    _draw_numbers(ax, grid, squares, numbers)
    ax.set_xlim(grid.centre(numbers[0]).real - 0.55, grid.columns - 0.45)
    ax.set_ylim(-0.55, grid.rows - 0.45)
    ax.set_aspect("equal")
    ax.set_axis_off()


def _draw_squares(ax: Axes, grid: Grid, numbers: range) -> PolyCollection:
    squares = shapes.polygons(
        (grid.centre(n) + (shapes.SQUARE if n else 0.44 * shapes.CIRCLE) for n in numbers),
        facecolors=[_CHEQUERS[n % 2] for n in numbers],
        edgecolors="#C9BFA8",
        linewidths=0.5,
        gid="squares",
    )
    ax.add_collection(squares)
    return squares


def _shade(ax: Axes, grid: Grid, squares: PolyCollection, numbers: range, shading: Shading) -> None:
    shown = np.ma.masked_invalid([shading.values.get(square, np.nan) for square in numbers])
    scale = shading.scale if shown.count() else Normalize(0, 1)
    colours = shading.colours.with_extremes(bad=_CHEQUERS[0])
    squares.set(array=shown, cmap=colours, norm=scale, facecolor=None)
    if shown.count():
        ax.set_anchor("W")  # Any spare width goes to the bar's labels.
        beside = ax.inset_axes((grid.columns - 0.2, -0.5, 0.3, grid.rows), transform=ax.transData)
        ax.figure.colorbar(squares, cax=beside).set_label(literal(shading.name), fontsize="large")
    squares.update_scalarmappable()
    for square, value in shading.values.items():
        if square in numbers and not np.isfinite(value):
            sign = "n/a" if np.isnan(value) else "\N{MINUS SIGN}" * int(value < 0) + "\N{INFINITY}"
            at = grid.centre(square) + 0.44 - 0.3j
            ax.add_artist(_Lettering(at, sign, 0.22 if np.isnan(value) else 0.36, "right"))


def _draw_jumps(ax: Axes, grid: Grid, jumps: Mapping[int, int]) -> None:
    covered: dict[str, set[complex]] = {skin: set() for skin in _SKINS}
    for start, end in jumps.items():
        ends, name = (_spot(grid, start), _spot(grid, end)), f"{start}-{end}"
        if end > start:
            _draw_rimmed(ax, shapes.ladder(*ends), f"ladder-{name}", 2, 2)
        else:  # Heads lie over every body, as they show where a snake bites.
            skin = _claim_skin(covered, *ends)
            _draw_rimmed(ax, shapes.snake(*ends, skin), f"snake-{name}", 2.2, 2.2)
            _draw_rimmed(ax, shapes.snake_head(*ends, skin), f"head-{name}", 2.3, 2.1)


def _claim_skin(covered: dict[str, set[complex]], head: complex, tail: complex) -> str:
    """The colour met least on this snake's way, or else used least; it then covers that way."""
    way = set(np.linspace(head, tail, 2 + round(4 * abs(tail - head))).round().tolist())
    skin = min(covered, key=lambda skin: (len(covered[skin] & way), len(covered[skin])))
    covered[skin] |= way
    return skin


def _draw_rimmed(ax: Axes, shape: PolyCollection, name: str, level: float, rim: float) -> None:
    """A white rim parts jumps that cross, and lifts them from dark squares."""
    outlines = [np.asarray(path.vertices) for path in shape.get_paths()]
    shape.set(gid=name, zorder=level)
    for layer in PolyCollection(outlines, color="white", linewidth=1.3, zorder=rim), shape:
        ax.add_collection(layer, autolim=False)


def _draw_token(ax: Axes, name: str, outline: shapes.Points, colour: str) -> None:
    token = shapes.polygons([outline], facecolors=colour, linewidths=0)
    _draw_rimmed(ax, token, name, 2.4, 2.4)


def _draw_numbers(ax: Axes, grid: Grid, squares: PolyCollection, numbers: range) -> None:
    height = 0.27 if grid.size <= 150 else 0.3
    darkness = np.asarray(squares.get_facecolor())[:, :3] @ _LUMINANCE < 0.5
    for square, dark in zip(numbers, darkness, strict=True):
        offset, align = (_CORNER, "left") if square else (0.24j, "center")
        ax.add_artist(_Lettering(grid.centre(square) + offset, str(square), height, align, dark))


def _spot(grid: Grid, square: int) -> complex:
    """Where jumps and tokens meet a square."""
    return grid.centre(square) + (_CLEAR_OF_CORNER if square else -0.14j)


class _Lettering(Text):
    """Outlined text whose height is a share of a square, however the figure is resized."""

    def __init__(
        self, at: complex, text: str, height: float, align: str, on_dark: bool = False
    ) -> None:
        ink, halo = ("white", INK) if on_dark else (INK, "white")
        super().__init__(at.real, at.imag, text, color=ink, ha=align, va="center_baseline")
        self.set(in_layout=False, path_effects=[withStroke(linewidth=1.8, foreground=halo)])
        self._height = height

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_fontsize(self._height * abs(right - left) / renderer.points_to_pixels(1))
        super().draw(renderer)
