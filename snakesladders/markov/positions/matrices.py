"""The matrices that users see, whose step is one whole turn.

The textbook's ``Q`` and ``N`` are dense, and come from `Step.matrix`. The transition matrix is
sparse, since it is wanted for boards of any size, and is built from sparse products.
"""

import sys
from typing import TYPE_CHECKING

import numpy as np

from ... import limits
from ..._util.array_types import Ints, Numbers
from ..._util.graph import matrix_of, reachable
from ..._util.products import matmul
from ...linalg.elimination import Solution
from ...linalg.solver import eliminate
from ..chain import Chain
from ..step import Step

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CURE = "follow one start with position_distribution, or use exact_distribution"
# If a turn can go round in a circle, its series never ends. It is summed for as long as a float can
# hold the chance of going on.
_LEAST_CHANCE = sys.float_info.min
_SAMPLED_ROWS = 16  # So many rows show how full a product will be.
_SAMPLED_TURNS = 500  # After so many turns, each product's own check is soon enough.
_DENSE_GAIN = 30  # So many multiplications in a dense product cost as much as one in a sparse one.


def turn_beginnings(chain: Chain, start: int) -> Ints:
    """The states on which a turn can begin, in a game from `start`."""
    ends = reachable(chain.targets, start)[:, None] & chain.counts["turns"]
    begins = chain.mask(chain.targets[ends]) | chain.mask(start)
    begins[chain.finish] = False
    return np.flatnonzero(begins)


def transient_matrix(chain: Chain, states: Ints) -> Solution:
    """The chance that a turn begun on each of these states ends on each."""
    step = Step(chain)
    if chain.rational:
        return Solution(step.matrix(states), "fractions", 0.0)
    return Solution(step.matrix(states), "elimination", step.rounding)


def fundamental_matrix(chain: Chain, states: Ints) -> Solution:
    """From each of these states, the expected turns begun on each: infinite in a closed class."""
    factors = eliminate(chain.within(chain.transient), chain.chances)

    def over_the_game(rewards: Numbers) -> Numbers:
        return factors.solve(rewards, overwrite=True).values

    turns, classes = Step(chain).endings(states, over_the_game), chain.closed_classes[states]
    turns[classes > 0] = chain.number(0)
    turns[np.diag_indices_from(turns)] += 1
    for label in np.unique(classes[classes > 0]):
        leading_there = chain.reaching(chain.closed_classes == label)[states]
        turns[np.ix_(leading_there, classes == label)] = np.inf
    return Solution(turns, *factors.provenance)


def transition_matrix(chain: Chain, turn_states: int, turns: int) -> "csr_array":
    """The chances of going in so many whole turns between the states on which one can begin."""
    what = f"transition_matrix({turns}) on this board"
    if turns == 0:
        return matrix_of(np.arange(turn_states, dtype=np.int32)[:, None], np.ones(1))
    if turns > 1:
        _check_spread(chain, turn_states, turns, what)
    result = one = _one_turn(chain, what)[:turn_states, :turn_states]
    for bit in reversed(range(turns.bit_length() - 1)):  # Exponentiation by squaring.
        result = _product(result, result, what)
        if (turns >> bit) & 1:
            result = _product(result, one, what)
        # Left alone, the rounding in each row's total would double with every squaring.
        result.data /= np.repeat(result.sum(axis=1), np.diff(result.indptr))
    result.sort_indices()
    return result


def _one_turn(chain: Chain, what: str) -> "csr_array":
    """``(I + A + A^2 + ...) E``, as in `Step`. Each pass doubles the terms that are summed."""
    ends = chain.counts["turns"]
    turn = matrix_of(chain.targets, ends * chain.chances)
    again = matrix_of(chain.targets, ~ends * chain.chances)
    stops = np.asarray(turn.sum(axis=1))
    while again.data.max(initial=0) >= _LEAST_CHANCE:
        turn, stops = turn + _product(again, turn, what), stops + again @ stops
        again = _product(again, again, what)
        totals = np.repeat(stops + again.sum(axis=1), np.diff(again.indptr))
        again.data /= totals  # Else a chance of rolling again that rounds to 1 would never decay.
    return turn


def _sample(rows: int) -> Ints:
    """A few evenly spaced rows."""
    return np.linspace(0, rows - 1, _SAMPLED_ROWS, endpoint=False).astype(np.intp)


def _check_spread(chain: Chain, turn_states: int, turns: int, what: str) -> None:
    """Refuse before any work, if games from a few sample states spread too wide."""
    if turn_states**2 <= limits.CELLS.most:
        return
    origins = _sample(turn_states - 1)
    origin, state = np.arange(len(origins)), origins
    for turn in range(1, min(turns, _SAMPLED_TURNS) + 1):
        pairs = np.unique(origin[:, None] * len(chain) + chain.targets[state])
        origin, state = np.divmod(pairs, len(chain))
        cells = int((state < turn_states).sum()) * turn_states // len(origins)
        limits.CELLS.check(cells, what, _CURE)
        if 2 * turn <= turns:  # A matrix this full would have to be squared.
            limits.PRODUCT.check(cells**2 // turn_states, what, _CURE)


def _product(left: "csr_array", right: "csr_array", what: str) -> "csr_array":
    """``left @ right``, unless a sample of its rows shows that it would be too large."""
    from scipy.sparse import csr_array

    rows = left.shape[0]
    terms = int(np.diff(right.indptr)[left.indices].sum())
    if rows**2 <= limits.CELLS.most and terms > rows**3 / _DENSE_GAIN:
        return csr_array(matmul(left.toarray(), right.toarray()))
    sample = left[_sample(rows)] @ right
    limits.CELLS.check(sample.nnz * rows // sample.shape[0], what, _CURE)
    limits.PRODUCT.check(terms, what, _CURE)
    return csr_array(left @ right)
