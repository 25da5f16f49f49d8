"""The marks on a board's squares. Each fits a circle of radius 1, and differs in shape."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties

from ...geometry import Grid
from ...rules import special_squares as kinds
from ...rules.choice import Choice
from ..canvas import BLUE, GREEN, INK, ORANGE, RED, SNAKE, VIOLET
from ..lettering import ScaledText
from . import shapes
from .shapes import CIRCLE, Points, Shape, box

CHANCE_COLOUR, CHOICE_COLOUR = VIOLET, INK
_SLATE = "#4D5A66"
# The key is laid out in units of its own, of which the board is about ten wide.
_WIDTH, _ROW, _BADGE_AND_GAPS, _LETTER = 10.3, 0.66, 0.85, 0.135


class Badge(NamedTuple):
    """A mark, and its caption in the key."""

    caption: str
    shape: Shape
    inscription: str = ""
    inscribed_at: complex = 0


def badge_of(special: kinds.Special) -> Badge:
    """The mark of a special square."""
    match special:
        case kinds.MissTurn(turns=1):
            pause = [("white", box(side, 0.26, 0.95)) for side in (-0.25, 0.25)]
            return Badge("Miss a turn", _stop_sign() + pause)
        case kinds.MissTurn(turns=turns):
            return Badge(f"Miss {turns} turns", _stop_sign(), str(turns))
        case kinds.RollAgain():
            loop = shapes.arrow(0.55 * _arc(60, -250), "white", 0.17)
            return Badge("Roll again", [(GREEN, CIRCLE), *loop])
        case kinds.Hold(until=faces):
            listed = ",".join(map(str, faces)) if len(faces) <= 3 else "\N{HORIZONTAL ELLIPSIS}"
            return Badge("Wait for this roll", _padlock(), listed, -0.36j)
        case kinds.Shield():
            return Badge("Stops one snake", _shield())
        case kinds.Safe():
            return Badge("Safe: share it", _house())
        case kinds.Prison():
            return Badge("Prison", _barred_window())
        case kinds.Chance():
            return Badge("Luck picks the way", [(CHANCE_COLOUR, 1.15 * CIRCLE[::12])], "?")
        case Choice():
            return Badge("You pick the way", _fork())


def draw_badge(ax: Axes, badge: Badge, at: complex, radius: float, name: str) -> None:
    """Draw a badge, over any jump."""
    shapes.paint(ax, shapes.placed(badge.shape, at, radius), name, 2.4)
    if text := badge.inscription:
        height = radius * min(1.25, 2.3 / len(text))
        at += radius * badge.inscribed_at - 0.04j * radius
        ax.add_artist(ScaledText(at, text, height, color="white", weight="bold", gid=name))


def _arc(start: float, end: float) -> Points:
    """Part of the unit circle, between two angles in degrees."""
    return np.exp(1j * np.radians(np.linspace(start, end, 60)))


def _stop_sign() -> Shape:
    return [(RED, 1.05 * CIRCLE[3::6])]


def _padlock() -> Shape:
    shackle = np.concatenate([[0.48], 0.45j + 0.48 * _arc(0, 180), [-0.48]])
    return [(_SLATE, shapes.ribbon(shackle, 0.24)), (_SLATE, box(-0.36j, 1.7, 1.25))]


def _shield() -> Shape:
    side = np.concatenate([[1j, 0.85 + 0.72j], -0.45 + 0.15j + 1.3 * _arc(0, -69.7)])
    outline = np.concatenate([side, -side[::-1].conj()])
    return [(BLUE, outline), ("white", 0.76 * outline), (BLUE, 0.76 * side)]


def _house() -> Shape:
    half = np.array([1j, 1.05, 0.7, 0.7 - 0.85j])
    return [(GREEN, np.concatenate([half, -half[::-1].conj()])), ("white", box(-0.5j, 0.4, 0.7))]


def _barred_window() -> Shape:
    gaps = [("white", box(x, 0.24, 1.35)) for x in (-0.57, -0.19, 0.19, 0.57)]
    return [(INK, box(0, 1.8, 1.8)), *gaps, (INK, box(0, 1.8, 0.14))]


def _goose() -> Shape:
    along = np.linspace(0, 1, 30)
    neck = 0.42 + 0.1 * np.sin(2 * np.pi * along) + 1j * (along - 0.25)
    return [
        *((ORANGE, box(x - 0.85j, 0.1, 0.45)) for x in (-0.18, 0.12)),
        (ORANGE, np.array([0.58 + 0.92j, 1.05 + 0.74j, 0.58 + 0.68j])),
        (_SLATE, -0.05 - 0.33j + 0.7 * CIRCLE.real + 0.4j * CIRCLE.imag),
        (_SLATE, np.array([-1.05 + 0.1j, -0.2, -0.6 - 0.55j])),
        (_SLATE, shapes.ribbon(neck, 0.34 - 0.12 * along)),
        (_SLATE, 0.47 + 0.8j + 0.2 * CIRCLE),
        ("white", 0.51 + 0.84j + 0.05 * CIRCLE),
    ]


def _fork() -> Shape:
    right = np.concatenate([np.linspace(-0.7j, -0.2j, 10), np.linspace(-0.15j, 0.7 + 0.65j, 30)])
    arrows = [shapes.arrow(curve, "white", 0.15) for curve in (right, -right.conj())]
    return [(CHOICE_COLOUR, box(0, 1.8, 1.8)), *arrows[0], *arrows[1]]


def _small_snake() -> Shape:
    along = np.linspace(0, 1, 40)
    curve = (1 + 1j) * (0.25 - 0.7 * along + 0.1j * np.sin(2 * np.pi * along))
    snake = shapes.snake(curve, SNAKE, 0.9) + shapes.snake_head(curve, SNAKE, 0.9)
    return shapes.placed(snake, 0, 2.2)


_STAR = 1j * np.exp(2j * np.pi * np.arange(10) / 10) * np.tile([1.05, 0.44], 5)
_FRAME = np.append(shapes.SQUARE, shapes.SQUARE[0])

START = Badge("Start", [(INK, 0.6 * CIRCLE)])
FINISH = Badge("Finish", [(ORANGE, _STAR)])
GOOSE = Badge("Move as far again", _goose())
OPPONENT = Badge("Opponent", [(RED, np.concatenate([2 * _FRAME, 1.72 * _FRAME[::-1]]))])
LADDER_KEY = Badge("Climb up", shapes.placed(shapes.ladder(0.45 * _arc(225, 45)), 0, 2.2))
SNAKE_KEY = Badge("Slide down", _small_snake())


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

    def draw(self, ax: Axes, font: FontProperties) -> None:
        """Draw the key, in the board's own coordinates, so that it scales with it."""
        for badge, at in zip(self._badges, self._places, strict=True):
            draw_badge(ax, badge, at, 0.24 * self._unit, "key")
            beside, height = at + 0.38 * self._unit, 0.25 * self._unit
            caption = ScaledText(
                beside, badge.caption, height, color=INK, font=font, ha="left", gid="key"
            )
            ax.add_artist(caption).set_clip_on(False)  # Small type can be wider than planned.
