"""The picture of a board: squares, then jumps, then badges, then numbers, and a key below."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ..board import Board, engines_of
from ..rules.choice import Choice
from ..rules.special_squares import Chance
from . import badges, shapes
from .badges import Badge
from .canvas import GREEN, INK, ORANGE, PURPLE, SNAKE, literal
from .grid import Grid
from .lettering import Lettering
from .routing import Link, route
from .shading import UNSHADED, Shading, is_dark, shade
from .shapes import Points, Shape

_CHEQUERS = (UNSHADED, "#FFFCF4")
_SKINS = (SNAKE, GREEN, PURPLE, ORANGE, "#5A4636")
_WAY = "#8C7B55"
_BADGE_RADIUS = 0.28
_ARROWHEAD = np.array([0.1, -0.07 + 0.1j, -0.03, -0.07 - 0.1j])

Tags: TypeAlias = Mapping[int, Sequence[tuple[str, str]]]
"""Words to write on some squares, each on a patch of its colour, from the bottom up."""


class BoardPicture:
    """A board laid out, ready to draw on any number of axes.

    One that is `for_play` has larger numbers, the way along each row, and a key to everything.
    """

    def __init__(self, board: Board, columns: int | None = None, for_play: bool = False) -> None:
        self.board, self.goal = board, engines_of(board).rules.goal
        self.grid = Grid.of(board.size, columns)
        self.resting = _resting_squares(board)
        # Square 0 appears only if a piece can be there.
        self.numbers = range(0 if 0 in self.resting or 0 in board.squares else 1, board.size + 1)
        self.badges = {square: badges.badge_of(held) for square, held in board.squares.items()}
        by_caption = {badge.caption: badge for badge in self.badges.values()}
        self.key = [by_caption[caption] for caption in sorted(by_caption)]
        if for_play:
            self.key = [*_everyday_badges(board), *self.key]
        self._for_play = for_play
        self._courses = route(self.grid, list(_links(board)), self.goal, board.squares)

    @property
    def inches(self) -> tuple[float, float]:
        """A figure size at which the numbers can be read."""
        longest = max(self.grid.columns, self.grid.rows)
        square = min(max(6 / longest, 0.45), 1, 24 / longest)
        left, right, bottom, top = self._bounds()
        return square * (right - left) + 0.2, square * (top - bottom) + 0.2

    def draw(
        self, ax: Axes, shading: Shading | None = None, tags: Tags | None = None
    ) -> PolyCollection:
        """Draw the board, and return its squares."""
        squares = self._draw_squares(ax)
        if shading:
            shade(ax, self.grid, squares, self.numbers, self.goal, shading)
        if self._for_play:
            self._draw_way(ax)
        self._draw_links(ax)
        self._draw_badges(ax, tags or {})
        self._draw_tags(ax, tags or {})
        self._draw_numbers(ax, squares)
        self._draw_key(ax)
        left, right, bottom, top = self._bounds()
        ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        ax.set_axis_off()
        return squares

    def _draw_squares(self, ax: Axes) -> PolyCollection:
        squares = shapes.polygons(
            (
                self.grid.centre(n) + (shapes.SQUARE if n else 0.44 * shapes.CIRCLE)
                for n in self.numbers
            ),
            facecolors=[_CHEQUERS[n % 2] for n in self.numbers],
            edgecolors="#C9BFA8",
            linewidths=0.5,
            gid="squares",
        )
        ax.add_collection(squares)
        return squares

    def _draw_way(self, ax: Axes) -> None:
        """An arrowhead from each square to the next, and a wall between rows but for the turn."""
        grid, marks = self.grid, []
        for square in self.numbers[:-1]:
            here, step = grid.centre(square), grid.centre(square + 1) - grid.centre(square)
            aside = 0.25 if step.imag else -0.1j if square else 0
            marks.append(here + aside + step * (0.5 + _ARROWHEAD))
        for row in range(1, grid.rows):
            middle = (grid.columns - 1) / 2 + (-0.5 if row % 2 else 0.5)
            marks.append(shapes.box(middle + (row - 0.5) * 1j, grid.columns - 1, 0.035))
        ax.add_collection(shapes.polygons(marks, facecolors=_WAY, linewidths=0, gid="way"))

    def _draw_links(self, ax: Axes) -> None:
        length = sum(abs(course[-1] - course[0]) for course in self._courses.values())
        girth = min(1, max(0.65, math.sqrt(self.grid.size / (length or 1))))  # Thin, in a crowd.
        covered: dict[str, set[complex]] = {skin: set() for skin in _SKINS}
        for (kind, start, end), course in self._courses.items():
            name = f"{kind}-{start}-{end}"
            if kind == "ladder":
                _paint(ax, shapes.ladder(course, girth), name, 2, 2)
            elif kind == "snake":  # Heads lie over every body, as they show where a snake bites.
                skin = _claim_skin(covered, course)
                _paint(ax, shapes.snake(course, skin, girth), name, 2.2, 2.2)
                _paint(ax, shapes.snake_head(course, skin, girth), f"head-{start}-{end}", 2.3, 2.1)
            elif kind == "chance":
                _paint(ax, shapes.arrow(course, badges.CHANCE_COLOUR, dash=0.22), name, 2.25, 2.25)
            else:
                _paint(ax, shapes.arrow(course, badges.CHOICE_COLOUR), name, 2.25, 2.25)

    def _draw_badges(self, ax: Axes, tags: Tags) -> None:
        def pin(badge: Badge, square: int, name: str, aside: complex = 0) -> None:
            if square in tags:  # The badge makes way, to the corner beside the number.
                _pin(ax, badge, self.grid.centre(square) + 0.29 + 0.29j, 0.17, name)
            else:
                _pin(ax, badge, self.grid.spot(square) + aside, _BADGE_RADIUS, name)

        start = self.board.start
        pin(badges.START, start, "start", -0.36 - 0.14j if start in self.badges else 0)
        pin(badges.FINISH, self.goal, "finish")
        for square, badge in self.badges.items():
            pin(badge, square, f"special-{square}")

    def _draw_tags(self, ax: Axes, tags: Tags) -> None:
        for square, lines in tags.items():
            for line, (words, colour) in enumerate(lines):
                at = self.grid.centre(square) + (
                    -0.22j if len(lines) == 1 else 0.29j * line - 0.33j
                )
                height = min(0.26 if len(lines) == 1 else 0.2, 1.2 / max(len(words), 1))
                patch = {"boxstyle": "round,pad=0.18", "fc": colour, "ec": "white", "lw": 0.6}
                style: dict[str, Any] = {"color": "white", "weight": "bold", "bbox": patch}
                ax.add_artist(Lettering(at, words, height, gid="tag", **style))

    def _draw_numbers(self, ax: Axes, squares: PolyCollection) -> None:
        darkness, weight = is_dark(squares.get_facecolor()), "bold" if self._for_play else "normal"
        height = 0.33 if self._for_play else 0.27 if self.grid.size <= 150 else 0.3
        for square, dark in zip(self.numbers, darkness, strict=True):
            offset, align = (-0.44 + 0.44j, "left") if square else (0.37j, "center")
            ink, halo = ("white", INK) if dark else (INK, "white")
            at = self.grid.centre(square) + offset - 0.45j * height
            style: dict[str, Any] = {"color": ink, "ha": align, "weight": weight, "gid": "number"}
            ax.add_artist(Lettering(at, str(square), height, halo, **style))

    def _draw_key(self, ax: Axes) -> None:
        for badge, at in zip(self.key, self._key_places(), strict=True):
            _pin(ax, badge, at, _BADGE_RADIUS * 0.85 * self._key_unit, "key")
            beside = at + 0.38 * self._key_unit
            caption = literal(badge.caption)
            ax.add_artist(Lettering(beside, caption, 0.25 * self._key_unit, ha="left", gid="key"))

    @property
    def _key_unit(self) -> float:
        """The key is laid out as if the board were ten of these wide."""
        return max(self.grid.columns, 0.7 * self.grid.rows, 4) / 10

    def _key_places(self) -> Sequence[complex]:
        """Where each badge of the key goes: in rows beneath the board, as many as fit."""
        widest = 0.85 + 0.135 * max((len(badge.caption) for badge in self.key), default=0)
        across = max(1, int(10.3 / widest))
        rows, places = np.divmod(np.arange(len(self.key)), across)
        offsets = 0.28 + places * 10.3 / across - 1j * (0.5 + 0.66 * rows)
        return list(-0.5 - 0.5j + self._key_unit * offsets)

    def _bounds(self) -> tuple[float, float, float, float]:
        left, right = self.grid.centre(self.numbers[0]).real - 0.55, self.grid.columns - 0.45
        bottom = -0.55
        if self.key:
            right = max(right, 10 * self._key_unit - 0.45)
            bottom = self._key_places()[-1].imag - 0.35 * self._key_unit
        return left, right, bottom, self.grid.rows - 0.45


def _paint(ax: Axes, shape: Shape, name: str, level: float, rim_level: float) -> None:
    """Draw a shape with a white rim, which parts it from whatever it crosses."""
    colours, outlines = zip(*shape, strict=True)
    rim = shapes.polygons(outlines, color="white", linewidth=1.3, zorder=rim_level)
    body = shapes.polygons(outlines, facecolors=colours, linewidths=0, zorder=level, gid=name)
    for layer in rim, body:
        ax.add_collection(layer, autolim=False)


def _pin(ax: Axes, badge: Badge, at: complex, radius: float, name: str) -> None:
    _paint(ax, shapes.placed(badge.shape, at, radius), name, 2.4, 2.4)
    if text := badge.inscription:
        height = radius * min(1.25, 2.3 / len(text))
        at += radius * badge.inscribed_at - 0.04j * radius
        ax.add_artist(Lettering(at, text, height, color="white", weight="bold", gid=name))


def _resting_squares(board: Board) -> set[int]:
    """The start, and each square on which a move from another can end."""
    table = engines_of(board).decisions.wide
    ends = table.square[table.moves.next_state]
    return {board.start, *np.unique(ends[ends != table.square[:, None]]).tolist()}


def _everyday_badges(board: Board) -> Iterator[Badge]:
    yield from (badges.START, badges.FINISH)
    if board.ladders:
        yield badges.LADDER_KEY
    if board.snakes:
        yield badges.SNAKE_KEY


def _links(board: Board) -> Iterator[Link]:
    yield from (Link("ladder", *ends) for ends in board.ladders.items())
    yield from (Link("snake", *ends) for ends in board.snakes.items())
    for square, special in board.squares.items():
        if isinstance(special, Chance):
            yield from (Link("chance", square, end) for end in special.ends if end != square)
        elif isinstance(special, Choice):
            yield from (Link("choice", square, end) for end in special.options if end != square)


def _claim_skin(covered: dict[str, set[complex]], course: Points) -> str:
    """The colour met least on this snake's way, or else used least; it then covers that way."""
    way = set(course.round().tolist())
    skin = min(covered, key=lambda skin: (len(covered[skin] & way), len(covered[skin])))
    covered[skin] |= way
    return skin
