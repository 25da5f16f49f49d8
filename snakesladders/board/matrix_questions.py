"""A board as matrices."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

import snakesladders as sl

from .. import limits
from .._util.arguments import whole
from .._util.array_types import ImportedOnUse, Ints
from .._util.frames import frame
from .._util.graph import matrix_of
from ..linalg.elimination import Solution
from ..markov.chain import Chain, chances_of
from ..markov.positions import matrices
from ..model.piece.arrivals import Arrivals
from ..model.piece.one_roll import build_table
from ..rules.house import HouseRules

if TYPE_CHECKING:
    import scipy.sparse
else:
    scipy = ImportedOnUse("scipy")

_LABELS = "square", "shields", "turns_owed"


def states(self: "sl.Board") -> pd.DataFrame:
    """What each row and column of `transition_matrix` stands for.

    States 0 to ``size`` are the squares, for a piece that owes no turns and holds the shields that
    it began with. Shields and `MissTurn` squares add others.

    Returns
    -------
    DataFrame
        Indexed by ``state``, with ``square``, ``shields`` and ``turns_owed``; and ``memory`` and
        ``shared`` if a step function uses them.

    Examples
    --------
    >>> sl.Board(2, squares={1: sl.MissTurn()}).states()
           square  shields  turns_owed
    state
    0           0        0           0
    1           1        0           0
    2           2        0           0
    3           1        0           1
    """
    table = self._engines.decisions.wide
    columns = {name: getattr(table.states, name).astype(np.int64) for name in _LABELS}
    columns |= self._engines.memories()
    return frame({name: each[: table.turn_states] for name, each in columns.items()}, ("state", 0))


def roll_matrix(self: "sl.Board") -> "scipy.sparse.csr_array":
    """The chance that one roll lands on each square, before the jump, chance or choice there.

    It follows ``move``, ``overshoot``, `Hold` squares and the strategy's die, and knows no house
    rule. A roll that is spent, or must be made again, lands where the piece stands. With no house
    rules and no special squares, ``roll_matrix() @ jump_matrix()`` is one move. With a step
    function it gives where the first walk lands, for a piece with the first memory.

    Examples
    --------
    >>> sl.Board(3, die=2).roll_matrix().toarray()
    array([[0. , 0.5, 0.5, 0. ],
           [0. , 0. , 0.5, 0.5],
           [0. , 0. , 0. , 1. ],
           [0. , 0. , 0. , 1. ]])
    """
    self._engines.check_squares(range(self.size + 1))
    engines, squares = self._engines, np.arange(self.size + 1)
    bare = (
        engines.decisions if self.step else build_table(replace(engines.rules, house=HouseRules()))
    )
    landed = bare.moves.landed[squares, engines.table.moves.die[squares, 0], 0]
    return matrix_of(landed, chances_of(bare.wide.weights))


def jump_matrix(self: "sl.Board") -> "scipy.sparse.csr_array":
    """The chance that a piece that lands on each square comes to rest on each.

    That is a 1 at the end of a jump, or with ``chain_jumps`` of a chain. The piece holds the
    shields that it began with, and chooses as its strategy does on the last roll of a turn.

    With a step function, the piece has the first memory. The call is refused if where it comes to
    rest depends on more than the square that it lands on.

    Examples
    --------
    >>> float(sl.Board.classic().jump_matrix()[1, 38])
    1.0
    """
    self._engines.check_squares(range(self.size + 1))
    if self.step:
        return _rests_after_landing(self)
    arrivals = Arrivals(self._engines.rules)
    ride, _, _ = arrivals.followed(self.rules.shields)
    rests = ride.end[arrivals.by_square(_options_taken(self))]
    return matrix_of(rests, chances_of(arrivals.coin.weights))


def transition_matrix(self: "sl.Board", turns: int = 1) -> "scipy.sparse.csr_array":
    """The chance of going from state to state in so many whole turns, under every rule.

    It has a row and a column for each of `states`. Those from 0 to ``size`` are the squares.

    Examples
    --------
    >>> round(float(sl.Board.classic().transition_matrix(7)[0, 100]), 6)
    0.001908
    """
    turns = whole(turns, "turns")
    self._engines.check_squares(range(self.size + 1))
    return matrices.transition_matrix(self._engines.chain, self._engines.table.turn_states, turns)


def transient_matrix(self: "sl.Board", *, rational: bool = False) -> pd.DataFrame:
    """The textbook's ``Q``: the chance that a turn begun on one square ends on another.

    Returns
    -------
    DataFrame
        With a row and a column for each ``square`` on which a turn can begin, in a game from the
        start. A row falls short of 1 by the chance of winning in that turn. If those turns differ
        in ``shields`` or ``turns_owed``, the labels have that level too.

    Examples
    --------
    >>> sl.Board(4, die=2, snakes={3: 1}).transient_matrix(rational=True)
    square  0    1    2
    square
    0       0  1/2  1/2
    1       0  1/2  1/2
    2       0  1/2    0
    """
    return _labelled(self, matrices.transient_matrix, rational)


def fundamental_matrix(self: "sl.Board", *, rational: bool = False) -> pd.DataFrame:
    """The textbook's ``N = (I - Q)^-1``: from one square, the expected turns begun on another.

    Returns
    -------
    DataFrame
        Labelled as `transient_matrix` is. A row sums to the mean turns from its square. An entry
        is ``inf`` where the piece can be trapped, and return to that square for ever.

    Examples
    --------
    >>> sl.Board(4, die=2, snakes={3: 1}).fundamental_matrix(rational=True)
    square  0  1  2
    square
    0       1  3  2
    1       0  4  2
    2       0  2  2
    """
    return _labelled(self, matrices.fundamental_matrix, rational)


def _labelled(
    self: "sl.Board", matrix: Callable[[Chain, Ints], Solution], rational: bool
) -> pd.DataFrame:
    chain = self._engines.chain_in(rational)
    begun = matrices.turn_beginnings(chain, self.start)
    if rational:
        limits.RATIONAL_DENSE_STATES.check(len(begun), "this matrix", "leave rational=False")
    limits.DENSE_STATES.check(len(begun), "this matrix", "use the sparse transition_matrix()")
    labels = states(self).iloc[begun].sort_values(list(_LABELS), kind="stable")
    levels = ["square", *(name for name in labels.columns[1:] if len(set(labels[name])) > 1)]
    index = labels.set_index(levels).index
    found = matrix(chain, labels.index.to_numpy())
    result = pd.DataFrame(found.values, index=index, columns=index, copy=False)
    result.attrs.update(method=found.method, error_bound=found.error_bound)
    return result


def _options_taken(self: "sl.Board") -> Ints:
    """The option that the strategy takes on landing on each square; the first if it never can."""
    engines, taken = self._engines, np.zeros(self.size + 1, dtype=np.intp)
    if engines.rules.has_choices:
        decisions = engines.decisions
        cells, ends_turn = decisions.cells, decisions.at_landings(decisions.moves.ends_turn)
        # Of several ways to land on a square, prefer the one that `jump_matrix` describes.
        order = np.lexsort([-ends_turn.sum(axis=1), cells.state[cells.examples] > self.size])
        squares, first = np.unique(decisions.square[decisions.states + order], return_index=True)
        taken[squares] = engines.policy[decisions.states + order[first]]
    return np.minimum(taken, engines.decisions.options - 1)


def _rests_after_landing(self: "sl.Board") -> "scipy.sparse.csr_array":
    """`jump_matrix`, as a table's moves show it. A square on which none lands keeps its jump."""
    table, squares = self._engines.table, self.size + 1
    state, outcome = np.nonzero(table.moves.played[:squares])
    moves = pd.DataFrame(
        {
            "square": state,
            "roll": table.moves.roll[state, outcome],
            "landed": table.moves.landed[state, outcome],
            "rest": table.square[table.moves.next_state[state, outcome]],
            "chance": chances_of(table.weights)[outcome],
        }
    )
    way = ["landed", "square", "roll"]
    moves["chance"] /= moves.groupby(way)["chance"].transform("sum")
    by_way = moves.groupby([*way, "rest"])["chance"].sum()
    chances = by_way.groupby(["landed", "rest"]).max()
    # Each way of landing has a total of 1, so their largest chances have more unless they agree.
    if len(differing := (totals := chances.groupby("landed").sum())[~np.isclose(totals, 1)]):
        self._engines.rules.refuse_step(
            "jump_matrix",
            f"what follows a landing on {differing.index[0]} depends on the roll, so use "
            "transition_matrix",
        )
    entries = chances.to_dict()
    unreached = np.setdiff1d(np.arange(squares), totals.index).tolist()
    entries |= {(square, self.jumps.get(square, square)): 1.0 for square in unreached}
    cells = tuple(np.array(list(entries)).T)
    return scipy.sparse.csr_array((list(entries.values()), cells), shape=(squares, squares))
