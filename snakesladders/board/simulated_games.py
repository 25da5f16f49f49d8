"""Answers that come from rolling the dice."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import is_whole, listed, show, whole
from .._util.frames import frame
from .._util.progress import progress_bar
from ..errors import BoardError, UnfinishedGamesWarning, warn
from ..markov import possible_lengths
from ..rules.players import ONE
from ..simulation.dice import plain_seed, seeded
from ..simulation.game import Game, new_game, usual_max_turns
from ..simulation.replay import COLUMNS, follow, seeded_faces
from ..simulation.workers import hire

if TYPE_CHECKING:
    from .board import Board

Result = TypeVar("Result")


def simulate(
    self: "Board",
    games: int,
    *,
    seed: Any = None,
    threads: int | None = None,
    max_turns: int | None = None,
    progress: bool | None = None,
    executor: Executor | Any = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
) -> pd.DataFrame:
    """Play some games, and give a row for each.

    Parameters
    ----------
    games : int
    seed : optional
        Anything that ``numpy.random.default_rng`` takes. A game's dice depend on the seed, the
        die and the game's number alone. ``attrs["seed"]`` holds an int that repeats the run.
    threads : int, optional
        By default, every core that the process may use. With `executor`, its width.
    max_turns : int, optional
        Give up on a game after this many turns: by default a million, or 100 for each square
        if that is more.
    progress : bool, optional
        Show a bar. By default one appears after two seconds, in a terminal or a notebook.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Play the games there. The result is the same, and the executor is left open.
    players, starts
        How many play, or the square on which each begins.

    Returns
    -------
    DataFrame
        Indexed by ``game``, from 0, with ``turns``, ``rolls``, ``ladders``, ``snakes`` and
        ``finished``. With several players, ``turns`` counts rounds, the others are totals, and
        ``winner`` is a player from 1, or 0 for nobody.

    Warns
    -----
    UnfinishedGamesWarning
        If any game was trapped or reached `max_turns`. Its row counts up to that turn.

    Examples
    --------
    >>> sl.Board.classic().simulate(2, seed=1)
          turns  rolls  ladders  snakes  finished
    game
    0        ...
    """
    games = whole(games, "games")
    limits.ROWS.check(games, "this run", "use simulate_distribution, which keeps only counts")
    game, seed = _game(self, players, starts, max_turns), plain_seed(seed)
    from ..simulation.running import every_game

    results = _run(every_game, game, games, seed, threads, executor, progress)
    _warn_unfinished(games - int(np.count_nonzero(results.finished)), games, game)
    columns = results._asdict()
    if len(game.starts) == 1:
        del columns["winner"]
    return frame(columns, ("game", 0), **_settings(game, seed))


def simulate_distribution(
    self: "Board",
    games: int,
    *,
    seed: Any = None,
    threads: int | None = None,
    max_turns: int | None = None,
    progress: bool | None = None,
    executor: Executor | Any = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
) -> pd.DataFrame:
    """Play the same games as `simulate`, with its options, and keep only a count of lengths.

    Memory does not grow with the number of games. `max_turns` is by default no more than the
    20,000,000 turns that can be listed.

    Returns
    -------
    DataFrame
        Indexed by ``turn``, from 1 to the longest game, with the ``games`` that finished then,
        and their ``pmf`` and ``cdf`` as shares of all games. ``attrs`` holds ``seed``,
        ``max_turns``, ``players`` and the number ``unfinished``.

    Examples
    --------
    >>> int(sl.Board.classic().simulate_distribution(100_000, seed=1)["games"].sum())
    100000
    """
    games = whole(games, "games")
    limits.GAMES.check(games, "this run", "play fewer")
    if max_turns is None:
        max_turns = min(usual_max_turns(self.size), limits.TURNS.most)
    game, seed = _game(self, players, starts, max_turns), plain_seed(seed)
    from ..simulation.running import every_length

    counts = _run(every_length, game, games, seed, threads, executor, progress)
    unfinished, counts = int(counts[0]), counts[1:]
    _warn_unfinished(unfinished, games, game)
    columns = {"games": counts, "pmf": counts / games, "cdf": counts.cumsum() / games}
    return frame(columns, ("turn", 1), **_settings(game, seed), unfinished=unfinished)


def replay(
    self: "Board",
    game: int,
    *,
    seed: Any,
    max_turns: int | None = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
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
    number = whole(game, "game")
    limits.GAMES.check(number, "this game's number", "replay an earlier one")
    if seed is None:
        raise ValueError("seed is None; give the run's seed, which is in its attrs['seed']")
    setup, seed = _game(self, players, starts, max_turns), plain_seed(seed)
    faces = seeded_faces(seeded(setup.table.weights, seed), number)
    rolls = _rolls_frame(follow(setup, faces, stop_when_stuck=True), seed=seed)
    _warn_unfinished(int(rolls["to_square"].iloc[-1] != self.size), 1, setup)
    return rolls


def play(
    self: "Board", rolls: Iterable[int], *, players: int = ONE, starts: Iterable[int] | None = None
) -> pd.DataFrame:
    """Play these rolls in order, until they run out or somebody wins.

    Returns
    -------
    DataFrame
        Indexed by ``move``, from 1, with a row per roll: its ``turn``, ``player`` and face
        (``roll``), and the piece's ``from_square``, where it ``landed``, and its ``to_square``
        after any jump or penalty.

    Examples
    --------
    >>> sl.Board.classic().play([1, 6, 3])
          turn  player  roll  from_square  landed  to_square
    move
    1        1       1     1            0       1         38
    2        2       1     6           38      44         44
    3        3       1     3           44      47         26
    """
    game = _game(self, players, starts, limits.SIMULATED_TURNS.most)
    index = {face: at for at, face in enumerate(self._engines.rules.faces)}

    def face_of(roll: Any) -> int:
        if not is_whole(roll) or roll not in index:
            raise BoardError(
                f"{self.die} cannot roll {show(roll)}; give faces among {show(tuple(index))}"
            )
        return index[roll]

    # An iterator may be endless, so it is read only as far as the game goes.
    faces = map(face_of, rolls) if isinstance(rolls, Iterator) else [*map(face_of, listed(rolls))]
    return _rolls_frame(follow(game, faces, stop_when_stuck=False))


def shortest_game(self: "Board") -> pd.DataFrame:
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
    _, faces = possible_lengths.shortest_game(self._engines.chain, [self.start])
    game = _game(self, ONE, None, limits.SIMULATED_TURNS.most)
    return _rolls_frame(follow(game, faces, stop_when_stuck=False))


def _game(self: "Board", players: int, starts: Iterable[int] | None, max_turns: int | None) -> Game:
    line_up = self._engines.line_up(players, starts)
    return new_game(
        self._engines.table,
        self._engines.chain.live,
        self._engines.chain.closed_classes,
        line_up,
        max_turns,
    )


def _run(
    keep: Callable[..., Result],
    game: Game,
    games: int,
    seed: int,
    threads: int | None,
    executor: Any,
    progress: bool | None,
) -> Result:
    from ..simulation.plan import Plan

    with hire(threads, executor) as workers, progress_bar(games, "games", progress) as advance:
        return keep(Plan(game, seeded(game.table.weights, seed), games), workers, advance)


def _settings(game: Game, seed: int) -> dict[str, Any]:
    settings = {"seed": seed, "max_turns": game.max_turns, "players": len(game.starts)}
    head_starts = set(game.starts) != {game.table.start}
    return settings | ({"starts": list(game.starts)} if head_starts else {})


def _warn_unfinished(unfinished: int, games: int, game: Game) -> None:
    if unfinished:
        why = "were trapped (see traps()) or " if game.stuck.any() else ""
        warn(
            f"{unfinished:,} of {games:,} games did not finish: they {why}reached "
            f"max_turns={game.max_turns:,}",
            UnfinishedGamesWarning,
        )


def _rolls_frame(rows: Any, **attrs: Any) -> pd.DataFrame:
    return frame(dict(zip(COLUMNS, rows.T.copy(), strict=True)), ("move", 1), **attrs)
