"""The key to a board's badges, in rows beneath it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from .badges import Badge, pin
from .grid import Grid
from .lettering import Lettering

# The key is laid out in units of its own, of which the board is about ten wide.
_WIDTH, _ROW, _BADGE_AND_GAPS, _LETTER = 10.3, 0.66, 0.85, 0.135


class BoardKey:
    """Each badge beside its caption, as many to a row as fit."""

    def __init__(self, badges: Sequence[Badge], grid: Grid) -> None:
        self._badges, self._unit = badges, max(grid.columns, 0.7 * grid.rows, 4) / 10
        letters = max((len(badge.caption) for badge in badges), default=0)
        across = max(1, int(_WIDTH / (_BADGE_AND_GAPS + _LETTER * letters)))
        rows, places = np.divmod(np.arange(len(badges)), across)
        offsets = 0.28 + places * _WIDTH / across - 1j * (0.5 + _ROW * rows)
        self._places = -0.5 - 0.5j + self._unit * offsets

    @property
    def corner(self) -> complex:
        """The bottom right of the key, or the middle of square 1 if there is nothing in it."""
        if not self._badges:
            return 0j
        return complex(10 * self._unit - 0.45, self._places[-1].imag - 0.35 * self._unit)

    def draw(self, ax: Axes) -> None:
        """Draw the key, in the board's own coordinates, so that it scales with it."""
        for badge, at in zip(self._badges, self._places, strict=True):
            pin(ax, badge, at, 0.24 * self._unit, "key")
            beside, height = at + 0.38 * self._unit, 0.25 * self._unit
            caption = Lettering(beside, badge.caption, height, ha="left", gid="key")
            ax.add_artist(caption).set_clip_on(False)  # Small type is rounded up, and may overhang.
