"""Where a piece goes on its way: squares visited, jumps taken, targets reached."""

from dataclasses import replace

import numpy as np

from .._util import graph
from .._util.array_types import Floats, Ints, Mask
from ..linalg.elimination import Solution
from ..model.move_table import MoveTable
from ..rules.jumps import Jumps
from .chain import Chain, representable
from .step import Step


def rolls_from(chain: Chain, start: int) -> Solution:
    """The expected number of rolls made from each state: infinite in a pit that can be reached."""
    found = chain.solver.solve_transposed(chain.numbers(chain.mask(start) & chain.transient))
    reached = graph.reachable(chain.targets, start)
    rolls = representable(
        np.where(reached, np.maximum(found.values, 0), 0), "the length of the game"
    )
    rolls[reached & (chain.closed_classes > 0)] = np.inf
    return found._replace(values=rolls)


def arrivals(chain: Chain, rolls: Floats, squares: Ints, among: Mask | bool = True) -> Floats:
    """How often a move `among` those marked is made, totalled by its entry in `squares`."""
    flow = np.where(among, rolls[:, None] * chain.chances, 0)
    return np.asarray(np.bincount(squares.ravel(), flow.ravel(), chain.finish + 1), dtype=float)


def turns_begun(chain: Chain, rolls: Floats, start: int) -> Floats:
    """The expected number of turns that begin on each square."""
    ends = chain.counts["turns"] & (chain.targets != chain.finish)
    begun = arrivals(chain, rolls, chain.square[chain.targets], ends)
    begun[start] += 1
    return begun


def jump_uses(table: MoveTable, chain: Chain, rolls: Floats, jumps: Jumps) -> Floats:
    """The expected number of times that each jump is taken."""
    moves = table.moves
    taken = moves.ladders + moves.snakes
    uses = arrivals(chain, rolls, moves.landed, taken > 0)
    if taken.max() > 1:  # Chained: pass each jump's uses on to the one that it leads to.
        length = np.zeros(len(uses), dtype=np.int64)
        length[moves.landed[taken > 0]] = taken[taken > 0]
        end = np.zeros(len(uses), dtype=np.int64)
        end[jumps.starts] = jumps.ends
        squares = np.flatnonzero(length > 1)
        flow, left = uses[squares], length[squares] - 1
        while len(squares):
            squares = end[squares]
            np.add.at(uses, squares, flow)
            more = left > 1
            squares, flow, left = squares[more], flow[more], left[more] - 1
    return uses[jumps.starts]


def reach_probability(chain: Chain, targets: list[int], avoid: list[int]) -> Solution:
    """From each state, the chance of resting on one of `targets` before any of `avoid`.

    This is the finish probability of another game, which those squares win and these trap.
    """
    won, moves = len(chain), chain.stopped_on(np.isin(chain.square, avoid)).targets
    moves = np.vstack([moves, np.full_like(moves[:1], won)])
    moves[np.flatnonzero(np.isin(chain.square, targets))] = won
    square = np.append(chain.square, chain.square[targets[0]])
    return replace(chain, targets=moves, counts={}, finish=won, square=square).finish_probability


def positions(chain: Chain, start: int, turns: int) -> Floats:
    """The chance of being on each square after each turn from 0 to `turns`."""
    step, mass = Step(chain), chain.numbers(chain.mask(start))
    history = np.empty((turns + 1, chain.finish + 1))
    for row in history:
        row[:] = mass[: len(row)]
        mass = step.advance(mass)
    history[:, -1] = history[:, -1].cumsum()  # A step shows only those who have just finished.
    return history
