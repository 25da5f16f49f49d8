"""An animation of a board in which only the shading is drawn again for each frame."""

import io
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from matplotlib import pyplot
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image

from .._util.arguments import real
from .._util.progress import progress_bar
from .notebook import image_tag

_FRAMES_PER_SECOND = 4
_SHADES = 128  # Half of a GIF's colours.


class Film(FuncAnimation):
    """`squares` shaded by each row of `frames` in turn, under its title."""

    def __init__(
        self, ax: Axes, squares: PolyCollection, frames: Any, titles: Sequence[str]
    ) -> None:
        still = [*ax.collections, *ax.texts, *ax.child_axes]
        ax.add_artist(_Overlay(artist for artist in still if artist is not squares))
        self.figure = cast(Figure, ax.figure)
        self._squares, self._shadings, self._titles = squares, frames, titles
        self._title = ax.set_title("", fontsize="x-large", y=1)
        self._show(0)
        super().__init__(self.figure, self._show, len(titles), interval=1_000 / _FRAMES_PER_SECOND)

    def save(
        self,
        filename: Any,
        writer: Any = None,
        fps: Any = None,
        dpi: Any = None,
        *others: Any,
        **options: Any,
    ) -> None:
        """As matplotlib's, but a plain GIF is made faster, and with truer shades."""
        if Path(filename).suffix.lower() != ".gif" or writer or others or options:
            super().save(filename, writer, fps, dpi, *others, **options)
        else:
            fps = _FRAMES_PER_SECOND if fps is None else real(fps, "fps")
            Path(filename).expanduser().write_bytes(self._gif(fps, dpi or "figure"))

    def _repr_html_(self) -> str:
        gif = self._gif(_FRAMES_PER_SECOND, 100)
        pyplot.close(self.figure)  # Or the notebook would show a still frame as well.
        description = f"{self._titles[0]}, to {self._titles[-1].lower()}"
        return image_tag(gif, "gif", self.figure.get_figwidth(), description)

    def _show(self, frame: int) -> list[Artist]:
        self._squares.set_array(self._shadings[frame])
        self._title.set_text(self._titles[frame])
        return [self._squares, self._title]

    def _gif(self, fps: float, dpi: float | str) -> bytes:
        self.figure.canvas.draw()  # Without this, matplotlib warns that it never played.
        palette, frames, gif = self._palette(dpi), [], io.BytesIO()
        with progress_bar(len(self._titles), "frames", None) as advance:
            for frame in range(len(self._titles)):
                image = self._image(frame, dpi)
                frames.append(image.quantize(palette=palette, dither=Image.Dither.NONE))
                advance(1)
        timing: dict[str, Any] = {"duration": 1_000 / fps, "loop": 0}
        frames[0].save(
            gif, "gif", save_all=True, append_images=frames[1:], optimize=False, **timing
        )
        return gif.getvalue()

    def _palette(self, dpi: float | str) -> Image.Image:
        """The colours that all frames share, so that nothing flickers."""
        # Nothing is nearly white, or the white of the page would be taken for it.
        shades = self._squares.get_cmap()(np.linspace(0.05, 1, _SHADES), bytes=True)[:, :3]
        palette = self._image(0, dpi).quantize(_SHADES, Image.Quantize.FASTOCTREE)
        others = np.reshape(palette.getpalette() or [], (-1, 3))[:_SHADES]
        others[others.min(axis=1) > 245] = 255
        palette.putpalette([*shades.flat, *others.flat])
        return palette

    def _image(self, frame: int, dpi: float | str) -> Image.Image:
        self._show(frame)
        whole, tiff = self.figure.bbox_inches, io.BytesIO()
        self.figure.savefig(tiff, format="tiff", dpi=dpi, bbox_inches=whole, transparent=False)
        return Image.open(tiff).convert("RGB")


class _Overlay(Artist):
    """Some artists that never change, drawn once for each size of figure and then copied."""

    zorder = 5

    def __init__(self, artists: Iterable[Artist]) -> None:
        super().__init__()
        self._artists = sorted(artists, key=Artist.get_zorder)
        self._pixels = lru_cache(2)(self._render)  # For the screen, and for a file.
        self.set_in_layout(False)
        self._set_artists_visible(False)

    def draw(self, renderer: RendererBase) -> None:
        figure: Any = self.figure
        placement = self.get_transform().get_matrix().tobytes()
        pixels = self._pixels(*figure.bbox.size, figure.dpi, placement)
        renderer.draw_image(renderer.new_gc(), 0, 0, pixels)

    def _render(self, width: float, height: float, dpi: float, placement: bytes) -> Any:
        layer: Any = RendererAgg(int(width), int(height), dpi)  # type: ignore
        self._set_artists_visible(True)
        for artist in self._artists:
            artist.draw(layer)
        self._set_artists_visible(False)
        return np.asarray(layer.buffer_rgba())[::-1].copy()

    def _set_artists_visible(self, visible: bool) -> None:
        for artist in self._artists:
            artist.set_visible(visible)
