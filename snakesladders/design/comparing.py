"""Boards side by side."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from .._util.arguments import listed, show
from .._util.array_types import Ints
from ..board import Board, engines_of
from ..rules.players import ONE
from . import batch_moments
from .batch_moments import BatchSolver
from .random_sequence import RandomBoards
from .summary_table import SummaryRequest, SummaryRows, summary_table


def compare_boards(
    boards: Mapping[Any, Board] | Iterable[Board],
    *,
    players: int = ONE,
    starts: Iterable[int] | None = None,
    until: str = "first",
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
        Only these columns. For one player on `random_boards`, asking for no more than
        ``mean_turns``, ``std_turns`` and ``var_turns`` is quicker by far.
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
    request = SummaryRequest.of(columns, starts, until)
    sequence, index = _named(boards)
    task, chunk = partial(_one_by_one, request, players), 1
    if solver := _batch_solver(sequence, request, players):
        task, chunk = partial(_in_batches, request, solver), solver.block
    return summary_table(task, sequence, index, request.columns, threads, progress, executor, chunk)


def _named(boards: Any) -> tuple[Sequence[Board], pd.Index]:
    """The boards as a sequence, and the index of their names."""
    if isinstance(boards, RandomBoards):
        limits.BOARDS.check(len(boards), "this comparison", "compare a slice at a time")
        return boards, pd.RangeIndex(len(boards), name="board")
    named = dict(boards.items() if hasattr(boards, "items") else enumerate(listed(boards)))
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


def _batch_solver(
    boards: Sequence[Board], request: SummaryRequest, players: int
) -> BatchSolver | None:
    """The quick route, if it can answer this request about these boards."""
    if not isinstance(boards, RandomBoards) or request.starts is not None:
        return None
    alone = len(engines_of(boards.bare).line_up(players, None)) == 1
    covered = set(request.columns) <= set(batch_moments.COLUMNS)
    return BatchSolver.of(boards) if alone and covered else None


def _one_by_one(
    request: SummaryRequest, players: int, halt: Ints, boards: Sequence[Board]
) -> SummaryRows:
    rows = range(len(boards))
    return request.answer(lambda row: (boards[row], players), rows, request.blank(len(rows)), halt)


def _in_batches(
    request: SummaryRequest, solver: BatchSolver, halt: Ints, boards: RandomBoards
) -> SummaryRows:
    """By the quick route, and then one by one where that could not keep its accuracy."""
    values, worst = request.blank(len(boards)), 0.0
    for first in range(0, len(boards), solver.block):
        if halt[0]:
            return SummaryRows(values)
        block = slice(first, first + solver.block)
        values[block], bound = solver.solve(boards[block], request.columns)
        worst = max(worst, bound)
    left = np.flatnonzero(np.isnan(values[:, 0])).tolist()
    found = request.answer(lambda row: (boards[row], ONE), left, values, halt)
    return found._replace(accuracy=max(found.accuracy, (worst, "elimination")))
