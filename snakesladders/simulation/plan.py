"""All that a worker needs to play any range of a run's games. Importing this imports numba."""

from dataclasses import dataclass, replace
from functools import cached_property

import numba
import numpy as np

from .. import limits
from .._util.array_types import Ints
from ..errors import LimitError
from . import kernels, vectors
from .dice import Dice
from .game import Game, Results
from .packing import Packed, pack
from .plain_play import play_side_by_side

_SCRATCH = 1 << 14  # Games whose rows stay in the cache until their lengths are counted.


@dataclass(frozen=True, eq=False)
class Plan:
    """A seeded run. Each process packs the table for itself, on first use."""

    game: Game
    dice: Dice
    games: int
    """How many there will be in all, and so how large a table is worth building."""

    def play(self, first: int, out: Results, halt: Ints) -> None:
        """Fill `out` with the games from `first` on, or give up once ``halt[0]`` is set."""
        if self.game.until_last and self.game.players > 1:
            # The winner is that of the same dice, played only until the first is home.
            self._until_first.play(first, out, halt)
            out = out._replace(winner=np.empty_like(out.winner))
        self._play_in_full(first, out, halt)

    def count_lengths(self, games: range, halt: Ints) -> Ints:
        """How many of these games took each number of turns; at 0, how many did not finish."""
        counts: Ints = np.zeros(1, dtype=np.int64)
        scratch = self.game.empty_results(min(len(games), _SCRATCH))
        for first in games[::_SCRATCH]:
            out = scratch.part(0, games.stop - first)
            self._play_in_full(first, out, halt)
            if halt[0]:
                break
            if self.game.max_turns > limits.TURNS.most:
                longest = int(out.turns.max(initial=0, where=out.finished))
                cure = "use simulate, or leave max_turns out to count such games as unfinished"
                limits.TURNS.check(longest, "the longest game", cure)
            counts = kernels.count_lengths(out.turns, out.finished, counts)
        return counts

    def plays_within(self, most_moves: int, first: int, out: Results, halt: Ints) -> bool:
        """Fill `out`, unless halted or a game makes about `most_moves`. Return whether it did."""
        if not numba.config.DISABLE_JIT:
            return kernels.play(self.dice, self._packed, most_moves, first, out, halt)
        steps = enumerate(play_side_by_side(self.game, self.dice, first, out))
        return not any(halt[0] or moves > most_moves for moves, _ in steps)

    def _play_in_full(self, first: int, out: Results, halt: Ints) -> None:
        if not self.plays_within(self._most_moves, first, out, halt) and not halt[0]:
            raise LimitError(
                f"a game passed the limit of {self._most_moves:,} rolls; lower max_turns, "
                "or set a streak_limit"
            )

    @property
    def _most_moves(self) -> int:
        """So that every count fits 32 bits, with room for the moves between two checks."""
        return (2**31 - 2**17) // self.game.most_jumps

    @cached_property
    def _packed(self) -> Packed:
        return pack(self.game, self.dice, self.games, vectors.SHUFFLED)

    @cached_property
    def _until_first(self) -> "Plan":
        return replace(self, game=replace(self.game, until_last=False))
