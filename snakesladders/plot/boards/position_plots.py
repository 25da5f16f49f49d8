"""Pictures of where the piece is as the turns go by."""

import io
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
from matplotlib import colormaps, pyplot
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist, setp
from matplotlib.colors import Colormap, Normalize, PowerNorm
from matplotlib.figure import Figure
from PIL import Image
from scipy.spatial import KDTree

from ... import limits
from ..._util.arguments import counted, is_number, listed, show, switch, whole
from ..._util.progress import progress_bar
from ...board import Board, as_board
from ...geometry import Grid
from ..canvas import COLOUR_BAR_INCHES
from .drawing import BoardPicture, Shading
from .pages import image_tag

_USUAL_PANELS = 6
_PANEL_INCHES = 3.6
_TICKS = (0.1, 0.5, 1, 2, 5, 10, 15, 25, 50, 100)
_LOWEST_TICK = 1 / 300  # As a share of the highest chance. A lower one would run into the 0.
_BAR_NAME = "Chance of being here (%)"
_FRAMES_PER_SECOND = 4
# A GIF's delays are whole hundredths of a second, up to 65,535. Browsers slow any that is below 2.
_SLOWEST_GIF, _FASTEST_GIF = 0.01, 50
_SHADES = 200  # Of a GIF's 256 colours.


@overload
def positions(
    board: Board, turns: int | Iterable[int], *, animate: Literal[False] = False, **style: Any
) -> Figure: ...
@overload
def positions(
    board: Board, turns: int | Iterable[int], *, animate: Literal[True], **style: Any
) -> "TurnAnimation": ...
def positions(  # type: ignore[misc]
    board: Board,
    turns: int | Iterable[int],
    *,
    animate: bool = False,
    cmap: str | Colormap = "Purples",
    norm: Normalize | None = None,
    columns: int | None = None,
) -> "Figure | TurnAnimation":
    """Draw where one piece may be after each of some turns: side by side, or as an animation.

    All the turns share one scale, of per cent. The goal is left off it, and each title gives the
    share of games that have finished.

    Parameters
    ----------
    board : Board
    turns : int or sequence of int
        The turns to show. One number means up to that turn: each in an animation, or else six.
    animate : bool
    cmap, norm, columns : optional
        As for `board`. By default small chances get more than their share of the colours.

    Returns
    -------
    Figure or matplotlib.animation.FuncAnimation
        The animation plays at the end of a notebook's cell, and ``.save("name.gif")`` keeps it.

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> figure = sl.plot.positions(sl.Board.classic(), [1, 5, 20])
    >>> figure.axes[2].get_title()
    'After 20 turns: 27% finished'
    >>> plt.close(figure)
    """
    picture = BoardPicture(board, Grid.of(as_board(board).size, columns))
    shown = _turns_to_show(turns, switch(animate, "animate"))
    per_cent = 100 * board.position_distribution(max(shown)).loc[shown]
    titles = list(map(_title, shown, per_cent[picture.goal]))
    per_cent = per_cent.drop(columns=picture.goal)
    # Turn 0 is 100% on the start, and would leave every other turn pale.
    highest = per_cent[per_cent.index > 0].to_numpy().max(initial=0) or 100
    colours, scale = colormaps.get_cmap(cmap), norm or PowerNorm(0.4, 0, highest)
    shadings = [Shading(row, colours, scale) for row in per_cent.to_dict("records")]
    if animate:
        return TurnAnimation(picture, shadings, titles)
    return _panels(picture, shadings, titles)


def _turns_to_show(turns: Any, animate: bool) -> list[int]:
    limit = limits.FRAMES if animate else limits.PANELS
    if is_number(turns):
        last = whole(turns, "turns")
        if not animate:  # Closer together at first, when the picture changes fastest.
            spread = np.geomspace(1, max(last, 1), _USUAL_PANELS).round()
            return sorted({min(max(int(t), n), last) for n, t in enumerate(spread, 1)})
        turns = range(last + 1)
    shown = listed(turns, limit.most + 1, name="turns")
    limit.check(len(shown), "the beginning of turns", "list fewer, such as range(0, 1000, 50)")
    if not shown:
        raise ValueError("turns is empty; give a number of turns, or a list of them")
    return [whole(turn, "a turn") for turn in shown]


def _title(turn: int, finished: float) -> str:
    after = f"After {counted(turn, 'turn')}"
    if finished == 0:
        return after
    if finished < 1:
        return f"{after}: under 1% finished"
    if 99 < finished < 100:
        return f"{after}: over 99% finished"
    return f"{after}: {finished:.0f}% finished"


def _panels(picture: BoardPicture, shadings: list[Shading], titles: list[str]) -> Figure:
    """A small board for each shading, and one colour bar."""
    count, (width, height) = len(titles), picture.inches
    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down, zoom = math.ceil(count / across), max(_PANEL_INCHES / max(width, height), 0.55)
    inches = across * zoom * width + 1, down * (zoom * height + 0.3)
    figure = pyplot.figure(figsize=inches, layout="constrained")
    for place, title in enumerate(titles):
        ax = figure.add_subplot(down, across, place + 1)
        squares = picture.draw(ax, shadings[place])
        ax.set_title(title)
    bar = figure.colorbar(squares, ax=figure.axes, shrink=0.8, aspect=20 * down, pad=0.02)
    bar.set_label(_BAR_NAME, fontsize="large")
    _tick_small_chances(bar)
    return figure


def _tick_small_chances(bar: Any) -> None:
    """Spread the ticks of a colour bar over the small chances as well as the large."""
    shown = [tick for tick in _TICKS if max(bar.vmin, bar.vmax * _LOWEST_TICK) < tick <= bar.vmax]
    if len(shown) > 2:
        bar.set_ticks([bar.vmin, *shown], labels=[f"{tick:g}" for tick in (bar.vmin, *shown)])


class TurnAnimation(FuncAnimation):
    """A board with each of the `shadings` in turn, under its title.

    It makes its own GIF frames, since matplotlib's ``PillowWriter`` takes several times as long
    and bands the colour bar.
    """

    def __init__(self, picture: BoardPicture, shadings: list[Shading], titles: list[str]) -> None:
        width, height = picture.inches
        # A layout engine would measure the whole picture again for each frame.
        figure = pyplot.figure(figsize=(width + COLOUR_BAR_INCHES, height + 0.5), layout="none")
        ax = figure.add_axes((0.01, 0.02, width / figure.get_figwidth(), height / (height + 0.7)))
        # The numbers are drawn once, for pale squares. Their white outline shows on dark ones.
        pale = shadings[0]._replace(values=dict.fromkeys(shadings[0].values, 0), name=_BAR_NAME)
        squares = picture.draw(ax, pale)
        _tick_small_chances(squares.colorbar)
        self.figure, self._squares = figure, squares
        self._frames = list(zip(map(picture.in_order, shadings), titles, strict=True))
        self._title = ax.set_title("", fontsize="x-large", y=1)
        self._unchanging = [*ax.texts, *ax.child_axes, *set(ax.collections) - {squares}]
        self._show(self._frames[0])
        super().__init__(self.figure, self._show, self._frames, interval=1_000 / _FRAMES_PER_SECOND)

    def save(
        self,
        filename: Any,
        writer: Any = None,
        fps: Any = None,
        dpi: Any = None,
        *others: Any,
        **options: Any,
    ) -> None:
        """As matplotlib's, but a plain GIF is made several times faster."""
        is_gif = Path(filename).suffix.lower() == ".gif"
        playable = fps is None or (is_number(fps) and _SLOWEST_GIF <= fps <= _FASTEST_GIF)
        if is_gif and not playable:
            raise ValueError(
                f"fps is {show(fps)}, but a GIF plays from {_SLOWEST_GIF} to {_FASTEST_GIF} frames "
                "a second; give a number between those, or save a video"
            )
        if not is_gif or writer or others or options:
            super().save(filename, writer, fps, dpi, *others, **options)
        else:
            gif = self._gif(float(fps or _FRAMES_PER_SECOND), dpi or "figure")
            Path(filename).expanduser().write_bytes(gif)

    def _repr_html_(self) -> str:
        gif = self._gif(_FRAMES_PER_SECOND, 100)
        pyplot.close(self.figure)  # Or the notebook would show a still frame as well.
        description = f"{self._frames[0][1]}, to {self._frames[-1][1].lower()}"
        return image_tag(gif, "gif", self.figure.get_figwidth(), description)

    def _show(self, frame: tuple[Any, str]) -> list[Artist]:
        self._squares.set_array(frame[0])
        self._title.set_text(frame[1])
        return [self._squares, self._title]

    def _gif(self, fps: float, dpi: float | str) -> bytes:
        """Draw the jumps, numbers and colour bar once, and lay them over each frame's shading."""
        self.figure.canvas.draw()  # Without this, matplotlib warns that it never played.
        overlay = self._image(dpi, hide=[self._squares, self._title], transparent=True)
        shades = self._squares.get_cmap()(np.linspace(0, 1, _SHADES), bytes=True)[:, :3]
        palette, images, gif = _Palette(shades, overlay), [], io.BytesIO()
        with progress_bar(len(self._frames), "frames", None) as advance:
            for frame in self._frames:
                self._show(frame)
                image = Image.alpha_composite(self._image(dpi, hide=self._unchanging), overlay)
                images.append(palette.applied_to(image))
                advance(1)
        # Round the time at which each frame ends, so that the errors in the delays do not add up.
        milliseconds = np.diff(np.round(1_000 * np.arange(len(images) + 1) / fps, -1))
        style: dict[str, Any] = {"duration": milliseconds.tolist(), "loop": 0, "optimize": False}
        images[0].save(gif, "gif", save_all=True, append_images=images[1:], **style)
        return gif.getvalue()

    def _image(self, dpi: float | str, hide: Any, transparent: bool = False) -> Image.Image:
        """The whole figure, without the artists in `hide`."""
        uncropped, tiff = self.figure.bbox_inches, io.BytesIO()
        setp(hide, visible=False)
        try:
            self.figure.savefig(
                tiff, format="tiff", dpi=dpi, bbox_inches=uncropped, transparent=transparent
            )
        finally:
            setp(hide, visible=True)
        return Image.open(tiff)


class _Palette:
    """The 256 colours that a GIF's frames share: the `shades`, white, and those of the `overlay`.

    Pillow matches pixels to a given palette only roughly, which would band the colour bar.
    """

    def __init__(self, shades: Any, overlay: Image.Image) -> None:
        on_white = Image.alpha_composite(Image.new("RGBA", overlay.size, "white"), overlay)
        others = on_white.convert("RGB").quantize(255 - len(shades), Image.Quantize.MAXCOVERAGE)
        white, rest = [255, 255, 255], np.reshape(others.getpalette() or [], (-1, 3))
        self._colours = np.vstack([shades, white, rest]).astype(np.uint8)
        self._nearest = np.full(2**24, -1, np.int16)  # By RGB value, filled in as each is met.

    def applied_to(self, image: Image.Image) -> Image.Image:
        """An RGBA image with each pixel in the nearest of the colours."""
        # Each pixel as one number, with red in the lowest byte and no alpha.
        pixels = np.asarray(image).view("<u4")[..., 0] & 0xFFFFFF
        new = np.unique(pixels[self._nearest.take(pixels) < 0])
        blue, green, red = np.unravel_index(new, (256, 256, 256))
        _, self._nearest[new] = KDTree(self._colours).query(np.column_stack([red, green, blue]))
        reduced = Image.fromarray(self._nearest.take(pixels).astype(np.uint8))
        reduced.putpalette(self._colours.tobytes())
        return reduced
