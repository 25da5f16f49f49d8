"""Answers that come from rolling the dice."""

from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd

import snakesladders as sl

from .. import limits
from .._util.arguments import whole
from .._util.frames import frame
from .._util.progress import progress_bar
from ..errors import UnfinishedGamesWarning, warn
from ..model.game.dead_ends import DeadEnds
from ..rules.players import ONE, as_until, players_from
from ..simulation.dice import Dice, plain_seed, seeded
from ..simulation.kernels import KernelSimulator
from ..simulation.run import Simulator, every_game, every_length
from ..simulation.timed_game import COUNTS, TimedGame, usual_max_turns
from ..simulation.workers import Workers
from ..steps.called_game import CalledGame
from .step_engines import StepEngines

_USUAL_MOVE = 3  # Squares, near enough to tell a short run from a long one.


def simulate(
    self: "sl.Board",
    games: int,
    *,
    seed: Any = None,
    threads: int | None = None,
    max_turns: int | None = None,
    progress: bool | None = None,
    executor: Executor | Any = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: int | str = "first",
    to_move: int = 1,
) -> pd.DataFrame:
    """Play some games, and give a row for each.

    Parameters
    ----------
    games : int
    seed : optional
        Anything that ``numpy.random.default_rng`` takes. A game's dice depend on the seed, the
        die, the odds of any chances and the game's number alone. ``attrs["seed"]`` holds an int
        that repeats the run.
    threads : int, optional
        By default, every core that the process may use. With `executor`, how many workers it has.
    max_turns : int, optional
        Give up on a game after this many turns: by default a million, or 100 for each square
        if that is more.
    progress : bool, optional
        Show a bar. By default one appears after two seconds, in a terminal or a notebook.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Play the games there. The result is the same, and the executor is left open.
    players, starts
        How many play, or the square on which each begins.
    until : {"first", "last"} or int
        How many players must finish for a game to end: one, all, or so many.
    to_move : int
        The player who moves first. Rounds are counted from that player's turn.

    Returns
    -------
    DataFrame
        Indexed by ``game``, from 0, with ``turns``, ``rolls``, ``ladders``, ``snakes`` and
        ``finished``. With several players, ``turns`` counts rounds, the others are totals, and
        ``winner`` is the first player to finish, from 1, or 0 for nobody.

    Raises
    ------
    BoardError
        If players who follow ``strategy="fastest"`` keep each other from ever finishing.

    Warns
    -----
    UnfinishedGamesWarning
        If any game could no longer finish, or reached `max_turns`. Its row counts up to that turn.

    Examples
    --------
    >>> sl.Board.classic().simulate(2, seed=1)
          turns  rolls  ladders  snakes  finished
    game
    0        ...
    """
    games = whole(games, "games")
    limits.ROWS.check(games, "this run", "use simulate_distribution, which keeps only counts")
    game = _simulated_game(self, players, starts, until, max_turns, to_move)
    seed, workers = plain_seed(seed), _workers(self, game, games, threads, executor)
    dice = seeded(game.weights, seed)
    simulator = _simulator(self, game, dice, games, COUNTS)
    with progress_bar(games, "games", progress) as advance:
        results = every_game(simulator, game.players, games, workers, advance)
    if unfinished := games - int(np.count_nonzero(results.finished)):
        longest = results.place_of_longest_unfinished()
        _report_unfinished(self, game, dice, longest, unfinished, games)
    columns = results._asdict()
    if game.players == 1:
        del columns["winner"]
    elif to_move != 1:
        # The kernels number the winner from the first to move, and give 0 for nobody.
        in_order_of_play = players_from(to_move, game.players)
        results.winner[:] = np.array([0, *in_order_of_play], dtype=np.int32)[results.winner]
    return frame(columns, ("game", 0), **_settings(self, game, seed, to_move))


def simulate_distribution(
    self: "sl.Board",
    games: int,
    *,
    seed: Any = None,
    threads: int | None = None,
    max_turns: int | None = None,
    progress: bool | None = None,
    executor: Executor | Any = None,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: int | str = "first",
    to_move: int = 1,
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
    game = _simulated_game(self, players, starts, until, max_turns, to_move)
    seed, workers = plain_seed(seed), _workers(self, game, games, threads, executor)
    dice = seeded(game.weights, seed)
    simulator = _simulator(self, game, dice, games, ("turns",))
    with progress_bar(games, "games", progress) as advance:
        lengths = every_length(simulator, game.players, games, workers, advance)
    unfinished, counts = lengths.unfinished, lengths.counts[1:]
    if unfinished:
        _, longest = lengths.longest_unfinished
        _report_unfinished(self, game, dice, longest, unfinished, games)
    columns = {"games": counts, "pmf": counts / games, "cdf": counts.cumsum() / games}
    return frame(
        columns, ("turn", 1), **_settings(self, game, seed, to_move), unfinished=unfinished
    )


def _simulated_game(
    board: "sl.Board",
    players: int,
    starts: Iterable[int] | None,
    until: int | str,
    max_turns: int | None,
    to_move: int = 1,
) -> TimedGame | CalledGame:
    """A game that stops after `max_turns` or at a dead end, with player `to_move` seated first."""
    if max_turns is None:
        max_turns = usual_max_turns(board.size)
    max_turns = whole(max_turns, "max_turns", 1)
    limits.SIMULATED_TURNS.check(max_turns, "this max_turns", "lower it, or use summary")
    engines = board._engines
    seated = engines.seated(players, starts, to_move)
    needed = as_until(until, len(seated))
    if isinstance(engines, StepEngines) and not engines.is_simulated_by_table(len(seated)):
        return engines.called_game(seated, needed, max_turns)
    game = engines.game(seated, needed)
    dead_ends = DeadEnds.of(game, engines.among(game.players).chain)
    return TimedGame(game.table, seated, needed, max_turns, dead_ends)


def _workers(
    board: "sl.Board", game: TimedGame | CalledGame, games: int, threads: int | None, executor: Any
) -> Workers:
    workers = Workers.of(threads, executor)
    if isinstance(game, CalledGame):
        return workers
    return workers.for_games(games * game.players * board.size // _USUAL_MOVE)


def _simulator(
    board: "sl.Board", game: TimedGame | CalledGame, dice: Dice, games: int, counts: tuple[str, ...]
) -> Simulator:
    """What plays so many games. Only these `counts` are wanted of each."""
    if isinstance(game, TimedGame):
        return KernelSimulator(game, dice, counts)
    assert isinstance(board._engines, StepEngines)
    return board._engines.calling_simulator(game, dice, games)


def _settings(
    board: "sl.Board", game: TimedGame | CalledGame, seed: int, to_move: int
) -> dict[str, Any]:
    """What the frame's ``attrs`` say of the run."""
    settings: dict[str, Any] = {"seed": seed, "max_turns": game.max_turns, "players": game.players}
    if set(game.starts) != {board.start}:
        settings["starts"] = np.roll(game.starts, int(to_move) - 1).tolist()
    if to_move != 1:
        settings["to_move"] = int(to_move)
    if game.until > 1:
        settings["until"] = "last" if game.until == game.players else game.until
    return settings


def _report_unfinished(
    board: "sl.Board",
    game: TimedGame | CalledGame,
    dice: Dice,
    longest: int,
    unfinished: int,
    games: int,
) -> None:
    """Warn of the games that did not finish, or raise if the `longest` stopped in a deadlock."""
    why = ""
    if isinstance(game, TimedGame):
        if board._engines.ignores_others(game):
            pieces = KernelSimulator(game, dice).last_position(longest)
            board._engines.refuse_deadlock_at(game, pieces)
        if game.dead_ends.labels.any():
            why += "were trapped (see traps()) or "
        if game.dead_ends.exits.size and game.dead_ends.suspect.any():
            why += "left nobody able to move or "
    warn(
        f"{unfinished:,} of {games:,} games did not finish: they {why}reached "
        f"max_turns={game.max_turns:,}",
        UnfinishedGamesWarning,
    )
