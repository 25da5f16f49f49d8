"""Text that is measured in squares, and so keeps its place on a board of any size."""

from typing import Any

from matplotlib.backend_bases import RendererBase
from matplotlib.patheffects import withStroke
from matplotlib.text import Text

from .canvas import INK


class Lettering(Text):
    """Text whose height is a share of a square. A `halo` sets it off from what lies beneath."""

    def __init__(
        self, at: complex, text: str, height: float, halo: str | None = None, **style: Any
    ) -> None:
        usual: dict[str, Any] = {
            "color": INK,
            "ha": "center",
            "va": "center_baseline",
            "in_layout": False,
        }
        super().__init__(at.real, at.imag, text, **usual | style)
        self._height, self._halo = height, halo

    def draw(self, renderer: RendererBase) -> None:
        """Draw at the size that the squares now have."""
        if not self.get_visible():
            return
        (left, _), (right, _) = self.get_transform().transform([(0, 0), (1, 0)])
        points = self._height * abs(right - left) / renderer.points_to_pixels(1)
        self.set_fontsize(max(points, 1))
        if self._halo:
            self.set_path_effects([withStroke(linewidth=points / 6, foreground=self._halo)])
        super().draw(renderer)
