"""Playing a game's tables with the quickest kernel. The games are the same with any."""

import os
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

from .._util.array_types import Ints
from .._util.jit import load_numba
from .._util.threads import halt_flag, hears_ctrl_c, run_on_threads, stop_if_halted
from ..errors import LimitError
from ._simd import with_vectors
from .dice import Dice
from .reference import play_side_by_side
from .timed_game import COUNTS, Play, Results, TimedGame

if TYPE_CHECKING:
    from .scalar import ScalarKernel

# A part of a run is over in a moment if no game has more moves than this. With several players it
# is shared among them, since each move may look at every piece.
_BRIEF_GAME = 2**15


@dataclass(frozen=True, eq=False)
class KernelSimulator:
    """The `Simulator` of a game that is given by tables. Each process compiles for itself."""

    game: TimedGame
    dice: Dice
    counts: tuple[str, ...] = COUNTS
    """The counts that are wanted, which always include turns. Any other may be left unfilled."""

    def fill(self, first: int, out: Results) -> None:
        """Fill `out` with the games from number `first` on.

        Ctrl-C cannot interrupt a kernel. So the main thread plays only if every game is brief, and
        otherwise it waits for another thread, which it can halt.
        """
        if not hears_ctrl_c():
            self._play_to_the_end(first, out)
            return
        most_moves = _BRIEF_GAME // self.game.players
        all_were_brief = self._play(most_moves, first, out, halt_flag())
        if not all_were_brief:
            run_on_threads([partial(self._play_to_the_end, first, out)])  # It plays them all again.

    def ends_within(self, number: int, moves: int) -> bool:
        """Whether one game stops within about so many moves."""
        out = Results.empty(1, self.game.players)
        (ends,) = run_on_threads([lambda: self._play(moves, number, out, halt_flag())])
        return ends

    def last_position(self, number: int) -> Ints:
        """The state of each piece when one game stops."""
        kernel = self._scalar_kernel
        (pieces,) = run_on_threads([lambda: kernel.last_position(number, halt_flag())])
        return pieces

    def _play_to_the_end(self, first: int, out: Results) -> None:
        if not self._play(self.game.most_moves, first, out, halt_flag()):
            stop_if_halted()
            raise LimitError(
                f"a game passed the limit of {self.game.most_moves:,} rolls; lower max_turns, "
                "or set a streak_limit"
            )

    @cached_property
    def _play(self) -> Play:
        """The quickest kernel for this game."""
        if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
            return partial(play_side_by_side, self.game, self.dice)
        return with_vectors(self._play_in_scalars, self.game, self.dice, self.counts)

    def _play_in_scalars(self, most_moves: int, first: int, out: Results, halt: Ints) -> bool:
        return self._scalar_kernel.play(most_moves, first, out, halt)

    @cached_property
    def _scalar_kernel(self) -> "ScalarKernel":
        """It is made only if it is needed, since it loads numba."""
        load_numba()
        from .scalar import ScalarKernel

        return ScalarKernel(self.game, self.dice)
