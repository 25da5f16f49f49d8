"""All the rules of one game, checked against each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from .. import limits
from .._util.arguments import show, whole
from ..errors import BoardError
from .choice import Choice
from .die import Die, is_pair
from .house import HouseRules
from .jumps import Jumps
from .overshoot import MoveRule, OvershootRule, bounce, clamp, goose
from .special_squares import Chance, Hold, MissTurn, Prison, Shield, Specials

USUAL_SIZE = 100


@dataclass(frozen=True, eq=False)
class GameRules:
    """What the move table is built from: all of a board's fields except its strategy."""

    size: int
    goal: int
    start: int
    jumps: Jumps
    squares: Specials
    die: Die | Choice
    overshoot: OvershootRule
    move: MoveRule | None
    house: HouseRules
    has_step: bool = False
    """Whether a step function says what a roll does. The table then comes from a search."""

    @property
    def dice(self) -> tuple[Die, ...]:
        """The die, or each that the player may choose."""
        return self.die.dice if isinstance(self.die, Choice) else (self.die,)

    @cached_property
    def faces(self) -> tuple[int, ...]:
        """The faces that any of the dice shows, in increasing order."""
        return tuple(sorted({face for die in self.dice for face in die.faces}))

    @property
    def has_choices(self) -> bool:
        """Whether a rule lets the player choose."""
        forks = len(self.squares.of_kind(Choice)[0]) > 0
        return isinstance(self.die, Choice) or self.house.optional_ladders or forks

    @property
    def has_shields(self) -> bool:
        """Whether a piece can ever hold a shield."""
        return self.house.shields > 0 or len(self.squares.where(Shield)) > 0

    @property
    def can_stand_on_ladders(self) -> bool:
        """Whether a rule can leave a piece at a ladder's foot, where staying put does not climb."""
        return self.house.optional_ladders or self.house.bump > 0

    @property
    def can_stand_on_snakes(self) -> bool:
        """Whether a rule can leave a piece on a snake's head, where staying put does not slide."""
        return self.has_shields or self.house.bump > 0

    def check(self) -> None:
        """Refuse rules that make no sense together."""
        self._check_squares()
        self._check_ends()
        self._check_faces()
        if self.move is goose and self.overshoot not in (clamp, bounce):
            raise BoardError(
                "the Goose's move turns back at the last square, so overshoot would never be used; "
                "leave it out, or write a move function with your own finish"
            )
        penalty = self.house.streak_penalty
        if isinstance(penalty, int) and (penalty > self.size or penalty == self.goal):
            raise BoardError(
                f"streak_penalty is square {show(penalty)}; give one from 0 to {self.size} "
                f"other than the goal, {self.goal}"
            )

    def refuse_step(self, call: str, way_round: str) -> None:
        """Refuse a step function, on behalf of a call that follows only the built-in rules."""
        if self.has_step:
            raise BoardError(f"{call} cannot follow a step function; {way_round}")

    def _check_squares(self) -> None:
        squares = self.squares
        if not squares:
            return
        ordered = list(squares)
        for square in ordered[0], ordered[-1]:
            if not 0 <= square <= self.size:
                raise BoardError(
                    f"{squares[square]} is on square {show(square)}, off the board; "
                    f"use a square from 0 to {self.size}, or a larger size"
                )
        if self.goal in squares:
            raise BoardError(
                f"{squares[self.goal]} is on square {self.goal}, the goal, which holds nothing; "
                "move it, or set another goal"
            )
        shared = self.jumps.starts[np.isin(self.jumps.starts, ordered)]
        if len(shared):
            square = int(shared[0])
            raise BoardError(
                f"square {square} holds both a jump to {self.jumps[square]} and "
                f"{squares[square]}; keep one"
            )

    def _check_ends(self) -> None:
        furthest = [chance.ends[-1] for chance in self.squares.of_kind(Chance)[1]]
        for square, choice in zip(*self.squares.of_kind(Choice), strict=True):
            if choice.dice:
                raise BoardError(
                    f"square {square} holds a Choice of dice; give that as the board's die, "
                    "or give squares, as in Choice([11, 15])"
                )
            furthest.append(max(choice.options))
        if max(furthest, default=0) > self.size:
            square = self.squares.where(Chance, Choice)[furthest.index(max(furthest))]
            raise BoardError(
                f"{self.squares[square]} on square {square} leads off the board; "
                f"use squares from 0 to {self.size}, or a larger size"
            )

    def _check_faces(self) -> None:
        again = self.house.roll_again_on
        self._check_shown(self.house.enter_on, "enter_on")
        squares, holds = self.squares.of_kind(Hold)
        freeing = [hold.until for hold in holds]
        for faces, square in dict(zip(freeing, squares.tolist(), strict=True)).items():
            self._check_shown(faces, f"the Hold on square {square}")
        if isinstance(again, str):
            if not any(map(is_pair, self.dice)):
                raise BoardError(
                    f"roll_again_on='doubles' needs two dice, and the die is {self.die}; "
                    "use die=sl.Die.fair(6, count=2), or name faces"
                )
            return
        self._check_shown(again, "roll_again_on")
        ends_otherwise = self.house.streak_limit or len(self.squares.where(MissTurn, Prison))
        if again == self.faces and not ends_otherwise:
            raise BoardError(
                f"roll_again_on={show(again)} names every face, so a turn can never "
                "end; leave a face out, or set a streak_limit"
            )

    def _check_shown(self, faces: Iterable[int], owner: str) -> None:
        if lacking := set(faces).difference(self.faces):
            raise BoardError(
                f"{owner} names face {min(lacking)}, which {self.die} never shows; "
                f"choose among {show(self.faces)}"
            )


def as_size(value: Any) -> int:
    """A number of squares that a board can have."""
    size = whole(value, "size", 1, BoardError)
    limits.SQUARES.check(size, "this board", "use a smaller size")
    return size


def doubt_about_usual_size(jumps: Mapping[int, int], squares: Specials, goal: Any) -> str | None:
    """Why a board that states no size may not have 100 squares. None if it reaches the top row."""
    highest = max(chain(jumps, jumps.values(), squares, *squares.forks().values()), default=0)
    if goal not in (None, USUAL_SIZE):
        return f"the goal, {show(goal)}, need not be the last square"
    if USUAL_SIZE in jumps:
        return f"a jump starts on {USUAL_SIZE}, so that is not the last square"
    if USUAL_SIZE - 10 < max(highest, goal or 0) <= USUAL_SIZE:
        return None
    return f"its highest square is {show(highest)}" if highest else "it names no square"


def as_goal(value: Any, size: int) -> int:
    """The square that wins, which is the last if `value` is None."""
    goal = size if value is None else whole(value, "goal", 1, BoardError)
    if goal > size:
        raise BoardError(
            f"goal is {show(goal)}, off the board; give one from 1 to {size}, or a larger size"
        )
    return goal
