"""The textbook's dense ``Q`` and ``N``, whose step is one whole turn.

Neither inverts anything. A column of ``Q`` is the chance that the moves of one turn end on a state,
and a column of ``N`` is the expected number of turns in the game that do. Both are totals of a
reward per move, which elimination finds with no subtraction.
"""

import numpy as np

from ..._util import graph
from ..._util.array_types import Ints
from ..._util.progress import progress_bar
from ...linalg.elimination import EXIT, Solution
from ...linalg.solver import eliminate
from ..chain import Chain, representable

_FLOATS_AT_ONCE, _FRACTIONS_AT_ONCE = 4_000_000, 10_000


def turn_beginnings(chain: Chain, start: int) -> Ints:
    """The states on which a turn can begin, in a game from `start`."""
    ends = graph.reachable(chain.targets, start)[:, None] & chain.counts["turns"]
    begins = chain.mask(chain.targets[ends]) | chain.mask(start)
    begins[chain.finish] = False
    return np.flatnonzero(begins)


def transient_matrix(chain: Chain, states: Ints) -> Solution:
    """The chance that a turn begun on each of these states ends on each."""
    return _turns_ended(chain, np.where(chain.counts["turns"], EXIT, chain.targets), states)


def fundamental_matrix(chain: Chain, states: Ints) -> Solution:
    """From each of these states, the expected turns begun on each: infinite in a closed class."""
    found = _turns_ended(chain, chain.within(chain.transient), states)
    turns, classes = found.values, chain.closed_classes[states]
    turns[classes > 0] = chain.number(0)
    turns[np.diag_indices_from(turns)] += 1
    for label in np.unique(classes[classes > 0]):
        leading_there = chain.reaching(chain.closed_classes == label)[states]
        turns[np.ix_(leading_there, classes == label)] = np.inf
    return found


def _turns_ended(chain: Chain, targets: Ints, states: Ints) -> Solution:
    """From each of `states`, the expected turns that end on each, until `targets` exits."""
    factors = eliminate(targets, chain.chances)
    column_of = np.full(len(chain), -1)
    column_of[states] = np.arange(len(states))
    columns = np.where(chain.counts["turns"], column_of[chain.targets], -1)
    totals = np.empty((len(states), len(states)), dtype=chain.chances.dtype)
    width = 1 + (_FRACTIONS_AT_ONCE if chain.rational else _FLOATS_AT_ONCE) // len(chain)
    with progress_bar(len(states), "columns", None) as advance:
        for first in range(0, len(states), width):
            block = totals[:, first : first + width]
            state, outcome = np.nonzero((first <= columns) & (columns < first + width))
            rewards = chain.numbers(np.zeros((len(chain), block.shape[1]), dtype=bool))
            np.add.at(rewards, (state, columns[state, outcome] - first), chain.chances[outcome])
            found = factors.solve(rewards, overwrite=True)
            block[:] = representable(found.values[states], "an entry of this matrix")
            advance(block.shape[1])
    return found._replace(values=totals)
