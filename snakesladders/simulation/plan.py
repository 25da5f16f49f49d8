"""Choosing the kernel and the tables that play a range of games."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import limits
from .._util.array_types import Ints
from ..errors import LimitError
from . import kernels, strides
from .dice import Dice, Words
from .game import Game, Results
from .plain_play import play_side_by_side

_BATCH = 1 << 16


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a worker needs to play any range of games. It packs its tables on first use."""

    game: Game
    dice: Dice
    games: int
    """How many there will be in all, and so how large a table is worth building."""

    def play(self, first: int, out: Results, halt: Ints) -> None:
        """Fill `out` with the games from `first` on, or give up once ``halt[0]`` is set."""
        game, counts = self.game, out[:4]
        if not self._has_kernel:
            for _ in play_side_by_side(game, self.dice, first, out):
                if halt[0]:
                    break
            return
        if self._can_stride:
            kernels.play_alone(
                self.dice.key, self.dice.alias, *self._with_counts,
                game.max_turns, self._max_rolls, first, counts, out.finished, halt,
            )  # fmt: skip
            if out.finished.all():
                return
            wanted = np.flatnonzero(out.turns > game.max_turns)
        else:
            wanted = np.arange(len(out.turns))
        if len(wanted):
            winner = out.winner if len(game.starts) > 1 else np.empty_like(out.turns)
            captured_to = game.table.captured_to if len(game.starts) > 1 else None
            kernels.play_in_turn(
                *self.dice, *self._moves, game.table.square, game.stuck,
                -1 if captured_to is None else game.table.start, np.array(game.starts),
                game.max_turns, self._max_rolls, first, wanted, counts, winner, halt,
            )  # fmt: skip
            out.finished[wanted] = winner[wanted] > 0
        if not halt[0] and out.rolls.max() >= self._max_rolls:
            raise LimitError(
                f"a game passed the limit of {self._max_rolls:,} rolls; lower max_turns, "
                "or set a streak_limit"
            )

    def count_lengths(self, numbers: range, halt: Ints) -> Ints:
        """How many of these games took each number of turns; at 0, how many did not finish."""
        first, count = numbers.start, len(numbers)
        if self._lengths_only:
            return kernels.count_alone(
                self.dice.key, self.dice.alias, *self._lengths_only,
                strides.rolls_per_pass(self.dice), self.game.max_turns, first, count, halt,
            )  # fmt: skip
        games: Ints = np.zeros(1, dtype=np.int64)
        scratch = self.game.empty_results(min(count, _BATCH))
        for begin in range(first, first + count, _BATCH):
            out = scratch.part(0, first + count - begin)
            self.play(begin, out, halt)
            if halt[0]:
                break
            if self.game.max_turns > limits.TURNS.most:
                longest = int(out.turns.max(initial=0, where=out.finished))
                cure = "use simulate, or leave max_turns out to count such games as unfinished"
                limits.TURNS.check(longest, "the longest game", cure)
            games = kernels.count_lengths(out.turns, out.finished, games)
        return games

    @property
    def _max_rolls(self) -> int:
        """So that every count fits 32 bits, with room for the rolls between two checks."""
        return (2**31 - 2**17) // self.game.most_jumps

    @property
    def _has_kernel(self) -> bool:
        game = self.game
        plain = game.table.turn_states == game.table.size + 1 and not game.table.replies
        return plain and not game.until_last and not (game.captures and not game.rests.all())

    @property
    def _can_stride(self) -> bool:
        return len(self.game.starts) == 1 and strides.counts_fit(self.game, self.dice)

    @cached_property
    def _with_counts(self) -> strides.Strides:
        return strides.with_counts(self.game, self.dice, self.games)

    @cached_property
    def _lengths_only(self) -> strides.Strides | None:
        game = self.game
        suits = self._has_kernel and len(game.starts) == 1 and game.max_turns <= limits.TURNS.most
        if suits and strides.lengths_suffice(game, self.dice):
            return strides.lengths_only(game, self.dice, self.games)
        return None

    @cached_property
    def _moves(self) -> tuple[Ints, Words]:
        """The two tables for `play_in_turn`, each ending in the move of a game that has stopped."""
        table = self.game.table
        moves = table.moves.next_state.astype(np.uint32) << kernels.FLAG_BITS
        moves[table.moves.ends_turn] |= kernels.ENDS_TURN
        moves[table.moves.next_state == table.goal] |= kernels.WINS
        moves[strides.gets_stuck(self.game)] |= kernels.STUCK
        jumps = table.moves.snakes.astype(np.uint64) << 32 | table.moves.ladders.astype(np.uint64)
        return np.pad(moves.ravel(), (0, 1)), np.pad(jumps.ravel(), (0, 1))
