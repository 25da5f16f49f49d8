"""The mean and spread of random boards, solved in batches with no Python object for each board."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from .. import limits
from .._util import graph
from .._util.array_types import Floats, Ints, Mask
from ..board import engines_of
from ..linalg.elimination import UNIT_ROUNDOFF
from ..model.piece.move_table import Event
from .random_sequence import RandomBoards

if TYPE_CHECKING:
    from .batch_kernel import BareGame

_ACCURACY = 1e-9  # A board whose relative error may be larger goes to the ordinary solver.
_LONGEST = 1e100  # With a larger mean, a chance that underflows could matter.
_BLOCK_WORK = 2**25  # Multiplications in one call of the kernel: about ten milliseconds.


@dataclass(frozen=True, eq=False)
class BatchSolver:
    """Solves the boards of one `RandomBoards`, or of its slices, for one player."""

    COLUMNS = ("finish_probability", "mean_turns", "var_turns", "std_turns")

    game: "BareGame"
    error_bound: float
    """The relative error of a mean."""
    block: int
    """How many boards to solve at once."""

    @classmethod
    def of(cls, boards: RandomBoards) -> Self | None:
        """A solver, if every roll is a turn, a state is a square, and few squares lead back."""
        engines, size = engines_of(boards.bare), boards.bare.size
        house = engines.rules.house
        depends_on_jumps = engines.rules.has_choices or engines.rules.has_step
        if depends_on_jumps or house.chain_jumps or house.roll_again_after:
            return None
        table, moves = engines.table, engines.table.moves
        if len(table.square) > size + 1 or not moves.ends_turn.all():
            return None
        sites = boards.scatter.sites()
        jump_acts = moves.played
        if not engines.rules.can_stand_on_snakes:  # A piece that stays put then takes the jump.
            jump_acts = jump_acts | ~moves.without(Event.STAYED_PUT)
        if (moves.next_state != moves.landed).any() or not jump_acts[sites].all():
            return None

        backward = np.unique(moves.landed[moves.landed <= table.square[:, None]])
        backward = backward[backward != table.goal]
        unknowns, outcomes = boards.scatter.snakes + len(backward), len(table.weights)
        cells = (unknowns + 1) * (size + 1)
        # Each entry of the unknowns' chain is rounded at most `roundings` times. A mean is a ratio
        # of sums of products of one entry from each row, which multiplies that by twice the rows.
        # The rewards and the last sweep count as one more row.
        roundings = (size + 1) * (outcomes + 2) + unknowns * (unknowns + 3)
        bound = 2 * (unknowns + 1) * roundings * UNIT_ROUNDOFF
        if unknowns > limits.BATCH_UNKNOWNS or cells > limits.BATCH_CELLS or bound > _ACCURACY:
            return None

        from .batch_kernel import LANES, bare_game

        game = bare_game(table, engines.chain.chances, backward, boards.scatter.ladders)
        return cls(game, bound, max(LANES, _BLOCK_WORK // (cells * outcomes)))

    def solve(self, boards: RandomBoards, columns: tuple[str, ...]) -> tuple[Floats, float]:
        """A row for each board, NaN where the ordinary solver is needed; and their error bound."""
        with_spread = "var_turns" in columns or "std_turns" in columns
        mean, *more = self._totals(boards, 2 if with_spread else 1)
        found = {"finish_probability": np.ones(len(boards)), "mean_turns": mean}
        bounds = np.where(np.isnan(mean), np.inf, self.error_bound)
        if with_spread:
            # The mean square is 2 N N 1 - N 1, and two solves make twice the error.
            added, taken = 2 * more[0], mean + mean**2
            variance = np.where(added > taken, added - taken, np.nan)
            bounds *= 2 * (added + taken) / variance
            found |= {"var_turns": variance, "std_turns": np.sqrt(variance)}
        values, accurate = np.column_stack([found[name] for name in columns]), bounds <= _ACCURACY
        values[~accurate] = np.nan
        return values, float(bounds[accurate].max(initial=0))

    def _totals(self, boards: RandomBoards, powers: int) -> Floats:
        """The kernel's `totals` at the start, for each board's first draw that always ends."""
        from .batch_kernel import totals

        places = np.arange(len(boards), dtype=np.int64)
        numbers = boards.numbers.start + boards.numbers.step * places
        found, pending = np.full((powers, len(boards)), np.nan), np.arange(len(boards))
        for draw in range(boards.scatter.draws):
            jumps = boards.jumps(numbers[pending], draw)
            sum_of_means, values = totals(self.game, jumps, powers)
            solved = sum_of_means < _LONGEST
            found[:, pending] = np.where(solved, values, np.nan)
            pending = pending[~solved][self._trapping(jumps[~solved])]
            if not len(pending):
                break
        return found

    def _trapping(self, jumps: Ints) -> Mask:
        """Whether each board could trap a player, from one graph that holds them all."""
        game, squares = self.game, len(self.game.landed)
        states = np.arange(len(jumps) * squares, dtype=np.int32).reshape(-1, squares)
        rests, board = states.copy(), np.arange(len(jumps))[:, None]
        rests[board, jumps[:, :, 0]] = states[board, jumps[:, :, 1]]
        targets = rests[:, game.landed].reshape(-1, game.landed.shape[1])
        live = graph.reaching(targets, states.ravel() % squares == game.goal)
        return graph.reaching(targets, ~live)[states[:, game.start]]
