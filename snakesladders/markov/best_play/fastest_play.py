"""The play with the fewest expected turns; where none is sure to finish, the best chance.

The graph first decides from which nodes some play is sure to finish, and which options keep it so.
Policy iteration starts from such a play, and never leaves them, since a turn cannot go on for ever
and so every cycle costs something (Bertsekas and Tsitsiklis, *Mathematics of Operations Research*
16, 1991).

A choice that is wrong by a rounding of the mean may be made once per step. So on a very long game
the iteration is run again in decimals, with as many digits as that needs.
"""

import decimal
import math
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ... import limits
from ..._util import graph
from ..._util.array_types import Floats, Ints, Mask, Numbers
from ..._util.blockwise import over_rows
from ..._util.jit import STEPS_PER_MOVE, Kernel
from ..._util.products import matmul
from ...errors import AccuracyError
from ...linalg.elimination import UNIT_ROUNDOFF
from ...model.piece.decisions import DecisionTable
from ..chain import Chain, chances_of
from .policy_iteration import LARGEST_LOSS, Evaluation, PolicyIteration, chosen

_ROUNDINGS = 64  # Costs that differ by no more than this many rounding errors are a tie.
_SMALL_LOSS = 1e-9  # A policy whose `loss_bound` is larger is solved again in decimals.
_FIRST_DIGITS, _DIGITS_GROWTH = 50, 3  # Enough for most games; and few tries reach the limit.
_SWEEPS = 6  # Of value iteration. Together they cost less than a solve, and usually save several.
_CLEAR_GAIN = 1e-9  # Turns. A sweep takes options that are closer than this to be a tie.
_SMOOTHING = 0.25  # The weight of the newest node in a sweep's running mean of its changes.


@dataclass(frozen=True, eq=False)
class FastestPlay(PolicyIteration):
    """A cost is the mean turns left, or where that is infinite, minus the chance of finishing."""

    decisions: DecisionTable
    number: type = float

    @classmethod
    def of(cls, decisions: DecisionTable) -> "FastestPlay":
        """The problem in floats."""
        return cls(decisions.targets, decisions.wide.goal, decisions)

    @cached_property
    def best(self) -> Evaluation:
        """The best policy, to a relative loss of `loss_bound`."""
        found = self.solve(self._first_policy)
        if found.loss_bound <= _SMALL_LOSS:
            return found
        if len(self.targets) <= limits.RATIONAL_STATES.most:
            found = self._in_decimals(found)
        if not found.loss_bound <= LARGEST_LOSS:  # It may be NaN.
            raise AccuracyError(
                f"games here last up to {found.steps:.2g} rolls on average, so floats cannot tell "
                "which choices are best; give a strategy function, or use a board of at most "
                f"{limits.RATIONAL_STATES.most:,} states"
            )
        return found

    def exactly(self, policy: Ints) -> Evaluation:
        """The best policy in fractions, from one that is near it."""
        return replace(self, number=Fraction).solve(policy)

    def chain_under(self, policy: Ints) -> Chain:
        """The game from node to node."""
        decisions = self.decisions
        counts = {"turns": chosen(decisions.ends_turn, policy)}
        targets, weights = chosen(self.targets, policy), decisions.wide.weights
        return Chain(targets, self.finish, counts, weights, decisions.square, self.number)

    def evaluate(self, policy: Ints) -> Evaluation:
        """See `PolicyIteration`."""
        chain = self.chain_under(policy)
        mean, steps = chain.mean("turns"), chain.steps.values.max()
        costs = self.mean_turns(chain)
        if not chain.sure.all():
            # Options are compared only within a node, so these nodes can go by another measure.
            unsure = ~chain.sure
            chance = np.nan_to_num(chain.finish_probability.values)
            costs[unsure] = -matmul(chance[self.targets[unsure]], chain.chances)
        tolerance: Any = 0
        if self.number is Decimal:
            tolerance = Decimal(_ROUNDINGS).scaleb(1 - decimal.getcontext().prec)
        elif self.number is float:
            # Iteration's bound is for a whole game, and a choice is about one step of it.
            noise = mean.error_bound / steps if mean.method == "iteration" else 0
            tolerance = max(_ROUNDINGS * UNIT_ROUNDOFF, float(noise))
        overflowed = self.number is float and not math.isfinite(steps)
        return Evaluation(policy, costs, tolerance, steps, overflowed)

    def mean_turns(self, chain: Chain) -> Numbers:
        """By node and option, the turns yet to end if that option is taken once, then `chain`."""
        means, targets = chain.mean("turns").values, self.targets.reshape(-1, len(self._chances))
        later = over_rows(targets, lambda rows: matmul(means.take(targets[rows]), self._chances))
        turns = self._turns_per_step + later.reshape(len(means), -1)
        if not chain.sure.all():
            infinite = Decimal("inf") if self.number is Decimal else math.inf
            turns[~chain.sure[self.targets].all(axis=2)] = infinite
        return turns

    @cached_property
    def _turns_per_step(self) -> Numbers:
        ends_turn = self.decisions.ends_turn
        if ends_turn.all():  # The chances would add up to 1 only but for rounding.
            return np.full(ends_turn.shape[:2], self.number(1))
        return matmul(ends_turn, self._chances)

    @cached_property
    def _chances(self) -> Numbers:
        return chances_of(self.decisions.wide.weights, self.number)

    def _in_decimals(self, found: Evaluation) -> Evaluation:
        """Go on from this policy with more and more digits, until its loss is small enough."""
        digits = _FIRST_DIGITS
        while digits <= limits.BEST_PLAY_DIGITS:
            with decimal.localcontext(decimal.Context(prec=digits)):
                found = replace(self, number=Decimal).solve(found.policy)
            if found.loss_bound <= _SMALL_LOSS:
                break
            digits *= _DIGITS_GROWTH
        return found

    @cached_property
    def _first_policy(self) -> Ints:
        """`_guess`, changed where needed so that it is sure to finish wherever any play is."""
        policy = self._guess()
        if self.live_under(policy).all():
            return policy
        safe = self._safe_options()
        allowed = safe | ~safe.any(axis=1, keepdims=True)
        policy = np.where(chosen(allowed, policy), policy, allowed.argmax(axis=1))
        # Where that play still cannot finish, take the first step of a shortest path to the goal.
        targets = self._only(allowed)
        closer = graph.next_steps(targets.reshape(len(targets), -1), self.finish)
        towards = (targets == closer[:, None, None]).any(axis=2).argmax(axis=1)
        return np.where(self.live_under(policy) | (closer < 0), policy, towards)

    def _guess(self) -> Ints:
        """The policy after a few sweeps of value iteration, from the means with no jumps."""
        square, faces = self.decisions.square, self.decisions.moves.roll[0, :, 0]
        goal = square[self.finish]
        means = abs(square - goal) / max(1.0, matmul(abs(faces), self._chances).max())
        order = np.argsort(square, kind="stable")[::-1]
        order, policy = order[square[order] != goal], np.zeros(len(square), dtype=np.intp)
        # Unsigned indices spare the compiled loop a test for wraparound.
        targets, nodes = self.targets.astype(np.uint32), order.astype(np.uintp)
        sweep = _sweep_down.for_next_job(STEPS_PER_MOVE * _SWEEPS * self.targets.size)
        with np.errstate(all="ignore"):
            for _ in range(_SWEEPS):
                sweep(targets, self._chances, self._turns_per_step, nodes, means, policy)
        return policy

    def _safe_options(self) -> Mask:
        """The options after which some play is still sure to finish."""
        safe = np.ones(self.targets.shape[:2], dtype=bool)
        goal = np.arange(len(safe)) == self.finish
        while True:
            live = graph.reaching(self._only(safe).reshape(len(safe), -1), goal)
            still_safe = safe & live[self.targets].all(axis=2)
            if np.array_equal(still_safe, safe):
                return safe
            safe = still_safe

    def _only(self, allowed: Mask) -> Ints:
        """`targets`, in which each option that is not `allowed` leads back to its own node."""
        own = np.arange(len(allowed), dtype=np.int32)[:, None, None]
        return np.where(allowed[:, :, None], self.targets, own)


@Kernel
def _sweep_down(
    targets: Ints, chances: Floats, turns: Floats, order: Ints, means: Floats, policy: Ints
) -> None:
    """A Gauss-Seidel sweep of value iteration over these nodes, which updates `means` and `policy`.

    On a long board a sweep moves all the means of a region by much the same large amount. So a
    mean that it has not reached yet is read with that `drift` added, or every snake would look
    far better or worse than it is.
    """
    drift, waiting = 0.0, np.zeros(len(means))  # `waiting` is 1 on the nodes not reached yet.
    for node in order:
        waiting[node] = 1
    for node in order:
        least, best = np.inf, 0
        for option in range(targets.shape[1]):
            total, stale = turns[node, option], 0.0
            # The nearest node's mean has only just been found, so it is quicker to read it last.
            for outcome in range(len(chances) - 1, -1, -1):
                at = np.uint64(outcome)  # Unsigned, as the other indices are.
                total += chances[at] * means[targets[node, option, at]]
                stale += chances[at] * waiting[targets[node, option, at]]
            total += stale * drift
            if total < least - _CLEAR_GAIN:
                best = option
            least = min(least, total)
        drift += _SMOOTHING * (least - means[node] - drift)
        means[node], policy[node], waiting[node] = least, best, 0
