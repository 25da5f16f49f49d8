"""Playing a step function's games by calling it for each roll.

The die is rolled as the kernels roll it, a go that has no roll included. So a function that never
draws has the same games either way. Draws come from Python's own generator, whose `random` gives
the same numbers in every version, seeded with the run's key and the game's number.
"""

import hashlib
import random
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from typing import Any

import numpy as np

from .. import limits
from .._util.arguments import show
from .._util.threads import stop_if_halted
from ..errors import BoardError
from ..simulation.dice import Dice, outcomes, seeded_outcomes
from ..simulation.run import Simulator
from ..simulation.timed_game import Results
from .piece import Weights
from .position_search import count_jumps
from .step_code import StepCode
from .step_rule import (
    KEEPS_STATE,
    MISS,
    SQUARE,
    Call,
    Position,
    Rolled,
    StepRule,
    UnsteadyError,
    passed_on,
    without_a_roll,
)

Keep = Callable[[Position, int | None, Rolled], None]
"""Is told of each go or roll: the position before it, the face if there was one, and the move."""

_GAMES_AT_ONCE = 256  # Their first rolls are drawn together, since each call to numpy is slow.
_MOST_FIRST_ROLLS = 4_096
_CALLS_REPEATED = 100_000  # Of a function that is seen to have a side effect.


@dataclass(frozen=True, eq=False)
class DieStrategy:
    """The faces of each die by outcome, and which die a piece takes."""

    faces: list[list[int]]
    by_square: Sequence[int] | None = None
    by_state: Mapping[Position | None, int] | None = None
    """By the position of the piece as if it were alone. With one die, both are None."""

    def die(self, position: Position) -> int:
        """The index of the die that the next piece rolls."""
        square, memory, _, shared, _ = position
        if self.by_state is None:
            return self.by_square[square] if self.by_square else 0
        alone = square, memory, 0, shared, ()
        if alone not in self.by_state:
            raise BoardError(
                f"strategy='fastest' plans for a player alone, who is never on square {square} "
                f"with memory {show(memory)} and shared {show(shared)}; give a strategy function"
            )
        return self.by_state[alone]

    def rolls_in(self, position: Position) -> list[int]:
        """The face that each outcome shows in this position."""
        return self.faces[self.die(position)]


@dataclass(frozen=True, eq=False)
class CalledGame:
    """A game that stops when `until` pieces have finished, or after `max_turns` rounds."""

    code: StepCode
    strategy: DieStrategy
    weights: Weights
    """Those of the outcomes of a roll."""
    starts: tuple[int, ...]
    until: int
    max_turns: int

    @property
    def players(self) -> int:
        """How many play."""
        return len(self.starts)

    def play(
        self, rule: StepRule, dice: Dice, numbers: Sequence[int], keep: Keep | None = None
    ) -> Iterator[tuple[int, int, int, int, bool, int]]:
        """Play the games with these numbers, and give each one's row of `Results`."""
        opening, jumps = self.code.position(self.starts), dict(rule.rules.jumps)
        key = int.from_bytes(hashlib.sha256(dice.key.astype(">u4").tobytes()).digest()[:16])
        # Few games take more rolls than there are squares. The first to finish takes half that.
        rolls = min(rule.rules.size * (self.players + self.until) // 2, _MOST_FIRST_ROLLS)
        blocks = np.arange(1 + rolls // (2 * dice.rolls_per_word))
        for first in range(0, len(numbers), _GAMES_AT_ONCE):
            stop_if_halted()
            some = np.array(numbers[first : first + _GAMES_AT_ONCE])
            drawn = outcomes(dice, some.repeat(len(blocks)), np.tile(blocks, len(some))).T
            for number, early in zip(
                some.tolist(), drawn.reshape(len(some), -1).tolist(), strict=True
            ):
                rule.draw_by(_SeededDraws(key << 64 | number).pick)
                later = seeded_outcomes(dice, number, len(blocks))
                yield self._one_game(rule, opening, chain(early, later), jumps, keep)

    def _one_game(
        self,
        rule: StepRule,
        position: Position,
        upcoming: Iterator[int],
        jumps: dict[int, int],
        keep: Keep | None,
    ) -> tuple[int, int, int, int, bool, int]:
        goal, players, play, strategy = rule.rules.goal, self.players, rule.play, self.strategy
        only_die = strategy.faces[0] if len(strategy.faces) == 1 else None
        goes = rolls = extra_rolls = home = winner = 0
        taken, last_go = list[int](), self.max_turns * players
        for outcome in upcoming:
            if position[MISS] or position[SQUARE] == goal:
                roll, move = None, without_a_roll(position)
            else:
                roll = (only_die or strategy.rolls_in(position))[outcome]
                move = play(position, roll)
                rolls += 1
            if keep:
                keep(position, roll, move)
            position, ends_turn, _, jumps_taken = move
            taken += jumps_taken
            if not ends_turn:
                if (extra_rolls := extra_rolls + 1) > limits.ROLLS_IN_A_TURN:
                    raise rule.endless_turn(position[SQUARE])
                continue
            if position[SQUARE] == goal and roll is not None:
                home, winner = home + 1, winner or goes % players + 1
            goes, extra_rolls = goes + 1, 0
            if home == self.until or goes == last_go:
                break
            if players > 1:
                position = passed_on(position)
        turns = (goes - 1) // players + 1
        return turns, rolls, *count_jumps(taken, jumps), home == self.until, winner


class _SeededDraws:
    """The draws of one game."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    @cached_property
    def _random(self) -> Callable[[], float]:
        """Seeding takes as long as several rolls, so it waits for the first draw."""
        return random.Random(self._seed).random

    def pick(self, weights: Weights) -> int:
        """The index of the option that comes up."""
        return bisect(_cumulative_chances(weights), self._random())


@lru_cache(maxsize=4096)
def _cumulative_chances(weights: Weights) -> list[float]:
    total = sum(weights)
    return [running / total for running in accumulate(weights)]


@dataclass(frozen=True, eq=False)
class CallingSimulator:
    """A `Simulator` that calls the function."""

    game: CalledGame
    dice: Dice

    def fill(self, first: int, out: Results) -> None:
        """See `Simulator`."""
        numbers = range(first, first + len(out.turns))
        with self.game.code.watched() as rule:
            side_effects = rule.side_effects()
            rows = list(self.game.play(rule, self.dice, numbers))
            if rule.side_effects() != side_effects:
                self._check_steady(rule, numbers, rows)
        for column, values in zip(out, zip(*rows, strict=True), strict=True):
            column[:] = values[: len(column)]  # For one player, `winner` is empty.

    def _check_steady(self, rule: StepRule, numbers: range, rows: list[Any]) -> None:
        """Play the games again, then their rolls backwards. Refuse the function if any differs."""
        calls: list[Call] = []

        def keep(position: Position, roll: int | None, move: Rolled) -> None:
            if roll is not None and len(calls) < _CALLS_REPEATED:
                calls.append(Call(position, roll, tuple(draw.pick for draw in rule.draws), move))

        again = list(self.game.play(rule, self.dice, numbers, keep))
        rule.repeat(calls[::-1])
        if again != rows:
            raise UnsteadyError(
                f"step function {self.game.code.name} plays another game from the same dice; "
                f"{KEEPS_STATE}"
            )


@dataclass(frozen=True, eq=False)
class PositionSimulator:
    """A `Simulator` for a race to the first finish, whose positions are the states of one table.

    `goes` plays that table as if one piece moved, so each of its turns is one player's go.
    """

    goes: Simulator
    players: int

    def fill(self, first: int, out: Results) -> None:
        """See `Simulator`."""
        no_winners = np.empty(0, dtype=np.int32)  # A game of one piece has none.
        self.goes.fill(first, out._replace(winner=no_winners))
        whole_rounds, last_seat = np.divmod(out.turns - 1, self.players)
        out.turns[:] = whole_rounds + 1
        out.winner[:] = np.where(out.finished, last_seat + 1, 0)
