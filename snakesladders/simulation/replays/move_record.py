"""The record of moves, which is all that the frame and the referee know of a game.

A *seat* is a place in the order of play, from 0 for the player who begins each round. A *go* is
one player's turn, so the number of `goes` that have ended gives the round and the seat.
"""

from collections.abc import Iterable
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..._util.array_types import Ints

Value = TypeVar("Value")
Column = NDArray[Any]


class Notes(NamedTuple):
    """What only a step function can tell of a move."""

    memory: Any
    shared: Any
    """Both are as the move left them."""
    drew: Any
    """The option that came up in the move's draw; a tuple of them if it had several; or None."""


class Move(NamedTuple, Generic[Value]):
    """What a roll or a missed turn did. For many moves, each field is an array."""

    turn: Value
    """The round, from 1."""
    seat: Value
    die: Value
    """The index of the die that was rolled, where the player has a choice."""
    roll: Value
    double: Value
    from_square: Value
    landed: Value
    sent_to: Value
    """Where a chance or a choice sent the piece; otherwise `landed`."""
    to_square: Value
    ends_turn: Value
    ladders: Value
    snakes: Value
    shields: Value
    """Those that the mover held before the move."""
    event: Value
    """Flags of `Event`. With `MISSED_TURN`, the `die`, `roll` and `double` mean nothing."""
    displaced: Any
    """A tuple that holds ``(seat, square)`` for each other piece that the move sent away."""
    notes: Any = None
    """`Notes`, on a board with a step function."""


_TYPES = {"double": bool, "ends_turn": bool, "displaced": object, "notes": object}
_ROW = np.dtype([(name, _TYPES.get(name, np.int32)) for name in Move._fields])


class MoveRecord(NamedTuple):
    """The moves of some games, one game after another. A piece that has finished makes none."""

    lengths: Ints
    """The number of moves in each game."""
    moves: Move[Column]

    @classmethod
    def of(cls, games: Iterable[Iterable[Move[int]]]) -> "MoveRecord":
        """The record of games that are played a move at a time."""
        parts = [np.fromiter(game, _ROW) for game in games]
        rows = np.concatenate([np.empty(0, _ROW), *parts])
        lengths = np.array([len(part) for part in parts], dtype=np.int64)
        return cls(lengths, Move._make(rows[name].copy() for name in Move._fields))


class Option(NamedTuple):
    """A move that a roll may lead to."""

    move: Move[int]
    pieces: Any
    """The game's own account of its pieces after the move. Others only compare it, with ``==``."""
    drawn: tuple[int | str, ...]
    """The result of each chance on the way, as ``chances=`` would list it."""


class Playable(Protocol):
    """A game that can be played from given rolls."""

    @property
    def opening(self) -> Any:
        """The pieces before the first move."""

    def square(self, pieces: Any, seat: int) -> int:
        """Where this seat's piece stands."""

    def die(self, pieces: Any, seat: int) -> int | None:
        """The index of the die that this seat rolls, or None if it must miss the turn."""

    def options(self, pieces: Any, turn: int, seat: int, roll: int | None) -> list[Option]:
        """Every move that this roll can lead to. A `roll` of None is the missed turn."""
