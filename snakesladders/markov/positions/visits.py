"""Where a piece goes on its way: squares visited, jumps taken, targets reached."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..._util import graph
from ..._util.array_types import Floats, Ints, Mask
from ...linalg.elimination import Solution
from ...model.piece.jumps_taken import jump_ends
from ...model.piece.move_table import MoveTable
from ...rules.jumps import Jumps
from ..chain import Chain, representable
from ..step import Step


def moves_from(chain: Chain, start: int) -> Solution:
    """The expected number of moves made from each state: infinite in a closed class, if reached."""
    found = chain.solver.solve_transposed(chain.numbers(chain.mask(start) & chain.transient))
    reached = graph.reachable(chain.targets, start)
    made = representable(
        np.where(reached, np.maximum(found.values, 0), 0), "the length of the game"
    )
    made[reached & (chain.closed_classes > 0)] = np.inf
    made[chain.finish] = 0
    return found._replace(values=made)


def turns_begun(table: MoveTable, chain: Chain, made: Floats) -> Floats:
    """The mean number of turns begun on each square, given the moves `made` from each state."""
    ends = table.moves.ends_turn & (chain.targets != chain.finish)
    begun = _by_square(table, chain, made, table.square[chain.targets], ends)
    begun[table.start] += 1
    return begun


def landings(table: MoveTable, chain: Chain, made: Floats) -> Floats:
    """The expected number of rolls that land on each square."""
    return _by_square(table, chain, made, table.moves.landed, table.moves.played)


def jump_uses(table: MoveTable, chain: Chain, made: Floats, jumps: Jumps) -> Floats:
    """The expected number of times that each jump is taken."""
    moves = table.moves
    uses = _by_square(table, chain, made, moves.landed, moves.ladders + moves.snakes > 0)
    for cells, square, left in jump_ends(moves, jumps):
        state, outcome = np.divmod(cells[left > 0], len(chain.chances))
        np.add.at(uses, square[left > 0], made[state] * chain.chances[outcome])
    return uses[jumps.starts]


def ending_at_landings(
    table: MoveTable, chain: Chain, passed: Iterable[tuple[Ints, Ints]], stops: Mask
) -> Chain:
    """The game in which a move ends on the first square in `stops` that it touches.

    After its landing it touches those in `passed`, which has flat indices of moves, and squares.
    """
    moves = table.moves
    stopped = moves.played & stops[moves.landed]
    targets = np.where(stopped, moves.landed, chain.targets)
    for cells, square in passed:
        first = stops[square] & ~stopped.take(cells)
        targets.put(cells[first], square[first])
        stopped.put(cells[first], True)
    return replace(chain, targets=targets)


def reach_probability(table: MoveTable, chain: Chain, wanted: Mask, avoid: Mask) -> Solution:
    """From each state, the chance of resting on one of the squares `wanted` before any `avoid`.

    This is the finish probability of another game, in which `wanted` win and `avoid` are traps.
    """
    won, targets = len(chain), chain.stopped_on(avoid[table.square]).targets
    targets = np.vstack([targets, np.full_like(targets[:1], won)])
    targets[np.flatnonzero(wanted[table.square])] = won
    first_wanted = wanted.argmax()  # The new state is put there, near the moves that lead to it.
    position = np.append(chain.position, chain.position[first_wanted])
    other_game = replace(chain, targets=targets, counts={}, finish=won, position=position)
    return other_game.finish_probability


def positions(table: MoveTable, chain: Chain, turns: int) -> Floats:
    """The chance of being on each square after each turn from 0 to `turns`."""
    step, mass = Step(chain), chain.numbers(chain.mask(table.start))
    history = np.empty((turns + 1, table.size + 1))
    others = slice(table.size + 1, table.turn_states)
    for row in history:
        row[:] = mass[: len(row)]
        np.add.at(row, table.square[others], mass[others])
        mass = step.advance(mass)
    # A step shows on the goal only those who have just finished.
    history[:, table.goal] = history[:, table.goal].cumsum()
    return history


def _by_square(table: MoveTable, chain: Chain, made: Floats, squares: Ints, among: Mask) -> Floats:
    """How often the moves marked in `among` are made, totalled by their entry in `squares`."""
    flow = np.where(among, made[:, None] * chain.chances, 0)
    return np.asarray(np.bincount(squares.ravel(), flow.ravel(), table.size + 1), dtype=float)
