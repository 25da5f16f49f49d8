"""The usual slips in a simulator: each as the game that is really played, or as a miscount."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..board import Board
from ..errors import BoardError
from ..rules.die import Die, is_pair, sides_summed
from ..rules.house import DOUBLES, HouseRules
from ..rules.overshoot import clamp

Changes = Iterator[tuple[str, dict[str, Any]]]
"""Slips in words, each with the fields of the board that it changes."""

_OVERSHOOTS = {
    "clamp": "a roll past the end stops on it",
    "exact": "a roll past the end leaves the piece where it is",
    "bounce": "a roll past the end bounces back",
    "reroll": "a roll past the end is made again",
}


class Suspect(NamedTuple):
    """A game that a simulator may really play, and what it reports as a game's length."""

    change: str
    board: Board
    counts: tuple[str, ...] = ("turns",)
    """The counts that it adds up, as the length."""
    offset: int = 0
    """The constant that it adds to every length."""

    @property
    def miscounts(self) -> bool:
        """Whether the slip is in the counting, and not in the game."""
        return self.counts != ("turns",) or self.offset != 0


def suspects(board: Board, players: int) -> Iterator[Suspect]:
    """The board as it is stated, and then each slip that makes a game which can be played."""
    yield Suspect("none", board)
    yield Suspect("every length is one too high", board, offset=1)
    yield Suspect("every length is one too low", board, offset=-1)
    yield Suspect("rolls are counted as turns", board, ("rolls",))
    if board.jumps and players == 1:
        yield Suspect("a jump costs a turn", board, ("turns", "ladders", "snakes"))
    for slips in _ends(board), _dice(board), _house_rules(board), _jumps(board, players):
        for change, fields in slips:
            with suppress(BoardError):  # Such as a goal that is the start of a snake.
                if (changed := board.replace(**fields)) != board:
                    yield Suspect(change, changed)


def _ends(board: Board) -> Changes:
    """Slips about where a game begins and how it ends."""
    for name, change in _OVERSHOOTS.items():
        yield change, {"overshoot": name}
    for step in (-1, 1):
        yield f"the start is square {board.start + step}", {"start": board.start + step}
        goal = (board.goal or board.size) + step
        if board.goal:
            fields: dict[str, Any] = {"goal": goal}
        else:  # Cut or extend the board to that square. A ladder that passes it wins.
            jumps = {start: min(end, goal) for start, end in board.jumps.items() if start < goal}
            squares = {square: each for square, each in board.squares.items() if square < goal}
            fields = {"size": goal, "jumps": jumps, "squares": squares}
        yield f"the goal is square {goal}", fields


def _dice(board: Board) -> Changes:
    """Slips in rolling the board's one die, or its one sum of dice."""
    if not isinstance(die := board.die, Die):
        return
    low, high = die.faces[0], die.faces[-1]
    count, sides = (low, summed) if (summed := sides_summed(die)) else (1, die.sides)
    dice = {}
    if sides:
        the_die = "the die" if count == 1 else "each die"
        dice[f"{the_die} has a face too many: 1 to {sides + 1}"] = Die.fair(sides + 1, count=count)
        fewer = sides - 1
        if fewer:
            dice[f"{the_die} has a face too few: 1 to {fewer}"] = Die.fair(fewer, count=count)
        from_0 = Die(tuple(face - count for face in die.faces), die.weights)
        dice[f"{the_die} is numbered from 0: 0 to {fewer}"] = from_0
    if die.sides:
        dice[f"the die has a face too many: 0 to {sides}"] = Die((0, *die.faces))
        dice["two dice are rolled"] = Die.fair(die.sides, count=2)
    else:
        dice[f"every roll from {low} to {high} is equally likely"] = Die(die.faces)
    if summed:
        dice["only one die is rolled"] = Die.fair(summed)
    for change, other in dice.items():
        again = board.rules.roll_again_on
        if again != DOUBLES:
            again = tuple(face for face in other.faces if face in again)
        elif not is_pair(other):
            again = ()
        yield change, {"die": other, "rules": _rolling_again_on(board.rules, again)}


def _house_rules(board: Board) -> Changes:
    """Slips that add or forget one of two common rules: rolling again, and chained jumps."""
    rules = board.rules
    if rules.roll_again_on:
        faces = rules.roll_again_on
        rolls = "a double" if faces == DOUBLES else f"a {' or '.join(map(str, faces))}"
        yield f"{rolls} earns no other roll", {"rules": _rolling_again_on(rules, ())}
    elif isinstance(board.die, Die) and is_pair(board.die):
        yield "a double earns another roll", {"rules": _rolling_again_on(rules, DOUBLES)}
    elif isinstance(board.die, Die):
        top = board.die.faces[-1]
        yield f"a {top} earns another roll", {"rules": _rolling_again_on(rules, (top,))}
    if any(end in board.jumps for end in board.jumps.values()) or board.squares:
        change = "jumps are not chained" if rules.chain_jumps else "jumps are chained"
        yield change, {"chain_jumps": not rules.chain_jumps}


def _rolling_again_on(rules: HouseRules, faces: tuple[int, ...] | str) -> HouseRules:
    limit = rules.streak_limit if faces else None
    return rules.with_changes({"roll_again_on": faces, "streak_limit": limit})


def _jumps(board: Board, players: int) -> Changes:
    """Slips in the table of ladders and snakes, or in using it."""
    jumps = dict(board.jumps)
    yield "there are no ladders", {"ladders": {}}
    yield "there are no snakes", {"snakes": {}}
    if board.ladders and board.snakes:
        yield "there are no ladders or snakes", {"jumps": {}}
    if jumps and players > 1 and not board.move:  # The piece loses its go, while the others move.
        yield "a jump costs a turn", {"jumps": {}, "move": _JumpOnNextTurn(board.jumps)}
    for start, end in jumps.items():
        jump = f"the {'ladder' if end > start else 'snake'} from {start} to {end}"
        others = {each: jumps[each] for each in jumps if each != start}
        yield f"{jump} is missing", {"jumps": others}
        # Reversing a ladder to the goal puts a snake there, so only a roll past it can win.
        past_goal = end == board.size and not board.goal and board.overshoot is clamp
        size = board.size + 1 if past_goal else board.size
        yield f"{jump} is reversed", {"jumps": others | {end: start}, "size": size}


@dataclass(frozen=True)
class _JumpOnNextTurn:
    """A move rule: a piece on the start of a jump takes it, whatever the roll."""

    jumps: Mapping[int, int]

    def __call__(self, square: int, roll: int, size: int) -> int | None:
        return self.jumps.get(square)
