"""Many games' summaries in one frame, worked out on threads or on any executor."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import counted, if_stated, is_keyed, keyed, listed, show
from .._util.array_types import Floats
from .._util.frames import frame
from .._util.progress import progress_bar
from .._util.threads import stop_if_halted
from ..board import Board, engines_of
from ..errors import MissingValueWarning, warn
from ..markov.summary import SUMMARY_COLUMNS, summary_row
from ..rules.players import ONE, as_until, in_order_of_play
from ..simulation.workers import Workers
from .batch_moments import BatchSolver
from .random_sequence import RandomBoards

FIRST_PLAYER_WINS = "first_player_wins"


def compare_boards(
    boards: Mapping[Any, Board] | Iterable[Board],
    *,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str | int = "first",
    columns: str | Iterable[str] | None = None,
    threads: int | None = None,
    progress: bool | None = None,
    executor: Executor | Any = None,
) -> pd.DataFrame:
    """The `Board.summary` of each board, in one frame.

    Parameters
    ----------
    boards : mapping from name to Board
        Or just the boards, such as `random_boards`, which are then numbered from 0.
    players, starts, until
        As in `Board.summary`.
    columns : names, optional
        Only these columns. They may include ``first_player_wins``, the chance that the player who
        goes first is the first to finish. For one player on `random_boards`, asking for no more
        than ``mean_turns``, ``std_turns`` and ``var_turns`` is quicker by far.
    threads, progress, executor
        As in `Board.simulate`. The result is the same with any.

    Returns
    -------
    DataFrame
        Indexed by ``board``, in the order given, with the columns of `Board.summary`. Names that
        are tuples of one length give the levels ``board_0``, ``board_1``, ..., or those of a named
        tuple. ``attrs`` holds the ``method`` and ``error_bound`` of the least accurate row.

    Examples
    --------
    >>> spinners = {sides: sl.Board.classic(die=sides, overshoot="exact") for sides in (6, 15)}
    >>> sl.compare_boards(spinners, columns="mean_turns").round(2)
           mean_turns
    board
    6           39.23
    15          25.81
    """
    sequence, index = _named(boards)
    comparison = Comparison.of(columns, players, starts)
    squares = None if starts is None else in_order_of_play(starts)
    game_on = partial(Contest, players=players, starts=squares, until=until)
    task, least = partial(comparison.answer, game_on), 1
    if not isinstance(sequence, RandomBoards):
        for row, board in enumerate(sequence):
            with _naming_the_board(index, row):
                game_on(board).check()
    elif len(engines_of(sequence.bare).line_up(players, squares)) == 1:
        # Random boards are too many to check each, but they differ only in their jumps.
        game_on(sequence.bare).check()
        covered = starts is None and set(comparison.columns) <= set(BatchSolver.COLUMNS)
        if covered and (solver := BatchSolver.of(sequence)):
            task, least = partial(_in_batches, comparison, solver), solver.block
    return comparison.table(task, sequence, index, threads, progress, executor, least)


class Contest(NamedTuple):
    """The game that one row is about."""

    board: Board
    players: int = ONE
    starts: Iterable[int] | None = None
    until: str | int = "first"

    def check(self) -> None:
        """Refuse a game that cannot be answered, without solving it."""
        engines = engines_of(self.board)
        squares = engines.line_up(self.players, self.starts)
        as_until(self.until, len(squares))
        if len(squares) > 1:  # Setting up their race refuses one that is too large.
            engines.race(self.players, self.starts, until=self.until)


class Rows(NamedTuple):
    """What a worker found for some games. The caller warns and raises, as it knows the names."""

    values: Floats
    accuracy: tuple[float, str] = (0.0, "graph")
    """The error bound and the method of the least accurate row."""
    missing: tuple[tuple[int, str], ...] = ()
    """The row and column of each value that is out of reach."""
    failure: tuple[int, Exception] | None = None
    """The row at which work stopped, and why."""


class Comparison(NamedTuple):
    """The columns that are wanted for each game."""

    columns: tuple[str, ...]

    @classmethod
    def of(cls, columns: Any, players: Any, starts: Any) -> Self:
        """From a user's arguments."""
        names = listed(SUMMARY_COLUMNS if columns is None else columns, name="columns")
        known = (*SUMMARY_COLUMNS, FIRST_PLAYER_WINS)
        if not names or not all(name in known for name in names):
            raise ValueError(f"columns is {show(columns)}; choose among {', '.join(known)}")
        if FIRST_PLAYER_WINS in names and if_stated(players) is None and starts is None:
            raise ValueError(f"{FIRST_PLAYER_WINS} needs to know how many play; give players=2")
        return cls(tuple(dict.fromkeys(names)))

    def table(
        self,
        task: Callable[[Any], Rows],
        games: Sequence[Any],
        index: pd.Index,
        threads: int | None,
        progress: bool | None,
        executor: Any,
        least: int = 1,
    ) -> pd.DataFrame:
        """Run `task` on slices of `games`, of `least` games or more, and label the rows."""
        values, accuracies = np.empty((len(self.columns), len(games))), [(0.0, "graph")]
        missing: list[tuple[int, str]] = []

        def keep(part: range, found: Rows) -> None:
            if found.failure:
                row, error = found.failure
                with _naming_the_board(index, part[row]):
                    raise error
            values[:, part.start : part.stop] = found.values.T
            accuracies.append(found.accuracy)
            missing.extend((part[row], column) for row, column in found.missing)

        with progress_bar(len(games), "boards", progress) as advance:
            Workers.of(threads, executor).share(task, games, least, keep, advance)
        if missing:
            rows, names = (sorted(set(each)) for each in zip(*missing, strict=True))
            warn(
                f"{', '.join(names)}: left missing for {counted(len(rows), 'board')}, the first "
                f"being {_label(index, rows[0])}, as games there are too long to list or to hold "
                "in a float",
                MissingValueWarning,
            )
        error_bound, method = max(accuracies)
        table = dict(zip(self.columns, values, strict=True))
        return frame(table, index, method=method, error_bound=error_bound)

    def answer(
        self,
        game_of: Callable[[Any], Contest],
        items: Sequence[Any],
        rows: Sequence[int] | None = None,
    ) -> Rows:
        """Solve the game of each item, or of those in `rows`, one after another."""
        rows = range(len(items)) if rows is None else rows
        values, accuracies = np.empty((len(rows), len(self.columns))), [(0.0, "graph")]
        of_summary, missing = [name for name in self.columns if name != FIRST_PLAYER_WINS], []
        for at, row in enumerate(rows):
            stop_if_halted()
            found: dict[str, Any] = {}
            try:
                board, players, starts, until = game_of(items[row])
                if of_summary:
                    race = engines_of(board).race(players, starts, until=until)
                    found, lacking, provenance = summary_row(race, of_summary)
                    accuracies.append((provenance["error_bound"], provenance["method"]))
                    missing += [(row, name) for name in lacking]
                if FIRST_PLAYER_WINS in self.columns:
                    wins = board.win_probabilities(players, starts=starts)
                    found[FIRST_PLAYER_WINS] = wins["probability"].iloc[0]
            except (ValueError, ArithmeticError) as error:
                return Rows(values, failure=(row, error))
            values[at] = [found[name] for name in self.columns]
        return Rows(values, max(accuracies), tuple(missing))


def _label(index: pd.Index, row: int) -> str:
    return show(index[row : row + 1].tolist()[0])


@contextmanager
def _naming_the_board(index: pd.Index, row: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, ArithmeticError) as error:
        error.add_note(f"That was board {_label(index, row)}.")
        raise


def _named(boards: Any) -> tuple[Sequence[Board], pd.Index]:
    """The boards as a sequence, and the index of their names."""
    if isinstance(boards, RandomBoards):
        limits.BOARDS.check(len(boards), "this comparison", "compare a slice at a time")
        return boards, pd.RangeIndex(len(boards), name="board")
    if is_keyed(boards):
        named = keyed(boards, "boards", "{name: sl.Board(...)}")
    else:
        named = dict(enumerate(listed(boards, name="boards")))
    for name, board in named.items():
        if not isinstance(board, Board):
            raise ValueError(f"board {show(name)} is {show(board)}; give {{name: sl.Board(...)}}")
    return list(named.values()), _index(list(named))


def _index(names: list[Any]) -> pd.Index:
    depths = {len(name) if isinstance(name, tuple) else 0 for name in names}
    if len(depths) != 1 or 0 in depths:
        whole_names: pd.Index = pd.Index(names, name="board", tupleize_cols=False)
        return whole_names
    levels = getattr(names[0], "_fields", [f"board_{level}" for level in range(len(names[0]))])
    return pd.MultiIndex.from_tuples(names, names=levels)


def _in_batches(comparison: Comparison, solver: BatchSolver, boards: RandomBoards) -> Rows:
    """Solve random boards in batches, then singly any for which that was not accurate enough."""
    values, worst = np.empty((len(boards), len(comparison.columns))), 0.0
    for first in range(0, len(boards), solver.block):
        stop_if_halted()
        block = slice(first, first + solver.block)
        values[block], bound = solver.solve(boards[block], comparison.columns)
        worst = max(worst, bound)
    left = np.flatnonzero(np.isnan(values[:, 0])).tolist()
    found = comparison.answer(Contest, boards, left)
    values[left] = found.values
    return found._replace(values=values, accuracy=max(found.accuracy, (worst, "elimination")))
