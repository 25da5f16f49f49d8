"""The picture of a board, with a user's own words, colours or values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize, is_color_like, to_rgba
from pandas.api.types import is_scalar

from ... import limits
from ..._util.arguments import is_keyed, is_number, is_whole, keyed, show, switch
from ..._util.frames import as_pandas
from ...board import Board, as_board
from ...geometry import Grid
from ..canvas import COLOUR_BAR_INCHES, axes
from ..lettering import Font, font_for, printed
from .drawing import BoardPicture, Shading


def board(
    board: Board,
    values: Any = None,
    *,
    cmap: str | Colormap = "Purples",
    norm: Normalize | None = None,
    columns: int | None = None,
    labels: Mapping[int, Any] | None = None,
    colors: Mapping[int, Any] | None = None,
    destinations: bool = False,
    font: Font | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a board, with a counter on its start and a star on its goal, and a key to any badges.

    Parameters
    ----------
    board : Board
        Of up to 2,500 squares.
    values : Series, mapping, one-column DataFrame or sequence, optional
        Shade the squares by these, and add a colour bar under the Series' name. They are indexed
        by square, or have a ``square`` column; a sequence has one for each of ``0..size``. A
        square that is left out is unshaded. So is one whose value is infinite or NaN, and it says
        so. So is the goal, if its value would more than double the scale.
    cmap, norm : optional
        The colours for `values`, and their scale, as matplotlib's ``imshow`` takes them.
    columns : int, optional
        The squares in a row. By default the board is as nearly square as suits its size.
    labels, colors : mapping or Series, optional
        Text to write on some squares, which is wrapped or shrunk to fit, and matplotlib colours
        to fill some with.
    destinations : bool
        Write on the first square of each ladder and snake the square that it leads to.
    font : str or Path, optional
        The name of an installed font, or a font file. Letters that it lacks are taken from others.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    The turns left from each square, but for those where a jump starts and no piece rests:

    >>> import matplotlib.pyplot as plt
    >>> board = sl.Board.classic()
    >>> turns_left = board.expected_turns()["mean_turns"]
    >>> ax = sl.plot.board(board, values=turns_left.drop(list(board.jumps)))
    >>> plt.close(ax.figure)
    """
    picture = picture_from_arguments(board, columns, labels, colors, destinations, font)
    (width, height), shading = picture.inches, None
    if values is not None:
        numbers, name = _read_values(values, board)
        shading = Shading(numbers, colormaps.get_cmap(cmap), norm, name)
        width += COLOUR_BAR_INCHES
    ax = axes(ax, (width, height))
    picture.draw(ax, shading)
    return ax


def picture_from_arguments(
    board: Board,
    columns: int | None,
    labels: Any,
    colors: Any,
    destinations: bool,
    font: Font | None,
    other_text: Iterable[str] = (),
) -> BoardPicture:
    """A picture from a user's arguments, in a font that has the letters of `other_text` too."""
    grid = Grid.of(as_board(board).size, columns)
    texts = {at: _label(at, label) for at, label in _by_square(labels, "labels", board).items()}
    if switch(destinations, "destinations"):
        for start, end in board.jumps.items():
            texts[start] = f"{texts.get(start, '')}\n\N{RIGHTWARDS ARROW} {end}".strip()
    texts = {square: text for square, text in texts.items() if text}
    fills = {at: _fill(at, colour) for at, colour in _by_square(colors, "colors", board).items()}
    typeface = font_for([*texts.values(), *other_text], font)
    return BoardPicture(board, grid, labels=texts, colours=fills, font=typeface)


def _by_square(given: Any, name: str, board: Board, keep_blanks: bool = False) -> dict[int, Any]:
    """A user's mapping or Series, whose keys must be squares of the board."""
    found = {}
    for square, value in keyed({} if given is None else given, name, "by square").items():
        if not is_whole(square) or not 0 <= square <= board.size:
            raise ValueError(
                f"{name} is indexed by {show(square)}; give squares from 0 to {board.size}"
            )
        if keep_blanks or not (is_scalar(value) and pd.isna(value)):
            found[int(square)] = value
    return found


def _label(square: int, label: Any) -> str:
    if not isinstance(label, str) and not is_number(label):
        raise ValueError(f"labels has {show(label)} for square {square}; give text or a number")
    limits.LABEL.check(len(str(label)), f"the label on square {square}", "move it to the notes")
    return printed(str(label)).strip()


def _fill(square: int, colour: Any) -> Any:
    """A user's colour in RGBA, as it looks on white paper."""
    if not is_color_like(colour):
        raise ValueError(
            f"colors has {show(colour)} for square {square}; give a matplotlib colour, "
            "such as 'gold', '#FFD700' or (1, 0.84, 0)"
        )
    *rgb, opacity = to_rgba(colour)
    return 1 - opacity * (1 - np.array([*rgb, 1]))


def _read_values(values: Any, board: Board) -> tuple[dict[int, float], str]:
    """The number for each square, from any form that `board` takes, and the name of the numbers."""
    values = as_pandas(values)
    if isinstance(values, pd.DataFrame):
        if "square" in values:
            values = values.set_index("square")
        if values.shape[1] != 1:
            raise ValueError(f"values has columns {show(list(values.columns))}; choose one")
        values = values.iloc[:, 0]
    if isinstance(values, pd.Series) and values.index.name in ("turn", "move", "game", "jump"):
        raise ValueError(f"values is indexed by {values.index.name}; give a value for each square")
    name = values.name if isinstance(values, pd.Series) else ""
    if not is_keyed(values):
        if np.shape(values) != (board.size + 1,):
            raise ValueError(
                f"values is {show(values)}; give a Series indexed by square, "
                f"or {board.size + 1:,} numbers for squares 0 to {board.size:,}"
            )
        values = dict(enumerate(values))
    series = pd.Series(_by_square(values, "values", board, keep_blanks=True), dtype=object)
    try:
        numbers = series.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise ValueError(f"values holds {show(series.tolist())}; give numbers") from None
    # A row of a frame is named by its label, such as 20, which says nothing of its values.
    return dict(zip(series.index, numbers, strict=True)), name if isinstance(name, str) else ""
