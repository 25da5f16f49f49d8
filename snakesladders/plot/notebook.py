"""A board in a notebook: its picture, beside its rules."""

import base64
import html
import io
from collections.abc import Iterator

from .._util.arguments import counted
from ..board import Board
from ..rules.house import HouseRules
from ..rules.overshoot import OvershootRule, bounce, clamp, exact
from ..rules.user_functions import name_of
from .canvas import require_matplotlib
from .grid import Grid

_MOST_SQUARES = 1_024  # A larger picture is too slow to draw unasked, and too fine for a page.
_PIXELS_PER_INCH = 72
_PENALTIES = {
    "restart": "goes back to the start",
    "forfeit": "stays where it is",
    "cancel": "goes back to where the turn began",
}


def as_html(board: Board) -> str | None:
    """The picture beside the rules, or None where a notebook should show the ``repr``."""
    if board.size > _MOST_SQUARES:
        return None
    try:
        require_matplotlib()
    except ImportError:
        return None
    rules = "".join(f"<li>{html.escape(rule)}</li>" for rule in _rules_in_words(board))
    # The classes keep each notebook's MathJax away from dollar signs in a callable's name.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        'style="display: flex; flex-wrap: wrap; align-items: center; gap: 1em">'
        f'{_image_tag(board)}<ul style="flex: 1 1 16em">{rules}</ul></div>'
    )


def _image_tag(board: Board) -> str:
    from matplotlib.figure import Figure

    from .board_drawing import draw_board

    grid, png = Grid.of(board.size), io.BytesIO()
    figure = Figure(figsize=grid.inches)  # Unknown to pyplot, which would show it again.
    draw_board(figure.add_axes((0, 0, 1, 1)), grid, board.start, board.jumps)
    figure.savefig(png, format="png", dpi=2 * _PIXELS_PER_INCH, transparent=True)
    return (
        f'<img src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}" '
        f'width="{grid.inches[0] * _PIXELS_PER_INCH:.0f}" style="max-width: 100%" '
        f'alt="{html.escape(repr(board))}">'
    )


def _rules_in_words(board: Board) -> Iterator[str]:
    yield f"Start on square {board.start:,}, and win on square {board.size:,}."
    yield f"{counted(len(board.ladders), 'ladder')} and {counted(len(board.snakes), 'snake')}."
    sides = getattr(board.die, "sides", None)
    yield f"Roll a fair {sides}-sided die." if sides else f"Roll {board.die}."
    yield f"A roll that passes the last square {_overshoot_in_words(board.overshoot)}."
    yield from _house_rules_in_words(board.rules)


def _overshoot_in_words(rule: OvershootRule) -> str:
    known = ((clamp, "wins"), (exact, "is spent"), (bounce, "bounces back by the excess"))
    return next((words for each, words in known if each is rule), f"follows {name_of(rule)}")


def _house_rules_in_words(rules: HouseRules) -> Iterator[str]:
    if rules.enter_on:
        yield f"Leave the start only on {_any_of(rules.enter_on)}."
    if rules.roll_again_on:
        yield f"Roll again on {_any_of(rules.roll_again_on)}."
    if rules.streak_limit:
        rolls, penalty = (
            counted(rules.streak_limit, "such roll"),
            _PENALTIES.get(str(rules.streak_penalty), f"goes to square {rules.streak_penalty}"),
        )
        yield f"With {rolls} in a turn, the last is not played and the piece {penalty}."
    if rules.chain_jumps:
        yield "A jump that ends on another's start goes on."
    if rules.capture:
        yield "A piece that comes to rest on another sends it to the start."


def _any_of(faces: tuple[int, ...] | str) -> str:
    return faces if isinstance(faces, str) else " or ".join(map(str, faces))
