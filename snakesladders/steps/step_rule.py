"""Calling a step function: one roll, every result of one roll, and what the function may not do."""

import difflib
import math
import pickle
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from .. import limits
from .._util.arguments import is_whole, show
from ..errors import BoardError, EndlessError
from ..rules.game_rules import GameRules
from ..rules.user_functions import name_of
from .function_copy import digest_of
from .piece import Draw, OtherPiece, Piece, Slip, Waiting, Weights

Position = tuple[int, Any, int, Any, tuple[Waiting, ...]]
"""The square, memory and missed turns of the piece that moves next; what all the players share;
and the other pieces, in the order in which they follow. A piece on the goal keeps its place."""
SQUARE: Final = 0
MEMORY: Final = 1
MISS: Final = 2
SHARED: Final = 3
OTHERS: Final = 4

Rolled = tuple[Position, bool, int | None, tuple[int, ...]]
"""The position after a roll, with the same piece first; whether its turn ends; where its first walk
landed, if it walked; and the starts of the jumps that were taken.

These are plain tuples because a named one takes as long to make as a step function takes to run."""

_FEWEST_ACTIONS = 10_000  # A roll may walk and jump so often, and once more for each square.
END_THE_TURN = "leave piece.again False after some roll from there"
KEEPS_STATE = (
    "it must not call random, or keep anything in a variable from one roll to the next. For a "
    "chance use piece.draw([...]), and to remember use piece.memory or piece.shared"
)


class UnsteadyError(BoardError):
    """A step function does not always do the same thing in the same position."""


class FailedAloneError(BoardError):
    """A step function raised an error, on a roll in which it found no other pieces."""


class Call(NamedTuple):
    """What the function did on one roll, when its draws came up as in `picks`."""

    position: Position
    roll: int
    picks: tuple[int, ...]
    move: Rolled


class StepRule:
    """A step function on a board. It reuses one `Piece`, so each thread needs a rule of its own."""

    def __init__(self, function: Callable[[Piece], Any], rules: GameRules) -> None:
        self.rules, self.function, self._piece = rules, function, Piece(rules)
        self._size, self._goal = rules.size, rules.goal
        self._most_actions = _FEWEST_ACTIONS + rules.size
        self.reads_others = False
        """Whether any call so far has looked at the other pieces."""

    @property
    def draws(self) -> tuple[Draw, ...]:
        """Those of the last call."""
        return self._piece._draws

    def draw_by(self, pick: Callable[[Weights], int]) -> None:
        """Let `pick` decide every draw from now on."""
        self._piece._pick = pick

    def play(self, position: Position, roll: int) -> Rolled:
        """Call the function once, for a piece that owes no turn and has not finished."""
        piece = self._piece
        piece.square, memory, piece.miss, shared, others = position
        piece.memory, piece.shared, piece._waiting = memory, shared, others
        piece._roll, piece._actions_left, piece.again = roll, self._most_actions, False
        piece._landed = piece._others = None
        piece._jumps_taken = piece._draws = ()
        try:
            if (returned := self.function(piece)) is not None:
                _check_returned(returned, bool(piece._jumps_taken))
            square = piece.square
            if type(square) is not int or not 0 <= square <= self._size or piece.miss != 0:
                self._check(piece)
                square = piece.square
            if piece.memory is not memory:
                check_memory(piece.memory, "memory")
            if piece.shared is not shared:
                check_memory(piece.shared, "shared")
            if piece._others is not None:
                others = self._others_after(piece._others, others)
            if piece.again and callable(piece.again):
                raise Slip("sets again to a function", "call it, as in piece.again = piece.jump()")
            ends_turn = not piece.again or piece.miss > 0 or square == self._goal
        except Exception as error:
            self.reads_others |= piece._others is not None
            raise self._slip(error, position, roll) from error
        after = square, piece.memory, piece.miss, piece.shared, others
        return after, ends_turn, piece._landed, piece._jumps_taken

    def play_with(self, position: Position, roll: int, picks: Sequence[int]) -> Rolled:
        """`play`, with draws that come up as in `picks`, and after those as their first option."""
        upcoming = iter(picks)
        self.draw_by(lambda weights: min(next(upcoming, 0), len(weights) - 1))
        return self.play(position, roll)

    def every_result(
        self, position: Position, roll: int
    ) -> Iterator[tuple[Rolled, tuple[Draw, ...]]]:
        """Call the function again for each way in which its draws can come up."""
        picks, work = list[int](), 0
        while True:
            yield self.play_with(position, roll, picks), (draws := self.draws)
            work += len(draws)
            limits.DRAWS_OF_A_ROLL.check(
                work, f"a roll from square {position[SQUARE]}", "draw less"
            )
            picks = [draw.pick for draw in draws]
            while picks and picks[-1] + 1 == len(draws[len(picks) - 1].weights):
                picks.pop()
            if not picks:
                return
            picks[-1] += 1

    def repeat(self, calls: Sequence[Call]) -> None:
        """Make these calls again, and refuse the function if it does something else."""
        for position, roll, picks, move in calls:
            if self.play_with(position, roll, picks) != move or len(self.draws) != len(picks):
                raise self.unsteady(position, roll)

    def side_effects(self) -> tuple[Any, ...]:
        """A value that changes if the function changes a variable, or uses a random generator."""
        generators = random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002
        return digest_of(self.function), generators

    def unsteady(self, position: Position, roll: int) -> UnsteadyError:
        """The error for a roll that has had two different results."""
        return UnsteadyError(self._message("does different things", position, roll, KEEPS_STATE))

    def _message(self, fault: str, position: Position, roll: int, cure: str) -> str:
        square, memory, _, shared, others = position
        known = {
            "memory": memory,
            "shared": shared,
            "others on": [each[SQUARE] for each in others] or None,
        }
        details = ", ".join(
            f"{name} {show(each)}" for name, each in known.items() if each is not None
        )
        return (
            f"step function {name_of(self.function)} {fault} on a roll of {roll} from square "
            f"{square}{f' (with {details})' if details else ''}; {cure}"
        )

    def endless_turn(self, square: int) -> EndlessError:
        """The error for a turn that is still going on, on this square, after very many rolls."""
        return EndlessError(
            f"step function {name_of(self.function)} has kept one turn going for "
            f"{limits.ROLLS_IN_A_TURN:,} rolls, now on square {square}; {END_THE_TURN}"
        )

    def _slip(self, error: Exception, position: Position, roll: int) -> BoardError:
        """The error for whatever was raised on this roll."""
        kind, fault, cure = BoardError, f"raised {error!r}", "the traceback shows the line to mend"
        if isinstance(error, Slip):
            fault, cure = error.fault, error.cure
        elif isinstance(error, AttributeError) and "Piece'" in str(error):
            cure = _attribute_cure(str(error))
        elif error.__traceback__ and not error.__traceback__.tb_next:  # It was never entered.
            cure = "a step function takes only the piece, as in `def step(piece)`"
        elif self._piece._others == ():
            kind = FailedAloneError
            cure += ". Note that piece.others is empty if no other piece is in play"
        elif "NoneType" in str(error) and None in (position[MEMORY], position[SHARED]):
            cure += ". Note that memory and shared begin as None, unless you give Board(memory=...)"
        return kind(self._message(fault, position, roll, cure))

    def _check(self, piece: OtherPiece) -> None:
        """Refuse a square or a number of turns that cannot be, and make the rest plain ints."""
        if not is_whole(piece.square) or not 0 <= piece.square <= self._size:
            raise Slip(
                f"leaves a piece on {show(piece.square)}",
                f"give a whole square from 0 to {self._size}. piece.walk(steps) keeps to the board",
            )
        miss = int(piece.miss) if isinstance(piece.miss, bool | np.bool_) else piece.miss
        if not is_whole(miss) or not 0 <= miss <= limits.MISSED_TURNS.most:
            raise Slip(
                f"sets miss to {show(miss)}",
                f"give a whole number of turns from 0 to {limits.MISSED_TURNS.most:,}",
            )
        piece.square, piece.miss = int(piece.square), int(miss)

    def _others_after(
        self, in_play: tuple[OtherPiece, ...], before: tuple[Waiting, ...]
    ) -> tuple[Waiting, ...]:
        """The other pieces, after a call that has looked at those still in play."""
        self.reads_others, after, pieces = True, [], iter(in_play)
        for waiting in before:
            if waiting[SQUARE] != self._goal:
                other = next(pieces)
                if (other.square, other.memory, other.miss) != waiting:
                    self._check(other)
                    check_memory(other.memory, "memory")
                    waiting = other.square, other.memory, other.miss
                if waiting[SQUARE] == self._goal:
                    raise Slip(
                        f"leaves another piece on the goal, {self._goal},",
                        "a piece can win only on its own roll, so stop it a square short",
                    )
            after.append(waiting)
        return tuple(after)


def is_rolling(position: Position, goal: int) -> bool:
    """Whether the next piece rolls: it has not finished, and has no turn to miss."""
    return not position[MISS] and position[SQUARE] != goal


def without_a_roll(position: Position) -> Rolled:
    """The go of a piece that misses a turn, or has finished."""
    square, memory, miss, shared, others = position
    return (square, memory, max(miss - 1, 0), shared, others), True, None, ()


def passed_on(position: Position) -> Position:
    """The same position, with the next piece to move."""
    square, memory, miss, shared, others = position
    if not others:
        return position
    next_square, next_memory, next_miss = others[0]
    waiting = others[1:] + ((square, memory, miss),)  # noqa: RUF005 - It is quicker than unpacking.
    return next_square, next_memory, next_miss, shared, waiting


def weights_of(ways: Sequence[Sequence[Draw]]) -> Weights:
    """The weight of each of the ways in which the draws of a roll can come up."""
    totals = [math.prod(sum(draw.weights) for draw in draws) for draws in ways]
    scale = math.lcm(*totals)
    return tuple(
        math.prod(draw.weights[draw.pick] for draw in draws) * scale // total
        for draws, total in zip(ways, totals, strict=True)
    )


def check_memory(value: Any, name: str) -> None:
    """Refuse a memory that cannot be part of a state."""
    try:
        hash(value)
    except TypeError:
        raise Slip(
            f"makes {name} {show(value)}, which cannot be hashed",
            "use a tuple for a list, a frozenset for a set, or tuple(sorted(d.items())) for a dict",
        ) from None
    if value != value:
        raise Slip(f"makes {name} NaN, which does not equal itself", "use None for no value")


def _check_returned(returned: Any, jumped: bool) -> None:
    """Allow only what `walk` and `jump` give, as a lambda or ``return piece.jump()`` returns."""
    for each in returned if isinstance(returned, tuple | list) else [returned]:
        if not (each is None or each is False or (each is True and jumped)):
            raise Slip(
                f"returns {show(returned)}",
                "it must return nothing, and move by piece.walk(steps) or piece.square = ...",
            )


def _attribute_cure(message: str) -> str:
    """The cure for an `AttributeError` about a piece. Only its message names what was assigned."""
    quoted = message.split("'")[1::2]
    if "has no attribute" not in message:
        return "that is read only. You may assign to square, memory, shared, again and miss"
    kind = OtherPiece if "OtherPiece" in quoted else Piece
    names = [name for name in dir(kind) if not name.startswith("_")]
    close = difflib.get_close_matches(quoted[-1], names, 1)
    guess = f"did you mean {close[0]}? " if close else ""
    whose = "a piece" if kind is Piece else "another player's piece"
    return f"{guess}{whose} has only {', '.join(names)}. Keep anything else in its memory"
