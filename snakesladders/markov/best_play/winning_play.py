"""The play with which each of two players has their best chance of winning.

A position is the mover's node and the other player's turn state. Both players follow one policy
over the positions. It is best when neither can gain by changing one choice, and so by changing any
number: their chances then solve Bellman's equations, whose least solution is the best chance.

The game may never end, so the two chances need not add up to 1, and each is solved for separately.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from ... import limits
from ..._util.array_types import Floats, Ints, Mask
from ..._util.jit import STEPS_PER_MOVE, Kernel
from ..._util.products import matmul
from ...errors import AccuracyError
from ...model.game.game import Game, Positions
from ...model.piece.decisions import DecisionTable, packed
from ...model.piece.move_table import Moves, MoveTable
from ..chain import Chain, chances_of
from ..long_call import LongCall, work_for_two
from .policy_iteration import LARGEST_LOSS, Evaluation, PolicyIteration, chosen

_WIN_TIE = 1e-12  # Chances of winning that are this close count as equal.
_MOST_SWEEPS = 1_000  # Of value iteration, which only has to give a good first policy.
_LEAST_CHANGE = 1e-14  # A sweep that changes no chance by more has changed only its rounding.


@dataclass(frozen=True, eq=False)
class WinningPlay(PolicyIteration):
    """A cost is minus the mover's chance of winning. One extra position stands for game over."""

    ends_turn: Mask
    decisions: DecisionTable
    """The mover's nodes. There may be more landings than a piece has when it is alone."""
    number: type = float

    @classmethod
    def of(cls, alone: DecisionTable) -> Self:
        """The positions, numbered by the other's turn state and then by the mover's node."""
        table = alone.wide
        game = Game(table, (table.start, table.start), until=1)
        _check_size(alone)
        decisions = _with_meetings(alone, game)
        _check_size(decisions)
        first_options = Chain.of(alone.follow(np.zeros(alone.nodes, dtype=np.intp)))
        work = work_for_two(table.turn_states * decisions.targets.size, first_options)
        LongCall().expect(work, "strategy='fastest' and best_play(players=1) are quick")
        nodes, *shape = decisions.targets.shape
        finish = table.turn_states * nodes

        # Each step from a node is one move of the table, or else it leads to a landing.
        cells = np.arange(table.moves.next_state.size).reshape(table.moves.next_state.shape)
        state, column = np.divmod(decisions.by_node(cells, 0).ravel(), game.outcomes)
        next_node = decisions.targets.ravel()
        to_a_landing = next_node >= decisions.states

        targets = np.full((finish + 1, *shape), finish, dtype=np.int32)
        ends_turn = np.zeros(targets.shape, dtype=bool)
        for other in range(table.turn_states):
            after = _advanced(game, state, np.array(other), column)
            is_over = game.is_finished(after.pieces)
            waiting = np.where(after.seat == 0, after.pieces[:, 1], after.pieces[:, 0])
            target = np.where(is_over, finish, waiting * nodes + game.rows(after)[-1])
            # On the way to a landing the choice is still to be made, so no piece moves yet.
            target = np.where(to_a_landing, other * nodes + next_node, target)
            passes_the_turn = ((after.seat == 1) | is_over) & ~to_a_landing
            rows = slice(other * nodes, (other + 1) * nodes)
            targets[rows] = target.reshape(nodes, *shape)
            ends_turn[rows] = passes_the_turn.reshape(nodes, *shape)
        return cls(targets, finish, ends_turn, decisions)

    @cached_property
    def best(self) -> Evaluation:
        """The best policy. Neither player can gain more than twice its `loss_bound`."""
        found = self.solve(self._first_policy())
        if not 2 * found.loss_bound <= LARGEST_LOSS:  # It may be NaN.
            raise AccuracyError(
                f"races here last up to {found.steps:.2g} rolls on average, so floats cannot tell "
                "which choices are best; use strategy='fastest'"
            )
        return found

    def table(self, alone: MoveTable, rational: bool = False) -> MoveTable:
        """The table of a piece `alone`, with the best `replies` to each state of the other."""
        best = replace(self, number=Fraction).best if rational else self.best
        policies = best.policy[:-1].reshape(alone.turn_states, -1)
        replies = [self.decisions.moves_under(policy) for policy in policies]
        replies[alone.goal] = alone.moves
        return replace(alone, replies=Moves._make(map(np.stack, zip(*replies, strict=True))))

    def cycle_error(self, found: Evaluation) -> AccuracyError:
        """The error for a stalemate. It names the position in which giving way gains most."""
        decisions = self.decisions
        gain = chosen(found.costs, found.policy) - found.costs.min(axis=1)
        other, node = divmod(int(gain.argmax()), decisions.nodes)
        cure = "give a strategy function that does not stall there"
        if decisions.options == 1:
            most_faces = np.argmax([len(set(rolls)) for rolls in decisions.moves.roll[0, :, 0]])
            cure += f", such as strategy=lambda square, options: options[{most_faces}]"
        return AccuracyError(
            f"there is no best play for two: with the mover on square {decisions.square[node]} and "
            f"the other on {decisions.square[other]}, they can hold each other back for ever, and "
            f"each does better if the other gives way; {cure}"
        )

    def evaluate(self, policy: Ints) -> Evaluation:
        """Solve for one player's chance, in a chain with a copy of each position for each mover."""
        won, lost = 2 * self._positions, 2 * self._positions + 1
        own, others = (chosen(targets, policy)[:-1] for targets in self._targets_by_mover)
        weights = self.decisions.wide.weights
        ends = np.full((2, len(weights)), [[won], [lost]], dtype=np.int32)
        order = np.arange(lost + 1, dtype=np.int32)
        chain = Chain(np.vstack([own, others, ends]), won, {}, weights, order, self.number)
        found, steps = chain.finish_probability, chain.steps.values.max()
        costs = -matmul(np.nan_to_num(found.values)[self._targets_by_mover[0]], chain.chances)
        if chain.rational:
            return Evaluation(policy, costs, 0, steps)
        residual = abs(chosen(costs, policy)[:-1] + found.values[: self._positions]).max()
        return Evaluation(policy, costs, max(_WIN_TIE, float(np.nan_to_num(residual))), steps)

    @property
    def _positions(self) -> int:
        """How many positions are in play. The finish is numbered after them."""
        return len(self.targets) - 1

    @cached_property
    def _targets_by_mover(self) -> tuple[Ints, Ints]:
        """`targets` in the chain of `evaluate`: when its player moves, and when the other does."""
        won, lost = 2 * self._positions, 2 * self._positions + 1
        over, other_to_move = self.targets == self.finish, self.targets + self._positions
        return (
            np.where(over, won, np.where(self.ends_turn, other_to_move, self.targets)),
            np.where(over, lost, np.where(self.ends_turn, self.targets, other_to_move)),
        )

    def _first_policy(self) -> Ints:
        """The policy of value iteration, which is cheaper than a solve and is usually the best."""
        chances = chances_of(self.decisions.wide.weights)
        values, policy = np.zeros((len(self.targets), 2)), np.zeros(len(self.targets), np.intp)
        values[self.finish, 1] = 1  # The player who has just moved has won.
        for _ in range(_MOST_SWEEPS):
            sweep = _sweep.for_next_job(STEPS_PER_MOVE * self.targets.size)
            if sweep(self.targets, self.ends_turn, chances, values, policy) < _LEAST_CHANGE:
                break
        return policy


def _check_size(decisions: DecisionTable) -> None:
    limits.JOINT_MOVES.check(
        2 * decisions.wide.turn_states * decisions.targets.size,
        "strategy='to_win' on this board",
        "use strategy='fastest', or fewer squares",
    )


def _advanced(game: Game, mover: Ints, other: Ints, column: Ints) -> Positions:
    """The positions after these moves by the first seat. The arrays are broadcast, then flat."""
    mover, other, column = (each.ravel() for each in np.broadcast_arrays(mover, other, column))
    before = Positions(np.column_stack([mover, other]), np.zeros(len(mover), dtype=np.int32))
    return game.advance(before, column).after


def _with_meetings(alone: DecisionTable, game: Game) -> DecisionTable:
    """The decisions, with landings told apart by the square that the piece left, if that matters.

    It matters if two moves to one landing would end differently on meeting the other piece.
    """
    if game.meetings is None or not len(alone.cells.landing):
        return alone
    table = game.table
    state, column = np.meshgrid(*map(np.arange, table.moves.next_state.shape), indexing="ij")
    # Put the other piece where each move ends. State n is a plain piece on square n.
    in_the_way = table.square[table.moves.next_state]
    met = _advanced(game, state, in_the_way, column)
    _, labels = np.unique(packed(*met.pieces.T, met.seat), return_inverse=True)
    result = labels.reshape(state.shape)
    if replace(alone, context=result).nodes == alone.nodes:  # No landing had to be split.
        return alone
    return replace(alone, context=packed(table.square[state], result))


@Kernel
def _sweep(targets: Ints, ends_turn: Mask, chances: Floats, values: Floats, policy: Ints) -> float:
    """Update `values`, and give the largest change. Its columns are the mover's and the other's."""
    change = 0.0
    for position in range(len(targets) - 2, -1, -1):
        best, others = -1.0, 0.0
        for option in range(targets.shape[1]):
            own = other = 0.0
            for outcome in range(len(chances)):
                after = targets[position, option, outcome]
                # When the turn passes, the two players change columns.
                mine, theirs = (1, 0) if ends_turn[position, option, outcome] else (0, 1)
                own += chances[outcome] * values[after, mine]
                other += chances[outcome] * values[after, theirs]
            if own > best * (1 + _WIN_TIE):
                best, others, policy[position] = own, other, option
        change = max(change, abs(best - values[position, 0]))
        values[position, 0], values[position, 1] = best, others
    return change
