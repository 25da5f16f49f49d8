"""Finding where players who each choose as if alone would keep each other from ever finishing.

A *deadlock* is a position from which the game cannot end, although enough of its pieces could
finish alone, and other choices would let them. A trap or a prison is not one.
"""

import numpy as np

from ..._util import graph
from ..._util.array_types import Ints, Mask
from ..reachability import Reachability
from .game import Game
from .joint_table import FEW_MOVES, JointTable, after_move

_TRIALS, _TRIAL_MOVES = 100, 2_000  # The games that are played where there are too many positions.
_SUSPECTS = 8  # The most positions from which a search is made.
_SEARCHED_MOVES = 100_000  # In each search: a fraction of a second.


def deadlock(game: Game, any_choice: Game, dead: Ints | None = None) -> Ints | None:
    """The pieces in a deadlock that `game` can reach, the mover's first, if one is found.

    `any_choice` is the same game with an outcome for every option. `dead` has rows of pieces from
    which `game` cannot end. Without it they are sought: everywhere in a small game, and in a large
    one where some trial games come to a standstill.
    """
    alone = Reachability(game.table.moves.next_state, game.table.goal).live
    if dead is None:
        joint = JointTable(game)
        dead = _every_dead(joint) if joint.moves <= FEW_MOVES else _some_dead(game, alone)
    dead = dead[alone[dead].sum(axis=1) >= game.until]
    samples = dead[:: len(dead) // _SUSPECTS + 1]
    return next((each for each in samples if not _is_proved_dead(any_choice, each[None])), None)


def _every_dead(joint: JointTable) -> Ints:
    dead = ~Reachability(joint.targets, joint.finish).live
    if dead.any():
        dead &= graph.reachable(joint.targets, joint.start)
    return joint.pieces(np.flatnonzero(dead))


def _some_dead(game: Game, alone: Mask) -> Ints:
    total, dice = sum(game.table.weights), np.random.default_rng(0)
    chances = [weight / total for weight in game.table.weights]
    pieces = game.opening(_TRIALS).pieces
    for outcomes in dice.choice(game.outcomes, (_TRIAL_MOVES, _TRIALS), p=chances):
        pieces, _ = after_move(game, pieces, outcomes[: len(pieces)])
        pieces = pieces[~game.is_finished(pieces) & (alone[pieces].sum(axis=1) >= game.until)]
        if not len(pieces):
            break
    return proved_dead(game, pieces[np.argsort(game.table.square[pieces].sum(axis=1))[:_SUSPECTS]])


def proved_dead(game: Game, suspects: Ints) -> Ints:
    """Those rows of pieces from which a short search proves that the game cannot end."""
    return suspects[[_is_proved_dead(game, each[None]) for each in suspects]]


def _is_proved_dead(game: Game, pieces: Ints) -> bool:
    """Whether a short search reaches all that these positions lead to, and never the finish."""
    fresh = seen = set(map(tuple, pieces.tolist()))
    while fresh and len(seen) * game.outcomes * game.players <= _SEARCHED_MOVES:
        before = np.array(sorted(fresh)).repeat(game.outcomes, axis=0)
        after, _ = after_move(game, before, np.arange(len(before)) % game.outcomes)
        if game.is_finished(after).any():
            return False
        fresh = set(map(tuple, after.tolist())) - seen
        seen = seen | fresh
    return not fresh
