"""Where each square lies. A point is a complex number, and a square is one unit wide."""

import math
from typing import NamedTuple, Self

from .. import limits
from .._util.arguments import whole


class Grid(NamedTuple):
    """Rows that zigzag up from square 1 at the bottom left. Square 0 lies beside it."""

    size: int
    columns: int

    @classmethod
    def of(cls, size: int, columns: int | None = None) -> Self:
        """By default, a full rectangle if one is nearly square; if not, the top row is short."""
        limits.DRAWN_SQUARES.check(
            size, "this board", "plot a result such as expected_turns() as a line"
        )
        if columns is not None:
            return cls(size, min(whole(columns, "columns", 1), size))
        side = math.ceil(math.sqrt(size))
        widths = range(side, math.isqrt(2 * size) + 1)
        return cls(size, next((width for width in widths if size % width == 0), side))

    @property
    def rows(self) -> int:
        """How many rows there are, a short one included."""
        return math.ceil(self.size / self.columns)

    def centre(self, square: int) -> complex:
        """The middle of a square."""
        if square == 0:
            return -1 + 0j
        row, step = divmod(square - 1, self.columns)
        return complex(self.columns - 1 - step if row % 2 else step, row)

    def spot(self, square: int) -> complex:
        """Where jumps and badges meet a square, clear of the number in its corner."""
        return self.centre(square) + (0.08 - 0.12j if square else -0.14j)
