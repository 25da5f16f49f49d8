"""Solve ``(I - Q) x = b`` by iteration, where long moves would make elimination fill in.

The near moves are solved exactly, which leaves a smaller system on the ghosts of a `Split`.
BiCGSTAB solves that, preconditioned by aggregation, usually in a few dozen steps.

Every answer is checked. Its error is ``N r`` for the residual ``r``, and ``N = (I - Q)^-1`` is
non-negative, so in each state ``|error| <= max|r| N 1``, where ``N 1`` is the mean number of steps.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from .._util.array_types import Floats, Ints, Mask
from .._util.blockwise import over_rows, sample_of
from .._util.jit import compiled
from .._util.threads import stop_if_halted
from ..errors import AccuracyError
from .elimination import EXIT, UNIT_ROUNDOFF, Solution
from .splitting import Split

_TARGET_ERROR, _LARGEST_ERROR = 1e-9, 1e-7  # Both are relative to the largest value.
_RESTARTS, _STEPS = 6, 400  # Of BiCGSTAB. A solve that needs more is left to elimination.
_MARGIN = 10  # BiCGSTAB aims so many times below what is needed, as its residual is an estimate.
_LOOSEST_RTOL = 1e-2  # A restart that gains fewer than two digits does not repay its check.
_DIVERGED = 1e14  # Beside an iterate so many times as large, the right-hand side is rounding.
_ROUNDING_FLOOR = 30 * UNIT_ROUNDOFF  # For each step: what rounding the answer alone would leave.
_HIDDEN = 10  # A total whose bound is so many times the largest total's is solved again.

_FILL = 10_000_000  # The most entries in the coarse factors, so that solving with them is cheap.
_GROUPS_PER_SPAN = 4  # So many groups span a typical far move, so that most such moves leave one.
_LEAST_WIDTH = 8  # With narrower groups, the coarse chain would be nearly as large as the whole.
_EXTRA_WIDTH = 1.2  # Groups that are too narrow widen by a little more than should be needed.
_LEAK = 1e-14  # This extra chance of exit keeps the coarse matrix regular, despite rounding.

Check = Callable[[Floats], tuple[Floats, float]]
"""Given an answer, it returns the residual and the error bound."""


class Iteration:
    """The same two solves as `Factors`, each checked by its residual."""

    def __init__(self, targets: Ints, chances: Floats, position: Ints, split: Split) -> None:
        self._targets, self._chances = targets, chances
        self._split, self._coarse = split, CoarseChain(split, position)

    def solve(self, rewards: Floats) -> Solution:
        """The expected total of a per-visit reward, from each state.

        The bound is relative to each total. A total is NaN if it is so small that the error in the
        large ones hides it.
        """
        steps = self._steps
        if (rewards == 1).all():
            return steps
        longest = steps.values.max()

        def check(x: Floats) -> tuple[Floats, float]:
            residual, largest = self._residual(x, rewards)
            return residual, largest * longest / max(x.max(), -x.min())

        x, method, bound = self._refine(rewards, False, longest, check)
        if not bound:
            return Solution(x, method, bound)
        size = abs(x)
        with np.errstate(all="ignore"):
            bounds = bound * size.max() / longest * steps.values / size
        resolved = bounds <= max(_TARGET_ERROR, _HIDDEN * bound)
        x[~resolved] = np.nan
        return Solution(x, method, float(bounds.max(where=resolved, initial=0)))

    def solve_transposed(self, mass: Floats) -> Solution:
        """The expected visits to each state. The bound is on the sum of their errors."""
        longest = self._steps.values.max()

        def check(x: Floats) -> tuple[Floats, float]:
            inflow = np.zeros(len(x) + 1)  # The last is for `EXIT`.
            for targets, chance in zip(self._targets.T, self._chances, strict=True):
                np.add.at(inflow, targets, chance * x)
            residual = mass - x + inflow[:-1]
            rounding = 4 * UNIT_ROUNDOFF  # In the chance, its product, and the two sums above.
            return residual, (abs(residual).sum() / abs(x).sum() + rounding) * longest

        return self._refine(mass, True, longest, check)

    @cached_property
    def _steps(self) -> Solution:
        """``N 1``, the mean number of steps, on which every error bound rests."""
        ones = np.ones(len(self._targets))
        return self._refine(ones, False, np.inf, lambda x: self._residual(x, ones))

    def _residual(self, x: Floats, b: Floats) -> tuple[Floats, float]:
        residual = np.empty(len(x))
        return residual, _residual(self._targets, self._chances, x, b, residual)

    def _refine(self, b: Floats, transposed: bool, longest: float, check: Check) -> Solution:
        """Restart BiCGSTAB on the true residual until the bound is met or stops falling."""
        if not b.any():
            return Solution(np.zeros(len(b)), "iteration", 0.0)
        ghosts = np.zeros(len(self._split.ends))
        x, residual, bound, rtol = b, b, np.inf, _TARGET_ERROR / _MARGIN
        with np.errstate(all="ignore"):
            for _ in range(_RESTARTS):
                vector = self._split.vector()
                ghosts += self._correction(residual, transposed, rtol, vector)
                # This last solve is exact for every state that can reach no ghost.
                ghosts = self._split.solve_near(vector, b, ghosts, transposed)
                residual, new_bound = check(vector[: len(b)])
                if not new_bound < bound:
                    break
                stalled = new_bound > bound / 2
                x, bound = vector[: len(b)], new_bound
                floor = _ROUNDING_FLOOR * (longest if longest < np.inf else x.max())
                if bound <= _TARGET_ERROR or stalled or bound <= min(_LARGEST_ERROR, floor):
                    break
                rtol = min(max(_TARGET_ERROR / bound / _MARGIN, rtol), _LOOSEST_RTOL)
        if not bound <= _LARGEST_ERROR:
            raise AccuracyError(f"iteration could bound the relative error only by {bound:.2g}")
        return Solution(x, "iteration", float(bound))

    def _correction(
        self, residual: Floats, transposed: bool, rtol: float, scratch: Floats
    ) -> Floats:
        """The change to the ghosts' values that cancels this residual, by one run of BiCGSTAB."""
        split, coarse = self._split, self._coarse

        def mismatch(z: Floats) -> Floats:
            stop_if_halted()
            ghosts = coarse.corrected(z, transposed)
            ghosts -= split.solve_near(scratch, 0.0, ghosts, transposed)
            return ghosts

        wanted = split.solve_near(scratch, residual, 0.0, transposed)
        if not wanted.any():
            return wanted
        scale = abs(wanted).max()  # BiCGSTAB's test for breakdown is absolute.
        operator = LinearOperator((len(wanted), len(wanted)), mismatch, dtype=np.float64)
        z, _ = bicgstab(
            operator, wanted / scale, rtol=rtol, maxiter=_STEPS, callback=_stop_if_diverged
        )
        return np.asarray(scale * coarse.corrected(z, transposed))


def _stop_if_diverged(iterate: Floats) -> None:
    if abs(iterate).max() > _DIVERGED:
        raise AccuracyError("iteration diverged, as it does when the mean is huge")


@compiled
def _residual(targets: Ints, chances: Floats, x: Floats, b: Floats, residual: Floats) -> float:
    """Find ``b - (I - Q) x`` from differences, and bound its largest entry despite rounding."""
    largest = 0.0
    for state in range(len(x)):
        change, size = 0.0, abs(b[state])
        for outcome in range(len(chances)):
            target = targets[state, outcome]
            step = chances[outcome] * ((0.0 if target == EXIT else x[np.uint32(target)]) - x[state])
            change, size = change + step, size + abs(step)
        residual[state] = b[state] + change
        most = abs(residual[state]) + (len(chances) + 2) * UNIT_ROUNDOFF * size
        largest = np.inf if np.isnan(most) else max(largest, most)
    return largest


class CoarseChain:
    """A preconditioner by aggregation: each group of neighbouring states becomes one coarse state.

    Iteration soon removes an error that differs from state to state, but hardly reduces one that is
    shared by a long run of them. The coarse chain is small enough to solve exactly for such errors.
    """

    def __init__(self, split: Split, position: Ints) -> None:
        states, outcomes = split.targets.shape
        cells = np.flatnonzero(split.targets >= states)
        (row, outcome), ghost = np.divmod(cells, outcomes), split.targets.take(cells) - states
        span = _typical_span(split.ends, position, row, ghost)
        width = max(_LEAST_WIDTH, span // _GROUPS_PER_SPAN)
        while True:
            group = position // width
            groups, ghosts = int(group.max()) + 1, len(split.ends) + 1
            end_group = np.append(group[split.ends], np.int32(groups))
            into_ghosts = _matrix(split.chances[outcome], group[row], ghost, (groups, ghosts))
            out_of_ghosts = _matrix(1.0, np.arange(ghosts), end_group, (ghosts, groups + 1))
            moves = _near_moves(split, group, groups) + into_ghosts @ out_of_ghosts
            # Fill lies within the envelope, and shrinks quadratically with the width.
            excess = _envelope_size(moves[:, :-1]) / _FILL
            if excess <= 1:
                break
            width = int(width * _EXTRA_WIDTH * np.sqrt(excess))
        self._into_ghosts, self._end_group = into_ghosts[:, :-1], end_group[:-1].astype(np.intp)
        self._factors = _factorised(moves)

    def corrected(self, ghosts: Floats, transposed: bool) -> Floats:
        """A residual on the ghosts, plus all that would follow from it in the coarse chain."""
        if transposed:
            mass = np.bincount(self._end_group, ghosts, self._into_ghosts.shape[0])
            later = self._into_ghosts.T @ self._factors.solve(mass, "T")
        else:
            later = self._factors.solve(self._into_ghosts @ ghosts).take(self._end_group)
        later += ghosts
        return np.asarray(later)


def _typical_span(ends: Ints, position: Ints, row: Ints, ghost: Ints) -> int:
    """The median length of the moves from these rows to these ghosts, other than the exit."""
    far = np.flatnonzero(ghost < len(ends))
    far = far[sample_of(len(far))]
    spans = abs(position[ends[ghost[far]]] - position[row[far]])
    return int(np.median(spans)) if len(spans) else len(position)


def _matrix(values: Any, rows: Ints, columns: Ints, shape: tuple[int, int]) -> sparse.csc_array:
    return sparse.csc_array((np.broadcast_to(values, rows.shape), (rows, columns)), shape=shape)


def _near_moves(split: Split, group: Ints, groups: int) -> sparse.csc_array:
    """The chances of the near moves between groups, with a column for the exit."""
    targets = split.targets

    def crossing(rows: slice) -> Mask:
        elsewhere = group.take(targets[rows], mode="clip") != group[rows, None]
        return np.asarray(elsewhere & (targets[rows] < len(group)))

    row, outcome = np.divmod(np.flatnonzero(over_rows(targets, crossing)), targets.shape[1])
    return _matrix(
        split.chances[outcome], group[row], group[targets[row, outcome]], (groups, groups + 1)
    )


def _envelope_size(moves: sparse.csc_array) -> float:
    """The entries between the diagonal and the farthest non-zero of each row or column."""
    rows, columns = moves.nonzero()
    reach = np.zeros(moves.shape[0], dtype=rows.dtype)
    np.maximum.at(reach, np.minimum(rows, columns), abs(rows - columns))
    return float(reach.sum(dtype=float))


def _factorised(moves: sparse.csc_array) -> Any:
    """The LU factors of the coarse ``I - Q``, whose diagonal is the chance of leaving a group."""
    moves = moves - sparse.diags_array(moves.diagonal(), shape=moves.shape)
    leaving = moves.sum(axis=1)
    matrix = sparse.diags_array(np.where(leaving > 0, leaving * (1 + _LEAK), 1)) - moves[:, :-1]
    return splu(sparse.csc_array(matrix), permc_spec="NATURAL")
