"""A board with its rules: on paper, and in a notebook."""

import base64
import html
import inspect
import io
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties

from ... import limits
from ..._util.arguments import listed, show
from ...board import Board, as_board, engines_of
from ...board.wording import geese_on, rules_in_words, strategy_in_words
from ...geometry import Grid, Legibility
from ..canvas import INK
from ..lettering import Font, printed, width_of, wrapped
from .board_plot import picture_from_arguments
from .drawing import BoardPicture

_PAPERS = {  # In inches.
    "A3": (297 / 25.4, 420 / 25.4),
    "A4": (210 / 25.4, 297 / 25.4),
    "A5": (148 / 25.4, 210 / 25.4),
    "letter": (8.5, 11),
    "legal": (8.5, 14),
    "tabloid": (11, 17),
}
# As shares of the page: the side margins, the lowest and highest that the board and rules reach,
# and the space between the two.
_MARGIN, _BOTTOM, _TOP, _GAP = 0.06, 0.045, 0.915, 0.015
# For each size of type, in points on A4, the share of the page that the rules may take.
_ROOM_FOR_RULES = {13: 0.22, 12: 0.26, 11: 0.3, 10: 0.34}
_LINE, _INDENT = 1.45, 1.0  # Multiples of the size of the type.
# A full rectangle looks better than a short top row, and is worth squares of this relative width.
_RECTANGLE_SCALE = 0.92

_PIXELS_PER_INCH = 72
_MOST_SQUARES = 1_024  # A larger picture is too slow to draw unasked, and too fine for a notebook.


def printable(
    board: Board,
    path: str | PathLike[str],
    paper: str = "A4",
    *,
    title: str | None = None,
    columns: int | None = None,
    labels: Mapping[int, Any] | None = None,
    colors: Mapping[int, Any] | None = None,
    destinations: bool = False,
    rules_text: str | Iterable[str] | None = None,
    notes: str | Iterable[str] = (),
    font: Font | None = None,
) -> Figure:
    """Save a page that a child can play from: the board, the way along each row, a key and rules.

    Parameters
    ----------
    board : Board
        Of up to 400 squares. A `step` function is told by its docstring, and any other function
        by the first paragraph of its own.
    path : str or Path
        Its suffix gives the format, such as ``.pdf``, ``.svg`` or ``.png``. Rules that do not fit
        under the board go on a second page. In a format without pages, that is a second file,
        such as ``game-page-2.png``.
    paper : {"A4", "A3", "A5", "letter", "legal", "tabloid"}
    title : str, optional
        By default "Snakes and Ladders", or "The Game of the Goose" if the board has geese.
    columns : int, optional
        The squares in a row. By default, as many as best fill the page, though a square board
        stays square. If no jumps cross as `board` draws them, none cross on the page.
    labels, colors, destinations, font
        As for `board`.
    rules_text : str or sequence of str, optional
        Your own rules, in place of those made from the board. Each line of a text is a paragraph,
        and each item of a sequence has a bullet.
    notes : str or sequence of str, optional
        More of your own text, to follow the rules.

    Returns
    -------
    Figure
        The first page. It is not one of pyplot's, so need not be closed.

    Examples
    --------
    >>> import tempfile
    >>> board = sl.Board(30, ladders={3: 22}, snakes={27: 1}, squares={12: sl.MissTurn()})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     page = sl.plot.printable(board, f"{folder}/board.pdf", labels={12: "Bedtime"})
    """
    limits.PRINTED_SQUARES.check(as_board(board).size, "this board", "draw it with plot.board")
    if title is None:
        has_geese = geese_on(engines_of(board).rules)
        title = "The Game of the Goose" if has_geese else "Snakes and Ladders"
    inches, title, path = _inches(paper), printed(str(title)), Path(path).expanduser()
    rules = rules_in_words(board) if rules_text is None else rules_text
    paragraphs = _paragraphs(rules, "rules_text") + _paragraphs(notes, "notes")
    other_text = [title, *(text for _, text in paragraphs)]
    picture = picture_from_arguments(board, columns, labels, colors, destinations, font, other_text)
    picture = replace(picture, for_play=True)

    pages = [_page(inches, title, picture.font)]
    floor = _write_rules(pages, paragraphs, title, picture.font) + _GAP
    width, height = 1 - 2 * _MARGIN, _TOP - floor
    if columns is None:
        picture = _filling(picture, width * inches[0], height * inches[1])
    picture.draw(pages[0].add_axes((_MARGIN, floor, width, height)))
    _save(pages, path)
    return pages[0]


def as_html(board: Board) -> str | None:
    """The picture beside the rules, or None where a notebook should show the ``repr``."""
    if board.size > _MOST_SQUARES:
        return None
    picture, png = BoardPicture(board, Grid.of(board.size)), io.BytesIO()
    # This figure is unknown to pyplot, which would show it again.
    figure = Figure(figsize=picture.inches, layout="none")  # type: ignore[arg-type]
    picture.draw(figure.add_axes((0, 0, 1, 1)))
    # The key is written in dark ink, and a notebook's page may be dark too.
    figure.savefig(png, format="png", dpi=2 * _PIXELS_PER_INCH, facecolor="white")
    image = image_tag(png.getvalue(), "png", picture.inches[0], repr(board))
    sentences = rules_in_words(board) + strategy_in_words(board)
    rules = "".join(f"<li>{html.escape(sentence)}</li>" for sentence in sentences)
    # The classes keep each notebook's MathJax away from dollar signs in a user's names.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="display: flex; flex-wrap: wrap; align-items: center; gap: 1em">{image}'
        f'<ul style="flex: 1 1 16em; max-height: 40em; overflow-y: auto">{rules}</ul></div>'
    )


def image_tag(image: bytes, kind: str, inches: float, description: str) -> str:
    """HTML that holds an image of this width, with no file behind it."""
    return (
        f'<img src="data:image/{kind};base64,{base64.b64encode(image).decode()}" '
        f'width="{inches * _PIXELS_PER_INCH:.0f}" style="max-width: 100%" '
        f'alt="{html.escape(description)}">'
    )


def _inches(paper: object) -> tuple[float, float]:
    for name, inches in _PAPERS.items():
        if isinstance(paper, str) and paper.strip().lower() == name.lower():
            return inches
    raise ValueError(f"unknown paper {show(paper)}; use {', '.join(map(repr, _PAPERS))}")


def _filling(picture: BoardPicture, width: float, height: float) -> BoardPicture:
    """The picture with the columns that give it the largest squares, in a space of this size."""
    usual, board = picture.grid, picture.board
    side = math.ceil(math.sqrt(board.size))
    if side * side == board.size:  # People expect 10 by 10 to stay as it is.
        return picture
    widths = range(math.ceil(side / 2), min(2 * side, board.size) + 1)
    grids = [Grid(board.size, columns) for columns in widths]
    # `design_board` keeps jumps apart and steep on the usual grid, and another must not undo that.
    if not _has_crossing(board, usual):
        grids = [grid for grid in grids if not _has_crossing(board, grid)]
        if not _has_flat_jump(board, usual):
            grids = [grid for grid in grids if not _has_flat_jump(board, grid)]

    def worth(layout: BoardPicture) -> float:
        across, down = layout.extent
        is_rectangle = board.size % layout.grid.columns == 0
        return min(width / across, height / down) * (1 if is_rectangle else _RECTANGLE_SCALE)

    return max((replace(picture, grid=grid) for grid in grids), key=worth)


def _has_crossing(board: Board, grid: Grid) -> bool:
    jumps = np.array(list(board.jumps.items()), dtype=np.int64).reshape(-1, 2)
    special_squares = np.array(list(board.squares), dtype=np.int64)
    return Legibility(grid, special_squares, min_rows=0, max_crossings=0).crossings(jumps) > 0


def _has_flat_jump(board: Board, grid: Grid) -> bool:
    return any(
        grid.centre(start).imag == grid.centre(end).imag for start, end in board.jumps.items()
    )


def _paragraphs(text: Any, name: str) -> list[tuple[bool, str]]:
    """Whether each paragraph has a bullet, and its text."""
    if isinstance(text, str):
        return [(False, printed(inspect.cleandoc(text)))]
    items = [] if text is None else listed(text, name=name)
    if not all(isinstance(item, str) for item in items):
        raise ValueError(f"{name} is {show(text)}; give text, or a list of sentences")
    return [(True, printed(item)) for item in items]


def _page(inches: tuple[float, float], title: str, font: FontProperties) -> Figure:
    """A page that is empty but for its title."""
    page, bold = Figure(figsize=inches, layout="none"), font.copy()  # type: ignore[arg-type]
    bold.set_weight("bold")
    widest = max((width_of(line, bold) for line in title.splitlines()), default=0) or 1
    tallest = 3.2 * inches[0] / max(1, 0.75 * len(title.splitlines()))
    points = min(tallest, 72 * inches[0] * (1 - 2.5 * _MARGIN) / widest)
    style: dict[str, Any] = {"color": INK, "ha": "center", "va": "center", "parse_math": False}
    page.text(0.5, 0.95, title, font=bold, size=points, gid="title", **style)
    return page


def _write_rules(
    pages: list[Figure], paragraphs: list[tuple[bool, str]], title: str, font: FontProperties
) -> float:
    """Write at the foot of the first page, or else on pages that are added to `pages`.

    Return the share of the first page's height that the board must leave free at its foot.
    """
    width, height = pages[0].get_size_inches()

    def typeset(points_on_a4: int) -> tuple[list[tuple[bool, float, str]], float, float]:
        """Each line with its bullet and indent, the size of the type, and a line's height."""
        points = points_on_a4 * width / _PAPERS["A4"][0]
        room = 72 * width * (1 - 2 * _MARGIN) / points
        lines = [
            (has_bullet and number == 0, _INDENT if has_bullet else 0, line)
            for has_bullet, text in paragraphs
            for number, line in enumerate(wrapped(text, room - _INDENT, font))
        ]
        return lines, points, _LINE * points / 72 / height

    for points_on_a4, share in _ROOM_FOR_RULES.items():
        lines, points, step = typeset(points_on_a4)
        if len(lines) * step <= share:
            y = taken = _BOTTOM + len(lines) * step
            break
    else:  # No size fits, so begin at the foot of the page, which sends every line to the next.
        lines, points, step = typeset(max(_ROOM_FOR_RULES))
        y = taken = _BOTTOM
    style: dict[str, Any] = {"font": font, "size": points, "color": INK, "parse_math": False}
    for has_bullet, indent, line in lines:
        y -= step
        if y < _BOTTOM - step / 2:
            pages.append(_page((width, height), title, font))
            y = _TOP - step
        if has_bullet:
            pages[-1].text(_MARGIN, y, "\N{BULLET}", **style)
        pages[-1].text(_MARGIN + indent * points / 72 / width, y, line, gid="rules", **style)
    return taken


def _save(pages: list[Figure], path: Path) -> None:
    # The whole page, whatever the user's settings would crop.
    style: dict[str, Any] = {"dpi": 200, "bbox_inches": pages[0].bbox_inches, "facecolor": "white"}
    if path.suffix.lower() == ".pdf":
        with PdfPages(path) as document:
            for page in pages:
                document.savefig(page, **style)
    else:
        for number, page in enumerate(pages, 1):
            name = path.with_stem(f"{path.stem}-page-{number}") if number > 1 else path
            page.savefig(name, **style)
