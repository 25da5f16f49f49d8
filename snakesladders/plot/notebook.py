"""A board in a notebook: its picture, beside its rules."""

import base64
import html
import io

from ..board import Board
from .canvas import require_matplotlib
from .wording import rules_in_words, strategy_in_words

PIXELS_PER_INCH = 72
_MOST_SQUARES = 1_024  # A larger picture is too slow to draw unasked, and too fine for a page.


def as_html(board: Board) -> str | None:
    """The picture beside the rules, or None where a notebook should show the ``repr``."""
    if board.size > _MOST_SQUARES:
        return None
    try:
        require_matplotlib()
    except ImportError:
        return None
    sentences = rules_in_words(board) + strategy_in_words(board)
    rules = "".join(f"<li>{html.escape(sentence)}</li>" for sentence in sentences)
    # The classes keep each notebook's MathJax away from dollar signs in a user's names.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="display: flex; flex-wrap: wrap; align-items: center; gap: 1em">{_picture(board)}'
        f'<ul style="flex: 1 1 16em; max-height: 40em; overflow-y: auto">{rules}</ul></div>'
    )


def image_tag(image: bytes, kind: str, inches: float, description: str) -> str:
    """HTML that holds an image of this width, with no file behind it."""
    return (
        f'<img src="data:image/{kind};base64,{base64.b64encode(image).decode()}" '
        f'width="{inches * PIXELS_PER_INCH:.0f}" style="max-width: 100%" '
        f'alt="{html.escape(description)}">'
    )


def _picture(board: Board) -> str:
    from matplotlib.figure import Figure

    from .board_drawing import BoardPicture

    picture, png = BoardPicture(board), io.BytesIO()
    # This figure is unknown to pyplot, which would show it again.
    figure = Figure(figsize=picture.inches, layout="none")  # type: ignore[arg-type]
    picture.draw(figure.add_axes((0, 0, 1, 1)))
    # The key is written in dark ink, and a notebook's page may be dark too.
    figure.savefig(png, format="png", dpi=2 * PIXELS_PER_INCH, facecolor="white")
    return image_tag(png.getvalue(), "png", picture.inches[0], repr(board))
