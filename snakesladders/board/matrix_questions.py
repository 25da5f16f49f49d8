"""A board as sparse matrices."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from .._util.arguments import whole
from ..markov.turn_matrices import matrix_of, turn_matrix
from ..model.arrivals import rides
from ..model.one_roll import build_table
from ..rules.house import HouseRules

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from .board import Board


def roll_matrix(self: "Board") -> "csr_array":
    """The chance that one roll lands on each square, after overshoot and before any jump.

    It knows no house rule. Without them, ``roll_matrix() @ jump_matrix()`` is one turn.

    Examples
    --------
    >>> sl.Board(3, die=2).roll_matrix().toarray()
    array([[0. , 0.5, 0.5, 0. ],
           [0. , 0. , 0.5, 0.5],
           [0. , 0. , 0. , 1. ],
           [0. , 0. , 0. , 1. ]])
    """
    bare = build_table(replace(self._engines.rules, house=HouseRules())).wide
    return matrix_of(bare.moves.landed, self._engines.chain.chances)


def jump_matrix(self: "Board") -> "csr_array":
    """A 1 from each square to where a piece that lands on it comes to rest.

    With ``chain_jumps`` that is the end of the chain.

    Examples
    --------
    >>> float(sl.Board.classic().jump_matrix()[1, 38])
    1.0
    """
    end = rides(self.size, self.jumps, self.rules.chain_jumps).end
    return matrix_of(end[:, None], np.ones(1))


def transition_matrix(self: "Board", turns: int = 1) -> "csr_array":
    """The chance of going from square to square in so many whole turns, under every rule.

    Examples
    --------
    >>> round(float(sl.Board.classic().transition_matrix(7)[0, 100]), 6)
    0.001908
    """
    return turn_matrix(self._engines.chain, whole(turns, "turns"))
