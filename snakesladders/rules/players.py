"""Who plays, and from where."""

from collections.abc import Iterable
from typing import Any

from .. import limits
from .._util.arguments import (
    Default,
    counted,
    if_stated,
    is_keyed,
    is_whole,
    keyed,
    listed,
    show,
    whole,
    word,
)
from ..errors import BoardError, SkippedSquareWarning, warn
from .choice import Choice
from .game_rules import GameRules
from .special_squares import Chance

ONE: int = Default(1)
TWO: int = Default(2)
"""Default numbers of players. The length of `starts` overrules them."""


def as_start(value: Any, size: int, goal: int, name: str = "start") -> int:
    """A square on which a game can begin."""
    start = whole(value, name, 0, BoardError)
    if goal == size <= start:
        raise BoardError(
            f"{name} is {show(start)}, on or past the last square; give one from 0 to {size - 1}"
        )
    if start == goal or start > size:
        raise BoardError(
            f"{name} is {show(start)}; give a square from 0 to {size} other than the goal, {goal}"
        )
    return start


def line_up(players: int, starts: Iterable[int] | None, rules: GameRules) -> tuple[int, ...]:
    """The square on which each player begins, in order of play."""
    count = whole(players, "players", 1, BoardError)
    limits.PLAYERS.check(count, "this game", "seat fewer")
    if starts is None:
        return (rules.start,) * count
    squares = in_order_of_play(starts)
    if not squares or (len(squares) != count and if_stated(players) is not None):
        raise BoardError(
            f"players={count} but starts={show(squares)} has {len(squares)}; "
            "give one square for each player"
        )
    checked = tuple(
        as_start(each, rules.size, rules.goal, "a square in starts") for each in squares
    )
    _warn_if_skipped(sorted(set(checked) - {rules.start}), rules)
    return checked


def in_order_of_play(starts: Any) -> list[Any]:
    """A user's ``starts`` as a list. A mapping or a Series is read by its players' numbers."""
    if is_keyed(starts):
        by_player = keyed(starts, "starts", "{player: square}", BoardError)
        players = range(1, len(by_player) + 1)
        if by_player.keys() != set(players):
            raise BoardError(
                f"starts is labelled {show(list(by_player))}; number the players from 1, as in "
                "{1: 5, 2: 25}, or list their squares in order of play, as in [5, 25]"
            )
        starts = [by_player[player] for player in players]
    squares = listed(starts, limits.PLAYERS.most + 1, name="starts", error=BoardError)
    limits.PLAYERS.check(len(squares), "the beginning of starts", "seat fewer")
    return squares


def _warn_if_skipped(squares: list[int], rules: GameRules) -> None:
    """Warn if a piece starts on a jump, a chance or a choice, which does not act at the outset."""
    skipped = [
        square
        for square in squares
        if square in rules.jumps or isinstance(rules.squares.get(square), Chance | Choice)
    ]
    if skipped:
        first = skipped[0]
        held = f"jump to {rules.jumps[first]}" if first in rules.jumps else rules.squares[first]
        others = f", and likewise on {show(skipped[1:])}" if skipped[1:] else ""
        warn(
            f"a piece that starts on square {first} skips the {held} there{others}; "
            "if it has just landed there, give the square on which it comes to rest",
            SkippedSquareWarning,
        )


def seat_of(to_move: Any, players: int) -> int:
    """The seat, from 0, of the player whom a user numbers from 1."""
    if not is_whole(to_move) or not 1 <= to_move <= players:
        raise BoardError(f"to_move is {show(to_move)}; give a player from 1 to {players}")
    return int(to_move) - 1


def players_from(to_move: Any, players: int) -> list[int]:
    """The players' numbers in the order of a round that begins with `to_move`."""
    first = seat_of(to_move, players) + 1
    return [*range(first, players + 1), *range(1, first)]


def as_until(until: Any, players: int) -> int:
    """How many of the players must finish for the game to end."""
    named = {"first": 1, "last": players}
    if word(until) in named:
        return named[word(until)]
    if not is_whole(until) or not 1 <= until <= players:
        raise BoardError(
            f"until is {show(until)}, in a game of {counted(players, 'player')}; use 'first', "
            f"'last', or how many must finish, from 1 to {players}"
        )
    return int(until)
