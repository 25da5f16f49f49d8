"""What happens to a roll that would pass the last square."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._util.arguments import is_whole, show
from .._util.array_types import Ints
from ..errors import BoardError

OvershootRule: TypeAlias = Callable[[int, int, int], int]
"""A function ``(square, roll, size) -> square``, asked only about rolls that pass ``size``."""


def clamp(square: int, roll: int, size: int) -> int:
    """A roll that passes the last square wins.

    Examples
    --------
    >>> sl.clamp(98, 5, 100)
    100
    """
    return size


def exact(square: int, roll: int, size: int) -> int:
    """A roll that passes the last square is spent, and the piece stays put.

    Examples
    --------
    >>> sl.exact(98, 5, 100)
    98
    """
    return square


def bounce(square: int, roll: int, size: int) -> int:
    """A roll that passes the last square goes back by the excess, but not below 0.

    Examples
    --------
    >>> sl.bounce(98, 5, 100)
    97
    """
    back = size - (square + roll - size)
    return back * (back > 0)  # Unlike max, this serves for whole arrays too.


STRATEGIES: dict[str, OvershootRule] = {"clamp": clamp, "exact": exact, "bounce": bounce}


def as_overshoot_rule(rule: str | OvershootRule) -> OvershootRule:
    """The function that a board's ``overshoot`` argument means."""
    if callable(rule):
        return rule
    if isinstance(rule, str) and rule.strip().lower() in STRATEGIES:
        return STRATEGIES[rule.strip().lower()]
    raise BoardError(
        f"unknown overshoot rule {show(rule)}; use {', '.join(map(repr, STRATEGIES))}, "
        "or a function (square, roll, size) -> square"
    )


def name_of(rule: OvershootRule) -> str:
    """What to call `rule` in a message."""
    return getattr(rule, "__name__", type(rule).__name__)


def landing_squares(rule: OvershootRule, squares: Ints, rolls: Ints, size: int) -> Ints:
    """Where `rule` puts each overshooting roll."""
    if rule in STRATEGIES.values():
        on_arrays: Callable[..., Any] = rule
        return np.asarray(on_arrays(squares, rolls, size))
    asked = zip(squares.tolist(), rolls.tolist(), strict=True)
    return np.array([_ask(rule, square, roll, size) for square, roll in asked], dtype=np.int64)


def _ask(rule: OvershootRule, square: int, roll: int, size: int) -> int:
    try:
        answer = rule(square, roll, size)
    except Exception as error:
        raise BoardError(
            f"overshoot rule {name_of(rule)} raised {error!r} on a roll of {roll} from square "
            f"{square}; it must take (square, roll, size) and return a square"
        ) from error
    if not is_whole(answer) or not 0 <= answer <= size:
        raise BoardError(
            f"overshoot rule {name_of(rule)} returned {show(answer)} for a roll of {roll} from "
            f"square {square}; it must return a whole square from 0 to {size}"
        )
    return int(answer)
