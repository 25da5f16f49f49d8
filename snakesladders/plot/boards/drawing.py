"""The picture of a board: squares, then jumps, then badges, then text, and a key below.

As in `geometry`, a point is a complex number, and a square is one unit wide. Square 0 is a small
circle, so what is drawn there has offsets of its own.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import Colormap, Normalize
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from ...board import Board, engines_of
from ...board.wording import geese_on
from ...geometry import Grid
from ...rules.special_squares import Chance
from ..canvas import GREEN, INK, ORANGE, PURPLE, SNAKE
from ..lettering import LINE_SPACING, ScaledText, fitted, font_for, is_dark, literal, width_of
from . import badges, shapes
from .badges import Badge, BoardKey, draw_badge
from .routing import Link, LinkKind, route
from .shapes import Points, paint

_UNSHADED = "#F1E7D0"
_CHEQUER_COLOURS = (_UNSHADED, "#FFFCF4")
_SNAKE_COLOURS = (SNAKE, GREEN, PURPLE, ORANGE, "#5A4636")
_DIRECTION_COLOUR, _NEUTRAL = "#8C7B55", "#666666"
# A square with more outcomes than this has no arrows, since they would hide the board.
_MOST_OUTCOMES = {"chance": 2, "choice": 6}
_SMALL_SQUARES = 150  # A board with more squares has larger numbers for their size.
_ARROWHEAD = np.array([0.1, -0.07 + 0.1j, -0.03, -0.07 - 0.1j])
_LABEL_WIDTH, _LABEL_HEIGHT, _LABEL_TYPE = 0.84, 0.5, 0.2  # As shares of a square.


class Shading(NamedTuple):
    """Values for some squares, and how to show them."""

    values: Mapping[Any, float]
    colours: Colormap
    scale: Normalize | None = None
    name: str | None = None
    """The label of the colour bar, or None for no bar."""


@dataclass
class BoardPicture:
    """A board laid out, ready to draw on any number of axes."""

    board: Board
    grid: Grid
    for_play: bool = False
    """Whether it is to be played on: it then has larger numbers, arrowheads and a full key."""
    labels: Mapping[int, str] = field(default_factory=dict)
    colours: Mapping[int, Any] = field(default_factory=dict)
    tags: Mapping[int, Sequence[tuple[str, str]]] = field(default_factory=dict)
    """Words to write on some squares, each on a patch of its colour, from the bottom up."""
    opponent: int | None = None
    font: FontProperties = field(default_factory=FontProperties)

    @cached_property
    def numbers(self) -> range:
        """The squares to draw. Square 0 is among them only if something is or can be there."""
        shown = {*self.board.squares, *self.labels, *self.colours}
        has_zero = 0 in shown or engines_of(self.board).resting_squares()[0]
        return range(0 if has_zero else 1, self.board.size + 1)

    @property
    def goal(self) -> int:
        """The square that wins."""
        return engines_of(self.board).rules.goal

    @property
    def extent(self) -> tuple[float, float]:
        """The width and height of the board with its key, in squares."""
        left, right, bottom, top = self._bounds()
        return right - left, top - bottom

    @property
    def inches(self) -> tuple[float, float]:
        """A figure size at which the numbers and labels can be read."""
        longest = max(self.grid.columns, self.grid.rows)
        square = min(max(6 / longest, 0.8 if self.labels else 0.45), 1, 24 / longest)
        width, height = self.extent
        return square * width + 0.2, square * height + 0.2

    def draw(self, ax: Axes, shading: Shading | None = None) -> PolyCollection:
        """Draw the board, and return its squares."""
        chequer = {square: _CHEQUER_COLOURS[square % 2] for square in self.numbers}
        squares = self._draw_squares(ax, chequer, "squares")
        if shading:
            self._shade(ax, squares, shading)
        fills = dict(zip(self.numbers, squares.get_facecolor(), strict=True)) | dict(self.colours)
        if self.colours:
            self._draw_squares(ax, self.colours, "colours")
        if self.for_play:
            self._draw_direction(ax)
        self._draw_links(ax, neutral=shading is not None)
        self._draw_badges(ax)
        self._draw_labels(ax, fills)
        self._draw_tags(ax)
        self._draw_numbers(ax, is_dark([*fills.values()]))
        self._key.draw(ax, self.font)
        left, right, bottom, top = self._bounds()
        ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        ax.set_axis_off()
        return squares

    def in_order(self, shading: Shading) -> Any:
        """The value for each square that is drawn, masked where there is no finite one."""
        return np.ma.masked_invalid([shading.values.get(n, np.nan) for n in self.numbers])

    def _draw_squares(self, ax: Axes, fills: Mapping[int, Any], name: str) -> PolyCollection:
        squares = shapes.polygons(
            (self.grid.centre(n) + (shapes.SQUARE if n else 0.44 * shapes.CIRCLE) for n in fills),
            facecolors=[*fills.values()], edgecolors="#C9BFA8", linewidths=0.5, gid=name,
        )  # fmt: skip
        ax.add_collection(squares)
        return squares

    def _shade(self, ax: Axes, squares: PolyCollection, shading: Shading) -> None:
        """Colour the squares by their values, and write out each value that is off the scale."""
        grid, values, goal = self.grid, shading.values, self.numbers.index(self.goal)
        shown = self.in_order(shading)
        written = {n for n in values if n in self.numbers and not np.isfinite(values[n])}
        if shading.scale is None and _is_outlier(shown, goal):
            shown[goal] = np.ma.masked
            written.add(self.goal)
        scale = shading.scale if shown.count() else Normalize(0, 1)
        colours = shading.colours.with_extremes(bad=_UNSHADED)
        squares.set(array=shown, cmap=colours, norm=scale, facecolor=None)
        if shown.count() and shading.name is not None:
            ax.set_anchor("W")  # Any spare width goes to the bar's labels.
            place = grid.columns - 0.2, -0.5, 0.3, grid.rows
            bar = ax.figure.colorbar(squares, cax=ax.inset_axes(place, transform=ax.transData))
            bar.set_label(literal(shading.name), font=font_for([shading.name]), size="large")
        squares.update_scalarmappable()
        for square in written:
            text = _written(values[square])
            height = 0.36 if text.endswith("\N{INFINITY}") else 0.24
            style = {"color": INK, "ha": "right", "gid": "value", "bbox": _patch(_UNSHADED, 0.05)}
            at = grid.centre(square) + 0.46 + (0.1j if self._has_text(square) else -0.32j)
            ax.add_artist(ScaledText(at, text, height, **style))

    def _draw_direction(self, ax: Axes) -> None:
        """An arrowhead from each square to the next, and walls between the rows."""
        grid, marks = self.grid, []
        for square in self.numbers[:-1]:
            here, step = grid.centre(square), grid.centre(square + 1) - grid.centre(square)
            beside = 0.1j if self.labels else -0.1j  # Above the labels, or below the numbers.
            aside = 0.25 if step.imag else beside if square else 0
            marks.append(here + aside + step * (0.5 + _ARROWHEAD * (0.7 if self.labels else 1)))
        for row in range(1, grid.rows):
            middle = (grid.columns - 1) / 2 + (-0.5 if row % 2 else 0.5)
            marks.append(shapes.box(middle + (row - 0.5) * 1j, grid.columns - 1, 0.035))
        ax.add_collection(
            shapes.polygons(marks, facecolors=_DIRECTION_COLOUR, linewidths=0, gid="way")
        )

    def _draw_links(self, ax: Axes, neutral: bool) -> None:
        """Ladders, snakes and arrows; or if `neutral`, thin grey arrows, for a shaded board."""
        length = sum(abs(curve[-1] - curve[0]) for curve in self._curves.values())
        # Jumps are thinner on a crowded board, and on one with labels.
        thickness = min(1, max(0.65, math.sqrt(self.grid.size / (length or 1))))
        if self.labels:
            thickness = min(thickness, 0.75)
        covered: dict[str, set[complex]] = {colour: set() for colour in _SNAKE_COLOURS}
        for (kind, start, end), curve in self._curves.items():
            name, dash = f"{kind}-{start}-{end}", 0.22 if kind == "chance" else np.inf
            if neutral:
                tail = [(_NEUTRAL, curve[0] + 0.055 * shapes.CIRCLE)]
                paint(ax, tail + shapes.arrow(curve, _NEUTRAL, 0.025, dash), name, 2, rim=0.6)
            elif kind == "ladder":
                paint(ax, shapes.ladder(curve, thickness), name, 2)
            elif kind == "snake":  # Heads lie over every body, as they mark where a snake starts.
                colour = _least_used_colour(covered, curve)
                paint(ax, shapes.snake(curve, colour, thickness), name, 2.2)
                head = shapes.snake_head(curve, colour, thickness)
                paint(ax, head, f"head-{start}-{end}", 2.3, rim_level=2.1)
            else:
                colour = badges.CHANCE_COLOUR if kind == "chance" else badges.CHOICE_COLOUR
                paint(ax, shapes.arrow(curve, colour, dash=dash), name, 2.25)

    def _draw_badges(self, ax: Axes) -> None:
        def place(badge: Badge, square: int, name: str, aside: complex = 0) -> None:
            radius = 0.18 if self._has_text(square) else 0.28
            draw_badge(ax, badge, self._anchor(square) + radius * aside, radius, name)

        start = self.board.start
        place(badges.START, start, "start", -1.3 - 0.5j if start in self._badges else 0)
        place(badges.FINISH, self.goal, "finish")
        for square, badge in self._badges.items():
            place(badge, square, f"special-{square}")
        if self.opponent is not None:
            draw_badge(ax, badges.OPPONENT, self.grid.centre(self.opponent), 0.55, "opponent")

    def _draw_labels(self, ax: Axes, fills: Mapping[int, Any]) -> None:
        """Each label lies on a patch of its square's colour, so that no jump runs through it."""
        for square, label in self.labels.items():
            width, height = (_LABEL_WIDTH, _LABEL_HEIGHT) if square else (0.62, 0.36)
            lines, size = fitted(label, width, height, _LABEL_TYPE, self.font)
            style = {"color": "white" if is_dark(fills[square]) else INK, "font": self.font}
            style |= {"va": "center", "bbox": _patch(fills[square], 0.08) | {"alpha": 0.9}}
            at = self.grid.centre(square) - (0.22j if square else 0.13j)
            text = ScaledText(at, "\n".join(lines), size, linespacing=LINE_SPACING - 0.1, **style)
            ax.add_artist(text).set_gid("label")

    def _draw_tags(self, ax: Axes) -> None:
        for square, lines in self.tags.items():
            lowest, tallest = (-0.22j, 0.26) if len(lines) == 1 else (-0.33j, 0.2)
            for line, (words, colour) in enumerate(lines):
                at = self.grid.centre(square) + lowest + 0.29j * line
                height = min(tallest, 0.7 / (width_of(words, self.font) or 1))
                style = {"color": "white", "font": self.font, "weight": "bold", "gid": "tag"}
                ax.add_artist(ScaledText(at, words, height, bbox=_patch(colour, 0.18), **style))

    def _draw_numbers(self, ax: Axes, dark: Any) -> None:
        """All the numbers are outlines in one artist, which is quicker to draw than text."""
        outlines = self._number_outlines
        ink, outline_colour = np.where(dark, "white", INK), np.where(dark, INK, "white")
        ax.add_collection(
            _Outlines(outlines, color=outline_colour, joinstyle="round", zorder=3), autolim=False
        )
        numbers = PathCollection(outlines, facecolors=ink, linewidths=0, zorder=3, gid="numbers")
        ax.add_collection(numbers, autolim=False)

    def _has_text(self, square: int) -> bool:
        return square in self.labels or square in self.tags

    def _anchor(self, square: int) -> complex:
        """Where jumps and badges meet a square, clear of its number and of any text below that."""
        if self._has_text(square):
            return self.grid.centre(square) + (0.25 + 0.26j if square else 0.15 + 0.22j)
        return self.grid.centre(square) + (0.08 - 0.12j if square else -0.14j)

    @cached_property
    def _number_outlines(self) -> list[Path]:
        """Each square's number in its place: the top left corner, or the middle of square 0."""
        font, placed = self.font.copy(), []
        font.set_weight("bold" if self.for_play else "normal")
        height = 0.25 if self.labels else 0.33 if self.for_play else 0.27
        if self.grid.size > _SMALL_SQUARES:
            height = max(height, 0.3)
        for square in self.numbers:
            outline: Any = TextPath((0, 0), str(square), size=1, prop=font)
            left = -0.44 if square else -height * outline.vertices[:, 0].max() / 2
            if not square and self._has_text(0):
                left -= 0.15
            at = self.grid.centre(square) + left + ((0.44 if square else 0.35) - 0.75 * height) * 1j
            placed.append(Path(height * outline.vertices + (at.real, at.imag), outline.codes))
        return placed

    @cached_property
    def _badges(self) -> dict[int, Badge]:
        geese = dict.fromkeys(geese_on(engines_of(self.board).rules), badges.GOOSE)
        return geese | {at: badges.badge_of(held) for at, held in self.board.squares.items()}

    @cached_property
    def _key(self) -> BoardKey:
        shown = []
        if self.for_play:
            shown += [badges.START, badges.FINISH]
            shown += [badges.LADDER_KEY] if self.board.ladders else []
            shown += [badges.SNAKE_KEY] if self.board.snakes else []
        if self.opponent is not None:
            shown.append(badges.OPPONENT)
        by_caption = {badge.caption: badge for badge in self._badges.values()}
        return BoardKey(shown + [by_caption[each] for each in sorted(by_caption)], self.grid)

    @cached_property
    def _curves(self) -> dict[Link, Points]:
        links, with_text = list(_links(self.board)), [*self.labels, *self.tags]
        return route(self.grid, links, self._anchor, self.goal, self._badges, with_text)

    def _bounds(self) -> tuple[float, float, float, float]:
        """The left, right, bottom and top of the board with its key."""
        left, corner = self.grid.centre(self.numbers[0]).real - 0.6, self._key.corner
        right, bottom = max(self.grid.columns - 0.4, corner.real), min(-0.6, corner.imag)
        return left, right, bottom, self.grid.rows - 0.4


class _Outlines(PathCollection):
    """Borders that set numbers off from the jumps beneath them, and scale with the squares."""

    def draw(self, renderer: RendererBase) -> None:
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        self.set_linewidth(0.045 * abs(right - left) / renderer.points_to_pixels(1))
        super().draw(renderer)


def _links(board: Board) -> Iterator[Link]:
    yield from (Link("ladder", *ends) for ends in board.ladders.items())
    yield from (Link("snake", *ends) for ends in board.snakes.items())
    for square, ends in board.squares.forks().items():
        kind: LinkKind = "chance" if isinstance(board.squares[square], Chance) else "choice"
        if len(ends) <= _MOST_OUTCOMES[kind]:
            yield from (Link(kind, square, end) for end in ends if end != square)


def _least_used_colour(covered: dict[str, set[complex]], curve: Points) -> str:
    """The colour that other snakes use least on these squares. It is added to `covered`."""
    way = set(curve.round().tolist())
    colour = min(covered, key=lambda colour: (len(covered[colour] & way), len(covered[colour])))
    covered[colour] |= way
    return colour


def _patch(colour: Any, pad: float) -> dict[str, Any]:
    """The style of a rounded patch behind some text."""
    return {"boxstyle": f"round,pad={pad},rounding_size=0.2", "facecolor": colour, "linewidth": 0}


def _is_outlier(values: Any, place: int) -> bool:
    """Whether the value in this place would more than double the range of the others."""
    rest = np.delete(values.filled(np.nan), place)
    rest = rest[~np.isnan(rest)]
    return len(rest) > 1 and bool(np.ptp(values.compressed()) > 2 * np.ptp(rest) > 0)


def _written(value: float) -> str:
    if np.isnan(value):
        return "n/a"
    return f"{value:.3g}".replace("inf", "\N{INFINITY}").replace("-", "\N{MINUS SIGN}")
