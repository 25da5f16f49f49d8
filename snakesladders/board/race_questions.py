"""Who wins, who was winning, and how often that changes: exact answers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

import snakesladders as sl

from .. import limits
from .._util.arguments import is_keyed, is_several, keyed, listed, show, switch, whole
from .._util.frames import frame
from ..errors import BoardError
from ..markov.chain import provenance
from ..markov.races.drama import Duel
from ..markov.races.separate_race import SeparateRace
from ..markov.races.winning import odds_from, win_chances, win_chances_and_provenance
from ..rules.players import ONE, TWO
from .engines import Engines
from .replayed_games import positions_of
from .step_engines import StepEngines


def win_probabilities(
    self: "sl.Board",
    players: int = TWO,
    *,
    starts: Iterable[int] | None = None,
    to_move: int = 1,
    rational: bool = False,
) -> pd.DataFrame:
    """Each player's chance of winning. If nobody may finish, they sum to less than 1.

    Parameters
    ----------
    players, starts
        How many play, or the square on which each is.
    to_move : int
        The player whose turn it is.
    rational : bool
        Give exact ``Fraction`` values. That suits two players on a board of some 30 squares.

    Returns
    -------
    DataFrame
        Indexed by ``player``, from 1 in order of play, with ``probability``. Its ``attrs`` have
        the ``method`` and a relative ``error_bound``.

    Examples
    --------
    >>> sl.Board.classic().win_probabilities(3)
            probability
    player
    1          0.344142
    2          0.333206
    3          0.322653
    """
    game = self._engines.race(players, starts, switch(rational, "rational"), to_move=to_move)
    chances, attrs = win_chances_and_provenance(game)
    return frame({"probability": np.roll(chances, int(to_move) - 1)}, ("player", 1), **attrs)


def place_probabilities(
    self: "sl.Board", players: int = TWO, *, starts: Iterable[int] | None = None, to_move: int = 1
) -> pd.DataFrame:
    """Each player's chance of coming first, second and so on, when all play on to the end.

    Parameters
    ----------
    players, starts, to_move
        As for `win_probabilities`.

    Returns
    -------
    DataFrame
        Indexed by ``player``, from 1 in order of play, with a column for each ``place``, from 1.
        A row sums to less than 1 if that player may never finish.

    Examples
    --------
    >>> sl.Board.classic().place_probabilities(3).round(3)
    place       1      2      3
    player
    1       0.344  0.329  0.327
    2       0.333  0.334  0.333
    3       0.323  0.337  0.340
    """
    engines = self._engines
    first = engines.race(players, starts, to_move=to_move)
    limits.PLACES.check(len(first.starts), "place_probabilities", "use win_probabilities")
    numbers = np.arange(1, len(first.starts) + 1)
    first.expect_races(len(numbers), engines.work_to_make(first))
    # The last place needs the most memory, so it comes first, and any refusal comes at once.
    races = (
        engines.race_from(first.starts, until=int(place), long_call=first.long_call)
        for place in numbers[::-1]
    )
    chances = np.roll(np.column_stack([*map(win_chances, races)][::-1]), int(to_move) - 1, axis=0)
    return pd.DataFrame(chances, pd.Index(numbers, name="player"), pd.Index(numbers, name="place"))


def odds(
    self: "sl.Board", game: pd.DataFrame, *, players: int = ONE, starts: Iterable[int] | None = None
) -> pd.DataFrame:
    """Each player's chance of winning, after each move of a game.

    Parameters
    ----------
    game : DataFrame
        From `replay` or `play`, on this board. It need not be over.
    players, starts
        As the game was played, if the frame does not show it.

    Returns
    -------
    DataFrame
        Indexed by ``move``, where 0 is before the first, with a column for each ``player``, by
        number or by name. The winner is the first to finish. A player alone has the chance of
        finishing at all.

    Examples
    --------
    >>> board = sl.Board.classic()
    >>> board.odds(board.play([1, 5], players=2)).round(3)
    player      1      2
    move
    0       0.509  0.491
    1       0.566  0.434
    2       0.585  0.415
    """
    seating, squares, to_move, in_order = positions_of(self, game, players, starts)
    chances = (squares == self._engines.rules.goal).astype(float)
    seats = np.arange(squares.shape[1])
    undecided = len(in_order)
    chances[undecided:] = chances[undecided : undecided + 1]

    order = (to_move[:undecided, None] + seats) % len(seats)
    line_ups, of_move = np.unique(in_order, axis=0, return_inverse=True)
    found = odds_from(self._engines.race_from(tuple(squares[0].tolist())), line_ups)
    np.put_along_axis(chances[:undecided], order, found[of_move.ravel()], axis=1)
    moves = pd.RangeIndex(len(chances), name="move")
    result = pd.DataFrame(chances, moves, pd.Index(seating.players, name="player"))
    return result.sort_index(axis=1) if result.columns.dtype.kind == "i" else result


def drama(self: "sl.Board", behind: int | None = None) -> pd.DataFrame:
    """How often the lead changes between two players, and how often the winner comes from behind.

    The leader is whoever is on the higher square when a round ends with no winner. A tie keeps
    the last leader, and the first leader is no change.

    Parameters
    ----------
    behind : int, optional
        How many squares back make a comeback. The default is a quarter of the board, rounded up.

    Returns
    -------
    DataFrame
        One row, indexed by `behind`, with the mean number of ``lead_changes``, and ``comeback``:
        the chance that the winner was at least so far back at the end of some round. ``attrs``
        holds the ``method`` and the relative ``error_bound``.

    Examples
    --------
    >>> sl.Board(30, ladders={3: 22}, snakes={27: 1}).drama().round(3)
            lead_changes  comeback
    behind
    8              0.953     0.176
    """
    behind = -(-self.size // 4) if behind is None else whole(behind, "behind", 1)
    if isinstance(self._engines, StepEngines) and self._engines.pieces_meet(2):
        self._engines.rules.refuse_step("drama", "as it uses others or shared, count in replays")
    duel = Duel(self._engines.race(2, None))
    found = {
        "lead_changes": duel.lead_changes(),
        "comeback": duel.comeback(min(behind, self.size + 1)),
    }
    columns = {name: each.values for name, each in found.items()}
    method = provenance(found.values())
    return frame(columns, pd.Index([behind], name="behind"), **method)


def race(boards: Sequence["sl.Board"] | Mapping[Any, "sl.Board"]) -> pd.DataFrame:
    """Each player's chance of winning, when each has a board of their own.

    The players never meet, and take turns in the order given. Each board has its own start, die,
    rules and strategy.

    Parameters
    ----------
    boards : list of Board, or mapping from name to Board

    Returns
    -------
    DataFrame
        Indexed by ``player``, the names or else numbers from 1, with ``probability``.

    Raises
    ------
    BoardError
        If a board's pieces meet, or it plays ``"to_win"``. Both need the players to share a board.

    Examples
    --------
    >>> board = sl.Board.classic()
    >>> sl.race({"parent": board, "child": board.replace(die=8)}).round(3)
            probability
    player
    parent        0.387
    child         0.613
    """
    given = boards
    if is_keyed(given):
        boards = keyed(given, "boards", "{name: board}", BoardError)
    else:
        in_order = listed(given, limits.PLAYERS.most + 1, name="boards", error=BoardError)
        boards = dict(enumerate(in_order, 1))
    if not boards or not is_several(given):
        raise BoardError(
            f"boards is {show(given)}; give a board for each player, as in [a, b] or {{name: a}}"
        )
    limits.PLAYERS.check(len(boards), "this race", "seat fewer")
    entrants = [_entrant(name, board, len(boards)) for name, board in boards.items()]
    if (
        sum(isinstance(each, StepEngines) and each.pieces_meet(len(entrants)) for each in entrants)
        > 1
    ):
        raise BoardError(
            "more than one of these boards has a step function that changes shared, which their "
            "players could not share; keep it in piece.memory if each has their own, or use "
            "win_probabilities for players who share a board"
        )
    game = SeparateRace(
        tuple(each.chain for each in entrants), tuple(each.rules.start for each in entrants)
    )
    names = pd.Index(list(boards), name="player", tupleize_cols=False)
    return frame({"probability": win_chances(game)}, names)


def _entrant(name: Any, board: Any, players: int) -> Engines:
    """The engines of a board on which a player can race alone."""
    engines, whose = getattr(board, "_engines", None), f"the board of {show(name)}"
    if not isinstance(engines, Engines):
        raise BoardError(f"{whose} is {show(board)}; give a Board, such as sl.Board.classic()")
    cure = "or use win_probabilities for players who share a board"
    if players > 1 and (rule := engines.meeting_rule()):
        raise BoardError(f"{whose} has {rule}, but these players never meet; leave it out, {cure}")
    if players > 1 and engines.strategy == "to_win" and engines.rules.has_choices:
        raise BoardError(
            f"{whose} has strategy='to_win', which watches another piece on the same board; "
            f"use strategy='fastest', {cure}"
        )
    return engines
