"""Where a roll lands: the built-in ``overshoot`` and ``move`` rules."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from .._util.arguments import show, word
from ..errors import BoardError

Landing: TypeAlias = int | Sequence[tuple[int, Any]] | Mapping[int, Any]
"""A square, or a chance: squares with their weights."""

OvershootRule: TypeAlias = Callable[[int, int, int], Landing]
"""A function of ``(square, roll, size)``, asked only about rolls that pass ``size``."""

MoveRule: TypeAlias = Callable[[int, int, int], Landing | None]
"""The same, asked about every roll. None leaves the move as it would be."""


def clamp(square: int, roll: int, size: int) -> int:
    """A roll that passes the last square lands on it.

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


def reroll(square: int, roll: int, size: int) -> int:
    """A roll that passes the last square is void, and is made again in the same turn.

    If no face of the die fits, the piece stays put, as under `exact`.

    Examples
    --------
    >>> sl.Board(2, die=6, start=1, overshoot=sl.reroll).summary()[["mean_turns", "mean_rolls"]]
             mean_turns  mean_rolls
    players
    1               1.0         6.0
    """
    return square


BUILT_IN_RULES: dict[str, OvershootRule] = {
    rule.__name__: rule for rule in (clamp, exact, bounce, reroll)
}


GEESE = frozenset({5, 9, 14, 18, 23, 27, 32, 36, 41, 45, 50, 54, 59})


def goose(square: int, roll: int, size: int) -> Landing:
    """The move of the Game of the Goose: on a goose, move as far again, in the same direction.

    A roll that passes the last square turns back there. A first nine would ride the geese home, so
    a six and a three go to 26 instead, and a five and a four to 53.
    """
    if square == 0 and roll == 9:
        return [(26, 1), (53, 1)]
    while True:
        square += roll
        if square > size:
            square, roll = 2 * size - square, -roll
        if square not in GEESE or roll == 0 or square == size:
            return max(square, 0)


BUILT_IN_MOVES: dict[str, MoveRule] = {"goose": goose}
"""The presets' ``move`` rules, which a file holds by name."""


def as_overshoot_rule(rule: str | OvershootRule) -> OvershootRule:
    """The function that a board's ``overshoot`` argument means."""
    if callable(rule):
        _check_order_of_arguments(rule, "overshoot")
        return rule
    if word(rule) in BUILT_IN_RULES:
        return BUILT_IN_RULES[word(rule)]
    raise BoardError(
        f"unknown overshoot rule {show(rule)}; use {', '.join(map(repr, BUILT_IN_RULES))}, "
        "or a function (square, roll, size) -> square"
    )


def as_move_rule(rule: MoveRule | None) -> MoveRule | None:
    """What a board's ``move`` argument means."""
    if rule is None:
        return None
    if not callable(rule):
        raise BoardError(f"move is {show(rule)}; give a function (square, roll, size) -> square")
    _check_order_of_arguments(rule, "move")
    return rule


def _check_order_of_arguments(rule: Callable[..., Any], field: str) -> None:
    """Refuse a function such as ``f(roll, square, size)``, which would be given them swapped."""
    names, passed = [], ("square", "roll", "size")
    with suppress(ValueError):  # A compiled function may have no signature.
        names = list(inspect.signature(rule).parameters)[:3]
    if any(name in passed and name != passed[at] for at, name in enumerate(names)):
        raise BoardError(
            f"the {field} function takes ({', '.join(names)}), but is given (square, roll, size); "
            "put its arguments in that order"
        )
