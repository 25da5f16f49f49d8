"""Who plays, and from where."""

from collections.abc import Iterable
from typing import Any

from .. import limits
from .._util.arguments import listed, show, whole
from ..errors import BoardError


class _Unstated(int):
    """A default number of players, which `starts` may overrule as it may not a stated one."""


ONE: int = _Unstated(1)
TWO: int = _Unstated(2)


def as_start(value: Any, size: int, name: str = "start") -> int:
    """A square on which a game can begin."""
    start = whole(value, name, 0, BoardError)
    if start >= size:
        raise BoardError(
            f"{name} is {show(start)}, on or past the last square; give one from 0 to {size - 1}"
        )
    return start


def line_up(players: int, starts: Iterable[int] | None, start: int, size: int) -> tuple[int, ...]:
    """The square on which each player begins, in order of play."""
    count = whole(players, "players", 1, BoardError)
    limits.PLAYERS.check(count, "this game", "seat fewer")
    if starts is None:
        return (start,) * count
    squares = listed(starts, limits.PLAYERS.most + 1)
    limits.PLAYERS.check(len(squares), "the beginning of starts", "seat fewer")
    if not squares or (len(squares) != count and not isinstance(players, _Unstated)):
        raise BoardError(
            f"players={count} but starts={show(squares)} has {len(squares)}; "
            "give one square for each player"
        )
    return tuple(as_start(square, size, "a square in starts") for square in squares)
