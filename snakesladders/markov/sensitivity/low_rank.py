"""What changing the jump on one square does to the mean, without solving the new game.

The change redirects only the moves through a few *sites* (see `sites`). Let ``m`` be the mean
turns, and let a site's *gain* be the change in the turn that it ends plus the ``m`` that it leads
to. The effect is ``u . gain``, where ``u`` holds the expected uses of the sites in the new game.

With ``G[x]`` the expected uses from state ``x`` in the present game, the Woodbury identity gives
``u (I + G[before] - G[after]) = G[start]``. One factorisation serves every square.

That subtracts, so it fails in a very long game, and where there is a trap. The same update is then
made from the game that *stops* at the sites of one start. There ``G[before]`` is 0, and
``1 - G[after]`` is the chance of going anywhere else, which can be added up instead.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ... import limits
from ..._util import graph
from ..._util.array_types import Floats, Ints, Mask, Numbers
from ..._util.products import matmul
from ..._util.progress import progress_bar
from ...linalg.elimination import EPSILON, LEAST_PIVOT, Solution
from ..chain import Chain
from .precise_means import Effects, PreciseMeans
from .sites import Sites

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_CANCELLATION = 1e3  # The factor by which an update may magnify the solver's error.
_WIDE_BOUND = 1e-9  # Where the solver's error bound is larger, the residual may give a tighter one.
_CELLS_AT_ONCE = 2_000_000  # The numbers in a block's largest array, which bounds the memory.
_ARRAYS_BY_END = 4  # So many more arrays are held for each end than for each state.
_ROUNDINGS_PER_SITE = 8  # Generously, the roundings that each site adds to a small solve.
_WORK_PER_MOVE = 10  # Multiplications to solve for one site, if the factors are sparse.
_FACTORISING_SHARE = 0.1  # Of the limit on work. Eliminating is slower than substituting.


def woodbury(kept: Numbers, after: Numbers, right: Numbers) -> Numbers:
    """``(kept - after)^-1 right`` for a stack of changes to a game; NaN where that is singular.

    A change redirects some moves, which pass through ``k`` sites. ``after[i, j]`` is the expected
    uses of site ``j``, in the present game, from where site ``i`` is to lead. `kept` is the same
    from where it leads now, plus the identity. The inverse turns the present uses of the sites into
    the new ones. With ``k = 1`` this is the Sherman-Morrison formula.
    """
    matrices = kept - after
    if after.shape[-1] == 1:
        return np.asarray(right / matrices)
    right = np.broadcast_to(right, (*matrices.shape[:-1], right.shape[-1]))
    try:
        return np.linalg.solve(matrices, right)
    except np.linalg.LinAlgError:  # One singular matrix stops the whole stack.
        matrices[np.linalg.slogdet(matrices).sign == 0] = np.nan
        return np.linalg.solve(matrices, right)


class _Uses(NamedTuple):
    """For each of some changes, the expected uses of its sites in the new game, and their error."""

    values: Floats
    error: Floats

    @classmethod
    def updated(
        cls, first: Floats, kept: Floats, after: Floats, bound: float, most_error: float = np.inf
    ) -> "_Uses":
        """By `woodbury`, from the uses at `first`. They are NaN where many digits cancel.

        Each given number is right to a relative `bound`, and to an absolute `most_error`.
        """
        rank = first.shape[-1]

        def error_of(uses: Floats) -> Floats:
            rounding = _ROUNDINGS_PER_SITE * rank * EPSILON * uses
            return np.asarray(np.fmin(bound * uses, most_error) + rounding)

        inverse = woodbury(kept, after, np.eye(rank))
        # About the factor by which ``kept - after`` magnifies the errors in its terms. It is the
        # total of all the entries of a matrix product, divided by the rank.
        cancellation = np.einsum("...ij,...jk->...", kept + after, abs(inverse)) / rank
        inverse[np.isnan(cancellation) | (cancellation >= _MOST_CANCELLATION)] = np.nan
        uses = _times(first, inverse)
        mismatch = error_of(first) + _times(abs(uses), error_of(kept) + error_of(after))
        return cls(uses, _times(mismatch, abs(inverse)))

    def total(self, each: Floats, error_of_each: Floats) -> tuple[Floats, Floats]:
        """The total of an amount for each use of a site, and its error."""
        error = _dot(abs(self.values), error_of_each) + _dot(self.error, abs(each))
        return _dot(self.values, each), error


@dataclass(frozen=True, eq=False)
class LowRank:
    """A game from `start`, and the sites in its chain that are to be changed."""

    chain: Chain
    start: int
    sites: Sites

    def effects(self, wanted: Mask) -> Effects:
        """The effect of each `wanted` change, by start and end. A few may be left unknown."""
        found = Effects.unknown(wanted.shape)
        with np.errstate(all="ignore"):
            if self.chain.sure[self.start]:
                self._update_all(found)
            doubtful = wanted & ~found.settled
            rows = np.flatnonzero(doubtful.any(axis=1))
            if len(rows) * self.chain.targets.size > limits.SOLVED_MOVES.most:
                return found
            with progress_bar(len(rows), "squares", None) as advance:
                for row in rows.tolist():
                    sites, to_redo = self.sites.of_rows(slice(row, row + 1)), doubtful[row]
                    found.put((row, to_redo), self._from_stopped_game(sites, to_redo))
                    advance(1)
        return found

    def _update_all(self, found: Effects) -> None:
        """Fill in `found` from one factorisation, a block of starts at a time."""
        chain = self.chain
        start_count, end_count, rank = self.sites.new_state.shape
        cells_per_start = rank * max(len(chain), _ARRAYS_BY_END * end_count * rank)
        step = 1 + _CELLS_AT_ONCE // cells_per_start
        blocks = [slice(first, first + step) for first in range(0, start_count, step)]
        parts = [self.sites.of_rows(rows) for rows in blocks]
        columns = sum(part.next_state.size for part in parts)
        work = sum(
            least_work(part.next_state.size, chain.targets.size + end_count * part.rank**2)
            for part in parts
        )
        limits.UPDATE_WORK.check(work, "updating for each jump", "try fewer")
        with progress_bar(start_count, "squares", None) as advance:
            for rows, part in zip(blocks, parts, strict=True):
                found.put(rows, self._from_this_game(part, _budget(columns)))
                advance(len(part.next_state))

    def _from_this_game(self, sites: Sites, budget: limits.Budget) -> Effects:
        """The changes to these sites."""
        rank, row = sites.rank, np.arange(len(sites.next_state))
        chances = self._chances_of(sites)
        chances[~self.chain.sure] = 0
        present = self.chain.solver.solve_columns(chances, budget)
        most_error = self._error_by_residual(chances, present)
        by_row = present.values.reshape(len(self.chain), -1, rank)
        before = by_row[sites.next_state, row[:, None]]  # By start, site left and site used.
        after = by_row[sites.new_state, row[:, None, None]]  # By start, end and the same two.
        kept, first = np.eye(rank) + before[:, None], by_row[self.start]
        uses = _Uses.updated(first[:, None], kept, after, present.error_bound, most_error)

        old, (gain, gain_error) = self._old_mean, self._gain(sites)
        effects, errors = uses.total(gain, gain_error)
        means, mean_errors = old.values + effects, errors + old.error + EPSILON * old.values
        cancellation = (_dot(abs(uses.values), abs(gain)) + old.values) / abs(means)
        means[np.isnan(cancellation) | (cancellation >= _MOST_CANCELLATION)] = np.nan
        return Effects.of(means, mean_errors, effects, errors, float(old.values))

    def _from_stopped_game(self, sites: Sites, wanted: Mask) -> Effects:
        """The changes from one start, which has these sites, to the `wanted` ends."""
        chain, rank, old = self.chain, sites.rank, self._old_mean
        state, outcome = sites.state, sites.outcome
        after, ends_turn = sites.new_state[0, wanted], sites.new_ends_turn[0, wanted]
        targets, turns = chain.targets.copy(), chain.counts["turns"].copy()
        targets[state, outcome], turns[state, outcome] = chain.finish, False
        stopped = replace(chain, targets=targets)
        endless = self._is_endless(stopped, state, outcome, after[:, np.unique(sites.place)])
        if endless.all():
            return Effects.endless(len(after), float(old.values))

        # From each state: the chance of stopping at each site, that of winning, and the turns.
        wins = chain.targets == chain.finish
        wins[state, outcome] = False
        others = [matmul(each, chain.chances) for each in (wins, turns)]
        rewards = np.column_stack([self._chances_of(sites), *others])
        totals, _, bound = stopped.solver.solve_columns(rewards, _budget(rank + 2))
        totals[~stopped.sure] = np.nan
        totals[chain.finish] = 0
        stopping, winning, turns_left = totals[:, :rank], totals[:, rank], totals[:, rank + 1]
        winning[chain.finish] = 1

        # A return to the same site is in neither term, so that nothing is taken from 1.
        to_other_sites = stopping[after] * (1 - np.eye(rank))
        leaving = winning[after] + to_other_sites.sum(axis=2)
        kept = np.where(leaving < LEAST_PIVOT, np.nan, leaving)[:, :, None] * np.eye(rank)
        uses = _Uses.updated(stopping[self.start], kept, to_other_sites, bound)
        cost: Floats = turns_left[after] + ends_turn
        later, mean_errors = uses.total(cost, bound * cost)
        means = turns_left[self.start] + later
        mean_errors += bound * turns_left[self.start]

        # The gains fail where they involve a trap of the present game. Then subtract the means.
        gain, gain_error = self._gain(sites)
        effects, errors = uses.total(gain[0, wanted], gain_error[0, wanted])
        difference, in_difference = PreciseMeans((means,), mean_errors).minus(old)
        effects = np.where(errors <= in_difference, effects, difference)
        means = np.where(endless, np.inf, np.where(np.isfinite(means), means, np.nan))
        errors = np.fmin(errors, in_difference)
        return Effects.of(means, mean_errors, effects, errors, float(old.values))

    def _is_endless(self, stopped: Chain, state: Ints, outcome: Ints, after: Ints) -> Mask:
        """For each row of `after`, whether the graph shows a trap if the sites lead there.

        `state` and `outcome` give the moves through the sites, at which the game is `stopped`.
        """
        if not stopped.sure[self.start]:
            return np.ones(len(after), dtype=bool)
        never_passing = stopped.targets.copy()
        never_passing[state, outcome] = state  # A move that stays put is on no path.
        escapes = stopped.sure & graph.reaching(never_passing, stopped.mask(stopped.finish))
        is_reached = stopped.reaching(stopped.mask(state))[self.start]
        return np.asarray(is_reached & ~escapes[after].any(axis=1))

    def _error_by_residual(self, rewards: Floats, totals: Solution) -> float:
        """A bound on the absolute error of any total, if the solver's own bound is wide."""
        chain, x = self.chain, totals.values
        if totals.error_bound < _WIDE_BOUND:
            return np.inf
        residual = self._transitions @ x
        residual += rewards
        residual -= x
        # A rounding for each outcome, and a few for the chances and the last two terms.
        rounding = (len(chain.chances) + 4) * EPSILON * x.max()
        largest = max(residual.max(), -residual.min())
        return float((largest + rounding) * chain.steps.values[chain.sure].max())

    def _chances_of(self, sites: Sites) -> Floats:
        """From each state, the chance of a move through each of these sites."""
        chances = np.zeros((len(self.chain), *sites.next_state.shape))
        np.add.at(chances, (sites.state, sites.row, sites.place), self.chain.chances[sites.outcome])
        return chances.reshape(len(self.chain), -1)

    def _gain(self, sites: Sites) -> tuple[Floats, Floats]:
        """By start, end and site, the gain and its error. That is NaN if it may lead to a trap."""
        after, before = self._means.at(sites.new_state), self._means.at(sites.next_state[:, None])
        change, error = after.minus(before)
        more_turns = sites.new_ends_turn.astype(np.int8) - sites.ends_turn[:, None]
        return change + more_turns, np.where(self.chain.sure[sites.new_state], error, np.nan)

    @cached_property
    def _transitions(self) -> "csr_array":
        return graph.sparse_rows(self.chain.targets, self.chain.chances)

    @cached_property
    def _means(self) -> PreciseMeans:
        return PreciseMeans.of(self.chain)

    @cached_property
    def _old_mean(self) -> PreciseMeans:
        is_finite = self.chain.sure[self.start]
        return self._means.at(self.start) if is_finite else PreciseMeans.single(np.inf)


def least_work(sites: int, moves: int) -> int:
    """The multiplications that the updates take, if the factors are as sparse as the table."""
    return _WORK_PER_MOVE * sites * moves


def _budget(columns: int) -> limits.Budget:
    """What an elimination may spend, if its factors are to be used on so many columns."""
    most, work = limits.LAST_RESORT_ELIMINATION, limits.UPDATE_WORK.most
    entries = min(most.entries, work / columns)
    return limits.Budget(entries, min(most.work, _FACTORISING_SHARE * work))


def _times(vectors: Floats, matrices: Floats) -> Floats:
    """Each row vector times its own matrix."""
    return np.asarray(np.einsum("...i,...ij->...j", vectors, matrices))


def _dot(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i->...", left, right))
