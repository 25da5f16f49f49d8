"""Games told move by move."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

import snakesladders as sl

from .. import limits
from .._util.arguments import if_stated, is_several, iterated, listed, show, whole
from .._util.array_types import Ints
from .._util.frames import as_pandas, frame
from ..errors import BoardError
from ..markov import possible_lengths
from ..rules.players import ONE, as_until, players_from
from ..simulation.dice import plain_seed, seeded
from ..simulation.replays.logs import Seen, naming_game, read_log, read_rolls
from ..simulation.replays.move_frame import COLUMNS, games_and_moves, move_columns
from ..simulation.replays.move_record import Move, MoveRecord
from ..simulation.replays.referee import Referee, refuse_spare_chances
from ..simulation.replays.seating import Seating, Stated, seatings_of
from ..simulation.replays.seeded_games import replayed
from ..simulation.replays.table_moves import Describe, TableGame, described
from ..steps.called_game import CalledGame
from ..steps.step_replays import StepGame, describing_by_calling, replayed_by_calling
from ..steps.step_rule import OTHERS, SQUARE
from .simulated_games import _report_unfinished, _simulated_game
from .step_engines import StepEngines


def replay(
    self: "sl.Board",
    game: int,
    *,
    seed: Any,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
) -> pd.DataFrame:
    """The rolls behind row `game` of `simulate` with the same options.

    Returns
    -------
    DataFrame
        As `play` gives.

    Examples
    --------
    >>> board = sl.Board.classic()
    >>> games = board.simulate(1000)
    >>> longest = games["turns"].idxmax()
    >>> len(board.replay(longest, seed=games.attrs["seed"])) == int(games["rolls"].max())
    True
    """
    if is_several(game):
        raise ValueError(f"game is {show(game)}; give one game's number, or use replays")
    numbers = _game_numbers([whole(game, "game")])
    record, seating, seed = _seeded(self, numbers, seed, max_turns, players, starts, until, to_move)
    return _moves_frame(self, record, [seating], seed=seed)


def replays(
    self: "sl.Board",
    games: int | Iterable[int],
    *,
    seed: Any,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
) -> pd.DataFrame:
    """Every move of the games that `simulate` plays with the same options, in one frame.

    Parameters
    ----------
    games : int, or list of int
        How many games, from game 0 on; or the numbers of the games that are wanted.
    seed, max_turns, players, starts, until, to_move
        As for `simulate`.

    Returns
    -------
    DataFrame
        Indexed by ``game`` and ``move``, with the columns of `play`. To save memory, ``player``
        has 16 bits, other numbers have 32, and words are categories.

    Raises
    ------
    LimitError
        If the games have more than 50,000,000 moves in all.

    Examples
    --------
    How many of a thousand games meet the snake on 87?

    >>> moves = sl.Board.classic().replays(1000, seed=1)
    >>> int((moves["landed"] == 87).groupby("game").any().sum())
    312
    """
    numbers = _game_numbers(games)
    record, seating, seed = _seeded(self, numbers, seed, max_turns, players, starts, until, to_move)
    return _moves_frame(self, record, [seating], pd.Index(numbers), seed=seed)


def play(
    self: "sl.Board",
    rolls: Iterable[Any] | pd.DataFrame,
    *,
    players: int = ONE,
    starts: Iterable[int] | Mapping[Any, int] | None = None,
    until: str | int = "first",
    to_move: int = 1,
    chances: Iterable[Any] = (),
) -> pd.DataFrame:
    """Play these rolls in order, until they run out or the game ends.

    Parameters
    ----------
    rolls : iterable, or DataFrame
        Faces, or for two dice pairs such as ``(3, 3)``, which tell a double. Missed turns may be
        left out, or given as NA. A frame is a log, with a ``roll`` for each move. Its ``position``
        after the move is checked, and so are any columns that it shares with a replay. A
        ``player`` column may hold names, and a ``game`` column tells several games apart.
    players, starts, until, to_move
        As for `simulate`. The board's strategy makes any choices. A log's ``player`` column shows
        who plays. Names play in order of first move, and `starts` may then be ``{name: square}``.
        Unless `to_move` names another player, the log's first begins. Unless `until` names a later
        place, a replay shows how many finish.
    chances : iterable of int
        For each chance that the game meets, in order, the square to which it sends the piece.

    Returns
    -------
    DataFrame
        Indexed by ``move``, from 1, with a row per roll: its ``turn``, ``player`` and face
        (``roll``), and the piece's ``from_square``, where it ``landed``, and its ``to_square``
        after any jump or penalty.

        ``event`` says what happened, as in ``"chance, ladder"``. A missed turn has a row too, whose
        ``roll`` is NA. Where the rules have them, there follow the ``die`` chosen, whether the roll
        was a ``double``, the square that a chance or a choice ``sent_to``, the mover's ``shields``
        afterwards, the players whom the move ``displaced``, and the square ``displaced_to``.

        A log that has a ``game`` column gives a frame indexed by ``game`` and ``move``, as from
        `replays`. Games and players keep the names that the log gave them.

    Raises
    ------
    BoardError
        Naming the first move that is wrong, and what it should have been.

    Examples
    --------
    >>> sl.Board.classic().play([1, 6, 3])
          turn  player  roll  from_square  landed  to_square   event
    move
    1        1       1     1            0       1         38  ladder
    2        2       1     6           38      44         44
    3        3       1     3           44      47         26   snake
    """
    if isinstance(rolls, Mapping) and "roll" in rolls:
        raise BoardError("rolls is a mapping of columns; give pd.DataFrame(rolls) to check a log")
    rolls, rules = as_pandas(rolls), self._engines.rules
    ends = iterated(chances, "chances", error=BoardError)
    games: list[Iterable[Seen]]
    if isinstance(rolls, pd.DataFrame):
        log = read_log(rolls, rules)
        games, labels = list(log.games), log.labels
        spare_rolls = log.is_anonymous  # With names or games, more rolls may be another game's.
        later_end = None if until == "first" else until
        first_player = None if to_move == 1 else to_move
        stated = Stated(if_stated(players), starts, later_end, first_player)
        seatings = seatings_of(log, rules, stated)
    else:
        games, labels, spare_rolls = [read_rolls(rolls, rules)], None, True
        seatings = [Seating.numbered(self._engines.line_up(players, starts), until, to_move)]

    def moves_of(game: int) -> Iterator[Move[int]]:
        with naming_game(labels, game):
            referee = Referee(_playable(self, seatings[game]), rules, seatings[game], ends)
            for option in referee.follow(games[game], spare_rolls):
                yield option.move

    record = MoveRecord.of(map(moves_of, range(len(games))))
    refuse_spare_chances(ends)
    return _moves_frame(self, record, seatings, labels)


def shortest_game(self: "sl.Board") -> pd.DataFrame:
    """A game with the fewest turns, and among those the fewest rolls.

    Returns
    -------
    DataFrame
        As `play` gives; empty if no game can finish.

    Examples
    --------
    >>> len(sl.Board.classic().shortest_game())
    7
    """
    outcomes = possible_lengths.shortest_game(self._engines.chain, self.start)
    moves = TableGame(self._engines.game((self.start,), 1)).moves_alone(outcomes, _describe(self))
    return _moves_frame(self, MoveRecord.of([moves]), [Seating([1], [self.start], "first")])


def positions_of(
    board: "sl.Board", game: Any, players: int = ONE, starts: Iterable[int] | None = None
) -> tuple[Seating, Ints, Ints, Ints]:
    """Follow a frame from `replay` or `play`, which must fit the board.

    Return its seating. Then, for before the first move and after each: every seat's square; whose
    go it is; and until somebody has finished, the state of every piece, with that seat's first.
    """
    game, rules = as_pandas(game), board._engines.rules
    cure = "give a frame from replay, play or shortest_game"
    if not isinstance(game, pd.DataFrame):
        raise BoardError(f"the game is {show(game)}; {cure}")
    if lacking := [name for name in COLUMNS if name not in game]:
        raise BoardError(f"the game has no column {lacking[0]!r}; {cure}")
    log = read_log(game, rules)
    if len(log.games) != 1:
        raise BoardError(f"the frame has {len(log.games):,} games; give one, as in moves.loc[game]")
    (seating,) = seatings_of(log, rules, Stated(if_stated(players), starts))
    if seating.has_unseen:
        raise BoardError(
            "these moves do not show all of the game's players; give more of its moves, or give "
            "every player's square as starts="
        )
    if seating.begins_mid_game and rules.house.streak_limit:
        raise BoardError(
            "these moves begin in the middle of a game, perhaps on a streak, which changes the "
            "odds; give the game from its first move"
        )
    count = len(seating.players)
    playable = _playable(board, seating)
    pieces: list[Any] = [playable.opening]
    seats = [seating.goes % count]
    for move, after, _ in Referee(playable, rules, seating, iter(())).follow(log.games[0], False):
        pieces.append(after)
        seats.append((move.seat + move.ends_turn) % count)
    goes, engines = list(zip(pieces, seats, strict=True)), board._engines
    if isinstance(engines, StepEngines) and isinstance(playable, StepGame):
        squares = np.array(
            [[each[SQUARE], *(other[SQUARE] for other in each[OTHERS])] for each in pieces]
        )
        undecided = [
            playable.position(*go)
            for go, row in zip(goes, squares, strict=True)
            if rules.goal not in row
        ]
        states = engines.states_in(undecided, tuple(seating.starts))
    else:
        squares = engines.table.square[np.array(pieces)]
        states = np.array([np.roll(each, -seat) for each, seat in goes if rules.goal not in each])
    return seating, squares, np.array(seats), states


def _playable(board: "sl.Board", seating: Seating) -> TableGame | StepGame:
    """The game that these players play from given rolls."""
    engines = board._engines
    squares = engines.line_up(ONE, seating.starts)
    if not isinstance(engines, StepEngines):
        return TableGame(engines.game(squares, as_until(seating.until, len(squares))))
    code = engines.step.code
    return StepGame(code.rule(), engines.die_strategy(len(squares)), code.position(squares))


def _describe(board: "sl.Board") -> Describe:
    """What tells the moves of the board's table."""
    if isinstance(engines := board._engines, StepEngines):
        return describing_by_calling(
            engines.step.code.rule(), engines.die_strategy(1), engines.listing
        )
    return described


def _game_numbers(games: Any) -> Ints:
    """The numbers of the games that a user asks for, by their count or in a list."""
    if not is_several(games):
        games = range(whole(games, "games"))
    if isinstance(games, range) and games.step == 1 and games.start >= 0:
        count = games.stop - games.start
        limits.MOVES_OF_REPLAYS.check(count, "at one move a game, this run", "take fewer games")
        limits.GAMES.check(games.stop - 1, "the last game's number", "replay earlier ones")
        return np.arange(games.start, games.stop, dtype=np.int64)
    if isinstance(games, pd.Series | pd.DataFrame):  # Its index may be meant, or its values.
        raise ValueError(
            f"games is a {type(games).__name__}; give games.index for the games in its rows, or "
            "a list of their numbers"
        )
    given = listed(games, limits.MOVES_OF_REPLAYS.most + 1, name="games")
    numbers = pd.Index([whole(each, "a game's number") for each in given])
    limits.GAMES.check(max(numbers, default=0), "this game's number", "replay an earlier one")
    if numbers.has_duplicates:
        raise ValueError(f"games lists {numbers[numbers.duplicated()][0]} twice; list each once")
    return numbers.to_numpy(np.int64)


def _seeded(
    board: "sl.Board",
    numbers: Ints,
    seed: Any,
    max_turns: int | None,
    players: int,
    starts: Iterable[int] | None,
    until: str | int,
    to_move: int,
) -> tuple[MoveRecord, Seating, int]:
    """The moves of these games of a run, their seating, and the run's seed as an int."""
    game = _simulated_game(board, players, starts, until, max_turns, to_move)
    if seed is None:
        raise ValueError("seed is None; give the run's seed, which is in its attrs['seed']")
    seed = plain_seed(seed)
    dice = seeded(game.weights, seed)
    if isinstance(game, CalledGame):
        record, finished = replayed_by_calling(game, dice, numbers)
    else:
        record, finished = replayed(game, dice, numbers, _describe(board))
    if not finished.all():
        unfinished, lengths = numbers[~finished], record.lengths[~finished]
        longest = int(unfinished[lengths.argmax()])
        _report_unfinished(board, game, dice, longest, len(unfinished), len(numbers))
    return record, Seating(players_from(to_move, game.players), list(game.starts), until), seed


def _moves_frame(
    board: "sl.Board",
    record: MoveRecord,
    seatings: list[Seating],
    labels: pd.Index | None = None,
    **attrs: Any,
) -> pd.DataFrame:
    """The frame of one game; or given the games' `labels`, the compact frame of many.

    There is a seating for each game, or one for them all.
    """
    if seatings and all(each.attrs == seatings[0].attrs for each in seatings):
        attrs |= seatings[0].attrs
    line_ups = [each.players for each in seatings]
    engines = board._engines
    uses = engines.step.uses if isinstance(engines, StepEngines) else ()
    columns = move_columns(record, engines.rules, line_ups, labels is not None, uses)
    index = ("move", 1) if labels is None else games_and_moves(labels, record.lengths)
    return frame(columns, index, **attrs)
