"""Curves for a board's jumps and arrows that keep out of each other's way.

The board is cut into small cells. A cell has a cost if a number, a badge or another curve lies
on it. Each link in turn takes the cheapest of a few candidate curves, and adds cost to the cells
under it. Then all choose once more, so that the first can avoid those that came later.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from ...geometry import Grid
from .shapes import CIRCLE, Points, headings

_CELLS_PER_SQUARE = 10
_POINTS_PER_SQUARE = 20
_MARGIN = 3  # Squares of cells around the board, enough for any candidate.
_LANES = np.array([-0.2, -0.1, 0, 0.1, 0.2])  # Offsets across a curve, which cover its width.
_DISC = np.outer([0, 0.1, 0.2, 0.3], CIRCLE).ravel()
_SHIFTS = np.array([0, 0.22, -0.22])  # How far to one side an end may move, in squares.
_BOWS = np.array([0, 0.3, -0.3, 0.6, -0.6, 1, -1])  # How far to one side the middle may bend.
_FURTHEST_END = 0.36  # From the middle of its square. Any further, and it may seem to be next door.

# A cell under another curve costs 1. A landmark is the goal, a badge or the start of a link.
_OFF_THE_BOARD, _ON_A_LANDMARK, _ON_A_NUMBER, _ON_TEXT = 5.0, 3.0, 0.3, 0.5
_PER_SQUARE_ASIDE = 5.0

LinkKind = Literal["ladder", "snake", "chance", "choice"]


class Link(NamedTuple):
    """Something that leads from one square to another."""

    kind: LinkKind
    start: int
    end: int


def route(
    grid: Grid,
    links: Sequence[Link],
    anchor: Callable[[int], complex],
    goal: int,
    badges: Iterable[int],
    with_text: Iterable[int],
) -> dict[Link, Points]:
    """A curve for each link, from the `anchor` on its first square to that on its last.

    It avoids the goal, the badges and the starts of the other links, and any text if it can.
    """
    costs = _CostMap(grid)
    landmarks = {goal, *badges, *(link.start for link in links)}
    costs.add(_discs(map(anchor, landmarks)), _ON_A_LANDMARK)
    corners = (grid.centre(square) - 0.25 + 0.32j for square in range(1, grid.size + 1))
    costs.add(_discs(corners, 0.5), _ON_A_NUMBER)
    costs.add(_discs((grid.centre(square) - 0.22j for square in with_text), 0.8), _ON_TEXT)
    curves: dict[Link, Points] = {}
    for link in [*links, *links]:  # Each chooses twice.
        if link in curves:
            costs.add(_band(curves[link]), -1)
        shapes, aside = _candidates(link.kind, anchor(link.start), anchor(link.end))
        # A link does not avoid its own start, nor the goal if it leads there.
        own = _discs(map(anchor, {link.start, link.end} & {link.start, goal}))
        costs.add(own, -_ON_A_LANDMARK)
        ends = shapes[:, [0, -1]] - [grid.centre(link.start), grid.centre(link.end)]
        near_an_edge = (np.maximum(abs(ends.real), abs(ends.imag)) > _FURTHEST_END).any(axis=1)
        cost = np.where(near_an_edge, np.inf, costs.along(shapes) + _PER_SQUARE_ASIDE * aside)
        curves[link] = shapes[np.argmin(cost)]
        costs.add(own, _ON_A_LANDMARK)
        costs.add(_band(curves[link]), 1)
    return curves


def _candidates(kind: str, start: complex, end: complex) -> tuple[Points, Any]:
    """The curves that a link may take, and how far each strays from the straight one."""
    length = abs(end - start)
    along = np.linspace(0, 1, 30 + round(_POINTS_PER_SQUARE * length))
    if kind == "ladder":
        first, last, bow, wave = _combinations(_SHIFTS, _SHIFTS, [0], [0])
    else:
        waves = [1, -1] if kind == "snake" else [0]
        first, last, bow, wave = _combinations([0], _SHIFTS, _BOWS * min(1, length / 2.5), waves)
    # The wiggle fades in, so that a snake's neck meets its head squarely.
    wiggle = min(0.2, 0.12 * length) * np.tanh(along * length / 0.5)
    wiggle *= np.sin(np.pi * max(2, round(length / 1.1)) * along)
    aside = first * (1 - along) + last * along + bow * np.sin(np.pi * along) + wave * wiggle
    shapes = start + (end - start) * (along + 1j * aside / length)
    return shapes, (abs(first) + abs(last) + abs(bow)).ravel()


def _combinations(*choices: Any) -> list[Any]:
    """A column for each argument, with a row for each way to pick one of each."""
    return [each.reshape(-1, 1) for each in np.meshgrid(*choices, indexing="ij")]


def _discs(centres: Iterable[complex], scale: float = 1) -> Points:
    """Points that fill a small disc around each centre."""
    return np.asarray(np.add.outer(np.array(list(centres), dtype=complex), scale * _DISC))


def _band(curve: Points) -> Points:
    """Points that fill a band along a curve."""
    return np.asarray(curve + 1j * _LANES[:, None] * headings(curve))


class _CostMap:
    """What it costs to pass each cell."""

    def __init__(self, grid: Grid) -> None:
        shape = (np.array([grid.columns, grid.rows]) + 2 * _MARGIN) * _CELLS_PER_SQUARE
        self._cells = np.full(shape, _OFF_THE_BOARD)
        inside = slice(_MARGIN * _CELLS_PER_SQUARE + 1, -_MARGIN * _CELLS_PER_SQUARE - 1)
        self._cells[inside, inside] = 0

    def add(self, points: Points, cost: float) -> None:
        """Raise the cost of each cell under `points`, once."""
        self._cells[self._under(points)] += cost

    def along(self, curves: Points) -> Any:
        """The cost of each curve."""
        steps = abs(np.gradient(curves, axis=1)) * _CELLS_PER_SQUARE
        return (self._cells[self._under(curves)] * steps).sum(axis=1)

    def _under(self, points: Points) -> tuple[Any, Any]:
        cells = (points + (_MARGIN + 0.5) * (1 + 1j)) * _CELLS_PER_SQUARE
        return cells.real.astype(int), cells.imag.astype(int)
